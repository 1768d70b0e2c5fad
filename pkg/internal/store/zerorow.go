package store

import (
	"context"
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// The zero row is the partition that repeats a datapoint's newest reading. Its
// newest row counts, so writers may arrive in any order.
const (
	zeroBucket = 0
	// The driver binds this type both as our int and as the timestamp of a MOST table.
	zeroKey int64 = zeroBucket

	zeroRowsPerRead    = 20
	zeroRowsSideBySide = 8
)

func (r rows) insertZeroRow(d *Datapoint, p series.Point) []cassandra.Statement {
	return r.inserts(d, zeroKey, series.Batch{Times: []int64{p.Time}, Values: []float64{p.Value}})
}

// replaceZeroRow inserts p and deletes everything older. In one batch they are
// atomic, so that a reader never finds the zero row empty.
func (r rows) replaceZeroRow(d *Datapoint, p series.Point) []cassandra.Statement {
	return append(r.insertZeroRow(d, p), r.within("DELETE", zeroKey, series.Range{From: series.MinTime, To: p.Time}))
}

func (l *shared) latest(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error) {
	points, err := l.zeroRows(ctx, datapoints)
	if err != nil {
		return nil, err
	}
	return points, fromRows(ctx, l, datapoints, points, series.Always, func(i int) bool { return datapoints[i].unsettled != 0 })
}

// fromRows replaces each of points for which doubt holds by its datapoint's newest reading in r.
func fromRows(ctx context.Context, l layout, datapoints []*Datapoint, points []*series.Point, r series.Range, doubt func(i int) bool) error {
	var doubted []int
	for i := range datapoints {
		if doubt(i) {
			doubted = append(doubted, i)
		}
	}
	return fault.Each(ctx, datapointsSideBySide, doubted, func(ctx context.Context, _, i int) (err error) {
		points[i], err = l.at(ctx, newest, datapoints[i], r.Intersect(datapoints[i].retained()))
		return err
	})
}

// zeroRows returns each datapoint's zero row as it is, or nil.
func (l *shared) zeroRows(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error) {
	// Unpaged, or ORDER BY is refused; and without PER PARTITION LIMIT it would read every row.
	cql := "SELECT datapoint, ts, value FROM " + l.readingsTable + " WHERE datapoint IN ? AND bucket = 0 ORDER BY ts DESC PER PARTITION LIMIT 1"
	points := make([]*series.Point, len(datapoints))
	err := fault.Each(ctx, zeroRowsSideBySide, slices.Collect(slices.Chunk(datapoints, zeroRowsPerRead)), func(ctx context.Context, chunk int, some []*Datapoint) error {
		keys := make([]string, len(some))
		for i, d := range some {
			keys[i] = d.key
		}
		var key string
		var millis int64
		var value float64
		return l.client.Each(ctx, cassandra.Statement{CQL: cql, Args: []any{cassandra.In(keys)}, PageSize: cassandra.Unpaged}, func() error {
			points[chunk*zeroRowsPerRead+slices.Index(keys, key)] = &series.Point{Time: millis * int64(time.Millisecond), Value: value}
			return nil
		}, &key, &millis, &value)
	})
	return points, err
}

// resetZeroRow replaces all that was put in the zero row up to the stamp over, by which those changes have ended, with
// the newest row. It writes at that old stamp, so it cannot undo a write that is under way.
func (l *shared) resetZeroRow(ctx context.Context, d *Datapoint, over cassandra.Stamp) error {
	last, err := l.at(ctx, newest, d, d.retained())
	if err != nil {
		return err
	}
	statements := []cassandra.Statement{
		cassandra.Bind("DELETE FROM "+l.readingsTable+" USING TIMESTAMP ? WHERE datapoint = ? AND bucket = 0", int64(over), d.key),
	}
	if last != nil {
		statements = append(statements, l.rows(d).insertZeroRow(d, *last)...)
	}
	return l.client.Write(ctx, over+1, statements...)
}

func samePoint(a, b *series.Point) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Time == b.Time && math.Float64bits(a.Value) == math.Float64bits(b.Value)
}
