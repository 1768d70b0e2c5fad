package table

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"zerorow/pkg/internal/series"
)

// Bounds on a search from one end of a range.
const (
	// Towards an open start, as for a value that is carried in.
	maxBucketsBack = 2000
	maxTimeBack    = 3653 * day
	// Rows pass by when a column is null, or when more series may yet turn up.
	maxRowsInAll   = 2_000_000
	maxRowsEach    = 200_000
	searchesAtOnce = 16
)

// A goal is what a search is after.
type goal interface {
	take(ctx context.Context, j job, p page) error
	// wanted returns the part of r that may still hold something better than what was taken.
	wanted(r series.Range) series.Range
	// passed reports whether a partition has nothing better after a row of time t.
	passed(t int64) bool
	sizes() readSizes
}

// readSizes are how many rows a goal asks for.
type readSizes struct {
	likely int // to be enough in one partition; 0 if there is no telling
	page   int // at a time otherwise
	sparse int // from a whole list of buckets, in no useful order
}

// A search reads partitions from one end of a range until its goal is met. The groups of a query share it.
type search struct {
	*reader
	from             order
	rows, partitions allowance

	mu    sync.Mutex
	plans map[series.Range][]job
}

// An allowance gives each group a share. The few that need more, such as a
// dead sensor among thousands, draw on a reserve that is as large as all shares.
type allowance struct {
	share, most int
	reserve     atomic.Int64
}

func (a *allowance) divide(total, most, among int) {
	a.share, a.most = min(total/among, most), most
	a.reserve.Store(int64(total))
}

// spend adds n to what a group has used, and reports whether it may go on.
func (a *allowance) spend(used *int, n int) bool {
	*used += n
	return *used <= a.share || *used <= a.most && a.reserve.Add(-int64(n)) >= 0
}

func (r *reader) newSearch(from order, groups, rowsEach int) *search {
	s := &search{reader: r, from: from, plans: map[series.Range][]job{}}
	s.rows.divide(maxRowsInAll, rowsEach, groups)
	s.partitions.divide(2*maxPartitions, 2*maxPartitions, groups)
	return s
}

// reachable closes the open ends of r, since no search can visit every bucket.
func (s *search) reachable(r series.Range) series.Range {
	if len(s.buckets) == 0 {
		return r
	}
	size := s.bucketSize()
	length := func(buckets int, most time.Duration) time.Duration {
		return min(size, most/time.Duration(buckets)) * time.Duration(buckets)
	}
	end := r.To
	if r.To == series.MaxTime {
		end = s.scheme.At(max(series.Time(time.Now()), r.From)).To
		r.To = series.Shift(end, length(maxListLength, maxTimeBack))
	}
	if r.From == series.MinTime {
		r.From = series.Shift(end, -length(maxBucketsBack, maxTimeBack))
	}
	if s.scheme.Count(r) > maxPartitions {
		r = s.upTo(r, series.Shift(s.nearEnd(r), s.ahead(length(maxPartitions, 20*maxTimeBack))))
	}
	return r
}

// nearEnd returns the time at which a search of r begins.
func (s *search) nearEnd(r series.Range) int64 {
	if s.from == newestFirst {
		return r.To - 1
	}
	return r.From
}

// farEnd returns the time at which it ends.
func (s *search) farEnd(r series.Range) int64 {
	if s.from == newestFirst {
		return r.From
	}
	return r.To - 1
}

// ahead turns a length into a shift in the search's direction.
func (s *search) ahead(length time.Duration) time.Duration {
	if s.from == newestFirst {
		return -length
	}
	return length
}

// upTo returns the part of r from its near end to t, which is included.
func (s *search) upTo(r series.Range, t int64) series.Range {
	if s.from == newestFirst {
		return series.Range{From: max(r.From, t), To: r.To}
	}
	return series.Range{From: r.From, To: min(r.To, t+1)}
}

// steps returns the jobs of a search of r. The bucket at the near end mostly settles it, so that comes first and alone.
func (s *search) steps(r series.Range) ([]job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.buckets) == 0 {
		return []job{{within: r}}, nil
	}
	if s.plans[r] != nil {
		return s.plans[r], nil
	}
	periods, err := s.periods(r)
	var first []job
	if i := slices.IndexFunc(periods, func(p period) bool { return p.Contains(s.nearEnd(r)) }); i >= 0 {
		first, periods = s.lists(periods[i:i+1], r), slices.Concat(periods[:i], periods[i+1:])
	}
	rest := s.lists(periods, r)
	if s.from == newestFirst {
		slices.Reverse(rest)
	}
	s.plans[r] = append(first, rest...)
	return s.plans[r], err
}
