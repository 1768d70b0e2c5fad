package selection

import (
	"fmt"

	"zerorow/pkg/internal/geo/cql2"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

// Query chooses features.
type Query struct {
	Area   shape.Area
	Times  series.Range // a feature without a time lies in every range
	Filter cql2.Filter
}

// During chooses all the features of some times.
func During(times series.Range) Query { return Query{Area: shape.Area{shape.World}, Times: times} }

// ParseQuery reads a bbox and a filter, either of which may be empty, into a query for all times.
func ParseQuery(bbox, filter string) (q Query, err error) {
	q.Times = series.Always
	if q.Area, err = shape.ParseArea(bbox); err != nil {
		return q, fmt.Errorf("bbox: %w", err)
	}
	q.Filter, err = cql2.Parse(filter)
	return q, err
}

// Matches reports whether q chooses f.
func (q Query) Matches(f *feature.Feature) bool {
	return (!f.Timed || q.Times.Contains(f.Time)) && q.Area.Meets(f.Geometry) && q.Filter.Passes(f)
}
