package main

import (
	"fmt"
	"math"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"
)

func init() { register("table", measureTable) }

func measureTable(b *bench) {
	keyspace := b.emptyKeyspace()
	for _, layout := range []struct{ name, table, order, every, pattern, goLayout string }{
		{"monthly buckets", "months", "ASC", "1mo", "yyyy-MM", "2006-01"},
		{"monthly buckets, newest first", "months_back", "DESC", "1mo", "yyyy-MM", "2006-01"},
		{"daily buckets, newest first", "days", "DESC", "1d", "yyyy-MM-dd", time.DateOnly},
	} {
		table := keyspace + "." + layout.table
		b.must(b.session.Query("CREATE TABLE " + table + " (sensor text, bucket text, ts timestamp, value double, PRIMARY KEY ((sensor, bucket), ts))" +
			" WITH CLUSTERING ORDER BY (ts " + layout.order + ")").Exec())
		buckets, rows := b.insertYear(table, layout.goLayout)
		b.settle(keyspace)

		caller := b.plugin(map[string]any{"keyspace": keyspace})
		model := fmt.Sprintf(`{"aggregate": "mean", "window": "12h", "fill": "none", "table": {"name": %q, "time": {"ts": "native"},
			"bucket": {"bucket": %q}, "every": %q, "values": "value", "where": {"sensor": "a"}}}`, layout.table, layout.pattern, layout.every)
		draw := b.draw(caller, panel{name: layout.name, model: model, fromRows: true, points: 730})
		times := b.medians(draw,
			b.baselineRead(rows, "SELECT ts, value FROM "+table+" WHERE sensor = 'a' AND bucket IN ? AND ts >= ? AND ts < ?", buckets, storeFrom, storeTo))
		b.faster("12-hour means from "+layout.name, times[0], times[1], 2)
		b.memory("  alone", caller, 150)
	}
}

// insertYear writes a year of 30-second readings, and returns their buckets and their number.
func (b *bench) insertYear(table, bucketLayout string) (buckets []string, rows int) {
	b.progress("writing a year of 30s readings")
	var writes errgroup.Group
	writes.SetLimit(8)
	for hour := storeFrom; hour.Before(storeTo); hour = hour.Add(time.Hour) {
		bucket := hour.Format(bucketLayout)
		if len(buckets) == 0 || buckets[len(buckets)-1] != bucket {
			buckets = append(buckets, bucket)
		}
		batch := b.session.NewBatch(gocql.UnloggedBatch).WithContext(b.ctx)
		for t := hour; t.Before(hour.Add(time.Hour)); t = t.Add(30 * time.Second) {
			batch.Query("INSERT INTO "+table+" (sensor, bucket, ts, value) VALUES ('a', ?, ?, ?)", bucket, t, 21+math.Sin(float64(rows)/500))
			rows++
		}
		writes.Go(func() error { return b.session.ExecuteBatch(batch) })
	}
	b.must(writes.Wait())
	return buckets, rows
}
