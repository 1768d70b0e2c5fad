package eval

import (
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
)

// top holds only the best series so far. Of equals, the earlier one stays.
//
// A series with several aggregates or shifts is ranked by the first of each, and keeps the others.
func (e evaluation) top(index int, do query.Top, grid series.Grid, lines stream) stream {
	type ranked struct {
		Line
		score float64
	}
	first, aggregate := e.firstShown(grid), e.firstAggregate(index)
	return func(ctx context.Context, emit func(Line) error) error {
		ctx, release := budget.Scope(ctx)
		defer release()
		var best []ranked
		others := map[string][]Line{}
		err := lines(ctx, func(l Line) error {
			size := lineSize + 8*l.Points.Len()
			if l.shift > 0 || slices.Contains(l.added, aggregateLabel) && l.Labels[aggregateLabel] != aggregate {
				others[seriesKey(l)] = append(others[seriesKey(l)], l)
				return budget.Reserve(ctx, size)
			}
			score := reduce(do.Of, grid, l.Points.Values, first, len(grid.Starts))
			if do.Lowest {
				score = -score
			}
			place := sort.Search(len(best), func(i int) bool { return best[i].score < score })
			if series.IsNull(score) || place == do.Count {
				return nil
			}
			if len(best) == do.Count {
				best, size = best[:do.Count-1], 0
			}
			best = slices.Insert(best, place, ranked{l, score})
			return budget.Reserve(ctx, size)
		})
		for i := 0; i < len(best) && err == nil; i++ {
			err = emitAll(append([]Line{best[i].Line}, others[seriesKey(best[i].Line)]...), emit)
		}
		return err
	}
}

// seriesKey is the same for the lines that differ only in their aggregate and shift.
func seriesKey(l Line) string {
	labels := maps.Clone(l.Labels)
	for _, name := range l.added {
		if name == aggregateLabel || name == shiftLabel {
			delete(labels, name)
		}
	}
	return series.Key(labels)
}

// firstAggregate returns the label aggregate of the lines that have come to a step through the first of every list.
func (e evaluation) firstAggregate(step int) string {
	var names []string
	add := func(aggregates []series.Aggregate) {
		if len(aggregates) > 1 {
			names = append(names, aggregates[0].Name)
		}
	}
	add(e.Aggregates)
	for _, earlier := range e.Steps[:step] {
		switch do := earlier.Do.(type) {
		case query.Rewindow:
			add(do.Aggregates)
		case query.Moving:
			add(do.Aggregates)
		case query.Expr:
			if do.Pivot == aggregateLabel {
				names = nil
			}
		}
	}
	return strings.Join(names, " ")
}
