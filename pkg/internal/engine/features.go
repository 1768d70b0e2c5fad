package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// featureRun is a features query on its way to an answer.
type featureRun struct {
	*run
	shape
	featureModel
	layer  *geo.Layer
	chosen geo.Query
}

type featureModel struct {
	Layer     loose.String `json:"layer"`
	BBox      loose.String `json:"bbox"`
	Filter    loose.String `json:"filter"`
	Format    string       `json:"format"`
	Track     loose.String `json:"track"`
	Current   loose.Bool   `json:"current"`
	Property  loose.String `json:"property"`
	Precision loose.Int    `json:"precision"`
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
	f := &featureRun{run: r}
	if err := f.readModel(); err != nil {
		return nil, err
	}
	if f.layer, err = store.Layer(ctx, string(f.Layer)); fault.KindOf(err) == fault.NotFound {
		r.trace.Note(fmt.Sprintf("There is no layer %q.", f.Layer))
		return f.noData(), checkExpanded("layer", string(f.Layer))
	} else if err != nil {
		return nil, err
	}
	return featureFormats[f.Format](f, ctx)
}

func (f *featureRun) readModel() (err error) {
	if err := f.decode(&f.shape, &f.featureModel); err != nil {
		return err
	}
	if f.Format, err = oneOf("format", f.Format, "table", "tracks", "latest", "bins", "number", "series"); err != nil {
		return err
	}
	err = cmp.Or(checkExpanded("bbox", string(f.BBox)), checkExpanded("filter", string(f.Filter)), checkExpanded("track", string(f.Track)),
		checkExpanded("property", string(f.Property)), checkExpanded("by", strings.Join(f.By, " ")))
	switch {
	case err != nil:
		return err
	case f.TimeRange.To.Before(f.TimeRange.From):
		return fault.Invalid.Errorf("the time range ends before it starts")
	case f.Track == "" && (f.Format == "tracks" || f.Format == "latest" || bool(f.Current)):
		return fault.Invalid.Errorf("tracks, latest and current need track: the property that tells one vehicle from another")
	}
	f.chosen, err = geo.ParseQuery(string(f.BBox), string(f.Filter))
	f.chosen.Times = f.closed()
	return err
}

func (f *featureRun) noData() data.Frames {
	switch f.Format {
	case "number":
		return numberFrames(nil, "")
	case "series":
		return seriesFrames(nil, "")
	}
	return tableFrames()
}

func (f *featureRun) caller() geo.Caller { return geo.Caller{Clearance: f.Clearance, Now: f.Now} }

// each visits the features that the query chooses, in no order.
func (f *featureRun) each(ctx context.Context, visit func(*feature.Feature) error) error {
	if !f.Current {
		return f.Features.Read(ctx, f.caller(), f.layer, f.chosen, visit)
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
	err := f.Features.Read(ctx, f.caller(), f.layer, q, func(position *feature.Feature) error {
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
	value := position.Value(string(f.Track))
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

func (f *featureRun) measure() (*measure, error) {
	if len(f.Aggregate) == 0 {
		f.Aggregate, f.Property = loose.Strings{"count"}, ""
	}
	aggregates, err := f.aggregates()
	m := &measure{aggregates: aggregates, property: string(f.Property), onlyCounts: true}
	for _, a := range aggregates {
		m.ranked, m.onlyCounts = m.ranked || a.Ranked(), m.onlyCounts && a.Name == "count"
		switch {
		case a.NeedsOrder():
			return nil, fault.Invalid.Errorf("aggregate %s follows one series from reading to reading, so it is not for features", a.Name)
		case !m.onlyCounts && m.property == "":
			return nil, fault.Invalid.Errorf("aggregate %s needs property", a.Name)
		}
	}
	return m, err
}

// add puts a feature's number, if it has one, into a bag.
func (m *measure) add(bag *series.Bag, one *feature.Feature) {
	m.features++
	var value any = true
	if m.property != "" {
		value = one.Value(m.property)
	}
	if value == nil {
		return
	}
	m.values++
	if number, ok := feature.Number(value); ok || m.onlyCounts {
		bag.Add(series.Point{Time: one.Time, Value: number}, m.ranked)
	} else {
		m.others++
	}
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
