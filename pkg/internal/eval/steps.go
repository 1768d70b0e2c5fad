package eval

import (
	"context"
	"strconv"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
)

// step applies step i to lines.
func (e evaluation) step(p plan, i int, lines stream) stream {
	step, windows, in, out := e.Steps[i], p.windows[i], p.grids[i], p.grids[i+1]
	switch do := step.Do.(type) {
	case query.Expr:
		return e.expr(step, do, windows.Size, in, lines)
	case query.Combine:
		return combine(step, do, in, lines)
	case query.Top:
		return e.top(i, do, in, lines)
	case query.Rewindow:
		return eachAggregate(lines, do.Aggregates, out, func(a series.Aggregate, values []float64) []float64 { return rewindow(a, in, out, values) })
	case query.Moving:
		return eachAggregate(lines, do.Aggregates, out, func(a series.Aggregate, values []float64) []float64 {
			return moving(a, do.Span, windows, in, out, values)
		})
	case query.Profile:
		return e.profile(do, in, lines)
	}
	return cumulative(e.firstShown(in), lines)
}

// firstShown returns the first window that is not there for a later moving step alone.
func (e evaluation) firstShown(grid series.Grid) int {
	if _, moves := firstOf[query.Moving](e.Steps); e.Windows.Edges == calendar.Whole && !moves {
		return 0
	}
	return max(0, grid.Index(e.Range.From))
}

func eachAggregate(lines stream, aggregates []series.Aggregate, out series.Grid, compute func(series.Aggregate, []float64) []float64) stream {
	return lines.each(func(_ context.Context, l Line, emit func(Line) error) error {
		for _, a := range aggregates {
			result := l.Aggregated(a, len(aggregates) > 1)
			result.Points = series.Batch{Times: out.Starts, Values: compute(a, l.Points.Values)}
			if err := emit(result); err != nil {
				return err
			}
		}
		return nil
	})
}

// reduce aggregates the values of the windows from one up to another.
func reduce(a series.Aggregate, grid series.Grid, values []float64, from, to int) float64 {
	var bag series.Bag
	for i := from; i < to; i++ {
		if !series.IsNull(values[i]) {
			bag.Add(series.Point{Time: grid.Window(i).From, Value: values[i]}, a.Ranked())
		}
	}
	return bag.Value(a)
}

func rewindow(a series.Aggregate, in, out series.Grid, values []float64) []float64 {
	result := make([]float64, len(out.Starts))
	for i := range result {
		window := out.Window(i)
		result[i] = reduce(a, in, values, in.Index(window.From), in.Index(window.To-1)+1)
	}
	return result
}

// cumulative passes over a null, and leaves it null.
func cumulative(first int, lines stream) stream {
	return lines.each(func(_ context.Context, l Line, emit func(Line) error) error {
		blank(l.Points.Values[:first])
		var total float64
		for i, value := range l.Points.Values {
			if !series.IsNull(value) {
				total += value
				l.Points.Values[i] = total
			}
		}
		return emit(l)
	})
}

// profileParts are what a profile can be by. Its windows must divide the unit.
var profileParts = map[string]struct {
	unit time.Duration
	of   func(time.Time) int
}{
	"hour":    {time.Hour, time.Time.Hour},
	"weekday": {24 * time.Hour, calendar.Weekday},
	"month":   {24 * time.Hour, func(t time.Time) int { return int(t.Month()) }},
}

// profile gives a line of one point for each series, aggregate and combination of hour, weekday and month.
func (e evaluation) profile(do query.Profile, grid series.Grid, lines stream) stream {
	var order [][3]int
	windows := map[[3]int][]int{}
	for i := range grid.Starts {
		wall, parts := time.Unix(0, grid.Window(i).From).In(e.Windows.Zone), [3]int{}
		for j, name := range do.Per {
			parts[j] = profileParts[name].of(wall)
		}
		if windows[parts] == nil {
			order = append(order, parts)
		}
		windows[parts] = append(windows[parts], i)
	}
	return lines.each(func(_ context.Context, l Line, emit func(Line) error) error {
		for _, a := range do.Aggregates {
			for _, parts := range order {
				var bag series.Bag
				for _, i := range windows[parts] {
					if value := l.Points.Values[i]; !series.IsNull(value) {
						bag.Add(series.Point{Time: grid.Window(i).From, Value: value}, a.Ranked())
					}
				}
				cell := l.Aggregated(a, len(do.Aggregates) > 1)
				for j, name := range do.Per {
					number := strconv.Itoa(parts[j])
					cell = cell.withLabel(name, number, name+" "+number)
				}
				cell.Points = batchOf(series.Point{Time: grid.Range.From, Value: bag.Value(a)})
				if err := emit(cell); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
