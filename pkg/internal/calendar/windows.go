package calendar

import (
	"math"
	"time"

	"zerorow/pkg/internal/series"
)

// Edges says what becomes of the windows that the ends of a range cut through.
type Edges string

// The choices.
const (
	Clip  Edges = "clip"  // keep the part inside the range
	Whole Edges = "whole" // read past the range
	Drop  Edges = "drop"  // leave them out
)

// Windows says how a query cuts its range. Without a Size, the range is one window.
type Windows struct {
	Size   Size
	Zone   *time.Location
	Origin *time.Time // a wall time at which a window starts
	Edges  Edges
}

var (
	firstMonday = epoch.AddDate(0, 0, 4)
	yearZero    = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC) // so that decades start at round years
)

func (w Windows) scheme() Scheme {
	s := Scheme{w.Size, epoch, w.Zone}
	switch {
	case w.Origin != nil:
		s.origin = *w.Origin
	case w.Size.weeks:
		s.origin = firstMonday
	case w.Size.months > 0:
		s.origin = yearZero
	}
	return s
}

// Count estimates how many windows of size s lie in r, without making them.
func (s Size) Count(r series.Range) int {
	if s.IsZero() {
		return 1
	}
	return int(math.Ceil(series.Seconds(r.From, max(r.From, r.To)) / s.Usual().Seconds()))
}

// Span returns the times that the windows of r cover.
func (w Windows) Span(r series.Range) series.Range {
	if r.Empty() || w.Size.IsZero() || w.Edges != Whole && w.Edges != Drop {
		return r
	}
	first, last := w.At(r.From), w.At(r.To-1)
	if w.Edges == Whole {
		return series.Range{From: first.From, To: last.To}
	}
	if first.From < r.From {
		r.From = first.To
	}
	if last.To > r.To {
		r.To = last.From
	}
	return r
}

// At returns the window that holds t.
//
// When a clock goes back, windows of up to an hour come twice, so that they keep
// their length. Longer ones, days above all, grow instead.
func (w Windows) At(t int64) series.Range {
	s := w.scheme()
	if w.Size.Usual() <= time.Hour {
		return s.At(t).Range
	}
	// No clock goes back by more than a day, so this meets any period that comes again.
	window := s.At(series.Shift(t, -24*time.Hour))
	for window.To < series.MaxTime {
		next := s.At(window.To)
		switch {
		case next.Index <= window.Index:
			window.To = next.To
		case window.To > t:
			return window.Range
		default:
			window = next
		}
	}
	return window.Range
}

// Grid lays the windows over r. Check Count first: this allocates them.
func (w Windows) Grid(r series.Range) series.Grid {
	if r = w.Span(r); r.Empty() {
		return series.Grid{}
	}
	if w.Size.IsZero() {
		return series.Grid{Starts: []int64{r.From}, Range: r}
	}
	s, first := w.scheme(), w.At(r.From)
	starts := append(make([]int64, 0, w.Size.Count(r)+1), first.From)
	highest := int64(math.MinInt64)
	for period := range s.Forward(series.Range{From: first.To, To: r.To}) {
		if period.Index > highest || w.Size.Usual() <= time.Hour {
			starts, highest = append(starts, period.From), period.Index
		}
	}
	return series.Grid{Starts: starts, Range: r}
}
