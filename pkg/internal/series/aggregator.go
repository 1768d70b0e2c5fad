package series

import (
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
)

// MaxRanked is the most readings in one window of an exact percentile.
const MaxRanked = 4_000_000

// Plan says how to aggregate a series.
type Plan struct {
	Grid       Grid
	Aggregates []Aggregate
	Fill       Fill
	Hold       Hold
	Gate       *Gate // nil lets everything pass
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

func (p Plan) has(trait traits) bool {
	return slices.ContainsFunc(p.Aggregates, func(a Aggregate) bool { return a.traits&trait != 0 })
}

// LooksBack reports whether the reading before the range matters.
func (p Plan) LooksBack() bool { return p.has(looksBack) || p.Fill.mode == fillPrevious }

// Aggregator is a Sink that aggregates one series as it streams past.
//
// It cuts the stream into runs at every UTC hour, window start and gate edge,
// and at now. A run lies wholly on one side of each, so it joins its window as a unit.
type Aggregator struct {
	plan    Plan
	ranked  bool
	columns [][]float64

	run       Summary
	runEnd    int64
	runUnheld time.Duration

	window    int
	tally     tally
	previous  Point // the last reading of the last run; null if there is none
	heldUntil int64 // holds are in the tally up to here
}

// NewAggregator starts a series. Before is its last reading before the range, if known.
func NewAggregator(plan Plan, before *Point) *Aggregator {
	a := &Aggregator{
		plan: plan, ranked: plan.has(ranked), columns: make([][]float64, len(plan.Aggregates)),
		runEnd: MinTime, previous: Point{MinTime, Null()}, heldUntil: plan.Grid.Range.From,
	}
	if before != nil {
		a.previous = *before
	}
	for i := range a.columns {
		a.columns[i] = make([]float64, len(plan.Grid.Starts))
	}
	return a
}

// Add implements Sink. Nulls, and readings outside the grid, are ignored.
func (a *Aggregator) Add(b Batch) error {
	for b = b.Within(a.plan.Grid.Range); b.Len() > 0; {
		if t := b.Times[0]; t >= a.runEnd {
			a.endRun()
			a.advance(t)
			a.runEnd = min(Floor(t, time.Hour)+int64(time.Hour), a.plan.Grid.end(a.window), a.nextEdge(t))
		}
		n := b.Search(a.runEnd)
		a.runUnheld += a.run.extend(b.Slice(0, n), a.plan.Hold.Max)
		if a.ranked && a.plan.Gate.Passes(b.Times[0]) {
			if err := a.keep(b.Values[:n]); err != nil {
				return err
			}
		}
		b = b.Slice(n, b.Len())
	}
	return nil
}

func (a *Aggregator) keep(values []float64) error {
	if len(a.tally.values)+len(values) > MaxRanked {
		return fault.Invalid.Errorf("an exact median or percentile takes at most %d readings a window: choose a shorter window", MaxRanked)
	}
	for _, value := range values {
		if !IsNull(value) {
			a.tally.values = append(a.tally.values, value)
		}
	}
	return nil
}

// nextEdge returns the first time after t at which the gate or the present cuts a run.
func (a *Aggregator) nextEdge(t int64) int64 {
	edge := a.plan.Gate.nextEdge(t)
	if t < a.plan.Hold.Now {
		return min(edge, a.plan.Hold.Now)
	}
	return edge
}

// Summarisable implements SummarySink.
func (a *Aggregator) Summarisable(r Range) bool {
	grid := a.plan.Grid
	return !a.ranked && r.Intersect(grid.Range) == r &&
		onTheHour(r, func(t int64) int64 { return min(grid.end(grid.Index(t)), a.nextEdge(t)) })
}

// Accepts implements SummarySink. A stored Area assumes that no hold ran out.
func (a *Aggregator) Accepts(hours []Summary) bool {
	return !slices.ContainsFunc(a.plan.Aggregates, func(a Aggregate) bool { return a.Name == twa }) ||
		!slices.ContainsFunc(hours, func(s Summary) bool { return s.LongestGap > a.plan.Hold.Max })
}

// AddSummary implements SummarySink.
func (a *Aggregator) AddSummary(s *Summary) {
	a.endRun()
	a.advance(s.First.Time)
	a.join(s, 0)
}

func (a *Aggregator) endRun() {
	if a.run.Count > 0 {
		a.join(&a.run, a.runUnheld)
	}
	a.run, a.runUnheld = Summary{}, 0
}

// join adds a run to the current window.
func (a *Aggregator) join(run *Summary, unheld time.Duration) {
	t, gate := &a.tally, a.plan.Gate
	a.hold(run.First.Time)
	if !IsNull(a.previous.Value) && gate.spans(a.previous.Time, run.First.Time) {
		t.addSteps(a.previous, run.First, step(a.previous.Value, run.First.Value))
	}
	if gate.Passes(run.First.Time) {
		t.absorb(run)
		t.addSteps(run.First, run.Last, run.Increase)
		if run.First.Time < a.plan.Hold.Now {
			t.area += run.Area
			t.heldSeconds += (time.Duration(run.Last.Time-run.First.Time) - unheld).Seconds()
		}
	}
	a.previous, a.heldUntil = run.Last, run.Last.Time
}

// addSteps counts the steps from one reading to a later one. Delta is taken
// between the ends of an unbroken run of steps, so that no rounding adds up.
func (t *tally) addSteps(from, to Point, increase float64) {
	if !t.steps || from.Value != t.deltaTo {
		t.delta += t.deltaTo - t.deltaFrom
		t.deltaFrom = from.Value
	}
	t.steps, t.deltaTo = true, to.Value
	t.increase += increase
	t.stepSeconds += Seconds(from.Time, to.Time)
}

// hold lets the previous reading hold up to until, within the current window.
func (a *Aggregator) hold(until int64) {
	held := Range{a.heldUntil, min(until, a.plan.Hold.Until(a.previous.Time))}
	a.heldUntil = until
	if IsNull(a.previous.Value) || held.Empty() {
		return
	}
	if seconds := a.plan.Gate.secondsOpen(held); seconds > 0 {
		a.tally.area += a.previous.Value * seconds
		a.tally.heldSeconds += seconds
		a.tally.held = a.previous.Value
	}
}

// advance finishes the windows that end at or before t.
func (a *Aggregator) advance(t int64) {
	for grid := a.plan.Grid; a.window < len(grid.Starts) && grid.end(a.window) <= t; a.window++ {
		a.hold(grid.end(a.window))
		slices.Sort(a.tally.values)
		for i, aggregate := range a.plan.Aggregates {
			a.columns[i][a.window] = aggregate.of(&a.tally, a.plan.Fill)
		}
		a.tally = tally{values: a.tally.values[:0]}
	}
}

// Finish returns, for each aggregate, a filled value for every window.
func (a *Aggregator) Finish() [][]float64 {
	a.endRun()
	a.advance(a.plan.Grid.Range.To)
	for _, column := range a.columns {
		a.plan.Fill.apply(a.plan.Grid.Starts, column)
	}
	return a.columns
}
