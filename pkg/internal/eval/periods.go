package eval

import (
	"cmp"
	"context"
	"slices"

	"zerorow/pkg/internal/aggregate"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/series"
)

// period is one opening of a series' gate.
type period struct {
	stretch
	aggregates []Line // of its series, one for each of the query's
	window     int
}

const periodSize = 128

// periods lists the stretches in which while passed, with the aggregates of each.
func (e evaluation) periods(ctx context.Context, inputs []*Input) (Result, error) {
	span := e.shift(0).back(e.Range)
	shared, err := e.sharedGate(ctx, span)
	if err != nil {
		return Result{}, err
	}
	var found []period
	for _, in := range inputs {
		each, err := e.split(ctx, in, span)
		if err != nil {
			return Result{}, err
		}
		for i := 0; i < len(each) && len(found) <= e.MaxRows; i++ {
			more, err := e.periodsOf(ctx, each[i], span, shared)
			if err != nil {
				return Result{}, err
			}
			found = append(found, more...)
		}
	}
	slices.SortStableFunc(found, func(a, b period) int { return cmp.Compare(a.From, b.From) })
	if found, err = FitRows(ctx, e.Panel, found, "shorten the range"); err != nil {
		return Result{}, err
	}
	return e.periodTable(ctx, found)
}

func (e evaluation) periodsOf(ctx context.Context, in *Input, span series.Range, shared *series.Gate) ([]period, error) {
	known, err := in.Known(ctx)
	if err != nil {
		return nil, err
	}
	gates, err := e.gates(ctx, in, span, shared)
	if err != nil {
		return nil, err
	}
	openings := gates(known[0]).Open(span)
	if err := budget.Reserve(ctx, periodSize*len(openings)); err != nil {
		return nil, err
	}
	// Each period is a window, and so is the time between two.
	grid := series.Grid{Range: span}
	var periods []period
	for _, open := range openings {
		if open = open.Intersect(span); open.To-open.From > 1 { // else a reading that holds for no time
			periods = append(periods, period{stretch: stretch{open, known[0]}, window: len(grid.Starts)})
			grid.Starts = append(grid.Starts, open.From, open.To)
		}
	}
	if len(periods) == 0 {
		return nil, nil
	}
	last := len(grid.Starts) - 1
	grid = series.Grid{Starts: grid.Starts[:last], Range: series.Range{From: grid.Starts[0], To: grid.Starts[last]}}
	aggregates, err := e.periodAggregates(ctx, in, grid, gates)
	for i := range periods {
		periods[i].aggregates = aggregates
	}
	return periods, err
}

func (e evaluation) periodAggregates(ctx context.Context, in *Input, grid series.Grid, gates Gates) (ordered []Line, err error) {
	plain := *in
	plain.Texts = nil // so that duration is one column, and not one for each text
	lines, err := e.aggregate(ctx, &plain, grid, gates)
	if err != nil {
		return nil, err
	}
	for _, a := range e.Aggregates {
		l := lines[max(0, slices.IndexFunc(lines, func(l Line) bool { return l.Labels[aggregateLabel] == a.Name }))]
		if keepsText(a) {
			l.Texts = in.texts()
		}
		ordered = append(ordered, l)
	}
	return ordered, nil
}

func (e evaluation) periodTable(ctx context.Context, periods []period) (Result, error) {
	rows, seconds := make([]stretch, len(periods)), make([]float64, len(periods))
	for i, p := range periods {
		rows[i] = stretch{series.Range{From: e.shift(0).later(p.From), To: e.shift(0).later(p.To)}, p.labels}
		seconds[i] = series.Seconds(p.From, p.To)
	}
	taken := []string{"seconds"}
	for _, a := range e.Aggregates {
		taken = append(taken, a.Name)
	}
	times, labels, err := stretchColumns(ctx, rows, taken...)
	columns := slices.Concat(times, []Column{{"seconds", "s", seconds}}, labels)
	for i, a := range e.Aggregates {
		column := newColumnBuilder(a.Name, len(periods))
		for row, p := range periods {
			column.set(row, p.aggregates[i], p.aggregates[i].Points.Values[p.window])
		}
		columns = append(columns, column.finish())
	}
	return Result{Columns: columns}, err
}

// split returns an input for each series, since each has periods of its own. A
// source of several series is read into memory for that.
func (e evaluation) split(ctx context.Context, in *Input, span series.Range) ([]*Input, error) {
	if in.Name != "" {
		return []*Input{in}, nil
	}
	each := map[string]*Input{}
	err := aggregate.Copy(ctx, in.Source, e.planOf(in, series.Grid{Range: span}, e.Aggregates), func(labels series.Labels, points []series.Point) {
		one, memory := *in, &series.Memory{}
		memory.Add(labels, points)
		one.Source, one.Name, one.Newest = memory, series.Name(labels), nil
		each[series.Key(labels)] = &one
	})
	return sortedValues(each), err
}
