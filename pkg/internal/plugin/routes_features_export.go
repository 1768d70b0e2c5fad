package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
)

// maxGeoJSON bounds an export, which is held whole so that a failure cannot pass for its end.
const maxGeoJSON = 64 << 20

// exportedFeature is GeoJSON, and what it is sorted by.
type exportedFeature struct {
	time int64
	id   string
	json []byte
}

// exportedFeatureMemory covers an exportedFeature, and its copy while the list grows.
const exportedFeatureMemory = 100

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
	var memory budget.Growth
	size := 0
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout) // for any wait for memory
	defer cancel()
	err = c.read(layer, func(f *feature.Feature) error {
		if len(features) == limit {
			return errLimit
		}
		encoded, err := f.MarshalJSON()
		if size += len(encoded); size > maxGeoJSON || len(features) == maxRows {
			return fault.TooLarge.Errorf("the answer has more than %d features (maxRows) or %d MiB: narrow it with bbox, filter, from and to, or give a lower limit", maxRows, maxGeoJSON>>20)
		}
		features = append(features, exportedFeature{f.Time, f.ID, encoded})
		return cmp.Or(err, memory.Add(ctx, cap(encoded)+len(f.ID)+exportedFeatureMemory))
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
	out := newStream(c.writer, http.Header{"Content-Type": {"application/geo+json"}})
	_, _ = fmt.Fprintf(out, `{"type":"FeatureCollection","truncated":%t,"features":[`, truncated)
	separator := "\n"
	for _, f := range features {
		_, _ = fmt.Fprintf(out, "%s%s", separator, f.json)
		separator = ",\n"
	}
	_, _ = fmt.Fprint(out, "\n]}\n")
	out.send()
}
