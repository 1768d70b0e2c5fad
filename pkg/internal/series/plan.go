package series

import (
	"slices"
	"time"
)

// Plan says how to aggregate a series.
type Plan struct {
	Grid       Grid
	Aggregates []Aggregate
	Fill       Fill
	Hold       Hold
	Gate       *Gate // nil lets everything pass
	Counter    Counter
	Stepwise   bool // books each step whole at its later reading

	// For notices.
	Name string
	Zone *time.Location // nil for UTC
}

// Hold says for how long a reading stays a series' value.
type Hold struct {
	Max time.Duration // or Forever
	Now int64         // nothing holds past it
}

// Until returns the time at which a reading taken at t stops holding.
func (h Hold) Until(t int64) int64 {
	if h.Max == Forever {
		return h.Now
	}
	return min(Shift(t, h.Max), h.Now)
}

// needs returns the traits of all aggregates together.
func (p Plan) needs() (all traits) {
	for _, a := range p.Aggregates {
		all |= a.traits
	}
	return all
}

func (p Plan) asks(name string) bool {
	return slices.ContainsFunc(p.Aggregates, func(a Aggregate) bool { return a.Name == name })
}

// LooksBack reports whether the reading before the range matters.
func (p Plan) LooksBack() bool { return p.needs()&(holds|steps) != 0 || p.Fill.mode == fillPrevious }

// LooksAhead reports whether the reading after the range matters.
func (p Plan) LooksAhead() bool { return p.needs()&steps != 0 }

// Judges reports whether the series is taken for a meter, so that meter.Neighbours
// levels before and after the range matter.
func (p Plan) Judges() bool { return p.needs()&judged != 0 }
