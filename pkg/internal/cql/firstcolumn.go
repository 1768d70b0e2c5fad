package cql

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
)

// ByFirstColumn reads a statement whose first column names the series, as those
// saved by the other plugin do. Where series of one number would lose some of the
// result, it is a table for each name, which is what such a panel was built on.
func (s *Select) ByFirstColumn(ctx context.Context, client *cassandra.Client, maxRows int) (Result, error) {
	attempt, giveBack := budget.Scope(ctx)
	result, err := s.run(attempt, client, &namedSeries{grouping: grouping{ranged: s.ranged}, lossless: true})
	if errors.Is(err, errNoSeries) {
		giveBack()
		return s.run(ctx, client, &namedTables{room: maxRows, byName: map[string]Table{}})
	}
	return result, err
}

// SeriesByFirstColumn is ByFirstColumn for an alert rule. Each number column is a
// series, labelled by its first row. A result without times is one table.
func (s *Select) SeriesByFirstColumn(ctx context.Context, client *cassandra.Client, maxRows int) (Result, error) {
	result, err := s.run(ctx, client, &namedSeries{grouping: grouping{ranged: s.ranged}})
	if errors.Is(err, errNoSeries) {
		return s.Table(ctx, client, maxRows)
	}
	return result, err
}

var errNoSeries = errors.New("the result does not make series")

type namedSeries struct {
	grouping
	lossless bool
	// With lossless, every set of labels seen. If there are more than series, a label changes within one.
	labelSets map[string]bool
}

func (n *namedSeries) start(row *cassandra.Row) error {
	n.named, n.labelSets = row.Names[:1], map[string]bool{}
	if n.grouping.start(row) != nil || n.lossless && len(n.values) > 1 {
		return errNoSeries
	}
	n.identity = []int{0}
	return nil
}

func (n *namedSeries) add(ctx context.Context) error {
	if err := n.grouping.add(ctx); err != nil || !n.lossless || len(n.labels) == 1 {
		return err
	}
	n.labelSets[string(appendKey(nil, n.row, n.labels))] = true
	if len(n.labelSets) > len(n.groups) {
		return errNoSeries
	}
	return nil
}

type namedTables struct {
	room    int // in rows
	row     *cassandra.Row
	columns []int
	byName  map[string]Table
	memory  budget.Growth
}

func (n *namedTables) start(row *cassandra.Row) error {
	n.row = row
	for i := range row.Names {
		n.columns = append(n.columns, i)
	}
	return nil
}

func (n *namedTables) add(ctx context.Context) error {
	if n.room--; n.room < 0 {
		return errFull
	}
	name := n.row.Types[0].Text(n.row.Value(0))
	t, known := n.byName[name]
	if !known {
		t = Table{cassandra.NewRows(n.row.Names, n.row.Types), name, textsOf(n.row, n.columns)}
		size := seriesSize
		for _, text := range t.First {
			size += 2*labelSize + len(text)
		}
		if err := n.memory.Add(ctx, size); err != nil {
			return err
		}
		n.byName[name] = t
	}
	return t.Add(ctx, n.row.Value)
}

func (n *namedTables) finish(context.Context) (Result, error) {
	return Result{Tables: slices.SortedFunc(maps.Values(n.byName), func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })}, nil
}
