package store

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// wantRead checks a datapoint's readings, and how many rows and days' packs gave them.
func wantRead(t *testing.T, s instance, name string, want series.Batch, rows, packs int) {
	t.Helper()
	if got, _ := s.read(name); !same(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	got, report := s.readByDay(name)
	if !same(got, want) || report.Rows != rows || report.Packs != packs {
		t.Fatalf("got %d readings (the right ones: %v) from %d rows and %d packs, want %d from %d and %d",
			got.Len(), same(got, want), report.Rows, report.Packs, want.Len(), rows, packs)
	}
}

// total adds up a datapoint's readings, day by day, from summaries where there are any.
func total(s instance, name string) (float64, report.Report) {
	sum := series.NewAggregator(series.Plan{
		Grid:       series.Grid{Starts: []int64{series.MinTime}, Range: series.Always},
		Aggregates: []series.Aggregate{must(series.ParseAggregate("sum"))},
		Hold:       series.Hold{Max: series.Forever, Now: series.MaxTime},
	})
	ctx, trace := report.Start(s.t.Context())
	d := s.datapoint(name)
	must(s.own().readByDay(ctx, d, d.retained(), series.Reader{Sink: sum, Summaries: sum}))
	return sum.Finish()[0][0], trace.Report()
}

func sumOf(readings series.Batch) (sum float64) {
	for _, value := range readings.Values {
		sum += value
	}
	return sum
}

func TestPacks(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	a, b := open(t, keyspace), open(t, keyspace)
	start := at("2025-01-30")
	fourDays := func() series.Batch { return ramp(start, 96, time.Hour) }

	t.Run("stand in for rows until their day changes", func(t *testing.T) {
		readings := fourDays()
		a.write("changing", readings)
		wantRead(t, b, "changing", readings, 96, 0)
		a.pack("changing")
		wantRead(t, b, "changing", readings, 0, 4)

		readings.Values[30] = -1
		b.write("changing", readings.Slice(30, 31))
		wantRead(t, a, "changing", readings, 24, 3)
		b.remove("changing", readings.Times[90], readings.Times[95])
		readings = readings.Slice(0, 90)
		wantRead(t, a, "changing", readings, 24+18, 2)
		if sum, report := total(a, "changing"); sum != sumOf(readings) || report.Packs != 2 {
			t.Errorf("the sum is %v from %d summaries, want %v from 2", sum, report.Packs, sumOf(readings))
		}
	})

	t.Run("that are damaged or unknown give way to rows", func(t *testing.T) {
		readings := fourDays()
		a.write("damaged", readings)
		for name, damage := range map[string]func([]byte) []byte{
			"a newer format": func(blob []byte) []byte { blob[0]++; return blob },
			"a flipped bit":  func(blob []byte) []byte { blob[len(blob)-6] ^= 4; return blob },
			"cut short":      func(blob []byte) []byte { return blob[:len(blob)/2] },
			"empty":          func([]byte) []byte { return []byte{} },
		} {
			t.Log(name)
			a.pack("damaged")
			for _, table := range []string{packsTable, summariesTable} {
				var blob []byte
				where := " WHERE datapoint = 'damaged' AND bucket = 202501 AND start = '2025-01-31+0000'"
				check(localcassandra.Session(t).Query("SELECT data FROM " + keyspace + "." + table + where).Scan(&blob))
				localcassandra.Exec(t, "UPDATE "+keyspace+"."+table+" SET data = ?"+where, damage(blob))
			}
			wantRead(t, a, "damaged", readings, 24, 3)
			if sum, report := total(a, "damaged"); sum != sumOf(readings) || report.Rows != 24 {
				t.Errorf("the sum is %v, from %d rows", sum, report.Rows)
			}
		}
	})

	t.Run("cut a dense day into several, afresh each time", func(t *testing.T) {
		a.save(`{"name": "dense", "bucket": "day"}`)
		readings := ramp(start, 2*pack.MaxReadings+5, time.Second)
		a.write("dense", readings)
		a.pack("dense")
		wantRead(t, a, "dense", readings, 0, 3)
		earlier := one(start, 0)
		earlier.Append(after(start, 1, time.Millisecond), 7)
		a.write("dense", earlier)
		earlier.Extend(readings.Slice(1, readings.Len()))
		b.pack("dense")
		wantRead(t, a, "dense", earlier, 0, 3)
		if packs, rows := a.count(packsTable, "dense"), a.rows("dense", 20250130).Len(); packs != 3+1 || rows != earlier.Len() {
			t.Errorf("%d packs, and %d rows in the day's bucket", packs, rows)
		}
	})

	t.Run("are never stale after racing with writes and deletes", func(t *testing.T) {
		a.write("racing", ramp(start, 24, time.Hour))
		for n := range 120 {
			change := func() { b.write("racing", one(after(start, n, 7*time.Minute), float64(n))) }
			if n%4 == 3 {
				change = func() { b.remove("racing", after(start, n-2, 7*time.Minute), after(start, n, 7*time.Minute)) }
			}
			d := a.datapoint("racing")
			together(change, func() { a.packNow(d) }, func() { b.packNow(d) }, func() { a.write("racing", one(start, float64(n))) })
			if n%2 == 0 { // as after a pause
				a.own().closeMarks(t.Context(), 0, d.key)
				b.own().closeMarks(t.Context(), 0, d.key)
			}
			want := a.rows("racing", 202501)
			got, _ := a.read("racing")
			if sum, _ := total(b, "racing"); !same(got, want) || sum != sumOf(want) {
				t.Fatalf("round %d: read %v with the sum %v, but the rows are %v", n, got, sum, want)
			}
		}
	})

	t.Run("are built in the background for what was written or read", func(t *testing.T) {
		packer := openPacking(t, keyspace, 10*time.Millisecond)
		packed := func(name string) func() bool {
			return func() bool {
				_, months := a.read(name)
				_, days := a.readByDay(name)
				return months.Packs == 2 && days.Packs == 4
			}
		}
		packer.write("written", fourDays())
		eventually(t, "packs of what was written", packed("written"))
		a.write("read", fourDays())
		packer.read("read")
		eventually(t, "packs of what was read", packed("read"))
	})

	t.Run("are not built again by a second server", func(t *testing.T) {
		a.write("once", fourDays())
		a.pack("once")
		written := func() (newest int64) {
			check(localcassandra.Session(t).Query("SELECT max(WRITETIME(data)) FROM " + keyspace + ".packs WHERE datapoint = 'once' ALLOW FILTERING").Scan(&newest))
			return newest
		}
		before := written()
		for _, p := range []period{dayAt(start), monthAt(start)} {
			check(b.own().tasks.pack(t.Context(), task{"once", p.Range}))
		}
		if written() != before {
			t.Error("a pack was written twice")
		}
	})

	t.Run("of a month stand in for its days, unless it is dense or has changed", func(t *testing.T) {
		readings := ramp(at("2025-01-01"), 59*24, time.Hour)
		readings.Extend(ramp(at("2025-03-01"), readingsPerMonthPack+1, 15*time.Second))
		wantPacks := func(rows, packs int) {
			t.Helper()
			if got, report := b.read("monthly"); !same(got, readings) || report.Rows != rows || report.Packs != packs {
				t.Errorf("%d readings came from %d rows and %d packs, want %d and %d", got.Len(), report.Rows, report.Packs, rows, packs)
			}
		}
		a.write("monthly", readings)
		if days := a.pack("monthly"); days != 61 {
			t.Errorf("%d days were packed", days)
		}
		wantPacks(0, 2+2)
		readings.Values[5] = -1
		a.write("monthly", readings.Slice(5, 6))
		wantPacks(24, 30+1+2)

		var part series.Batch
		r := series.Range{From: at("2025-01-20T07:00"), To: at("2025-02-11T09:00")}
		if check(b.Read(t.Context(), b.datapoint("monthly"), r, series.Reader{Sink: &part})); !same(part, readings.Within(r)) {
			t.Errorf("a part of two months is %v", part)
		}
	})

	t.Run("of a month are not asked for again where all were too dense", func(t *testing.T) {
		readings := ramp(at("2025-03-01"), readingsPerMonthPack+1, 15*time.Second)
		a.write("crowded", readings)
		a.pack("crowded")
		for _, want := range []bool{true, false} {
			if _, report := b.read("crowded"); strings.Contains(report.CQL, "bucket = 0") != want {
				t.Errorf("asking for month packs should be %v in:\n%s", want, report.CQL)
			}
		}
		backfill := ramp(at("2025-01-01"), 48, time.Hour)
		a.write("crowded", backfill)
		a.pack("crowded")
		backfill.Extend(readings)
		wantRead(t, b, "crowded", backfill, 0, 2+2)
	})

	t.Run("wait for the open mark of a dead process to age", func(t *testing.T) {
		a.write("aging", fourDays())
		for age, want := range map[time.Duration]error{surelyOver / 2: errChanging, surelyOver: nil} {
			localcassandra.Exec(t, "UPDATE "+keyspace+".days SET marks[7] = ? WHERE datapoint = 'aging' AND day = 20250130", -time.Now().Add(-age).UnixMicro())
			if err := b.own().pack(t.Context(), b.datapoint("aging"), dayAt(start)); !errors.Is(err, want) {
				t.Errorf("at the age of %s, packing gave %v", age, err)
			}
		}
	})

	t.Run("leave today alone", func(t *testing.T) {
		tomorrow := one(series.Floor(series.Time(time.Now().Add(time.Hour)), time.Second), 1)
		a.write("today", tomorrow)
		if days := a.pack("today"); days != 0 {
			t.Errorf("%d days were packed", days)
		}
		wantRead(t, a, "today", tomorrow, 1, 0)
	})

	t.Run("are off below a quorum", func(t *testing.T) {
		weak := open(t, keyspace, func(c *cassandra.Config) { c.Consistency = gocql.One })
		a.write("weak", fourDays())
		a.pack("weak")
		wantRead(t, weak, "weak", fourDays(), 96, 0)
		if _, err := weak.Pack(t.Context(), admin, "weak"); fault.KindOf(err) != fault.Conflict {
			t.Errorf("packing gave %v", err)
		}
	})

	t.Run("obey a retention, and expire before their rows", func(t *testing.T) {
		now := series.Floor(series.Time(time.Now()), time.Hour)
		readings := ramp(after(now, -240, time.Hour), 200, time.Hour)
		a.write("shortened", readings)
		a.pack("shortened")
		a.save(`{"name": "shortened", "retention": "120h30m"}`)
		want := readings.Within(a.datapoint("shortened").retained())
		got, report := b.readByDay("shortened")
		if sum, _ := total(b, "shortened"); !same(got, want) || sum != sumOf(want) || report.Rows != 0 || want.Len() > 81 {
			t.Errorf("read %d readings with the sum %v, want %d with %v", got.Len(), sum, want.Len(), sumOf(want))
		}

		a.save(`{"name": "expiring", "retention": "120h30m"}`)
		if written := a.write("expiring", readings); written.Stored != want.Len() || written.Filtered["retention"] != 200-want.Len() {
			t.Errorf("wrote %+v, want %d stored", written, want.Len())
		}
		a.pack("expiring")
		day := time.Unix(0, dayAt(after(now, -72, time.Hour)).From)
		ttl := func(table, column, time string) (seconds int) {
			check(localcassandra.Session(t).Query("SELECT TTL("+column+") FROM "+keyspace+"."+table+
				" WHERE datapoint = 'expiring' AND bucket > 0 AND "+time+" = ? ALLOW FILTERING", day).Scan(&seconds))
			return seconds
		}
		lives := []int{1, ttl(packsTable, "data", "start"), ttl(readingsTable, "value", "ts"), 49 * 3600}
		if !slices.IsSorted(lives) || ttl(summariesTable, "data", "start") == 0 {
			t.Errorf("the pack lives for %d seconds, and its first row for %d", lives[1], lives[2])
		}
	})

	t.Run("go with their datapoint", func(t *testing.T) {
		a.write("reborn", fourDays())
		a.pack("reborn")
		check(b.DeleteDatapoint(t.Context(), admin, "reborn"))
		for _, table := range []string{readingsTable, packsTable, summariesTable} {
			if left := a.count(table, "reborn"); left != 0 {
				t.Errorf("%d rows are left in %s", left, table)
			}
		}
		// On the day that this process wrote last, and before the old latest value.
		fresh := one(at("2025-02-02T01:30"), 5)
		a.write("reborn", fresh)
		wantRead(t, b, "reborn", fresh, 1, 0)
		wantLatest(t, b, "reborn", new(fresh.At(0)))
	})
}
