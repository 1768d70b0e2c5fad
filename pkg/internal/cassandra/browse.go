package cassandra

import (
	"cmp"
	"context"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

// Browsing reads system_schema itself: gocql's KeyspaceMetadata is cached, and
// panics on a user-defined aggregate without a final function.

// ColumnKind is a column's role in its table.
type ColumnKind string

// The kinds, as system_schema spells them.
const (
	PartitionKey ColumnKind = "partition_key"
	Clustering   ColumnKind = "clustering"
	Static       ColumnKind = "static"
	Regular      ColumnKind = "regular"
)

var kindOrder = []ColumnKind{PartitionKey, Clustering, Static, Regular}

// Column describes one column of a table.
type Column struct {
	Name       string     `json:"name"`
	Type       string     `json:"type"` // as CQL spells it, such as frozen<list<int>>
	Kind       ColumnKind `json:"kind"`
	Position   int        `json:"position"` // among the key columns of its kind; else -1
	Descending bool       `json:"descending"`
}

// IsKey reports whether the column is part of the primary key.
func (c Column) IsKey() bool { return c.Kind == PartitionKey || c.Kind == Clustering }

// Keyspaces lists the keyspaces that scope allows, sorted.
func (c *Client) Keyspaces(ctx context.Context, scope Scope) ([]string, error) {
	names, err := c.names(ctx, Bind("SELECT keyspace_name FROM system_schema.keyspaces"))
	return slices.DeleteFunc(names, func(name string) bool {
		_, refused := scope.Resolve(name)
		return refused != nil
	}), err
}

// Tables lists a keyspace's tables and materialized views, sorted. The caller
// has resolved the keyspace through a Scope.
func (c *Client) Tables(ctx context.Context, keyspace string) ([]string, error) {
	tables, err := c.names(ctx, Bind("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", keyspace))
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return tables, c.requireKeyspace(ctx, keyspace)
	}
	views, err := c.names(ctx, Bind("SELECT view_name FROM system_schema.views WHERE keyspace_name = ?", keyspace))
	tables = append(tables, views...)
	slices.Sort(tables)
	return tables, err
}

// Columns lists a table's columns: the primary key in its order, then the
// others by name. It is never cached, so it follows an ALTER TABLE at once.
func (c *Client) Columns(ctx context.Context, keyspace, table string) ([]Column, error) {
	var columns []Column
	var column Column
	var kind, order string
	err := c.Each(report.Without(ctx), Bind("SELECT column_name, type, kind, position, clustering_order FROM system_schema.columns"+
		" WHERE keyspace_name = ? AND table_name = ?", keyspace, table), func() error {
		column.Kind, column.Descending = ColumnKind(kind), order == "desc"
		columns = append(columns, column)
		return nil
	}, &column.Name, &column.Type, &kind, &column.Position, &order)
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, cmp.Or(c.requireKeyspace(ctx, keyspace),
			fault.NotFound.Errorf("keyspace %q has no table %q; names are case-sensitive", keyspace, table))
	}
	slices.SortStableFunc(columns, func(a, b Column) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), a.Position-b.Position)
	})
	return columns, nil
}

func (c *Client) requireKeyspace(ctx context.Context, keyspace string) error {
	names, err := c.names(ctx, Bind("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", keyspace))
	if err == nil && len(names) == 0 {
		return fault.NotFound.Errorf("there is no keyspace %q; names are case-sensitive", keyspace)
	}
	return err
}

// names returns a statement's one text column, sorted and never nil.
func (c *Client) names(ctx context.Context, s Statement) ([]string, error) {
	names := []string{}
	var name string
	err := c.Each(report.Without(ctx), s, func() error {
		names = append(names, name)
		return nil
	}, &name)
	slices.Sort(names)
	return names, err
}
