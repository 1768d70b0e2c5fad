package plugin

import (
	"context"

	"zerorow/pkg/internal/table/propose"
)

func (d *DataSource) tableRoutes() []route {
	return []route{
		{"GET /keyspaces", toRead, d.getKeyspaces},
		{"GET /tables", toRead, d.getTables},
		{"GET /columns", toRead, d.getColumns},
		{"GET /mapping", toRead, d.getMapping},
		{"DELETE /cache", toClearCache, d.deleteCache},
	}
}

func (d *DataSource) getKeyspaces(c *call) (any, error) {
	return d.engine.Client.Keyspaces(c.ctx, d.engine.Scope)
}

func (d *DataSource) getTables(c *call) (any, error) {
	return d.engine.Client.ReadableTables(c.ctx, d.engine.Scope, c.params.Get("keyspace"))
}

func (d *DataSource) getColumns(c *call) (any, error) {
	name, err := c.required("table")
	if err != nil {
		return nil, err
	}
	described, err := d.engine.Client.Describe(c.ctx, d.engine.Scope, c.params.Get("keyspace"), name)
	return described.Columns, err
}

func (d *DataSource) getMapping(c *call) (any, error) {
	name, err := c.required("table")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, d.settings.connection.Timeout)
	defer cancel()
	return propose.Propose(ctx, d.engine.Client, d.engine.Scope, c.params.Get("keyspace"), name)
}

func (d *DataSource) deleteCache(c *call) (any, error) {
	if err := c.only(); err != nil {
		return nil, err
	}
	return map[string]int{"forgotten": d.engine.Cache.Forget()}, nil
}
