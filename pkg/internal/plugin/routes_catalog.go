package plugin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/store"
)

const defaultDatapointLimit = 1000

func (d *DataSource) catalogRoutes() []route {
	return []route{
		{"GET /datapoints", toRead, d.getDatapoints},
		{"PUT /datapoints", toWrite, d.putDatapoints},
		{"PATCH /datapoints", toWrite, d.patchDatapoints},
		{"POST /datapoints/rename", toWrite, d.renameDatapoint},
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

func (d *DataSource) putDatapoints(c *call) (answer any, err error) {
	if c.caller.Force, err = c.forceAlone(); err != nil {
		return nil, err
	}
	return put(c, func(patches []store.Patch) ([]*store.Datapoint, error) {
		return d.engine.Store.SaveDatapoints(c.ctx, c.caller, patches)
	})
}

func (d *DataSource) patchDatapoints(c *call) (any, error) {
	force, forceErr := c.flag("force")
	dryRun, dryRunErr := c.flag("dryRun")
	var body struct {
		Where store.Selector `json:"where"`
		Set   store.Patch    `json:"set"`
	}
	if err := cmp.Or(c.only("force", "dryRun"), forceErr, dryRunErr, c.decodeBody(&body)); err != nil {
		return nil, err
	}
	c.caller.Force = force
	changed, err := d.engine.Store.PatchDatapoints(c.ctx, c.caller, &body.Where, body.Set, dryRun)
	return map[string]int{"changed": changed}, err
}

func (d *DataSource) renameDatapoint(c *call) (any, error) {
	var body struct {
		From loose.String `json:"from"`
		To   loose.String `json:"to"`
	}
	if err := cmp.Or(c.only(), c.decodeBody(&body)); err != nil {
		return nil, err
	}
	if body.From == "" || body.To == "" {
		return nil, fault.Invalid.Errorf("give the names from and to")
	}
	return d.engine.Store.Rename(c.ctx, c.caller, string(body.From), string(body.To))
}

func (d *DataSource) deleteDatapoint(c *call) (any, error) {
	name, err := c.nameAlone()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, d.engine.Store.DeleteDatapoint(c.ctx, c.caller, name)
}

func (d *DataSource) postPack(c *call) (any, error) {
	name, err := c.required("datapoint")
	if err := cmp.Or(c.only("datapoint"), err); err != nil {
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
	if err := c.only(); err != nil {
		return nil, err
	}
	return put(c, func(patches []store.Patch) ([]*store.Zone, error) {
		return d.engine.Store.SaveZones(c.ctx, c.caller, patches)
	})
}

func (d *DataSource) deleteZone(c *call) (any, error) {
	name, err := c.nameAlone()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, d.engine.Store.DeleteZone(c.ctx, c.caller, name)
}
