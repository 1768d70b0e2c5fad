package store

import (
	"cmp"
	"context"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
)

// A large write goes in rounds of at most this size, each of which ends well within changeTimeout.
const (
	readingsPerRound   = 100_000
	datapointsPerRound = 10_000
	// So many of a datapoint's newest readings travel with its zero row.
	readingsBesideZeroRow = 16
)

func (*shared) admit(context.Context, []part, []*Datapoint) error { return nil }

// create needs no IF NOT EXISTS. Creators agree on the key, and the fields
// that they give yield to any that a racing PUT saves.
func (l *shared) create(ctx context.Context, c *catalog, datapoints []*Datapoint) (*catalog, error) {
	changes := make([]change, len(datapoints))
	for i, d := range datapoints {
		changes[i] = c.creation(d.Name)
		fields := fieldsOf(d)
		if delete(fields, nameCell); len(fields) > 0 {
			changes[i].set[initialCell] = cellOf(fields)
		}
	}
	if err := l.entries.save(ctx, datapointsTable, changes...); err != nil {
		return nil, err
	}
	return l.afterSaving(ctx, datapoints)
}

// creation returns the change that makes a datapoint without fields.
func (c *catalog) creation(name string) change {
	made := change{key: c.nextKey(name), set: map[string]string{}}
	if made.key != name {
		made.set[nameCell] = cellOf(name)
	}
	return made
}

func (l *shared) write(ctx context.Context, parts []part) error {
	if err := l.keyspace.Ensure(ctx); err != nil {
		return err
	}
	for len(parts) > 0 {
		var round []part
		for room := readingsPerRound; room > 0 && len(parts) > 0 && len(round) < datapointsPerRound; {
			next := &parts[0]
			n := min(room, next.readings.Len())
			round, room = append(round, part{next.datapoint, next.readings.Slice(0, n)}), room-n
			if next.readings = next.readings.Slice(n, next.readings.Len()); next.readings.Len() == 0 {
				parts = parts[1:]
			}
		}
		if err := l.writeRound(ctx, round); err != nil {
			return err
		}
	}
	return nil
}

func (l *shared) writeRound(ctx context.Context, round []part) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	// A long write must follow a drop or a new retention, or it would outlast their settling.
	catalog, err := l.entries.recent(ctx)
	if err != nil {
		return err
	}
	parts, changes := make([]part, 0, len(round)), make([]rowChange, 0, len(round))
	for _, p := range round {
		if d := cmp.Or(catalog.entry(p.datapoint.key), p.datapoint); !d.dropped {
			parts, changes = append(parts, part{d, p.readings}), append(changes, rowChange{d, daysOf(p.readings)})
		}
	}
	opened, err := l.changeRows(ctx, changes, true, func() error { return l.insert(ctx, parts) })
	if err != nil || !opened {
		return err
	}

	// A drop sweeps the days that it finds in the directory. One that came before ours is in the catalog by now.
	if catalog, err = l.catalog(ctx); err != nil {
		return err
	}
	for _, p := range parts {
		if d := catalog.entry(p.datapoint.key); d != nil && d.dropped {
			if err := l.sweep(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

// insert sends each datapoint's newest readings first, in one request with its zero row.
// So the zero row repeats the newest row wherever the write is cut off.
func (l *shared) insert(ctx context.Context, parts []part) error {
	behind, err := l.behindZeroRow(ctx, parts)
	if err != nil {
		return err
	}
	// One stamp for both, so that the same one of two racing corrections wins in the rows and the zero row.
	stamp := cassandra.NextStamp()
	newest := make([]writeGroup, 0, len(parts))
	var older []writeGroup
	for _, p := range parts {
		d, rows, readings := p.datapoint, l.rows(p.datapoint), p.readings
		if !behind[d] {
			last := readings.At(readings.Len() - 1)
			key := d.bucketOf(last.Time)
			first := readings.Len() - 1
			if first > 0 {
				first = max(readings.Len()-readingsBesideZeroRow, readings.Search(bucket.KeyRange(key).From))
			}
			statements := append(rows.inserts(d, key, readings.Slice(first, readings.Len())), rows.replaceZeroRow(d, last)...)
			newest, readings = append(newest, writeGroup{statements: statements, partitions: 2}), readings.Slice(0, first)
		}
		older = append(older, rows.insertGroups(d, readings, func(t int64) (any, int64) {
			key := d.bucketOf(t)
			return key, bucket.KeyRange(key).To
		})...)
	}
	if err := send(ctx, l.client, stamp, newest); err != nil {
		return err
	}
	return send(ctx, l.client, stamp, older)
}

// behindZeroRow returns the datapoints whose zero row is newer than all of their part. It looks only where this
// process has written something newer: a backfill from newest to oldest would else leave a tombstone for each write.
func (l *shared) behindZeroRow(ctx context.Context, parts []part) (map[*Datapoint]bool, error) {
	var suspects []*Datapoint
	var times []int64
	for _, p := range parts {
		last := p.readings.Times[p.readings.Len()-1]
		if !l.activityOf(p.datapoint.key).advance(last) && p.datapoint.unsettled == 0 {
			suspects, times = append(suspects, p.datapoint), append(times, last)
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	current, err := l.zeroRows(ctx, suspects)
	behind := make(map[*Datapoint]bool, len(suspects))
	for i, d := range suspects {
		behind[d] = current[i] != nil && current[i].Time > times[i]
	}
	return behind, err
}
