package store

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// A MOST keyspace has no place to note that a change is under way. So writes and deletes are ordered
// to leave the zero row either right or empty after every statement, and an empty one gives way to the rows.

// Only a steady stream of writes keeps the zero row and the rows apart for
// this many rounds, and those writes keep the zero row right themselves.
const maxRepairRounds = 8

func (l *most) latest(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error) {
	points := make([]*series.Point, len(datapoints))
	err := fault.Each(ctx, zeroRowsSideBySide, datapoints, func(ctx context.Context, i int, d *Datapoint) (err error) {
		if points[i], err = l.readZeroRow(ctx, d); err == nil && (points[i] == nil || series.IsNull(points[i].Value)) {
			points[i], err = l.at(ctx, newest, d, series.Always)
		}
		return err
	})
	return points, err
}

func (l *most) readZeroRow(ctx context.Context, d *Datapoint) (*series.Point, error) {
	return l.rows(d).at(ctx, newest, zeroKey, series.Always)
}

func (l *most) write(ctx context.Context, parts []part) error {
	return fault.Each(ctx, writesSideBySide, parts, func(ctx context.Context, _ int, p part) error {
		if err := l.insert(ctx, p.datapoint, p.readings); err != nil {
			return err
		}
		// An empty zero row stays so. A delete may have emptied it, and be about to remove the newest row.
		return l.repair(ctx, p.datapoint, false)
	})
}

// insert sends the last reading first, in one request with the zero row, unless the table has a newer one.
func (l *most) insert(ctx context.Context, d *Datapoint, readings series.Batch) error {
	keys, err := l.monthKeys(ctx, d)
	if err != nil {
		return err
	}
	table, count := l.rows(d), readings.Len()
	last := readings.At(count - 1)
	// MOST may have left the zero row empty or behind, so it is no guide to what is newest.
	newer, err := table.atEndOf(ctx, newest, keys.stretches(series.Range{From: last.Time + 1, To: series.MaxTime}))
	if err != nil {
		return err
	}
	locate := func(t int64) (any, int64) { return keys.locate(t, l.months) }
	if newer == nil {
		key, _ := locate(last.Time)
		statements := append(table.inserts(d, key, readings.Slice(count-1, count)), table.replaceZeroRow(d, last)...)
		if err := l.client.Write(ctx, cassandra.NextStamp(), statements...); err != nil {
			return err
		}
		count--
	}
	// A few batches at a time, since statements take ten times the memory of their readings.
	for first := 0; first < count; first += maxStatementsInFlight {
		some := readings.Slice(first, min(first+maxStatementsInFlight, count))
		if err := send(ctx, l.client, cassandra.NextStamp(), table.insertGroups(d, some, locate)); err != nil {
			return err
		}
	}
	return nil
}

func (l *most) delete(ctx context.Context, d *Datapoint, r series.Range) error {
	keys, err := l.monthKeys(ctx, d)
	if err != nil {
		return err
	}
	// MOST finds no latest value in an empty zero row, so the delete goes on if its caller leaves.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), changeTimeout)
	defer cancel()
	table, stamp := l.rows(d), cassandra.NextStamp()
	// What is older than r goes too, or it would become the latest.
	if err := l.client.Write(ctx, stamp, table.within("DELETE", zeroKey, series.Range{From: series.MinTime, To: r.To})); err != nil {
		return err
	}
	var groups []writeGroup
	for _, key := range keys.within(r) {
		groups = append(groups, onePartition(table.within("DELETE", key, r)))
	}
	if err := send(ctx, l.client, stamp, groups); err != nil {
		return err
	}
	return l.repair(ctx, d, true)
}

// repair makes the zero row repeat the newest row, and looks again until it does.
func (l *most) repair(ctx context.Context, d *Datapoint, evenIfEmpty bool) error {
	table := l.rows(d)
	for range maxRepairRounds {
		// In this order: whatever reached the zero row is already among the rows, unless deleted.
		current, err := l.readZeroRow(ctx, d)
		if err != nil || current == nil && !evenIfEmpty {
			return err
		}
		last, err := l.at(ctx, newest, d, series.Always)
		if err != nil || samePoint(current, last) {
			return err
		}
		var statements []cassandra.Statement
		deleted := series.Range{From: series.MinTime}
		if last != nil {
			statements, deleted.From = table.replaceZeroRow(d, *last), last.Time+1
		}
		if current != nil && current.Time >= deleted.From {
			deleted.To = current.Time + 1
			statements = append(statements, table.within("DELETE", zeroKey, deleted))
		}
		if err := l.client.Write(ctx, cassandra.NextStamp(), statements...); err != nil {
			return err
		}
	}
	return nil
}
