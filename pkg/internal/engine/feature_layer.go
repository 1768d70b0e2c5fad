package engine

import (
	"context"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/series"
)

// FeatureStore returns the store's layers, or says why it has none.
func (e *Engine) FeatureStore() (*geo.Store, error) {
	if e.Features == nil {
		return nil, fault.Conflict.Errorf("a MOST keyspace has no place for map layers: that takes a data source with layout shared")
	}
	return e.Features, nil
}

func (r *run) listLayers(ctx context.Context) ([]string, error) {
	store, err := r.FeatureStore()
	if err != nil {
		return nil, err
	}
	layers, err := store.Layers(ctx)
	names := make([]string, len(layers))
	for i, layer := range layers {
		names[i] = layer.Name
	}
	return names, err
}

// layerSource is a selection.Source of what one caller sees of a layer.
type layerSource struct {
	store  *geo.Store
	caller geo.Caller
	layer  *geo.Layer
}

func (r *run) openLayer(ctx context.Context, name string) (*layerSource, error) {
	store, err := r.FeatureStore()
	if err != nil {
		return nil, err
	}
	layer, err := store.Layer(ctx, name)
	return &layerSource{store, geo.Caller{Clearance: r.clearance, Now: time.Unix(0, r.q.Now)}, layer}, err
}

func (l *layerSource) Read(ctx context.Context, q selection.Query, _ []string, visit func(*feature.Feature) error) error {
	return l.store.Read(ctx, l.caller, l.layer, q, visit)
}

func (l *layerSource) Newest(ctx context.Context, track string, times series.Range, _ []string) ([]*feature.Feature, bool, error) {
	if track != l.layer.Track {
		return nil, false, nil
	}
	return l.store.Newest(ctx, l.caller, l.layer, times)
}
