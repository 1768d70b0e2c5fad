package cassandra

import (
	"slices"

	"github.com/gocql/gocql"
)

// Row receives the rows of a result whose columns are known only from the
// result itself.
type Row struct {
	Names []string
	Types []*Type
	// Into is what to scan each row into.
	Into []any

	parts [][][]byte // for each column; the driver hands a tuple over in pieces
}

// NewRow prepares for rows of these columns.
func NewRow(columns []gocql.ColumnInfo) *Row {
	r := &Row{}
	for _, column := range columns {
		count := 1
		if tuple, ok := column.TypeInfo.(gocql.TupleTypeInfo); ok {
			count = len(tuple.Elems)
		}
		parts := make([][]byte, count)
		for i := range parts {
			r.Into = append(r.Into, (*Raw)(&parts[i]))
		}
		r.Names, r.Types, r.parts = append(r.Names, column.Name), append(r.Types, TypeOf(column.TypeInfo)), append(r.parts, parts)
	}
	return r
}

// Value returns column i of the row last scanned. A tuple of nothing but nulls
// is null, since the driver does not tell the two apart.
func (r *Row) Value(i int) Raw {
	t, parts := r.Types[i], r.parts[i]
	if t.scalar != nil || t.fields != nil || t.name != "tuple" {
		return parts[0]
	}
	if !slices.ContainsFunc(parts, func(part []byte) bool { return part != nil }) {
		return nil
	}
	return t.join(parts)
}
