package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
)

const (
	// Others reread a change's entries for as long as its mark is open, so a large change goes in parts.
	entriesPerChange = 500
	// More changed entries than this are quicker to read with all the others.
	maxReread = 10_000
	// Half of the time for which marks and the log are kept.
	logReach = 12 * time.Hour
)

// change is what to do to one datapoint's or zone's row.
type change struct {
	key   string
	set   map[string]string // cells
	stamp string            // a cell to set to the stamp of the change
	// replace removes the other cells, and remove the whole row.
	replace, remove bool
}

// save makes changes to the datapoints or the zones table. After a failure, some may have been made.
func (e *entries) save(ctx context.Context, table string, changes ...change) error {
	if err := e.keyspace.Ensure(ctx); err != nil {
		return err
	}
	for some := range slices.Chunk(changes, entriesPerChange) {
		if err := e.saveLogged(ctx, table, some); err != nil {
			return err
		}
	}
	return nil
}

// saveLogged logs the keys and opens its mark before the change, so that
// every process sees whatever lands, even if this one dies at any step.
func (e *entries) saveLogged(ctx context.Context, table string, changes []change) error {
	if err := e.saving.Acquire(ctx, 1); err != nil {
		return cassandra.Explain(err)
	}
	defer e.saving.Release(1)
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()

	stamp := cassandra.NextStamp()
	keys, groups := make([]string, len(changes)), make([]writeGroup, len(changes))
	for i, c := range changes {
		keys[i], groups[i] = c.key, c.writes(e.keyspace.Qualify(table), stamp)
	}
	err := e.client.Write(ctx, stamp, cassandra.Bind(
		"INSERT INTO "+e.keyspace.Qualify(changeLogTable)+" (process, stamp, entry_table, entry_keys) VALUES (?, ?, ?, ?)", e.process, int64(stamp), table, keys))
	if err != nil {
		return err
	}
	if err := e.setMark(ctx, openMark(stamp)); err != nil {
		return err
	}
	if err := send(ctx, e.client, stamp, groups); err != nil {
		return err
	}
	_ = e.setMark(ctx, closedMark(stamp)) // the change holds without it, and only costs others more reads
	return nil
}

func (c change) writes(table string, stamp cassandra.Stamp) writeGroup {
	g := writeGroup{partitions: 1}
	if c.remove {
		g.statements = []cassandra.Statement{cassandra.Bind("DELETE FROM "+table+" WHERE name = ?", c.key)}
		return g
	}
	set := map[string]string{}
	maps.Copy(set, c.set)
	if c.stamp != "" {
		set[c.stamp] = cellOf(stamp)
	}
	for name, value := range set {
		g.bytes += len(name) + len(value) + statementBytes/2
	}
	g.statements = []cassandra.Statement{cassandra.Bind("INSERT INTO "+table+" (name) VALUES (?)", c.key)}
	switch {
	case c.replace:
		g.statements = append(g.statements, cassandra.Bind("UPDATE "+table+" SET fields = ? WHERE name = ?", set, c.key))
	case len(set) > 0:
		g.statements = append(g.statements, cassandra.Bind("UPDATE "+table+" SET fields = fields + ? WHERE name = ?", set, c.key))
	}
	return g
}

func (e *entries) setMark(ctx context.Context, m mark) error {
	return e.client.Write(ctx, cassandra.NextStamp(), cassandra.Bind(
		"INSERT INTO "+e.keyspace.Qualify(changesTable)+" (scope, process, mark) VALUES ('catalog', ?, ?)", e.process, int64(m)))
}

func (e *entries) readMarks(ctx context.Context) (map[int64]mark, error) {
	marks := map[int64]mark{}
	var process, value int64
	err := e.client.Each(ctx, cassandra.Bind("SELECT process, mark FROM "+e.keyspace.Qualify(changesTable)+" WHERE scope = 'catalog'"),
		func() error { marks[process] = mark(value); return nil }, &process, &value)
	return marks, err
}

// changedSince returns, by table, the keys that may have changed since a snapshot. It returns nil if the log cannot tell.
func (e *entries) changedSince(ctx context.Context, old *snapshot, marks map[int64]mark) (map[string][]string, error) {
	if time.Since(old.checked) > logReach {
		return nil, nil
	}
	for process, known := range old.marks {
		if marks[process].stamp() < known.stamp() && known.stamp().Age() < logReach {
			return nil, nil // the store was restored, or made anew
		}
	}
	changed := map[string][]string{}
	for process, m := range marks {
		known := old.marks[process]
		from := known.stamp() + 1
		if known.openAt(old.checked) {
			from--
		}
		if from > m.stamp() {
			continue
		}
		if whole, err := e.readLog(ctx, process, from, m.stamp(), changed); !whole {
			return nil, err
		}
	}
	for table, keys := range changed {
		slices.Sort(keys)
		changed[table] = slices.Compact(keys)
	}
	return changed, nil
}

// readLog adds the keys that a process logged between two stamps, both included. It reports false if
// they are too many, or if the last is not logged, as in format 1.
func (e *entries) readLog(ctx context.Context, process int64, from, to cassandra.Stamp, changed map[string][]string) (whole bool, err error) {
	s := cassandra.Bind("SELECT stamp, entry_table, entry_keys FROM "+e.keyspace.Qualify(changeLogTable)+
		" WHERE process = ? AND stamp >= ? AND stamp <= ?", process, int64(from), int64(to))
	s.PageSize = maxReread / entriesPerChange
	var stamp int64
	var table string
	var keys []string
	for page, err := range e.client.Pages(ctx, s) {
		if cassandra.IsMissing(err) || len(changed[datapointsTable])+len(changed[zonesTable]) > maxReread {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		for page.Scan(&stamp, &table, &keys) {
			changed[table] = append(changed[table], keys...)
		}
	}
	return cassandra.Stamp(stamp) == to, nil
}
