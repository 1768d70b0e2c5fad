package geo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// world draws features and queries, mostly from where an index goes wrong: 180°, the
// poles, the edges of the cube's faces, and the faces whose ids are negative.
type world struct {
	*rand.Rand
	t *testing.T
}

var (
	hotspots = [][2]float64{{180, 0}, {-180, 65}, {0, 90}, {100, -90}, {45, 35.26}, {-74, 40.7}, {0, 0}, {12.75, 44.275}}
	epoch    = time.Date(2024, 12, 25, 0, 0, 0, 0, time.UTC)
)

func pick[T any](w world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w world) position() (lon, lat float64) {
	spot, spread := pick(w, hotspots...), pick(w, 0, 0.01, 1, 1, 10, 90)
	lon, lat = spot[0]+w.NormFloat64()*spread, spot[1]+w.NormFloat64()*spread
	if w.IntN(4) == 0 { // whole degrees fall on the edges of boxes and polygons
		lon, lat = math.Round(lon), math.Round(lat)
	}
	return math.Remainder(lon, 360), min(max(lat, -90), 90)
}

func (w world) box() (west, south, east, north float64) {
	lon, lat := w.position()
	size := pick(w, 0.02, 1, 3, 30, 120)
	return lon - size, max(lat-size/2, -90), lon + size, min(lat+size/2, 90)
}

func (w world) shape() string {
	west, south, east, north := w.box()
	west, east = max(west, -180), min(east, 180)
	return pick(w,
		fmt.Sprintf("LINESTRING(%v %v, %v %v)", west, south, east, north),
		fmt.Sprintf("POLYGON((%v %v, %v %[2]v, %[1]v %[4]v, %[1]v %[2]v))", west, south, east, north),
		fmt.Sprintf("POLYGON((%v %v, %v %[2]v, %[3]v %[4]v, %[1]v %[4]v, %[1]v %[2]v))", west, south, east, north),
		fmt.Sprintf("MULTILINESTRING((179 %v, 180 %v), (-180 %[2]v, -179 %[1]v))", south, north))
}

func (w world) time() time.Time { return epoch.Add(time.Duration(w.IntN(14*4)) * 6 * time.Hour) }

func (w world) features(count int, shapes bool) []feature.Feature {
	features := make([]feature.Feature, count)
	for i := range features {
		lon, lat := w.position()
		wkt := fmt.Sprintf("POINT(%v %v)", lon, lat)
		if shapes && i%4 == 0 {
			wkt = w.shape()
		}
		f := at(w.t, fmt.Sprint(i), wkt,
			"speed", pick[any](w, float64(w.IntN(20)-5), float64(w.IntN(20)), math.Copysign(0, -1), "7", "fast", true, nil),
			"kind", pick[any](w, "bus", "Bus", "tram", "", "14", 14.0, strings.Repeat("long", 100), nil))
		if i%10 != 1 {
			f = timed(f, w.time())
		}
		features[i] = labelled(f, pick(w, "", "", "", "ops", "ops&eu", "ops|eu"))
	}
	return features
}

func (w world) term() string {
	lon, lat := w.position()
	return pick(w,
		fmt.Sprintf("%s(geom, %s)", pick(w, "S_INTERSECTS", "S_INTERSECTS", "S_WITHIN", "S_DISJOINT", "S_TOUCHES"), w.shape()),
		fmt.Sprintf("%s(%s, geom)", pick(w, "S_INTERSECTS", "S_CONTAINS", "S_WITHIN", "S_CROSSES"), w.shape()),
		fmt.Sprintf("S_DWITHIN(geom, POINT(%v %v), %v)", lon, lat, pick(w, 0, 2e3, 2e5, 3e6)),
		fmt.Sprintf("time %s TIMESTAMP('%s')", pick(w, "<", "<=", "=", ">=", ">", "<>"), w.time().Format(time.RFC3339)),
		fmt.Sprintf("%s(INTERVAL('%s', '..'), time)", pick(w, "T_INTERSECTS", "T_AFTER", "T_CONTAINS"), w.time().Format(time.RFC3339)),
		fmt.Sprintf("speed %s %d", pick(w, "<", "<=", "=", ">=", ">", "<>"), w.IntN(12)-2),
		pick(w, "kind = 'bus'", "kind = '14'", "kind = 14", "kind = ''", "kind > 'Bus'", "speed = 'fast'", "speed = true", "speed BETWEEN 0 AND 7", "3 < speed"))
}

