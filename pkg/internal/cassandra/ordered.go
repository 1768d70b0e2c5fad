package cassandra

import (
	"context"
	"sync"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
)

const (
	sideBySide = 4
	// Enough for one job's rows, as the store cuts them, of 30-second readings.
	pagesAhead = 20
	// aheadMemory is about what those pages take, once they are decoded.
	aheadMemory = pagesAhead * (512 << 10)
	// aheadShare ends reading ahead long before memory is short.
	aheadShare budget.Share = 1.0 / 4
)

// startedJob is one that is being read.
type startedJob[T any] struct {
	items chan T
	err   error // valid once items is closed
	ahead bool  // holds aheadMemory
}

// InOrder reads jobs side by side, and hands consume what they emit as if
// they had run one after the other. An item should be about a page of rows.
// Reading ahead never waits for memory, so a busy process reads job by job.
func InOrder[J, T any](ctx context.Context, jobs []J,
	read func(ctx context.Context, job J, emit func(T) error) error, consume func(T) error,
) error {
	if len(jobs) == 1 {
		return read(ctx, jobs[0], consume)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	var started []*startedJob[T]
	giveBack := func(j *startedJob[T]) {
		if j.ahead {
			budget.Release(ctx, aheadMemory)
		}
	}
	defer func() {
		cancel()
		running.Wait()
		for _, j := range started {
			giveBack(j)
		}
	}()

	start := func(job J) {
		j := &startedJob[T]{items: make(chan T)}
		if len(started) > 0 {
			j.items, j.ahead = make(chan T, pagesAhead), true
		}
		started = append(started, j)
		emit := func(item T) error {
			select {
			case j.items <- item:
				return nil
			case <-ctx.Done():
				return Explain(ctx.Err())
			}
		}
		running.Go(func() {
			defer close(j.items)
			j.err = fault.Guard(func() error { return read(ctx, job, emit) })
		})
	}

	for len(jobs) > 0 || len(started) > 0 {
		for len(jobs) > 0 && (len(started) == 0 || len(started) < sideBySide && aheadShare.TryReserve(ctx, aheadMemory)) {
			start(jobs[0])
			jobs = jobs[1:]
		}
		head := started[0]
		for item := range head.items {
			if err := consume(item); err != nil {
				return err
			}
		}
		if head.err != nil {
			return head.err
		}
		giveBack(head)
		started = started[1:]
	}
	return nil
}
