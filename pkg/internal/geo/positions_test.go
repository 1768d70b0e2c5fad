package geo

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/series"
)

func fix(t *testing.T, id, van string, hoursAgo int) feature.Feature {
	t.Helper()
	return timed(at(t, id, fmt.Sprintf("POINT(16 %v)", float64(hoursAgo)/10), "van", van), now.Add(-time.Duration(hoursAgo)*time.Hour))
}

// newestOf spells the newest of each van's features.
func newestOf(features []*feature.Feature) string {
	newest := map[string]*stamped{}
	for _, f := range features {
		if van := feature.Text(f.Value("van")); newer(&stamped{Feature: f}, newest[van]) {
			newest[van] = &stamped{Feature: f}
		}
	}
	var words []string
	for _, van := range slices.Sorted(maps.Keys(newest)) {
		words = append(words, fmt.Sprintf("%s:%s@%v", van, newest[van].ID, now.Sub(time.Unix(0, newest[van].Time)).Hours()))
	}
	return fmt.Sprint(words)
}

func TestPositions(t *testing.T) {
	s := newStore(t)
	layer := func(name string) *Layer { return must(s.Layer(t.Context(), name))(t) }
	zeroRow := func(t *testing.T, caller Caller, name string) string {
		t.Helper()
		fixes, ok, err := s.Newest(t.Context(), caller, layer(name), series.Range{From: series.MinTime, To: now.UnixNano()})
		if must(0, err)(t); !ok {
			return "unusable"
		}
		return newestOf(fixes)
	}
	agrees := func(t *testing.T, name string, wanted ...string) {
		t.Helper()
		for _, caller := range []Caller{admin, stranger} {
			var all []*feature.Feature
			must(0, s.Read(t.Context(), caller, layer(name), where(t, "", ""), func(f *feature.Feature) error { all = append(all, f); return nil }))(t)
			if got, want := zeroRow(t, caller, name), newestOf(all); got != want || len(wanted) > 0 && got != wanted[0] {
				t.Fatalf("the zero row has %s, and the rows %s; want %s", got, want, wanted)
			}
		}
	}

	t.Run("it follows writes, corrections and deletions in any order", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		id := func() string { return fmt.Sprint(random.IntN(10)) }
		for step := range 70 {
			switch {
			case step == 10:
				put(t, s, `{"name": "history", "track": "van", "retention": "60d"}`)
			case step == 40:
				put(t, s, `{"name": "history", "retention": null}`)
			case step > 0 && random.IntN(3) == 0:
				must(s.Delete(t.Context(), admin, layer("history"), []string{id(), id()}))(t)
			default:
				write(t, s, "history", labelled(fix(t, id(), string(rune('a'+random.IntN(3))), 1+100*random.IntN(6)), []string{"", "", "ops"}[random.IntN(3)]))
			}
			if step >= 10 {
				agrees(t, "history")
			}
		}
	})

	t.Run("writers and deleters that race leave it right", func(t *testing.T) {
		for round := range 10 {
			err := fault.Each(t.Context(), 4, []int{0, 1, 2, 3}, func(ctx context.Context, _, i int) (err error) {
				if i == 0 {
					_, err = s.Delete(ctx, admin, layer("history"), []string{"r1", "r2"})
				} else {
					_, err = s.Write(ctx, admin, "history", []feature.Feature{fix(t, fmt.Sprint("r", i), "racer", 1+(i+round)%3)})
				}
				return err
			})
			must(0, err)(t)
			agrees(t, "history")
		}
	})

	t.Run("a track's one feature never moves back", func(t *testing.T) {
		put(t, s, `{"name": "places", "track": "van"}`)
		write(t, s, "places", fix(t, "a", "a", 100))
		if left := must(s.Write(t.Context(), admin, "places", []feature.Feature{fix(t, "a", "a", 101)}))(t); left.Late != 1 {
			t.Errorf("left out %+v, want one as late", left)
		}
		agrees(t, "places", "[a:a@100]")
		for newest := 90; newest > 0; newest -= 10 {
			err := fault.Each(t.Context(), 3, []int{0, 1, 2}, func(ctx context.Context, _, i int) error {
				_, err := s.Write(ctx, admin, "places", []feature.Feature{fix(t, "a", "a", newest+i)})
				return err
			})
			must(0, err)(t)
			agrees(t, "places", fmt.Sprintf("[a:a@%d]", newest))
		}
	})

	t.Run("nor when a later fix arrives just after the check for late ones", func(t *testing.T) {
		write(t, s, "places", fix(t, "a", "a", 8))
		must(s.replace(t.Context(), admin, layer("places"), []feature.Feature{fix(t, "a", "a", 9)}))(t)
		agrees(t, "places", "[a:a@8]")
	})

	t.Run("nor while the rows of an earlier fix are on their way", func(t *testing.T) {
		places := layer("places")
		write(t, s, "places", fix(t, "a", "a", 6))
		stored := must(s.versions(t.Context(), places, []string{"a"}))(t)
		slow := stamped{new(fix(t, "a", "a", 7)), after(stored["a"][0].stamp)}
		record := "INSERT INTO " + s.keyspace.Qualify(idsTable.Name) + " (layer_table, shard, id, version, row_keys) VALUES (?, ?, 'a', ?, [0, 0, 0]) USING TIMESTAMP 1"
		must(0, localcassandra.Session(t).Query(record, places.Table, shardOf("a"), int64(slow.stamp)).Exec())(t)
		// The first writer sees that record, retires its own version, and finds no row.
		key, _ := places.slotOf(slow.Feature)
		must(0, s.retire(t.Context(), places, stored))(t)
		must(0, s.settle(t.Context(), places, offers{key: nil}))(t)

		must(0, s.writeRound(t.Context(), places, []stamped{slow}, now))(t)
		must(0, s.settle(t.Context(), places, offers{key: &slow}))(t)
		agrees(t, "places", "[a:a@6]")
	})

	t.Run("a deletion that was cut short never shows its fix", func(t *testing.T) {
		must(s.doubtWhere(t.Context(), layer("places"), func(position) bool { return true }))(t)
		must(0, s.retire(t.Context(), layer("places"), must(s.versions(t.Context(), layer("places"), []string{"a"}))(t)))(t)
		if got := zeroRow(t, admin, "places"); got != "unusable" {
			t.Errorf("the zero row gives %s", got)
		}
		must(s.Delete(t.Context(), admin, layer("places"), []string{"a"}))(t)
		agrees(t, "places", "[]")
	})

	t.Run("a fix of the future does not hide the present", func(t *testing.T) {
		write(t, s, "places", fix(t, "now", "b", 1), fix(t, "ahead", "b", -5))
		if got := zeroRow(t, admin, "places"); got != "unusable" {
			t.Errorf("the zero row gives %s", got)
		}
		must(s.Delete(t.Context(), admin, layer("places"), []string{"ahead"}))(t)
		agrees(t, "places", "[b:now@1]")
	})

	t.Run("it is read within the budget", func(t *testing.T) {
		ctx, account := budget.New(1, 0, 0).Open(t.Context())
		defer account.Close()
		_, err := s.readPositions(ctx, layer("places"), nil)
		refused(t, err, fault.Invalid, "memory")
	})

	t.Run("features need a time and a track", func(t *testing.T) {
		_, err := s.Write(t.Context(), admin, "places", []feature.Feature{at(t, "x", "POINT(1 1)", "van", "x")})
		refused(t, err, fault.Invalid, "need a time")
		_, err = s.Write(t.Context(), admin, "places", []feature.Feature{timed(at(t, "x", "POINT(1 1)"), now)})
		refused(t, err, fault.Invalid, `"van"`)
	})

	t.Run("nothing is left of it without a track or a layer", func(t *testing.T) {
		put(t, s, `{"name": "history", "track": null}`)
		must(0, s.DeleteLayer(t.Context(), admin, "places"))(t)
		if rows := rowsIn(t, s, positionsTable.Name, ""); rows != 0 || zeroRow(t, admin, "history") != "unusable" {
			t.Errorf("%d positions are left", rows)
		}
	})
}
