// Package selection answers a features query from any source of features. It adds
// what a feature alone cannot tell: the step that led to it, the polygons that it
// lies in, and the stops and visits that it is part of. It does no I/O.
package selection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

// A Source is a layer, or a table of positions.
type Source interface {
	// Read visits the features that q chooses, once each and in no order. They may lack the properties
	// that are not in names, unless that is nil. Calls to visit do not overlap, and it may keep what it is given.
	Read(ctx context.Context, q Query, names []string, visit func(*feature.Feature) error) error
	// Newest returns the last fix in times of each value of track, with names as for Read. It reports false if that would take a Read.
	Newest(ctx context.Context, track string, times series.Range, names []string) ([]*feature.Feature, bool, error)
}

// Kind is what a Selection yields.
type Kind int

// The kinds.
const (
	Features Kind = iota
	Latest        // each track's last feature that the query chooses
	Visits
	Stops
)

// Choice is what a query asks of the features of any source.
type Choice struct {
	Query
	Kind  Kind
	Track string
	// Current takes each track's last fix first, and chooses among those alone. Of stays, it keeps those that last to that fix.
	Current bool
	// Steps gives each fix the properties of its step, even if nothing names one.
	Steps  bool
	MaxGap time.Duration
	// Radius, in metres, and LongerThan say what a stop is.
	Radius     float64
	LongerThan time.Duration
}

// Selection is a Choice from one source. Its methods report what they left out as notices, and serve one call at a time.
type Selection struct {
	Choice
	Source Source
	Within *Polygons // nil for none

	uses       []string // the names that the answer needs; nil for all
	filterLate bool     // whether the filter names something that the source does not know
	met        counts
}

// Item is a feature or a stay, with what the selection added to its properties.
type Item struct {
	*feature.Feature
	Track string
	// Span is when its step or its stay began and ended, both included.
	Span series.Range
	// Beyond marks a fix after the range, whose step began inside.
	Beyond bool
}

// Rows visits every item with all its properties, once for each polygon that it lies in.
func (s *Selection) Rows(ctx context.Context, visit func(Item) error) error {
	return s.each(ctx, nil, func(item Item) error {
		if item.Beyond {
			return nil
		}
		return visit(item)
	})
}

// each visits the items, which may lack the values that are not in uses.
func (s *Selection) each(ctx context.Context, uses []string, visit func(Item) error) error {
	if err := s.prepare(uses); err != nil {
		return err
	}
	var err error
	switch {
	case s.yieldsStays():
		err = s.eachTrack(ctx, s.Times, func(r *route) error { return r.stays(visit) })
	case s.needsSteps():
		err = s.eachTrack(ctx, s.Around(s.Times), func(r *route) error { return r.fixes(visit) })
	case s.Current || s.Kind == Latest:
		err = s.lastFixes(ctx, visit)
	default:
		err = s.read(ctx, s.narrowing(), func(f *feature.Feature) error { return s.choose(Item{Feature: f}, visit) })
	}
	s.report(ctx)
	return err
}

// Around returns some times, and those of the fixes from which a step may reach into them.
func (s *Selection) Around(times series.Range) series.Range {
	return series.Range{From: series.Shift(times.From, -s.MaxGap), To: series.Shift(times.To, s.MaxGap)}
}

// narrowing returns as much of the query as the source can apply.
func (s *Selection) narrowing() Query {
	if s.filterLate {
		return Query{Area: s.Area, Times: s.Times}
	}
	return s.Query
}

// choose finishes the choice of an item that has passed narrowing.
func (s *Selection) choose(item Item, visit func(Item) error) error {
	if s.Within != nil {
		return s.chooseWithin(item, visit)
	}
	if s.filterLate && !s.Filter.Passes(item.Feature) {
		return nil
	}
	return visit(item)
}

func (s *Selection) chooses(item Item) (chosen bool) {
	_ = s.choose(item, func(Item) error { chosen = true; return nil }) // fails only if this function does
	return chosen
}

// lastFixes visits the last fix of each track: the last of all with Current, else the last that is chosen.
func (s *Selection) lastFixes(ctx context.Context, visit func(Item) error) error {
	narrow := s.narrowing()
	narrow.Times = series.Always // the newest fix may be a moment after the range
	chosen := func(f *feature.Feature) bool { return narrow.Matches(f) && s.chooses(Item{Feature: f}) }
	fixes, known, err := s.Source.Newest(ctx, s.Track, s.Times, s.sourceNames())
	switch {
	case err != nil:
		return err
	case !known && s.Current:
		fixes, err = s.readLast(ctx, During(s.Times), func(*feature.Feature) bool { return true })
	case !known, !s.Current && slices.ContainsFunc(fixes, func(f *feature.Feature) bool { return !chosen(f) }): // an earlier fix may be chosen
		fixes, err = s.readLast(ctx, s.narrowing(), func(f *feature.Feature) bool { return s.chooses(Item{Feature: f}) })
	default:
		for _, f := range fixes {
			s.met.meet(f)
		}
	}
	for _, f := range fixes {
		if err == nil && narrow.Matches(f) {
			err = s.choose(Item{Feature: f, Track: feature.Text(f.Value(s.Track))}, visit)
		}
	}
	return err
}

func (s *Selection) readLast(ctx context.Context, q Query, counts func(*feature.Feature) bool) ([]*feature.Feature, error) {
	last := map[string]*feature.Feature{}
	err := s.readFixes(ctx, q, func(name string, f *feature.Feature) error {
		known := last[name]
		switch {
		case known != nil && cmp.Or(cmp.Compare(f.Time, known.Time), strings.Compare(f.ID, known.ID)) <= 0, !counts(f):
			return nil
		case known != nil:
			last[name] = f
			return nil
		case len(last) == track.MaxTracks:
			return track.ErrTooMany
		}
		last[name] = f
		return budget.Reserve(ctx, f.Size())
	})
	return slices.Collect(maps.Values(last)), err
}

// sourceNames returns the names that are needed of the source, or nil for all.
func (s *Selection) sourceNames() []string {
	if s.uses == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat([]string{s.Track}, s.uses, s.Filter.Names()), func(name string) bool { return name == "" || s.isAdded(name) })
}

func (s *Selection) read(ctx context.Context, q Query, visit func(*feature.Feature) error) error {
	return s.Source.Read(ctx, q, s.sourceNames(), func(f *feature.Feature) error {
		s.met.meet(f)
		return visit(f)
	})
}

// readFixes reads the features that belong to a track.
func (s *Selection) readFixes(ctx context.Context, q Query, visit func(track string, f *feature.Feature) error) error {
	return s.read(ctx, q, func(f *feature.Feature) error {
		name, ok, err := s.trackOf(f)
		if !ok {
			return err
		}
		return visit(name, f)
	})
}

// trackOf reports false for a feature that belongs to no track.
func (s *Selection) trackOf(f *feature.Feature) (string, bool, error) {
	value := f.Value(s.Track)
	switch {
	case value == nil:
		s.met.untracked++
		return "", false, nil
	case !f.Timed:
		return "", false, fmt.Errorf("feature %.60q of %s %.60q %w", f.ID, s.Track, feature.Text(value), errNoTime)
	}
	return feature.Text(value), true, nil
}

// Tracks is Rows for the features that belong to a track.
func (s *Selection) Tracks(ctx context.Context, visit func(Item) error) error {
	return s.Rows(ctx, func(item Item) error {
		name, ok, err := s.trackOf(item.Feature)
		if !ok {
			return err
		}
		item.Track = name
		return visit(item)
	})
}
