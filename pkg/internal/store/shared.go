package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
)

// How many days of the directory are read at once in search of a reading, when the nearest day has none.
const daysPerSearch = 500

// shared is the plugin's own layout, in which all datapoints share one table.
type shared struct {
	client   *cassandra.Client
	keyspace *schema.Keyspace
	process  int64 // names our marks; random for each start

	readingsTable, daysTable string

	entries    *entries
	activities sync.Map // by storage key
	dense      sync.Map // by storage key: a range whose months are too dense for packs
	tasks      *tasks
	background *background
}

func newShared(client *cassandra.Client, keyspace *schema.Keyspace, packAfter time.Duration) *shared {
	l := &shared{
		client: client, keyspace: keyspace, process: rand.Int64(), background: newBackground(),
		readingsTable: keyspace.Qualify(readingsTable), daysTable: keyspace.Qualify(daysTable),
	}
	if !client.Writable() || !l.atQuorum() {
		packAfter = series.Forever
	}
	l.tasks = &tasks{layout: l, packAfter: packAfter}
	l.entries = &entries{
		client: client, keyspace: keyspace, process: l.process, background: l.background,
		onUnsettled: l.tasks.unsettled, saving: semaphore.NewWeighted(1),
	}
	if client.Writable() {
		l.tasks.start()
	}
	return l
}

// atQuorum reports whether a read sees every acknowledged write, which packs rely on.
func (l *shared) atQuorum() bool {
	return slices.Contains([]gocql.Consistency{gocql.Quorum, gocql.LocalQuorum, gocql.EachQuorum, gocql.All}, l.client.Consistency())
}

func (l *shared) close() {
	l.background.stop()
	l.tasks.closeLingering()
}

func (l *shared) catalog(ctx context.Context) (*catalog, error) { return l.entries.current(ctx) }

func (l *shared) rows(d *Datapoint) rows { return rows{l.client, l.readingsTable, d.key, "bucket"} }

// ensureAfresh is Ensure for changes that touch the blobs' tables, which may have been dropped a moment ago.
func (l *shared) ensureAfresh(ctx context.Context) error {
	if _, err := l.keyspace.State(ctx); err != nil {
		return err
	}
	return l.keyspace.Ensure(ctx)
}

func (l *shared) at(ctx context.Context, e end, d *Datapoint, r series.Range) (*series.Point, error) {
	for limit := 1; !r.Empty(); limit = daysPerSearch {
		days, err := l.readDaysAt(ctx, e, d, r, limit)
		if err != nil {
			return nil, err
		}
		if found, err := l.rows(d).atEndOf(ctx, e, d.stretches(days, r)); found != nil || err != nil || len(days) < limit {
			return found, err
		}
		r = e.past(r, days.span())
	}
	return nil, nil
}
