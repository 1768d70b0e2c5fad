package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend/log"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

const (
	taskTick    = 250 * time.Millisecond
	taskTimeout = 10 * time.Minute
	// Longer than a write that timed out usually stays on its way.
	retryAfter = 15 * time.Second
	// Processes settle this much apart at most, so that usually only one does.
	settleSpread = 10 * time.Second
)

// tasks is the store's background work. No answer depends on it, so nothing is lost with the
// process: readers notice what is unpacked, open marks age, and the catalog says what is unsettled.
type tasks struct {
	layout    *shared
	packAfter time.Duration

	toPack, toMark             schedule // of periods
	toClose, toSettle, toReset schedule // of whole datapoints
}

func (t *tasks) start() {
	for s, do := range map[*schedule]func(context.Context, task) error{
		&t.toPack: t.pack, &t.toMark: t.mark, &t.toClose: t.close, &t.toSettle: t.settle, &t.toReset: t.reset,
	} {
		t.layout.background.run(func(ctx context.Context) { work(ctx, s, do) })
	}
}

func fromNow(d time.Duration) int64 { return series.Time(time.Now().Add(d)) }

// quiet returns packAfter and a random part of it, so that two servers seldom come to a day at once.
func (t *tasks) quiet() time.Duration { return t.packAfter + rand.N(min(t.packAfter, time.Hour)/4+1) }

// changed puts off the packing of days and their months until they are over and quiet.
func (t *tasks) changed(key string, days periods) {
	if t.packAfter == series.Forever {
		return
	}
	for _, p := range slices.Concat(days, days.months()) {
		t.toPack.set(task{key, p.Range}, series.Shift(max(fromNow(0), p.To), t.quiet()), true)
	}
}

// wanted notes days or months that a read found unpacked. Reads never put packing off.
func (t *tasks) wanted(d *Datapoint, ps periods) {
	if t.packAfter == series.Forever {
		return
	}
	for _, p := range ps {
		if d.canPack(p) {
			t.toPack.set(task{d.key, p.Range}, fromNow(t.quiet()), false)
		}
	}
}

// markWhenOver has days marked as they end. Writes to an unfinished day make
// no marks, and a server whose clock is far ahead could have packed it.
func (t *tasks) markWhenOver(key string, days periods) {
	for _, day := range days {
		t.toMark.set(task{key, day.Range}, day.To, false)
	}
}

// markAgain has days marked when a request that failed can no longer be on its way.
func (t *tasks) markAgain(key string, days periods) {
	for _, day := range days {
		t.toMark.set(task{key, day.Range}, max(fromNow(retryAfter), day.To), true)
	}
}

// failed follows a change that may have landed in part, or may yet land.
func (t *tasks) failed(key string, days periods) {
	t.markAgain(key, days)
	t.toReset.set(task{key: key}, fromNow(surelyOver), true)
}

func (t *tasks) closeSoon(key string) { t.toClose.set(task{key: key}, fromNow(linger), false) }

func (t *tasks) unsettled(d *Datapoint) {
	if t.layout.client.Writable() {
		t.settleLater(d.key, d.unsettled)
	}
}

func (t *tasks) settleLater(key string, changed cassandra.Stamp) {
	t.toSettle.set(task{key: key}, fromNow(surelyOver-changed.Age()+rand.N(settleSpread)), false)
}

// work does a schedule's tasks as they fall due. One that fails is tried again later.
func work(ctx context.Context, s *schedule, do func(context.Context, task) error) {
	ticker := time.NewTicker(taskTick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			if err := s.doDue(ctx, series.Time(now), do); err != nil && ctx.Err() == nil {
				log.DefaultLogger.Warn("Background work on the store failed, and will be tried again", "error", err)
			}
		}
	}
}

// datapoint returns the one that a task is for, or nil if it is gone or the store awaits its upgrade.
func (t *tasks) datapoint(ctx context.Context, job task) (*Datapoint, error) {
	if current, err := t.layout.keyspace.Current(ctx); !current {
		return nil, err
	}
	catalog, err := t.layout.entries.recent(ctx)
	if err != nil {
		return nil, err
	}
	return catalog.entry(job.key), nil
}

func (t *tasks) pack(ctx context.Context, job task) error {
	d, err := t.datapoint(ctx, job)
	p := period{Range: job.period}
	if d == nil || d.dropped || !d.canPack(p) {
		return err
	}
	if packed, err := t.layout.isPacked(ctx, d, p); packed || err != nil {
		return err
	}
	if err = t.layout.pack(ctx, d, p); errors.Is(err, errChanging) {
		t.toPack.set(job, fromNow(max(t.quiet(), time.Second)), false)
		return nil
	}
	return err
}

func (t *tasks) mark(ctx context.Context, job task) error {
	d, err := t.datapoint(ctx, job)
	if d != nil && !d.dropped {
		t.layout.markAgain(ctx, job.key, period{Range: job.period})
	}
	return err
}

func (t *tasks) close(ctx context.Context, job task) error {
	t.layout.closeMarks(ctx, linger, job.key)
	return nil
}

// closeLingering spares the next packer the wait for our open marks to age.
func (t *tasks) closeLingering() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var keys []string
	for _, job := range t.toClose.due(series.MaxTime) {
		keys = append(keys, job.key)
	}
	t.layout.closeMarks(ctx, 0, keys...)
}

// overByNow returns the stamp up to which all changes have ended.
func overByNow() cassandra.Stamp { return cassandra.Stamp(time.Now().Add(-surelyOver).UnixMicro()) }

func (t *tasks) settle(ctx context.Context, job task) error {
	// Afresh, since another process may have settled it.
	catalog, err := t.layout.catalog(ctx)
	if err != nil {
		return err
	}
	d, over := catalog.entry(job.key), overByNow()
	if d == nil || d.unsettled == 0 {
		return nil
	}
	if d.unsettled > over {
		t.settleLater(d.key, d.unsettled)
		if d.dropped {
			return nil
		}
	}
	return t.layout.settle(ctx, d, over)
}

func (t *tasks) reset(ctx context.Context, job task) error {
	d, err := t.datapoint(ctx, job)
	if d == nil || d.dropped {
		return err
	}
	return t.layout.resetZeroRow(ctx, d, overByNow())
}

// Backlog returns the number of finished days that wait to be packed.
func (s *Store) Backlog() int {
	own, ok := s.layout.(*shared)
	if !ok || own.tasks.packAfter == series.Forever {
		return 0
	}
	now := fromNow(0)
	return len(slices.DeleteFunc(own.tasks.toPack.due(series.MaxTime), func(job task) bool {
		return job.period.To > now || period{Range: job.period}.isMonth()
	}))
}
