package table

import (
	"fmt"
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

const day = 24 * time.Hour

// A period is one bucket, with the values of its columns.
type period struct {
	series.Range
	keys  []meta.Key
	takes series.Range // the times of the rows that count: its own and the margin around it
}

func widen(r series.Range, by time.Duration) series.Range {
	return series.Range{From: series.Shift(r.From, -by), To: series.Shift(r.To, by)}
}

func overlaps(a, b series.Range) bool { return !a.Intersect(b).Empty() }

// bucketSize returns about how long a bucket is.
func (m *mapping) bucketSize() time.Duration {
	some := m.scheme.At(0)
	return time.Duration(some.To - some.From)
}

// findMargin returns how far outside its bucket a row may lie and still be read.
// Writers cut buckets in a zone that the mapping may not name, or take the bucket
// and the time from two clocks. The margin does not depend on the range asked
// for, so every range gives the same rows.
func (m *mapping) findMargin() time.Duration {
	const (
		widestZone = 14 * time.Hour
		neighbours = 24
		// In the widest zone, for buckets of a minute.
		mostNeighbours = 840
	)
	if len(m.buckets) == 0 || len(m.clock.Parts) == 0 {
		return 0
	}
	size := min(m.bucketSize(), day)
	hasPart := func(is func(meta.Part) bool) bool { return slices.ContainsFunc(m.clock.Parts, is) }
	countsFromBucket := hasPart(func(p meta.Part) bool { return p.Anchors() && m.isFixed(p.Column) })
	switch {
	case countsFromBucket && hasPart(func(p meta.Part) bool { return p.Role == meta.Addition }):
		return size
	case countsFromBucket && hasPart(func(p meta.Part) bool { return p.Pattern.Has(bucket.Hour) && !m.isFixed(p.Column) }):
		return time.Hour // hour 24 is the next day's midnight
	case countsFromBucket:
		return 0
	case len(m.sliced) == 0:
		return size // each neighbour is read whole
	case m.spec.Timezone == "" && m.buckets[len(m.buckets)-1].Role == meta.Fields:
		return min(max(neighbours*size, widestZone), mostNeighbours*size, day)
	}
	return min(neighbours*size, day)
}

// checkSize refuses a range in which so many shards have too many partitions.
func (m *mapping) checkSize(r series.Range, shards int) error {
	count, limit := m.scheme.Count(r), maxPartitions/max(shards, 1)
	if len(m.buckets) == 0 || count <= int64(limit) {
		return nil
	}
	remedy := "narrow the time range"
	if shards > 1 {
		remedy += fmt.Sprintf(", or choose fewer values in where: each bucket is %d partitions, and a query reads at most %d", shards, maxPartitions)
	}
	return fault.Invalid.Errorf("bucket column %s: the time range spans %d buckets of %s, and the limit is %d: %s",
		m.buckets[len(m.buckets)-1].Name, count, m.scheme, limit, remedy)
}

// periods returns the buckets that may hold rows of r, oldest first. The caller has bounded r.
func (m *mapping) periods(r series.Range) ([]period, error) {
	planned, err := bucket.Plan(m.scheme, widen(r, m.margin), math.MaxInt, m.encodings()...)
	var periods []period
	takenUntil := map[string]int64{}
	for _, b := range planned {
		keys := m.keysOf(b)
		if keys == nil {
			continue // the columns cannot hold this bucket, so it has no rows
		}
		p, id := period{b.Range, keys, widen(b.Range, m.margin)}, fmt.Sprint(keys)
		// A partition that comes up twice, as a month without its year does, must not give a row twice.
		if until, seen := takenUntil[id]; seen {
			p.takes.From = max(p.takes.From, until)
		}
		takenUntil[id] = p.takes.To
		if last := len(periods) - 1; last >= 0 && sameKeys(periods[last].keys, keys) {
			periods[last].To, periods[last].takes.To = p.To, p.takes.To
		} else {
			periods = append(periods, p)
		}
	}
	return periods, err
}

func sameKeys(a, b []meta.Key) bool { return slices.EqualFunc(a, b, meta.Key.Equal) }

// finds reports whether a row of time t is read from the bucket with these keys.
func (m *mapping) finds(keys []meta.Key, t int64) bool {
	periods, _ := m.periods(series.Range{From: t, To: t + 1})
	return slices.ContainsFunc(periods, func(p period) bool { return sameKeys(p.keys, keys) })
}

func (m *mapping) encodings() []bucket.Encoding {
	return slice.Map(m.buckets, func(p meta.Part) bucket.Encoding { return p.Encoding })
}

func (m *mapping) keysOf(b bucket.Bucket) []meta.Key {
	keys := make([]meta.Key, len(m.buckets))
	for i, p := range m.buckets {
		var err error
		if keys[i], err = p.KeyOf(b.Key[i]); err != nil {
			return nil
		}
	}
	return keys
}

// keysAt returns the values of the bucket columns for time t in a scheme, or nil if they cannot hold them.
func (m *mapping) keysAt(scheme calendar.Scheme, t int64) []meta.Key {
	planned, err := bucket.Plan(scheme, series.Range{From: t, To: t + 1}, 1, m.encodings()...)
	if err != nil || len(planned) == 0 {
		return nil
	}
	return m.keysOf(planned[0])
}
