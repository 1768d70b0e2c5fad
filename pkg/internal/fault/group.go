package fault

import (
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// PanicError is a recovered panic. Its stack is for the log, not for users.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("internal error: %v", e.Value) }

// Guard calls f and returns its panic as an error. Every goroutine needs it,
// since one stray panic ends the process and all its data sources.
func Guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{value, debug.Stack()}
		}
	}()
	return f()
}

// Each calls do for every item, at most limit at a time and each under Guard.
// The first error cancels the other calls and is returned.
func Each[T any](ctx context.Context, limit int, items []T, do func(ctx context.Context, i int, item T) error) error {
	if len(items) == 1 {
		return Guard(func() error { return do(ctx, 0, items[0]) })
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return Guard(func() error { return do(ctx, i, item) })
		})
	}
	return group.Wait()
}
