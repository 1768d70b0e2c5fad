//go:build slow

package production

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

// racers are two processes on one store. The first goes through a forward, which starts the second's request.
type racers struct {
	processes [2]host.Caller
	// overtake runs once the first process has had so many more statements answered.
	statements atomic.Int64
	overtake   atomic.Pointer[func()]
}

func startRacers(t *testing.T) *racers {
	r, source := &racers{}, onSharedNode(t, map[string]any{"packAfter": "1s", "discoverHosts": false})
	forward := startForward(t, func(bool) {
		if r.statements.Add(-1) == 0 {
			(*r.overtake.Load())()
		}
	})
	r.processes = [2]host.Caller{launch(t, host.Options{}).Admin(host.NewDataSource(forward.address, source.JSONData)), launch(t, host.Options{}).Admin(source)}
	_, err := r.processes[1].Send(t.Context(), http.MethodPost, "setup", "", nil)
	must(t, err)
	return r
}

// race starts the second request after so many statements of the first, which waits for it for at most pause.
// It returns those that were acknowledged.
func (r *racers) race(t *testing.T, pair []action, statements int64, pause time.Duration) (acknowledged []action) {
	var second bool
	done := make(chan struct{})
	start := sync.OnceFunc(func() {
		go func() {
			defer close(done)
			second = pair[1].send(t, r.processes[1])
		}()
	})
	r.overtake.Store(new(func() {
		start()
		select {
		case <-done:
		case <-time.After(pause):
		}
	}))
	r.statements.Store(statements)
	if pair[0].send(t, r.processes[0]) {
		acknowledged = append(acknowledged, pair[0])
	}
	r.statements.Store(0)
	start()
	if <-done; second {
		acknowledged = append(acknowledged, pair[1])
	}
	return acknowledged
}

// After each pair of racing requests, both processes must show what the acknowledged ones give in one order or the other.
func TestTwoProcessesRaceAgainstAPlainModel(t *testing.T) {
	t.Parallel()
	racers, random, state := startRacers(t), rand.New(rand.NewPCG(5, 6)), model{}
	for round := range 150 {
		pair, statements := randomPair(random, state, round), 1+random.Int64N(7)
		acknowledged := racers.race(t, pair, statements, []time.Duration{0, time.Second, time.Second}[round%3])
		describe := fmt.Sprintf("round %d, %q overtaken after %d statements by %q", round, pair[0], statements, pair[1])

		outcome := state.after(acknowledged)
		if err := outcome.check(t, racers.processes[0]); err != nil {
			slices.Reverse(acknowledged)
			outcome = state.after(acknowledged)
			if otherErr := outcome.check(t, racers.processes[0]); otherErr != nil {
				t.Fatalf("%s, fits neither order:\n%v\n%v", describe, err, otherErr)
			}
		}
		state = outcome
		if err := state.check(t, racers.processes[1]); err != nil {
			t.Fatalf("%s: the processes disagree: %v", describe, err)
		}
		if keys := keysWithRows(t, racers.processes[1].Source); len(keys) > len(state) {
			t.Fatalf("%s: %d datapoints are left, and the rows of %v", describe, len(state), keys)
		}
	}
}

func keysWithRows(t *testing.T, source host.DataSource) []string {
	var keys []string
	rows := localcassandra.Session(t).Query(fmt.Sprintf("SELECT datapoint FROM %s.readings", source.JSONData["storeKeyspace"])).Iter()
	for key := ""; rows.Scan(&key); {
		keys = append(keys, key)
	}
	must(t, rows.Close())
	slices.Sort(keys)
	return slices.Compact(keys)
}
