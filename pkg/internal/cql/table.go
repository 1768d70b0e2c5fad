package cql

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
)

// Table reads the result as it is, up to maxRows.
func (s *Select) Table(ctx context.Context, client *cassandra.Client, maxRows int) (Result, error) {
	return s.run(ctx, client, &table{maxRows: maxRows})
}

type table struct {
	maxRows int
	row     *cassandra.Row
	rows    *cassandra.Rows
}

func (t *table) start(row *cassandra.Row) error {
	t.row, t.rows = row, cassandra.NewRows(row.Names, row.Types)
	return nil
}

func (t *table) add(ctx context.Context) error {
	if t.rows.Len() == t.maxRows {
		return errFull
	}
	return t.rows.Add(ctx, t.row.Value)
}

func (t *table) finish(context.Context) (Result, error) {
	return Result{Tables: []Table{{Rows: t.rows}}}, nil
}

// List reads a variable's choices: the first column as value and the second,
// or the first again, as text. They are sorted, and each value comes once.
func (s *Select) List(ctx context.Context, client *cassandra.Client, maxRows int) (Result, error) {
	return s.run(ctx, client, &list{maxRows: maxRows, choices: map[string]choice{}})
}

type choice struct {
	value, text string
	number      float64 // the text's, so that 9 comes before 10; NaN if it is none
}

func compareChoices(a, b choice) int {
	return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text), cmp.Compare(a.value, b.value))
}

type list struct {
	maxRows int
	row     *cassandra.Row
	choices map[string]choice
	memory  budget.Growth
}

func (l *list) start(row *cassandra.Row) error {
	l.row = row
	return nil
}

func (l *list) add(ctx context.Context) error {
	row := l.row
	value := row.Types[0].Text(row.Value(0))
	if _, seen := l.choices[value]; seen || row.Types[0].IsNull(row.Value(0)) {
		return nil
	}
	if len(l.choices) == l.maxRows {
		return errFull
	}
	shown := 0
	if len(row.Names) > 1 && !row.Types[1].IsNull(row.Value(1)) {
		shown = 1
	}
	c := choice{value, row.Types[shown].Text(row.Value(shown)), row.Types[shown].Number(row.Value(shown))}
	l.choices[value] = c
	const choiceSize = 160 // in the map, and again while they are sorted
	return l.memory.Add(ctx, choiceSize+len(c.value)+len(c.text))
}

func (l *list) finish(ctx context.Context) (Result, error) {
	text := cassandra.ParseType("text")
	rows := cassandra.NewRows([]string{"value", "text"}, []*cassandra.Type{text, text})
	for _, c := range slices.SortedFunc(maps.Values(l.choices), compareChoices) {
		cells := []cassandra.Raw{cassandra.Raw(c.value), cassandra.Raw(c.text)}
		if err := rows.Add(ctx, func(i int) cassandra.Raw { return cells[i] }); err != nil {
			return Result{}, err
		}
	}
	return Result{Tables: []Table{{Rows: rows}}}, nil
}
