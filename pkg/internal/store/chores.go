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
	choreTick    = 250 * time.Millisecond
	choreTimeout = 10 * time.Minute
	// Longer than a write that timed out usually stays on its way.
	retryAfter = 15 * time.Second
	// Processes settle this much apart at most, so that usually only one does.
	settleSpread = 10 * time.Second
)

// chores is the store's background work. No answer depends on it, so nothing is lost with the
// process: readers notice what is unpacked, open marks age, and the catalog says what is unsettled.
type chores struct {
	layout    *shared
	packAfter time.Duration

	toPack, toMark             agenda // of periods
	toClose, toSettle, toReset agenda // of whole datapoints
}

func (c *chores) start() {
	for a, do := range map[*agenda]func(context.Context, chore) error{
		&c.toPack: c.pack, &c.toMark: c.mark, &c.toClose: c.close, &c.toSettle: c.settle, &c.toReset: c.reset,
	} {
		c.layout.background.run(func(ctx context.Context) { work(ctx, a, do) })
	}
}

func fromNow(d time.Duration) int64 { return series.Time(time.Now().Add(d)) }

// quiet returns packAfter and a random part of it, so that two servers seldom come to a day at once.
func (c *chores) quiet() time.Duration { return c.packAfter + rand.N(min(c.packAfter, time.Hour)/4+1) }

// changed puts off the packing of days and their months until they are over and quiet.
func (c *chores) changed(key string, days periods) {
	if c.packAfter == series.Forever {
		return
	}
	for _, p := range slices.Concat(days, days.months()) {
		c.toPack.set(chore{key, p.Range}, series.Shift(max(fromNow(0), p.To), c.quiet()), true)
	}
}

// wanted notes days or months that a read found unpacked. Reads never put packing off.
func (c *chores) wanted(d *Datapoint, ps periods) {
	if c.packAfter == series.Forever {
		return
	}
	for _, p := range ps {
		if d.canPack(p) {
			c.toPack.set(chore{d.key, p.Range}, fromNow(c.quiet()), false)
		}
	}
}

// markWhenOver has days marked as they end. Writes to an unfinished day make
// no marks, and a server whose clock is far ahead could have packed it.
func (c *chores) markWhenOver(key string, days periods) {
	for _, day := range days {
		c.toMark.set(chore{key, day.Range}, day.To, false)
	}
}

// markAgain has days marked when a request that failed can no longer be on its way.
func (c *chores) markAgain(key string, days periods) {
	for _, day := range days {
		c.toMark.set(chore{key, day.Range}, max(fromNow(retryAfter), day.To), true)
	}
}

// failed follows a change that may have landed in part, or may yet land.
func (c *chores) failed(key string, days periods) {
	c.markAgain(key, days)
	c.toReset.set(chore{key: key}, fromNow(surelyOver), true)
}

func (c *chores) closeSoon(key string) { c.toClose.set(chore{key: key}, fromNow(linger), false) }

func (c *chores) unsettled(d *Datapoint) {
	if c.layout.client.Writable() {
		c.settleLater(d.key, d.unsettled)
	}
}

func (c *chores) settleLater(key string, changed cassandra.Stamp) {
	c.toSettle.set(chore{key: key}, fromNow(surelyOver-changed.Age()+rand.N(settleSpread)), false)
}

// work does an agenda's chores as they fall due. One that fails is tried again later.
func work(ctx context.Context, a *agenda, do func(context.Context, chore) error) {
	ticker := time.NewTicker(choreTick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			if err := a.doDue(ctx, series.Time(now), do); err != nil && ctx.Err() == nil {
				log.DefaultLogger.Warn("Background work on the store failed, and will be tried again", "error", err)
			}
		}
	}
}

// datapoint returns the one that a chore is for, or nil if it is gone or the store awaits its upgrade.
func (c *chores) datapoint(ctx context.Context, job chore) (*Datapoint, error) {
	if current, err := c.layout.keyspace.Current(ctx); !current {
		return nil, err
	}
	catalog, err := c.layout.entries.recent(ctx)
	if err != nil {
		return nil, err
	}
	return catalog.entry(job.key), nil
}

func (c *chores) pack(ctx context.Context, job chore) error {
	d, err := c.datapoint(ctx, job)
	p := period{Range: job.period}
	if d == nil || d.dropped || !d.canPack(p) {
		return err
	}
	if packed, err := c.layout.isPacked(ctx, d, p); packed || err != nil {
		return err
	}
	if err = c.layout.pack(ctx, d, p); errors.Is(err, errChanging) {
		c.toPack.set(job, fromNow(max(c.quiet(), time.Second)), false)
		return nil
	}
	return err
}

func (c *chores) mark(ctx context.Context, job chore) error {
	d, err := c.datapoint(ctx, job)
	if d != nil && !d.dropped {
		c.layout.markAgain(ctx, job.key, period{Range: job.period})
	}
	return err
}

func (c *chores) close(ctx context.Context, job chore) error {
	c.layout.closeMarks(ctx, linger, job.key)
	return nil
}

// closeLingering spares the next packer the wait for our open marks to age.
func (c *chores) closeLingering() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var keys []string
	for _, job := range c.toClose.due(series.MaxTime) {
		keys = append(keys, job.key)
	}
	c.layout.closeMarks(ctx, 0, keys...)
}

// overByNow returns the stamp up to which all changes have ended.
func overByNow() cassandra.Stamp { return cassandra.Stamp(time.Now().Add(-surelyOver).UnixMicro()) }

func (c *chores) settle(ctx context.Context, job chore) error {
	// Afresh, since another process may have settled it.
	catalog, err := c.layout.catalog(ctx)
	if err != nil {
		return err
	}
	d, over := catalog.entry(job.key), overByNow()
	if d == nil || d.unsettled == 0 {
		return nil
	}
	if d.unsettled > over {
		c.settleLater(d.key, d.unsettled)
		if d.dropped {
			return nil
		}
	}
	return c.layout.settle(ctx, d, over)
}

func (c *chores) reset(ctx context.Context, job chore) error {
	d, err := c.datapoint(ctx, job)
	if d == nil || d.dropped {
		return err
	}
	return c.layout.resetZeroRow(ctx, d, overByNow())
}

// Backlog returns the number of finished days that wait to be packed.
func (s *Store) Backlog() int {
	own, ok := s.layout.(*shared)
	if !ok || own.chores.packAfter == series.Forever {
		return 0
	}
	now := fromNow(0)
	return len(slices.DeleteFunc(own.chores.toPack.due(series.MaxTime), func(job chore) bool {
		return job.period.To > now || period{Range: job.period}.isMonth()
	}))
}
