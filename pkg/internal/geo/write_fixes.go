package geo

import (
	"context"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
)

// CheckFixes refuses features that a layer with a track could not place in one.
func (l *Layer) CheckFixes(features []feature.Feature) error {
	if l.Track == "" {
		return nil
	}
	for i := range features {
		switch f := &features[i]; {
		case !f.Timed:
			return fault.Invalid.Errorf("layer %q keeps tracks, so its features need a time: add time, the property that holds it", l.Name)
		case f.Value(l.Track) == nil:
			return fault.Invalid.Errorf("layer %q keeps tracks by the property %q, and the feature of %s has no value for it",
				l.Name, l.Track, feature.Text(f.Value(feature.TimeName)))
		}
	}
	return nil
}

// positionsOf reads the positions of the tracks of those features that pass.
func (s *Store) positionsOf(ctx context.Context, layer *Layer, features []feature.Feature, passes func(*feature.Feature) bool) (map[slot]position, error) {
	slots, met := []slot{}, map[slot]bool{}
	for i := range features {
		if f := &features[i]; passes(f) {
			if key, isFix := layer.slotOf(f); isFix && !met[key] {
				slots, met[key] = append(slots, key), true
			}
		}
	}
	return s.readPositions(ctx, layer, slots)
}

// withoutLate leaves out the features that would move a track's one feature back in time.
func (s *Store) withoutLate(ctx context.Context, caller Caller, layer *Layer, features []feature.Feature) ([]feature.Feature, error) {
	positions, err := s.positionsOf(ctx, layer, features, layer.idIsTrack)
	if len(positions) == 0 {
		return features, err
	}
	return slices.DeleteFunc(slices.Clone(features), func(f feature.Feature) bool {
		key, _ := layer.slotOf(&f)
		p := positions[key]
		return p.fix != nil && !p.doubted && p.fix.ID == f.ID && p.fix.Time > f.Time && layer.idIsTrack(&f) && caller.Clearance.Allows(key.visibility)
	}), err
}

// doubtReplaced marks the positions whose fixes are about to be replaced by something that cannot take their place.
func (s *Store) doubtReplaced(ctx context.Context, layer *Layer, features []feature.Feature, replaced map[string]*feature.Feature) (offers, error) {
	checks := offers{}
	if layer.Track == "" || len(replaced) == 0 {
		return checks, nil
	}
	positions, err := s.positionsOf(ctx, layer, features, func(f *feature.Feature) bool { return replaced[f.ID] != nil })
	met := map[string]bool{}
	for _, p := range positions {
		if p.fix != nil && replaced[p.fix.ID] != nil {
			met[p.fix.ID] = true
		}
	}
	if err == nil && len(met) < len(replaced) { // the others may have been in any track
		positions, err = s.readPositions(ctx, layer, nil)
	}
	if err != nil {
		return nil, err
	}
	return checks, s.doubt(ctx, layer, positions, checks, func(key slot, fix *stamped) bool {
		f := replaced[fix.ID]
		if f == nil {
			return false
		}
		// A track's one feature is not given up for an earlier fix, which a race has let through: settle puts it back.
		next, _ := layer.slotOf(f)
		return next != key || f.Time < fix.Time && !layer.idIsTrack(f)
	})
}
