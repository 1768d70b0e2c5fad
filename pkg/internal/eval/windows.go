package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"zerorow/pkg/internal/aggregate"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// aggregates streams a line for each shift, series and aggregate, with a value for every window.
func (e evaluation) aggregates(inputs []*Input, drawn series.Grid) stream {
	return func(ctx context.Context, emit func(Line) error) (err error) {
		for i := 0; i < len(e.Shifts) && err == nil; i++ {
			err = e.aggregateShift(ctx, i, inputs, drawn, emit)
		}
		return err
	}
}

func (e evaluation) aggregateShift(ctx context.Context, shift int, inputs []*Input, drawn series.Grid, emit func(Line) error) error {
	ctx, release := budget.Scope(ctx)
	defer release()
	// For the shift's grid, and the line that each step is working on.
	if err := budget.Reserve(ctx, 2*8*len(drawn.Starts)*(1+len(e.Steps))); err != nil {
		return err
	}
	grid := e.shift(shift).grid(drawn, e.Windows.Size)
	if len(grid.Starts) == 0 {
		return nil
	}
	shared, err := e.sharedGate(ctx, grid.Range)
	if err != nil {
		return err
	}
	// Inputs with many windows are read fewer at a time, so that one query can keep within the budget.
	limit := min(max(1, (32<<20)/(8*len(drawn.Starts)*len(e.Aggregates))), sideBySide)
	return inOrder(inputs, limit, func(ctx context.Context, in *Input) ([]Line, error) {
		gates, err := e.gates(ctx, in, grid.Range, shared)
		if err != nil {
			return nil, err
		}
		lines, err := e.aggregate(ctx, in, grid.Grid, gates)
		for i, l := range lines {
			l.Points = series.Batch{Times: drawn.Starts, Values: grid.drawn(l.Points.Values)}
			lines[i] = e.labelled(l, shift)
		}
		return lines, err
	})(ctx, emit)
}

