package store

import (
	"context"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

const (
	// Only a steady stream of writes keeps the zero row and the rows apart for
	// this many rounds, and those writes keep the zero row right themselves.
	maxRepairRounds = 8
	// A delete outranks the writes that began before it, and can hide their
	// zero row. So it waits this long before it compares.
	pauseAfterDelete = 50 * time.Millisecond
)

func (l *most) readZeroRow(ctx context.Context, d *Datapoint) (*series.Point, error) {
	return l.rows(d).at(ctx, newest, zeroKey, series.Always)
}

// forget follows a delete of span from the rows at stamp.
func (l *most) forget(ctx context.Context, d *Datapoint, stamp cassandra.Stamp, span series.Range) error {
	// Stepping back first means that the latest value is never absent in between.
	if _, err := l.repairOnce(ctx, d); err != nil {
		return err
	}
	if err := l.client.Write(ctx, stamp, l.rows(d).within("DELETE", zeroKey, span)); err != nil {
		return err
	}
	return l.repair(ctx, d, pauseAfterDelete)
}

// repair mends the zero row until it is found to agree with the rows, pausing before each look.
func (l *most) repair(ctx context.Context, d *Datapoint, pause time.Duration) error {
	for range maxRepairRounds {
		time.Sleep(pause)
		if agreed, err := l.repairOnce(ctx, d); agreed || err != nil {
			return err
		}
	}
	return nil
}

// repairOnce makes the zero row repeat the newest row, and reports whether it did already.
func (l *most) repairOnce(ctx context.Context, d *Datapoint) (agreed bool, err error) {
	// In this order: whatever reached the zero row is already among the rows, unless deleted.
	current, err := l.readZeroRow(ctx, d)
	if err != nil {
		return false, err
	}
	last, err := l.at(ctx, newest, d, series.Always)
	if err != nil || samePoint(current, last) {
		return true, err
	}
	var statements []cassandra.Statement
	deleted := series.Range{From: series.MinTime}
	if last != nil {
		statements, deleted.From = l.rows(d).replaceZeroRow(d, *last), last.Time+1
	}
	if current != nil && current.Time >= deleted.From {
		deleted.To = current.Time + 1
		statements = append(statements, l.rows(d).within("DELETE", zeroKey, deleted))
	}
	return false, l.client.Write(ctx, cassandra.NextStamp(), statements...)
}
