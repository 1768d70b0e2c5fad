package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
)

const (
	// Readings are released once this many wait.
	releaseAt = 1 << 17
	// Up to this many, they wait for any row that a later bucket may hold in its
	// margin. Beyond it only the newer half waits, so that dense tables stream.
	maxWaitingForMargin = 1 << 20
	batchSize           = 4096
	// A reading, and the room by which its slice grows.
	bytesPerWaiting = 32
	// A queue and its labels, beside their text.
	bytesPerQueue = 512
)

// A sorter hands the readings of one group to their sinks in time order,
// whatever order the table gives them in.
type sorter struct {
	*mapping
	open   func(*run, int) series.Sink
	merges bool // the group has several shards
	byID   map[seriesID]*queue
	queues []*queue
	batch  series.Batch

	waiting    int
	left       int // how many were left waiting by the last release
	reserved   int // how many there is memory for
	queueBytes int // reserved for the queues themselves
}

// queue is one series' readings that wait.
type queue struct {
	sink     series.Sink
	points   []series.Point
	released int64 // the time of the last reading handed on
	bucket   int64 // of the last points added
	ofBucket int   // how many came from there, if it is read newest first
}

func (s *sorter) add(ctx context.Context, p progress) error {
	queueBytes := 0
	for _, r := range p.runs {
		for field, points := range r.fields {
			q := s.byID[seriesID{r.id, field}]
			if q == nil {
				q = &queue{sink: s.open(r, field), released: series.MinTime}
				s.byID[seriesID{r.id, field}], s.queues = q, append(s.queues, q)
				queueBytes += bytesPerQueue + 2*len(r.id)
			}
			q.add(points, r.bucket, s.ordered && !s.ascends(p.job))
			s.waiting += len(points)
		}
	}
	if err := budget.Reserve(ctx, queueBytes); err != nil {
		return err
	}
	s.queueBytes += queueBytes
	if more := s.waiting - s.reserved; more > 0 {
		if err := budget.Reserve(ctx, more*bytesPerWaiting); err != nil {
			return fmt.Errorf("table %s gives these rows out of time order, so they are sorted in memory: %w", s.Name, err)
		}
		s.reserved = s.waiting
	}
	if s.waiting < max(releaseAt, s.left*3/2) {
		return nil
	}
	// A row lies within one margin of its bucket, and those of later buckets within another.
	wait := 2 * s.margin
	if s.waiting > maxWaitingForMargin {
		wait = 0
	}
	return s.release(func(sorted []series.Point) int64 {
		return series.Shift(min(p.until, sorted[len(sorted)/2].Time), -wait)
	})
}

// add appends points. Those of one time end up in the order of their buckets and then of their keys, whichever way they were read.
func (q *queue) add(points []series.Point, bucket int64, descending bool) {
	if bucket != q.bucket {
		q.bucket, q.ofBucket = bucket, 0
	}
	if !descending {
		q.points = append(q.points, points...)
		return
	}
	for len(points) > 0 {
		t, count, at := points[0].Time, 1, len(q.points)
		for count < len(points) && points[count].Time == t {
			count++
		}
		for at > max(0, len(q.points)-q.ofBucket) && q.points[at-1].Time == t {
			at--
		}
		slices.Reverse(points[:count])
		q.points, points = slices.Insert(q.points, at, points[:count]...), points[count:]
		q.ofBucket += count
	}
}

// finish releases everything.
func (s *sorter) finish(ctx context.Context) error {
	defer budget.Release(ctx, s.reserved*bytesPerWaiting+s.queueBytes)
	return s.releaseBefore(series.MaxTime)
}

func (s *sorter) releaseBefore(t int64) error {
	return s.release(func([]series.Point) int64 { return t })
}

func byTime(a, b series.Point) int { return cmp.Compare(a.Time, b.Time) }

// byTimeAndValue orders the readings of several shards, which come in no fixed turn.
func byTimeAndValue(a, b series.Point) int {
	return cmp.Or(byTime(a, b), cmp.Compare(a.Value, b.Value))
}

// release hands on the readings of each series that are older than limit says.
func (s *sorter) release(limit func(sorted []series.Point) int64) error {
	compare := byTime
	if s.merges {
		compare = byTimeAndValue
	}
	for _, q := range s.queues {
		if len(q.points) == 0 {
			continue
		}
		if !slices.IsSortedFunc(q.points, compare) {
			slices.SortStableFunc(q.points, compare)
		}
		if first := q.points[0].Time; first < q.released {
			return fault.Invalid.Errorf("table %s has a row of %s in a bucket that should hold later ones: check every, timezone and origin",
				s.Name, meta.Spell(first))
		}
		count, _ := slices.BinarySearchFunc(q.points, series.Point{Time: limit(q.points)}, byTime)
		for points := range slices.Chunk(q.points[:count], batchSize) {
			s.batch = s.batch.Slice(0, 0)
			for _, p := range points {
				s.batch.Append(p.Time, p.Value)
			}
			if err := q.sink.Add(s.batch); err != nil {
				return err
			}
			q.released = points[len(points)-1].Time
		}
		q.points, s.waiting = slices.Delete(q.points, 0, count), s.waiting-count
		// A series whose rows have all come must not keep the room that the others need.
		if len(s.queues) > 1 && cap(q.points) > 8*len(q.points) {
			q.points = slices.Clone(q.points)
		}
	}
	s.left = s.waiting
	return nil
}
