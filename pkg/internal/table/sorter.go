package table

import (
	"cmp"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const (
	// Readings are released once this many wait. The newer half stays, so that a
	// row that strayed into a neighbouring bucket still finds its place.
	releaseAt = 1 << 17
	// maxWaiting bounds a read whose rows come in no useful order.
	maxWaiting = 4_000_000
	batchSize  = 4096
)

// A sorter hands the readings of one group to their sinks in time order,
// whatever order the table gives them in.
type sorter struct {
	mapping *mapping
	open    func(series.Labels) (series.Reader, error)
	byID    map[seriesID]*queue
	queues  []*queue
	waiting int
	kept    int // how many were left waiting by the last release
	batch   series.Batch
}

// queue is one series' readings that wait.
type queue struct {
	sink     series.Sink
	points   []series.Point
	released int64 // the time of the last reading handed on
}

// add takes runs, after which no reading older than settled is expected.
func (s *sorter) add(runs []*run, settled int64) error {
	for _, r := range runs {
		for field, points := range r.fields {
			q := s.byID[seriesID{r.id, field}]
			if q == nil {
				sink, err := s.open(s.mapping.labelsOf(r, field))
				if err != nil {
					return err
				}
				q = &queue{sink: sink, released: series.MinTime}
				s.byID[seriesID{r.id, field}], s.queues = q, append(s.queues, q)
			}
			q.points = append(q.points, points...)
			s.waiting += len(points)
		}
	}
	if s.waiting < max(releaseAt, min(s.kept*3/2, maxWaiting)) {
		return nil
	}
	if err := s.release(func(sorted []series.Point) int64 { return min(settled, sorted[len(sorted)/2].Time) }); err != nil {
		return err
	}
	if s.waiting >= maxWaiting {
		return fault.Invalid.Errorf("table %s does not give these rows in time order, and more than %d readings would have to be sorted: "+
			"narrow the time range, or name more key columns in where", s.mapping.name, maxWaiting)
	}
	return nil
}

// finish releases everything, and is ready for another group.
func (s *sorter) finish() error {
	err := s.release(func([]series.Point) int64 { return series.MaxTime })
	s.byID, s.queues = map[seriesID]*queue{}, nil
	return err
}

// release hands on the readings of each series that are older than limit says.
func (s *sorter) release(limit func(sorted []series.Point) int64) error {
	byTime := func(a, b series.Point) int { return cmp.Compare(a.Time, b.Time) }
	for _, q := range s.queues {
		if len(q.points) == 0 {
			continue
		}
		if !slices.IsSortedFunc(q.points, byTime) {
			slices.SortStableFunc(q.points, byTime)
		}
		if first := q.points[0].Time; first < q.released {
			return fault.Invalid.Errorf("table %s has a row of %s in a bucket that should hold later ones: check every, timezone and origin",
				s.mapping.name, spell(first))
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
		// A series whose rows have all come must not keep the room that it once needed.
		if cap(q.points) > 8*len(q.points) {
			q.points = slices.Clone(q.points)
		}
	}
	s.kept = s.waiting
	return nil
}

func spell(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }
