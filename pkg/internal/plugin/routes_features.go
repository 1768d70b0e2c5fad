package plugin

import (
	"context"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/ingest"
)

// featureCall is a call to a route about layers.
type featureCall struct {
	*call
	source *DataSource
	store  *geo.Store
	caller geo.Caller
}

func (d *DataSource) featureRoutes() []route {
	onStore := func(handle func(featureCall) (any, error)) func(*call) (any, error) {
		return func(c *call) (any, error) {
			store, err := d.engine.FeatureStore()
			if err != nil {
				return nil, err
			}
			caller := geo.Caller{Clearance: c.caller.Clearance, MayDelete: c.caller.MayDelete, Others: c.caller.Others, Now: time.Now()}
			return handle(featureCall{c, d, store, caller})
		}
	}
	return []route{
		{"GET /layers", toRead, onStore(featureCall.getLayers)},
		{"PUT /layers", toWrite, onStore(featureCall.putLayers)},
		{"DELETE /layers", toDelete, onStore(featureCall.deleteLayer)},
		{"GET /features", toRead, onStore(featureCall.getFeatures)},
		{"POST /features", toWrite, onStore(featureCall.postFeatures)},
		{"DELETE /features", toDelete, onStore(featureCall.deleteFeatures)},
	}
}

func (c featureCall) getLayers() (any, error) {
	layers, err := c.store.Layers(c.ctx)
	settings := make([]geo.Settings, len(layers))
	for i, layer := range layers {
		settings[i] = layer.Settings
	}
	return settings, err
}

func (c featureCall) putLayers() (answer any, err error) {
	if c.caller.Force, err = c.forceAlone(); err != nil {
		return nil, err
	}
	return put(c.call, func(changes []geo.Change) ([]geo.Settings, error) { return c.store.PutLayers(c.ctx, c.caller, changes) })
}

func (c featureCall) deleteLayer() (any, error) {
	name, err := c.nameAlone()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, c.store.DeleteLayer(c.ctx, c.caller, name)
}

type featuresAnswer struct {
	Stored int `json:"stored"`
	geo.LeftOut
	// Hidden counts those that the caller's own labels do not let them see.
	Hidden int `json:"hidden,omitempty"`
	*ingest.FeatureBody
}

func (c featureCall) postFeatures() (any, error) {
	name, err := c.required("layer")
	if err != nil {
		return nil, err
	}
	layer, err := c.store.Layer(c.ctx, name)
	if fault.KindOf(err) == fault.NotFound {
		layer = &geo.Layer{}
	} else if err != nil {
		return nil, err
	}
	if layer.Track != "" && c.params.Get("track") == "" {
		c.params.Set("track", layer.Track)
	}
	sent, err := c.body()
	if err != nil {
		return nil, err
	}
	body, err := ingest.Features(sent, c.request.Header.Get("Content-Type"), c.params, c.caller.Now)
	if err != nil {
		return nil, err
	}
	answer := featuresAnswer{Stored: len(body.Features), FeatureBody: body}
	for i := range body.Features {
		if !c.caller.Clearance.Allows(body.Features[i].Visibility) {
			answer.Hidden++
		}
	}
	if body.DryRun && body.Suggested != nil { // a refusal for lack of times would hide the suggestion that mends it
		return answer, nil
	}
	if body.DryRun {
		return answer, layer.CheckFixes(body.Features)
	}
	if answer.LeftOut, err = c.store.Write(c.ctx, c.caller, name, body.Features); err != nil {
		return nil, err
	}
	answer.Stored -= answer.Expired + answer.Late
	c.source.telemetry.stored("features", answer.Stored)
	return answer, nil
}

// layer returns the layer that the call names. It refuses any parameter but the given ones.
func (c featureCall) layer(others ...string) (*geo.Layer, error) {
	if err := c.only(append([]string{"layer"}, others...)...); err != nil {
		return nil, err
	}
	for name, values := range c.params {
		if len(values) > 1 && name != "id" {
			return nil, fault.Invalid.Errorf("%s is given more than once", name)
		}
	}
	name, err := c.required("layer")
	if err != nil {
		return nil, err
	}
	return c.store.Layer(c.ctx, name)
}

// read visits the features that the parameters choose, within the time that a query has.
func (c featureCall) read(layer *geo.Layer, visit func(*feature.Feature) error) error {
	q, err := selection.ParseQuery(c.params.Get("bbox"), c.params.Get("filter"))
	if err != nil {
		return err
	}
	if q.Times, err = c.timeRange(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	return c.store.Read(ctx, c.caller, layer, q, visit)
}

func (c featureCall) deleteFeatures() (any, error) {
	ids, allowed := c.params["id"], []string{"filter", "bbox", "from", "to"}
	if ids != nil {
		allowed = []string{"id"}
	} else if strings.TrimSpace(c.params.Get("filter")) == "" {
		return nil, fault.Invalid.Errorf("give id, or filter; filter=true chooses every feature")
	}
	for _, name := range allowed {
		// An empty one, as from a script's unset variable, would widen the deletion.
		if slices.Contains(c.params[name], "") {
			return nil, fault.Invalid.Errorf("the parameter %s is empty: give it a value, or leave it out", name)
		}
	}
	layer, err := c.layer(allowed...)
	if err == nil && ids == nil {
		err = c.read(layer, func(f *feature.Feature) error { ids = append(ids, f.ID); return nil })
	}
	if err != nil {
		return nil, err
	}
	deleted, err := c.store.Delete(c.ctx, c.caller, layer, ids)
	return map[string]int{"deleted": deleted}, err
}
