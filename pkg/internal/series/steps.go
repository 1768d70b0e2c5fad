package series

import (
	"slices"

	"zerorow/pkg/internal/meter"
)

// Assumptions is what had to be assumed of a series, for delta, increase and rate.
type Assumptions struct {
	Judgements [meter.Kinds]Sample[meter.Judgement]
	Gaps       Sample[Range] // without readings, yet shared out between windows
}

// Sample is the first few of some things, and how many there were.
type Sample[T any] struct {
	First []T
	Count int
}

func (s *Sample[T]) add(item T) {
	const few = 10
	if s.Count++; s.Count <= few {
		s.First = append(s.First, item)
	}
}

// stepper computes the aggregates of the steps between readings.
type stepper struct {
	plan *Plan

	changes *spreader // for delta, or nil
	last    Point

	judge   *meter.Judge // for increase and rate, or nil
	counted *spreader
	assumed Assumptions
}

func newStepper(plan *Plan) *stepper {
	s := &stepper{plan: plan, last: Point{Value: Null()}}
	if plan.asks(delta) {
		s.changes = newSpreader(plan, false)
	}
	if plan.Judges() {
		s.counted = newSpreader(plan, plan.asks(rate))
		s.judge = meter.NewJudge(meter.Settings{Rollover: float64(plan.Counter.Rollover), MaxRate: float64(plan.Counter.MaxRate)}, s)
	}
	return s
}

// Step implements meter.Output.
func (s *stepper) Step(step meter.Step) { s.counted.Step(step) }

// Judged implements meter.Output.
func (s *stepper) Judged(j meter.Judgement) {
	if r := s.plan.Grid.Range; j.Time > r.From && j.Since < r.To {
		s.assumed.Judgements[j.Kind].add(j)
	}
}

func (s *stepper) add(b Batch) {
	for i, value := range b.Values {
		if IsNull(value) {
			continue
		}
		if s.changes != nil {
			s.changeTo(b.At(i))
		}
		if s.judge != nil {
			s.judge.Add(b.Times[i], value)
		}
	}
}

func (s *stepper) changeTo(p Point) {
	if !IsNull(s.last.Value) {
		s.changes.Step(meter.Step{From: s.last.Time, To: p.Time, Start: s.last.Value, End: p.Value})
	}
	s.last = p
}

func (s *stepper) accepts(hours []Summary) bool {
	// A step of no length on the hour belongs to the hour before.
	if slices.ContainsFunc(hours, func(h Summary) bool { return h.Count > 1 && h.ShortestGap == 0 }) {
		return false
	}
	return s.judge == nil || s.judge.Accepts(func(yield func(meter.Run) bool) {
		for i := 0; i < len(hours) && yield(hours[i].run()); i++ {
		}
	})
}

func (s *stepper) addSummary(hour *Summary) {
	if s.changes != nil {
		s.changeTo(hour.First)
		if hour.Count > 1 {
			s.changeTo(hour.Last)
		}
	}
	if s.judge != nil {
		s.judge.AddRun(hour.run())
	}
}

func (s *Summary) run() meter.Run {
	return meter.Run{
		Readings: int(s.Count), From: s.First.Time, To: s.Last.Time, First: s.First.Value, Last: s.Last.Value,
		Falls: s.Falls, Rise: s.Rise.Value, RiseTime: s.Rise.Time, ShortestGap: s.ShortestGap,
	}
}

func (s *stepper) finish() {
	if s.changes != nil {
		s.changes.finish()
		s.assumed.Gaps = s.changes.estimates
	}
	if s.judge != nil {
		s.judge.Finish()
		s.counted.finish()
		s.assumed.Gaps = s.counted.estimates
	}
}

func (s *stepper) column(a Aggregate) []float64 {
	switch a.Name {
	case delta:
		return s.changes.amounts
	case rate:
		return s.counted.rates
	}
	return s.counted.amounts
}
