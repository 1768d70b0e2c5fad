package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// featureRun is a features query on its way to an answer.
type featureRun struct {
	*run
	*query.Features
	trace  *report.Collector
	layer  *geo.Layer
	chosen geo.Query
}

var featureFormats = map[string]func(*featureRun, context.Context) (data.Frames, error){
	"table":  (*featureRun).table,
	"tracks": (*featureRun).tracks,
	"latest": (*featureRun).lastPositions,
	"bins":   (*featureRun).bins,
	"number": (*featureRun).number,
	"series": (*featureRun).windows,
}

// FeatureStore returns the store's layers, or says why it has none.
func (e *Engine) FeatureStore() (*geo.Store, error) {
	if e.Features == nil {
		return nil, fault.Conflict.Errorf("a MOST keyspace has no place for map layers: that takes a data source with layout shared")
	}
	return e.Features, nil
}

func (r *run) listLayers(ctx context.Context) ([]string, error) {
	store, err := r.FeatureStore()
	if err != nil {
		return nil, err
	}
	layers, err := store.Layers(ctx)
	names := make([]string, len(layers))
	for i, layer := range layers {
		names[i] = layer.Name
	}
	return names, err
}

func (r *run) features(ctx context.Context) (data.Frames, error) {
	store, err := r.FeatureStore()
	if err != nil {
		return nil, err
	}
	f := &featureRun{run: r, Features: r.q.Features, trace: report.From(ctx)}
	if f.chosen, err = geo.ParseQuery(f.BBox, f.Filter); err != nil {
		return nil, err
	}
	f.chosen.Times = r.q.Closed()
	if f.layer, err = store.Layer(ctx, f.Layer); fault.KindOf(err) == fault.NotFound {
		f.trace.Note(fmt.Sprintf("There is no layer %q.", f.Layer))
		return f.noData(query.CheckExpanded("layer", f.Layer))
	} else if err != nil {
		return nil, err
	}
	return featureFormats[f.Format](f, ctx)
}

func (f *featureRun) noData(err error) (data.Frames, error) {
	if f.Format == "number" || f.Format == "series" {
		return f.frames(eval.Result{Numbers: f.Format == "number"}, err)
	}
	return frames.Table(), err
}

func (f *featureRun) caller() geo.Caller {
	return geo.Caller{Clearance: f.clearance, Now: time.Unix(0, f.q.Now)}
}

// each visits the features that the query chooses, in no order.
func (f *featureRun) each(ctx context.Context, visit func(*feature.Feature) error) error {
	if !f.Current {
		return f.Engine.Features.Read(ctx, f.caller(), f.layer, f.chosen, visit)
	}
	// Only all of a track's positions can tell that it has left the area.
	last, err := f.lastOfTracks(ctx, geo.During(f.chosen.Times))
	for _, position := range last {
		if err == nil && f.chosen.Matches(position) {
			err = visit(position)
		}
	}
	return err
}

// lastOfTracks returns the newest feature of each track.
func (f *featureRun) lastOfTracks(ctx context.Context, q geo.Query) ([]*feature.Feature, error) {
	last := map[string]*feature.Feature{}
	err := f.Engine.Features.Read(ctx, f.caller(), f.layer, q, func(position *feature.Feature) error {
		track, ok := f.trackOf(position)
		switch known := last[track]; {
		case !ok:
		case known == nil && len(last) == f.MaxRows:
			return fault.Invalid.Errorf("there are more than %d tracks (maxRows): shorten the range, or check track", f.MaxRows)
		case known == nil || cmp.Or(cmp.Compare(position.Time, known.Time), strings.Compare(position.ID, known.ID)) > 0:
			last[track] = position
		}
		return nil
	})
	return slices.Collect(maps.Values(last)), err
}

func (f *featureRun) trackOf(position *feature.Feature) (string, bool) {
	value := position.Value(f.Track)
	if value == nil {
		f.trace.Note(fmt.Sprintf("Features without a value for %q belong to no track, and are left out.", f.Track))
	}
	return feature.Text(value), value != nil
}

// measure is what a query computes from features.
type measure struct {
	aggregates []series.Aggregate
	property   string // empty to count features
	ranked     bool   // whether an aggregate needs every value
	onlyCounts bool

	features, values, others int // met so far; the last are values but not numbers
}

func (f *featureRun) measure() *measure {
	m := &measure{aggregates: f.Aggregates, property: f.Property, onlyCounts: true}
	for _, a := range f.Aggregates {
		m.ranked, m.onlyCounts = m.ranked || a.Ranked(), m.onlyCounts && a.Name == "count"
	}
	return m
}

// add puts a feature's number, if it has one, into a bag.
func (m *measure) add(bag *series.Bag, one *feature.Feature) {
	if p, ok := m.point(one); ok {
		bag.Add(p, m.ranked)
	}
}

func (m *measure) point(one *feature.Feature) (series.Point, bool) {
	m.features++
	var value any = true
	if m.property != "" {
		value = one.Value(m.property)
	}
	if value == nil {
		return series.Point{}, false
	}
	m.values++
	number, ok := feature.Number(value)
	if !ok && !m.onlyCounts {
		m.others++
	}
	return series.Point{Time: one.Time, Value: number}, ok || m.onlyCounts
}

// report tells the panel what the aggregates left out.
func (f *featureRun) report(m *measure) {
	if m.others > 0 {
		f.trace.Warn(fmt.Sprintf("The value of %q is not a number in %d of %d features, which are left out.", m.property, m.others, m.features))
	}
	if m.values == 0 && m.features > 0 {
		f.trace.Note(fmt.Sprintf("No feature here has a value for %q. Names are case-sensitive.", m.property))
	}
}
