package store

import (
	"context"
	"math"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

const (
	zeroBucket = 0
	// The driver binds this type both as our int and as the timestamp of a MOST table.
	zeroKey int64 = zeroBucket
	// Only a steady stream of writes keeps the zero row and the rows apart for
	// this many rounds, and those writes keep the zero row right themselves.
	maxSettleRounds = 8
	// A delete or a repair outranks the writes that began before it, and can hide
	// their zero row. So it waits this long before it compares, and a write that
	// took longer checks for itself.
	grace = 50 * time.Millisecond
)

// zeroRow is the partition that repeats a datapoint's newest reading. Its
// newest row counts, so writers may arrive in any order.
type zeroRow struct {
	rows
	datapoint *Datapoint
	// newestRow finds the newest reading among the ordinary buckets.
	newestRow func(context.Context) (*series.Point, error)
}

func (z zeroRow) read(ctx context.Context) (*series.Point, error) {
	return z.at(ctx, newest, zeroKey, z.datapoint.retained())
}

// replacement inserts p and deletes everything older. As one single-partition
// batch it is atomic, so that a reader never finds the zero row empty.
func (z zeroRow) replacement(p series.Point) []cassandra.Statement {
	return append(z.inserts(z.datapoint, zeroKey, series.Batch{Times: []int64{p.Time}, Values: []float64{p.Value}}),
		z.within("DELETE", zeroKey, series.Range{From: series.MinTime, To: p.Time}))
}

// advance offers p, whose row was acknowledged at stamp. Sharing that stamp
// makes the same one of two racing corrections win in both places. The
// statements in along are sent in any case.
//
// If p may be older than the zero row, it looks first: a backfill from newest to
// oldest would otherwise leave a tombstone for every write.
func (z zeroRow) advance(ctx context.Context, stamp cassandra.Stamp, p series.Point, mayBeOlder bool, along ...cassandra.Statement) error {
	if mayBeOlder {
		current, err := z.read(ctx)
		if err != nil {
			return err
		}
		if current != nil && current.Time > p.Time {
			return z.client.Write(ctx, stamp, along...)
		}
	}
	if err := z.client.Write(ctx, stamp, append(z.replacement(p), along...)...); err != nil || stamp.Age() < grace {
		return err
	}
	current, err := z.read(ctx)
	if err != nil || current != nil && current.Time > p.Time || samePoint(current, &p) {
		return err
	}
	return z.settle(ctx, grace)
}

// forget follows a delete of span from the rows at stamp.
func (z zeroRow) forget(ctx context.Context, stamp cassandra.Stamp, span series.Range) error {
	// Stepping back first means that the latest value is never absent in between.
	if _, err := z.repair(ctx); err != nil {
		return err
	}
	if err := z.delete(ctx, stamp, cassandra.KeyList{zeroKey}, span); err != nil {
		return err
	}
	return z.settle(ctx, grace)
}

// settle repairs the zero row until it is found to agree with the rows, pausing before each look.
func (z zeroRow) settle(ctx context.Context, pause time.Duration) error {
	for range maxSettleRounds {
		time.Sleep(pause)
		if agreed, err := z.repair(ctx); agreed || err != nil {
			return err
		}
	}
	return nil
}

// repair makes the zero row repeat the newest row, and reports whether it did already.
func (z zeroRow) repair(ctx context.Context) (agreed bool, err error) {
	// In this order: whatever reached the zero row is already among the rows, unless deleted.
	current, err := z.read(ctx)
	if err != nil {
		return false, err
	}
	newest, err := z.newestRow(ctx)
	if err != nil || samePoint(current, newest) {
		return true, err
	}
	var statements []cassandra.Statement
	deleted := series.Range{From: series.MinTime}
	if newest != nil {
		statements, deleted.From = z.replacement(*newest), newest.Time+1
	}
	if current != nil && current.Time >= deleted.From {
		deleted.To = current.Time + 1
		statements = append(statements, z.within("DELETE", zeroKey, deleted))
	}
	return false, z.client.Write(ctx, cassandra.NextStamp(), statements...)
}

func samePoint(a, b *series.Point) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Time == b.Time && math.Float64bits(a.Value) == math.Float64bits(b.Value)
}
