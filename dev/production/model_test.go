//go:build slow

package production

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"zerorow/dev/internal/host"
)

// fields are those of a datapoint that the requests edit.
type fields struct{ Unit, Description, Bucket string }

// listed returns the datapoints whose names hold a word.
func listed(t *testing.T, caller host.Caller, word string) map[string]fields {
	t.Helper()
	answer, err := caller.Send(t.Context(), http.MethodGet, "datapoints?q="+word, "", nil)
	must(t, err)
	var all []struct {
		Name string
		fields
	}
	must(t, json.Unmarshal(answer, &all))
	byName := map[string]fields{}
	for _, d := range all {
		byName[d.Name] = d.fields
	}
	return byName
}

// model is what a store should hold, by datapoint.
type model map[string]*modelled

type modelled struct {
	fields
	rows table
}

// after returns a copy with these actions applied.
func (m model) after(actions []action) model {
	copied := model{}
	for name, d := range m {
		copied[name] = &modelled{d.fields, maps.Clone(d.rows)}
	}
	for _, a := range actions {
		a.apply(copied)
	}
	return copied
}

func (m model) create(name string) *modelled {
	if m[name] == nil {
		m[name] = &modelled{rows: table{}}
	}
	return m[name]
}

// check says how what a process shows differs from the model.
func (m model) check(t *testing.T, caller host.Caller) error {
	want := map[string]fields{}
	for name, d := range m {
		want[name] = d.fields
	}
	if got := listed(t, caller, ""); !maps.Equal(got, want) {
		return fmt.Errorf("the datapoints are %v, want %v", got, want)
	}
	for name, d := range m {
		if _, err := agree(t.Context(), caller, name, d.rows); err != nil {
			return err
		}
	}
	return nil
}

// action is a request, and what it does to the model if it is acknowledged.
type action struct {
	request, body string
	apply         func(model)
}

func (a action) String() string { return a.request + " " + a.body }

// send reports whether the request was acknowledged. It may find its datapoint gone, or its new name taken.
func (a action) send(t *testing.T, caller host.Caller) bool {
	method, target, _ := strings.Cut(a.request, " ")
	_, err := caller.Send(t.Context(), method, target, "application/json", []byte(a.body))
	if statusOf(err) == http.StatusTooManyRequests { // a slow rename kept it waiting
		_, err = caller.Send(t.Context(), method, target, "application/json", []byte(a.body))
	}
	if status := statusOf(err); err != nil && status != http.StatusNotFound && status != http.StatusConflict {
		t.Errorf("%s: %v", a, err)
	}
	return err == nil
}

func rename(from, to string) action {
	return action{"POST datapoints/rename", fmt.Sprintf(`{"from": %q, "to": %q}`, from, to), func(m model) {
		if m[from] != nil && m[to] == nil {
			m[to] = m[from]
			delete(m, from)
		}
	}}
}

// randomPair returns two requests that concern one name.
func randomPair(random *rand.Rand, state model, round int) []action {
	name, other := "a", "b"
	if random.IntN(2) == 0 {
		name, other = other, name
	}
	pair := []action{randomAction(random, name, other, 2*round+1), randomAction(random, name, other, 2*round+2)}
	// Chance alone would seldom have a rename and a creation want one free name.
	if random.IntN(2) == 0 && state[name] == nil && state[other] != nil {
		pair[round%2] = rename(other, name)
	}
	return pair
}

func randomAction(random *rand.Rand, name, other string, step int) action {
	// Writes to the present day take another way than those to finished days.
	days := []int64{monthEnds[0].From.UnixMilli(), monthEnds[0].From.UnixMilli() + day, monthEnds[1].From.UnixMilli(), time.Now().UnixMilli() / day * day}
	at := days[random.IntN(len(days))] + 1000*random.Int64N(3)
	text, bucket := fmt.Sprint("v", step), []string{"day", "month"}[random.IntN(2)]
	edit := func(field, value string, apply func(model)) action {
		return action{"PUT datapoints", fmt.Sprintf(`{"name": %q, %q: %q}`, name, field, value), apply}
	}
	switch random.IntN(16) {
	case 0:
		return edit("unit", text, func(m model) { m.create(name).Unit = text })
	case 1:
		return edit("description", text, func(m model) { m.create(name).Description = text })
	case 2:
		return edit("bucket", bucket, func(m model) { m.create(name).Bucket = bucket })
	case 3, 4:
		return action{fmt.Sprintf("DELETE readings?datapoint=%s&from=%d&to=%d", name, at, allTime.To.UnixMilli()), "", func(m model) {
			if d := m[name]; d != nil {
				maps.DeleteFunc(d.rows, func(taken int64, _ float64) bool { return taken >= at })
			}
		}}
	case 5, 6:
		return action{"DELETE datapoints?name=" + name, "", func(m model) { delete(m, name) }}
	case 7:
		return rename(name, other)
	case 8:
		return rename(other, name)
	case 9:
		return action{"POST pack?datapoint=" + name, "", func(model) {}}
	}
	body := fmt.Sprintf(`[{"time": %d, "value": %d}, {"time": %d, "value": %[2]d}]`, at, step, at+1000)
	return action{"POST readings?datapoint=" + name, body, func(m model) {
		rows := m.create(name).rows
		rows[at], rows[at+1000] = float64(step), float64(step)
	}}
}
