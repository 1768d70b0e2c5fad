//go:build slow

package production

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

// The ways to interrupt a request.
const (
	killed       = "killed"
	cancelled    = "cancelled"
	disconnected = "disconnected"
)

// operation is a request on a datapoint, and the datapoint's rows before it and once it is through.
type operation struct {
	name          string
	before, after table
	send          func(ctx context.Context, caller host.Caller, datapoint string) error
}

// quarterHours gives about three in four quarter hours of monthEnds a value. None is 0, which stands for no reading.
func quarterHours(random *rand.Rand) table {
	rows := table{}
	for _, span := range monthEnds {
		for at := span.From; at.Before(span.To); at = at.Add(15 * time.Minute) {
			if random.IntN(4) > 0 {
				rows[at.UnixMilli()] = float64(1 + random.IntN(1000))
			}
		}
	}
	return rows
}

func operations(random *rand.Rand) []operation {
	all := quarterHours(random)
	corrected := table{}
	for at, value := range all {
		corrected[at] = value + 1
	}
	morning := allTime
	morning.To = monthEnds[0].From.Add(time.Duration(6+random.IntN(6)) * time.Hour)
	early := all.within(morning)
	write := func(rows table) func(context.Context, host.Caller, string) error {
		return func(ctx context.Context, caller host.Caller, datapoint string) error {
			return post(ctx, caller, datapoint, rows.readings())
		}
	}
	request := func(method, target string) func(context.Context, host.Caller, string) error {
		return func(ctx context.Context, caller host.Caller, datapoint string) error {
			_, err := caller.Send(ctx, method, target+datapoint, "", nil)
			return err
		}
	}
	// Those that take longest to settle come first.
	return []operation{
		{"delete", all, early, request(http.MethodDelete, fmt.Sprintf("readings?from=%d&to=%d&datapoint=", morning.To.UnixMilli()+1, year.To.UnixMilli()))},
		{"drop", all, nil, request(http.MethodDelete, "datapoints?name=")},
		{"write", early, all, write(all)},
		{"correction", all, corrected, write(corrected)},
		{"packing", all, all, request(http.MethodPost, "pack?datapoint=")},
	}
}

// interruptions is a store in which each interrupted request has a datapoint of its own.
type interruptions struct {
	t         *testing.T
	observer  host.Caller  // a process that is never interrupted
	survivors *host.Plugin // runs the data sources whose requests are cancelled or disconnected
	// keys has the storage key of each datapoint.
	keys map[string]string
}

// Each operation is interrupted after its first, second, third… change in Cassandra, until it gets through.
// Nothing is sent again.
func TestEveryViewAgreesWithTheRowsAfterAnyInterruption(t *testing.T) {
	t.Parallel()
	observer := launch(t, host.Options{}).Admin(onSharedNode(t, map[string]any{"packAfter": "5s"}))
	store := interruptions{t, observer, launch(t, host.Options{}), map[string]string{}}
	for _, op := range operations(rand.New(rand.NewPCG(1, 2))) {
		for _, how := range []string{killed, cancelled, disconnected} {
			changes := 0
			for store.interrupt(op, how, changes+1) {
				changes++
			}
			if t.Logf("%s: %s after each of %d changes", op.name, how, changes); changes < 3 {
				t.Errorf("the %s was hardly interrupted", op.name)
			}
		}
	}

	// Statements that were on their way have landed by now. What the requests left open is finished in the background,
	// after 80 to 90 seconds, and the views must agree all the while.
	unfinished := slices.Sorted(maps.Keys(store.keys))
	eventually(t, 4*time.Minute, func() error {
		if unfinished = slices.DeleteFunc(unfinished, store.finished); len(unfinished) == 0 {
			return nil
		}
		time.Sleep(5 * time.Second)
		return fmt.Errorf("%v are still read from their rows, or have left dropped rows behind", unfinished)
	})
}

func (s interruptions) finished(name string) bool {
	return s.verify(name) && (s.keys[name] == name || len(s.rows(name)) == 0)
}

