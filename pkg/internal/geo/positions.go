package geo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

const (
	// positionShards spreads a layer's tracks over partitions. Stored rows depend on it.
	positionShards = 16
	// positionsPerPage keeps a page of expired fixes below Cassandra's warning about tombstones.
	positionsPerPage = 500
	// maxRangeAge is how long ago a range may end, and still be taken to reach the present.
	maxRangeAge = time.Minute
	// maxFixAhead is how far in the future a fix may lie, and still be taken for a track's newest.
	maxFixAhead = 5 * time.Minute
)

// slot is the key of a position. Each label has its own, so a hidden fix displaces none that others see.
type slot struct {
	track      string // a hash of the value, which may be long, and outlives the track's fixes here
	visibility string
}

func (s slot) shard() int { return int(crc32.ChecksumIEEE([]byte(s.track)) % positionShards) }

// slotOf returns where a feature's position belongs, if it is a fix.
func (l *Layer) slotOf(f *feature.Feature) (slot, bool) {
	value := f.Value(l.Track)
	if l.Track == "" || value == nil || !f.Timed {
		return slot{}, false
	}
	digest := sha256.Sum256([]byte(feature.Text(value)))
	return slot{hex.EncodeToString(digest[:12]), f.Visibility}, true
}

// position is a layer's zero row for one slot: a copy of its newest fix.
//
// It is overwritten in place, so reading it costs the same after any history. Its
// write timestamp grows by as much as the fix's time does, so of two writers that race,
// the later fix wins. A step back after a deletion adds one.
type position struct {
	fix *stamped // nil if there is none left
	// doubted is set before a fix is removed. Until the position is written again, queries read the rows.
	doubted bool
	written cassandra.Stamp
}

// newer reports whether a comes after b in a track, or is a later version of it. B may be nil.
func newer(a, b *stamped) bool {
	return b == nil || cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.ID, b.ID), cmp.Compare(a.stamp, b.stamp)) > 0
}

// encodeFix begins with the time and the version, since at equal timestamps Cassandra keeps the greater value.
// The id follows, after its length, and then the feature's blob.
func encodeFix(f *stamped) []byte {
	encoded := binary.BigEndian.AppendUint64(nil, uint64(f.Time)^1<<63)
	encoded = binary.BigEndian.AppendUint64(encoded, uint64(f.stamp))
	encoded = binary.BigEndian.AppendUint16(encoded, uint16(len(f.ID)))
	return slices.Concat(encoded, []byte(f.ID), f.Blob())
}

func decodeFix(encoded []byte, visibility string) (*stamped, error) {
	const stampAt, lengthAt, idAt = 8, 16, 18
	if len(encoded) == 0 {
		return nil, nil
	}
	if len(encoded) < idAt || len(encoded) < idAt+int(binary.BigEndian.Uint16(encoded[lengthAt:])) {
		return nil, fault.Conflict.Errorf("a track's newest position is damaged: clear the layer's track, and set it again")
	}
	blobAt := idAt + int(binary.BigEndian.Uint16(encoded[lengthAt:]))
	f, err := feature.FromBlob(string(encoded[idAt:blobAt]), visibility, encoded[blobAt:])
	return &stamped{&f, cassandra.Stamp(binary.BigEndian.Uint64(encoded[stampAt:]))}, err
}

// readPositions returns the positions of some slots' tracks under every label, or all if slots is nil.
func (s *Store) readPositions(ctx context.Context, layer *Layer, slots []slot) (map[slot]position, error) {
	cql := "SELECT track, visibility, fix, doubted, writetime(doubted) FROM " + s.keyspace.Qualify(positionsTable.Name) + " WHERE positions = ? AND shard = ?"
	tracks := map[int][]string{}
	for _, one := range slots {
		tracks[one.shard()] = append(tracks[one.shard()], one.track)
	}
	var reads []cassandra.Statement
	for shard := range positionShards {
		if slots == nil {
			reads = append(reads, cassandra.Bind(cql, layer.Positions, shard))
		} else if len(tracks[shard]) > 0 {
			reads = append(reads, cassandra.Bind(cql+" AND track IN ?", layer.Positions, shard, cassandra.In(tracks[shard])))
		}
	}
	// Nothing limits the tracks that are written, so all of them may be too many to hold.
	ctx, release := budget.Scope(ctx)
	defer release()
	const bytesPerPosition = 400 // beside its fix
	found := map[slot]position{}
	var memory budget.Growth
	var mu sync.Mutex
	err := fault.Each(ctx, sideBySide, reads, func(ctx context.Context, _ int, read cassandra.Statement) error {
		read.PageSize, read.Derived = positionsPerPage, true
		var key slot
		var p position
		var encoded []byte
		return s.client.Each(ctx, read, func() (err error) {
			if p.fix, err = decodeFix(encoded, key.visibility); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			size := bytesPerPosition + len(encoded)
			found[key], encoded = p, nil
			return memory.Add(ctx, size)
		}, &key.track, &key.visibility, &encoded, &p.doubted, (*int64)(&p.written))
	})
	return found, cassandra.Explain(err)
}

