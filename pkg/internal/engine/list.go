package engine

import (
	"context"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/store"
)

func (r *run) list(ctx context.Context) (data.Frames, error) {
	var model struct {
		Of  string       `json:"of"`
		Tag loose.String `json:"tag"`
	}
	if err := r.decode(&model); err != nil {
		return nil, err
	}
	of, err := oneOf("of", model.Of, "datapoints", "zones", "types", "tagKeys", "tagValues", "layers", "keys")
	if err != nil {
		return nil, err
	}
	var values []string
	switch of {
	case "layers":
		values, err = r.listLayers(ctx)
	case "keys":
		values, err = r.listKeys(ctx)
	default:
		values, err = r.listCatalog(ctx, of, string(model.Tag))
	}
	if err == nil {
		values, err = fitRows(r, values)
	}
	return tableFrames(data.NewField("value", nil, values)), err
}

// listCatalog lists something about the chosen datapoints, or about all if there is no selector.
func (r *run) listCatalog(ctx context.Context, of, tag string) ([]string, error) {
	if of == "tagValues" && tag == "" {
		return nil, fault.Invalid.Errorf("a list of tagValues needs tag")
	}
	s, err := r.readSelection(ctx)
	if err != nil {
		return nil, err
	}
	datapoints := r.chosen(s)
	if !s.selector.Given() {
		datapoints = s.filter(slices.Collect(s.view.All()))
	}
	var values []string
	for _, d := range datapoints {
		switch of {
		case "datapoints":
			values = append(values, d.Name)
		case "zones":
			values = slices.AppendSeq(values, store.Lineage(string(d.Zone)))
		case "types":
			values = append(values, string(d.Type))
		case "tagKeys":
			values = append(values, labelKeys(d.Tags)...)
		case "tagValues":
			values = append(values, string(d.Tags[tag]))
		}
	}
	if of == "zones" {
		values = s.zones(values)
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" }), nil
}

// zones adds the empty zones to the occupied ones unless the selection is about
// datapoints, and keeps those in the zones asked for.
func (s *selection) zones(occupied []string) []string {
	others := s.selector
	if others.Zone = nil; !others.Given() && len(s.filters) == 0 {
		for _, zone := range s.view.Zones() {
			occupied = append(occupied, zone.Name)
		}
	}
	return slices.DeleteFunc(occupied, func(path string) bool { return !s.selector.AdmitsZone(path) })
}
