package cql

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
)

const (
	// MaxTableBytes bounds a table whose rows are too wide for maxRows to do so.
	MaxTableBytes = 256 << 20
	cellOverhead  = 32 // about what a nullable cell takes beside its bytes
)

// room is what is left of a table's limits.
type room struct{ rows, bytes int }

func (l Limits) room() room { return room{l.Rows, MaxTableBytes} }

// take makes room for a row, or returns errFull.
func (r *room) take(row *cassandra.Row) error {
	r.rows--
	for i := range row.Names {
		r.bytes -= len(row.Value(i)) + cellOverhead
	}
	if r.rows < 0 || r.bytes < 0 {
		return errFull
	}
	return nil
}

// Table reads the result as it is.
func (s *Select) Table(ctx context.Context, client *cassandra.Client, limits Limits) (Result, error) {
	return s.run(ctx, client, &table{room: limits.room()})
}

type table struct {
	room
	row    *cassandra.Row
	fields fields
}

func (t *table) start(row *cassandra.Row) error {
	t.row, t.fields = row, newFields(row)
	return nil
}

func (t *table) add() error { return t.fields.add(t.row, &t.room) }

func (t *table) finish(trace *report.Collector) Result {
	return Result{Tables: []Table{{Fields: t.fields.finish(trace)}}}
}

// fields are the columns of a table that is being read.
type fields []*cassandra.Field

func newFields(row *cassandra.Row) fields {
	all := make(fields, len(row.Names))
	for i, name := range row.Names {
		all[i] = cassandra.NewField(name, row.Types[i])
	}
	return all
}

func (all fields) add(row *cassandra.Row, room *room) error {
	if err := room.take(row); err != nil {
		return err
	}
	for i, field := range all {
		field.Add(row.Value(i))
	}
	return nil
}

func (all fields) finish(trace *report.Collector) []*data.Field {
	finished := make([]*data.Field, len(all))
	for i, field := range all {
		if finished[i] = field.Field; field.Caveat != "" {
			trace.Warn(field.Caveat)
		}
	}
	return finished
}

// List reads a variable's choices: the first column as value and the second,
// or the first again, as text. They are sorted, and each value comes once.
func (s *Select) List(ctx context.Context, client *cassandra.Client, limits Limits) (Result, error) {
	return s.run(ctx, client, &list{room: limits.room(), choices: map[string]choice{}})
}

type choice struct {
	value, text string
	number      float64 // the text's, so that 9 comes before 10; NaN if it is none
}

func compareChoices(a, b choice) int {
	return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text), cmp.Compare(a.value, b.value))
}

type list struct {
	room
	row     *cassandra.Row
	choices map[string]choice
}

func (l *list) start(row *cassandra.Row) error {
	l.row = row
	return nil
}

func (l *list) add() error {
	row := l.row
	value := row.Types[0].Text(row.Value(0))
	if _, seen := l.choices[value]; seen || row.Types[0].IsNull(row.Value(0)) {
		return nil
	}
	if err := l.take(row); err != nil {
		return err
	}
	shown := 0
	if len(row.Names) > 1 && !row.Types[1].IsNull(row.Value(1)) {
		shown = 1
	}
	l.choices[value] = choice{value, row.Types[shown].Text(row.Value(shown)), row.Types[shown].Number(row.Value(shown))}
	return nil
}

func (l *list) finish(*report.Collector) Result {
	var values, texts []string
	for _, c := range slices.SortedFunc(maps.Values(l.choices), compareChoices) {
		values, texts = append(values, c.value), append(texts, c.text)
	}
	return Result{Tables: []Table{{Fields: []*data.Field{data.NewField("value", nil, values), data.NewField("text", nil, texts)}}}}
}