func (w world) query() (selection.Query, string) {
	west, south, east, north := w.box()
	bbox := pick(w, "", fmt.Sprintf("%v,%v,%v,%v", west, south, east, north),
		fmt.Sprintf("%v,%v,%v,%v", math.Remainder(west, 360), south, math.Remainder(east, 360), north))
	filter := pick(w, "", w.term(), w.term(), w.term()+pick(w, " AND ", " AND ", " OR ", " AND NOT ")+w.term())
	q := where(w.t, bbox, filter)
	if from := w.time().UnixNano(); w.IntN(2) == 0 {
		q.Times = series.Range{From: from, To: series.Shift(from, pick(w, 1, 6*time.Hour, 5*24*time.Hour))}
	}
	return q, fmt.Sprintf("bbox %q, filter %q, times %v", bbox, filter, q.Times)
}

func checkEach(features []feature.Feature, caller Caller, q selection.Query) (ids []string, speeds Tally) {
	speeds = Tally{Min: math.Inf(1), Max: math.Inf(-1)}
	for i := range features {
		if f := &features[i]; caller.Clearance.Allows(f.Visibility) && q.Matches(f) {
			ids = append(ids, f.ID)
			if speed, ok := feature.Number(f.Value("speed")); ok {
				speeds = Tally{speeds.Count + 1, speeds.Sum + speed, min(speeds.Min, speed), max(speeds.Max, speed)}
			}
		}
	}
	slices.Sort(ids)
	return ids, speeds
}

func TestEveryPlanAgreesWithACheckOfEveryFeature(t *testing.T) {
	s := newStore(t)
	for i, c := range []struct {
		name, settings string
		shapes         bool
		plans          []string // that must each have found something
	}{
		{"coarse", `"level": 0, "timeBin": "year"`, true, []string{"low_cell >=", "low_cell IN", "time >="}},
		{"fine", `"level": 9, "timeBin": "week", "compaction": "timeWindow"`, true, []string{"token(", "high_cell IN", "lon >="}},
		{"indexed", `"level": 2, "timeBin": "none", "indexes": ["speed", "kind"]`, true, []string{"indexes narrow", "token(", "low_cell >="}},
		{"functions", `"level": 1, "timeBin": "month", "indexes": ["speed"], "serverFunctions": true`, false, []string{keepFunction, foldAggregate}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := world{rand.New(rand.NewPCG(7, uint64(i))), t}
			features := w.features(800, c.shapes)
			put(t, s, fmt.Sprintf(`{"name": %q, %s}`, c.name, c.settings))
			write(t, s, c.name, features...)
			layer := must(s.Layer(t.Context(), c.name))(t)
			awaitIndexes(t, s, layer)
			unused := c.plans
			used := func(cql string) {
				unused = slices.DeleteFunc(unused, func(plan string) bool { return strings.Contains(cql, plan) })
			}
			for range 120 {
				q, described := w.query()
				caller := pick(w, admin, operator, stranger)
				want, speeds := checkEach(features, caller, q)
				got, done := find(t, s, caller, c.name, q)
				if !slices.Equal(got, want) || strings.Contains(done.CQL, "That failed") {
					t.Fatalf("%s:\nfound %q\nwant  %q\n%s", described, got, want, done.CQL)
				}
				if len(want) > 0 {
					used(done.CQL)
				}
				ctx, trace := report.Start(t.Context())
				if folded := must(s.Fold(ctx, caller, layer, q, "speed"))(t); folded != nil {
					counted := must(s.Fold(ctx, caller, layer, q, ""))(t)
					if *folded != speeds || counted.Count != float64(len(want)) {
						t.Fatalf("%s: folded %v of %v features, want %v of %d", described, *folded, counted.Count, speeds, len(want))
					}
					if speeds.Count > 0 {
						used(trace.Report().CQL)
					}
				}
			}
			if len(unused) > 0 {
				t.Errorf("no query found anything by way of %q", unused)
			}
		})
	}
}