// interrupt runs an operation on a packed datapoint, and reports whether it came to so many changes.
func (s interruptions) interrupt(op operation, how string, changes int) (interrupted bool) {
	t, name := s.t, fmt.Sprintf("%s-%s-%02d", op.name, how, changes)
	s.createPacked(name, op.before)
	if op.name == "packing" {
		// The packs that it replaces are outdated, and wrong.
		first := op.before.readings()[0]
		must(t, post(t.Context(), s.observer, name, []reading{{first.Time, -1}}))
		s.pack(name)
		must(t, post(t.Context(), s.observer, name, []reading{first}))
	}

	reached, resume := make(chan struct{}), make(chan struct{})
	defer close(resume)
	forward := startForward(t, func(changed bool) {
		if !changed {
			return
		}
		if changes--; changes == 0 {
			close(reached)
			<-resume
		}
	})
	plugin := s.survivors
	if how == killed {
		plugin = launch(t, host.Options{})
	}
	caller := plugin.Admin(writable(forward.address, map[string]any{
		"storeKeyspace": s.observer.Source.JSONData["storeKeyspace"], "discoverHosts": false, "packAfter": "off",
	}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	answered := make(chan error, 1)
	go func() { answered <- op.send(ctx, caller, name) }()

	var err error
	select {
	case err = <-answered:
		must(t, err)
	case <-reached:
		switch how {
		case killed:
			forward.down.Store(true)
			must(t, plugin.Process().Kill())
		case cancelled:
			cancel()
		case disconnected:
			forward.down.Store(true)
			defer forward.down.Store(false)
			forward.cut()
		}
		interrupted, err = true, <-answered
	}

	s.verify(name)
	rows := s.rows(name)
	if s.keys[name] != name {
		rows = nil
	}
	if err == nil && !maps.Equal(rows, op.after) {
		t.Fatalf("%s was acknowledged, and left %d rows of %d", name, len(rows), len(op.after))
	}
	for _, some := range []table{op.before, op.after, rows} {
		for at := range some {
			if rows[at] != op.before[at] && rows[at] != op.after[at] {
				t.Fatalf("%s has %v at %d, want %v or %v", name, rows[at], at, op.before[at], op.after[at])
			}
		}
	}
	return interrupted
}

func (s interruptions) pack(name string) {
	_, err := s.observer.Send(s.t.Context(), http.MethodPost, "pack?datapoint="+name, "", nil)
	must(s.t, err)
}

func (s interruptions) createPacked(name string, rows table) {
	must(s.t, post(s.t.Context(), s.observer, name, rows.readings()))
	s.pack(name)
	if s.keys[name] = name; !s.verify(name) {
		s.t.Fatalf("%s is not read from its packs", name)
	}
}

// verify checks a datapoint's views against its rows, and reports whether packs and the zero row gave them.
// If it has been dropped, it is made anew, and must then show none of its old readings.
func (s interruptions) verify(name string) (derived bool) {
	t := s.t
	rows := s.rows(s.keys[name])
	if _, exists := listed(t, s.observer, name)[name]; !exists {
		rows, s.keys[name] = table{monthEnds[0].From.UnixMilli(): -1}, name+"#2"
		must(t, post(t.Context(), s.observer, name, rows.readings()))
	}
	derived, err := agree(t.Context(), s.observer, name, rows)
	must(t, err)
	return derived
}

// rows reads a storage key's rows behind the plugin's back.
func (s interruptions) rows(key string) table {
	cql := fmt.Sprintf("SELECT ts, value FROM %s.readings WHERE datapoint = ? AND bucket IN (202401, 202402, 202404, 202405)", s.observer.Source.JSONData["storeKeyspace"])
	found := localcassandra.Session(s.t).Query(cql, key).Iter()
	rows := table{}
	for r := (reading{}); found.Scan(&r.Time, &r.Value); {
		rows[r.Time] = r.Value
	}
	must(s.t, found.Close())
	return rows
}
