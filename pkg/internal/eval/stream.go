package eval

import (
	"context"
	"sync"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
)

// sideBySide is how many inputs one query reads at a time.
const sideBySide = 16

// A stream hands emit its lines one at a time, and stops at emit's first error.
// A line's memory is reserved only until emit returns.
type stream func(ctx context.Context, emit func(Line) error) error

// inOrder streams the lines of inputs in their order, reading up to limit of them side by side.
func inOrder(inputs []*Input, limit int, linesOf func(context.Context, *Input) ([]Line, error)) stream {
	type job struct {
		lines   []Line
		err     error
		ready   chan struct{}
		release func()
	}
	return func(ctx context.Context, emit func(Line) error) error {
		ctx, releaseAll := budget.Scope(ctx)
		defer releaseAll()
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		jobs := make([]*job, len(inputs))
		start := func(i int) {
			ctx, release := budget.Scope(ctx)
			j := &job{ready: make(chan struct{}), release: release}
			jobs[i] = j
			running.Go(func() {
				defer close(j.ready)
				j.err = fault.Guard(func() (err error) {
					j.lines, err = linesOf(ctx, inputs[i])
					sortLines(j.lines)
					return err
				})
			})
		}
		for next, i := 0, 0; i < len(inputs); i++ {
			for ; next < min(i+limit, len(inputs)); next++ {
				start(next)
			}
			j := jobs[i]
			if <-j.ready; j.err != nil {
				return j.err
			}
			if err := emitAll(j.lines, emit); err != nil {
				return err
			}
			j.release()
			jobs[i] = nil
		}
		return nil
	}
}

func emitAll(lines []Line, emit func(Line) error) error {
	for _, l := range lines {
		if err := emit(l); err != nil {
			return err
		}
	}
	return nil
}

// each returns a stream of what do emits for each line of s.
func (s stream) each(do func(ctx context.Context, l Line, emit func(Line) error) error) stream {
	return func(ctx context.Context, emit func(Line) error) error {
		return s(ctx, func(l Line) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, l, emit)
		})
	}
}

// all returns every line of s, and keeps their memory reserved.
func (s stream) all(ctx context.Context) (lines []Line, err error) {
	err = s(ctx, func(l Line) error {
		lines = append(lines, l)
		return budget.Reserve(ctx, lineSize+8*l.Points.Len())
	})
	return lines, err
}