// awaitIndexes waits until Cassandra has built a layer's indexes. Until then, reads do without them.
func awaitIndexes(t *testing.T, s *Store, layer *Layer) {
	t.Helper()
	for _, column := range indexColumns(layer.Indexes) {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			built := localcassandra.Session(t).Query(`SELECT index_name FROM system."IndexInfo" WHERE table_name = ? AND index_name = ?`, s.keyspace.Name(), layer.indexName(column))
			if err := built.Scan(new(string)); err == nil {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("index of %s: %v", column, err)
			}
		}
	}
}

func TestCassandraHelps(t *testing.T) {
	s := newStore(t)
	var features []feature.Feature
	for i := range 100 {
		features = append(features, at(t, fmt.Sprintf("%02d", i), fmt.Sprintf("POINT(16.%d 48.%d)", i%10, i/10), "n", float64(i), "name", fmt.Sprint("stop ", i)))
	}
	write(t, s, "stops", append(features, labelled(at(t, "hidden", "POINT(16.05 48.05)", "n", 99.0), "ops"))...)
	reads := func(t *testing.T, bbox, filter string, rows int, want ...string) {
		t.Helper()
		if got, report := find(t, s, stranger, "stops", where(t, bbox, filter)); !slices.Equal(got, want) || report.Rows != rows {
			t.Errorf("%s%s: found %q in %d rows, want %q in %d\n%s", bbox, filter, got, report.Rows, want, rows, report.CQL)
		}
	}

	t.Run("a box reads only its own rows, and hidden ones are not counted", func(t *testing.T) {
		reads(t, "16,48,16.1,48.1", "", 4, "00", "01", "10", "11")
	})
	t.Run("an index added later covers the rows that were there", func(t *testing.T) {
		reads(t, "", "n >= 98", 100, "98", "99")
		put(t, s, `{"name": "stops", "indexes": ["n", "name"]}`)
		awaitIndexes(t, s, must(s.Layer(t.Context(), "stops"))(t))
		reads(t, "", "n >= 98", 2, "98", "99")
		reads(t, "", "name = 'stop 7'", 1, "07")
	})
	t.Run("an index that comes back has the values written meanwhile", func(t *testing.T) {
		put(t, s, `{"name": "stops", "indexes": []}`)
		write(t, s, "stops", at(t, "00", "POINT(16 48)", "n", 100.0))
		reads(t, "", "n >= 99", 100, "00", "99")
		put(t, s, `{"name": "stops", "indexes": ["n"]}`)
		awaitIndexes(t, s, must(s.Layer(t.Context(), "stops"))(t))
		reads(t, "", "n >= 99", 2, "00", "99")
	})
	t.Run("Go answers alone where Cassandra has no kind of index", func(t *testing.T) {
		offered := indexClasses
		defer func() { indexClasses = offered }()
		indexClasses = []string{"NoSuchIndex"}
		put(t, s, `{"name": "stops", "indexes": ["name"]}`)
		reads(t, "", "name = 'stop 7'", 100, "07")
	})
	t.Run("Go answers alone when a function is gone", func(t *testing.T) {
		put(t, s, `{"name": "stops", "serverFunctions": true}`)
		localcassandra.Exec(t, "DROP FUNCTION "+s.keyspace.Qualify(keepFunction))
		localcassandra.Exec(t, "DROP AGGREGATE "+s.keyspace.Qualify(foldAggregate))
		q := where(t, "", "S_INTERSECTS(geom, POLYGON((15.9 47.9, 16.25 47.9, 15.9 48.25, 15.9 47.9)))")
		expect(t, s, stranger, "stops", q, "00", "01", "10")
		if folded := must(s.Fold(t.Context(), stranger, must(s.Layer(t.Context(), "stops"))(t), q, ""))(t); folded != nil {
			t.Errorf("folded %v without the aggregate", *folded)
		}
	})
}
