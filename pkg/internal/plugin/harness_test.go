package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/framecheck"
	"zerorow/internal/localcassandra"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

type object = map[string]any

// client calls a data source on the tests' cluster as one user.
type client struct {
	t      *testing.T
	source *DataSource
	user   *backend.User
	alert  bool
}

// open returns an Admin's client of a data source that allows writes and does
// not pack by itself. Each of settings adds to its jsonData, or overrides.
func open(t *testing.T, settings ...object) client {
	t.Helper()
	jsonData := object{"allowWrites": true, "packAfter": "off", "queryTimeout": "2m"}
	for _, more := range settings {
		maps.Copy(jsonData, more)
	}
	if jsonData["storeKeyspace"] == nil {
		jsonData["storeKeyspace"] = localcassandra.Keyspace(t)
	}
	return openWith(t, backend.DataSourceInstanceSettings{URL: localcassandra.Address(t), JSONData: []byte(toJSON(t, jsonData))})
}

func openWith(t *testing.T, settings backend.DataSourceInstanceSettings) client {
	t.Helper()
	instance, err := New(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	source := instance.(*DataSource)
	t.Cleanup(source.Dispose)
	return client{t: t, source: source}.as("admin", "Admin")
}

// in returns the client for a subtest. Subtests share a store, since creating one is slow.
func (c client) in(t *testing.T) client { c.t = t; return c }

func (c client) as(login, role string) client {
	c.user = &backend.User{Login: login, Role: role}
	return c
}

func (c client) withoutUser() client { c.user = nil; return c }

func (c client) asAlert() client { c.user, c.alert = nil, true; return c }

// keyspace is the store's, for opening a second data source on it.
func (c client) keyspace() string { return c.source.settings.storeKeyspace }

// at reads RFC 3339, or a date, or a date and minutes, in UTC.
func at(text string) time.Time {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	panic("not a time: " + text)
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// try runs a query for a panel 1,000 points wide, unless it gives maxDataPoints or
// intervalMs. The frames of every answer go through the frame checker.
func (c client) try(ctx context.Context, from, to, model string) backend.DataResponse {
	c.t.Helper()
	panel := struct{ MaxDataPoints, IntervalMs int64 }{MaxDataPoints: 1000}
	_ = json.Unmarshal([]byte(model), &panel) // some tests send a broken model
	request := &backend.QueryDataRequest{
		PluginContext: backend.PluginContext{User: c.user},
		Queries: []backend.DataQuery{{
			RefID: "A", JSON: []byte(model), TimeRange: backend.TimeRange{From: at(from), To: at(to)},
			MaxDataPoints: panel.MaxDataPoints, Interval: time.Duration(panel.IntervalMs) * time.Millisecond,
		}},
	}
	check := framecheck.Check
	if c.alert {
		request.Headers, check = map[string]string{"FromAlert": "true"}, framecheck.CheckAlert
	}
	response, err := c.source.QueryData(ctx, request)
	if err != nil {
		c.t.Fatal(err)
	}
	answer := response.Responses["A"]
	if answer.Error == nil {
		check(c.t, answer.Frames)
	}
	return answer
}

// query runs a query that must succeed.
func (c client) query(from, to, model string) data.Frames {
	c.t.Helper()
	answer := c.try(c.t.Context(), from, to, model)
	if answer.Error != nil {
		c.t.Fatalf("%s: %v", model, answer.Error)
	}
	return answer.Frames
}

// queryFails runs a query that must fail with this status, and a message with these phrases.
func (c client) queryFails(from, to, model string, status int, phrases ...string) {
	c.t.Helper()
	answer := c.try(c.t.Context(), from, to, model)
	if answer.Error == nil || int(answer.Status) != status || answer.ErrorSource != backend.ErrorSourceDownstream {
		c.t.Fatalf("%s: got status %d from %q and error %v, want status %d from downstream", model, answer.Status, answer.ErrorSource, answer.Error, status)
	}
	wantPhrases(c.t, answer.Error.Error(), phrases...)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from: %s", phrase, text)
		}
	}
}