// A method aggregates an input. It calls each for every series, with a column for each of the plan's aggregates.
type method func(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error

// aggregate returns a line for each of the input's series and each aggregate.
func (e evaluation) aggregate(ctx context.Context, in *Input, grid series.Grid, gates Gates) (lines []Line, err error) {
	run := func(how method, aggregates ...series.Aggregate) {
		if err != nil || len(aggregates) == 0 {
			return
		}
		// A method has read all of the input before it gives a series.
		texts := sync.OnceValue(func() []string { return e.shownTexts(in) })
		err = how(ctx, in, e.planOf(in, grid, aggregates), gates, func(l Line, columns [][]float64) error {
			for i, a := range aggregates {
				result := l.Aggregated(a, len(e.Aggregates) > 1)
				if result.Points = (series.Batch{Times: grid.Starts, Values: columns[i]}); keepsText(a) {
					result.Texts = texts()
				}
				lines = append(lines, result)
			}
			return budget.Reserve(ctx, len(columns)*(lineSize+8*len(grid.Starts)))
		})
	}
	var plain, byInput []series.Aggregate
	for _, a := range e.Aggregates {
		switch {
		case in.InWindows != nil:
			run(inWindows, a)
		case in.Texts != nil && a.Name == "duration":
			run(timeInStates, a)
		case in.formula != nil && in.formula.appliesToInputs(a):
			byInput = append(byInput, a)
		default:
			plain = append(plain, a)
		}
	}
	run(e.eachInputFirst, byInput...)
	run(e.directly, plain...)
	return lines, err
}

func (e evaluation) planOf(in *Input, grid series.Grid, aggregates []series.Aggregate) series.Plan {
	return series.Plan{
		Grid: grid, Aggregates: aggregates, Fill: e.Fill, Hold: in.hold(e.MaxHold, e.Now), Stepwise: e.Stepwise, Name: in.Name, Zone: e.Windows.Zone,
		Counter: series.Counter{Rollover: cmp.Or(e.Counter.Rollover, in.Counter.Rollover), MaxRate: cmp.Or(e.Counter.MaxRate, in.Counter.MaxRate)},
	}
}

func (e evaluation) directly(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error {
	blankSilence, err := e.findSilence(ctx, in, plan, e.totals())
	if err != nil {
		return err
	}
	err = aggregate.Source(ctx, in.Source, plan, gates, func(labels series.Labels, columns [][]float64) error {
		if in.Missing { // even its count is unknown
			for _, column := range columns {
				blank(column)
			}
		}
		blankSilence(labels, columns)
		return each(in.line(labels, series.Batch{}), columns)
	})
	if sums := slices.ContainsFunc(plan.Aggregates, func(a series.Aggregate) bool { return a.Name == "sum" }); err == nil && sums && in.formula != nil {
		return in.formula.checkSum()
	}
	return err
}

func inWindows(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error {
	source, err := in.InWindows(ctx, plan.Aggregates[0], plan.Grid, gates)
	if err != nil {
		return err
	}
	return aggregate.Source(ctx, source, plan, gates, func(labels series.Labels, columns [][]float64) error {
		return each(in.line(labels, series.Batch{}), columns)
	})
}

// eachInputFirst aggregates a formula that only adds and scales: a meter among its
// inputs is judged on its own readings, and no reading is counted twice.
func (e evaluation) eachInputFirst(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error {
	ctx, release := budget.Scope(ctx)
	defer release()
	f, gate := in.formula, gates(in.formula.Labels)
	totals := make([]*series.Combiner, len(plan.Aggregates))
	for i := range totals {
		if err := budget.Reserve(ctx, series.CombinerSize*len(plan.Grid.Starts)); err != nil {
			return err
		}
		totals[i] = series.Total.Start(len(plan.Grid.Starts))
	}
	var adding sync.Mutex
	err := fault.Each(ctx, sideBySide, f.terms, func(ctx context.Context, _ int, t weighted) error {
		own := e.planOf(t.Input, plan.Grid, plan.Aggregates)
		if own.Gate = gate; own.Fill.Computes() { // that is done to the total
			own.Fill = series.Fill{}
		}
		blankSilence, err := e.findSilence(ctx, t.Input, own, len(f.terms) > 1 || e.totals())
		if err != nil {
			return err
		}
		return aggregate.Source(ctx, t.Source, own, nil, func(labels series.Labels, columns [][]float64) error {
			blankSilence(labels, columns)
			adding.Lock()
			defer adding.Unlock()
			for i, column := range columns {
				for j := range column {
					column[j] *= t.weight
				}
				totals[i].Add(t.Name, column)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	columns := make([][]float64, len(totals))
	for i, total := range totals {
		columns[i] = total.Finish()
		e.Fill.Apply(plan.Grid.Starts, columns[i])
		if lacking := total.Lacking(); len(lacking) > 0 {
			report.From(ctx).Warn(fmt.Sprintf("%q is null in the windows in which %s had no value.", in.Name, listNames(lacking)))
		}
	}
	return each(in.line(f.Labels, series.Batch{}), columns)
}

// findSilence returns a function that blanks the windows in which a series fell
// silent for good. Part of such a window would make a total look smaller than it was.
func (e evaluation) findSilence(ctx context.Context, in *Input, plan series.Plan, inTotal bool) (func(series.Labels, [][]float64), error) {
	accumulates := func(a series.Aggregate) bool { return a.Additive() || a.Name == "integral" }
	var newest map[string]series.Latest
	var err error
	if inTotal && plan.Hold.Max != series.Forever && !plan.Fill.Invents() && slices.ContainsFunc(plan.Aggregates, accumulates) {
		newest, err = in.newest(report.Without(ctx), series.Range{From: plan.Grid.Range.From, To: series.MaxTime}, e.Now)
	}
	return func(labels series.Labels, columns [][]float64) {
		last, found := newest[series.Key(labels)]
		until := plan.Hold.Until(last.Time)
		if !found || until >= min(e.Now, plan.Grid.Range.To) {
			return
		}
		for i, column := range columns {
			if accumulates(plan.Aggregates[i]) {
				blank(column[plan.Grid.Index(max(until, plan.Grid.Range.From)):])
			}
		}
		since := time.Unix(0, last.Time).In(e.Windows.Zone).Format("2006-01-02 15:04 MST")
		report.From(ctx).Warn(fmt.Sprintf("%q has been silent since %s, so a total with it is unknown from then on.", in.nameOf(labels), since))
	}, err
}

func blank(column []float64) {
	for i := range column {
		column[i] = series.Null()
	}
}
