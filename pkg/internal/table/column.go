package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// layout is a table's schema.
type layout struct {
	keyspace, name string
	columns        []*column // the primary key in its order, then the others
}

type column struct {
	cassandra.Column
	typ *cassandra.Type
}

func describe(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, keyspace, name string) (*layout, error) {
	if name == "" {
		return nil, fault.Invalid.Errorf("give the table's name")
	}
	described, err := client.Describe(ctx, scope, keyspace, name)
	l := &layout{keyspace: described.Keyspace, name: name}
	for _, c := range described.Columns {
		l.columns = append(l.columns, &column{c, cassandra.ParseType(c.Type)})
	}
	return l, err
}

func (l *layout) quoted() string { return cassandra.Quote(l.keyspace, l.name) }

func (l *layout) find(name string) *column {
	if i := slices.IndexFunc(l.columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return l.columns[i]
	}
	return nil
}

// need returns the column that one of a Spec's keys names.
func (l *layout) need(key, name string) (*column, error) {
	if c := l.find(name); c != nil {
		return c, nil
	}
	return nil, fault.Invalid.Errorf("%s: table %s has no column %.80q: choose from %s", key, l.name, name, names(l.columns))
}

func (l *layout) ofKind(kind cassandra.ColumnKind) []*column {
	return keep(l.columns, func(c *column) bool { return c.Kind == kind })
}

func (c *column) quoted() string { return cassandra.Quote(c.Name) }

func (c *column) isUUID() bool { return strings.HasSuffix(c.Type, "uuid") }

// key is a value of one column, ready to bind.
type key struct {
	cassandra.Raw
	typ *cassandra.Type
}

func (c *column) parse(text string) (key, error) {
	raw, err := c.typ.Parse(text)
	if err != nil {
		return key{}, fmt.Errorf("column %s: %w", c.Name, err)
	}
	return key{raw, c.typ}, nil
}

func (k key) String() string { return k.typ.Text(k.Raw) }

// Literal spells the value for the query inspector.
func (k key) Literal() string {
	if k.typ.IsNumber() || slices.Contains([]string{"uuid", "timeuuid", "blob"}, k.typ.String()) {
		return k.String()
	}
	return cassandra.Literal(k.String())
}

func (k key) equal(other key) bool { return slices.Equal(k.Raw, other.Raw) }

// before orders the keys of a bucket column as Cassandra does.
func (k key) before(other key) bool {
	a, isNumber := k.typ.Int(k.Raw)
	if b, _ := k.typ.Int(other.Raw); isNumber {
		return a < b
	}
	return k.typ.IsText() && string(k.Raw) < string(other.Raw)
}

func names(columns []*column) string {
	return strings.Join(each(columns, func(c *column) string { return c.Name }), ", ")
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
