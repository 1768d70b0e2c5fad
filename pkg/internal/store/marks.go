package store

import (
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

const (
	// changeTimeout bounds each change to rows or entries.
	changeTimeout = 40 * time.Second
	// surelyOver is the age at which a change has ended, whatever became of its
	// process. What it has beyond changeTimeout is for clocks that differ.
	surelyOver = 80 * time.Second
	// A day that ends sooner than this is treated as one that may have packs.
	dayEndMargin = 5 * time.Minute
	// A change that begins within this time of the one before leaves the marks open for the next.
	linger = 250 * time.Millisecond
	// reopenAfter keeps the marks of a stream of changes young.
	reopenAfter = 5 * time.Second
)

// mark is the stamp of a process's last change to something. It is negative, or open, while that may be under way.
type mark int64

func openMark(stamp cassandra.Stamp) mark   { return mark(-stamp) }
func closedMark(stamp cassandra.Stamp) mark { return mark(stamp) }

func (m mark) stamp() cassandra.Stamp { return cassandra.Stamp(max(m, -m)) }

// openAt reports whether the change could still be under way at t.
func (m mark) openAt(t time.Time) bool {
	return m < 0 && t.Sub(time.UnixMicro(int64(m.stamp()))) < surelyOver
}

// setMarks returns the groups that give days, and their months, this process's mark.
func (l *shared) setMarks(key string, days periods, m mark) (groups []writeGroup) {
	cql := "UPDATE " + l.daysTable + " USING TIMESTAMP ? SET marks[?] = ? WHERE datapoint = ? AND day = ?"
	for some := range slices.Chunk(days, rowsPerBatch/2) {
		var statements []cassandra.Statement
		for _, p := range slices.Concat(some.months(), some) {
			statements = append(statements, cassandra.Bind(cql, int64(m.stamp()), l.process, int64(m), key, p.key()))
		}
		groups = append(groups, onePartition(statements...))
	}
	return groups
}

// closeMarks closes the marks of the datapoints that have been idle for so long, and leaves the others to a task.
// A failure is left to a task too: the rows are right, and an open mark only puts their packing off.
func (l *shared) closeMarks(ctx context.Context, idle time.Duration, keys ...string) {
	var closings []closing
	var groups []writeGroup
	for _, key := range keys {
		if c, taken := l.activityOf(key).takeOpen(key, idle); taken {
			closings, groups = append(closings, c), append(groups, l.setMarks(key, c.days, closedMark(c.stamp))...)
		} else {
			l.tasks.closeSoon(key)
		}
	}
	err := send(ctx, l.client, cassandra.NextStamp(), groups)
	for _, c := range closings {
		if err != nil {
			l.tasks.markAgain(c.key, c.days)
		}
		l.tasks.changed(c.key, c.days)
	}
}

// markAgain outdates the packs of a day whose rows may have changed after its mark was closed.
func (l *shared) markAgain(ctx context.Context, key string, day period) {
	a := l.activityOf(key)
	a.mu.Lock()
	a.keepOpen(day)
	a.mu.Unlock()
	l.closeMarks(ctx, 0, key)
}

// rowChange is the days on which one datapoint's rows are to change.
type rowChange struct {
	datapoint *Datapoint
	days      periods
}

// changeRows calls apply between the opening and the closing of the changes' marks. With enter, their days also
// enter the directory first. It reports whether the directory was written to.
func (l *shared) changeRows(ctx context.Context, changes []rowChange, enter bool, apply func() error) (opened bool, err error) {
	now := time.Now()
	activities, openings := make([]*activity, len(changes)), make([]opening, len(changes))
	var groups []writeGroup
	for i, c := range changes {
		activities[i] = l.activityOf(c.datapoint.key)
		openings[i] = activities[i].begin(c.datapoint, c.days, now)
		groups = append(groups, l.open(c.datapoint, openings[i], enter)...)
	}
	if err = send(ctx, l.client, cassandra.NextStamp(), groups); err == nil {
		for i, c := range changes {
			if enter {
				activities[i].opened(c.datapoint, openings[i])
			}
			l.tasks.markWhenOver(c.datapoint.key, openings[i].unfinished)
		}
		// A panic must not leave the changes counted as under way.
		err = fault.Guard(apply)
	}

	var toClose []string
	for i, c := range changes {
		switch {
		case !openings[i].marked:
		case activities[i].end() || err != nil:
			l.tasks.closeSoon(c.datapoint.key)
		default:
			toClose = append(toClose, c.datapoint.key)
		}
		if err != nil {
			l.tasks.failed(c.datapoint.key, c.days)
		}
	}
	l.closeMarks(ctx, 0, toClose...)
	return len(groups) > 0, err
}

func (l *shared) open(d *Datapoint, o opening, enter bool) []writeGroup {
	if len(o.finished)+len(o.unfinished) == 0 {
		return nil
	}
	groups := l.setMarks(d.key, o.finished, openMark(o.stamp))
	if !enter {
		return groups
	}
	for some := range slices.Chunk(slices.Concat(o.finished, o.unfinished), rowsPerBatch) {
		var statements []cassandra.Statement
		for _, day := range some {
			statements = append(statements, l.enter(d, day))
		}
		if len(groups) == 1 && len(groups[0].statements) < rowsPerBatch/2 {
			groups[0].statements = append(groups[0].statements, statements...)
		} else {
			groups = append(groups, onePartition(statements...))
		}
	}
	return groups
}
