package cql2

import (
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

// Hints are things true of every feature that passes a filter. They let a planner read
// less, and never replace the filter.
type Hints struct {
	// Areas are each met by the feature. A line may meet two without meeting what they share.
	Areas []shape.Area
	// Times holds the feature's time, if it has one.
	Times series.Range
	// Comparisons all hold.
	Comparisons []Comparison
	// Fence, if not nil, is met by the feature.
	Fence *shape.Shape
	// OnlyFence says that every point strictly inside Fence passes, or with no Fence, every point.
	OnlyFence bool
}

// Comparison compares a property with a value. Op is =, <, <=, > or >=.
type Comparison struct {
	Name, Op string
	Value    any
}

// Hints returns what the filter implies.
func (c Filter) Hints() Hints {
	if c.root == nil {
		return Hints{Times: series.Always, OnlyFence: true}
	}
	return c.root.hints()
}

func (n *node) hints() Hints {
	h := Hints{Times: series.Always}
	switch {
	case n.op == "AND":
		for _, term := range n.args {
			h.narrow(term.hints())
		}
	case n.op == "OR":
		h = n.args[0].hints()
		for _, term := range n.args[1:] {
			h = either(h, term.hints())
		}
	case n.op == "S_DWITHIN":
		h.Areas = []shape.Area{n.area}
	case len(n.args) == 2 && n.args[0].name != "" && n.args[1].constant:
		h.relate(n.args[0].name, n.op, n.args[1])
	case len(n.args) == 2 && n.args[1].name != "" && n.args[0].constant:
		h.relate(n.args[1].name, mirror.Replace(n.op), n.args[0])
	}
	return h
}

// mirror turns an operator round, as far as hints tell operators apart.
var mirror = strings.NewReplacer("<>", "<>", "<", ">", ">", "<",
	"T_BEFORE", "T_AFTER", "T_AFTER", "T_BEFORE", "S_WITHIN", "S_CONTAINS", "S_CONTAINS", "S_WITHIN")

func (h *Hints) narrow(o Hints) {
	h.Areas = append(h.Areas, o.Areas...)
	h.Times = h.Times.Intersect(o.Times)
	h.Comparisons = append(h.Comparisons, o.Comparisons...)
	if h.Fence == nil {
		h.Fence = o.Fence
	}
}

func either(a, b Hints) Hints {
	h := Hints{Times: series.Range{From: min(a.Times.From, b.Times.From), To: max(a.Times.To, b.Times.To)}}
	if len(a.Areas) > 0 && len(b.Areas) > 0 {
		h.Areas = []shape.Area{slices.Concat(shape.Smallest(a.Areas), shape.Smallest(b.Areas))}
	}
	return h
}

// relate takes in a term of the form: name op constant.
func (h *Hints) relate(name, op string, constant *node) {
	_, compares := outcomes[op]
	switch value := constant.value(); {
	case spatial[op] != nil && op != "S_DISJOINT":
		h.Areas = []shape.Area{constant.area}
		h.Fence, _ = value.(*shape.Shape)
		h.OnlyFence = op == "S_INTERSECTS" || op == "S_WITHIN"
	case op == "<>", op == "!=", op == "T_DISJOINT":
	case name == feature.TimeName && compares:
		if t, ok := asTime(value); ok {
			h.Times = timesAround(op, interval{t.UnixMicro(), t.UnixMicro()})
		}
	case name == feature.TimeName && temporal[op] != nil:
		if during, ok := value.(interval); ok {
			h.Times = timesAround(op, during)
		}
	case compares:
		h.Comparisons = []Comparison{{name, op, value}}
	}
}

func timesAround(op string, i interval) series.Range {
	times := series.Range{From: series.Time(time.UnixMicro(i.start)), To: series.Shift(series.Time(time.UnixMicro(i.end)), time.Microsecond)}
	switch op {
	case "<", "<=", "T_BEFORE":
		times.From = series.MinTime
	case ">", ">=", "T_AFTER":
		times.To = series.MaxTime
	}
	return times
}
