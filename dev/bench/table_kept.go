package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"zerorow/dev/internal/host"
)

func init() {
	register("kept", func(b *bench) {
		keyspace := b.emptyKeyspace()
		measureRepeatedYear(b, keyspace)
		measureWallPanel(b, keyspace)
		measureNewestLines(b, keyspace)
	})
}

const (
	monthlyTable = ` (sensor text, bucket text, ts timestamp, value double, PRIMARY KEY ((sensor, bucket), ts))`
	byMonth      = `"time": {"ts": "native"}, "bucket": {"bucket": "yyyy-MM"}, "every": "1mo", "values": "value"`
)

func measureRepeatedYear(b *bench, keyspace string) {
	b.must(b.session.Query("CREATE TABLE " + keyspace + ".year" + monthlyTable).Exec())
	b.insertYear(keyspace+".year", "2006-01")
	b.settle(keyspace)
	model := func(fields, more string) string {
		return `{"aggregate": "mean", ` + fields + `, "table": {"name": "year", ` + byMonth + `, "where": {"sensor": "a"}` + more + `}}`
	}
	const halfDays, settled = `"window": "12h"`, `, "settledAfter": "1h"`

	caller := b.plugin(map[string]any{"keyspace": keyspace})
	firstView := func() error {
		if _, err := caller.Send(b.ctx, http.MethodDelete, "cache", "", nil); err != nil {
			return err
		}
		return b.draw(caller, panel{"the first view", model(halfDays, settled), true, 730})()
	}
	times := b.medians(b.draw(caller, panel{"without settledAfter", model(halfDays, ""), true, 730}), firstView)
	b.faster("The first view of a year, with settledAfter against without", times[1], times[0], 0.85)
	b.faster("  again, with another window", b.median(b.draw(caller, panel{"6h", model(`"window": "6h"`, settled), false, 1460})), times[1], 100)
	b.faster("  again, in another zone", b.median(b.draw(caller, panel{"days", model(`"window": "1d", "timezone": "Europe/Vienna"`, settled), false, 365})), times[1], 100)
	b.memory("  alone", caller, 150)

	// A year of these values packs into more than 5 MB, and each settledAfter keeps a copy of its own.
	const cacheMB, copies = 4, 8
	small := b.plugin(map[string]any{"keyspace": keyspace, "cacheSize": fmt.Sprint(cacheMB, "MiB")})
	for i := range copies {
		b.once(b.draw(small, panel{"a copy", model(halfDays, fmt.Sprintf(`, "settledAfter": "%dh"`, i+1)), true, 730}))
	}
	b.memory("Ten times more data than cacheSize", small, 150+cacheMB)
}

func measureWallPanel(b *bench, keyspace string) {
	const sensors, span = 8, 30 * 24 * time.Hour
	b.must(b.session.Query("CREATE TABLE " + keyspace + ".wall" + monthlyTable).Exec())
	now := time.Now().UTC()
	rows := b.insertDays(now.Add(-span-24*time.Hour), now, 5*time.Minute, sensors, func(batch *gocql.Batch, sensor string, t time.Time) {
		batch.Query("INSERT INTO "+keyspace+".wall (sensor, bucket, ts, value) VALUES (?, ?, ?, ?)", sensor, t.Format("2006-01"), t, rand.Float64())
	})
	caller := b.plugin(map[string]any{"keyspace": keyspace})
	const model = `{"aggregate": "twa", "window": "1h", "table": {"name": "wall", ` + byMonth + `, "where": {"sensor": "*"}, "settledAfter": "1h"}}`
	if first := b.rowsRead(caller, now.Add(-span-time.Minute), now.Add(-time.Minute), model, 720); first < rows*9/10 {
		b.must(fmt.Errorf("the wall panel's first view read %d of %d rows", first, rows))
	}
	shown := sensors * int(span/(5*time.Minute))
	read := b.rowsRead(caller, now.Add(-span), now, model, 720)
	b.atMost("Rows read by a refreshed wall panel of 8 series over 30 days", fmt.Sprintf("%d of %d rows", read, shown), float64(read)/float64(shown), 1.0/20)
}

func measureNewestLines(b *bench, keyspace string) {
	const services, most = 8, 5000
	b.must(b.session.Query("CREATE TABLE " + keyspace + ".log (service text, day date, ts timestamp, level text, message text, PRIMARY KEY ((service, day), ts))").Exec())
	rows := b.insertDays(storeFrom, storeTo, 4*time.Minute, services, func(batch *gocql.Batch, service string, t time.Time) {
		batch.Query("INSERT INTO "+keyspace+".log (service, day, ts, level, message) VALUES (?, ?, ?, 'INFO', 'Request served')", service, t, t)
	})
	read := b.rowsRead(b.plugin(map[string]any{"keyspace": keyspace}), storeFrom, storeTo, `{"queryType": "rows", "format": "logs", "limit": 100,
		"table": {"name": "log", "time": {"ts": "native"}, "bucket": {"day": "native"}, "every": "1d", "where": {"service": "*"}}}`, 100)
	b.record(result{
		work: "The newest 100 of a year's log rows", measured: fmt.Sprintf("of %d rows", rows), figure: fmt.Sprintf("%d read", read),
		target: fmt.Sprintf("at most %d", most), met: read <= most,
	})
}

// insertDays writes a row at each step for each of so many names, and returns their number.
func (b *bench) insertDays(from, to time.Time, step time.Duration, names int, add func(batch *gocql.Batch, name string, t time.Time)) (rows int) {
	const day = 24 * time.Hour
	b.progress("writing %d series of %s rows", names, step)
	var writes errgroup.Group
	writes.SetLimit(8)
	for start := from.Truncate(day); start.Before(to); start = start.Add(day) {
		for name := range names {
			batch := b.session.NewBatch(gocql.UnloggedBatch).WithContext(b.ctx)
			for t := start; t.Before(start.Add(day)) && t.Before(to); t = t.Add(step) {
				add(batch, fmt.Sprint("s", name), t)
			}
			rows += batch.Size()
			writes.Go(func() error { return b.session.ExecuteBatch(batch) })
		}
	}
	b.must(writes.Wait())
	return rows
}

// rowsRead runs a query whose first frame must have so many points, and returns the inspector's count.
func (b *bench) rowsRead(caller host.Caller, from, to time.Time, model string, points int) int {
	frames, err := caller.Query(b.ctx, from, to, model)
	b.must(err)
	rows := statOf(frames[0], "Rows read")
	if math.IsNaN(rows) || frames[0].Rows() < points {
		b.must(fmt.Errorf("%s gave %d points, from %v rows", model, frames[0].Rows(), rows))
	}
	return int(rows)
}
