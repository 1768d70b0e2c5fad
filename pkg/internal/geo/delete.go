package geo

import (
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
)

// Delete removes features by id, and returns how many there were. Those that only others may see stay, uncounted.
func (s *Store) Delete(ctx context.Context, caller Caller, layer *Layer, ids []string) (deleted int, err error) {
	removed := map[string]bool{}
	for round := range slices.Chunk(ids, featuresPerRound) {
		found, err := s.versions(ctx, layer, round)
		if err != nil {
			return len(removed), err
		}
		maps.DeleteFunc(found, func(_ string, versions []version) bool {
			return slices.ContainsFunc(versions, func(v version) bool { return !caller.mayRemove(v.visibility) })
		})
		for _, versions := range found {
			newest := &versions[len(versions)-1]
			newest.stamp = renewed(newest.stamp) // or a renewal that is under way would bring it back
		}
		if _, err := s.doubtWhere(ctx, layer, func(p position) bool { return found[p.fix.ID] != nil }); err != nil {
			return len(removed), err
		}
		if err := s.retire(ctx, layer, found); err != nil {
			return len(removed), err
		}
		for id := range found {
			removed[id] = true
		}
	}

	// The layer may have got a track meanwhile. This also finishes the work of a deletion that was cut short.
	if layer, err = s.Layer(ctx, layer.Name); fault.KindOf(err) == fault.NotFound {
		return len(removed), nil
	} else if err != nil {
		return len(removed), err
	}
	checks, err := s.doubtWhere(ctx, layer, func(p position) bool { return p.doubted || removed[p.fix.ID] })
	if err != nil {
		return len(removed), err
	}
	return len(removed), s.settle(ctx, layer, checks)
}

// doubtWhere reads all a layer's positions, marks those whose fixes are going, and returns their slots.
func (s *Store) doubtWhere(ctx context.Context, layer *Layer, going func(position) bool) (offers, error) {
	if layer.Track == "" {
		return nil, nil
	}
	positions, err := s.readPositions(ctx, layer, nil)
	if err != nil {
		return nil, err
	}
	checks := offers{}
	return checks, s.doubt(ctx, layer, positions, checks, func(key slot, _ *stamped) bool { return going(positions[key]) })
}
