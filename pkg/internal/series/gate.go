package series

import (
	"cmp"
	"sort"
)

// Gate is the times at which a condition passes. A nil Gate is always open.
type Gate struct {
	test func(float64) bool
	hold Hold
	open []Range // ascending, and never touching
}

// NewGate returns a gate that opens while a series' held value passes a test. It
// is shut until that series is added to it.
func NewGate(test func(float64) bool, hold Hold) *Gate { return &Gate{test: test, hold: hold} }

// Add implements Sink.
func (g *Gate) Add(b Batch) error {
	for i, t := range b.Times {
		if IsNull(b.Values[i]) {
			continue
		}
		// A reading ends the hold of the one before, and always speaks for its own instant.
		passes, until := g.test(b.Values[i]), max(g.hold.Until(t), t+1)
		last := len(g.open) - 1
		switch reaches := last >= 0 && g.open[last].To >= t; {
		case reaches && passes:
			g.open[last].To = until
		case reaches:
			g.open[last].To = t
		case passes:
			g.open = append(g.open, Range{t, until})
		}
	}
	return nil
}

// GateOf returns a gate that is open in these ranges, whose starts ascend.
func GateOf(ranges []Range) *Gate {
	g := &Gate{}
	for _, r := range ranges {
		if last := len(g.open) - 1; last >= 0 && g.open[last].To >= r.From {
			g.open[last].To = max(g.open[last].To, r.To)
		} else if !r.Empty() {
			g.open = append(g.open, r)
		}
	}
	return g
}

// Open returns the openings that overlap r, uncut. They ascend and never touch.
func (g *Gate) Open(r Range) []Range {
	if g == nil {
		return []Range{Always}
	}
	open := g.after(r.From)
	return open[:sort.Search(len(open), func(i int) bool { return open[i].From >= r.To })]
}

// And returns a gate that is open where both are.
func (g *Gate) And(other *Gate) *Gate {
	if g == nil || other == nil {
		return cmp.Or(g, other)
	}
	both := &Gate{}
	for _, r := range g.open {
		for _, s := range other.Open(r) {
			both.open = append(both.open, r.Intersect(s))
		}
	}
	return both
}

// Not returns a gate that is open in the parts of r where g is shut.
func (g *Gate) Not(r Range) *Gate {
	var shut []Range
	for _, open := range g.Open(r) {
		shut, r.From = append(shut, Range{r.From, open.From}), open.To
	}
	return GateOf(append(shut, r))
}

// after returns the openings that end after t.
func (g *Gate) after(t int64) []Range {
	return g.open[sort.Search(len(g.open), func(i int) bool { return g.open[i].To > t }):]
}

// Passes reports whether the gate is open at t.
func (g *Gate) Passes(t int64) bool {
	if g == nil {
		return true
	}
	open := g.after(t)
	return len(open) > 0 && open[0].From <= t
}

// nextEdge returns the first time after t at which the gate opens or shuts.
func (g *Gate) nextEdge(t int64) int64 {
	if g == nil {
		return MaxTime
	}
	switch open := g.after(t); {
	case len(open) == 0:
		return MaxTime
	case open[0].From > t:
		return open[0].From
	default:
		return open[0].To
	}
}

func (g *Gate) secondsOpen(r Range) (seconds float64) {
	if g == nil {
		return Seconds(r.From, r.To)
	}
	for _, open := range g.Open(r) {
		both := open.Intersect(r)
		seconds += Seconds(both.From, both.To)
	}
	return seconds
}

// Filter returns a Sink that hands sink only the readings that pass.
func (g *Gate) Filter(sink Sink) Sink {
	if g == nil {
		return sink
	}
	return SinkFunc(func(b Batch) error {
		for b.Len() > 0 {
			n := b.Search(g.nextEdge(b.Times[0]))
			if g.Passes(b.Times[0]) {
				if err := sink.Add(b.Slice(0, n)); err != nil {
					return err
				}
			}
			b = b.Slice(max(n, 1), b.Len())
		}
		return nil
	})
}
