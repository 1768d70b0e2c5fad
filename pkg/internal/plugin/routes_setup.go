package plugin

import (
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/visibility"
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

var errNoSchema = fault.Conflict.Errorf("a MOST keyspace has no schema to set up: each datapoint's first write creates its table")

func (d *DataSource) getSchema(c *call) (any, error) {
	if d.settings.layout == mostLayout {
		return nil, errNoSchema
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
	if d.settings.layout == mostLayout {
		return nil, errNoSchema
	}
	if err := c.only(); err != nil {
		return nil, err
	}
	if err := d.keyspace.Setup(c.ctx); err != nil {
		return nil, err
	}
	return d.getSchema(c)
}

type permissionsAnswer struct {
	Delete bool  `json:"delete"`
	Write  bool  `json:"write"`
	Sees   *bool `json:"sees,omitempty"` // whether the caller's labels satisfy the parameter visibility
}

// getPermissions lets the editors hide what the caller may not do, and ask before a label locks the caller out.
func (d *DataSource) getPermissions(c *call) (any, error) {
	answer := permissionsAnswer{Delete: c.caller.MayDelete, Write: d.settings.access.check(c.user, toWrite) == nil}
	if c.params.Has("visibility") {
		label := c.params.Get("visibility")
		if err := visibility.Check(label); err != nil {
			return nil, fault.Invalid.Errorf("visibility: %w", err)
		}
		answer.Sees = new(c.caller.Clearance.Allows(label))
	}
	return answer, nil
}
