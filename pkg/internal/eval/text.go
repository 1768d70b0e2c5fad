package eval

import (
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

var errTextInAlert = fault.Invalid.Errorf("an alert rule cannot judge text: use the aggregate duration or count, with while")

// keepsText reports whether a gives one of a series' own values, which may stand for a text.
func keepsText(a series.Aggregate) bool { return a.Name == "first" || a.Name == "last" }

// checkText refuses arithmetic on codes that mean nothing as numbers.
func (e evaluation) checkText(in *Input) error {
	if !in.OnlyText {
		return nil
	}
	givesText := len(e.Aggregates) == 0
	for _, a := range e.Aggregates {
		if !slices.Contains([]string{"first", "last", "count", "duration", "starts"}, a.Name) {
			return fault.Invalid.Errorf("text has no %s: use first, last, count, duration or starts", a.Name)
		}
		givesText = givesText || keepsText(a)
	}
	switch {
	case !givesText:
		return nil
	case e.Alert:
		return errTextInAlert
	case len(e.Steps) > 0:
		return fault.Invalid.Errorf("combine and then need numbers, and first and last give text")
	case len(e.Aggregates) > 0 && e.Fill.Computes():
		return fault.Invalid.Errorf("text can only be filled with null, none or previous")
	}
	return nil
}

// shownTexts returns the texts to show for an input's values. An alert rule and a step get the codes.
func (e evaluation) shownTexts(in *Input) []string {
	if e.Alert || len(e.Steps) > 0 {
		return nil
	}
	return in.texts()
}

// timeInStates is the duration of a series of text: a line for each text, with the seconds for which it was held.
func timeInStates(ctx context.Context, in *Input, plan series.Plan, gates Gates, each func(Line, [][]float64) error) error {
	ctx, release := budget.Scope(ctx)
	defer release()
	var timers []*stateTimer
	err := in.feed(ctx, plan.Grid.Range, func(labels series.Labels) (series.Reader, error) {
		t := &stateTimer{ctx: ctx, labels: labels, plan: plan, gate: gates(labels), held: series.Point{Value: series.Null()}, seconds: map[float64][]float64{}}
		timers = append(timers, t)
		return series.Reader{Sink: t}, nil
	})
	if err != nil {
		return err
	}
	names := Line{Texts: in.texts()}
	for _, t := range timers {
		err = t.holdUntil(series.MaxTime)
		for code := 0; code < len(names.Texts) && !in.OnlyText && err == nil; code++ {
			_, err = t.column(float64(code)) // a state that was never met has lasted 0 seconds
		}
		for _, code := range slices.Sorted(maps.Keys(t.seconds)) {
			if text := names.Text(code); err == nil {
				err = each(in.line(t.labels, series.Batch{}).withLabel(stateLabel, text, text), [][]float64{t.seconds[code]})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stateTimer is a sink that adds up, for each value and window, how long the value was held.
type stateTimer struct {
	ctx    context.Context
	labels series.Labels
	plan   series.Plan
	gate   *series.Gate

	held    series.Point
	seconds map[float64][]float64
}

func (t *stateTimer) Add(b series.Batch) error {
	for i, value := range b.Values {
		if series.IsNull(value) {
			continue
		}
		if err := t.holdUntil(b.Times[i]); err != nil {
			return err
		}
		t.held = b.At(i)
	}
	return nil
}

func (t *stateTimer) holdUntil(end int64) error {
	grid := t.plan.Grid
	held := grid.Range.Intersect(series.Range{From: t.held.Time, To: min(end, t.plan.Hold.Until(t.held.Time))})
	if series.IsNull(t.held.Value) || held.Empty() {
		return nil
	}
	column, err := t.column(t.held.Value)
	if err != nil {
		return err
	}
	for _, open := range t.gate.Open(held) {
		for rest := open.Intersect(held); !rest.Empty(); {
			window := grid.Index(rest.From)
			part := rest.Intersect(grid.Window(window))
			column[window] += series.Seconds(part.From, part.To)
			rest.From = part.To
		}
	}
	return nil
}

func (t *stateTimer) column(value float64) ([]float64, error) {
	if t.seconds[value] == nil {
		if err := budget.Reserve(t.ctx, lineSize+8*len(t.plan.Grid.Starts)); err != nil {
			return nil, err
		}
		t.seconds[value] = make([]float64, len(t.plan.Grid.Starts))
	}
	return t.seconds[value], nil
}
