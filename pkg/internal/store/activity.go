package store

import (
	"maps"
	"slices"
	"sync"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

// activity is what this process is doing to one datapoint's rows.
//
// Before rows change on a day that may have packs, the process opens its mark on
// that day and month. That outdates their packs, and keeps packers away. It closes
// the mark when none of its changes is under way, which outdates any made meanwhile.
type activity struct {
	mu        sync.Mutex
	underWay  int
	ended     time.Time
	streaming bool
	// open has the days whose marks must be closed, by their start, with the stamp at which Cassandra took the opening, if it did.
	open map[int64]cassandra.Stamp

	// The rest only saves work, and holds for this version of the datapoint alone.
	of      *Datapoint
	entered period // the last unfinished day that was entered in the directory
	newest  int64  // the time in the zero row, as far as this process knows
}

func (l *shared) activityOf(key string) *activity {
	a, known := l.activities.Load(key)
	if !known {
		a, _ = l.activities.LoadOrStore(key, &activity{})
	}
	return a.(*activity)
}

// opening is what one change must put in the directory before it touches any row.
type opening struct {
	stamp                cassandra.Stamp
	finished, unfinished periods
	marked               bool // the change touches a finished day, whose mark may be open already
}

// begin starts a change to days. If the opening is marked, it counts as under way until end is called.
func (a *activity) begin(d *Datapoint, days periods, now time.Time) (o opening) {
	a.mu.Lock()
	defer a.mu.Unlock()
	lastFinished := series.Time(now.Add(dayEndMargin))
	if o.marked = days[0].To <= lastFinished; o.marked {
		a.streaming = a.underWay > 0 || now.Sub(a.ended) < linger
		a.underWay++
	}
	if a.of != d {
		a.of, a.entered, a.newest = d, period{}, series.MinTime
		for start := range a.open {
			a.open[start] = 0
		}
	}
	for _, day := range days {
		switch {
		case day.To > lastFinished:
			if day.Range != a.entered.Range {
				o.unfinished = append(o.unfinished, day)
			}
		case a.open[day.From].Age() > reopenAfter:
			o.finished = append(o.finished, day)
			a.keepOpen(day)
		}
	}
	// Stamps are taken under the lock, so that openings and closings hold in this order, whichever arrives first.
	if len(o.finished) > 0 {
		o.stamp = cassandra.NextStamp()
	}
	return o
}

func (a *activity) keepOpen(day period) {
	if a.open == nil {
		a.open = map[int64]cassandra.Stamp{}
	}
	a.open[day.From] = 0
}

// opened notes that Cassandra has taken an opening, with the days' entries.
func (a *activity) opened(d *Datapoint, o opening) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.of != d {
		return
	}
	for _, day := range o.finished {
		a.open[day.From] = o.stamp
	}
	if n := len(o.unfinished); n > 0 {
		a.entered = o.unfinished[n-1]
	}
}

// closing is the days whose marks are to be closed at a stamp.
type closing struct {
	key   string
	stamp cassandra.Stamp
	days  periods
}

// end ends a change, and reports whether another is likely to follow.
func (a *activity) end() (streaming bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.underWay--
	a.ended = time.Now()
	return a.streaming
}

// takeOpen hands over the marks to close, unless a change is under way or ended less than idle ago.
func (a *activity) takeOpen(key string, idle time.Duration) (c closing, taken bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.open) > 0 && (a.underWay > 0 || time.Since(a.ended) < idle) {
		return c, false
	}
	c = closing{key: key, stamp: cassandra.NextStamp()}
	for _, start := range slices.Sorted(maps.Keys(a.open)) {
		c.days = append(c.days, dayAt(start))
	}
	a.open = nil
	return c, true
}

// advance notes a reading's time, and reports whether it is the newest that this process has written.
func (a *activity) advance(t int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.newest = max(a.newest, t)
	return a.newest == t
}
