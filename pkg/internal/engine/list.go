package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/store"
)

func (r *run) list(ctx context.Context) (data.Frames, error) {
	listing := r.listCatalog
	if r.q.List.Of == "layers" {
		listing = r.listLayers
	} else if r.q.Table != nil && slices.Contains([]string{"keys", "tagKeys", "tagValues"}, r.q.List.Of) {
		listing = r.listTable
	}
	values, err := listing(ctx)
	if err == nil {
		values, err = eval.FitRows(ctx, r.q.Panel, values, "narrow the query")
	}
	return r.frames(eval.Result{Columns: []eval.Column{{Name: "value", Values: values}}}, err)
}

// listCatalog lists something about the chosen datapoints, or about all if there is no selector.
func (r *run) listCatalog(ctx context.Context) ([]string, error) {
	datapoints, _, err := r.catalog.selected(ctx, r.q.Selection)
	if err != nil {
		return nil, err
	}
	selector := store.Selector(r.q.Selector)
	if !selector.Given() {
		datapoints = filtered(slices.Collect(r.catalog.view.All()), r.q.Filters)
	}
	var values []string
	for _, d := range datapoints {
		switch r.q.List.Of {
		case "datapoints":
			values = append(values, d.Name)
		case "zones":
			values = slices.AppendSeq(values, store.Lineage(string(d.Zone)))
		case "types":
			values = append(values, string(d.Type))
		case "tagKeys":
			values = slices.AppendSeq(values, maps.Keys(d.Tags))
		case "tagValues":
			values = append(values, string(d.Tags[r.q.List.Tag]))
		}
	}
	if r.q.List.Of == "zones" {
		values = r.zones(selector, values)
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" }), nil
}

// zones adds the empty zones to the occupied ones unless the selection is about
// datapoints, and keeps those in the zones asked for.
func (r *run) zones(selector store.Selector, occupied []string) []string {
	others := selector
	if others.Zone = nil; !others.Given() && len(r.q.Filters) == 0 {
		for _, zone := range r.catalog.view.Zones() {
			occupied = append(occupied, zone.Name)
		}
	}
	return slices.DeleteFunc(occupied, func(path string) bool { return !selector.AdmitsZone(path) })
}
