package store

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/visibility"
)

// restore returns a keyspace that holds a fixture. Never change one: every later release must read it.
func restore(t *testing.T, fixture string) string {
	keyspace := localcassandra.CreateKeyspace(t)
	script := strings.ReplaceAll(string(must(os.ReadFile("testdata/"+fixture))), " store.", " "+keyspace+".")
	for statement := range strings.Lines(script) {
		localcassandra.Exec(t, statement)
	}
	return keyspace
}

var format1Readings = map[string]series.Batch{
	"Büro/temp": {
		Times:  []int64{at("2025-01-31T22:10"), at("2025-01-31T23:30"), at("2025-01-31T23:45"), at("2025-02-01")},
		Values: []float64{21.5, -3.25, 0, 22},
	},
	"fast": {Times: []int64{at("2025-01-31"), after(at("2025-01-31"), 1, time.Millisecond)}, Values: []float64{math.Pi, 1e-300}},
}

func wantFormat1(t *testing.T, s instance) {
	t.Helper()
	view := must(s.View(t.Context(), admin.Clearance))
	const catalog = `[[{"name":"Büro/temp","description":"By the door","type":"temperature","unit":"celsius","zone":"campus/a/1","tags":{"room":"12"},` +
		`"visibility":"ops","watchdog":"15m","min":-40,"max":80,"deadband":0.1,"sampleInterval":"10m","minInterval":"1s"},` +
		`{"name":"fast","bucket":"day","retention":"36500d"},` +
		`{"name":"sum","formula":"a + sum(m)","inputs":{"a":"fast","m":{"zone":["campus"],"datapointType":["temperature"]}}}],` +
		`[{"name":"campus"},{"name":"campus/a","description":"North wing","attributes":{"area":120.5},"visibility":"ops|eu"},{"name":"campus/a/1"}]]`
	if got := string(must(json.Marshal([]any{slices.Collect(view.All()), view.Zones()}))); got != catalog {
		t.Errorf("got  %s\nwant %s", got, catalog)
	}
	if must(s.View(t.Context(), visibility.NewClearance("eu"))).Lookup("Büro/temp") != nil {
		t.Error("a label was lost")
	}
	for name, stored := range format1Readings {
		got, _ := s.read(name)
		if sum, _ := total(s, name); !same(got, stored) || sum != sumOf(stored) {
			t.Errorf("%s is %v, with the sum %v", name, got, sum)
		}
		wantLatest(t, s, name, new(stored.At(stored.Len()-1)))
	}
}

func TestUpgradeFromFormat1(t *testing.T) {
	keyspace, cutter := restore(t, "format1.cql"), &cutter{}
	reader := open(t, keyspace, func(c *cassandra.Config) { c.AllowWrites = false })
	state := func() schema.State { return must(reader.own().keyspace.State(t.Context())) }
	wantFormat1(t, reader)

	// A read-only server follows a writer of the old release, which keeps no log.
	for _, unit := range []string{`"V"`, `null`} {
		localcassandra.Exec(t, "UPDATE "+keyspace+".datapoints SET fields['unit'] = ? WHERE name = 'fast'", unit)
		localcassandra.Exec(t, "INSERT INTO "+keyspace+".changes (scope, process, mark) VALUES ('catalog', 1, ?)", time.Now().UnixMicro())
		if got := reader.datapoint("fast").Unit; (got == "V") != (unit != "null") {
			t.Errorf("the unit is %q after a change to %s", got, unit)
		}
	}

	// Each attempt gets further than the one before, and none gets to the end.
	cut := open(t, keyspace, func(c *cassandra.Config) { c.Dialer = cutter })
	must(cut.View(t.Context(), nil))
	for n := 2; n <= 5; n++ {
		sent := 0
		cutter.setGate(func() bool { sent++; return sent <= n })
		if err := cut.own().keyspace.Setup(t.Context()); err == nil || state() != schema.Outdated {
			t.Fatalf("cut after %d statements, it gave %v and left the store %s", n, err, state())
		}
		wantFormat1(t, reader)
	}

	// Two first writes finish it at once. They repeat a reading, which must land on its old row.
	var writes []func()
	for name, stored := range format1Readings {
		s := open(t, keyspace)
		writes = append(writes, func() {
			must(s.Write(t.Context(), admin, []Incoming{{Name: name, Readings: stored.Slice(0, 1)}}, WriteOptions{Force: true}))
		})
	}
	if together(writes...); state() != schema.Ready {
		t.Fatalf("the store is %s", state())
	}
	wantFormat1(t, reader)
	s := open(t, keyspace)
	s.pack("Büro/temp")
	wantRead(t, reader, "Büro/temp", format1Readings["Büro/temp"], 0, 2)
	s.remove("fast", series.MinTime, at("2025-01-31"))
	wantRead(t, reader, "fast", format1Readings["fast"].Slice(1, 2), 1, 0)
}
