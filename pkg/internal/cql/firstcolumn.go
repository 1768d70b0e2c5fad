package cql

import (
	"context"
	"errors"
	"maps"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

// ByFirstColumn reads a statement whose first column names the series, as those
// saved by the other plugin do. Where series of one number would lose some of the
// result, it is a table for each name, which is what such a panel was built on.
func (s *Select) ByFirstColumn(ctx context.Context, client *cassandra.Client, limits Limits) (Result, error) {
	result, err := s.run(ctx, client, &namedSeries{grouping: s.grouping(limits, nil), lossless: true})
	if errors.Is(err, errNoSeries) {
		return s.run(ctx, client, &namedTables{room: limits.room(), byName: map[string]*namedTable{}})
	}
	return result, err
}

// SeriesByFirstColumn is ByFirstColumn for an alert rule. Each number column is a
// series, labelled by its first row. A result without times is one table.
func (s *Select) SeriesByFirstColumn(ctx context.Context, client *cassandra.Client, limits Limits) (Result, error) {
	result, err := s.run(ctx, client, &namedSeries{grouping: s.grouping(limits, nil)})
	if errors.Is(err, errNoSeries) {
		return s.Table(ctx, client, limits)
	}
	return result, err
}

var errNoSeries = errors.New("the result does not make series")

type namedSeries struct {
	*grouping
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

func (n *namedSeries) add() error {
	if err := n.grouping.add(); err != nil || !n.lossless || len(n.labels) == 1 {
		return err
	}
	n.labelSets[string(appendKey(nil, n.row, n.labels))] = true
	if len(n.labelSets) > len(n.groups) {
		return errNoSeries
	}
	return nil
}

// maxTables is lower than maxLabelSets, since each costs a frame with all its fields.
const maxTables = 10_000

type namedTables struct {
	room
	row     *cassandra.Row
	columns []int
	byName  map[string]*namedTable
}

type namedTable struct {
	Table
	fields fields
}

func (n *namedTables) start(row *cassandra.Row) error {
	n.row = row
	for i := range row.Names {
		n.columns = append(n.columns, i)
	}
	return nil
}

func (n *namedTables) add() error {
	name := n.row.Types[0].Text(n.row.Value(0))
	t := n.byName[name]
	if t == nil {
		if len(n.byName) == maxTables {
			return fault.Invalid.Errorf("column %s has more than %d values, each of which would be a table: use a cql query with format table", n.row.Names[0], maxTables)
		}
		t = &namedTable{Table{Name: name, First: textsOf(n.row, n.columns)}, newFields(n.row)}
	}
	if err := t.fields.add(n.row, &n.room); err != nil {
		return err
	}
	n.byName[name] = t
	return nil
}

func (n *namedTables) finish(trace *report.Collector) Result {
	var result Result
	for _, name := range slices.Sorted(maps.Keys(n.byName)) {
		t := n.byName[name]
		t.Fields = t.fields.finish(trace)
		result.Tables = append(result.Tables, t.Table)
	}
	return result
}
