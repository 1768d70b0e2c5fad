package frames

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

// Features gathers the rows of a table of features, stops or visits, and learns their columns. The zero Features is empty.
type Features struct {
	rows     []featureRow
	types    map[string]data.FieldType // of the properties
	timeless bool                      // whether any row is
}

// featureRow is what a table shows of an item.
type featureRow struct {
	track, id  string
	time, end  int64
	timed      bool
	at         geom.XY
	properties feature.Properties
}

// Len returns the number of rows.
func (t *Features) Len() int { return len(t.rows) }

// Add takes in a row, and reserves the memory of its part of the frames.
func (t *Features) Add(ctx context.Context, item selection.Item) error {
	const rowSize, propertySize = 384, 32
	if t.types == nil {
		t.types = map[string]data.FieldType{}
	}
	cells := len(t.rows) * len(t.types)
	for name, value := range item.Properties.All() {
		t.learn(name, value)
	}
	cells = (len(t.rows)+1)*len(t.types) - cells // a new column has a cell in every row
	if err := budget.Reserve(ctx, rowSize+3*(len(item.ID)+len(item.Properties))+propertySize*cells); err != nil {
		return err
	}
	properties := item.Properties
	if !item.Geometry.IsPoint() {
		properties = slices.Clone(properties) // or they would keep the whole blob
	}
	t.timeless = t.timeless || !item.Timed
	t.rows = append(t.rows, featureRow{item.Track, item.ID, item.Time, item.Span.To, item.Timed, shape.Marker(item.Geometry), properties})
	return nil
}

// learn settles a column's type. Lists, objects and a mixture of kinds are text.
func (t *Features) learn(name string, value any) {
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

func byTime(a, b featureRow) int {
	return cmp.Or(cmp.Compare(a.time, b.time), strings.Compare(a.id, b.id))
}

func byTrack(a, b featureRow) int { return cmp.Or(strings.Compare(a.track, b.track), byTime(a, b)) }

// ByTime returns one frame, in time order.
func (t *Features) ByTime(name string) data.Frames {
	slices.SortStableFunc(t.rows, byTime)
	return data.Frames{t.frame(name, t.rows)}
}

// ByTrack returns one frame, in the order of the tracks.
func (t *Features) ByTrack(name string) data.Frames {
	slices.SortStableFunc(t.rows, byTrack)
	return data.Frames{t.frame(name, t.rows)}
}

// Tracks gives each its own frame, since Geomap joins all the rows of one into a line.
func (t *Features) Tracks() (all data.Frames) {
	slices.SortStableFunc(t.rows, byTrack)
	for start, end := 0, 1; start < len(t.rows); end++ {
		if end == len(t.rows) || t.rows[end].track != t.rows[start].track {
			all, start = append(all, t.frame(t.rows[start].track, t.rows[start:end])), end
		}
	}
	return all
}

// Stays returns one frame of stops or visits, in time order. Those that are placed show their position.
func (t *Features) Stays(name, track string, placed bool) data.Frames {
	slices.SortStableFunc(t.rows, byTime)
	trackColumn := track
	if track == "timeEnd" || track == selection.Seconds {
		trackColumn = feature.Prefix + track
	}
	fields := []*data.Field{
		Times(feature.TimeName, columnOf(t.rows, func(r featureRow) int64 { return r.time })),
		Times("timeEnd", columnOf(t.rows, func(r featureRow) int64 { return r.end })),
		Numbers(selection.Seconds, columnOf(t.rows, func(r featureRow) float64 { return series.Seconds(r.time, r.end) })).SetConfig(&data.FieldConfig{Unit: "s"}),
		data.NewField(trackColumn, nil, columnOf(t.rows, func(r featureRow) string { return r.track })),
	}
	if placed {
		fields = append(fields, positions(t.rows)...)
	}
	delete(t.types, selection.Seconds)
	delete(t.types, track)
	frames := Table(append(fields, t.properties(t.rows)...)...)
	frames[0].Name = name
	return frames
}

func (t *Features) frame(name string, rows []featureRow) *data.Frame {
	times := Times(feature.TimeName, columnOf(rows, func(r featureRow) int64 { return r.time }))
	if t.timeless {
		times = data.NewField(feature.TimeName, nil, columnOf(rows, func(r featureRow) *time.Time {
			if !r.timed {
				return nil
			}
			return new(time.Unix(0, r.time).UTC())
		}))
	}
	ids := data.NewField(feature.IDName, nil, columnOf(rows, func(r featureRow) string { return r.id }))
	frame := Table(slices.Concat([]*data.Field{ids, times}, positions(rows), t.properties(rows))...)[0]
	frame.Name = name
	return frame
}

func columnOf[R, T any](rows []R, cell func(R) T) []T {
	cells := make([]T, len(rows))
	for i, row := range rows {
		cells[i] = cell(row)
	}
	return cells
}

func positions(rows []featureRow) []*data.Field {
	return []*data.Field{
		Numbers(feature.LatitudeName, columnOf(rows, func(r featureRow) float64 { return r.at.Y })),
		Numbers(feature.LongitudeName, columnOf(rows, func(r featureRow) float64 { return r.at.X })),
	}
}

func (t *Features) properties(rows []featureRow) (fields []*data.Field) {
	byName := make(map[string]*data.Field, len(t.types))
	for _, name := range slices.Sorted(maps.Keys(t.types)) {
		field := data.NewFieldFromFieldType(cmp.Or(t.types[name], data.FieldTypeNullableString), len(rows))
		field.Name, byName[name], fields = propertyColumn(name), field, append(fields, field)
	}
	for i, row := range rows {
		for name, value := range row.properties.All() {
			switch field := byName[name]; {
			case field == nil, value == nil:
			case field.Type() == data.FieldTypeNullableString:
				field.SetConcrete(i, feature.Text(value))
			default:
				field.SetConcrete(i, value)
			}
		}
	}
	return fields
}

// takenNames are the table's own columns, and what else Geomap would take for a position.
var takenNames = []string{feature.IDName, feature.TimeName, feature.LatitudeName, feature.LongitudeName, "lat", "lng", "lon"}

func propertyColumn(property string) string {
	if slices.Contains(takenNames, strings.ToLower(property)) || strings.HasPrefix(property, feature.Prefix) || property == "" {
		return feature.Prefix + property
	}
	return property
}

// Bins returns a table with a row for each geohash cell.
func Bins(bins map[shape.Geohash]*selection.Tally, m selection.Measure) data.Frames {
	hashes := make(map[shape.Geohash]string, len(bins))
	for cell := range bins {
		hashes[cell] = cell.String()
	}
	cells := slices.SortedFunc(maps.Keys(bins), func(a, b shape.Geohash) int { return strings.Compare(hashes[a], hashes[b]) })
	fields := []*data.Field{
		data.NewField("geohash", nil, columnOf(cells, func(cell shape.Geohash) string { return hashes[cell] })),
		Numbers(feature.LatitudeName, columnOf(cells, func(cell shape.Geohash) float64 { return cell.Centre().Y })),
		Numbers(feature.LongitudeName, columnOf(cells, func(cell shape.Geohash) float64 { return cell.Centre().X })),
		Numbers("count", columnOf(cells, func(cell shape.Geohash) float64 { return float64(bins[cell].Items) })),
	}
	for i := 0; i < len(m.Aggregates) && m.Property != ""; i++ {
		a := m.Aggregates[i]
		name := a.Name
		if name == "count" {
			name = "count of " + m.Property
		}
		fields = append(fields, Numbers(name, columnOf(cells, func(cell shape.Geohash) float64 { return bins[cell].Value(a) })))
	}
	return Table(fields...)
}
