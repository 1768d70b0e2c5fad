package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/engine"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

// testSources start each source. Only memory needs no Cassandra: go test -run Conformance/memory takes milliseconds.
func testSources(parent *testing.T) map[string]func(*testing.T) testSource {
	var shared client
	own := func(t *testing.T) client {
		if shared.source == nil {
			shared = open(parent)
		}
		return shared.in(t)
	}
	return map[string]func(*testing.T) testSource{
		"memory":  func(*testing.T) testSource { return &memorySource{} },
		"rows":    func(t *testing.T) testSource { return storeSource{client: own(t)} },
		"packs":   func(t *testing.T) testSource { return storeSource{client: own(t), packed: true} },
		"formula": func(t *testing.T) testSource { return formulaSource{storeSource{client: own(t)}} },
		"most": func(t *testing.T) testSource {
			return mostSource{storeSource{client: open(t, object{"layout": "most"})}}
		},
		"table": func(t *testing.T) testSource { return newTableSource(t, own(t)) },
		"cql":   func(t *testing.T) testSource { return cqlSource{newTableSource(t, own(t))} },
	}
}

func namesOf(chosen []loaded) (names []string) {
	for _, l := range chosen {
		names = append(names, l.name)
	}
	return names
}

func (c client) answer(t *testing.T, fields object, from, to string, alert bool) backend.DataResponse {
	if c = c.in(t); alert {
		c = c.asAlert()
	}
	return c.try(t.Context(), from, to, toJSON(t, fields))
}

// storeSource keeps a load as datapoints.
type storeSource struct {
	client
	packed bool
}

func (storeSource) holds(string) bool { return true }

func (s storeSource) load(t *testing.T, all []loaded, zones string) {
	c := s.in(t)
	if zones != "" {
		c.send("PUT zones", zones).ok()
	}
	var datapoints []object
	for _, l := range all {
		datapoints = append(datapoints, object{"name": l.name})
		maps.Copy(datapoints[len(datapoints)-1], l.settings)
	}
	c.send("PUT datapoints", toJSON(t, datapoints)).ok()
	s.post(t, all)
	for _, l := range all {
		if s.packed && len(l.points) > 0 {
			c.send("POST pack?datapoint="+l.name, "").ok()
		}
	}
}

func (s storeSource) post(t *testing.T, all []loaded) {
	var readings []object
	for _, l := range all {
		for _, p := range l.points {
			readings = append(readings, object{"datapoint": l.name, "time": time.Unix(0, p.Time).UTC(), "value": p.Value})
		}
	}
	if len(readings) > 0 {
		s.in(t).send("POST readings?force=true", toJSON(t, readings)).ok()
	}
}

