package geo

import (
	"context"
	"maps"
	"slices"
)

// Delete removes features by id, and returns how many there were. Those that only others may see stay, uncounted.
func (s *Store) Delete(ctx context.Context, caller Caller, layer *Layer, ids []string) (deleted int, err error) {
	for round := range slices.Chunk(ids, featuresPerRound) {
		found, err := s.versions(ctx, layer, round)
		if err != nil {
			return deleted, err
		}
		maps.DeleteFunc(found, func(_ string, versions []version) bool {
			return slices.ContainsFunc(versions, func(v version) bool { return !caller.mayRemove(v.visibility) })
		})
		for _, versions := range found {
			newest := &versions[len(versions)-1]
			newest.stamp = renewed(newest.stamp) // or a renewal that is under way would bring it back
		}
		if err := s.retire(ctx, layer, found); err != nil {
			return deleted, err
		}
		deleted += len(found)
	}
	return deleted, nil
}
