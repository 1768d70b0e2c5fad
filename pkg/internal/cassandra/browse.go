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

// Keyspaces lists, sorted, the keyspaces that scope allows, but for those that hold only closed tables.
func (c *Client) Keyspaces(ctx context.Context, scope Scope) ([]string, error) {
	names, err := c.names(ctx, Bind("SELECT keyspace_name FROM system_schema.keyspaces"))
	if err != nil {
		return nil, err
	}
	hasOpenTable := map[string]bool{}
	var keyspace, comment string
	err = c.Each(report.Without(ctx), Bind("SELECT keyspace_name, comment FROM system_schema.tables"), func() error {
		hasOpenTable[keyspace] = hasOpenTable[keyspace] || scope.checkComment(keyspace, comment) == nil
		return nil
	}, &keyspace, &comment)
	return slices.DeleteFunc(names, func(name string) bool {
		_, refused := scope.Resolve(name)
		open, hasTables := hasOpenTable[name]
		return refused != nil || hasTables && !open
	}), err
}

// ReadableTables lists the tables and materialized views that scope allows in a keyspace, sorted.
func (c *Client) ReadableTables(ctx context.Context, scope Scope, keyspace string) ([]string, error) {
	keyspace, err := scope.Resolve(keyspace)
	if err != nil {
		return nil, err
	}
	ctx = report.Without(ctx)
	tables := []string{}
	var name, comment, base string
	var refused error
	err = c.Each(ctx, Bind("SELECT table_name, comment FROM system_schema.tables WHERE keyspace_name = ?", keyspace), func() error {
		if err := scope.checkComment(keyspace, comment); err != nil {
			refused = err
		} else {
			tables = append(tables, name)
		}
		return nil
	}, &name, &comment)
	if err != nil || len(tables) == 0 {
		return tables, cmp.Or(err, refused, c.RequireKeyspace(ctx, keyspace))
	}
	err = c.Each(ctx, Bind("SELECT view_name, base_table_name FROM system_schema.views WHERE keyspace_name = ?", keyspace), func() error {
		if slices.Contains(tables, base) {
			tables = append(tables, name)
		}
		return nil
	}, &name, &base)
	slices.Sort(tables)
	return tables, err
}

// Table is a table or materialized view that may be read.
type Table struct {
	Keyspace, Name string
	ID             string   // changes when the table is dropped and created again
	Columns        []Column // the primary key in its order, then the others by name
}

// Describe is the check that every read of a user's table must pass first. It is never
// cached, so it follows an ALTER TABLE at once. An empty keyspace is scope's default.
func (c *Client) Describe(ctx context.Context, scope Scope, keyspace, name string) (Table, error) {
	keyspace, err := scope.ResolveFor(keyspace, name)
	if err != nil {
		return Table{}, err
	}
	id, comment, err := c.identify(report.Without(ctx), keyspace, name)
	if err == nil {
		err = scope.checkComment(keyspace, comment)
	}
	if err != nil {
		return Table{}, err
	}
	columns, err := c.columns(ctx, keyspace, name)
	return Table{keyspace, name, id, columns}, err
}

// identify returns the id and comment of a table, or of the table behind a view.
func (c *Client) identify(ctx context.Context, keyspace, name string) (id, comment string, err error) {
	found, err := c.First(ctx, Bind("SELECT id, comment FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?", keyspace, name), &id, &comment)
	if found || err != nil {
		return id, comment, err
	}
	var base string
	found, err = c.First(ctx, Bind("SELECT base_table_name FROM system_schema.views WHERE keyspace_name = ? AND view_name = ?", keyspace, name), &base)
	if !found {
		return "", "", err
	}
	return c.identify(ctx, keyspace, base)
}

func (c *Client) columns(ctx context.Context, keyspace, table string) ([]Column, error) {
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
		return nil, cmp.Or(c.RequireKeyspace(ctx, keyspace),
			fault.NotFound.Errorf("keyspace %q has no table %q; names are case-sensitive", keyspace, table))
	}
	slices.SortStableFunc(columns, func(a, b Column) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), a.Position-b.Position)
	})
	return columns, nil
}

// RequireKeyspace fails if there is no such keyspace.
func (c *Client) RequireKeyspace(ctx context.Context, keyspace string) error {
	names, err := c.names(ctx, Bind("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", keyspace))
	if err == nil && len(names) == 0 && !slices.Contains(virtualKeyspaces, keyspace) {
		return fault.NotFound.Errorf("there is no keyspace %q; names are case-sensitive", keyspace)
	}
	return err
}

// virtualKeyspaces are not in system_schema.
var virtualKeyspaces = []string{"system_views", "system_virtual_schema"}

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
