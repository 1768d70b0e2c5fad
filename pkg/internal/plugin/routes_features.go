package plugin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/ingest"
)

// maxGeoJSON bounds an export, which is held whole so that a failure cannot pass for its end.
const maxGeoJSON = 64 << 20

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
			caller := geo.Caller{Clearance: c.caller.Clearance, MayDelete: c.caller.MayDelete, Now: time.Now()}
			if caller.MayDelete {
				caller.Others = d.remover(c).Others
			}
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

func (c featureCall) putLayers() (any, error) {
	c.caller.Force = c.params.Has("force") && slices.Contains([]string{"", "true", "1"}, c.params.Get("force"))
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
	if body.DryRun && body.Suggested != nil { // the suggestion is the remedy for what the layer would refuse
		return answer, nil
	} else if body.DryRun {
		return answer, layer.CheckFixes(body.Features)
	}
	if answer.LeftOut, err = c.store.Write(c.ctx, c.caller, name, body.Features); err != nil {
		return nil, err
	}
	answer.Stored -= answer.Expired + answer.Late
	c.source.meter.stored("features", answer.Stored)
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
	ctx, cancel := context.WithTimeout(c.ctx, c.patience)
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

// exportedFeature is GeoJSON, and what it is sorted by.
type exportedFeature struct {
	time int64
	id   string
	json []byte
}

var errLimit = errors.New("the limit is reached")

func (c featureCall) getFeatures() (any, error) {
	maxRows := c.source.engine.MaxRows
	limit, err := c.limit(maxRows + 1)
	if err != nil {
		return nil, err
	}
	layer, err := c.layer("bbox", "filter", "from", "to", "limit")
	if err != nil {
		return nil, err
	}
	var features []exportedFeature
	size := 0
	err = c.read(layer, func(f *feature.Feature) error {
		if len(features) == limit {
			return errLimit
		}
		encoded, err := f.MarshalJSON()
		if size += len(encoded); size > maxGeoJSON || len(features) == maxRows {
			return fault.TooLarge.Errorf("the answer has more than %d features (maxRows) or %d MiB: narrow it with bbox, filter, from and to, or give a lower limit", maxRows, maxGeoJSON>>20)
		}
		features = append(features, exportedFeature{f.Time, f.ID, encoded})
		return err
	})
	if err != nil && !errors.Is(err, errLimit) {
		return nil, err
	}
	c.writeCollection(features, err != nil)
	return nil, nil
}

func (c featureCall) writeCollection(features []exportedFeature, truncated bool) {
	slices.SortFunc(features, func(a, b exportedFeature) int {
		return cmp.Or(cmp.Compare(a.time, b.time), strings.Compare(a.id, b.id))
	})
	c.writer.Header().Set("Content-Type", "application/geo+json")
	var part bytes.Buffer
	fmt.Fprintf(&part, `{"type":"FeatureCollection","truncated":%t,"features":[`, truncated)
	separator := "\n"
	for _, f := range features {
		part.WriteString(separator)
		part.Write(f.json)
		if separator = ",\n"; part.Len() >= 1<<20 { // each part is a message to Grafana
			_, _ = part.WriteTo(c.writer) // fails only if the caller has left
			_ = http.NewResponseController(c.writer).Flush()
		}
	}
	part.WriteString("\n]}\n")
	_, _ = part.WriteTo(c.writer)
}
