// Package meta describes a user's table: its columns, their values, and how
// some of them spell a time. Reading by a mapping and proposing one share it.
package meta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/slice"
)

// Table is a table's schema.
type Table struct {
	Keyspace, Name string
	Columns        []*Column // the primary key in its order, then the others
	id             string
}

// Column is one of a Table's columns.
type Column struct {
	cassandra.Column
	Codec *cassandra.Type // takes a user type for a blob: only a result's own types see into one
}

// Describe reads the schema of a table that scope allows.
func Describe(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, keyspace, name string) (*Table, error) {
	if name == "" {
		return nil, fault.Invalid.Errorf("give the table's name")
	}
	described, err := client.Describe(ctx, scope, keyspace, name)
	t := &Table{Keyspace: described.Keyspace, Name: name, id: described.ID}
	for _, c := range described.Columns {
		t.Columns = append(t.Columns, &Column{c, cassandra.ParseType(c.Type)})
	}
	return t, err
}

// Version returns text that changes when the table's columns do, and when it or
// one of them is dropped and created again.
func (t *Table) Version(ctx context.Context, client *cassandra.Client) (string, error) {
	version := fmt.Sprint(t.id, slice.Map(t.Columns, func(c *Column) cassandra.Column { return c.Column }))
	var dropped cassandra.Raw
	err := client.Each(report.Without(ctx), cassandra.Bind("SELECT dropped_time FROM system_schema.dropped_columns"+
		" WHERE keyspace_name = ? AND table_name = ?", t.Keyspace, t.Name), func() error {
		version += fmt.Sprintf(" %x", []byte(dropped))
		return nil
	}, &dropped)
	return version, err
}

// Find returns the column of this name, or nil.
func (t *Table) Find(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Need returns the column that one of a mapping's keys names.
func (t *Table) Need(key, name string) (*Column, error) {
	if c := t.Find(name); c != nil {
		return c, nil
	}
	return nil, fault.Invalid.Errorf("%s: table %s has no column %.80q: choose from %s", key, t.Name, name, Names(t.Columns))
}

// OfKind returns the columns of one kind, in order.
func (t *Table) OfKind(kind cassandra.ColumnKind) []*Column {
	return slice.Filter(t.Columns, func(c *Column) bool { return c.Kind == kind })
}

// Names lists columns for a message.
func Names(columns []*Column) string {
	return strings.Join(slice.Map(columns, func(c *Column) string { return c.Name }), ", ")
}

// Quoted returns the column's name for a statement.
func (c *Column) Quoted() string { return cassandra.Quote(c.Name) }

// IsUUID reports whether the column is a uuid or a timeuuid.
func (c *Column) IsUUID() bool { return c.Type == "uuid" || c.Type == "timeuuid" }

// IsComposite reports whether the column is a collection, a tuple or a user type.
func (c *Column) IsComposite() bool {
	return !c.Codec.IsText() && !c.Codec.IsNumber() && !c.Codec.IsTime() &&
		!slices.Contains([]string{"uuid", "blob", "inet", "time", "duration"}, c.Type)
}

// Compare orders two of the column's values: whole numbers and times by size, and others by their bytes.
func (c *Column) Compare(a, b cassandra.Raw) int {
	x, _ := c.Codec.Int(a)
	y, _ := c.Codec.Int(b)
	return cmp.Or(cmp.Compare(x, y), slices.Compare(a, b))
}

// Key is a value of one column, ready to bind.
type Key struct {
	cassandra.Raw
	Codec *cassandra.Type
}

// Term is one column with one value.
type Term struct {
	*Column
	Value Key
}

// With returns the column with a value that was read from it.
func (c *Column) With(value cassandra.Raw) Term { return Term{c, Key{value, c.Codec}} }

// Parse returns the value that a user's text stands for.
func (c *Column) Parse(text string) (Key, error) {
	raw, err := c.Codec.Parse(text)
	if err != nil {
		return Key{}, fmt.Errorf("column %s: %w", c.Name, err)
	}
	return Key{raw, c.Codec}, nil
}

func (k Key) String() string { return k.Codec.Text(k.Raw) }

// Literal spells the value for the query inspector.
func (k Key) Literal() string {
	if k.Codec.IsNumber() || slices.Contains([]string{"uuid", "timeuuid", "blob"}, k.Codec.String()) {
		return k.String()
	}
	return cassandra.Literal(k.String())
}

// Equal reports whether two values have the same bytes.
func (k Key) Equal(other Key) bool { return slices.Equal(k.Raw, other.Raw) }

// Before orders the keys of a bucket column as Cassandra does.
func (k Key) Before(other Key) bool {
	a, isNumber := k.Codec.Int(k.Raw)
	if b, _ := k.Codec.Int(other.Raw); isNumber {
		return a < b
	}
	return k.Codec.IsText() && string(k.Raw) < string(other.Raw)
}

// Number reads a value as a number. Text that is no number is null.
func Number(typ *cassandra.Type, value cassandra.Raw) float64 {
	if !typ.IsText() {
		return typ.Number(value)
	}
	text := strings.TrimSpace(string(value))
	if text == "" {
		return series.Null()
	}
	parsed, err := loose.ParseFloat(text)
	if err != nil {
		return series.Null()
	}
	return parsed
}

// Spell writes a time for a message.
func Spell(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }
