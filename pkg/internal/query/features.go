package query

import (
	"context"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
)

func (r *run) features(context.Context) (data.Frames, error) {
	return nil, fault.Invalid.Errorf("features queries are not supported")
}

func (r *run) listLayers(ctx context.Context) ([]string, error) {
	layers, err := r.Features.Layers(ctx)
	names := make([]string, len(layers))
	for i, layer := range layers {
		names[i] = layer.Name
	}
	return names, err
}
