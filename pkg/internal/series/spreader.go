package series

import (
	"time"

	"zerorow/pkg/internal/meter"
)

// spreader gives each window the part of each step that lies in it while the gate is open.
type spreader struct {
	plan           *Plan
	amounts, rates []float64 // for each window; rates is nil unless asked for
	estimates      Sample[Range]

	window   int
	until    int64 // the next edge of the window or the gate
	open     bool  // up to then
	share    share
	lastStep float64 // in seconds
}

// share is what one window has got. An unbroken run of steps counts as the
// difference of its ends, so that no rounding adds up, and a summary gives
// the same bits as its readings.
type share struct {
	touched    bool
	earlier    float64 // of the runs before this one
	start, end float64
	nanos      uint64
}

func (s *share) add(start, end float64, from, to int64) {
	if start != s.end {
		s.earlier, s.start = s.earlier+(s.end-s.start), start
	}
	s.end, s.nanos = end, s.nanos+uint64(to-from)
}

func newSpreader(plan *Plan, withRates bool) *spreader {
	s := &spreader{plan: plan, amounts: make([]float64, len(plan.Grid.Starts)), until: MinTime}
	if withRates {
		s.rates = make([]float64, len(plan.Grid.Starts))
	}
	return s
}

// Step takes the next step.
func (s *spreader) Step(step meter.Step) {
	from := min(step.From, step.To-1) // a step of no length closes the instant before it
	inside := Range{from, step.To}.Intersect(s.plan.Grid.Range)
	whole := step.From == step.To || s.plan.Stepwise && step.Start != step.End
	cut := false
	var end int64
	for t := inside.From; t < inside.To; t = end {
		if t >= s.until {
			s.seek(t)
		}
		end, s.share.touched = min(s.until, step.To), true
		switch {
		case !s.open || step.Unknown:
		case t == from && end == step.To, whole && end == step.To:
			s.share.add(step.Start, step.End, step.From, step.To)
		case !whole:
			s.share.add(valueAt(step, t), valueAt(step, end), t, end)
			cut = true
		}
	}
	seconds := Seconds(step.From, step.To)
	if cut && step.Start != step.End && s.isGap(seconds) {
		s.estimates.add(Range{step.From, step.To})
	}
	s.lastStep = seconds
}

// isGap reports whether a step is longer than the hold. Without a limit to that,
// it must be longer than a day, and far longer than the step before.
func (s *spreader) isGap(seconds float64) bool {
	if s.plan.Hold.Max != Forever {
		return seconds > s.plan.Hold.Max.Seconds()
	}
	return seconds > (24*time.Hour).Seconds() && s.lastStep > 0 && seconds > 10*s.lastStep
}

// valueAt interpolates. It never leaves the step's ends by rounding, so no part of a rise is negative.
func valueAt(step meter.Step, t int64) float64 {
	if t == step.To {
		return step.End
	}
	value := step.Start + (step.End-step.Start)*Seconds(step.From, t)/Seconds(step.From, step.To)
	return min(max(value, min(step.Start, step.End)), max(step.Start, step.End))
}

// seek finishes the windows that end at or before t, and looks at the gate there.
func (s *spreader) seek(t int64) {
	grid := s.plan.Grid
	for ; s.window < len(grid.Starts) && grid.end(s.window) <= t; s.window++ {
		amount := Null()
		if s.share.touched {
			amount = s.share.earlier + (s.share.end - s.share.start)
		}
		s.amounts[s.window] = amount
		if s.rates != nil {
			s.rates[s.window] = ratio(amount, float64(s.share.nanos)/1e9)
		}
		s.share = share{}
	}
	s.until, s.open = min(grid.end(s.window), s.plan.Gate.nextEdge(t)), s.plan.Gate.Passes(t)
}

func (s *spreader) finish() { s.seek(s.plan.Grid.Range.To) }
