package eval

import (
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// evaluation is a series query on its way to a result.
type evaluation struct {
	query.Panel
	*query.Series
	catalog Catalog
}

// Series answers a query that has a Series.
func Series(ctx context.Context, q *query.Query, catalog Catalog, inputs []*Input) (Result, error) {
	e := evaluation{q.Panel, q.Series, catalog}
	inputs, err := e.admit(inputs)
	if err != nil {
		return Result{}, err
	}
	if e.Format == query.AsPeriods {
		return e.periods(ctx, inputs)
	}
	profile, isProfile := firstOf[query.Profile](e.Steps)
	a := &answer{Panel: e.Panel, table: !e.Alert && (isProfile || e.Format == query.AsTable)}
	if len(e.Aggregates) == 0 {
		err = e.readings(ctx, inputs, a)
	} else {
		err = e.windows(ctx, inputs, a)
	}
	if err != nil {
		return Result{}, err
	}
	if !e.ranked() {
		sortLines(a.lines)
	}
	switch {
	case !a.table:
		return Result{Lines: a.lines, Numbers: isProfile}, nil
	case isProfile:
		return tableOf(ctx, a.lines, tableShape{leading: profile.Per, pivot: e.Pivot})
	}
	return tableOf(ctx, a.lines, tableShape{timed: true, pivot: e.Pivot})
}

// admit refuses what the inputs cannot give, and drops a missing one unless a total would lack it.
func (e evaluation) admit(inputs []*Input) ([]*Input, error) {
	joins := slices.ContainsFunc(e.Steps, joinsSeries)
	for _, in := range inputs {
		if in.Missing && joins && e.Alert {
			return nil, fault.Invalid.Errorf("there is no datapoint %q to read, and an alert rule must not judge by the others alone", in.Name)
		}
		if err := e.checkText(in); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(in *Input) bool { return in.Missing && !e.totals() }), nil
}

func joinsSeries(step query.Step) bool {
	switch do := step.Do.(type) {
	case query.Combine, query.Top:
		return true
	case query.Expr:
		return do.Pivot != ""
	}
	return false
}

// totals reports whether the series end up in a sum that must not lack any.
func (e evaluation) totals() bool {
	combine, found := firstOf[query.Combine](e.Steps)
	return found && combine.NeedsAll()
}

// ranked reports whether the lines come in the order of a top or bottom.
func (e evaluation) ranked() bool {
	for _, step := range slices.Backward(e.Steps) {
		if _, top := step.Do.(query.Top); joinsSeries(step) {
			return top
		}
	}
	return false
}

// firstOf returns the first step of a kind.
func firstOf[Kind any](steps []query.Step) (do Kind, found bool) {
	for _, step := range steps {
		if do, found = step.Do.(Kind); found {
			break
		}
	}
	return do, found
}

// windows fills the answer with aggregates. How many series there are may show
// only as they are read, so automatic windows can take a second attempt.
func (e evaluation) windows(ctx context.Context, inputs []*Input, a *answer) error {
	a.remedy = "choose a longer window or fewer series"
	expected, err := e.expectedLines(ctx, inputs)
	if err != nil {
		return err
	}
	attempt, undo := budget.Scope(ctx)
	size := e.fittingSize(expected)
	count, err := e.attempt(attempt, inputs, size, a, e.adapts())
	if err == nil && count > len(a.lines) {
		undo()
		size, a.lines, a.rows = e.fittingSize(count), nil, 0
		_, err = e.attempt(ctx, inputs, size, a, false)
	}
	if size != e.Windows.Size {
		report.From(ctx).Note(fmt.Sprintf("The windows were lengthened to %s, to stay within maxRows (%d).", size, e.MaxRows))
	}
	return err
}

// attempt fills the answer. If mayRetry is set and the rows do not fit, it only counts the remaining lines.
func (e evaluation) attempt(ctx context.Context, inputs []*Input, size calendar.Size, a *answer, mayRetry bool) (count int, err error) {
	p, err := e.plan(ctx, size)
	if err != nil || len(p.grids[0].Starts) == 0 {
		return 0, err
	}
	lines := e.aggregates(inputs, p.grids[0])
	for i := range e.Steps {
		lines = e.step(p, i, lines)
	}
	err = lines(ctx, func(l Line) error {
		if l.Points = e.Fill.Trim(l.Points); !mayRetry || l.Points.Len() == 0 {
			return a.add(ctx, l)
		}
		if count++; count == len(a.lines)+1 && a.rows+l.Points.Len() <= e.MaxRows {
			err := a.add(ctx, l)
			count = len(a.lines)
			return err
		}
		if count >= e.MaxSeries && !a.table {
			return errEnough
		}
		return nil
	})
	return count, unlessEnough(err)
}

// adapts reports whether the answer has the automatic windows themselves.
func (e evaluation) adapts() bool {
	_, rewindows := firstOf[query.Rewindow](e.Steps)
	_, profiles := firstOf[query.Profile](e.Steps)
	return e.Auto && !rewindows && !profiles
}

func (e evaluation) expectedLines(ctx context.Context, inputs []*Input) (int, error) {
	if !e.adapts() || slices.ContainsFunc(e.Steps, joinsSeries) {
		return 1, nil
	}
	count := 0
	for _, in := range inputs {
		known, err := in.Known(ctx)
		if err != nil {
			return 0, err
		}
		count += max(1, len(known))
	}
	return min(count*len(e.Aggregates)*len(e.Shifts), e.MaxSeries), nil
}

// fittingSize is the query's window, or a longer one if it is automatic and this many lines would pass maxRows.
func (e evaluation) fittingSize(lines int) calendar.Size {
	// The range's ends can cut through one more window than it has lengths.
	room := max(1, e.MaxRows/max(1, lines)-1)
	if !e.Auto || e.Windows.Size.Count(e.Range) <= room {
		return e.Windows.Size
	}
	return calendar.Fixed(e.RoundInterval(min(room, e.MaxPoints)))
}

// Span returns the times that Series will ask its inputs for, apart from single
// readings on either side. It is for a source that must be read beforehand.
func Span(ctx context.Context, q *query.Query) (series.Range, error) {
	ctx, release := budget.Scope(ctx)
	defer release()
	e := evaluation{Panel: q.Panel, Series: q.Series}
	span := e.Closed()
	if len(e.Aggregates) > 0 && e.Format != query.AsPeriods {
		p, err := e.plan(ctx, e.fittingSize(1))
		if err != nil {
			return span, err
		}
		if read := p.grids[0].Range; !read.Empty() {
			span = series.Range{From: min(span.From, read.From), To: max(span.To, read.To)}
		}
		if longest := e.fittingSize(e.MaxSeries); e.adapts() && e.Windows.Edges == calendar.Whole && longest != e.Windows.Size {
			span = series.Range{From: series.Shift(span.From, -longest.Usual()), To: series.Shift(span.To, longest.Usual())}
		}
	}
	all := series.Range{From: series.MaxTime, To: series.MinTime}
	for _, size := range e.Shifts {
		earlier := shift{size, e.Windows.Zone}.back(span)
		all = series.Range{From: min(all.From, earlier.From), To: max(all.To, earlier.To)}
	}
	return all, nil
}
