package store

import (
	"context"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// retained is the times that have not expired. Reads stay inside it, since
// expired rows are tombstones, and enough of those fail a read.
func (d *Datapoint) retained() series.Range {
	if d.Retention == 0 {
		return series.Always
	}
	return series.Range{From: series.Time(time.Now().Add(-time.Duration(d.Retention))), To: series.MaxTime}
}

// The last expiry that Cassandra takes, less a day for slow clocks.
var lastExpiry = time.Date(2038, time.January, 18, 0, 0, 0, 0, time.UTC)

// ttl returns the seconds that a reading taken at t has left to live, or 0 for ever.
// It errs late: reads enforce the retention, and the TTL only frees the space.
func (d *Datapoint) ttl(t int64) int {
	if d.Retention == 0 {
		return 0
	}
	expiry := time.Unix(0, t).Add(time.Duration(d.Retention))
	if expiry.After(lastExpiry) {
		return 0
	}
	return max(0, int(time.Until(expiry)/time.Second)) + 2
}

// checkRetention refuses what is nearly always a slip of the unit, and would hide all history at once.
func checkRetention(retention loose.Duration) error {
	if retention != 0 && time.Duration(retention) < time.Hour {
		return fault.Invalid.Errorf("retention %s is less than an hour: m is minutes and a bare number is seconds, so six months is 6mo and 30 days is 30d; if it is meant, save it with force=true", retention)
	}
	return nil
}

// keepsLongerThan reports whether d's retention is longer than that of old.
func (d *Datapoint) keepsLongerThan(old *Datapoint) bool {
	return old.Retention != 0 && (d.Retention == 0 || d.Retention > old.Retention)
}

// eachPartition calls do for the part of r in each of a datapoint's partitions, oldest
// first. Where do meets too many tombstones, it is called for each half instead.
func (l *shared) eachPartition(ctx context.Context, d *Datapoint, r series.Range, do func(key any, span series.Range) error) error {
	var halving func(key any, span series.Range) error
	halving = func(key any, span series.Range) error {
		err := do(key, span)
		if !cassandra.IsReadFailure(err) || span.To-span.From < int64(time.Second) {
			return err
		}
		middle := span.From + (span.To-span.From)/2
		if err := halving(key, series.Range{From: span.From, To: middle}); err != nil {
			return err
		}
		return halving(key, series.Range{From: middle, To: span.To})
	}
	days, err := l.readDays(ctx, d, r)
	if err != nil {
		return err
	}
	for _, s := range d.stretches(days, r) {
		for _, key := range s.keys {
			if err := halving(key, s.Range); err != nil {
				return err
			}
		}
	}
	return nil
}

// coverExpired comes before a longer retention lets reads go further back. Each row that has expired
// there is a tombstone, so it puts range tombstones over them, and leaves out the rows that still live.
func (l *shared) coverExpired(ctx context.Context, d *Datapoint) error {
	stamp, rows := cassandra.NextStamp(), l.rows(d)
	return l.eachPartition(ctx, d, series.Range{From: series.MinTime, To: d.retained().From}, func(key any, span series.Range) error {
		live := series.Range{From: span.To, To: span.To}
		err := rows.scan(ctx, rows.within("SELECT ts, value", key, span), func(b series.Batch) error {
			live = series.Range{From: min(live.From, b.Times[0]), To: b.Times[b.Len()-1] + 1}
			return nil
		})
		if err != nil {
			return err
		}
		return l.client.Write(ctx, stamp,
			rows.within("DELETE", key, series.Range{From: span.From, To: live.From}),
			rows.within("DELETE", key, series.Range{From: live.To, To: span.To}))
	})
}

// extendLives rewrites the rows that would expire before the datapoint's retention ends. Each
// gets the stamp just above its own, so that any correction or delete still outranks it.
func (l *shared) extendLives(ctx context.Context, d *Datapoint) error {
	const rounding = 5 // seconds by which two TTLs for one expiry may differ
	cql := "INSERT INTO " + l.readingsTable + " (datapoint, bucket, ts, value) VALUES (?, ?, ?, ?) USING TTL ? AND TIMESTAMP ?"
	return l.eachPartition(ctx, d, d.retained(), func(key any, span series.Range) error {
		s := l.rows(d).within("SELECT ts, value, TTL(value), WRITETIME(value)", key, span)
		s.PageSize = rowsPerBatch
		var millis, written int64
		var value float64
		var left int
		for page, err := range l.client.Pages(ctx, s) {
			if err != nil {
				return err
			}
			var statements []cassandra.Statement
			for page.Scan(&millis, &value, &left, &written) {
				if wanted := d.ttl(millis * int64(time.Millisecond)); left != 0 && (wanted == 0 || wanted > left+rounding) {
					statements = append(statements, cassandra.Bind(cql, d.key, key, cassandra.Millis(millis), value, wanted, written+1))
				}
			}
			if err := l.client.Write(ctx, cassandra.NextStamp(), statements...); err != nil {
				return err
			}
		}
		return nil
	})
}
