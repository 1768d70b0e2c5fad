package eval

import (
	"math"
	"slices"

	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/series"
)

// graph computes a formula from the readings that its leaves hold. A new reading
// costs the logarithm of the number of leaves, so a total of thousands of meters
// takes about as long as reading them.
type graph struct {
	root   *node
	holds  []series.Hold // of each leaf
	places [][]place     // where each leaf is used
	stale  [][]*node     // by depth: the formulas whose inputs have changed
}

// node is one use of a formula.
type node struct {
	*formulaSource
	bindings []bound
	place    place // in the formula above, if there is one
	depth    int
	isStale  bool
	held
}

// held is a value, or the totals of several, and the first time at which one of them no longer holds.
type held struct {
	totals
	until int64
}

// bound is the values of one binding. Its tree has the totals of all at 1, of
// the two halves of entry i at 2i and 2i+1, and the values themselves in its second half.
type bound struct {
	values []float64
	tree   []held
}

type place struct {
	node            *node
	binding, member int
}

func (f *formulaSource) newGraph() *graph {
	g := &graph{places: make([][]place, len(f.leaves))}
	index := make(map[*Input]int, len(f.leaves))
	for i, leaf := range f.leaves {
		index[leaf], g.holds = i, append(g.holds, leaf.hold(f.maxHold, f.now))
	}
	g.root = g.add(f, place{}, 0, index)
	return g
}

func (g *graph) add(f *formulaSource, above place, depth int, leaves map[*Input]int) *node {
	nothing := held{totalsOf(series.Null()), series.MinTime}
	n := &node{formulaSource: f, place: above, depth: depth, held: nothing}
	if depth == len(g.stale) {
		g.stale = append(g.stale, nil)
	}
	for i, binding := range f.Bindings {
		size := max(1, len(binding.Inputs)) // one that matches nothing never has a value
		n.bindings = append(n.bindings, bound{make([]float64, size), slices.Repeat([]held{nothing}, 2*size)})
		for j, member := range binding.Inputs {
			if member.formula != nil {
				g.add(member.formula, place{n, i, j}, depth+1, leaves)
			} else {
				g.places[leaves[member]] = append(g.places[leaves[member]], place{n, i, j})
			}
		}
	}
	return n
}

// hold gives a leaf a reading, which always speaks for its own instant. A null stands for none.
func (g *graph) hold(leaf int, p series.Point) {
	h := held{totalsOf(p.Value), max(g.holds[leaf].Until(p.Time), p.Time+1)}
	if series.IsNull(p.Value) {
		h.until = series.MinTime
	}
	for _, at := range g.places[leaf] {
		g.set(at, h)
	}
}

func (g *graph) set(at place, h held) {
	b := at.node.bindings[at.binding]
	i := len(b.values) + at.member
	b.values[at.member], b.tree[i] = h.sum, h
	for i /= 2; i > 0; i /= 2 {
		left, right := &b.tree[2*i], &b.tree[2*i+1]
		b.tree[i] = held{left.with(right.totals), min(left.until, right.until)}
	}
	if n := at.node; !n.isStale {
		n.isStale, g.stale[n.depth] = true, append(g.stale[n.depth], n)
	}
}

// valueAt returns the formula's value at t, or null, and the first time at which some leaf has no value.
func (g *graph) valueAt(t int64) (value float64, until int64, err error) {
	for depth := range slices.Backward(g.stale) {
		for _, n := range g.stale[depth] {
			if err := n.compute(); err != nil {
				return 0, 0, err
			}
			if n.isStale = false; depth > 0 {
				g.set(n.place, n.held)
			}
		}
		g.stale[depth] = g.stale[depth][:0]
	}
	if t >= g.root.until {
		return series.Null(), g.root.until, nil
	}
	return g.root.sum, g.root.until, nil
}

func (n *node) compute() error {
	n.held = held{totalsOf(series.Null()), series.MaxTime}
	complete := true
	for i, b := range n.bindings {
		all := b.tree[1]
		n.until, complete = min(n.until, all.until), complete && !series.IsNull(all.min)
		if binding := n.Bindings[i]; binding.List {
			n.Compiled.SetList(binding.Name, formula.List{Values: b.values, Sum: all.sum, Min: all.min, Max: all.max})
		} else {
			n.Compiled.Set(binding.Name, all.sum)
		}
	}
	if !complete {
		return nil
	}
	value, err := n.Compiled.Value()
	if !math.IsInf(value, 0) {
		n.totals = totalsOf(value)
	}
	return err
}
