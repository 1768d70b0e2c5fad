package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
)

// binsPerView is the most cells that the default precision divides bbox into: 180 by 180, or so.
const binsPerView = 1 << 15

func (f *featureRun) bins(ctx context.Context) (data.Frames, error) {
	precision := f.q.Features.Precision
	if precision == 0 {
		precision = f.selected.Area.Precision(min(binsPerView, f.MaxRows))
	} else if precision < 0 || precision > shape.MaxPrecision {
		return nil, fault.Invalid.Errorf("precision %d is outside 1 to %d", precision, shape.MaxPrecision)
	}
	f.measure.By = nil
	bins, full, err := selection.Tallies(ctx, f.selected, f.measure, f.MaxRows, func(item selection.Item) shape.Geohash {
		return shape.GeohashOf(shape.Marker(item.Geometry), precision)
	})
	if err == nil && full {
		err = eval.TooManyRows(ctx, f.q.Panel, "lower precision, or narrow bbox")
	}
	if err != nil || len(bins) == 0 {
		return f.noData(err)
	}
	return frames.Bins(bins, f.measure), nil
}

func (f *featureRun) number(ctx context.Context) (data.Frames, error) {
	var lines []eval.Line
	add := func(labels series.Labels, value func(series.Aggregate) float64) {
		for _, a := range f.measure.Aggregates {
			l := eval.Line{
				Labels: labels, Name: cmp.Or(series.Name(labels), f.name), Unit: f.selected.Unit(f.measure.Property),
				Points: series.Batch{Times: []int64{0}, Values: []float64{value(a)}},
			}
			lines = append(lines, l.Aggregated(a, len(f.measure.Aggregates) > 1))
		}
	}
	folded, err := f.fold(ctx)
	if folded != nil {
		add(series.Labels{}, func(a series.Aggregate) float64 { return folded[a.Name] })
	} else if err == nil {
		var groups []selection.Group
		groups, err = f.selected.Groups(ctx, f.measure)
		for _, g := range groups {
			add(g.Labels, g.Value)
		}
	}
	if err == nil {
		lines, err = eval.FitLines(ctx, f.q.Panel, lines)
	}
	return f.frames(eval.Result{Lines: lines, Numbers: true}, err)
}

// fold returns the aggregates by name if Cassandra could compute them all, or else nil.
func (f *featureRun) fold(ctx context.Context) (map[string]float64, error) {
	values := map[string]float64{"count": 0, "sum": series.Null(), "min": series.Null(), "max": series.Null(), "mean": series.Null()}
	beyond := func(a series.Aggregate) bool { _, ok := values[a.Name]; return !ok }
	s, m := f.selected, f.measure
	source, isLayer := s.Source.(*layerSource)
	plain := isLayer && s.Kind == selection.Features && !s.Current && s.Within == nil && !selection.IsAdded(m.Property)
	// Cassandra counts only numbers, where a lone count takes any value.
	if !plain || len(m.By) > 0 || slices.ContainsFunc(m.Aggregates, beyond) || m.OnlyCounts() && m.Property != "" {
		return nil, nil
	}
	t, err := source.store.Fold(ctx, source.caller, source.layer, s.Query, m.Property)
	switch {
	case t == nil:
		return nil, err
	case t.Count == 0:
		return values, nil
	}
	return map[string]float64{"count": t.Count, "sum": t.Sum, "min": t.Min, "max": t.Max, "mean": t.Sum / t.Count}, nil
}

// windows hands the features' values to the evaluator of readings.
func (f *featureRun) windows(ctx context.Context) (data.Frames, error) {
	in, err := f.input(ctx)
	if err != nil {
		return nil, err
	}
	result, err := eval.Series(ctx, f.q, f.catalog, []*eval.Input{in})
	result.Numbers = result.Numbers || f.format == query.AsNumber
	return f.frames(result, err)
}

func (f *featureRun) input(ctx context.Context) (*eval.Input, error) {
	s, m := f.selected, f.measure
	in := &eval.Input{Source: &series.Memory{}, Unit: s.Unit(m.Property)}
	if len(m.By) == 0 {
		in.Name = f.name
	}
	if s.Holds() || s.Splits(m.Property) {
		if slices.ContainsFunc(f.q.Series.While, func(c query.Condition) bool { return c.Timetable == nil && c.Datapoint == "" }) {
			return nil, fault.Invalid.Errorf("while cannot test the value of a step, a stay or a current position: use filter")
		}
		in.InWindows = f.inWindows()
		return in, nil
	}
	span, err := eval.Span(ctx, f.q)
	if slices.ContainsFunc(m.Aggregates, series.Aggregate.NeedsOrder) { // they join the readings across the range's ends
		span = s.Around(span)
	}
	if err == nil {
		in.Source, err = s.Readings(ctx, m, series.Grid{Starts: []int64{span.From}, Range: span}, f.q.Now)
	}
	return in, err
}

// inWindows returns the readings that depend on the windows. All aggregates but a sum that splits share one read.
func (f *featureRun) inWindows() func(context.Context, series.Aggregate, series.Grid, eval.Gates) (series.Source, error) {
	var readings *series.Memory
	var readFor series.Grid
	return func(ctx context.Context, a series.Aggregate, grid series.Grid, gates eval.Gates) (_ series.Source, err error) {
		if a.Name == "sum" && f.selected.Splits(f.measure.Property) {
			return f.selected.Shares(ctx, f.measure, grid, gates)
		}
		if readings == nil || grid.Range != readFor.Range || !slices.Equal(grid.Starts, readFor.Starts) {
			readings, err = f.selected.Readings(ctx, f.measure, grid, f.q.Now)
			readFor = grid
		}
		return readings, err
	}
}
