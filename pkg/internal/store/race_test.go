package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// model is what a store should hold, by datapoint.
type model map[string]modelled

type modelled struct {
	fields   map[string]string
	readings map[int64]float64
}

func (m model) clone() model {
	copied := model{}
	for name, d := range m {
		copied[name] = modelled{maps.Clone(d.fields), maps.Clone(d.readings)}
	}
	return copied
}

func (m model) create(name string) modelled {
	if _, exists := m[name]; !exists {
		m[name] = modelled{map[string]string{}, map[int64]float64{}}
	}
	return m[name]
}

// action is one request, and what it does to the model if it is acknowledged.
type action struct {
	text  string
	do    func(instance) error
	apply func(model)
}

func randomAction(t *testing.T, random *rand.Rand, step int) action {
	names := []string{"a", "b"}
	i := random.IntN(5) / 4
	name, other := names[i], names[1-i]
	// Some lie on days that have no marks yet.
	times := []int64{at("2025-01-31T10:00"), at("2025-01-31T11:00"), at("2025-02-01T10:00"), dayAt(fromNow(-time.Minute)).From}
	when := times[random.IntN(len(times))]
	edit := func(field, value string) action {
		return action{
			fmt.Sprint("set ", name, " ", field, " ", value),
			func(s instance) error {
				_, err := s.SaveDatapoints(t.Context(), admin, patches(fmt.Sprintf(`{"name": %q, %q: %q}`, name, field, value)))
				return err
			},
			func(m model) { m.create(name).fields[field] = value },
		}
	}
	switch kind := random.IntN(12); kind {
	case 0:
		return edit([]string{"unit", "description"}[random.IntN(2)], fmt.Sprint("v", step))
	case 1:
		return edit("bucket", []string{"day", "month"}[random.IntN(2)])
	case 2:
		return action{
			fmt.Sprint("delete ", name, " from ", when),
			func(s instance) error {
				return s.DeleteReadings(t.Context(), admin, name, series.Range{From: when, To: series.MaxTime})
			},
			func(m model) { maps.DeleteFunc(m[name].readings, func(t int64, _ float64) bool { return t >= when }) },
		}
	case 3, 4:
		return action{"drop " + name, func(s instance) error { return s.DeleteDatapoint(t.Context(), admin, name) }, func(m model) { delete(m, name) }}
	case 5, 6:
		if kind == 6 {
			name, other = other, name
		}
		return action{
			"rename " + name,
			func(s instance) error {
				_, err := s.Rename(t.Context(), admin, name, other)
				return err
			},
			func(m model) {
				_, taken := m[other]
				if d, exists := m[name]; exists && !taken {
					m[other] = d
					delete(m, name)
				}
			},
		}
	case 7:
		return action{"pack " + name, func(s instance) error {
			d, err := s.find(t.Context(), admin, name)
			if err == nil {
				s.packNow(d)
			}
			return err
		}, func(model) {}}
	}
	return action{
		fmt.Sprint("write ", name, " at ", when),
		func(s instance) error {
			_, err := s.Write(t.Context(), admin, []Incoming{{Name: name, Readings: one(when, float64(step))}}, WriteOptions{})
			return err
		},
		func(m model) { m.create(name).readings[when] = float64(step) },
	}
}

// observe returns what a process sees, having checked its latest values against that.
func observe(t *testing.T, s instance) model {
	seen := model{}
	for d := range must(s.View(t.Context(), admin.Clearance)).All() {
		m := seen.create(d.Name)
		maps.Copy(m.fields, map[string]string{"unit": string(d.Unit), "description": string(d.Description), "bucket": d.Bucket})
		maps.DeleteFunc(m.fields, func(_, value string) bool { return value == "" })
		readings, _ := s.read(d.Name)
		var last *series.Point
		for i, at := range readings.Times {
			m.readings[at], last = readings.Values[i], new(readings.At(i))
		}
		wantLatest(t, s, d.Name, last)
	}
	return seen
}

// After each pair of racing requests, both processes must show what the acknowledged ones give in one order or the other.
func TestTwoProcessesRace(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	processes := []instance{open(t, keyspace), open(t, keyspace)}
	check(processes[0].own().keyspace.Ensure(t.Context()))
	random, state := rand.New(rand.NewPCG(3, 4)), model{}
	for round := range 200 {
		actions := []action{randomAction(t, random, 2*round), randomAction(t, random, 2*round+1)}
		errs, delay := make([]error, 2), time.Duration(random.IntN(3000))*time.Microsecond
		together(
			func() { errs[0] = actions[0].do(processes[round%2]) },
			func() { time.Sleep(delay); errs[1] = actions[1].do(processes[1-round%2]) },
		)
		var outcomes []model
		for _, order := range [][]int{{0, 1}, {1, 0}} {
			outcome := state.clone()
			for _, i := range order {
				if errs[i] == nil {
					actions[i].apply(outcome)
				} else if kind := fault.KindOf(errs[i]); kind != fault.NotFound && kind != fault.Conflict {
					t.Fatalf("round %d, %s: %v", round, actions[i].text, errs[i])
				}
			}
			outcomes = append(outcomes, outcome)
		}
		seen := observe(t, processes[0])
		if !slices.ContainsFunc(outcomes, func(m model) bool { return reflect.DeepEqual(m, seen) }) || !reflect.DeepEqual(seen, observe(t, processes[1])) {
			t.Fatalf("round %d: %q and %q gave %v on\n%v\ngot  %v\nwant %v\nor   %v", round, actions[0].text, actions[1].text, errs, state, seen, outcomes[0], outcomes[1])
		}
		state = seen
		for _, s := range processes { // as after a pause
			for _, d := range must(s.own().catalog(t.Context())).datapoints {
				s.own().closeMarks(t.Context(), 0, d.key)
				if round%3 == 0 {
					s.settleNow(d.key)
				}
			}
		}
	}

	// No reading outlives its datapoint, even before the drop is settled.
	catalog := must(processes[0].own().catalog(t.Context()))
	var key string
	iter := localcassandra.Session(t).Query("SELECT datapoint FROM " + keyspace + ".readings").Iter()
	for iter.Scan(&key) {
		if catalog.entry(key).dropped {
			t.Errorf("a row of %s is left", key)
		}
	}
	check(iter.Close())
}
