package seriestest

import (
	"math"

	"zerorow/pkg/internal/meter"
	"zerorow/pkg/internal/series"
)

func ofSteps(aggregate string) bool {
	return aggregate == "delta" || aggregate == "increase" || aggregate == "rate"
}

type stepList []meter.Step

func (l *stepList) Step(s meter.Step)      { *l = append(*l, s) }
func (l *stepList) Judged(meter.Judgement) {}

// steps returns the steps of the whole series. A meter's are judged by package
// meter, whose rules package aggregate tests, but here with every reading at hand.
func (r Reference) steps(aggregate string) []meter.Step {
	var steps stepList
	switch aggregate {
	case "delta":
		for i := 1; i < len(r.Readings); i++ {
			from, to := r.Readings[i-1], r.Readings[i]
			steps.Step(meter.Step{From: from.Time, To: to.Time, Start: from.Value, End: to.Value})
		}
	case "increase", "rate":
		judge := meter.NewJudge(meter.Settings{}, &steps)
		for _, p := range r.Readings {
			judge.Add(p.Time, p.Value)
		}
		judge.Finish()
	}
	return steps
}

// share returns what the steps give span, or that for each second.
func (r Reference) share(steps []meter.Step, span series.Range, perSecond bool) float64 {
	var amount, seconds float64
	touched := false
	for _, s := range steps {
		times := series.Range{From: min(s.From, s.To-1), To: s.To}
		if times.Intersect(span).Empty() {
			continue
		}
		touched = true
		for _, open := range r.openings() {
			switch part := times.Intersect(span).Intersect(open); {
			case part.Empty() || s.Unknown:
			case s.From < s.To && (!r.Stepwise || s.Start == s.End):
				amount += (s.End - s.Start) * float64(part.To-part.From) / float64(s.To-s.From)
				seconds += float64(part.To-part.From) / 1e9
			case part.To == s.To:
				amount += s.End - s.Start
				seconds += float64(s.To-s.From) / 1e9
			}
		}
	}
	switch {
	case !touched, perSecond && seconds == 0:
		return math.NaN()
	case perSecond:
		return amount / seconds
	}
	return amount
}
