package plugin

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/store"
	"zerorow/pkg/internal/visibility"
)

const defaultDatapointLimit = 1000

func (d *DataSource) catalogRoutes() []route {
	return []route{
		{"GET /datapoints", toRead, d.getDatapoints},
		{"PUT /datapoints", toWrite, d.putDatapoints},
		{"DELETE /datapoints", toDelete, d.deleteDatapoint},
		{"POST /pack", toWrite, d.postPack},
		{"GET /zones", toRead, d.getZones},
		{"PUT /zones", toWrite, d.putZones},
		{"DELETE /zones", toDelete, d.deleteZone},
	}
}

func (d *DataSource) getDatapoints(c *call) (any, error) {
	limit, err := c.limit(defaultDatapointLimit)
	if err != nil {
		return nil, err
	}
	view, err := d.engine.Store.View(c.ctx, c.caller.Clearance)
	if err != nil {
		return nil, err
	}
	var selector store.Selector
	if c.params.Get("zone") != "" {
		selector.Zone = c.params["zone"]
	}
	words, after := strings.Fields(strings.ToLower(c.params.Get("q"))), c.params.Get("after")
	var found []*store.Datapoint
	total, cut := 0, false
	for datapoint := range view.All() {
		if !selector.AdmitsZone(string(datapoint.Zone)) || !mentions(datapoint, words) {
			continue
		}
		if total++; len(found) == limit {
			cut = true
		} else if datapoint.Name > after {
			found = append(found, datapoint)
		}
	}
	c.writer.Header().Set("X-Total-Count", strconv.Itoa(total))
	if cut {
		c.params.Set("after", found[limit-1].Name)
		c.writer.Header().Set("Link", "<datapoints?"+c.params.Encode()+`>; rel="next"`)
	}
	return list(found), nil
}

// mentions reports whether each of the lower-case words is in a datapoint's name or description.
func mentions(d *store.Datapoint, words []string) bool {
	text := strings.ToLower(d.Name + " " + string(d.Description))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (d *DataSource) putDatapoints(c *call) (any, error) {
	return put(c, func(patches []store.Patch) ([]*store.Datapoint, error) {
		return d.engine.Store.SaveDatapoints(c.ctx, c.caller, patches)
	})
}

func (d *DataSource) deleteDatapoint(c *call) (any, error) {
	name, err := c.nameAlone()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, d.engine.Store.DeleteDatapoint(c.ctx, d.remover(c), name)
}

// remover returns the caller, with every clearance that the settings can give.
func (d *DataSource) remover(c *call) store.Caller {
	caller, access := c.caller, &d.settings.access
	caller.Others = []visibility.Clearance{access.clearance(nil)}
	for _, role := range roles {
		for _, login := range append(slices.Collect(maps.Keys(access.Authorizations.Logins)), c.user.Login) {
			caller.Others = append(caller.Others, access.clearance(&backend.User{Login: login, Role: role}))
		}
	}
	return caller
}

func (d *DataSource) postPack(c *call) (any, error) {
	name, err := c.required("datapoint")
	if err != nil {
		return nil, err
	}
	days, err := d.engine.Store.Pack(c.ctx, c.caller, name)
	return map[string]int{"days": days}, err
}

func (d *DataSource) getZones(c *call) (any, error) {
	view, err := d.engine.Store.View(c.ctx, c.caller.Clearance)
	if err != nil {
		return nil, err
	}
	return list(view.Zones()), nil
}

func (d *DataSource) putZones(c *call) (any, error) {
	return put(c, func(patches []store.Patch) ([]*store.Zone, error) {
		return d.engine.Store.SaveZones(c.ctx, c.caller, patches)
	})
}

func (d *DataSource) deleteZone(c *call) (any, error) {
	name, err := c.nameAlone()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, d.engine.Store.DeleteZone(c.ctx, d.remover(c), name)
}
