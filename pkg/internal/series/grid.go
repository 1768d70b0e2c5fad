package series

import (
	"slices"
	"time"
)

// Edges says what becomes of the windows that the ends of a range cut through.
type Edges string

// The choices.
const (
	Clip  Edges = "clip"  // keep the part inside the range
	Whole Edges = "whole" // read past the range
	Drop  Edges = "drop"  // leave them out
)

// Grid is the windows of one query, shared by all its series.
type Grid struct {
	// Starts labels the windows. The first may lie before Range.
	Starts []int64
	// Range is the times to read.
	Range Range
}

// Grid lays windows over r by the clock of zone. Check Count first: this allocates them.
func (w Window) Grid(r Range, zone *time.Location, edges Edges) Grid {
	if r.Empty() {
		return Grid{}
	}
	if w == (Window{}) {
		return Grid{[]int64{r.From}, r}
	}
	instant := func(millis int64) int64 { return Time(time.UnixMilli(millis)) }
	from := Floor(r.From, time.Millisecond) / 1e6

	// Even a clock change leaves a window shorter than three usual ones.
	start := w.next(from-3*w.usualLength(), zone)
	end := w.next(start, zone)
	for end <= from {
		start, end = end, w.next(end, zone)
	}
	starts := append(make([]int64, 0, w.Count(r)+1), instant(start))
	for ; instant(end) < r.To; end = w.next(end, zone) {
		starts = append(starts, instant(end))
	}

	grid := Grid{starts, Range{starts[0], instant(end)}}
	switch edges {
	case Whole:
	case Drop:
		if grid.Range.To > r.To {
			grid.Starts, grid.Range.To = starts[:len(starts)-1], starts[len(starts)-1]
		}
		if len(grid.Starts) > 0 && grid.Range.From < r.From {
			grid.Starts, grid.Range.From = grid.Starts[1:], grid.end(0)
		}
	default:
		grid.Range = r
	}
	return grid
}

// Index returns the window that holds t, which must lie in g.Range.
func (g Grid) Index(t int64) int {
	i, exact := slices.BinarySearch(g.Starts, t)
	if exact {
		return i
	}
	return i - 1
}

func (g Grid) end(window int) int64 {
	if window+1 < len(g.Starts) {
		return g.Starts[window+1]
	}
	return g.Range.To
}

// Window returns the part of a window that lies in g.Range.
func (g Grid) Window(i int) Range { return Range{max(g.Starts[i], g.Range.From), g.end(i)} }
