package series

import "slices"

// Grid is the windows of one query, shared by all its series.
type Grid struct {
	// Starts labels the windows. The first may lie before Range.
	Starts []int64
	// Range is the times to read.
	Range Range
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
