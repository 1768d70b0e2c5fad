package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend/log"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const (
	choreTick   = 250 * time.Millisecond
	packTimeout = 10 * time.Minute
	// Longer than a write that timed out usually stays on its way.
	markAgainAfter = 15 * time.Second
	// A day that finds the queue full is offered again by the next read of it.
	maxQueuedDays = 250_000
)

// chores is the store's background work: packing quiet days, and marking those
// whose change failed. Nothing is lost with it: readers notice what is unpacked.
type chores struct {
	layout    *shared
	packAfter time.Duration

	toPack, toMark, toMarkAgain agenda

	cancel  context.CancelFunc
	running sync.WaitGroup
}

func startChores(layout *shared, packAfter time.Duration) *chores {
	ctx, cancel := context.WithCancel(context.Background())
	c := &chores{layout: layout, packAfter: packAfter, cancel: cancel}
	if layout.client.Writable() {
		c.running.Go(func() { c.work(ctx, &c.toPack, c.pack) })
		c.running.Go(func() { c.work(ctx, &c.toMark, c.mark) })
		c.running.Go(func() { c.work(ctx, &c.toMarkAgain, c.mark) })
	}
	return c
}

func (c *chores) stop() {
	c.cancel()
	c.running.Wait()
}

// changed puts off the packing of days until they are over and quiet.
func (c *chores) changed(name string, ds days) {
	if c.packAfter == series.Forever {
		return
	}
	now := series.Time(time.Now())
	for _, d := range ds {
		c.toPack.set(chore{name, d.From}, series.Shift(max(now, d.To), c.packAfter), true)
	}
}

// wanted notes days that a read found unpacked. Reads never put packing off.
func (c *chores) wanted(datapoint *Datapoint, ds days) {
	if c.packAfter == series.Forever {
		return
	}
	due := series.Time(time.Now().Add(c.packAfter))
	for _, d := range ds.within(datapoint.packable()) {
		c.toPack.set(chore{datapoint.Name, d.From}, due, false)
	}
}

// markAgain has days marked at once, and again when their change can no longer be on its way.
func (c *chores) markAgain(name string, ds days) {
	now := series.Time(time.Now())
	for _, d := range ds {
		c.toMark.set(chore{name, d.From}, now, true)
		c.toMarkAgain.set(chore{name, d.From}, series.Shift(now, markAgainAfter), true)
	}
}

// work does an agenda's chores as they fall due. One that fails is tried again later.
func (c *chores) work(ctx context.Context, a *agenda, do func(context.Context, chore) error) {
	ticker := time.NewTicker(choreTick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			var failure error
			var once sync.Once
			_ = fault.Each(ctx, packsSideBySide, a.due(series.Time(now)), func(ctx context.Context, _ int, job chore) error {
				if !a.take(job, series.Time(now)) {
					return nil
				}
				err := fault.Guard(func() error { return do(ctx, job) })
				if err != nil && !cassandra.IsMissing(err) {
					once.Do(func() { failure = err })
					a.set(job, series.Time(time.Now().Add(markAgainAfter)), false)
				}
				return nil
			})
			if failure != nil && !errors.Is(failure, context.Canceled) {
				log.DefaultLogger.Warn("Background work on the store failed, and will be tried again", "error", failure)
			}
		}
	}
}

func (c *chores) pack(ctx context.Context, job chore) error {
	ctx, cancel := context.WithTimeout(ctx, packTimeout)
	defer cancel()
	catalog, err := c.layout.catalog(ctx)
	if err != nil {
		return err
	}
	if d := catalog.datapoint(job.datapoint); d != nil && d.packable().Contains(job.day) {
		return c.layout.pack(ctx, d, dayAt(job.day).Range)
	}
	return nil
}

func (c *chores) mark(ctx context.Context, job chore) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	return c.layout.mark(ctx, job.datapoint, days{dayAt(job.day)})
}

// Backlog returns the number of finished days that wait to be packed.
func (s *Store) Backlog() int {
	if own, ok := s.layout.(*shared); ok {
		return len(own.chores.toPack.due(series.Time(time.Now().Add(own.chores.packAfter))))
	}
	return 0
}
