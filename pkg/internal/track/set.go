package track

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
)

// MaxTracks is the most that one query follows.
const MaxTracks = 100_000

// ErrTooMany refuses more than MaxTracks.
var ErrTooMany = fault.Invalid.Errorf("there are more than %d tracks: shorten the range, or check that track names a vehicle", MaxTracks)

const (
	firstChunk, largestChunk = 128, 2 << 10 // bytes
	bytesPerTrack            = 100          // beside its name and chunks
	fixedBytes               = 3*8 + 1      // of a packed fix: its time, its position and LeftOut
)

// Set takes fixes in any order, and gives them back track by track. They wait
// packed, in 27 bytes each beside their ids and properties. The zero Set is empty.
type Set struct {
	tracks   map[string]*packed
	reserved int
}

// packed is the fixes of one track. Chunks never grow, so there are no old copies to collect.
type packed struct {
	chunks [][]byte
	fixes  int
}

// Add copies a fix into a track. Of one that is left out, it keeps only the time and the position.
func (s *Set) Add(ctx context.Context, track string, fix Fix) error {
	p := s.tracks[track]
	if p == nil {
		if len(s.tracks) == MaxTracks {
			return ErrTooMany
		} else if s.tracks == nil {
			s.tracks = map[string]*packed{}
		}
		if err := s.reserve(ctx, bytesPerTrack+len(track)); err != nil {
			return err
		}
		p = &packed{chunks: [][]byte{nil}}
		s.tracks[track] = p
	}
	size := fixedBytes + 2*binary.MaxVarintLen32 + len(fix.ID) + len(fix.Properties)
	if last := p.chunks[len(p.chunks)-1]; cap(last)-len(last) < size {
		room := max(size, min(max(2*cap(last), firstChunk), largestChunk))
		if err := s.reserve(ctx, room); err != nil {
			return err
		}
		p.chunks = append(p.chunks, make([]byte, 0, room))
	}
	last := &p.chunks[len(p.chunks)-1]
	*last, p.fixes = pack(*last, fix), p.fixes+1
	return nil
}

func (s *Set) reserve(ctx context.Context, bytes int) error {
	err := budget.Reserve(ctx, bytes)
	if err == nil {
		s.reserved += bytes
	}
	return err
}

// Drain visits the tracks by name, each with its fixes in time order, and leaves the
// set empty. Visit may keep a fix, but not the slice.
func (s *Set) Drain(ctx context.Context, visit func(track string, fixes []Fix) error) error {
	defer func() {
		budget.Release(ctx, s.reserved)
		*s = Set{}
	}()
	longest := 0
	for _, p := range s.tracks {
		longest = max(longest, p.fixes)
	}
	if err := s.reserve(ctx, longest*int(unsafe.Sizeof(Fix{}))); err != nil {
		return err
	}
	fixes := make([]Fix, 0, longest)
	for _, track := range slices.Sorted(maps.Keys(s.tracks)) {
		fixes = fixes[:0]
		for _, chunk := range s.tracks[track].chunks {
			fixes = unpack(chunk, fixes)
		}
		delete(s.tracks, track)
		slices.SortFunc(fixes, func(a, b Fix) int {
			if a.Time != b.Time {
				return cmp.Compare(a.Time, b.Time)
			}
			return cmp.Or(strings.Compare(a.ID, b.ID), cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.At.Y, b.At.Y))
		})
		if err := visit(track, fixes); err != nil {
			return err
		}
	}
	return nil
}

func pack(chunk []byte, fix Fix) []byte {
	for _, word := range [...]uint64{uint64(fix.Time), math.Float64bits(fix.At.X), math.Float64bits(fix.At.Y)} {
		chunk = binary.LittleEndian.AppendUint64(chunk, word)
	}
	if fix.LeftOut {
		return append(chunk, 1)
	}
	chunk = append(binary.AppendUvarint(append(chunk, 0), uint64(len(fix.ID))), fix.ID...)
	return append(binary.AppendUvarint(chunk, uint64(len(fix.Properties))), fix.Properties...)
}

func unpack(chunk []byte, fixes []Fix) []Fix {
	word := func() (value uint64) {
		value, chunk = binary.LittleEndian.Uint64(chunk), chunk[8:]
		return value
	}
	sized := func() (value []byte) {
		size, n := binary.Uvarint(chunk)
		value, chunk = chunk[n:][:size:size], chunk[n:][size:]
		return value
	}
	for len(chunk) > 0 {
		fix := Fix{Time: int64(word())}
		fix.At.X = math.Float64frombits(word())
		fix.At.Y = math.Float64frombits(word())
		if fix.LeftOut, chunk = chunk[0] == 1, chunk[1:]; !fix.LeftOut {
			fix.ID = string(sized())
			fix.Properties = sized()
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
