// Package feature is a map feature, and the blob that it is stored as.
package feature

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/shape"
)

// Names that mean the feature's own members. A property of the same name is reached through Prefix.
const (
	IDName        = "id"
	TimeName      = "time"
	GeometryName  = "geom"
	LatitudeName  = "latitude"
	LongitudeName = "longitude"
	Prefix        = "properties."
)

// Feature is a geometry with properties.
type Feature struct {
	ID         string
	Time       int64 // nanoseconds since 1970, in whole milliseconds
	Timed      bool  // whether it has a Time
	Visibility string
	Geometry   geom.Geometry
	Properties Properties
}

// Value returns what a name means in a filter or a query: the id, the time as a time.Time,
// a coordinate of its marker, or a property. It is nil if the feature has no such thing.
func (f *Feature) Value(name string) any {
	switch {
	case name == IDName:
		return f.ID
	case name == TimeName && f.Timed:
		return time.Unix(0, f.Time).UTC()
	case name == LatitudeName:
		return shape.Marker(f.Geometry).Y
	case name == LongitudeName:
		return shape.Marker(f.Geometry).X
	}
	value := f.Properties.Get(name)
	if bare, prefixed := strings.CutPrefix(name, Prefix); value == nil && prefixed {
		return f.Properties.Get(bare)
	}
	return value
}

// IsOwn reports whether a name means one of a feature's own members.
func IsOwn(name string) bool {
	return name == IDName || name == TimeName || name == GeometryName || name == LatitudeName || name == LongitudeName
}

// Has reports whether a name means something for f, even if its value is null.
func (f *Feature) Has(name string) bool {
	return IsOwn(name) || f.Properties.Has(name) || f.Properties.Has(strings.TrimPrefix(name, Prefix))
}

// Size returns about how much memory f takes if its geometry is a point.
func (f *Feature) Size() int { return 256 + len(f.ID) + len(f.Visibility) + len(f.Properties) }

// Number returns a value as a number: itself, 1 or 0 for a boolean, or what a text spells in decimal.
func Number(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case bool:
		if value {
			return 1, true
		}
		return 0, true
	case string:
		if strings.Trim(value, "0123456789+-.eE") == "" {
			number, err := strconv.ParseFloat(value, 64)
			return number, err == nil
		}
	}
	return 0, false
}

// Text spells a value. Null is empty.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case json.RawMessage:
		return string(value)
	}
	return ""
}

// MarshalJSON writes GeoJSON, with the time and the label as members of their own.
func (f *Feature) MarshalJSON() ([]byte, error) {
	out := struct {
		Type       string         `json:"type"`
		ID         string         `json:"id"`
		Time       string         `json:"time,omitempty"`
		Visibility string         `json:"visibility,omitempty"`
		Geometry   geom.Geometry  `json:"geometry"`
		Properties map[string]any `json:"properties"`
	}{Type: "Feature", ID: f.ID, Visibility: f.Visibility, Geometry: f.Geometry, Properties: maps.Collect(f.Properties.All())}
	if f.Timed {
		out.Time = Text(f.Value(TimeName))
	}
	return json.Marshal(out)
}
