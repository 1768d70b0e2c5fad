package ingest

import (
	"slices"
	"time"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/ingest/column"
)

const previewFeatures = 10

// FeaturePreview is what a dry run shows, so that a wrong time or place is seen before it is stored.
type FeaturePreview struct {
	Preview   []PreviewedFeature `json:"preview"`
	Columns   []string           `json:"columns"`
	Suggested *Suggested         `json:"suggested,omitempty"`
}

// PreviewedFeature is when and where a feature would be.
type PreviewedFeature struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time,omitzero"`
	Type      string    `json:"type"`
	Latitude  float64   `json:"latitude"`
	Longitude float64   `json:"longitude"`
}

// Suggested holds parameters that were not given, and seem to be meant.
type Suggested struct {
	Time []string `json:"time"`
}

func timeOf(f *feature.Feature) time.Time {
	t, _ := f.Value(feature.TimeName).(time.Time)
	return t
}

// newPreview takes the headers of a table, or nil to list the properties.
func newPreview(features []feature.Feature, headers []string) *FeaturePreview {
	p := &FeaturePreview{Preview: []PreviewedFeature{}, Columns: append([]string{}, headers...)}
	for _, f := range features[:min(len(features), previewFeatures)] {
		at := shape.Marker(f.Geometry)
		p.Preview = append(p.Preview, PreviewedFeature{f.ID, timeOf(&f), f.Geometry.Type().String(), at.Y, at.X})
	}
	met := map[string]bool{}
	for i := 0; headers == nil && i < len(features) && len(met) < maxProperties; i++ {
		for name := range features[i].Properties.All() {
			if !met[name] {
				met[name], p.Columns = true, append(p.Columns, name)
			}
		}
	}
	if names := suggestTime(features); names != nil {
		p.Suggested = &Suggested{names}
	}
	return p
}

// suggestTime returns the properties that seem to hold the time of points that have none. The date
// of a line or a polygon is more often that of its survey, and would hide it from most time ranges.
func suggestTime(features []feature.Feature) []string {
	if len(features) == 0 || slices.ContainsFunc(features, func(f feature.Feature) bool { return f.Timed || !f.Geometry.IsPoint() }) {
		return nil
	}
	kinds := map[column.Kind][]string{}
	for name, value := range features[0].Properties.All() {
		kind := column.KindOf(feature.Text(value))
		if kind.IsDate() || kind == column.TimeOfDay || kind == column.EpochNumber && (timeWord.MatchString(name) || plainTimeHeader.MatchString(name)) {
			kinds[kind] = append(kinds[kind], name)
		}
	}
	likeliest := func(names []string) string {
		return names[max(slices.IndexFunc(names, plainTimeHeader.MatchString), 0)]
	}
	switch instants := slices.Concat(kinds[column.DateTime], kinds[column.EpochNumber]); {
	case len(instants) > 0:
		return []string{likeliest(instants)}
	case len(kinds[column.Date]) > 0 && len(kinds[column.TimeOfDay]) > 0:
		return []string{likeliest(kinds[column.Date]), likeliest(kinds[column.TimeOfDay])}
	case len(kinds[column.Date]) > 0:
		return []string{likeliest(kinds[column.Date])}
	}
	return nil
}
