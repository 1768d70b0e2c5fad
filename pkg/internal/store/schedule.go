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
	maxTasks        = 250_000
	tasksSideBySide = 2
)

// task is something to do for one datapoint, or for one day or month of it.
type task struct {
	key    string
	period series.Range
}

// schedule holds tasks until they fall due.
type schedule struct {
	mu       sync.Mutex
	times    map[task]int64
	earliest int64 // no task is due before it, which spares most ticks a scan
}

// set gives job a time. One that it has already stays, unless move is set.
func (s *schedule) set(job task, at int64, move bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, queued := s.times[job]; queued && !move || !queued && len(s.times) >= maxTasks {
		return
	}
	if s.times == nil {
		s.times = map[task]int64{}
	}
	s.times[job], s.earliest = at, min(s.earliest, at)
}

// due returns the tasks whose time has come by now.
func (s *schedule) due(now int64) []task {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now < s.earliest {
		return nil
	}
	var due []task
	s.earliest = series.MaxTime
	for job, at := range s.times {
		if s.earliest = min(s.earliest, at); at <= now {
			due = append(due, job)
		}
	}
	return due
}

// take removes job, and reports false instead if it has been put off since it fell due.
func (s *schedule) take(job task, now int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.times[job] > now {
		return false
	}
	delete(s.times, job)
	return true
}

// doDue does the tasks that are due, in no order, and returns the first failure. Those that fail get a later time.
func (s *schedule) doDue(ctx context.Context, now int64, do func(context.Context, task) error) (failure error) {
	var once sync.Once
	_ = fault.Each(ctx, tasksSideBySide, s.due(now), func(ctx context.Context, _ int, job task) error {
		if !s.take(job, now) {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, taskTimeout)
		defer cancel()
		if err := fault.Guard(func() error { return do(ctx, job) }); err != nil && !cassandra.IsMissing(err) {
			once.Do(func() { failure = err })
			s.set(job, fromNow(retryAfter), false)
		}
		return nil
	})
	return failure
}
