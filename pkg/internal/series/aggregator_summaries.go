package series

import (
	"slices"

	"zerorow/pkg/internal/meter"
)

// Summarisable implements SummarySink.
func (a *Aggregator) Summarisable(r Range) bool {
	grid := a.plan.Grid
	return a.needs&ranked == 0 && r.Intersect(grid.Range) == r &&
		!slices.ContainsFunc(a.Unsummarised, func(s meter.Span) bool { return s.From < r.To && r.From <= s.To }) &&
		onTheHour(r, func(t int64) int64 { return min(grid.end(grid.Index(t)), a.nextEdge(t)) })
}

// Accepts implements SummarySink.
func (a *Aggregator) Accepts(hours []Summary) bool {
	// A stored Area assumes that no hold ran out.
	if a.needs&holds != 0 && slices.ContainsFunc(hours, func(s Summary) bool { return s.LongestGap > a.plan.Hold.Max }) {
		return false
	}
	return a.steps == nil || a.steps.accepts(hours)
}

// AddSummary implements SummarySink.
func (a *Aggregator) AddSummary(s *Summary) {
	if a.steps != nil {
		a.steps.addSummary(s)
	}
	if a.tallies {
		a.endRun()
		a.advance(s.First.Time)
		a.join(s, 0)
	}
}

// Missed returns the times that came as summaries, but whose readings a meter's
// later fault turned out to need. If there are any, the series must be aggregated
// again, with these as Unsummarised.
func (a *Aggregator) Missed() []meter.Span {
	if a.needs&judged == 0 {
		return nil
	}
	return a.steps.judge.Missed()
}
