package store

import (
	"context"
	"sync"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const (
	// A day that finds the queue full is offered again by the next read of it.
	maxChores        = 250_000
	choresSideBySide = 2
)

// chore is something to do for one datapoint, or for one day or month of it.
type chore struct {
	key    string
	period series.Range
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
	if _, queued := a.times[job]; queued && !move || !queued && len(a.times) >= maxChores {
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

// doDue does the chores that are due, in no order, and returns the first failure. Those that fail get a later time.
func (a *agenda) doDue(ctx context.Context, now int64, do func(context.Context, chore) error) (failure error) {
	var once sync.Once
	_ = fault.Each(ctx, choresSideBySide, a.due(now), func(ctx context.Context, _ int, job chore) error {
		if !a.take(job, now) {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, choreTimeout)
		defer cancel()
		if err := fault.Guard(func() error { return do(ctx, job) }); err != nil && !cassandra.IsMissing(err) {
			once.Do(func() { failure = err })
			a.set(job, fromNow(retryAfter), false)
		}
		return nil
	})
	return failure
}
