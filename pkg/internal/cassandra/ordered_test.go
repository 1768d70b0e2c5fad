package cassandra

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"zerorow/pkg/internal/budget"
)

func countTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestInOrderKeepsTheOrderOfJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		err := InOrder(t.Context(), countTo(10), func(_ context.Context, job int, emit func(int) error) error {
			time.Sleep(time.Duration(10-job) * time.Second) // later jobs are done sooner
			return errors.Join(emit(2*job), emit(2*job+1))
		}, func(item int) error {
			got = append(got, item)
			return nil
		})
		if err != nil || !slices.Equal(got, countTo(20)) {
			t.Error(err, got)
		}
	})
}

func TestReadingAheadIsWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const readers, jobsAhead = 50, 12
		memory := budget.New(int(jobsAhead*aheadMemory/aheadShare), 0, 0)
		errStop := errors.New("stop")
		var emitted atomic.Int64
		endless := func(_ context.Context, _ int, emit func(int) error) error {
			for {
				if err := emit(0); err != nil {
					return err
				}
				emitted.Add(1)
			}
		}
		stop := make(chan struct{})
		for range readers {
			go func() {
				ctx, _ := memory.Open(t.Context())
				if err := InOrder(ctx, countTo(10), endless, func(int) error { <-stop; return errStop }); !errors.Is(err, errStop) {
					t.Error(err)
				}
			}()
		}
		synctest.Wait()
		if got, want := emitted.Load(), int64(readers+jobsAhead*pagesAhead); got != want {
			t.Errorf("%d pages are held for stalled readers, want %d", got, want)
		}
		close(stop)
		synctest.Wait()
		if ctx, _ := memory.Open(t.Context()); !aheadShare.TryReserve(ctx, jobsAhead*aheadMemory) {
			t.Error("memory was not given back")
		}
	})
}
