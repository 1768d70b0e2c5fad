package selection

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// Readings returns the items' values as a series for each group. With Current, each
// window has a reading for every track: its last fix so far.
func (s *Selection) Readings(ctx context.Context, m Measure, grid series.Grid, now int64) (*series.Memory, error) {
	return s.gather(ctx, m, grid, now, func(_ series.Labels, points []series.Point, item Item, value float64) []series.Point {
		if item.Beyond {
			return points
		}
		return append(points, series.Point{Time: item.Time, Value: value})
	})
}

// Shares is Readings for a sum that Splits. A reading is the part of some steps or stays that lies in one window, while the gate is open.
func (s *Selection) Shares(ctx context.Context, m Measure, grid series.Grid, gates func(series.Labels) *series.Gate) (*series.Memory, error) {
	return s.gather(ctx, m, grid, 0, func(labels series.Labels, points []series.Point, item Item, value float64) []series.Point {
		span := series.Range{From: item.Span.From, To: max(item.Span.To, item.Span.From+1)}.Intersect(grid.Range)
		if span.Empty() {
			return points
		}
		for w := grid.Index(span.From); w < len(grid.Starts) && grid.Starts[w] < span.To; w++ {
			window := grid.Window(w)
			for _, open := range gates(labels).Open(window.Intersect(span)) {
				part := window.Intersect(open)
				share, _ := item.share(value, part)
				if last := len(points) - 1; last >= 0 && points[last].Time == part.From {
					points[last].Value += share
				} else {
					points = append(points, series.Point{Time: part.From, Value: share})
				}
			}
		}
		return points
	})
}

// Holds reports whether a series takes each track's last fix for every window.
func (s *Selection) Holds() bool { return s.Current && !s.yieldsStays() }

// An adder appends the readings that an item gives to those of its group.
type adder func(labels series.Labels, points []series.Point, item Item, value float64) []series.Point

func (s *Selection) gather(ctx context.Context, m Measure, grid series.Grid, now int64, add adder) (*series.Memory, error) {
	const pointBytes = 16
	s.Times = grid.Range
	v, groups, points, timeless := m.values(), newGrouping(m.By), map[*group][]series.Point{}, 0
	take := func(item Item) error {
		if !item.Timed {
			timeless++
			return nil
		}
		value, present := v.of(item)
		if item.Beyond && (!present || item.Span.From >= grid.Range.To) {
			return nil
		}
		g, err := groups.of(ctx, item)
		if err != nil || !present {
			return err
		}
		before := points[g]
		points[g] = add(g.labels, before, item, value)
		return budget.Reserve(ctx, (cap(points[g])-cap(before))*pointBytes)
	}
	var err error
	if s.Holds() {
		err = s.eachHeld(ctx, m.uses(), grid, now, take)
	} else {
		err = s.each(ctx, m.uses(), take)
	}
	if err != nil {
		return nil, err
	}
	if timeless > 0 {
		report.From(ctx).Warn(fmt.Sprintf("Features without a time lie in no window, and are left out: %d of %d. The parameter time names it when they are posted.", timeless, timeless+v.items))
	}
	var memory series.Memory
	for _, g := range groups.sorted() {
		// Features come in no order, so of several at one time the least is first.
		slices.SortFunc(points[g], func(a, b series.Point) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Value, b.Value)) })
		memory.Add(g.labels, points[g])
	}
	return &memory, s.finish(ctx, v)
}

// eachHeld is each with Current, for every window.
func (s *Selection) eachHeld(ctx context.Context, uses []string, grid series.Grid, now int64, visit func(Item) error) error {
	if err := s.prepare(uses); err != nil {
		return err
	}
	times := s.Times
	if s.needsSteps() {
		times = s.Around(s.Times)
	}
	defer s.report(ctx)
	return s.eachTrack(ctx, times, func(r *route) error { return r.held(grid, now, visit) })
}
