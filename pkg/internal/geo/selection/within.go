package selection

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

// Polygons are those of a layer, each with the properties that it gives to a point.
type Polygons struct {
	track.Polygons
	names map[string]bool
}

// ReadPolygons reads all the polygons of a layer, whatever their times.
func ReadPolygons(ctx context.Context, layer string, source Source) (*Polygons, error) {
	p, others := &Polygons{names: map[string]bool{withinPrefix + feature.IDName: true}}, 0
	err := source.Read(report.Without(ctx), During(series.Always), nil, func(f *feature.Feature) error {
		if f.Geometry.Dimension() < 2 {
			others++
			return nil
		}
		given := feature.Properties{}.Append(withinPrefix+feature.IDName, f.ID)
		for name, value := range f.Properties.All() {
			if name == feature.IDName {
				name = feature.Prefix + name
			}
			given, p.names[withinPrefix+name] = given.Append(withinPrefix+name, value), true
		}
		return p.Add(ctx, &feature.Feature{ID: f.ID, Geometry: f.Geometry, Properties: given})
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("within: %w", err)
	case p.Len() == 0:
		return nil, fault.Invalid.Errorf("within: the layer %q has no polygons; for the surroundings of a point, use S_DWITHIN in filter", layer)
	case others > 0:
		report.From(ctx).Note(fmt.Sprintf("Points and lines of the layer %q hold nothing, and within leaves them out: %d of %d.", layer, others, others+p.Len()))
	}
	return p, nil
}

func (p *Polygons) check(name string) error {
	if p.names[name] {
		return nil
	}
	known := slices.Sorted(maps.Keys(p.names))
	return fault.Invalid.Errorf("no polygon has a value for %.60q; there are %.400s", name, strings.Join(known, ", "))
}

// in returns an item as it is in one polygon.
func (p *Polygons) in(item Item, polygon int) Item {
	f := *item.Feature
	f.Properties = slices.Concat(p.Properties(polygon), f.Properties)
	item.Feature = &f
	return item
}

// chooseWithin visits an item for each polygon that it lies in, unless the answer could not tell
// two of them apart: a van in two depots that overlap is still one van.
func (s *Selection) chooseWithin(item Item, visit func(Item) error) error {
	var visited []int
	for _, polygon := range s.Within.Holding(shape.Marker(item.Geometry), nil) {
		if slices.ContainsFunc(visited, func(other int) bool { return s.alike(polygon, other) }) {
			continue
		}
		if inside := s.Within.in(item, polygon); !s.filterLate || s.Filter.Passes(inside.Feature) {
			if err := visit(inside); err != nil {
				return err
			}
			visited = append(visited, polygon)
		}
	}
	return nil
}

func (s *Selection) alike(a, b int) bool {
	return s.uses != nil && !slices.ContainsFunc(s.uses, func(name string) bool {
		return feature.Text(s.Within.Properties(a).Get(name)) != feature.Text(s.Within.Properties(b).Get(name))
	})
}
