package geo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/visibility"
)

func refused(t *testing.T, err error, kind fault.Kind, words string) {
	t.Helper()
	if fault.KindOf(err) != kind || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("got %v (%s), want %s with %q", err, fault.KindOf(err), kind, words)
	}
}

func TestWrites(t *testing.T) {
	s, everything := newStore(t), where(t, "", "")
	remove := func(t *testing.T, caller Caller, layer string, want int, ids ...string) {
		t.Helper()
		if deleted := must(s.Delete(t.Context(), caller, must(s.Layer(t.Context(), layer))(t), ids))(t); deleted != want {
			t.Errorf("deleted %d of %q, want %d", deleted, ids, want)
		}
	}
	holds := func(t *testing.T, name string, want int) {
		t.Helper()
		table := must(s.Layer(t.Context(), name))(t).Table
		if rows, ids := rowsIn(t, s, table, ""), rowsIn(t, s, idsTable.Name, " WHERE layer_table = ? ALLOW FILTERING", table); rows != want || ids != want {
			t.Errorf("the layer has %d rows and %d ids, want %d of each", rows, ids, want)
		}
	}

	t.Run("an empty store has no layers", func(t *testing.T) {
		_, err := s.Layer(t.Context(), "moves")
		refused(t, err, fault.NotFound, `no layer "moves"`)
	})

	t.Run("a moved feature is only at its new place, and a deleted one nowhere", func(t *testing.T) {
		vienna, newYork := where(t, "16,48,17,49", ""), where(t, "-75,40,-73,41", "")
		write(t, s, "moves", timed(at(t, "a", "POLYGON((0 30, 40 30, 40 60, 0 60, 0 30))"), now.AddDate(-1, 0, 0)))
		expect(t, s, stranger, "moves", everything, "a")
		expect(t, s, stranger, "moves", vienna, "a")
		write(t, s, "moves", at(t, "a", "POINT(-74 40.7)"))
		write(t, s, "moves", at(t, "a", "POINT(-74 40.7)", "again", true))
		expect(t, s, stranger, "moves", vienna)
		expect(t, s, stranger, "moves", newYork, "a")
		holds(t, "moves", 1)
		remove(t, admin, "moves", 1, "a", "unknown")
		expect(t, s, stranger, "moves", everything)
		holds(t, "moves", 0)
		write(t, s, "moves", at(t, "a", "POINT(-74 40.7)"))
		expect(t, s, stranger, "moves", newYork, "a")
	})

	t.Run("servers that race to create a layer and move a feature leave one row", func(t *testing.T) {
		servers := []*Store{s, storeIn(t, s.keyspace.Name()), s, s}
		for round := range 15 {
			err := fault.Each(t.Context(), len(servers), servers, func(ctx context.Context, i int, s *Store) error {
				_, err := s.Write(ctx, admin, "races", []feature.Feature{at(t, "a", fmt.Sprintf("POINT(%d %d)", i*40, round))})
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			holds(t, "races", 1)
		}
	})

	t.Run("changing a thing takes seeing it", func(t *testing.T) {
		write(t, s, "labels", at(t, "open", "POINT(1 1)"), labelled(at(t, "ops", "POINT(1 1)"), "ops"), labelled(at(t, "both", "POINT(90 1)"), "ops&eu"))
		expect(t, s, stranger, "labels", everything, "open")
		expect(t, s, operator, "labels", everything, "open", "ops")
		if _, report := find(t, s, operator, "labels", where(t, "89,0,91,2", "")); report.Partitions != 0 {
			t.Errorf("the plan tells of a hidden feature:\n%s", report.CQL)
		}
		_, err := s.Write(t.Context(), operator, "labels", []feature.Feature{at(t, "new", "POINT(2 2)"), at(t, "both", "POINT(2 2)")})
		refused(t, err, fault.Forbidden, `"both"`)
		_, err = s.Write(t.Context(), operator, "labels", []feature.Feature{at(t, "ops", "POINT(2 2)")})
		refused(t, err, fault.Forbidden, "changing a visibility")
		deleter := Caller{Clearance: operator.Clearance, MayDelete: true, Others: []visibility.Clearance{admin.Clearance}, Now: now}
		refused(t, s.DeleteLayer(t.Context(), deleter, "labels"), fault.Forbidden, "labels")
		remove(t, deleter, "labels", 1, "both", "ops")
		expect(t, s, admin, "labels", everything, "both", "open")
	})

	t.Run("retention counts from a feature's time", func(t *testing.T) {
		write(t, s, "recent", timed(at(t, "old", "POINT(1 1)"), now.Add(-50*time.Hour)))
		refused(t, tryPut(t, s, operator, `{"name": "recent", "retention": "2d"}`), fault.Forbidden, "retention")
		put(t, s, `{"name": "recent", "retention": "2d"}`)
		fresh, stale := timed(at(t, "fresh", "POINT(1 1)"), now.Add(-47*time.Hour)), timed(at(t, "stale", "POINT(1 1)"), now.Add(-49*time.Hour))
		if expired := must(s.Write(t.Context(), admin, "recent", []feature.Feature{fresh, stale}))(t).Expired; expired != 1 {
			t.Errorf("%d had expired, want 1", expired)
		}
		expect(t, s, stranger, "recent", everything, "fresh")
		expect(t, s, Caller{Now: now.Add(2 * time.Hour)}, "recent", everything)
		if ttl := must(s.Layer(t.Context(), "recent"))(t).ttl(stamped{Feature: &fresh}, now); ttl != 3601 {
			t.Errorf("the TTL is %d s, want an hour", ttl)
		}
	})

	t.Run("an expired time deletes only for those who may delete", func(t *testing.T) {
		expired := func(id string) []feature.Feature {
			return []feature.Feature{timed(at(t, id, "POINT(1 1)"), now.Add(-49*time.Hour))}
		}
		_, err := s.Write(t.Context(), operator, "recent", expired("fresh"))
		refused(t, err, fault.Forbidden, "would delete")
		for _, id := range []string{"new", "stale", "old"} {
			must(s.Write(t.Context(), operator, "recent", expired(id)))(t)
		}
		expect(t, s, stranger, "recent", everything, "fresh")
		write(t, s, "recent", expired("fresh")...)
		expect(t, s, stranger, "recent", everything)
	})

	t.Run("a longer retention keeps what is stored", func(t *testing.T) {
		put(t, s, `{"name": "kept", "retention": "2d", "indexes": ["n"]}`)
		write(t, s, "kept", timed(at(t, "fix", "POINT(1 1)", "n", 1.0), now.Add(-47*time.Hour)), labelled(at(t, "road", "LINESTRING(1 1, 9 9)", "n", 2.0), "ops"))
		table := must(s.Layer(t.Context(), "kept"))(t).Table
		hoursLeft := func(id string) (hours []int) {
			number, _ := columnsOf("n")
			for _, cell := range []string{"data) FROM %[1]s.%[2]s WHERE", number + ") FROM %[1]s.%[2]s WHERE", "row_keys) FROM %[1]s.feature_ids WHERE layer_table = '%[2]s' AND"} {
				var ttl int
				cql := "SELECT ttl(" + fmt.Sprintf(cell, s.keyspace.Name(), table) + " id = ? ALLOW FILTERING"
				must(0, s.client.Each(t.Context(), cassandra.Bind(cql, id), func() error { hours = append(hours, (ttl+1800)/3600); return nil }, &ttl))(t)
			}
			return slices.Compact(hours)
		}
		// An id's record outlives its rows by an hour.
		for _, c := range [][2]string{{`"3d"`, "[25 26] [72 73]"}, {"null", "[0] [0]"}} {
			put(t, s, `{"name": "kept", "retention": `+c[0]+`}`)
			if got := fmt.Sprint(hoursLeft("fix"), hoursLeft("road")); got != c[1] {
				t.Errorf("with the retention %s, the hours left are %s, want %s", c[0], got, c[1])
			}
		}
		expect(t, s, stranger, "kept", everything, "fix")
		remove(t, admin, "kept", 1, "road")
		holds(t, "kept", 1)
	})

	t.Run("a deletion beats a renewal that read the feature before it", func(t *testing.T) {
		layer := must(s.Layer(t.Context(), "kept"))(t)
		must(0, s.eachPage(t.Context(), layer, func(rows []row) error {
			remove(t, admin, "kept", 1, "fix")
			return s.writeRound(t.Context(), layer, []stamped{{rows[0].Feature, renewed(rows[0].stamp)}}, now)
		}))(t)
		holds(t, "kept", 0)
	})

	t.Run("settings are checked", func(t *testing.T) {
		write(t, s, "moves", at(t, "b", "POINT(1 1)"))
		refused(t, tryPut(t, s, admin, `{"name": "moves", "level": 3}`), fault.Conflict, "fixed")
		for definition, words := range map[string]string{
			`{}`: "needs a name", `{"name": "x", "timeBin": "hour"}`: `"hour"`, `{"name": "x", "level": 17}`: "level 17",
			`{"name": "x", "compaction": "tiered"}`: `"tiered"`, `{"name": "x", "indexes": ["geom"]}`: `"geom"`,
		} {
			refused(t, tryPut(t, s, admin, definition), fault.Invalid, words)
		}
	})

	t.Run("a deleted layer leaves nothing to its namesake", func(t *testing.T) {
		write(t, s, "moves", at(t, "c", "POINT(1 1)"))
		table := must(s.Layer(t.Context(), "moves"))(t).Table
		if err := s.DeleteLayer(t.Context(), admin, "moves"); err != nil {
			t.Fatal(err)
		}
		for _, shared := range []string{idsTable.Name, directoryTable.Name} {
			if rows := rowsIn(t, s, shared, " WHERE layer_table = ? ALLOW FILTERING", table); rows != 0 {
				t.Errorf("%s still has %d rows", shared, rows)
			}
		}
		write(t, s, "moves", at(t, "d", "POINT(1 1)"))
		expect(t, s, admin, "moves", everything, "d")
	})
}
