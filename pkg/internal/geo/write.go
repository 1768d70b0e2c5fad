package geo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/curve"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

const (
	// featuresPerRound bounds the statements that are in memory at once.
	featuresPerRound = 20_000
	// recordMargin is for how many seconds a version's record outlives its rows.
	recordMargin = 3600
)

// LeftOut counts the features of a write that were not stored.
type LeftOut struct {
	Expired int `json:"expired,omitempty"`
	Late    int `json:"late,omitempty"` // older than the one feature of their track
}

// Write stores features, whose ids must differ, creating the layer if need be. Each
// replaces the feature of its id, wherever that was.
func (s *Store) Write(ctx context.Context, caller Caller, name string, sent []feature.Feature) (LeftOut, error) {
	if len(sent) == 0 { // they would not tell whether a new layer needs time bins
		return LeftOut{}, CheckName(name)
	}
	if err := cmp.Or(CheckName(name), s.keyspace.Ensure(ctx)); err != nil {
		return LeftOut{}, err
	}
	settings := defaults(name)
	if !slices.ContainsFunc(sent, func(f feature.Feature) bool { return f.Timed }) {
		settings.TimeBin = noBins
	}
	layer, err := s.ensureLayer(ctx, settings)
	for err == nil {
		written := layer
		var left LeftOut
		if left, err = s.writeTo(ctx, caller, written, sent); err != nil {
			break
		}
		// Whoever redefined the layer meanwhile may have missed these rows, so they are written again.
		if layer, err = s.ensureLayer(ctx, settings); err == nil && layer.stored == written.stored {
			return left, nil
		}
	}
	return LeftOut{}, err
}

func (s *Store) writeTo(ctx context.Context, caller Caller, layer *Layer, sent []feature.Feature) (left LeftOut, err error) {
	if err := layer.CheckFixes(sent); err != nil {
		return left, err
	}
	features, err := s.withoutLate(ctx, caller, layer, sent)
	if err != nil {
		return left, err
	}
	left.Late = len(sent) - len(features)
	left.Expired, err = s.replace(ctx, caller, layer, features)
	return left, err
}

// replace stores features in the place of those with their ids, and counts the ones that have expired.
func (s *Store) replace(ctx context.Context, caller Caller, layer *Layer, features []feature.Feature) (expired int, err error) {
	replaced, newest, err := s.checkReplacing(ctx, caller, layer, features)
	if err != nil {
		return 0, err
	}
	known, err := s.doubtReplaced(ctx, layer, features, replaced)
	if err != nil {
		return 0, err
	}
	for round := range slices.Chunk(stampAll(features, after(newest)), featuresPerRound) {
		if err := s.writeRound(ctx, layer, round, caller.Now); err != nil {
			return 0, err
		}
		for _, f := range round {
			if known.add(layer, f, caller.Now); layer.expired(f.Feature, caller.Now) {
				expired++
			}
		}
	}
	return expired, s.settle(ctx, layer, known)
}

func (l *Layer) expired(f *feature.Feature, now time.Time) bool {
	return f.Timed && !l.retained(now).Contains(f.Time)
}

// stamped is a feature with the stamp of its version.
type stamped struct {
	*feature.Feature
	stamp cassandra.Stamp
}

func stampAll(features []feature.Feature, stamp cassandra.Stamp) []stamped {
	all := make([]stamped, len(features))
	for i := range features {
		all[i] = stamped{&features[i], stamp}
	}
	return all
}

func idsOf(features []feature.Feature) []string {
	ids := make([]string, len(features))
	for i := range features {
		ids[i] = features[i].ID
	}
	return ids
}

// checkReplacing refuses to replace what the caller may not change. It returns the
// features that replace one, by id, and the newest stamp that it saw.
func (s *Store) checkReplacing(ctx context.Context, caller Caller, layer *Layer, features []feature.Feature) (map[string]*feature.Feature, cassandra.Stamp, error) {
	replacing, newest := map[string]*feature.Feature{}, cassandra.Stamp(0)
	for round := range slices.Chunk(features, featuresPerRound) {
		existing, err := s.versions(ctx, layer, idsOf(round))
		if err != nil {
			return nil, 0, err
		}
		for i, f := range round {
			if versions := existing[f.ID]; len(versions) > 0 {
				if err := s.mayReplace(ctx, caller, layer, &round[i], versions); err != nil {
					return nil, 0, err
				}
				replacing[f.ID], newest = &round[i], max(newest, versions[len(versions)-1].stamp)
			}
		}
	}
	return replacing, newest, nil
}

