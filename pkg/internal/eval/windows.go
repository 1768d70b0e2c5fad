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
func (e evaluation) aggregates(ctx context.Context, inputs []*Input, drawn series.Grid) (stream, error) {
	// Inputs with many windows are read fewer at a time, so that one query can keep within the budget.
	limit := min(max(1, (32<<20)/(8*len(drawn.Starts)*len(e.Aggregates))), sideBySide)
	streams := make([]stream, len(e.Shifts))
	for i := range e.Shifts {
		if err := budget.Reserve(ctx, 3*8*len(drawn.Starts)*(1+len(e.Steps))); err != nil { // for the grids
			return nil, err
		}
		grid := e.shift(i).grid(drawn, e.Windows.Size)
		if len(grid.Starts) == 0 {
			streams[i] = concat(nil)
			continue
		}
		gate, err := e.sharedGate(ctx, grid.Range)
		if err != nil {
			return nil, err
		}
		streams[i] = inOrder(inputs, limit, func(ctx context.Context, in *Input) ([]Line, error) {
			gates, err := e.gates(ctx, in, grid.Range, gate)
			if err != nil {
				return nil, err
			}
			lines, err := e.aggregate(ctx, in, grid.Grid, gates)
			for j, l := range lines {
				l.Points = series.Batch{Times: drawn.Starts, Values: grid.drawn(l.Points.Values)}
				lines[j] = e.labelled(l, i)
			}
			return lines, err
		})
	}
	return concat(streams), nil
}

// A way to aggregate an input calls each for every series, with a column for each of the plan's aggregates.
type way func(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error

// aggregate returns a line for each of the input's series and each aggregate.
func (e evaluation) aggregate(ctx context.Context, in *Input, grid series.Grid, gates Gates) (lines []Line, err error) {
	run := func(how way, aggregates ...series.Aggregate) {
		if err != nil || len(aggregates) == 0 {
			return
		}
		first := len(lines)
		var of []series.Aggregate
		err = how(ctx, in, e.planOf(in, grid, aggregates), gates, func(l Line, columns [][]float64) error {
			for i, column := range columns {
				l.Points = series.Batch{Times: grid.Starts, Values: column}
				lines, of = append(lines, l.Aggregated(aggregates[i], len(e.Aggregates) > 1)), append(of, aggregates[i])
			}
			return budget.Reserve(ctx, len(columns)*(lineSize+8*len(grid.Starts)))
		})
		texts := e.shownTexts(in)
		for i, a := range of {
			if a.Name == "first" || a.Name == "last" {
				lines[first+i].Texts = texts
			}
		}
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
	silence, err := e.findSilence(ctx, in, plan, e.totals())
	if err != nil {
		return err
	}
	err = aggregate.Source(ctx, in.Source, plan, gates, func(labels series.Labels, columns [][]float64) error {
		if in.Missing { // even its count is unknown
			for _, column := range columns {
				blank(column)
			}
		}
		silence(labels, columns)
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
		own.Fill = series.Fill{}
		silence, err := e.findSilence(ctx, t.Input, own, len(f.terms) > 1 || e.totals())
		if err != nil {
			return err
		}
		return aggregate.Source(ctx, t.Source, own, func(series.Labels) *series.Gate { return gate }, func(labels series.Labels, columns [][]float64) error {
			silence(labels, columns)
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
		report.From(ctx).Warn(fmt.Sprintf("%q has been silent since %s, so a total with it is unknown from then on.", in.nameOf(labels), e.spellTime(last.Time)))
	}, err
}

func blank(column []float64) {
	for i := range column {
		column[i] = series.Null()
	}
}

func (e evaluation) spellTime(t int64) string {
	return time.Unix(0, t).In(e.Windows.Zone).Format("2006-01-02 15:04 MST")
}
