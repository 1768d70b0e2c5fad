package cassandra

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func countTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestReadInOrderKeepsTheOrderOfJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		err := ReadInOrder(t.Context(), NewClient(Config{}), countTo(10), func(_ context.Context, job int, emit func(int) error) error {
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

func TestReadingAheadIsBoundedForTheClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const readers = 50
		client, errStop := NewClient(Config{}), errors.New("stop")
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
				if err := ReadInOrder(t.Context(), client, countTo(10), endless, func(int) error { <-stop; return errStop }); !errors.Is(err, errStop) {
					t.Error(err)
				}
			}()
		}
		synctest.Wait()
		if got, want := emitted.Load(), int64(readers+maxReadAhead*pagesAhead); got != want {
			t.Errorf("%d pages are held for stalled readers, want %d", got, want)
		}
		close(stop)
		synctest.Wait()
		if !client.readAhead.TryAcquire(maxReadAhead) {
			t.Error("a slot was not given back")
		}
	})
}
