package store

import (
	"sync"

	"zerorow/pkg/internal/series"
)

// chore is something to do for one day of one datapoint.
type chore struct {
	datapoint string
	day       int64 // its start
}

// agenda holds chores until they fall due.
type agenda struct {
	mu       sync.Mutex
	times    map[chore]int64
	earliest int64 // no chore is due before it, which spares most ticks a scan
}

// set gives job a time. One that it has already stays, unless move is set.
func (a *agenda) set(job chore, at int64, move bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, queued := a.times[job]; queued && !move || !queued && len(a.times) >= maxQueuedDays {
		return
	}
	if a.times == nil {
		a.times = map[chore]int64{}
	}
	a.times[job], a.earliest = at, min(a.earliest, at)
}

// due returns the chores whose time has come by now.
func (a *agenda) due(now int64) []chore {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now < a.earliest {
		return nil
	}
	var due []chore
	a.earliest = series.MaxTime
	for job, at := range a.times {
		if a.earliest = min(a.earliest, at); at <= now {
			due = append(due, job)
		}
	}
	return due
}

// take removes job, and reports false instead if it has been put off since it fell due.
func (a *agenda) take(job chore, now int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.times[job] > now {
		return false
	}
	delete(a.times, job)
	return true
}
