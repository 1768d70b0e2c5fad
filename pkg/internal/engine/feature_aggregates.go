package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo/feature"
	geoshape "zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

// binsPerView is the most cells that the default precision divides bbox into: 180 by 180, or so.
const binsPerView = 1 << 15

// bin is one geohash cell.
type bin struct {
	hash  string
	count int64
	bag   *series.Bag // nil if only features are counted
}

func (f *featureRun) bins(ctx context.Context) (data.Frames, error) {
	m := f.measure()
	precision := f.Precision
	if precision == 0 {
		precision = f.chosen.Area.Precision(min(binsPerView, f.MaxRows))
	} else if precision < 0 || precision > geoshape.MaxPrecision {
		return nil, fault.Invalid.Errorf("precision %d is outside 1 to %d", precision, geoshape.MaxPrecision)
	}
	bins, full := map[geoshape.Geohash]*bin{}, false
	err := f.each(ctx, func(one *feature.Feature) error {
		cell := geoshape.GeohashOf(geoshape.Marker(one.Geometry), precision)
		b := bins[cell]
		if b == nil && len(bins) == f.MaxRows { // reading goes on, so that the others are whole
			full = true
			return nil
		} else if b == nil {
			b = &bin{hash: cell.String()}
			if bins[cell] = b; m.property != "" {
				b.bag = &series.Bag{}
			}
		}
		if b.count++; b.bag != nil {
			m.add(b.bag, one)
		}
		return nil
	})
	if err == nil && full {
		err = eval.TooManyRows(ctx, f.q.Panel, "lower precision, or narrow bbox")
	}
	if err != nil || len(bins) == 0 {
		return f.noData(err)
	}
	f.report(m)
	return binFrames(bins, m), nil
}

func binFrames(bins map[geoshape.Geohash]*bin, m *measure) data.Frames {
	cells := slices.SortedFunc(maps.Keys(bins), func(a, b geoshape.Geohash) int { return strings.Compare(bins[a].hash, bins[b].hash) })
	column := func(name string, value func(geoshape.Geohash) float64) *data.Field {
		values := make([]float64, len(cells))
		for i, cell := range cells {
			values[i] = value(cell)
		}
		return frames.Numbers(name, values)
	}
	hashes := make([]string, len(cells))
	for i, cell := range cells {
		hashes[i] = bins[cell].hash
	}
	fields := []*data.Field{
		data.NewField("geohash", nil, hashes),
		column(feature.LatitudeName, func(cell geoshape.Geohash) float64 { return cell.Centre().Y }),
		column(feature.LongitudeName, func(cell geoshape.Geohash) float64 { return cell.Centre().X }),
		column("count", func(cell geoshape.Geohash) float64 { return float64(bins[cell].count) }),
	}
	for _, a := range m.aggregates {
		name := a.Name
		if name == "count" {
			name = "count of " + m.property
		}
		if m.property != "" {
			fields = append(fields, column(name, func(cell geoshape.Geohash) float64 { return bins[cell].bag.Value(a) }))
		}
	}
	return frames.Table(fields...)
}

// featureGroup is the features that share their values for the properties in by.
type featureGroup struct {
	labels series.Labels
	bag    series.Bag
	points []series.Point
}

// gather sorts the features into groups.
func (f *featureRun) gather(ctx context.Context, m *measure, add func(*featureGroup, *feature.Feature) error) (map[string]*featureGroup, error) {
	groups, labels := map[string]*featureGroup{}, series.Labels{}
	if len(f.By) == 0 { // a count of nothing is 0
		groups[""] = &featureGroup{labels: series.Labels{}}
	}
	err := f.each(ctx, func(one *feature.Feature) error {
		for _, name := range f.By {
			labels[name] = feature.Text(one.Value(name))
		}
		key := series.Key(labels)
		if groups[key] == nil {
			if err := budget.Reserve(ctx, 1024); err != nil {
				return err
			}
			groups[key] = &featureGroup{labels: maps.Clone(labels)}
		}
		return add(groups[key], one)
	})
	f.report(m)
	return groups, err
}

func (f *featureRun) number(ctx context.Context) (data.Frames, error) {
	m := f.measure()
	folded, err := f.fold(ctx, m)
	groups := map[string]*featureGroup{"": {}}
	if err == nil && folded == nil {
		groups, err = f.gather(ctx, m, func(g *featureGroup, one *feature.Feature) error { m.add(&g.bag, one); return nil })
	}
	if err != nil {
		return nil, err
	}
	var lines []eval.Line
	for _, g := range groups {
		for _, a := range m.aggregates {
			value, ok := folded[a.Name]
			if !ok {
				value = g.bag.Value(a)
			}
			l := eval.Line{Labels: g.labels, Name: cmp.Or(series.Name(g.labels), f.Layer), Points: series.Batch{Times: []int64{0}, Values: []float64{value}}}
			lines = append(lines, l.Aggregated(a, len(m.aggregates) > 1))
		}
	}
	lines, err = eval.FitLines(ctx, f.q.Panel, lines)
	return f.frames(eval.Result{Lines: lines, Numbers: true}, err)
}

// fold returns the aggregates by name if Cassandra could compute them all, or else nil.
func (f *featureRun) fold(ctx context.Context, m *measure) (map[string]float64, error) {
	values := map[string]float64{"count": 0, "sum": series.Null(), "min": series.Null(), "max": series.Null(), "mean": series.Null()}
	beyond := func(a series.Aggregate) bool { _, ok := values[a.Name]; return !ok }
	// Cassandra counts only numbers, where a lone count takes any value.
	if len(f.By) > 0 || f.Current || slices.ContainsFunc(m.aggregates, beyond) || m.onlyCounts && m.property != "" {
		return nil, nil
	}
	t, err := f.Engine.Features.Fold(ctx, f.caller(), f.layer, f.chosen, m.property)
	switch {
	case t == nil:
		return nil, err
	case t.Count == 0:
		return values, nil
	}
	return map[string]float64{"count": t.Count, "sum": t.Sum, "min": t.Min, "max": t.Max, "mean": t.Sum / t.Count}, nil
}

func (f *featureRun) windows(ctx context.Context) (_ data.Frames, err error) {
	if f.chosen.Times, err = eval.Span(f.q); err != nil {
		return nil, err
	}
	m := f.measure()
	groups, err := f.gather(ctx, m, func(g *featureGroup, one *feature.Feature) error {
		if !one.Timed {
			f.trace.Warn("Features without a time lie in no window, and are left out. The parameter time names it when they are posted.")
		} else if p, ok := m.point(one); ok {
			g.points = append(g.points, p)
			return budget.Reserve(ctx, 32)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	source := &series.Memory{}
	for _, g := range groups {
		slices.SortFunc(g.points, func(a, b series.Point) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Value, b.Value)) })
		source.Add(g.labels, g.points)
	}
	in := &eval.Input{Source: source}
	if len(f.By) == 0 {
		in.Name = f.Layer
	}
	return f.series(ctx, in)
}