func (s *Store) mayReplace(ctx context.Context, caller Caller, layer *Layer, f *feature.Feature, versions []version) error {
	for _, v := range versions {
		switch {
		case !caller.Clearance.Allows(v.visibility):
			return fault.Forbidden.Errorf("your labels do not let you write the id %q", f.ID)
		case v.visibility != f.Visibility && !caller.MayDelete:
			return fault.Forbidden.Errorf("feature %q: changing a visibility takes the role that may delete", f.ID)
		}
	}
	if caller.MayDelete || !layer.expired(f, caller.Now) {
		return nil
	}
	stored, err := s.current(ctx, layer, f.ID, versions)
	if stored != nil && !layer.expired(stored.Feature, caller.Now) {
		return fault.Forbidden.Errorf("feature %q: its time is past the retention, so it would delete the stored one, which takes the role that may delete", f.ID)
	}
	return err
}

func (s *Store) writeRound(ctx context.Context, layer *Layer, features []stamped, now time.Time) error {
	columns := append([]string{"time_bin", "high_cell", "low_cell", "id", "visibility", "data", "time", "lon", "lat"}, indexColumns(layer.Indexes)...)
	insertRow := "INSERT INTO " + s.keyspace.Qualify(layer.Table) + " (" + strings.Join(columns, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ") USING TTL ? AND TIMESTAMP ?"
	insertRecord := "INSERT INTO " + s.keyspace.Qualify(idsTable.Name) + " (layer_table, shard, id, version, visibility, row_keys) VALUES (?, ?, ?, ?, ?, ?) USING TTL ? AND TIMESTAMP ?"
	var rows batches[partition]
	var records batches[int]
	entries, own := map[entry]bool{}, make(map[string]version, len(features))
	for _, f := range features {
		v, blob, ttl := version{stamp: f.stamp, rowKeys: []int64{}}, f.Blob(), layer.ttl(f, now)
		if !layer.expired(f.Feature, now) { // an expired one has no rows, and still replaces
			values := append(append([]any{f.ID, f.Visibility, blob}, layer.filterValues(f.Feature)...), ttl, int64(f.stamp))
			for _, key := range curve.Keys(f.Geometry, layer.Level) {
				p := partition{timeless, key.High}
				if f.Timed {
					p.bin = layer.bin(f.Time)
				}
				entries[entry{p, f.Visibility, !f.Geometry.IsPoint(), sizeBits(blob)}] = true
				v.rowKeys = append(v.rowKeys, int64(p.bin), p.high, key.Low)
				rows.add(p, len(blob)+len(f.ID)+len(f.Visibility), cassandra.Bind(insertRow, slices.Concat([]any{p.bin, p.high, key.Low}, values)...))
			}
		}
		if own[f.ID] = v; ttl > 0 {
			ttl += recordMargin
		}
		shard := shardOf(f.ID)
		records.add(shard, len(f.ID)+len(f.Visibility), cassandra.Bind(insertRecord, layer.Table, shard, f.ID, int64(f.stamp), f.Visibility, v.rowKeys, ttl, int64(f.stamp)))
	}

	// No row exists that the directory and the ids do not know of.
	stamp := cassandra.NextStamp()
	if err := s.addEntries(ctx, layer, entries, stamp); err != nil {
		return err
	}
	if err := records.send(ctx, s.client, stamp); err != nil {
		return err
	}
	if err := rows.send(ctx, s.client, stamp); err != nil {
		return err
	}
	return s.retireOlder(ctx, layer, own)
}

// filterValues returns f's values for the columns that Cassandra filters on. A null would be a tombstone.
func (l *Layer) filterValues(f *feature.Feature) []any {
	values := []any{gocql.UnsetValue, gocql.UnsetValue, gocql.UnsetValue}
	if f.Timed {
		values[0] = cassandra.Millis(f.Time / 1e6)
	}
	if f.Geometry.IsPoint() {
		at := shape.Marker(f.Geometry)
		values[1], values[2] = unsigned(at.X), unsigned(at.Y)
	}
	return append(values, indexValues(l.Indexes, f)...)
}

// retireOlder leaves only the newest version of each id that was just written.
func (s *Store) retireOlder(ctx context.Context, layer *Layer, own map[string]version) error {
	found, err := s.versions(ctx, layer, slices.Collect(maps.Keys(own)))
	if err != nil {
		return err
	}
	obsolete := map[string][]version{}
	for id, mine := range own {
		versions := found[id]
		if len(versions) > 1 {
			obsolete[id] = slices.Clone(versions[:len(versions)-1])
		}
		// A later write or a deletion has forgotten this one, perhaps without having seen it.
		if !slices.ContainsFunc(versions, func(v version) bool { return v.stamp == mine.stamp }) {
			obsolete[id] = append(obsolete[id], mine)
		}
	}
	return s.retire(ctx, layer, obsolete)
}
