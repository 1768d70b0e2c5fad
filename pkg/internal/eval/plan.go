package eval

import (
	"context"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
)

// maxSlowSpan is the most windows in the span of a moving aggregate that is computed afresh for each.
const maxSlowSpan = 1000

// plan has the windows that go into each step, and then those of the result.
type plan struct {
	windows []calendar.Windows
	grids   []series.Grid
}

// plan lays out the windows, and refuses a step that does not suit those before it.
// It works back from the panel's range, since a step may need more than it gives.
func (e evaluation) plan(ctx context.Context, size calendar.Size) (plan, error) {
	windows := []calendar.Windows{e.Windows}
	windows[0].Size = size
	for i, step := range e.Steps {
		windows = append(windows, windows[i])
		if rewindow, ok := step.Do.(query.Rewindow); ok {
			windows[i+1].Size = rewindow.Size
		}
	}
	p, span := plan{windows, make([]series.Grid, len(windows))}, e.Range
	for i, w := range slices.Backward(windows) {
		if i < len(e.Steps) {
			if moving, ok := e.Steps[i].Do.(query.Moving); ok && !span.Empty() && !w.Size.IsZero() {
				from, _ := moving.Span.Before(w.At(span.From).To, w.Zone)
				span.From = min(w.At(span.From).From, w.At(from).From)
			} else if w == windows[i+1] {
				p.grids[i] = p.grids[i+1]
				continue
			}
		}
		count := w.Size.Count(span)
		if count > e.MaxRows {
			return p, fault.Invalid.Errorf("window %s cuts the range into %d windows, more than maxRows (%d): choose a longer window or a shorter range", w.Size, count, e.MaxRows)
		}
		if err := budget.Reserve(ctx, 8*count); err != nil {
			return p, err
		}
		p.grids[i] = w.Grid(span)
		span = p.grids[i].Range
	}
	for i, step := range e.Steps {
		if err := checkStep(step, windows[i].Size, p.grids[i], p.grids[i+1]); err != nil {
			return p, step.Fail(err)
		}
	}
	return p, nil
}

func checkStep(step query.Step, size calendar.Size, in, out series.Grid) error {
	before := "one for the whole range"
	if !size.IsZero() {
		before = size.String()
	}
	switch do := step.Do.(type) {
	case query.Rewindow:
		crosses := func(start int64) bool { return start > in.Range.From && in.Starts[in.Index(start)] != start }
		shorter := !do.Size.IsZero() && (size.IsZero() || do.Size.Usual() < size.Usual())
		if shorter || slices.ContainsFunc(out.Starts, crosses) {
			return fault.Invalid.Errorf("windows of %s are not made up of those before this step (%s): give the query a window that divides them", do.Size, before)
		}
	case query.Profile:
		for _, part := range do.Per {
			divides := !size.IsZero() && profileParts[part].unit%size.Usual() == 0
			if !divides && (part != "month" || size.String() != "1mo") {
				return fault.Invalid.Errorf("per %s needs windows that each lie in one %[1]s, and those before this step (%s) do not: give the query a shorter window", part, before)
			}
		}
	case query.Moving:
		slow := slices.IndexFunc(do.Aggregates, func(a series.Aggregate) bool { return slidingAggregates[a.Name] == nil })
		switch {
		case size.IsZero() || do.Span.Usual() < size.Usual():
			return fault.Invalid.Errorf("moving %s is shorter than the windows before this step (%s)", do.Span, before)
		case slow >= 0 && do.Span.Usual()/size.Usual() > maxSlowSpan:
			return fault.Invalid.Errorf("a moving %s spans at most %d windows: choose a longer window", do.Aggregates[slow].Name, maxSlowSpan)
		}
	}
	return nil
}
