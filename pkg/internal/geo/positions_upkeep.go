package geo

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/track"
)

// maxSettleRounds is reached only under a steady stream of changes, whose writers settle the positions themselves.
const maxSettleRounds = 8

// offers holds the newest fix that is known for some slots. A nil one only asks for a check.
type offers map[slot]*stamped

func (o offers) add(layer *Layer, f stamped, now time.Time) {
	if key, isFix := layer.slotOf(f.Feature); isFix && !layer.expired(f.Feature, now) && newer(&f, o[key]) {
		o[key] = &f
	}
}

// idIsTrack reports whether a feature's id is its track. Each fix then replaces the one before, and there is no history.
func (l *Layer) idIsTrack(f *feature.Feature) bool {
	return l.Track != "" && f.ID == feature.Text(f.Value(l.Track))
}

// doubt marks the positions whose fixes are about to go, and adds them to checks.
func (s *Store) doubt(ctx context.Context, layer *Layer, positions map[slot]position, checks offers, going func(slot, *stamped) bool) error {
	writes := positionWrites{store: s, layer: layer}
	for key, p := range positions {
		if p.fix != nil && going(key, p.fix) {
			writes.doubt(key, p)
			checks[key] = nil
		}
	}
	return writes.apply(ctx)
}

// settle brings some positions into line with the rows, once those have changed. It looks
// again after each write, so that of two callers who race, the last sees the work of both.
func (s *Store) settle(ctx context.Context, layer *Layer, known offers) error {
	for round := 0; round < maxSettleRounds && len(known) > 0; round++ {
		positions, err := s.readPositions(ctx, layer, slices.Collect(maps.Keys(known)))
		if err != nil {
			return err
		}
		writes, standing := positionWrites{store: s, layer: layer}, map[slot]position{}
		for key, offer := range known {
			if p := positions[key]; offer != nil && newer(offer, p.fix) {
				writes.replace(key, p, offer)
			} else if p.fix != nil {
				standing[key] = p
			}
		}
		gone, err := s.findGone(ctx, layer, standing, known)
		if err == nil {
			err = s.stepBack(ctx, layer, gone, known, &writes)
		}
		if err != nil || len(writes.all) == 0 {
			return err
		}
		if err := writes.apply(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findGone returns the positions whose fixes are no longer stored, and for which no later one is at hand.
func (s *Store) findGone(ctx context.Context, layer *Layer, positions map[slot]position, known offers) (map[slot]position, error) {
	var ids []string
	for _, p := range positions {
		ids = append(ids, p.fix.ID)
	}
	versions, err := s.versions(ctx, layer, slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return nil, err
	}
	gone := map[slot]position{}
	for key, p := range positions {
		if slices.ContainsFunc(versions[p.fix.ID], func(v version) bool { return v.stamp == p.fix.stamp }) {
			continue
		}
		var next *stamped
		if others := versions[p.fix.ID]; len(others) > 0 && !p.doubted && layer.idIsTrack(p.fix.Feature) {
			stored, err := s.current(ctx, layer, p.fix.ID, others)
			if err != nil {
				return nil, err
			}
			if stored == nil { // its writer or a later one is still at work, and will settle this position
				continue
			}
			if next, err = s.resolveRace(ctx, layer, key, p.fix, stored); err != nil {
				return nil, err
			}
		}
		gone[key], known[key] = p, next
	}
	return gone, nil
}

// resolveRace returns the one feature of a track after another writer stored its own without having
// seen fix, or nil if that one belongs in another slot. If it is the older, fix is put back.
func (s *Store) resolveRace(ctx context.Context, layer *Layer, key slot, fix, stored *stamped) (*stamped, error) {
	if storedKey, _ := layer.slotOf(stored.Feature); storedKey != key {
		return nil, nil
	} else if stored.Time >= fix.Time {
		return stored, nil
	}
	again := stamped{fix.Feature, after(stored.stamp)}
	return &again, s.writeRound(ctx, layer, []stamped{again}, time.Now())
}

// stepBack replaces positions by the fixes that are known for them, or else by the newest among the rows.
func (s *Store) stepBack(ctx context.Context, layer *Layer, gone map[slot]position, known offers, writes *positionWrites) error {
	// A writer of an older fix that comes during the search sees the mark, and searches too.
	sought := offers{}
	err := s.doubt(ctx, layer, gone, sought, func(key slot, _ *stamped) bool { return known[key] == nil })
	if err == nil && len(sought) > 0 {
		err = s.search(ctx, layer, sought, false)
	}
	maps.Copy(known, sought)
	for key, p := range gone {
		writes.replace(key, p, known[key])
	}
	return err
}

// search reads a layer's bins from the newest back, until it has a fix for each slot in found.
// With all, it reads every bin, and adds the slots that it meets.
func (s *Store) search(ctx context.Context, layer *Layer, found offers, all bool) error {
	bins, largest := map[int][]int64{}, leastSizeBits
	err := s.eachEntry(ctx, layer, "", nil, func(e entry) error {
		bins[e.bin], largest = append(bins[e.bin], e.high), max(largest, e.sizeBits)
		return nil
	})
	var mu sync.Mutex
	now := time.Now()
	take := func(rows []row) error {
		mu.Lock()
		defer mu.Unlock()
		for _, r := range rows {
			key, _ := layer.slotOf(r.Feature)
			if _, sought := found[key]; sought || all {
				found.add(layer, r.stamped, now)
			}
		}
		if len(found) > track.MaxTracks {
			return track.ErrTooMany
		}
		return nil
	}
	for _, bin := range slices.Backward(slices.Sorted(maps.Keys(bins))) {
		if err != nil || !all && !slices.Contains(slices.Collect(maps.Values(found)), nil) {
			break
		}
		err = fault.Each(ctx, sideBySide, slices.Compact(bins[bin]), func(ctx context.Context, _ int, high int64) error {
			return s.readRows(ctx, layer, cassandra.Statement{CQL: " WHERE time_bin = ? AND high_cell = ?", Args: []any{bin, high}, PageSize: pageSize(largest)}, take)
		})
	}
	return cassandra.Explain(err)
}

// fillPositions finds each track's newest fix among the rows, and then lets queries use the positions.
func (s *Store) fillPositions(ctx context.Context, layer *Layer) error {
	if layer.Track == "" || layer.PositionsFilled {
		return nil
	}
	found := offers{}
	if err := s.search(ctx, layer, found, true); err != nil {
		return err
	}
	if err := s.settle(ctx, layer, found); err != nil {
		return err
	}
	layer.PositionsFilled = true
	return s.save(ctx, layer)
}
