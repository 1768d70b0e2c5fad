package eval

import (
	"cmp"
	"context"
	"errors"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
)

// errEnough ends a read or a stream early. It is never a query's error.
var errEnough = errors.New("the reader has had enough")

// cutShort is the one way in which a limit ends an answer. A panel shows what
// fits, but an alert rule must not judge by a part.
func cutShort(ctx context.Context, p query.Panel, limit int, things, remedy string) error {
	err := fault.Invalid.Errorf("the answer has more than %d %s: %s", limit, things, remedy)
	if p.Alert {
		return err
	}
	report.From(ctx).Warn("Only a part is shown, as " + err.Error() + ".")
	return nil
}

// TooManyRows warns a panel that its answer was cut at maxRows. For an alert rule it returns an error.
func TooManyRows(ctx context.Context, p query.Panel, remedy string) error {
	return cutShort(ctx, p, p.MaxRows, "rows (maxRows)", remedy)
}

// TooManySeries is TooManyRows for maxSeries.
func TooManySeries(ctx context.Context, p query.Panel) error {
	return cutShort(ctx, p, p.MaxSeries, "series (maxSeries)", "choose fewer, or combine them")
}

// FitRows cuts the rows of a table to maxRows.
func FitRows[T any](ctx context.Context, p query.Panel, rows []T, remedy string) ([]T, error) {
	if len(rows) <= p.MaxRows {
		return rows, nil
	}
	return rows[:p.MaxRows], TooManyRows(ctx, p, remedy)
}

// answer collects lines within the limits. They come in a fixed order, so what is
// left out does not depend on which read was faster.
type answer struct {
	query.Panel
	table  bool   // its lines become rows, so maxSeries does not apply
	remedy string // for too many rows

	lines []Line
	rows  int
}

// add returns errEnough once the answer is full.
func (a *answer) add(ctx context.Context, l Line) error {
	if l.Points.Len() == 0 {
		return nil
	}
	if !a.table && len(a.lines) == a.MaxSeries {
		return cmp.Or(TooManySeries(ctx, a.Panel), errEnough)
	}
	full := a.rows+l.Points.Len() > a.MaxRows
	if full {
		l.Points = l.Points.Slice(0, a.MaxRows-a.rows)
	}
	if l.Points.Len() > 0 {
		if err := budget.Reserve(ctx, lineSize+pointSize*l.Points.Len()); err != nil {
			return err
		}
		a.lines, a.rows = append(a.lines, l), a.rows+l.Points.Len()
	}
	if full {
		return cmp.Or(TooManyRows(ctx, a.Panel, a.remedy), errEnough)
	}
	return nil
}

// FitLines returns those of lines, sorted by their labels, that the limits have room for.
func FitLines(ctx context.Context, p query.Panel, lines []Line) ([]Line, error) {
	a := &answer{Panel: p, remedy: "choose fewer series"}
	err := a.addAll(ctx, lines)
	return a.lines, err
}

func (a *answer) addAll(ctx context.Context, lines []Line) error {
	sortLines(lines)
	for _, l := range lines {
		if err := a.add(ctx, l); err != nil {
			return unlessEnough(err)
		}
	}
	return nil
}

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
