package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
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
	m, err := f.measure()
	if err != nil {
		return nil, err
	}
	precision := int(f.Precision)
	if precision == 0 {
		precision = f.chosen.Area.Precision(min(binsPerView, f.MaxRows))
	} else if precision < 0 || precision > geoshape.MaxPrecision {
		return nil, fault.Invalid.Errorf("precision %d is outside 1 to %d", precision, geoshape.MaxPrecision)
	}
	bins, full := map[geoshape.Geohash]*bin{}, false
	err = f.each(ctx, func(one *feature.Feature) error {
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
		err = f.tooManyRows("lower precision, or narrow bbox")
	}
	if err != nil || len(bins) == 0 {
		return f.noData(), err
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
		return numberField(name, values)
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
	return tableFrames(fields...)
}

// featureGroup is the features that share their values for the properties in by.
type featureGroup struct {
	labels series.Labels
	bags   map[int]*series.Bag // by window
}

// gather sorts features into groups, of which there is room for some, and into windows.
func (f *featureRun) gather(ctx context.Context, m *measure, room int, window func(*feature.Feature) (int, bool)) ([]*featureGroup, error) {
	groups, full := map[string]*featureGroup{}, false
	if len(f.By) == 0 { // a count of nothing is 0
		groups[""] = &featureGroup{bags: map[int]*series.Bag{}}
	}
	labels := series.Labels{}
	err := f.each(ctx, func(one *feature.Feature) error {
		at, ok := window(one)
		if !ok {
			return nil
		}
		for _, name := range f.By {
			labels[name] = feature.Text(one.Value(name))
		}
		key := labelsKey(labels)
		g := groups[key]
		if g == nil && len(groups) >= room { // reading goes on, so that the others are whole
			full = true
			return nil
		} else if g == nil {
			g = &featureGroup{maps.Clone(labels), map[int]*series.Bag{}}
			groups[key] = g
		}
		if g.bags[at] == nil {
			g.bags[at] = &series.Bag{}
		}
		m.add(g.bags[at], one)
		return nil
	})
	if err == nil && full {
		err = f.overflow(room, "groups", "maxSeries and maxRows", "choose fewer properties in by, or a longer window")
	}
	f.report(m)
	return sortedValues(groups), err
}

// lines returns a line for each group and aggregate.
func (f *featureRun) lines(groups []*featureGroup, m *measure, points func(*featureGroup, series.Aggregate) series.Batch) ([]line, error) {
	if len(m.aggregates) > 1 && slices.Contains(f.By, aggregateLabel) {
		return nil, fault.Invalid.Errorf("the label aggregate is taken: write %saggregate in by", feature.Prefix)
	}
	var lines []line
	naming := aggregation{plan: series.Plan{Aggregates: m.aggregates}}
	for _, g := range groups {
		name := labelValues(g.labels)
		if len(f.By) == 0 {
			name = string(f.Layer)
		}
		for _, a := range m.aggregates {
			lines = append(lines, naming.named(line{labels: g.labels, name: name, points: points(g, a)}, a))
		}
	}
	c := canvas{run: f.run, remedy: "choose a longer window"}
	err := c.add(lines)
	return c.lines, err
}

func (f *featureRun) number(ctx context.Context) (data.Frames, error) {
	m, err := f.measure()
	if err != nil {
		return nil, err
	}
	folded, err := f.fold(ctx, m)
	if err != nil {
		return nil, err
	}
	groups := []*featureGroup{{}}
	if folded == nil {
		room := max(1, min(f.MaxSeries, f.MaxRows)/len(m.aggregates))
		if groups, err = f.gather(ctx, m, room, func(*feature.Feature) (int, bool) { return 0, true }); err != nil {
			return nil, err
		}
	}
	lines, err := f.lines(groups, m, func(g *featureGroup, a series.Aggregate) series.Batch {
		value, ok := folded[a.Name]
		if !ok {
			value = g.bags[0].Value(a)
		}
		return batchOf(series.Point{Value: value})
	})
	return numberFrames(lines, string(f.Alias)), err
}

// fold returns the aggregates by name if Cassandra could compute them all, or else nil.
func (f *featureRun) fold(ctx context.Context, m *measure) (map[string]float64, error) {
	values := map[string]float64{"count": 0, "sum": series.Null(), "min": series.Null(), "max": series.Null(), "mean": series.Null()}
	beyond := func(a series.Aggregate) bool { _, ok := values[a.Name]; return !ok }
	// Cassandra counts only numbers, where a lone count takes any value.
	if len(f.By) > 0 || bool(f.Current) || slices.ContainsFunc(m.aggregates, beyond) || m.onlyCounts && m.property != "" {
		return nil, nil
	}
	t, err := f.Features.Fold(ctx, f.caller(), f.layer, f.chosen, m.property)
	switch {
	case t == nil:
		return nil, err
	case t.Count == 0:
		return values, nil
	}
	return map[string]float64{"count": t.Count, "sum": t.Sum, "min": t.Min, "max": t.Max, "mean": t.Sum / t.Count}, nil
}

func (f *featureRun) windows(ctx context.Context) (data.Frames, error) {
	m, err := f.measure()
	if err != nil {
		return nil, err
	}
	plan, err := f.plan(&f.shape, 1)
	if err != nil || len(plan.Grid.Starts) == 0 {
		return f.noData(), err
	}
	f.chosen.Times = plan.Grid.Range
	room, timeless := max(1, min(f.MaxSeries, f.MaxRows/len(plan.Grid.Starts))/len(m.aggregates)), false
	groups, err := f.gather(ctx, m, room, func(one *feature.Feature) (int, bool) {
		timeless = timeless || !one.Timed
		return plan.Grid.Index(one.Time), one.Timed
	})
	if err != nil {
		return nil, err
	}
	if timeless {
		f.trace.Warn("Features without a time lie in no window, and are left out. The parameter time names it when they are posted.")
	}
	lines, err := f.lines(groups, m, func(g *featureGroup, a series.Aggregate) series.Batch { return plan.Points(plan.Column(a, g.bags)) })
	return seriesFrames(lines, string(f.Alias)), err
}
