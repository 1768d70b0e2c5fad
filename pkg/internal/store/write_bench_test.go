package store

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
)

// BenchmarkSingleWrites has 64 clients write one reading at a time, through the
// store and as bare INSERTs in turn. The project's benchmark reports the ratio.
func BenchmarkSingleWrites(b *testing.B) {
	const clients, writes = 64, 10_000
	s := open(b, localcassandra.Keyspace(b))
	start := at("2025-01-01")
	for client := range clients {
		s.write(fmt.Sprint("stored", client), one(start, 0))
	}
	session := localcassandra.Session(b)
	var clock atomic.Int64
	timed := func(prefix string, write func(name string, t int64)) time.Duration {
		began, last := time.Now(), clock.Load()+writes
		var running sync.WaitGroup
		for client := range clients {
			running.Go(func() {
				name := fmt.Sprint(prefix, client)
				for n := clock.Add(1); n <= last; n = clock.Add(1) {
					write(name, after(start, int(n), time.Second))
				}
			})
		}
		running.Wait()
		return time.Since(began)
	}
	round := func() (stored, bare time.Duration) {
		return timed("stored", func(name string, t int64) { s.write(name, one(t, 21.5)) }),
			timed("bare", func(name string, t int64) {
				check(session.Query("INSERT INTO "+s.keyspace+".readings (datapoint, bucket, ts, value) VALUES (?, 202501, ?, ?)", name, t/1e6, 21.5).Exec())
			})
	}
	round() // warms Java's compiler
	round()
	var stored, bare time.Duration
	for b.Loop() {
		moreStored, moreBare := round()
		stored, bare = stored+moreStored, bare+moreBare
	}
	b.ReportMetric(float64(b.N*writes)/stored.Seconds(), "stored/s")
	b.ReportMetric(float64(b.N*writes)/bare.Seconds(), "bare/s")
}
