package series

import (
	"cmp"
	"math"
	"slices"
)

// Bag aggregates values that come in no order, as those of map features do.
type Bag struct {
	summary Summary
	lost    float64 // to the rounding of the sum, which would otherwise depend on the order
	values  []float64
}

// NeedsOrder reports whether a follows a series from reading to reading, which a Bag cannot.
func (a Aggregate) NeedsOrder() bool { return a.traits&(holds|steps) != 0 || a.Name == starts }

// Ranked reports whether a needs a Bag to keep its values.
func (a Aggregate) Ranked() bool { return a.traits&ranked != 0 }

// Add takes in a value. Of several at one time, the least is first and the greatest last.
func (b *Bag) Add(p Point, keep bool) {
	before := b.summary
	b.summary.absorb(&Summary{Count: 1, NonZero: int64(truth(p.Value != 0)), First: p, Last: p, Lowest: p, Highest: p, Sum: p.Value, Mean: p.Value})
	if before.Count > 0 {
		order := func(a, b Point) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Value, b.Value)) }
		b.summary.First = slices.MinFunc([]Point{before.First, p}, order)
		b.summary.Last = slices.MaxFunc([]Point{before.Last, p}, order)
		for _, extreme := range []*Point{&b.summary.Lowest, &b.summary.Highest} {
			if p.Value == extreme.Value {
				extreme.Time = min(extreme.Time, p.Time)
			}
		}
	}
	if math.Abs(before.Sum) >= math.Abs(p.Value) {
		b.lost += (before.Sum - b.summary.Sum) + p.Value
	} else {
		b.lost += (p.Value - b.summary.Sum) + before.Sum
	}
	if keep {
		b.values = append(b.values, p.Value)
	}
}

// Value returns an aggregate of the values. Without any, a count is 0 and the others are null.
func (b *Bag) Value(a Aggregate) float64 {
	slices.Sort(b.values)
	t := tally{Summary: b.summary, values: b.values}
	if !IsNull(b.lost) { // as it is once the sum overflows
		t.Sum += b.lost
	}
	return a.of(&t, Fill{})
}