func (s storeSource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse {
	fields["datapoints"] = namesOf(chosen)
	return s.answer(t, fields, from, to, alert)
}

// formulaSource makes each series a formula that repeats a stored one.
type formulaSource struct{ storeSource }

func (s formulaSource) load(t *testing.T, all []loaded, zones string) {
	var both []loaded
	for _, l := range all {
		if l.settings["formula"] == nil {
			stored := loaded{l.name + "zz", l.settings, l.points}
			l = loaded{name: l.name, settings: object{"formula": "x", "inputs": object{"x": stored.name}}}
			maps.Copy(l.settings, stored.settings)
			both = append(both, stored)
		}
		both = append(both, l)
	}
	s.storeSource.load(t, both, zones)
}

func (s formulaSource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse {
	answer := s.storeSource.query(t, chosen, fields, from, to, alert)
	if answer.Error == nil {
		for i, notice := range answer.Frames[0].Meta.Notices { // one may name the stored series
			answer.Frames[0].Meta.Notices[i].Text = strings.ReplaceAll(notice.Text, `zz"`, `"`)
		}
	}
	return answer
}

// mostSource has readings, and nothing else.
type mostSource struct{ storeSource }

func (mostSource) holds(string) bool { return false }

func (s mostSource) load(t *testing.T, all []loaded, _ string) {
	all = slices.DeleteFunc(slices.Clone(all), func(l loaded) bool { return len(l.settings) > 0 })
	s.post(t, all)
	for _, l := range all {
		if len(l.points) == 0 {
			s.in(t).write(l.name, "2025-01-01=0")
			s.in(t).send("DELETE readings?from=2025-01-01T00:00:00Z&to=2025-01-01T00:00:00Z&datapoint="+l.name, "").ok()
		}
	}
}

// tableSource keeps a load in a user's table, newest first, and in the store for the queries that name a datapoint.
type tableSource struct {
	storeSource
	space string
}

// tagColumns are the tags that a case may use.
var tagColumns = []string{"room", "key", "aggregate"}

func newTableSource(t *testing.T, c client) tableSource {
	s := tableSource{storeSource{client: c}, localcassandra.CreateKeyspace(t)}
	localcassandra.Exec(t, "CREATE TABLE "+s.space+`.t (datapoint text, month int, ts timestamp, value double, state text,
		room text, "key" text, "aggregate" text, PRIMARY KEY ((datapoint, month), ts)) WITH CLUSTERING ORDER BY (ts DESC)`)
	return s
}

func (tableSource) holds(setting string) bool { return setting == "tags" || setting == "states" }

func (s tableSource) load(t *testing.T, all []loaded, zones string) {
	s.storeSource.load(t, all, zones)
	for _, l := range all {
		tags, _ := l.settings["tags"].(object)
		states, _ := l.settings["states"].([]any)
		for _, p := range l.points {
			var state any
			if states != nil {
				state = states[int(p.Value)]
			}
			localcassandra.Exec(t, "INSERT INTO "+s.space+`.t (datapoint, month, ts, value, state, room, "key", "aggregate") VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
				l.name, bucket.MonthKey(p.Time), p.Time/1e6, p.Value, state, tags["room"], tags["key"], tags["aggregate"])
		}
	}
}

func tagsOf(chosen []loaded) []string {
	return slices.DeleteFunc(slices.Clone(tagColumns), func(tag string) bool {
		return !slices.ContainsFunc(chosen, func(l loaded) bool { tags, _ := l.settings["tags"].(object); return tags[tag] != nil })
	})
}

func (s tableSource) mapping(chosen []loaded) object {
	mapping := object{
		"keyspace": s.space, "name": "t", "time": object{"ts": "native"}, "bucket": object{"month": "yyyyMM"}, "every": "1mo",
		"values": "value", "where": object{"datapoint": namesOf(chosen)}, "labels": tagsOf(chosen),
	}
	if chosen[0].settings["states"] != nil {
		mapping["values"], mapping["text"] = "state", true
	}
	return mapping
}

func (s tableSource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse {
	fields["table"] = s.mapping(chosen)
	return s.answer(t, fields, from, to, alert)
}

// cqlSource selects from the same table, with a month to spare on either side.
type cqlSource struct{ tableSource }

func (cqlSource) holds(setting string) bool { return setting == "tags" }

func (s cqlSource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse {
	columns, condition := append([]string{"datapoint", "ts", "value"}, tagsOf(chosen)...), ""
	if fields["aggregate"] == nil && fields["carry"] == nil && fields["while"] == nil { // else every row would be drawn
		condition = "AND ts >= $__timeFrom AND ts <= $__timeTo"
	}
	fields["queryType"], fields["variables"] = "cql", object{"names": namesOf(chosen)}
	fields["cql"] = fmt.Sprintf(`SELECT "%s" FROM %s.t WHERE datapoint IN ($names) %s ALLOW FILTERING`, strings.Join(columns, `", "`), s.space, condition)
	if fields["format"] == nil {
		fields["format"] = "series"
	}
	return s.answer(t, fields, from, to, alert)
}

// memorySource goes through query, eval and frames alone. It implements eval.Catalog.
type memorySource struct {
	inputs map[string]*eval.Input
	zones  []store.Zone
}

func (*memorySource) holds(setting string) bool { return setting != "formula" && setting != "inputs" }

func (s *memorySource) load(t *testing.T, all []loaded, zones string) {
	s.inputs, s.zones = map[string]*eval.Input{}, nil
	if err := json.Unmarshal([]byte(zones), &s.zones); zones != "" && err != nil {
		t.Fatal(err)
	}
	for _, l := range all {
		d := store.Datapoint{Name: l.name}
		if err := json.Unmarshal([]byte(toJSON(t, l.settings)), &d); err != nil {
			t.Fatal(err)
		}
		memory := &series.Memory{}
		memory.Add(d.Labels(), l.points)
		s.inputs[l.name] = engine.InputOf(&d)
		s.inputs[l.name].Source = memory
	}
}

func (s *memorySource) Datapoint(_ context.Context, name string) (*eval.Input, error) {
	return cmp.Or(s.inputs[name], eval.MissingInput(name)), nil
}

func (s *memorySource) ZoneAttribute(path, name string) (string, bool) {
	for path := range store.Lineage(path) {
		for _, zone := range s.zones {
			if zone.Name == path && zone.Attributes[name] != nil {
				return strings.Trim(string(zone.Attributes[name]), `"`), true
			}
		}
	}
	return "", false
}

func (s *memorySource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) (answer backend.DataResponse) {
	q, err := query.Parse(query.Request{
		JSON: []byte(toJSON(t, fields)), From: at(from), To: at(to), Now: time.Now(), Alert: alert,
		Limits: query.Limits{MaxRows: 1_000_000, MaxSeries: 2000},
	})
	var inputs []*eval.Input
	for _, name := range slices.Sorted(slices.Values(namesOf(chosen))) {
		inputs = append(inputs, s.inputs[name])
	}
	ctx, collector := report.Start(t.Context())
	var result eval.Result
	switch {
	case err != nil:
	case q.Latest != nil:
		result, err = eval.Latest(ctx, q, inputs)
	case q.Silences != nil:
		result, err = eval.Silences(ctx, q, inputs)
	default:
		result, err = eval.Series(ctx, q, s, inputs)
	}
	if answer.Error = err; err == nil {
		answer.Frames, answer.Error = frames.Of(ctx, result, q.Alias)
		frames.Describe(answer.Frames[0], collector.Report())
	}
	return answer
}