// reply is a route's answer.
type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// send calls a route, such as "POST readings?datapoint=a". Headers are names and values
// in turn; the content type is JSON unless they say otherwise.
func (c client) send(request, body string, headers ...string) reply {
	c.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	path, _, _ := strings.Cut(target, "?")
	header := http.Header{"Content-Type": {"application/json"}}
	for i := 0; i < len(headers); i += 2 {
		header.Set(headers[i], headers[i+1])
	}
	answer := reply{t: c.t, request: request}
	var text strings.Builder
	err := c.source.CallResource(c.t.Context(), &backend.CallResourceRequest{
		PluginContext: backend.PluginContext{User: c.user}, Method: method, Path: path, URL: target, Headers: header, Body: []byte(body),
	}, backend.CallResourceResponseSenderFunc(func(part *backend.CallResourceResponse) error {
		if answer.status == 0 {
			answer.status, answer.header = part.Status, part.Headers
		}
		text.Write(part.Body)
		return nil
	}))
	if err != nil {
		c.t.Fatalf("%s: %v", request, err)
	}
	answer.body = text.String()
	return answer
}

// ok ends the test unless the call succeeded.
func (r reply) ok() reply {
	r.t.Helper()
	if r.status != http.StatusOK {
		r.t.Fatalf("%s: status %d: %s", r.request, r.status, r.body)
	}
	return r
}

// into decodes a successful answer.
func (r reply) into(value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.ok().body), value); err != nil {
		r.t.Fatalf("%s: %v: %s", r.request, err, r.body)
	}
}

// fails checks for this status, and an error with these phrases.
func (r reply) fails(status int, phrases ...string) {
	r.t.Helper()
	var answer struct{ Error string }
	if err := json.Unmarshal([]byte(r.body), &answer); err != nil || r.status != status || answer.Error == "" {
		r.t.Fatalf("%s: got status %d and %s, want status %d and an error", r.request, r.status, r.body, status)
	}
	wantPhrases(r.t, answer.Error, phrases...)
}

// write stores readings given as "2025-01-31T23:30=21.5".
func (c client) write(datapoint string, readings ...string) {
	c.t.Helper()
	var body []object
	for _, reading := range readings {
		when, value, _ := strings.Cut(reading, "=")
		body = append(body, object{"datapoint": datapoint, "time": at(when), "value": json.Number(value)})
	}
	c.send("POST readings", toJSON(c.t, body)).ok()
}

// render spells frames for comparing. A series or number is one line, "{labels} cell cell",
// whose cells are time=value; a table is its header and then a line for each row.
func render(frames data.Frames) string {
	var lines []string
	for _, frame := range frames {
		switch {
		case len(frame.Fields) == 0:
			lines = append(lines, "no data")
		case frame.Meta != nil && frame.Meta.Type != "" && frame.Meta.Type != data.FrameTypeTable, frame.Fields[len(frame.Fields)-1].Labels != nil:
			parts := []string{"{" + frame.Fields[len(frame.Fields)-1].Labels.String() + "}"}
			for row := range frame.Rows() {
				parts = append(parts, strings.Join(cells(frame, row), "="))
			}
			lines = append(lines, strings.Join(parts, " "))
		default:
			var names []string
			for _, field := range frame.Fields {
				names = append(names, field.Name)
			}
			lines = append(lines, strings.Join(names, "|"))
			for row := range frame.Rows() {
				lines = append(lines, strings.Join(cells(frame, row), "|"))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// cells spells a row, with times in the shortest form that at reads.
func cells(frame *data.Frame, row int) []string {
	texts := make([]string, len(frame.Fields))
	for i, field := range frame.Fields {
		cell, present := field.ConcreteAt(row)
		switch value := cell.(type) {
		case time.Time:
			texts[i] = strings.TrimSuffix(strings.TrimSuffix(value.UTC().Format(time.RFC3339Nano), ":00Z"), "T00:00")
		case json.RawMessage:
			texts[i] = string(value)
		default:
			texts[i] = fmt.Sprint(value)
		}
		if !present {
			texts[i] = "null"
		}
	}
	return texts
}

// want compares frames with the lines that render should give.
func want(t *testing.T, frames data.Frames, lines ...string) {
	t.Helper()
	if got, wanted := render(frames), strings.Join(lines, "\n"); got != wanted {
		t.Errorf("got:\n%s\nwant:\n%s", got, wanted)
	}
}

// stat returns one of "Partitions read", "Rows read" and "Packs read".
func stat(frames data.Frames, name string) int {
	for _, s := range frames[0].Meta.Stats {
		if s.DisplayName == name {
			return int(s.Value)
		}
	}
	panic("no stat " + name)
}

// notices returns them all, one a line, or "none".
func notices(frames data.Frames) string {
	var texts []string
	for _, notice := range frames[0].Meta.Notices {
		texts = append(texts, notice.Text)
	}
	return cmp.Or(strings.Join(texts, "\n"), "none")
}
