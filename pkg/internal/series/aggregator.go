package series

import (
	"slices"
	"time"

	"zerorow/pkg/internal/meter"
)

// Aggregator is a Sink that aggregates one series as it streams past.
//
// It cuts the stream into runs at every UTC hour, window start and gate edge,
// and at now. A run lies wholly on one side of each, so it joins its window as a unit.
type Aggregator struct {
	// Reserve, if set, is asked before more memory is taken for a window's values.
	Reserve func(bytes int) error
	// Unsummarised is the times for which summaries are refused: what Missed
	// returned in an earlier try.
	Unsummarised []meter.Span

	plan    Plan
	needs   traits
	tallies bool     // whether any aggregate is not of steps
	plain   bool     // whether counts, sums and extremes are all that they need
	steps   *stepper // nil if none is
	columns [][]float64

	run       Summary
	runEnd    int64
	runUnheld time.Duration
	runPasses bool
	hourEnd   int64 // of the last reading, if plain

	window    int
	tally     tally
	previous  Point // the last reading of the last run; null if there is none
	heldUntil int64 // holds are in the tally up to here
}

// NewAggregator starts a series.
func NewAggregator(plan Plan) *Aggregator {
	a := &Aggregator{
		plan: plan, needs: plan.needs(), columns: make([][]float64, len(plan.Aggregates)),
		runEnd: MinTime, hourEnd: MinTime, previous: Point{MinTime, Null()}, heldUntil: plan.Grid.Range.From,
	}
	a.plain = a.needs&(moments|holds) == 0 && plan.Fill.mode != fillPrevious
	if a.needs&steps != 0 {
		a.steps = newStepper(&a.plan)
	}
	for i, aggregate := range plan.Aggregates {
		if aggregate.traits&steps == 0 {
			a.columns[i], a.tallies = make([]float64, len(plan.Grid.Starts)), true
		}
	}
	return a
}

// Add implements Sink. Nulls are ignored. Readings outside the grid are
// neighbours: their values are held into it, and their steps reach into it.
func (a *Aggregator) Add(b Batch) error {
	a.addNeighbours(b)
	if !a.tallies {
		return nil
	}
	for b = b.Within(a.plan.Grid.Range); b.Len() > 0; {
		if t := b.Times[0]; t >= a.runEnd {
			a.endRun()
			a.advance(t)
			a.runEnd, a.runPasses = min(a.plan.Grid.end(a.window), a.nextEdge(t)), a.plan.Gate.Passes(t)
			if !a.plain {
				a.runEnd = min(a.runEnd, endOfHour(t))
			}
		}
		n := countBefore(b.Times, a.runEnd)
		switch {
		case !a.plain:
			a.runUnheld += a.run.extend(b.Slice(0, n), a.needs&^steps, a.plan.Hold.Max)
		case a.runPasses:
			a.addPlain(b.Slice(0, n))
		}
		if a.needs&ranked != 0 && a.runPasses {
			if err := a.keep(b.Values[:n]); err != nil {
				return err
			}
		}
		b = b.Slice(n, b.Len())
	}
	return nil
}

// addPlain adds readings straight to the window, which spares sparse ones a run
// for each hour. It still adds up hour by hour, for the same bits as summaries.
func (a *Aggregator) addPlain(b Batch) {
	n, total, hour, end := a.tally.Count, a.tally.Sum, a.run.Sum, a.hourEnd
	if a.needs&picked != 0 { // it takes several times as long as the sum
		a.tally.extendCounts(b)
	}
	times := b.Times[:len(b.Values)]
	for i, value := range b.Values {
		if times[i] >= end {
			total, hour, end = total+hour, 0, endOfHour(times[i])
		}
		if !IsNull(value) {
			n, hour = n+1, hour+value
		}
	}
	a.tally.Count, a.tally.Sum, a.run.Sum, a.hourEnd = n, total, hour, end
}

func endOfHour(t int64) int64 { return Floor(t, time.Hour) + int64(time.Hour) }

// countBefore is Batch.Search for an answer that is near the start.
func countBefore(times []int64, t int64) int {
	const stride = 16
	n := 0
	for n+stride < len(times) && times[n+stride] < t {
		n += stride
	}
	for n < len(times) && times[n] < t {
		n++
	}
	return n
}

