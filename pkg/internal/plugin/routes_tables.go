package plugin

import (
	"context"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/table/propose"
)

func (d *DataSource) tableRoutes() []route {
	return []route{
		{"GET /keyspaces", toRead, d.getKeyspaces},
		{"GET /tables", toRead, d.getTables},
		{"GET /columns", toRead, d.getColumns},
		{"GET /mapping", toRead, d.getMapping},
		{"DELETE /cache", toRead, d.deleteCache},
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

// deleteCache changes nothing in Cassandra, so it does not need allowWrites.
func (d *DataSource) deleteCache(c *call) (any, error) {
	if !loggedIn(c.user) || rank(c.user.Role) < rank("Editor") {
		return nil, fault.Forbidden.Errorf("forgetting what is kept takes the role Editor")
	}
	return map[string]int{"forgotten": d.engine.Cache.Forget()}, nil
}
