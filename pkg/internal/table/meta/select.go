package meta

import (
	"cmp"
	"fmt"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/table/slice"
)

// Where gathers the conditions of one SELECT.
type Where struct {
	conditions []string
	args       []any
}

// Add adds a condition with the values of its markers.
func (w *Where) Add(condition string, args ...any) {
	w.conditions, w.args = append(w.conditions, condition), append(w.args, args...)
}

// Equal fixes each term's column to its value.
func (w *Where) Equal(terms ...Term) {
	for _, t := range terms {
		w.Add(t.Quoted()+" = ?", t.Value)
	}
}

// Compare adds a comparison of one column, or of several as a tuple.
func (w *Where) Compare(terms []Term, operator string) {
	if len(terms) == 0 {
		return
	}
	columns := strings.Join(slice.Map(terms, func(t Term) string { return t.Quoted() }), ", ")
	markers := strings.Repeat(", ?", len(terms))[2:]
	if len(terms) > 1 {
		columns, markers = "("+columns+")", "("+markers+")"
	}
	w.Add(columns+" "+operator+" "+markers, slice.Map(terms, func(t Term) any { return t.Value })...)
}

// Empty reports whether there is no condition.
func (w *Where) Empty() bool { return len(w.conditions) == 0 }

// Select returns the statement that reads what from the rows that pass.
func (t *Table) Select(what string, where *Where) cassandra.Statement {
	cql := "SELECT " + what + " FROM " + cassandra.Quote(t.Keyspace, t.Name)
	if !where.Empty() {
		cql += " WHERE " + strings.Join(where.conditions, " AND ")
	}
	return cassandra.Bind(cql, where.args...)
}

// ColumnList spells columns for a SELECT.
func ColumnList(columns []*Column) string {
	return strings.Join(slice.Map(columns, (*Column).Quoted), ", ")
}

// Reversed returns the clause that reads a partition from its far end.
func (t *Table) Reversed() string {
	first := t.OfKind(cassandra.Clustering)[0]
	if first.Descending {
		return " ORDER BY " + first.Quoted() + " ASC"
	}
	return " ORDER BY " + first.Quoted() + " DESC"
}

// Limited returns the statement with a LIMIT.
func Limited(s cassandra.Statement, rows int) cassandra.Statement {
	s.CQL += fmt.Sprintf(" LIMIT %d", rows)
	s.PageSize = min(cmp.Or(s.PageSize, cassandra.DefaultPageSize), rows) // so that no more memory is reserved
	return s
}
