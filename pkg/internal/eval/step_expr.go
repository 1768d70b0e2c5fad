package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// exprStep computes a formula on every window.
type exprStep struct {
	evaluation
	query.Expr
	step query.Step
	grid series.Grid

	inputs []map[string]Line // for each shift
	// Of the lines so far: how many there were, and those that lacked an attribute.
	count   int
	lacking map[string][]string
}

func (e evaluation) expr(step query.Step, do query.Expr, size calendar.Size, grid series.Grid, lines stream) stream {
	return func(ctx context.Context, emit func(Line) error) error {
		ctx, release := budget.Scope(ctx)
		defer release()
		s := &exprStep{evaluation: e, Expr: do, step: step, grid: grid, lacking: map[string][]string{}}
		if err := s.readInputs(ctx, size); err != nil {
			return step.Fail(err)
		}
		var err error
		if do.Pivot != "" {
			err = s.pivoted(ctx, lines, emit)
		} else {
			err = lines.each(func(ctx context.Context, l Line, emit func(Line) error) error {
				return s.compute(ctx, l, map[string]Line{query.ValueName: l}, emit)
			})(ctx, emit)
		}
		if err != nil {
			return err
		}
		return s.reportLacking(ctx)
	}
}

// readInputs takes each input's time-weighted mean in the step's windows.
func (s *exprStep) readInputs(ctx context.Context, size calendar.Size) error {
	twa, err := series.ParseAggregate("twa")
	if err != nil {
		return err
	}
	plain := evaluation{s.Panel, &query.Series{Aggregates: []series.Aggregate{twa}, MaxHold: s.MaxHold, Windows: s.Windows}, s.catalog}
	for i := range s.Shifts {
		grid, columns := s.shift(i).grid(s.grid, size), map[string]Line{}
		for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
			in, err := s.named(ctx, s.Inputs[name])
			if err != nil {
				return err
			}
			column := make([]float64, len(grid.Starts))
			if blank(column); len(column) > 0 {
				lines, err := plain.aggregate(ctx, in, grid.Grid, func(series.Labels) *series.Gate { return nil })
				if err != nil {
					return err
				}
				column = lines[0].Points.Values
			}
			columns[name] = Line{Name: in.Name, Points: series.Batch{Values: grid.drawn(column)}}
		}
		s.inputs = append(s.inputs, columns)
	}
	return nil
}

func (s *exprStep) pivoted(ctx context.Context, lines stream, emit func(Line) error) error {
	all, err := lines.all(ctx)
	if err != nil {
		return err
	}
	groups, err := pivot(ctx, all, s.Expr.Pivot)
	if err != nil {
		return s.step.Fail(err)
	}
	for _, name := range s.Members {
		if len(groups) > 0 && !slices.ContainsFunc(groups, func(g *pivoted) bool { _, has := g.members[name]; return has }) {
			return s.step.Fail(fault.Invalid.Errorf("unknown name %s: the label %s has %s", name, s.Expr.Pivot, listNames(slices.Sorted(maps.Keys(groups[0].members)))))
		}
	}
	for _, g := range groups {
		if i := slices.IndexFunc(s.Members, func(name string) bool { _, has := g.members[name]; return !has }); i >= 0 {
			report.From(ctx).Warn(fmt.Sprintf("Step %d leaves out %q, which has no series for %s.", s.step.Number, g.Name, s.Members[i]))
			continue
		}
		g.Name = cmp.Or(g.Name, "value")
		if err := s.compute(ctx, g.Line, g.members, emit); err != nil {
			return err
		}
	}
	return nil
}

// compute emits l with the formula's values. A window is null if anything that the formula uses is.
func (s *exprStep) compute(ctx context.Context, l Line, members map[string]Line, emit func(Line) error) error {
	s.count++
	values := make([]float64, len(s.grid.Starts))
	blank(values)
	l.Points, l.Unit = series.Batch{Times: s.grid.Starts, Values: values}, s.Unit
	if !s.setAttributes(l) {
		return emit(l)
	}
	own := make([][]float64, len(s.Members))
	for i, name := range s.Members {
		own[i] = members[name].Points.Values
	}
	for window := range values {
		complete := true
		for i, name := range s.Members {
			s.Formula.Set(name, own[i][window])
			complete = complete && !series.IsNull(own[i][window])
		}
		for name, input := range s.inputs[l.shift] {
			value := input.Points.Values[window]
			if s.Formula.Set(name, value); complete && series.IsNull(value) {
				complete = false
				report.From(ctx).Warn(fmt.Sprintf("Step %d is null in the windows in which %q had no value.", s.step.Number, input.Name))
			}
		}
		if !complete {
			continue
		}
		span := s.grid.Window(window)
		s.Formula.Set(query.SecondsName, series.Seconds(span.From, span.To))
		value, err := s.Formula.Value()
		if err != nil {
			return s.step.Fail(err)
		}
		if !math.IsInf(value, 0) {
			values[window] = value
		}
	}
	return emit(l)
}

func (s *exprStep) setAttributes(l Line) (complete bool) {
	complete = true
	for _, a := range s.Formula.Attributes() {
		text, found := l.label(a.Name)
		if a.Of == "zone" {
			text, found = s.catalog.ZoneAttribute(l.zone, a.Name)
		}
		if isNumber := s.Formula.SetAttribute(a, text); !found || !isNumber {
			names := s.lacking[a.String()]
			if len(names) == 0 || names[len(names)-1] != l.Name {
				s.lacking[a.String()] = append(names, l.Name)
			}
			complete = complete && a.IsText
		}
	}
	return complete
}

// reportLacking takes an attribute that no series has for a misspelt one.
func (s *exprStep) reportLacking(ctx context.Context) error {
	for _, a := range s.Formula.Attributes() {
		switch names := s.lacking[a.String()]; {
		case len(names) == 0:
		case len(names) == s.count && a.IsText:
			return s.step.Fail(fault.Invalid.Errorf("no series has %s", a))
		case len(names) == s.count:
			return s.step.Fail(fault.Invalid.Errorf("no series has a number for %s", a))
		case !a.IsText:
			report.From(ctx).Warn(fmt.Sprintf("Step %d is null for %s, without a number for %s.", s.step.Number, listNames(names), a))
		}
	}
	return nil
}
