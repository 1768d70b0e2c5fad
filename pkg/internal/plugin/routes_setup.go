package plugin

import (
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
)

func (d *DataSource) setupRoutes() []route {
	return []route{
		{"GET /schema", toRead, d.getSchema},
		{"POST /setup", toDelete, d.postSetup},
		{"GET /permissions", toRead, d.getPermissions},
	}
}

type schemaAnswer struct {
	Keyspace string       `json:"keyspace"`
	Layout   string       `json:"layout"`
	State    schema.State `json:"state"`
	Version  int          `json:"version"`
	CQL      string       `json:"cql"`
}

func (d *DataSource) getSchema(c *call) (any, error) {
	if d.settings.layout == mostLayout {
		return nil, fault.Conflict.Errorf("a MOST keyspace has no schema to set up: each datapoint's first write creates its table")
	}
	answer := schemaAnswer{Keyspace: d.keyspace.Name(), Layout: d.settings.layout, Version: schema.Version}
	var err error
	if answer.State, err = d.keyspace.State(c.ctx); err != nil {
		return nil, err
	}
	answer.CQL, err = d.keyspace.CQL(c.ctx)
	return answer, err
}

func (d *DataSource) postSetup(c *call) (any, error) {
	// This looks at the cluster afresh, where Ensure would trust what it saw a moment ago.
	if _, err := d.getSchema(c); err != nil {
		return nil, err
	}
	if err := d.keyspace.Ensure(c.ctx); err != nil {
		return nil, err
	}
	return d.getSchema(c)
}

// getPermissions lets the editors hide what the caller may not do.
func (d *DataSource) getPermissions(c *call) (any, error) {
	return map[string]bool{"write": d.settings.access.check(c.user, toWrite) == nil, "delete": c.caller.MayDelete}, nil
}
