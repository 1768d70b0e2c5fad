// Package aggregate computes the windows of a source's series. It reads what
// series.Aggregator needs, inside the range and around it, within the memory
// budget, and reports what had to be assumed.
package aggregate

import (
	"context"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/meter"
	"zerorow/pkg/internal/series"
)

// About how much memory a series takes beside its columns, and a meter beside that.
const (
	seriesBytes = 1 << 10
	meterBytes  = 6 << 10
)

// copiedBytes is what Copy takes for a reading, with the room that a list grows by.
const copiedBytes = 32

// Source aggregates every series of source over plan.Grid, and hands each its
// filled columns: one for each of plan.Aggregates, with a value for every window.
// It includes the series that the source knows without reading, and those that
// only have readings outside the range, if the plan looks there.
//
// Gate may give a series a gate of its own, in place of plan.Gate. It may be nil,
// or give nil. The columns' memory is reserved until each returns.
func Source(ctx context.Context, source series.Source, plan series.Plan, gate func(series.Labels) *series.Gate,
	each func(labels series.Labels, columns [][]float64) error,
) error {
	if len(plan.Grid.Starts) == 0 {
		return nil
	}
	j := &job{source: source, plan: plan, gate: gate, byKey: map[string]*member{}}
	defer func() {
		for _, m := range j.members {
			m.release(ctx)
		}
	}()
	err := j.read(ctx, plan.LooksBack(), plan.LooksAhead(), func(m *member) (series.Reader, error) {
		err := j.start(ctx, m, nil)
		return series.Reader{Sink: m.aggregator, Summaries: m.aggregator}, err
	})
	if err == nil && plan.Judges() {
		err = j.readMissed(ctx)
	}
	if err != nil {
		return err
	}
	for _, m := range j.members {
		if err := j.finish(ctx, m); err != nil {
			return err
		}
		columns := m.aggregator.Finish()
		notify(ctx, plan, m.labels, m.aggregator.Assumptions())
		if err := each(m.labels, columns); err != nil {
			return err
		}
		m.release(ctx)
	}
	return nil
}

// Copy reads all that Source needs for any windows within plan.Grid.Range, and hands each
// every series' readings. Their memory stays reserved with ctx.
func Copy(ctx context.Context, source series.Source, plan series.Plan, each func(series.Labels, []series.Point)) error {
	j := &job{source: source, plan: plan, byKey: map[string]*member{}}
	inside := map[*member]*series.Batch{}
	err := j.read(ctx, true, true, func(m *member) (series.Reader, error) {
		inside[m] = &series.Batch{}
		return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
			inside[m].Extend(b)
			return m.reserve(ctx, copiedBytes*b.Len())
		})}, nil
	})
	if err != nil {
		return err
	}
	for _, m := range j.members {
		var points []series.Point
		for _, b := range []*series.Batch{&m.before.readings, inside[m], &m.after.readings} {
			for i := 0; b != nil && i < b.Len(); i++ {
				points = append(points, b.At(i))
			}
		}
		delete(inside, m)
		each(m.labels, points)
	}
	return nil
}

// job is one call of Source or Copy.
type job struct {
	source series.Source
	plan   series.Plan
	gate   func(series.Labels) *series.Gate

	members []*member // in the order in which they were met
	byKey   map[string]*member
}

// member is one series.
type member struct {
	labels        series.Labels
	before, after margin
	opened        bool // by reading the range
	aggregator    *series.Aggregator
	reserved      int
}

func (m *member) reserve(ctx context.Context, bytes int) error {
	err := budget.Reserve(ctx, bytes)
	if err == nil {
		m.reserved += bytes
	}
	return err
}

func (m *member) release(ctx context.Context) {
	budget.Release(ctx, m.reserved)
	*m = member{}
}

// member finds a series, or adds it.
func (j *job) member(ctx context.Context, labels series.Labels) (*member, error) {
	k := series.Key(labels)
	if m := j.byKey[k]; m != nil {
		return m, nil
	}
	m := &member{labels: labels, after: margin{forward: true}}
	j.byKey[k], j.members = m, append(j.members, m)
	if j.plan.Judges() {
		return m, m.reserve(ctx, seriesBytes+meterBytes)
	}
	return m, m.reserve(ctx, seriesBytes)
}

// read finds every series: in the margins that are asked for, in the range, where open takes it, or without readings.
func (j *job) read(ctx context.Context, before, after bool, open func(*member) (series.Reader, error)) error {
	if before {
		if err := j.readMargins(ctx, false); err != nil {
			return err
		}
	}
	err := j.source.Read(ctx, j.plan.Grid.Range, func(labels series.Labels) (series.Reader, error) {
		m, err := j.member(ctx, labels)
		if err != nil {
			return series.Reader{}, err
		}
		m.opened = true
		return open(m)
	})
	if err == nil && after {
		err = j.readMargins(ctx, true)
	}
	if err != nil {
		return err
	}
	known, err := j.source.Known(ctx)
	for i := 0; err == nil && i < len(known); i++ {
		_, err = j.member(ctx, known[i])
	}
	return err
}

// start gives a series a new aggregator, and feeds it the readings before the range.
func (j *job) start(ctx context.Context, m *member, unsummarised []meter.Span) error {
	plan := j.plan
	if m.aggregator == nil {
		columns := len(plan.Aggregates)
		if plan.LooksAhead() {
			columns *= 2 // steps are added up in columns of their own
		}
		if err := m.reserve(ctx, 8*columns*len(plan.Grid.Starts)); err != nil {
			return err
		}
	}
	if j.gate != nil {
		if own := j.gate(m.labels); own != nil {
			plan.Gate = own
		}
	}
	m.aggregator = series.NewAggregator(plan)
	m.aggregator.Unsummarised = unsummarised
	m.aggregator.Reserve = func(bytes int) error { return m.reserve(ctx, bytes) }
	return m.aggregator.Add(m.before.readings)
}

// finish feeds a series what it still lacks.
func (j *job) finish(ctx context.Context, m *member) error {
	if m.aggregator == nil {
		if err := j.start(ctx, m, nil); err != nil {
			return err
		}
	}
	after := m.after.readings
	m.after.readings = series.Batch{}
	return m.aggregator.Add(after)
}

// readMissed reads the range again for meters with a fault just after a summary.
// Only then does it turn out that the readings behind the summary are needed.
func (j *job) readMissed(ctx context.Context) error {
	again := map[*member]bool{}
	for _, m := range j.members {
		if !m.opened {
			continue
		}
		after := m.after.readings
		if err := j.finish(ctx, m); err != nil {
			return err
		}
		if missed := m.aggregator.Missed(); len(missed) > 0 {
			again[m], m.after.readings = true, after
			if err := j.start(ctx, m, missed); err != nil {
				return err
			}
		}
	}
	if len(again) == 0 {
		return nil
	}
	return j.source.Read(ctx, j.plan.Grid.Range, func(labels series.Labels) (series.Reader, error) {
		if m := j.byKey[series.Key(labels)]; again[m] {
			return series.Reader{Sink: m.aggregator, Summaries: m.aggregator}, nil
		}
		return series.Reader{Sink: discard{}, Summaries: discard{}}, nil
	})
}

// discard takes a series that is not wanted, in its cheapest form.
type discard struct{}

func (discard) Add(series.Batch) error         { return nil }
func (discard) Summarisable(series.Range) bool { return true }
func (discard) Accepts([]series.Summary) bool  { return true }
func (discard) AddSummary(*series.Summary)     {}
