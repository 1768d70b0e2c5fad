package store

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/schema"
)

const (
	// A writer that died between its change and its mark is noticed this late.
	reloadAfter = 5 * time.Minute
	// More changed datapoints than this are cheaper to read with all the others.
	maxReread = 200
)

// entries keeps the datapoints and zones tables, and a copy of them in memory.
//
// Every change leaves its process's mark in one small partition. A request reads
// only that, and reloads the copy if another process has marked since. So a new
// visibility holds on every Grafana server from the next request on.
type entries struct {
	client   *cassandra.Client
	keyspace *schema.Keyspace
	process  int64

	lock    *semaphore.Weighted // guards the rest; unlike a mutex, a request can stop waiting
	copy    *catalog            // nil when it must be loaded
	marks   map[int64]int64     // as of copy, with our own counted as 0
	checked time.Time
	loaded  time.Time
	outage  error // why Cassandra last failed a check
	failed  time.Time
}

// change is the fields of one entry to set, as JSON, and to clear. Each field is
// a cell of its own, so that changes to different fields never undo each other.
type change struct {
	name  string
	set   map[string]string
	clear []string
}

func namesOf(changes []change) []string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.name
	}
	return names
}

// current returns a catalog with every change that was answered before the call.
func (e *entries) current(ctx context.Context) (*catalog, error) {
	asked := time.Now()
	if err := e.lock.Acquire(ctx, 1); err != nil {
		return nil, cassandra.Explain(err)
	}
	defer e.lock.Release(1)
	// A check that began while this request waited serves it too.
	if e.copy != nil && e.checked.After(asked) {
		return e.copy, nil
	}
	// So does one that failed meanwhile, or each request would wait out the timeouts of all before it.
	if e.failed.After(asked) {
		return nil, e.outage
	}
	checked, err := e.check(ctx)
	if fault.KindOf(err) == fault.Unavailable {
		e.outage, e.failed = err, time.Now()
	}
	return checked, err
}

// check reads the marks, and reloads the copy if they have changed.
func (e *entries) check(ctx context.Context) (*catalog, error) {
	began := time.Now()
	if exists, err := e.keyspace.Exists(ctx); !exists {
		return &catalog{}, err
	}
	marks, err := e.readMarks(ctx)
	if cassandra.IsMissing(err) { // dropped since it was last seen
		e.copy = nil
		_, err = e.keyspace.State(ctx)
		return &catalog{}, err
	}
	if err != nil {
		return nil, err
	}
	if e.copy == nil || !maps.Equal(marks, e.marks) || began.Sub(e.loaded) > reloadAfter {
		if e.copy, err = e.load(ctx); err != nil {
			return nil, err
		}
		e.marks, e.loaded = marks, began
	}
	e.checked = began
	return e.copy, nil
}

func (e *entries) readMarks(ctx context.Context) (map[int64]int64, error) {
	marks := map[int64]int64{}
	var process, mark int64
	err := e.client.Each(ctx, cassandra.Bind("SELECT process, mark FROM "+e.keyspace.Qualify(changesTable)+" WHERE scope = 'catalog'"),
		func() error {
			if marks[process] = mark; process == e.process {
				marks[process] = 0
			}
			return nil
		}, &process, &mark)
	return marks, err
}

func (e *entries) load(ctx context.Context) (*catalog, error) {
	datapoints, err := readEntries[Datapoint](ctx, e, datapointsTable, "")
	if err != nil {
		return nil, err
	}
	zones, err := readEntries[Zone](ctx, e, zonesTable, "")
	if err != nil {
		return nil, err
	}
	loaded := &catalog{zones: make(map[string]*Zone, len(zones))}
	for _, zone := range zones {
		loaded.zones[zone.Name] = zone
	}
	return loaded.with(nil, datapoints), nil
}

func readEntries[T any](ctx context.Context, e *entries, table, where string, args ...any) ([]*T, error) {
	var found []*T
	var name string
	var stored map[string]string
	err := e.client.Each(ctx, cassandra.Bind("SELECT name, fields FROM "+e.keyspace.Qualify(table)+where, args...), func() error {
		fields := map[string]any{"name": name}
		for key, value := range stored {
			fields[key] = json.RawMessage(value)
		}
		entry := new(T)
		text, err := json.Marshal(fields)
		if err == nil {
			err = json.Unmarshal(text, entry)
		}
		if err != nil {
			// It cannot be skipped: a zone's visibility would go with it.
			return fault.Conflict.Errorf("a row of the store's %s table is damaged: %w", table, err)
		}
		found = append(found, entry)
		return nil
	}, &name, &stored)
	return found, err
}

func (e *entries) save(ctx context.Context, table string, changes []change) error {
	if err := e.keyspace.Ensure(ctx); err != nil {
		return err
	}
	name, stamp := e.keyspace.Qualify(table), cassandra.NextStamp()
	err := fault.Each(ctx, writesSideBySide, changes, func(ctx context.Context, _ int, c change) error {
		statements := []cassandra.Statement{cassandra.Bind("INSERT INTO "+name+" (name) VALUES (?)", c.name)}
		if len(c.set) > 0 {
			statements = append(statements, cassandra.Bind("UPDATE "+name+" SET fields = fields + ? WHERE name = ?", c.set, c.name))
		}
		if len(c.clear) > 0 {
			statements = append(statements, cassandra.Bind("UPDATE "+name+" SET fields = fields - ? WHERE name = ?", c.clear, c.name))
		}
		return e.client.Write(ctx, stamp, statements...)
	})
	return e.announce(ctx, table, namesOf(changes), err)
}

func (e *entries) remove(ctx context.Context, table, name string) error {
	err := e.client.Write(ctx, cassandra.NextStamp(), cassandra.Bind("DELETE FROM "+e.keyspace.Qualify(table)+" WHERE name = ?", name))
	return e.announce(ctx, table, []string{name}, err)
}

// announce tells the other processes of a change, and brings our own copy up to
// date. It does so after a failure too, since part of the change may have landed.
func (e *entries) announce(ctx context.Context, table string, names []string, failure error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(report.Without(ctx)), cleanupTimeout)
	defer cancel()
	stamp := cassandra.NextStamp()
	err := e.client.Write(ctx, stamp, cassandra.Bind(
		"INSERT INTO "+e.keyspace.Qualify(changesTable)+" (scope, process, mark) VALUES ('catalog', ?, ?)", e.process, int64(stamp)))
	if failure == nil {
		failure = err
	}

	// Giving up here would leave a stale copy, and the holder's own timeout bounds the wait.
	_ = e.lock.Acquire(context.WithoutCancel(ctx), 1)
	defer e.lock.Release(1)
	old := e.copy
	e.copy = nil
	if old != nil && failure == nil && table == datapointsTable && len(names) <= maxReread {
		if current, err := readEntries[Datapoint](ctx, e, table, " WHERE name IN ?", cassandra.In(names)); err == nil {
			e.copy, e.marks[e.process] = old.with(names, current), 0
		}
	}
	return failure
}
