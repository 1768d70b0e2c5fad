package geo

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/geo/feature"
)

// The fixture is what format 1 stored. Never change it: every later release must read it.
func TestReadsWhatFormat1Stored(t *testing.T) {
	keyspace := localcassandra.CreateKeyspace(t)
	script := strings.ReplaceAll(string(must(os.ReadFile("testdata/format1.cql"))(t)), "store.", keyspace+".")
	if localcassandra.Major(t) < 5 {
		script = strings.ReplaceAll(script, indexClasses[0], indexClasses[1])
	}
	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
		localcassandra.Exec(t, statement)
	}
	s := storeIn(t, keyspace)
	layer := must(s.Layer(t.Context(), "Depots & roads"))(t)
	if got, want := string(must(json.Marshal(layer.Settings))(t)),
		`{"name":"Depots \u0026 roads","timeBin":"week","level":6,"compaction":"leveled","indexes":["bays"],"serverFunctions":false}`; got != want {
		t.Errorf("the layer is %s, want %s", got, want)
	}

	got := map[string]string{}
	err := s.Read(t.Context(), admin, layer, where(t, "", ""), func(f *feature.Feature) error {
		got[f.ID] = string(must(json.Marshal(f))(t))
		return nil
	})
	want := map[string]string{
		"depot": `{"type":"Feature","id":"depot","time":"2025-01-31T23:30:00.25Z","geometry":{"type":"Point","coordinates":[-74,40.7]},` +
			`"properties":{"bays":12.5,"closed":false,"lines":[14,"N1"],"name":"Süd","open":true,"owner":null}}`,
		"ferry": `{"type":"Feature","id":"ferry","visibility":"ops|eu","geometry":{"type":"MultiLineString","coordinates":[[[179.9,-16.8],[180,-16.8]],[[-180,-16.8],[-179.9,-16.8]]]},"properties":{"bays":"none"}}`,
		"yard":  `{"type":"Feature","id":"yard","time":"1969-12-31T00:00:00Z","geometry":{"type":"Polygon","coordinates":[[[16,48],[16.1,48],[16,48.1],[16,48]]]},"properties":{}}`,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}

	// The keys, the label column, the index columns and the id table mean what they did.
	awaitIndexes(t, s, layer)
	expect(t, s, stranger, layer.Name, where(t, "", ""), "depot", "yard")
	expect(t, s, admin, layer.Name, where(t, "-74.001,40.699,-73.999,40.701", "T_EQUALS(time, TIMESTAMP('2025-01-31T23:30:00.25Z')) AND bays > 12"), "depot")
	expect(t, s, admin, layer.Name, where(t, "16.01,48.01,16.02,48.02", "time < DATE('1970-01-01')"), "yard")
	expect(t, s, admin, layer.Name, where(t, "", "bays = 'none'"), "ferry")
	must(s.Delete(t.Context(), admin, layer, []string{"depot", "ferry", "yard"}))(t)
	if rows := rowsIn(t, s, layer.Table, ""); rows != 0 {
		t.Errorf("%d rows are left after deleting every id", rows)
	}
}
