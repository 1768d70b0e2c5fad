package store

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

func wantLatest(t *testing.T, s instance, name string, want *series.Point) {
	t.Helper()
	if got := s.latest(name); !samePoint(got, want) {
		t.Fatalf("the latest of %s is %v, want %v", name, got, want)
	}
}

// newestRow is what the zero row must repeat, for readings of January 2025.
func newestRow(s instance, name string) *series.Point {
	if rows := s.rows(name, 202501); rows.Len() > 0 {
		return new(rows.At(rows.Len() - 1))
	}
	return nil
}

func together(works ...func()) {
	var running sync.WaitGroup
	for _, work := range works {
		running.Go(work)
	}
	running.Wait()
}

func TestZeroRow(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	a, b := open(t, keyspace), open(t, keyspace)
	ten := at("2025-01-10T10:00")
	minute := func(n int) int64 { return after(ten, n, time.Minute) }

	t.Run("keeps the newest, whoever writes last", func(t *testing.T) {
		a.write("order", one(minute(1), 1))
		a.write("order", one(minute(0), 2))
		b.write("order", one(minute(-1), 3))
		wantLatest(t, b, "order", &series.Point{Time: minute(1), Value: 1})
	})

	t.Run("takes a correction to a lower value", func(t *testing.T) {
		a.write("corrected", one(ten, 9))
		b.write("corrected", one(ten, 1))
		wantLatest(t, a, "corrected", &series.Point{Time: ten, Value: 1})
		if rows := a.rows("corrected", zeroBucket); rows.Len() != 1 {
			t.Errorf("the zero row holds %v", rows)
		}
	})

	t.Run("steps back after a delete, over empty months", func(t *testing.T) {
		old := at("2019-06-01")
		a.write("deleted", series.Batch{Times: []int64{old, minute(0), minute(1)}, Values: []float64{1, 2, 3}})
		b.remove("deleted", minute(1), minute(1))
		wantLatest(t, a, "deleted", &series.Point{Time: ten, Value: 2})
		b.remove("deleted", at("2020-01-01"), at("2030-01-01"))
		wantLatest(t, a, "deleted", &series.Point{Time: old, Value: 1})
		a.write("deleted", one(minute(-5), 4))
		wantLatest(t, b, "deleted", &series.Point{Time: minute(-5), Value: 4})
		b.remove("deleted", series.MinTime, series.MaxTime-1)
		wantLatest(t, a, "deleted", nil)
		a.settleNow("deleted")
		wantLatest(t, b, "deleted", nil)
	})

	t.Run("is never absent or older during 10,000 updates", func(t *testing.T) {
		a.write("busy", one(ten, 0))
		var next, acknowledged atomic.Int64
		var writing sync.WaitGroup
		for _, s := range []instance{a, b, a, b, a, b, a, b, a, b, a, b, a, b, a, b} {
			writing.Go(func() {
				for n := next.Add(1); n <= 10_000; n = next.Add(1) {
					s.write("busy", one(after(ten, int(n), time.Second), float64(n)))
					acknowledged.Store(n)
				}
			})
		}
		defer writing.Wait()
		ctx, trace := report.Start(t.Context())
		for seen := 0.0; seen < 10_000; {
			least := max(seen, float64(acknowledged.Load()))
			got := must(b.Latest(ctx, []*Datapoint{b.datapoint("busy")}))[0]
			if got == nil || got.Value < least {
				t.Fatalf("read %v after %v", got, least)
			}
			seen = got.Value
		}
		if warnings := trace.Report().Warnings; len(warnings) > 0 {
			t.Error(warnings)
		}
	})

	t.Run("is not buried by a backfill from newest to oldest", func(t *testing.T) {
		for n := range 1200 {
			a.write("backfill", one(minute(-n), float64(n)))
		}
		ctx, trace := report.Start(t.Context())
		got := must(a.Latest(ctx, []*Datapoint{a.datapoint("backfill")}))[0]
		if rows := a.rows("backfill", zeroBucket); got.Time != ten || rows.Len() != 1 || len(trace.Report().Warnings) > 0 {
			t.Errorf("latest %v, %d rows in the zero row, warnings %v", got, rows.Len(), trace.Report().Warnings)
		}
	})

	t.Run("agrees with the rows after racing corrections", func(t *testing.T) {
		for n := range 150 {
			together(func() { a.write("racing", one(minute(n), 1)) }, func() { b.write("racing", one(minute(n), 2)) })
			wantLatest(t, a, "racing", newestRow(a, "racing"))
		}
	})

	t.Run("survives a write that a delete overtook", func(t *testing.T) {
		for name, written := range map[string]int64{"deleted with it": minute(5), "outside it": minute(1)} {
			a.write(name, one(minute(0), 0))
			a.write(name, one(minute(3), 3))
			d, stamp := a.datapoint(name), cassandra.NextStamp()
			rows := a.own().rows(d)
			b.remove(name, minute(2), minute(9))
			check(a.own().client.Write(t.Context(), stamp, append(rows.inserts(d, 202501, one(written, 7)), rows.replaceZeroRow(d, series.Point{Time: written, Value: 7})...)...))
			wantLatest(t, b, name, newestRow(a, name))
			b.settleNow(name)
			wantLatest(t, a, name, newestRow(a, name))
		}
	})

	t.Run("is settled without undoing a write that is under way", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for n := range 40 {
			a.write("contested", ramp(ten, 8, time.Minute))
			b.remove("contested", minute(random.IntN(8)), minute(8))
			d, over, written := b.datapoint("contested"), cassandra.NextStamp(), minute(random.IntN(8))
			together(
				func() { a.write("contested", one(written, float64(-n))) },
				func() { check(b.own().settle(t.Context(), d, over)) },
			)
			if a.datapoint("contested").unsettled != 0 {
				t.Fatal("it is still unsettled")
			}
			wantLatest(t, a, "contested", newestRow(a, "contested"))
		}
	})

	t.Run("is settled by any process that comes across an old delete", func(t *testing.T) {
		a.write("abandoned", ramp(ten, 2, time.Minute))
		// As if all this had happened two minutes ago, and the deleting process had died.
		then := time.Now().Add(-2 * time.Minute).UnixMicro()
		localcassandra.Exec(t, "INSERT INTO "+keyspace+".readings (datapoint, bucket, ts, value) VALUES ('abandoned', 0, '2025-01-20', 9) USING TIMESTAMP ?", then)
		check(a.own().entries.save(t.Context(), datapointsTable, change{key: "abandoned", set: map[string]string{deletedCell: cellOf(then)}}))
		wantLatest(t, b, "abandoned", &series.Point{Time: minute(1), Value: 1})
		eventually(t, "the settling", func() bool { return b.datapoint("abandoned").unsettled == 0 })
		wantLatest(t, b, "abandoned", &series.Point{Time: minute(1), Value: 1})
	})

	t.Run("is passed over while it lies more than five minutes ahead", func(t *testing.T) {
		now := series.Floor(series.Time(time.Now()), time.Second)
		a.write("ahead", one(after(now, 5, time.Hour), 3))
		wantLatest(t, b, "ahead", nil)
		a.write("ahead", series.Batch{Times: []int64{now, after(now, 4, time.Minute)}, Values: []float64{1, 2}})
		wantLatest(t, b, "ahead", &series.Point{Time: after(now, 4, time.Minute), Value: 2})
	})
}
