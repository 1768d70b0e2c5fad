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
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/visibility"
)

// The fixture is what format 1 stored. Never change it: every later release must read it.
func TestReadsWhatFormat1Stored(t *testing.T) {
	keyspace := localcassandra.CreateKeyspace(t)
	script := strings.ReplaceAll(string(must(os.ReadFile("testdata/format1.cql"))), "store.", keyspace+".")
	for statement := range strings.Lines(script) {
		localcassandra.Exec(t, statement)
	}
	s := open(t, keyspace)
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

	last := at("2025-01-31")
	for name, stored := range map[string]struct {
		series.Batch
		days int
	}{
		"Büro/temp": {series.Batch{
			Times:  []int64{at("2025-01-31T22:10"), at("2025-01-31T23:30"), at("2025-01-31T23:45"), at("2025-02-01")},
			Values: []float64{21.5, -3.25, 0, 22},
		}, 2},
		"fast": {series.Batch{Times: []int64{last, after(last, 1, time.Millisecond)}, Values: []float64{math.Pi, 1e-300}}, 1},
	} {
		wantRead(t, s, name, stored.Batch, 0, stored.days)
		wantLatest(t, s, name, new(stored.At(stored.Len()-1)))
		if sum, _ := total(s, name); sum != sumOf(stored.Batch) {
			t.Errorf("the sum of %s is %v", name, sum)
		}
		// Writing again outdates the packs, and must land on the same rows.
		must(s.Write(t.Context(), admin, []Incoming{{Name: name, Readings: one(stored.Times[0], stored.Values[0])}}, WriteOptions{Force: true}))
		if readings, report := s.read(name); !same(readings, stored.Batch) || report.Rows == 0 {
			t.Errorf("the rows of %s are %v", name, readings)
		}
	}
}
