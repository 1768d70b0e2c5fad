package store

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend/log"
	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
)

// A change that the log missed, such as one from a backup or late from another data centre, is noticed this late.
const reloadAfter = 5 * time.Minute

// entries keeps the datapoints and zones tables, and a copy of them in memory.
//
// Every change leaves its process's mark in one small partition, and its keys in a
// log. A request reads the marks, and then only the entries that have changed. So a
// new visibility holds on every Grafana server from the next request on.
type entries struct {
	client     *cassandra.Client
	keyspace   *schema.Keyspace
	process    int64
	background *background
	// onUnsettled is told of each datapoint that is read with a change to settle.
	onUnsettled func(*Datapoint)

	saving *semaphore.Weighted // a process has one mark, and so one change under way

	copy, reloaded atomic.Pointer[snapshot]
	reloading      atomic.Bool

	mu       sync.Mutex
	next     *catalogCheck // nil while no request waits for one to begin
	checking bool
}

// snapshot is a catalog that has every change up to these marks.
type snapshot struct {
	*catalog
	marks           map[int64]mark // by process
	loaded, checked time.Time
}

// catalogCheck is one look for changes. It serves all the requests that came before it began.
type catalogCheck struct {
	done    chan struct{}
	catalog *catalog
	err     error
}

// current returns a catalog with every change that was answered before the call.
// The check runs on its own, so a long load is not lost when the request gives up.
func (e *entries) current(ctx context.Context) (*catalog, error) {
	e.mu.Lock()
	if e.next == nil {
		e.next = &catalogCheck{done: make(chan struct{})}
	}
	check := e.next
	if !e.checking {
		e.checking = true
		e.background.run(e.runChecks)
	}
	e.mu.Unlock()
	select {
	case <-check.done:
		return check.catalog, check.err
	case <-ctx.Done():
		return nil, cassandra.Explain(ctx.Err())
	}
}

// recent is current, but makes do with a check of the last second.
func (e *entries) recent(ctx context.Context) (*catalog, error) {
	if s := e.copy.Load(); s != nil && time.Since(s.checked) < time.Second {
		return s.catalog, nil
	}
	return e.current(ctx)
}

func (e *entries) runChecks(ctx context.Context) {
	var outage error
	for {
		e.mu.Lock()
		check := e.next
		e.next, e.checking = nil, check != nil
		e.mu.Unlock()
		if check == nil {
			return
		}
		// Requests that came during a failed check share its failure, or each would wait out two timeouts.
		if check.err, outage = outage, nil; check.err == nil {
			check.err = fault.Guard(func() (err error) {
				check.catalog, err = e.refresh(ctx)
				return err
			})
			e.mu.Lock()
			if e.next != nil && fault.KindOf(check.err) == fault.Unavailable {
				outage = check.err
			}
			e.mu.Unlock()
		}
		close(check.done)
	}
}

// refresh brings the copy up to date. Only one runs at a time.
func (e *entries) refresh(ctx context.Context) (c *catalog, err error) {
	err = cassandra.AwaitTable(ctx, func() (err error) {
		if c, err = e.refreshOnce(ctx); cassandra.IsMissing(err) {
			// The store may have been dropped, which the next try must know.
			_, failure := e.keyspace.State(ctx)
			return cmp.Or(failure, err)
		}
		return err
	})
	return c, err
}

func (e *entries) refreshOnce(ctx context.Context) (*catalog, error) {
	began := time.Now()
	if exists, err := e.keyspace.Exists(ctx); !exists {
		e.copy.Store(nil)
		return &catalog{}, err
	}
	next, err := e.caughtUp(ctx, began)
	if err != nil {
		return nil, err
	}
	e.copy.Store(next)
	if began.Sub(next.loaded) > reloadAfter && e.reloading.CompareAndSwap(false, true) {
		e.background.run(func(ctx context.Context) { e.reload(ctx, next.catalog) })
	}
	return next.catalog, nil
}

func (e *entries) caughtUp(ctx context.Context, now time.Time) (*snapshot, error) {
	old := e.copy.Load()
	if reloaded := e.reloaded.Swap(nil); reloaded != nil && old != nil {
		old = reloaded
	}
	if old == nil {
		return e.load(ctx, &catalog{})
	}
	marks, err := e.readMarks(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := e.changedSince(ctx, old, marks)
	if err != nil {
		return nil, err
	}
	if changed == nil {
		return e.load(ctx, old.catalog)
	}
	current, err := e.reread(ctx, old.catalog, changed)
	return &snapshot{current, marks, old.loaded, now}, err
}

// reload reads everything beside the requests, and leaves it for the next check to take up.
func (e *entries) reload(ctx context.Context, known *catalog) {
	defer e.reloading.Store(false)
	err := fault.Guard(func() error {
		loaded, err := e.load(ctx, known)
		if err == nil {
			e.reloaded.Store(loaded)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		log.DefaultLogger.Warn("Reloading the store's datapoints failed, and will be tried again", "error", err)
	}
}