// positionWrites gathers changes to a layer's positions.
type positionWrites struct {
	batches[int]
	store *Store
	layer *Layer
}

func (w *positionWrites) update(key slot, stamp cassandra.Stamp, ttl int, column string, value any) cassandra.Statement {
	cql := "UPDATE " + w.store.keyspace.Qualify(positionsTable.Name) + " USING TIMESTAMP ? AND TTL ? SET " + column +
		" = ? WHERE positions = ? AND shard = ? AND track = ? AND visibility = ?"
	return cassandra.Bind(cql, int64(stamp), ttl, value, w.layer.Positions, key.shard(), key.track, key.visibility)
}

// doubt marks a position as it was read. Any later write to it outranks the mark.
func (w *positionWrites) doubt(key slot, p position) {
	w.add(key.shard(), len(key.visibility), w.update(key, p.written, 0, "doubted", true))
}

// replace puts a fix, or none, in the place of a position as it was read.
func (w *positionWrites) replace(key slot, old position, fix *stamped) {
	stamp, encoded, ttl := old.written+1, []byte{}, 0
	if fix != nil {
		encoded, ttl = encodeFix(fix), w.layer.ttl(*fix, time.Now())
		if micros := cassandra.Stamp(fix.Time / 1000); old.fix == nil {
			stamp = max(stamp, micros)
		} else {
			stamp = max(stamp, old.written+micros-cassandra.Stamp(old.fix.Time/1000))
		}
	}
	// The mark never expires, so its timestamp is always there to read.
	w.add(key.shard(), len(encoded)+2*len(key.visibility), w.update(key, stamp, ttl, "fix", encoded), w.update(key, stamp, 0, "doubted", false))
}

func (w *positionWrites) apply(ctx context.Context) error {
	return w.send(ctx, w.store.client, cassandra.NextStamp())
}

// dropPositions deletes those that were kept under a key, which is never used again.
func (s *Store) dropPositions(ctx context.Context, key string) error {
	if key == "" {
		return nil
	}
	var deletes batches[int]
	for shard := range positionShards {
		deletes.add(shard, 0, cassandra.Bind("DELETE FROM "+s.keyspace.Qualify(positionsTable.Name)+" WHERE positions = ? AND shard = ?", key, shard))
	}
	return deletes.send(ctx, s.client, 1<<62)
}

// Newest returns each track's newest fix that the caller may see, unless it lies before times.
// It reports false where the zero row cannot tell, and the rows must be read.
func (s *Store) Newest(ctx context.Context, caller Caller, layer *Layer, times series.Range) ([]*feature.Feature, bool, error) {
	now := series.Time(caller.Now)
	if !layer.PositionsFilled || times.To < series.Shift(now, -maxRangeAge) {
		return nil, false, nil
	}
	times.To = max(times.To, series.Shift(now, maxFixAhead))
	times = times.Intersect(layer.retained(caller.Now))
	positions, err := s.readPositions(ctx, layer, nil)
	if err != nil {
		return nil, false, err
	}
	trace, newest, bytes := report.From(ctx), map[string]*stamped{}, 0
	for key, p := range positions {
		switch {
		case !caller.Clearance.Allows(key.visibility), p.fix == nil, p.fix.Time < times.From:
		case p.doubted || p.fix.Time >= times.To:
			trace.Plan("The zero row has a fix that is being deleted or lies in the future, so the rows are read")
			return nil, false, nil
		case newer(p.fix, newest[key.track]):
			newest[key.track], bytes = p.fix, bytes+p.fix.Size()
		}
	}
	if len(newest) > track.MaxTracks {
		return nil, false, track.ErrTooMany
	}
	trace.Plan("Plan: the zero row of each track")
	trace.AddRows(len(newest))
	fixes := make([]*feature.Feature, 0, len(newest))
	for _, fix := range newest {
		fixes = append(fixes, fix.Feature)
	}
	return fixes, true, budget.Reserve(ctx, bytes)
}
