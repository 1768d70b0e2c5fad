package selection

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

// stayHas reports whether a name means something for a stop or a visit.
func (s *Selection) stayHas(name string) bool {
	return name == s.Track || name == Seconds || s.Within != nil && strings.HasPrefix(name, withinPrefix) ||
		s.Kind == Stops && (name == feature.LatitudeName || name == feature.LongitudeName)
}

// stays visits the track's stops or visits. A fix that the query leaves out ends one.
func (r *route) stays(visit func(Item) error) error {
	if r.Kind == Visits {
		var holders []int
		for v := range track.Visits(len(r.all), func(i int) []int { holders = r.holders(i, holders[:0]); return holders }) {
			if err := r.stay(v.Stay, func(item Item) error { return visit(r.Within.in(item, v.Polygon)) }); err != nil {
				return err
			}
		}
		return nil
	}
	for start := 0; start < len(r.all); {
		end := start
		for end < len(r.all) && r.counts(end) {
			end++
		}
		for stop := range track.Stops(r.all[start:end], r.Radius, r.LongerThan) {
			if err := r.stay(track.Stay{First: start + stop.First, Last: start + stop.Last}, r.placing(start+stop.First, visit)); err != nil {
				return err
			}
		}
		start = end + 1
	}
	return nil
}

// counts reports whether the query chooses a fix.
func (r *route) counts(i int) bool {
	if r.Within != nil {
		return len(r.holders(i, nil)) > 0
	}
	return !r.all[i].LeftOut && (!r.filterLate || r.Filter.Passes(r.item(i).Feature))
}

// holders appends the polygons in which the query chooses a fix.
func (r *route) holders(i int, found []int) []int {
	if r.all[i].LeftOut {
		return found
	}
	if found = r.Within.Holding(r.all[i].At, found); len(found) == 0 || !r.filterLate {
		return found
	}
	item := r.item(i)
	return slices.DeleteFunc(found, func(polygon int) bool { return !r.Filter.Passes(r.Within.in(item, polygon).Feature) })
}

// placing returns a visitor that gives a stop the polygons of its first fix.
func (r *route) placing(first int, visit func(Item) error) func(Item) error {
	if r.Within == nil {
		return visit
	}
	return func(item Item) error {
		polygons := r.holders(first, nil)
		for i, polygon := range polygons {
			if !slices.ContainsFunc(polygons[:i], func(other int) bool { return r.alike(polygon, other) }) {
				if err := visit(r.Within.in(item, polygon)); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (r *route) stay(stay track.Stay, visit func(Item) error) error {
	if r.Current && stay.Last < len(r.all)-1 {
		return nil
	}
	span := series.Range{From: r.all[stay.First].Time, To: r.all[stay.Last].Time}
	f := &feature.Feature{ID: r.name, Time: span.From, Timed: true, Geometry: track.Centre(r.all[stay.First : stay.Last+1]).AsPoint().AsGeometry()}
	f.Properties = f.Properties.Append(Seconds, series.Seconds(span.From, span.To)).Append(r.Track, r.name)
	return visit(Item{Feature: f, Track: r.name, Span: span})
}
