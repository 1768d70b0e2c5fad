package plugin

import (
	"context"

	"zerorow/pkg/internal/table"
)

func (d *DataSource) tableRoutes() []route {
	return []route{
		{"GET /keyspaces", toRead, d.getKeyspaces},
		{"GET /tables", toRead, d.getTables},
		{"GET /columns", toRead, d.getColumns},
		{"GET /mapping", toRead, d.getMapping},
	}
}

func (d *DataSource) getKeyspaces(c *call) (any, error) {
	return d.engine.Client.Keyspaces(c.ctx, d.engine.Scope)
}

func (d *DataSource) getTables(c *call) (any, error) {
	keyspace, err := d.engine.Scope.Resolve(c.params.Get("keyspace"))
	if err != nil {
		return nil, err
	}
	return d.engine.Client.Tables(c.ctx, keyspace)
}

func (d *DataSource) getColumns(c *call) (any, error) {
	keyspace, name, err := d.namedTable(c)
	if err != nil {
		return nil, err
	}
	return d.engine.Client.Columns(c.ctx, keyspace, name)
}

func (d *DataSource) getMapping(c *call) (any, error) {
	keyspace, name, err := d.namedTable(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, d.settings.connection.Timeout)
	defer cancel()
	return table.Propose(ctx, d.engine.Client, d.engine.Scope, keyspace, name)
}

func (d *DataSource) namedTable(c *call) (keyspace, name string, err error) {
	if keyspace, err = d.engine.Scope.Resolve(c.params.Get("keyspace")); err == nil {
		name, err = c.required("table")
	}
	return keyspace, name, err
}
