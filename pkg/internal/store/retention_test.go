package store

import (
	"slices"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

func TestALongerRetention(t *testing.T) {
	s := open(t, localcassandra.Keyspace(t))
	now := series.Floor(series.Time(time.Now()), time.Second)
	ttls := func(name string) (all []int) {
		var ttl int
		iter := localcassandra.Session(t).Query("SELECT TTL(value) FROM "+s.keyspace+".readings WHERE datapoint = ? ALLOW FILTERING", name).Iter()
		for iter.Scan(&ttl) {
			all = append(all, (ttl+1800)/3600)
		}
		check(iter.Close())
		return all
	}
	// expire stores rows as they are after their TTL has run out.
	expire := func(name string, readings series.Batch) {
		d := *s.datapoint(name)
		d.Retention = 1
		l, parts := s.own(), []part{{&d, readings}}
		must(l.changeRows(t.Context(), []rowChange{{&d, daysOf(readings)}}, true, func() error { return l.insert(t.Context(), parts) }))
		time.Sleep(3 * time.Second) // the shortest TTL is 2
	}

	t.Run("keeps what is stored, and yields to a correction", func(t *testing.T) {
		s.save(`{"name": "kept", "retention": "10h"}`)
		hourAgo := after(now, -1, time.Hour)
		s.write("kept", one(hourAgo, 1))
		d, stamp := s.datapoint("kept"), cassandra.NextStamp()
		s.save(`{"name": "kept", "retention": "20h"}`)
		// A correction that began before the change, and lands after it.
		check(s.own().client.Write(t.Context(), stamp, s.own().rows(d).inserts(d, bucket.MonthKey(hourAgo), one(hourAgo, 2))...))
		s.settleNow("kept")
		wantRead(t, s, "kept", one(hourAgo, 2), 1, 0)
		if hours := ttls("kept"); !slices.Equal(hours, []int{19, 19}) {
			t.Errorf("the row and the zero row live for %v hours", hours)
		}
		s.save(`{"name": "kept", "retention": null}`)
		if hours := ttls("kept"); !slices.Contains(hours, 0) {
			t.Errorf("before settling, they live for %v hours", hours)
		}
		s.settleNow("kept")
		if hours := ttls("kept"); !slices.Equal(hours, []int{0, 0}) {
			t.Errorf("they live for %v hours", hours)
		}
	})

	t.Run("reads the live rows beside 120,000 that have expired", func(t *testing.T) {
		// All in one partition, and two hours or more ago.
		start := dayAt(after(now, -3, time.Hour)).From
		live := one(start, 1)
		s.write("tombstones", live)
		s.save(`{"name": "tombstones", "retention": "1h"}`)
		expire("tombstones", ramp(after(start, 1, time.Minute), 120_000, 10*time.Millisecond))
		s.save(`{"name": "tombstones", "retention": null}`)
		if got, report := s.read("tombstones"); !same(got, live) || len(report.Warnings) > 0 {
			t.Errorf("read %d readings, with the warnings %v", got.Len(), report.Warnings)
		}
		// The zero row expired with the newest of them.
		wantLatest(t, s, "tombstones", new(live.At(0)))
		s.settleNow("tombstones")
		wantLatest(t, s, "tombstones", new(live.At(0)))
	})
}
