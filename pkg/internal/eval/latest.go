package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// latestQuery is a latest query on its way to a result.
type latestQuery struct {
	query.Panel
	*query.Latest
}

// Latest answers a query that has a Latest.
func Latest(ctx context.Context, q *query.Query, inputs []*Input) (Result, error) {
	l := latestQuery{q.Panel, q.Latest}
	for _, in := range inputs {
		if err := l.check(in); err != nil {
			return Result{}, err
		}
	}
	lines, err := inOrder(inputs, sideBySide, l.linesOf).all(ctx)
	if err != nil {
		return Result{}, err
	}
	a := &answer{Panel: q.Panel, table: l.AsTable, remedy: "choose fewer series"}
	a.MaxRows *= len(l.Show) // they share a row
	if err := a.addAll(ctx, lines); err != nil {
		return Result{}, err
	}
	if l.AsTable {
		return tableOf(ctx, a.lines, tableShape{timed: true, pivot: l.Pivot, shown: l.Show})
	}
	return Result{Lines: a.lines, Numbers: q.Alert}, nil
}

func (l latestQuery) shows(what string) bool { return slices.Contains(l.Show, what) }

func (l latestQuery) allowedSilence(in *Input) time.Duration {
	return cmp.Or(in.Watchdog, l.LongerThan)
}

func (l latestQuery) check(in *Input) error {
	switch allowed := l.allowedSilence(in); {
	case l.Alert && in.OnlyText && l.shows(query.ShowValue):
		return errTextInAlert
	case l.shows(query.ShowOverdue) && l.MaxAge != 0 && l.MaxAge <= allowed && allowed != series.Forever:
		return fault.Invalid.Errorf("maxAge %s would hide a series before it is overdue, after %s: remove maxAge, or make it longer", loose.Duration(l.MaxAge), loose.Duration(allowed))
	}
	return nil
}

func (l latestQuery) linesOf(ctx context.Context, in *Input) (lines []Line, err error) {
	// Whoever asks about silence needs the series that fell silent before the range.
	span, aboutSilence := series.Always, l.shows(query.ShowAge) || l.shows(query.ShowOverdue)
	if in.Ranged && !aboutSilence {
		span = l.Closed()
	}
	newest, err := in.newest(ctx, span, l.Now)
	if err != nil {
		return nil, err
	}
	if aboutSilence {
		known, err := in.Known(ctx)
		if err != nil {
			return nil, err
		}
		for _, labels := range known {
			if _, found := newest[series.Key(labels)]; !found {
				newest[series.Key(labels)] = series.Latest{Labels: labels, Point: series.Point{Time: l.Now, Value: series.Null()}}
			}
		}
	}
	texts := in.texts()
	for _, latest := range newest {
		for _, show := range l.Show {
			line, shown := l.show(ctx, show, in, latest)
			if show == query.ShowValue && !l.Alert {
				line.Texts = texts
			}
			if l.AsTable {
				line.Labels = maps.Clone(line.Labels)
				line.Labels[shownLabel] = show
			}
			if shown {
				lines = append(lines, line)
			}
		}
	}
	return lines, nil
}

// show returns the line of one point that stands for a series, if there is one. A null stands for no reading.
func (l latestQuery) show(ctx context.Context, what string, in *Input, latest series.Latest) (_ Line, shown bool) {
	line, found := in.line(latest.Labels, batchOf(latest.Point)), !series.IsNull(latest.Value)
	age := math.Inf(1)
	if found {
		age = series.Seconds(min(latest.Time, l.Now), l.Now)
	}
	recent := l.MaxAge == 0 || age <= l.MaxAge.Seconds()
	switch what {
	case query.ShowAge:
		line.Unit, line.Points.Values[0] = "s", age
		if !found && !in.Forgets && !in.Missing {
			report.From(ctx).Warn(fmt.Sprintf("%q has never reported, so it has no age. With show overdue it counts as silent.", line.Name))
		}
		return line, recent && (found || in.Forgets)
	case query.ShowOverdue:
		line.Unit, line.Points.Values[0] = "", 0
		if allowed := l.allowedSilence(in); allowed != series.Forever && age > allowed.Seconds() {
			line.Points.Values[0] = 1
		}
		return line, recent || !found
	}
	return line, recent && found
}
