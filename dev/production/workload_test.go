//go:build slow && unix

package production

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"zerorow/dev/internal/host"
)

const writers = 4

var datapoints = []string{"east", "west"}

// workload writes and reads through two plugin processes, and remembers what was acknowledged.
// Both processes write both datapoints. Each writer has times of its own, which it also corrects.
type workload struct {
	mu       sync.Mutex
	callers  []host.Caller
	stored   map[string]table
	rounds   [writers]int
	failures []error
	slowest  time.Duration
}

func newWorkload(callers ...host.Caller) *workload {
	return &workload{callers: callers, stored: map[string]table{"east": {}, "west": {}}}
}

func (w *workload) caller(i int) host.Caller {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.callers[i%len(w.callers)]
}

func (w *workload) replace(i int, caller host.Caller) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.callers[i] = caller
}

func (w *workload) succeeded(err error) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.failures = append(w.failures, err)
	}
	return err == nil
}

func (w *workload) progress() [writers]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rounds
}

// acknowledged returns a datapoint's readings, oldest first.
func (w *workload) acknowledged(datapoint string) []reading {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stored[datapoint].readings()
}

// during keeps up the load around a fault, and returns the requests that failed.
func (w *workload) during(t *testing.T, fault func()) []error {
	t.Helper()
	w.failures, w.slowest = nil, 0
	func() {
		running, stop := context.WithCancel(t.Context())
		var group sync.WaitGroup
		defer group.Wait()
		defer stop()
		for writer := range writers {
			group.Go(func() {
				for running.Err() == nil {
					began := time.Now()
					w.round(t, writer)
					w.mu.Lock()
					w.slowest = max(w.slowest, time.Since(began))
					w.mu.Unlock()
					time.Sleep(50 * time.Millisecond) // leaves a returning node some processor time
				}
			})
		}
		w.awaitProgress(t)
		fault()
		w.awaitProgress(t)
	}()
	t.Logf("%v rounds so far; the slowest took %s", w.rounds, w.slowest.Round(time.Millisecond))
	return w.failures
}

func (w *workload) awaitProgress(t *testing.T) {
	t.Helper()
	before := w.progress()
	eventually(t, 2*time.Minute, func() error {
		for writer, rounds := range w.progress() {
			if rounds < before[writer]+5 {
				return fmt.Errorf("writer %d is stuck", writer)
			}
		}
		return nil
	})
}

// round writes on one of the days around two month ends, and reads through the other process.
func (w *workload) round(t *testing.T, writer int) {
	datapoint := datapoints[writer/2]
	random := rand.New(rand.NewPCG(uint64(writer), uint64(w.progress()[writer])))
	start := year.From.AddDate(0, 1+random.IntN(2), random.IntN(8)-4).UnixMilli()
	var batch []reading
	for _, slot := range random.Perm(96)[:10] {
		batch = append(batch, reading{start + int64(slot*day/96+writer), float64(random.IntN(1000))})
	}
	// As an agent would, it sends again until the write is acknowledged.
	for attempt := 0; !w.succeeded(post(t.Context(), w.caller(writer), datapoint, batch)); attempt++ {
		if attempt == 20 {
			t.Errorf("writer %d gave up", writer)
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	w.mu.Lock()
	for _, r := range batch {
		w.stored[datapoint][r.Time] = r.Value
	}
	w.rounds[writer]++
	w.mu.Unlock()

	earlier := w.acknowledged(datapoint)
	got, err := read(t.Context(), w.caller(writer+1), `{"datapoints": ["`+datapoint+`"]}`)
	if !w.succeeded(err) {
		return
	}
	byTime := func(a, b reading) int { return cmp.Compare(a.Time, b.Time) }
	if !slices.IsSortedFunc(got, byTime) {
		t.Errorf("%s was read out of order", datapoint)
	}
	for _, r := range earlier {
		i, found := slices.BinarySearchFunc(got, r, byTime)
		if own := r.Time%1000 == int64(writer); !found || own && got[i] != r {
			t.Errorf("%s: the acknowledged reading %v is missing or stale", datapoint, r)
			return
		}
	}
}

var daily = map[string]func(values []float64) float64{
	"count": func(values []float64) float64 { return float64(len(values)) },
	"min":   slices.Min[[]float64],
	"max":   slices.Max[[]float64],
	"first": func(values []float64) float64 { return values[0] },
	"last":  func(values []float64) float64 { return values[len(values)-1] },
	"sum": func(values []float64) (sum float64) {
		for _, value := range values {
			sum += value
		}
		return sum
	},
}

// verify compares rows, zero rows and aggregates with what was acknowledged, at once and again after packing.
func (w *workload) verify(t *testing.T) {
	t.Helper()
	w.compare(t)
	for _, datapoint := range datapoints {
		// The days that a killed process was writing wait 80 seconds for its marks to age.
		eventually(t, 3*time.Minute, func() error {
			frames, err := w.caller(0).Query(t.Context(), year.From, year.To, `{"datapoints": ["`+datapoint+`"], "aggregate": "sum", "window": "1d"}`)
			if err == nil && rowsReadFor(frames) != 0 {
				return errors.New(datapoint + " is not wholly packed")
			}
			return err
		})
	}
	w.compare(t)
}

func (w *workload) compare(t *testing.T) {
	t.Helper()
	for i, datapoint := range datapoints {
		caller, rows := w.caller(i), w.acknowledged(datapoint)
		must(t, expect(t.Context(), caller, `{"datapoints": ["`+datapoint+`"]}`, rows))
		must(t, expect(t.Context(), caller, `{"queryType": "latest", "datapoints": ["`+datapoint+`"]}`, rows[len(rows)-1:]))
		days := map[int64][]float64{}
		for _, r := range rows {
			days[r.Time/day*day] = append(days[r.Time/day*day], r.Value)
		}
		for name, aggregate := range daily {
			var want []reading
			for _, start := range slices.Sorted(maps.Keys(days)) {
				want = append(want, reading{start, aggregate(days[start])})
			}
			query := fmt.Sprintf(`{"datapoints": [%q], "aggregate": %q, "window": "1d", "fill": "none"}`, datapoint, name)
			must(t, expect(t.Context(), caller, query, want))
		}
	}
}
