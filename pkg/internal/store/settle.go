package store

import (
	"context"

	"zerorow/pkg/internal/cassandra"
)

// settle finishes a datapoint's deletes, its drop and its longer retention, whichever process began them and however
// far it got. All changes up to the stamp over have ended, and so have the writes that raced with them.
// Any number of processes may settle a datapoint at once.
func (l *shared) settle(ctx context.Context, d *Datapoint, over cassandra.Stamp) error {
	settled := change{key: d.key, set: map[string]string{settledCell: cellOf(over)}}
	if d.dropped {
		if err := l.sweep(ctx, d); err != nil {
			return err
		}
		if err := l.client.Write(ctx, afterRacingWrites(), cassandra.Bind("DELETE FROM "+l.daysTable+" WHERE datapoint = ?", d.key)); err != nil {
			return err
		}
		l.activities.Delete(d.key)
		l.dense.Delete(d.key)
		// The row stays, so that its key is not given out again.
		settled.set[droppedCell], settled.replace = cellOf(over), true
		return l.entries.save(ctx, datapointsTable, settled)
	}
	if d.lengthened {
		if err := l.extendLives(ctx, d); err != nil {
			return err
		}
	}
	if err := l.resetZeroRow(ctx, d, over); err != nil {
		return err
	}
	return l.entries.save(ctx, datapointsTable, settled)
}
