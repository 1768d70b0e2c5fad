package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
)

// featureRun is a features query on its way to an answer.
type featureRun struct {
	*run
	format   string
	name     string // of the layer or the table
	measure  selection.Measure
	selected *selection.Selection
}

func (r *run) features(ctx context.Context) (data.Frames, error) {
	asked := r.q.Features
	f := &featureRun{run: r, format: asked.Format, measure: asked.Measure, selected: &selection.Selection{Choice: asked.Choice}}
	if found, err := f.open(ctx); err != nil || !found {
		return f.noData(err)
	}
	if asked.ByTrack {
		f.measure.By = []string{f.selected.Track}
	}
	switch {
	case r.q.Series != nil:
		return f.windows(ctx)
	case f.format == query.AsBins:
		return f.bins(ctx)
	case f.format == query.AsNumber:
		return f.number(ctx)
	}
	return f.rows(ctx)
}

// open gives the selection its source, its track and its polygons. It reports false if there is no such layer.
func (f *featureRun) open(ctx context.Context) (bool, error) {
	asked, s := f.q.Features, f.selected
	if f.q.Table != nil {
		source, err := f.openPositions(ctx)
		if err != nil {
			return false, err
		}
		f.name, s.Source, s.Track = f.q.Table.Name, source, cmp.Or(s.Track, source.onlyLabel())
	} else if source, err := f.openLayer(ctx, asked.Layer); err == nil {
		f.name, s.Source, s.Track = asked.Layer, source, cmp.Or(s.Track, source.layer.Track)
	} else if fault.KindOf(err) == fault.NotFound {
		report.From(ctx).Note(fmt.Sprintf("There is no layer %q.", asked.Layer))
		return false, query.CheckExpanded("layer", asked.Layer)
	} else {
		return false, err
	}
	if s.Track == "" && (s.Kind != selection.Features || s.Current || f.format == query.AsTracks) {
		return false, fault.Invalid.Errorf("tracks, latest, stops, visits and current need track: the property that tells one vehicle from another")
	}
	if asked.Within == "" {
		return true, nil
	}
	polygons, err := f.openLayer(ctx, asked.Within)
	if fault.KindOf(err) == fault.NotFound {
		return false, cmp.Or(query.CheckExpanded("within", asked.Within), fault.Invalid.Errorf("within: %w", err))
	} else if err == nil {
		s.Within, err = selection.ReadPolygons(ctx, asked.Within, polygons)
	}
	return true, err
}

func (f *featureRun) noData(err error) (data.Frames, error) {
	if err != nil || f.format == query.AsNumber || f.format == query.AsSeries {
		return f.frames(eval.Result{Numbers: f.format == query.AsNumber}, err)
	}
	return frames.Table(), nil
}

var errRowsFull = errors.New("there is no room for more rows")

// rows answers the formats that list features, stops or visits.
func (f *featureRun) rows(ctx context.Context) (data.Frames, error) {
	var rows frames.Features
	add := func(item selection.Item) error {
		if rows.Len() == f.MaxRows {
			return cmp.Or(eval.TooManyRows(ctx, f.q.Panel, "narrow the query, or use the format bins"), errRowsFull)
		}
		return rows.Add(f.lasting, item)
	}
	var err error
	if f.format == query.AsTracks {
		err = f.selected.Tracks(ctx, f.withinMaxSeries(ctx, add))
	} else {
		err = f.selected.Rows(ctx, add)
	}
	if err != nil && !errors.Is(err, errRowsFull) {
		return nil, err
	}
	switch {
	case rows.Len() == 0:
		return f.noData(nil)
	case f.format == query.AsVisits, f.format == query.AsStops:
		return rows.Stays(f.name, f.selected.Track, f.format == query.AsStops), nil
	case f.format == query.AsLatest:
		return rows.ByTrack(f.name), nil
	case f.format == query.AsTable:
		return rows.ByTime(f.name), nil
	}
	tracks := rows.Tracks()
	if len(tracks) > 1 {
		report.From(ctx).Note(fmt.Sprintf("Geomap draws only one of these %d tracks in a map layer. "+
			"Give each a query with a filter and a Route layer of its own, or draw them all as markers with the format table.", len(tracks)))
	}
	return tracks, nil
}

// withinMaxSeries passes on the items of the first maxSeries tracks.
func (f *featureRun) withinMaxSeries(ctx context.Context, add func(selection.Item) error) func(selection.Item) error {
	met := map[string]bool{}
	return func(item selection.Item) error {
		if !met[item.Track] && len(met) == f.MaxSeries {
			return eval.TooManySeries(ctx, f.q.Panel)
		}
		met[item.Track] = true
		return add(item)
	}
}
