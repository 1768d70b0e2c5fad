package store

import (
	"context"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

func TestRows(t *testing.T) {
	s := open(t, localcassandra.Keyspace(t))

	t.Run("of three months ascend in pages of two", func(t *testing.T) {
		readings := ramp(at("2024-12-20"), 25, 50*time.Hour)
		s.write("paged", readings)
		statement := s.layout.(*shared).rows(s.datapoint("paged")).within("SELECT ts, value", cassandra.In([]int{202412, 202501, 202502}), series.Always)
		statement.PageSize = 2
		var got series.Batch
		var millis int64
		var value float64
		check(s.layout.(*shared).client.Each(t.Context(), statement, func() error {
			got.Append(millis*1e6, value)
			return nil
		}, &millis, &value))
		if !same(got, readings) {
			t.Errorf("got %v", got)
		}
	})

	t.Run("are stored once, however often they are sent", func(t *testing.T) {
		readings := ramp(at("2024-01-01"), 25_000, 21*time.Minute)
		s.write("twice", readings)
		s.write("twice", readings)
		wantRead(t, s, "twice", readings, 25_000, 0)
	})

	t.Run("reach before 1970, and cost only the buckets that hold any", func(t *testing.T) {
		readings := series.Batch{Times: []int64{at("1700-01-01"), -1e6, 0, at("2200-01-01")}, Values: []float64{1, 2, 3, 4}}
		s.write("sparse", readings)
		if got, report := s.read("sparse"); !same(got, readings) || report.Partitions != 4 {
			t.Errorf("got %v from %d partitions", got, report.Partitions)
		}
		s.pack("sparse")
		wantRead(t, s, "sparse", readings, 1, 3)
	})

	t.Run("are found from either end, over emptied months", func(t *testing.T) {
		readings := ramp(at("2025-01-15"), 5, 31*24*time.Hour)
		s.write("ends", readings)
		s.remove("ends", readings.Times[1], readings.Times[1])
		s.remove("ends", readings.Times[3], readings.Times[3])
		d, inner := s.datapoint("ends"), series.Range{From: readings.Times[0] + 1, To: readings.Times[4]}
		first, last := must(s.First(t.Context(), d, inner)), must(s.Last(t.Context(), d, inner))
		if want := new(readings.At(2)); !samePoint(first, want) || !samePoint(last, want) {
			t.Errorf("the first is %v, and the last %v", first, last)
		}
		if first := must(s.First(t.Context(), d, series.Range{From: readings.Times[4] + 1, To: series.MaxTime})); first != nil {
			t.Errorf("%v lies after the last reading", first)
		}
	})

	t.Run("are all found after a write races with a change of bucket", func(t *testing.T) {
		s.save(`{"name": "both"}`)
		monthly := s.datapoint("both")
		s.save(`{"name": "both", "bucket": "day"}`)
		readings := ramp(at("2025-01-30"), 96, time.Hour)
		s.write("both", readings.Slice(30, 96))
		// The rest of a write that began before the change.
		late := []part{{monthly, readings.Slice(0, 40)}}
		readings.Values[35] = -1
		must(s.own().changeRows(t.Context(), []rowChange{{monthly, daysOf(late[0].readings)}}, true, func() error { return s.own().insert(t.Context(), late) }))
		wantRead(t, s, "both", readings, 106, 0)
		if got := must(s.Last(t.Context(), monthly, series.Range{To: readings.Times[36]})); !samePoint(got, new(readings.At(35))) {
			t.Errorf("the correction was read as %v", got)
		}
		s.pack("both")
		wantRead(t, s, "both", readings, 0, 4)
		s.remove("both", series.MinTime, readings.Times[90])
		if left := s.rows("both", 202501, 20250131, 20250201, 20250202); left.Len() != 5 {
			t.Errorf("%v is left", left)
		}
	})

	t.Run("stop coming when the caller leaves", func(t *testing.T) {
		s.save(`{"name": "left", "bucket": "day"}`)
		s.write("left", ramp(at("2024-01-01"), 300, 24*time.Hour))
		ctx, trace := report.Start(t.Context())
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		err := s.Read(ctx, s.datapoint("left"), series.Always, series.Reader{Sink: series.SinkFunc(func(series.Batch) error { leave(); return nil })})
		if rows := trace.Report().Rows; fault.KindOf(err) != fault.Canceled || rows > 20 {
			t.Errorf("got %v after %d rows", err, rows)
		}
	})

	t.Run("in the wrong bucket are an error, not a wrong graph", func(t *testing.T) {
		s.write("astray", ramp(at("2025-01-31"), 3, 24*time.Hour))
		localcassandra.Exec(t, "INSERT INTO "+s.keyspace+".readings (datapoint, bucket, ts, value) VALUES ('astray', 202501, '2025-02-02 12:00+0000', 1)")
		if err := s.Read(t.Context(), s.datapoint("astray"), series.Always, series.Reader{Sink: &series.Batch{}}); fault.KindOf(err) != fault.Conflict {
			t.Errorf("got %v", err)
		}
	})
}
