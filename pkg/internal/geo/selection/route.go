package selection

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

// route is all the fixes of one track, in time order, with those that the query leaves out.
type route struct {
	*Selection
	name  string
	all   []track.Fix
	steps bool // whether items get their properties
}

// eachTrack reads every fix of some times, wherever it is, and then visits the tracks in turn.
func (s *Selection) eachTrack(ctx context.Context, times series.Range, visit func(*route) error) error {
	narrow, kept := s.narrowing(), slices.Clone(s.uses)
	if narrow.Times = times; s.filterLate {
		kept = append(kept, s.Filter.Names()...)
	}
	keepsID := s.uses == nil || s.Track == feature.IDName || slices.Contains(kept, feature.IDName)
	kept = slices.DeleteFunc(kept, func(name string) bool { return name == s.Track || s.isAdded(name) || feature.IsOwn(name) })

	var set track.Set
	var some feature.Properties
	err := s.readFixes(ctx, During(times), func(name string, f *feature.Feature) error {
		fix := track.Fix{Time: f.Time, At: shape.Marker(f.Geometry), Properties: f.Properties, LeftOut: !narrow.Matches(f)}
		if keepsID {
			fix.ID = f.ID
		}
		if s.uses != nil {
			some = some[:0]
			for _, name := range kept {
				some = some.Append(name, f.Value(name))
			}
			fix.Properties = some
		}
		return set.Add(ctx, name, fix)
	})
	if err != nil {
		return err
	}
	steps := s.needsSteps()
	return set.Drain(ctx, func(name string, fixes []track.Fix) error {
		return cmp.Or(ctx.Err(), visit(&route{s, name, fixes, steps}))
	})
}

// before returns the number of fixes before a time.
func (r *route) before(t int64) int {
	return sort.Search(len(r.all), func(i int) bool { return r.all[i].Time >= t })
}

// item makes a feature of a fix again.
func (r *route) item(i int) Item {
	const room = 96 // for the names and values that are added
	fix := r.all[i]
	item := Item{Track: r.name, Span: series.Range{From: fix.Time, To: fix.Time}}
	properties := make(feature.Properties, 0, room+len(r.name)+len(fix.Properties))
	if r.steps {
		if step, ok := track.StepTo(r.all, i, r.MaxGap); ok {
			item.Span.From, properties = step.From, properties.Append(StepMetres, step.Metres).Append(StepSeconds, step.Seconds())
			if kmh, ok := step.KMH(); ok {
				properties = properties.Append(StepKMH, kmh)
			}
		}
	}
	if r.uses != nil {
		properties = properties.Append(r.Track, r.name)
	}
	item.Feature = &feature.Feature{
		ID: fix.ID, Time: fix.Time, Timed: true, Geometry: fix.At.AsPoint().AsGeometry(), Properties: append(properties, fix.Properties...),
	}
	return item
}

// chooseFix visits a fix if the query chooses it.
func (r *route) chooseFix(i int, visit func(Item) error) error {
	if r.all[i].LeftOut {
		return nil
	}
	return r.choose(r.item(i), visit)
}

// fixes visits those of the range, and the one after it whose step reaches in.
func (r *route) fixes(visit func(Item) error) error {
	first, end := r.before(r.Times.From), r.before(r.Times.To)
	switch {
	case r.Current:
		first = max(first, end-1)
	case r.Kind == Latest:
		for end > first && (r.all[end-1].LeftOut || !r.chooses(r.item(end-1))) {
			end--
		}
		first = max(first, end-1)
	case end > 0 && end < len(r.all):
		end++
	}
	for i := first; i < end; i++ {
		if i > 0 && !r.all[i].LeftOut && !track.Near(r.all[i-1].Time, r.all[i].Time, r.MaxGap) {
			r.met.gap(r.name, r.all[i-1].Time)
		}
		err := r.chooseFix(i, func(item Item) error {
			item.Beyond = item.Time >= r.Times.To
			return visit(item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// held visits, for each window that has begun by now, the last fix before its end. The item takes a time in the window.
func (r *route) held(grid series.Grid, now int64, visit func(Item) error) error {
	first := r.before(grid.Range.From)
	if first == len(r.all) || r.all[first].Time >= grid.Range.To {
		return nil
	}
	for w := grid.Index(r.all[first].Time); w < len(grid.Starts) && grid.Starts[w] <= max(now, r.all[len(r.all)-1].Time); w++ {
		window := grid.Window(w)
		err := r.chooseFix(r.before(window.To)-1, func(item Item) error {
			item.Time = max(item.Time, window.From)
			return visit(item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
