package store

import (
	"context"
	"fmt"
	"maps"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// PatchDatapoints gives the same fields to all that a selector chooses, and returns their number.
// Tags are added to each one's own, and null removes one. If one datapoint is refused, none is saved.
func (s *Store) PatchDatapoints(ctx context.Context, caller Caller, where *Selector, set Patch, dryRun bool) (int, error) {
	var tags map[string]*loose.String
	switch {
	case !where.Given():
		return 0, fault.Invalid.Errorf(`where needs datapoints, zone, datapointType or tags; {"datapoints": "*"} chooses all`)
	case len(set) == 0 || set["name"] != nil:
		return 0, fault.Invalid.Errorf("set needs the fields to change, which cannot include name")
	}
	if _, _, err := patched[Datapoint](nil, "", set); err != nil {
		return 0, fmt.Errorf("set: %w", err)
	}
	_ = loose.Decode(set["tags"], &tags) // it stays nil where the tags are left alone or cleared
	e, err := s.edit(ctx, caller, "a datapoint's settings")
	if err != nil {
		return 0, err
	}
	chosen, unknown := e.Select(where)
	if len(unknown) > 0 {
		return 0, errNoDatapoint(unknown[0])
	}
	// Each datapoint gets a patch, a new version and its cells.
	const copies, bytesBeside = 3, 1500
	if err := budget.Reserve(ctx, len(chosen)*(copies*len(cellOf(set))+bytesBeside)); err != nil {
		return 0, err
	}
	patches := make([]Patch, len(chosen))
	for i, d := range chosen {
		patches[i] = maps.Clone(set)
		if patches[i]["name"] = []byte(cellOf(d.Name)); tags != nil {
			patches[i]["tags"] = []byte(cellOf(mergedTags(d.Tags, tags)))
		}
	}
	saved, changes, err := e.planDatapoints(ctx, patches)
	if err != nil || dryRun || len(saved) == 0 {
		return len(saved), err
	}
	return len(saved), e.saveDatapoints(ctx, saved, changes)
}

func mergedTags(own map[string]loose.String, changes map[string]*loose.String) map[string]loose.String {
	merged := map[string]loose.String{}
	maps.Copy(merged, own)
	for key, value := range changes {
		if delete(merged, key); value != nil && *value != "" {
			merged[key] = *value
		}
	}
	return merged
}
