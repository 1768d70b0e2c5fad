package eval

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/series"
)

// tableShape says how lines become a table. Each line gives a row for each of its
// points, with a column for each label and one for the value.
type tableShape struct {
	timed   bool     // the first column is the time
	leading []string // labels that are numbers, and come first
	pivot   string   // the label whose values each get a column of their own
	// shown, if set, makes all of a row's lines one row, with the newest time. Its
	// label tells which of these names a line's column has.
	shown []string
}

// shownLabel cannot be the name of a source's label.
const shownLabel = "\x00show"

// rowGroup is the lines that share their rows.
type rowGroup struct {
	labels series.Labels
	cells  map[string]Line // by column
	times  []int64
}

func tableOf(ctx context.Context, lines []Line, how tableShape) (Result, error) {
	groups, valueNames, err := how.group(ctx, lines)
	if err != nil {
		return Result{}, err
	}
	rows, labelNames := 0, map[string]bool{}
	for _, g := range groups {
		rows += len(g.times)
		for name := range g.labels {
			labelNames[name] = true
		}
	}
	if err := budget.Reserve(ctx, 16*rows*(1+len(labelNames)+len(valueNames))); err != nil {
		return Result{}, err
	}

	var columns []Column
	if how.timed {
		times := make(Times, 0, rows)
		for _, g := range groups {
			times = append(times, g.times...)
		}
		columns = append(columns, Column{Name: "time", Values: times})
	}
	for _, name := range how.leading {
		if name != how.pivot {
			columns = append(columns, Column{Name: name, Values: perRow(groups, func(g *rowGroup) float64 { return float64(number(g.labels[name])) })})
			delete(labelNames, name)
		}
	}
	for _, name := range series.LabelNames(labelNames) {
		columns = append(columns, labelColumn(name, perRow(groups, func(g *rowGroup) string { return g.labels[name] }), append(valueNames, "time")))
	}
	for _, name := range valueNames {
		columns = append(columns, valueColumn(name, groups, rows))
	}
	return Result{Columns: columns}, nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func labelColumn(name string, values []string, taken []string) Column {
	if slices.Contains(taken, name) {
		name += " (label)"
	}
	return Column{Name: name, Values: values}
}

func perRow[T any](groups []*rowGroup, value func(*rowGroup) T) []T {
	values := []T{}
	for _, g := range groups {
		values = append(values, slices.Repeat([]T{value(g)}, len(g.times))...)
	}
	return values
}

// group returns the groups of rows, and the names of the columns of values.
func (how tableShape) group(ctx context.Context, lines []Line) (groups []*rowGroup, names []string, err error) {
	var sets []*pivoted
	if how.pivot == "" {
		for _, l := range lines {
			sets = append(sets, &pivoted{l, map[string]Line{"": l}})
		}
	} else if sets, err = pivot(ctx, lines, how.pivot); err != nil {
		return nil, nil, err
	}

	found, values := map[string]*rowGroup{}, map[string]bool{}
	for _, set := range sets {
		labels := maps.Clone(set.Labels)
		delete(labels, shownLabel)
		key := series.Key(labels)
		if found[key] == nil {
			found[key] = &rowGroup{labels: labels, cells: map[string]Line{}}
			groups = append(groups, found[key])
		}
		for value, l := range set.members {
			values[value], found[key].cells[how.columnName(value, set.Labels[shownLabel])] = true, l
		}
	}
	for _, g := range groups {
		for _, l := range g.cells {
			g.times = append(g.times, l.Points.Times...)
		}
		slices.Sort(g.times)
		if g.times = slices.Compact(g.times); how.shown != nil {
			g.times = g.times[len(g.times)-1:]
		}
	}
	slices.SortStableFunc(groups, func(a, b *rowGroup) (order int) {
		for _, name := range how.leading {
			order = cmp.Or(order, cmp.Compare(number(a.labels[name]), number(b.labels[name])))
		}
		return order
	})

	if how.pivot == "" {
		values[""] = true
	}
	byNumberOrText := func(a, b string) int { return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(values), byNumberOrText) {
		if how.shown == nil {
			names = append(names, how.columnName(value, ""))
		}
		for _, shown := range how.shown {
			names = append(names, how.columnName(value, shown))
		}
	}
	return groups, names, nil
}

func (how tableShape) columnName(pivotValue, shown string) string {
	switch {
	case how.pivot == "":
		return cmp.Or(shown, "value")
	case len(how.shown) > 1:
		return pivotValue + " " + shown
	case pivotValue == "time":
		return "time (value)"
	}
	return pivotValue
}

func valueColumn(name string, groups []*rowGroup, rows int) Column {
	column, first := newColumnBuilder(name, rows), 0
	for _, g := range groups {
		l := g.cells[name]
		for i, t := range l.Points.Times {
			row, _ := slices.BinarySearch(g.times, t)
			column.set(first+row, l, l.Points.Values[i])
		}
		first += len(g.times)
	}
	return column.finish()
}
