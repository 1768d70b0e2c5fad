package cassandra

import (
	"context"
	"sync"

	"zerorow/pkg/internal/fault"
)

const (
	sideBySide = 4
	// Enough for one job's rows, as the store cuts them, of 30-second readings.
	pagesAhead = 20
)

// lane is one job that is being read.
type lane[T any] struct {
	items    chan T
	err      error // valid once items is closed
	borrowed bool  // holds one of the client's read-ahead slots
}

// ReadInOrder reads jobs side by side, and hands consume what they emit as if
// they had run one after the other. An item should be about a page of rows.
// Reading ahead takes slots that all queries share and never waits for one, so
// memory is bounded for the data source, and a busy one reads job by job.
func ReadInOrder[J, T any](ctx context.Context, c *Client, jobs []J,
	read func(ctx context.Context, job J, emit func(T) error) error, consume func(T) error,
) error {
	if len(jobs) == 1 {
		return read(ctx, jobs[0], consume)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	var lanes []*lane[T]
	giveBack := func(l *lane[T]) {
		if l.borrowed {
			c.readAhead.Release(1)
		}
	}
	defer func() {
		cancel()
		running.Wait()
		for _, l := range lanes {
			giveBack(l)
		}
	}()

	start := func(job J) {
		l := &lane[T]{items: make(chan T)}
		if len(lanes) > 0 {
			l.items, l.borrowed = make(chan T, pagesAhead), true
		}
		lanes = append(lanes, l)
		emit := func(item T) error {
			select {
			case l.items <- item:
				return nil
			case <-ctx.Done():
				return Explain(ctx.Err())
			}
		}
		running.Go(func() {
			defer close(l.items)
			l.err = fault.Guard(func() error { return read(ctx, job, emit) })
		})
	}

	for len(jobs) > 0 || len(lanes) > 0 {
		for len(jobs) > 0 && (len(lanes) == 0 || len(lanes) < sideBySide && c.readAhead.TryAcquire(1)) {
			start(jobs[0])
			jobs = jobs[1:]
		}
		head := lanes[0]
		for item := range head.items {
			if err := consume(item); err != nil {
				return err
			}
		}
		if head.err != nil {
			return head.err
		}
		giveBack(head)
		lanes = lanes[1:]
	}
	return nil
}
