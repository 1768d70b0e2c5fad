package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
)

const (
	// For what must be tried even though the request has failed or its caller has left.
	cleanupTimeout     = 5 * time.Second
	zeroRowsPerRead    = 20
	zeroRowsSideBySide = 8
)

// shared is the plugin's own layout, in which all datapoints share one table.
type shared struct {
	client   *cassandra.Client
	keyspace *schema.Keyspace
	process  int64 // names our marks; random for each start

	readingsTable, daysTable string

	entries *entries
	chores  *chores
	// newest maps a datapoint's name to the time of the newest reading that
	// this process wrote. It only ever saves work, so it may be out of date.
	newest sync.Map
}

func newShared(client *cassandra.Client, keyspace *schema.Keyspace, packAfter time.Duration) *shared {
	l := &shared{
		client: client, keyspace: keyspace, process: rand.Int64(),
		readingsTable: keyspace.Qualify(readingsTable), daysTable: keyspace.Qualify(daysTable),
	}
	l.entries = &entries{client: client, keyspace: keyspace, process: l.process, lock: semaphore.NewWeighted(1)}
	if !client.Writable() || !l.atQuorum() {
		packAfter = series.Forever
	}
	l.chores = startChores(l, packAfter)
	return l
}

// atQuorum reports whether a read sees every acknowledged write, which packs rely on.
func (l *shared) atQuorum() bool {
	return slices.Contains([]gocql.Consistency{gocql.Quorum, gocql.LocalQuorum, gocql.EachQuorum, gocql.All}, l.client.Consistency())
}

func (l *shared) close() { l.chores.stop() }

func (l *shared) catalog(ctx context.Context) (*catalog, error) { return l.entries.current(ctx) }

func (l *shared) rows(d *Datapoint) rows { return rows{l.client, l.readingsTable, d.Name, "bucket"} }

func (l *shared) zeroRow(d *Datapoint) zeroRow {
	return zeroRow{l.rows(d), d, func(ctx context.Context) (*series.Point, error) { return l.at(ctx, newest, d, d.retained()) }}
}

func (*shared) admit(context.Context, []Incoming, []*Datapoint) error { return nil }

// create writes only the fields that a datapoint comes with, so it needs no
// IF NOT EXISTS: it cannot undo the settings that a racing PUT saves.
func (l *shared) create(ctx context.Context, datapoints []*Datapoint) error {
	changes := make([]change, len(datapoints))
	for i, d := range datapoints {
		var err error
		if _, changes[i], err = patched[Datapoint](nil, d.Name, fieldsOf(d)); err != nil {
			return err
		}
	}
	return l.entries.save(ctx, datapointsTable, changes)
}

func (l *shared) at(ctx context.Context, e end, d *Datapoint, r series.Range) (*series.Point, error) {
	for !r.Empty() {
		day, err := l.dayAt(ctx, e, d, r)
		if day == nil {
			return nil, err
		}
		key := d.bucketOf(day.From)
		if found, err := l.rows(d).at(ctx, e, key, r); found != nil || err != nil {
			return found, err
		}
		r = e.past(r, bucket.KeyRange(key))
	}
	return nil, nil
}

func (l *shared) latest(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error) {
	// Unpaged, or ORDER BY is refused; and without PER PARTITION LIMIT it would read every row.
	cql := "SELECT datapoint, ts, value FROM " + l.readingsTable + " WHERE datapoint IN ? AND bucket = 0 ORDER BY ts DESC PER PARTITION LIMIT 1"
	points := make([]*series.Point, len(datapoints))
	err := fault.Each(ctx, zeroRowsSideBySide, slices.Collect(slices.Chunk(datapoints, zeroRowsPerRead)), func(ctx context.Context, chunk int, some []*Datapoint) error {
		names := make([]string, len(some))
		for i, d := range some {
			names[i] = d.Name
		}
		var name string
		var millis int64
		var value float64
		return l.client.Each(ctx, cassandra.Statement{CQL: cql, Args: []any{cassandra.In(names)}, PageSize: cassandra.Unpaged}, func() error {
			points[chunk*zeroRowsPerRead+slices.Index(names, name)] = &series.Point{Time: millis * int64(time.Millisecond), Value: value}
			return nil
		}, &name, &millis, &value)
	})
	return points, err
}

func (l *shared) write(ctx context.Context, d *Datapoint, readings series.Batch) error {
	touched, newest := daysOf(readings), readings.At(readings.Len()-1)
	known, hasWritten := l.newest.Load(d.Name)
	if !hasWritten || len(touched) > 1 || !touched[0].Contains(known.(int64)) {
		if err := l.list(ctx, d.Name, touched); err != nil {
			return err
		}
	}

	stamp := cassandra.NextStamp()
	err := l.rows(d).insert(ctx, stamp, d, readings, func(t int64) (any, int64) {
		key := d.bucketOf(t)
		return key, bucket.KeyRange(key).To
	})
	last := len(touched) - 1
	if err == nil {
		err = l.mark(ctx, d.Name, touched[:last])
	}
	if err != nil {
		return l.changed(d, touched, err)
	}

	mayBeOlder := hasWritten && newest.Time < known.(int64)
	if !mayBeOlder {
		l.newest.Store(d.Name, newest.Time)
	}
	// Most writes touch one day, and save a request by sending its mark with the zero row.
	return l.changed(d, touched, l.zeroRow(d).advance(ctx, stamp, newest, mayBeOlder, l.newMark(d.Name, touched[last])))
}

// changed follows a change to the rows and marks of days, and passes its failure on. A failed
// change may have landed in part, or may yet land, so its days are marked now and once more later.
func (l *shared) changed(d *Datapoint, touched days, failure error) error {
	if failure != nil {
		l.chores.markAgain(d.Name, touched)
	}
	l.chores.changed(d.Name, touched)
	return failure
}

func (l *shared) delete(ctx context.Context, d *Datapoint, r series.Range) error {
	stamp := cassandra.NextStamp()
	touched, err := l.readDays(ctx, d, r)
	if err != nil || len(touched) == 0 {
		return err
	}
	if err = l.rows(d).delete(ctx, stamp, touched.buckets(d.bucketOf), r); err == nil {
		err = l.mark(ctx, d.Name, touched)
	}
	if err := l.changed(d, touched, err); err != nil {
		return err
	}
	if err := l.zeroRow(d).forget(ctx, stamp, r); err != nil {
		return err
	}
	// The marks have outdated them already, but deleted readings should not linger.
	return l.deleteBlobs(ctx, stamp, d, touched)
}

// drop removes the name last, so that after a failure it can be asked for again.
func (l *shared) drop(ctx context.Context, d *Datapoint) error {
	stamp := cassandra.NextStamp()
	l.newest.Delete(d.Name)
	all, err := l.readDays(ctx, d, series.Always)
	if err != nil {
		return err
	}
	if len(all) > 0 {
		if err := l.deleteBlobs(ctx, stamp, d, all); err != nil {
			return err
		}
	}
	err = fault.Each(ctx, writesSideBySide, append(all.buckets(d.bucketOf), zeroBucket), func(ctx context.Context, _ int, key any) error {
		return l.client.Write(ctx, stamp, l.rows(d).where("DELETE", " = ?", key))
	})
	if err != nil {
		return l.changed(d, all, err)
	}
	if err := l.client.Write(ctx, stamp, cassandra.Bind("DELETE FROM "+l.daysTable+" WHERE datapoint = ?", d.Name)); err != nil {
		return err
	}
	return l.entries.remove(ctx, datapointsTable, d.Name)
}