// addNeighbours does the part of Add for which readings outside the grid count too.
func (a *Aggregator) addNeighbours(b Batch) {
	if a.steps != nil {
		a.steps.add(b)
	}
	for i := range countBefore(b.Times, a.plan.Grid.Range.From) {
		if !IsNull(b.Values[i]) {
			a.previous = b.At(i)
		}
	}
}

func (a *Aggregator) keep(values []float64) error {
	kept := a.tally.values
	if needed := len(kept) + len(values); needed > cap(kept) {
		size := max(needed, 2*cap(kept))
		if a.Reserve != nil {
			if err := a.Reserve(8 * (size - cap(kept))); err != nil {
				return err
			}
		}
		kept = append(make([]float64, 0, size), kept...)
	}
	for _, value := range values {
		if !IsNull(value) {
			kept = append(kept, value)
		}
	}
	a.tally.values = kept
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

func (a *Aggregator) endRun() {
	if a.plain {
		a.tally.Sum, a.run.Sum = a.tally.Sum+a.run.Sum, 0
	} else if a.run.Count > 0 {
		a.join(&a.run, a.runUnheld)
		a.run, a.runUnheld = Summary{}, 0
	}
}

// join adds a run to the current window.
func (a *Aggregator) join(run *Summary, unheld time.Duration) {
	t := &a.tally
	a.hold(run.First.Time)
	t.covered = true
	if a.plan.Gate.Passes(run.First.Time) {
		t.absorb(run)
		if a.needs&holds != 0 && run.First.Time < a.plan.Hold.Now {
			t.area += run.Area
			t.heldSeconds += (time.Duration(run.Last.Time-run.First.Time) - unheld).Seconds()
		}
	}
	a.previous, a.heldUntil = run.Last, run.Last.Time
}

// hold lets the previous reading hold up to until, within the current window.
func (a *Aggregator) hold(until int64) {
	if a.needs&holds == 0 && a.plan.Fill.mode != fillPrevious {
		return
	}
	held := Range{a.heldUntil, min(until, a.plan.Hold.Until(a.previous.Time))}
	a.heldUntil = until
	if IsNull(a.previous.Value) || held.Empty() {
		return
	}
	a.tally.covered = true
	if seconds := a.plan.Gate.secondsOpen(held); seconds > 0 {
		a.tally.area += a.previous.Value * seconds
		a.tally.heldSeconds += seconds
		a.tally.held = a.previous.Value
	}
}

// advance finishes the windows that end at or before t.
func (a *Aggregator) advance(t int64) {
	for grid := &a.plan.Grid; a.window < len(grid.Starts) && grid.end(a.window) <= t; a.window++ {
		a.hold(grid.end(a.window))
		slices.Sort(a.tally.values)
		for i, aggregate := range a.plan.Aggregates {
			if aggregate.Name == starts {
				a.tally.starts = a.openings(grid.Window(a.window))
			}
			if a.columns[i] != nil {
				a.columns[i][a.window] = aggregate.of(&a.tally, a.plan.Fill)
			}
		}
		a.tally = tally{values: a.tally.values[:0]}
	}
}

// openings counts how often the gate opens in r.
func (a *Aggregator) openings(r Range) int {
	open := a.plan.Gate.Open(r)
	if len(open) > 0 && open[0].From < r.From {
		return len(open) - 1
	}
	return len(open)
}

// Finish returns, for each aggregate, a filled value for every window.
func (a *Aggregator) Finish() [][]float64 {
	a.endRun()
	a.advance(a.plan.Grid.Range.To)
	if a.steps != nil {
		a.steps.finish()
	}
	for i, aggregate := range a.plan.Aggregates {
		if a.columns[i] == nil {
			a.columns[i] = slices.Clone(a.steps.column(aggregate))
		}
		a.plan.Fill.Apply(a.plan.Grid.Starts, a.columns[i])
	}
	return a.columns
}

// Assumptions returns what was assumed within the grid, after Finish.
func (a *Aggregator) Assumptions() Assumptions {
	if a.steps == nil {
		return Assumptions{}
	}
	return a.steps.assumed
}
