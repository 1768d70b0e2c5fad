package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo/feature"
	geoshape "zerorow/pkg/internal/geo/shape"
)

// featureRow is what a table shows of a feature.
type featureRow struct {
	track, id  string
	time       int64
	timed      bool
	at         geom.XY
	properties feature.Properties
}

// featureRows gathers rows within the limits, and learns their columns.
type featureRows struct {
	*featureRun
	ctx      context.Context
	rows     []featureRow
	bytes    int
	names    []string // of the properties
	types    map[string]data.FieldType
	timeless bool // whether any row is
}

var errRowsFull = errors.New("there is no room for more rows")

func (f *featureRun) newRows(ctx context.Context) *featureRows {
	return &featureRows{featureRun: f, ctx: ctx, types: map[string]data.FieldType{}}
}

func (t *featureRows) add(track string, one *feature.Feature) error {
	const remedy = "narrow the query, or use the format bins"
	for name, value := range one.Properties.All() {
		t.learn(name, value)
	}
	if len(t.rows) == t.MaxRows {
		return cmp.Or(eval.TooManyRows(t.ctx, t.q.Panel, remedy), errRowsFull)
	}
	size := 3*t.bytes + (len(t.rows)*len(t.types))*32
	t.bytes += len(one.Properties) + 128
	if err := budget.Reserve(t.lasting, 3*t.bytes+(len(t.rows)+1)*len(t.types)*32-size); err != nil {
		return err
	}
	properties := one.Properties
	if !one.Geometry.IsPoint() {
		properties = slices.Clone(properties) // or they would keep the whole blob
	}
	t.timeless = t.timeless || !one.Timed
	t.rows = append(t.rows, featureRow{track, one.ID, one.Time, one.Timed, geoshape.Marker(one.Geometry), properties})
	return nil
}

// learn settles a column's type. Lists, objects and a mixture of kinds are text.
func (t *featureRows) learn(name string, value any) {
	kind := data.FieldTypeNullableString
	switch value.(type) {
	case nil:
		kind = data.FieldTypeUnknown
	case float64:
		kind = data.FieldTypeNullableFloat64
	case bool:
		kind = data.FieldTypeNullableBool
	}
	if known := t.types[name]; known == data.FieldTypeUnknown {
		t.types[name] = kind
	} else if kind != data.FieldTypeUnknown && kind != known {
		t.types[name] = data.FieldTypeNullableString
	}
}

// finish sorts the rows after a read that ended with err, and returns a frame for each group of them.
func (t *featureRows) finish(err error, groups func([]featureRow) [][]featureRow) (data.Frames, error) {
	if err != nil && !errors.Is(err, errRowsFull) {
		return nil, err
	}
	if len(t.rows) == 0 {
		return t.noData(nil)
	}
	slices.SortFunc(t.rows, func(a, b featureRow) int {
		return cmp.Or(strings.Compare(a.track, b.track), cmp.Compare(a.time, b.time), strings.Compare(a.id, b.id))
	})
	t.names = slices.Sorted(maps.Keys(t.types))
	var all data.Frames
	for _, rows := range groups(t.rows) {
		all = append(all, t.frame(rows))
	}
	return all, nil
}

func oneGroup(rows []featureRow) [][]featureRow { return [][]featureRow{rows} }

func (t *featureRows) frame(rows []featureRow) *data.Frame {
	var fields []*data.Field
	column := func(name string, kind data.FieldType) *data.Field {
		field := data.NewFieldFromFieldType(kind, len(rows))
		field.Name, fields = name, append(fields, field)
		return field
	}
	timeType := data.FieldTypeTime
	if t.timeless {
		timeType = data.FieldTypeNullableTime
	}
	ids, times := column(feature.IDName, data.FieldTypeString), column(feature.TimeName, timeType)
	latitudes, longitudes := column(feature.LatitudeName, data.FieldTypeFloat64), column(feature.LongitudeName, data.FieldTypeFloat64)
	byName := make(map[string]*data.Field, len(t.names))
	for _, name := range t.names {
		byName[name] = column(columnName(name), cmp.Or(t.types[name], data.FieldTypeNullableString))
	}
	for i, row := range rows {
		ids.Set(i, row.id)
		latitudes.Set(i, row.at.Y)
		longitudes.Set(i, row.at.X)
		if row.timed {
			times.SetConcrete(i, time.Unix(0, row.time).UTC())
		}
		for name, value := range row.properties.All() {
			if field := byName[name]; value != nil && field.Type() == data.FieldTypeNullableString {
				field.SetConcrete(i, feature.Text(value))
			} else if value != nil {
				field.SetConcrete(i, value)
			}
		}
	}
	frame := frames.Table(fields...)[0]
	frame.Name = t.Layer
	if t.Format == "tracks" {
		frame.Name = rows[0].track
	}
	return frame
}

// takenNames are the table's own columns, and what else Geomap would take for a position.
var takenNames = []string{feature.IDName, feature.TimeName, feature.LatitudeName, feature.LongitudeName, "lat", "lng", "lon"}

func columnName(property string) string {
	if slices.Contains(takenNames, strings.ToLower(property)) || strings.HasPrefix(property, feature.Prefix) || property == "" {
		return feature.Prefix + property
	}
	return property
}

func (f *featureRun) table(ctx context.Context) (data.Frames, error) {
	t := f.newRows(ctx)
	return t.finish(f.each(ctx, func(one *feature.Feature) error { return t.add("", one) }), oneGroup)
}

// tracks gives each its own frame, since Geomap joins all the rows of one into a line.
func (f *featureRun) tracks(ctx context.Context) (data.Frames, error) {
	t, met := f.newRows(ctx), map[string]bool{}
	err := f.each(ctx, func(one *feature.Feature) error {
		track, ok := f.trackOf(one)
		switch {
		case !ok:
			return nil
		case !met[track] && len(met) == f.MaxSeries:
			return eval.TooManySeries(ctx, f.q.Panel)
		}
		met[track] = true
		return t.add(track, one)
	})
	return t.finish(err, func(rows []featureRow) (groups [][]featureRow) {
		for start, end := 0, 1; start < len(rows); end++ {
			if end == len(rows) || rows[end].track != rows[start].track {
				groups, start = append(groups, rows[start:end]), end
			}
		}
		return groups
	})
}

func (f *featureRun) lastPositions(ctx context.Context) (data.Frames, error) {
	t := f.newRows(ctx)
	add := func(one *feature.Feature) error { return t.add(feature.Text(one.Value(f.Track)), one) }
	if f.Current {
		return t.finish(f.each(ctx, add), oneGroup)
	}
	last, err := f.lastOfTracks(ctx, f.chosen)
	for i := 0; i < len(last) && err == nil; i++ {
		err = add(last[i])
	}
	return t.finish(err, oneGroup)
}
