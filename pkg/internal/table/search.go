package table

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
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
	// pageSizes returns how many rows are likely to do, or 0, and how many to ask for at a time otherwise.
	pageSizes() (likely, otherwise int)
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

// A walk is one group's part in a search.
type walk struct {
	*search
	goal                     goal
	within                   series.Range
	searched                 series.Range // what lies beyond it may not be the nearest
	gaveUp                   bool         // for lack of allowance
	usedRows, usedPartitions int
}

// walk searches one group.
func (s *search) walk(ctx context.Context, g *group, r series.Range, withTTL bool, goal goal) (*walk, error) {
	w := &walk{search: s, goal: goal, within: s.reachable(r)}
	w.searched = w.within
	steps, err := s.steps(w.within)
	if err != nil {
		return nil, err
	}
	wanted := goal.wanted(w.within)
	for _, list := range steps {
		list.group, list.withTTL = g, withTTL
		list, needed := list.narrowed(wanted)
		if !needed {
			continue
		}
		if err := w.readList(ctx, list); err != nil || w.gaveUp {
			return w, err
		}
		wanted = goal.wanted(w.within)
	}
	return w, nil
}

// giveUpAt ends the walk, which has seen all from its near end to t.
func (w *walk) giveUpAt(t int64) { w.gaveUp, w.searched = true, w.upTo(w.searched, t) }

// giveUpBefore ends the walk short of a bucket.
func (w *walk) giveUpBefore(p period) {
	w.giveUpAt(series.Shift(w.nearEnd(p.Range), w.ahead(-1)))
}

// readList passes over a list of empty buckets with one statement.
func (w *walk) readList(ctx context.Context, list job) error {
	singly := list.singly(w.from)
	if len(list.periods) > 0 && !w.partitions.spend(&w.usedPartitions, len(list.periods)*len(list.shards)) && w.usedPartitions > len(list.shards) {
		w.giveUpBefore(singly[0].periods[0])
		return nil
	}
	if len(singly) > 1 {
		if occupied, err := w.occupied(ctx, list); err != nil || !occupied {
			return err
		}
	}
	for _, j := range singly {
		if len(j.periods) > 0 && !w.rows.spend(&w.usedRows, 0) && overlaps(j.within, w.goal.wanted(w.within)) {
			w.giveUpBefore(j.periods[0])
		}
		if w.gaveUp {
			return nil
		}
		for _, shard := range j.shards {
			if err := w.readPartition(ctx, j, shard); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) occupied(ctx context.Context, j job) (bool, error) {
	for _, shard := range j.shards {
		statement := meta.Limited(w.Select(w.buckets[0].Quoted(), w.restrict(j, shard)), 1)
		if found, err := w.client.First(ctx, statement, nil); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// readPartition tries the rows that are likely to do before it reads whole pages.
func (w *walk) readPartition(ctx context.Context, j job, shard []meta.Term) error {
	likely, pageSize := w.goal.pageSizes()
	for _, limit := range []int{likely, -1} {
		j, needed := j.narrowed(w.goal.wanted(w.within))
		if !needed || limit == 0 || limit > 0 && !w.timeOrdered() {
			continue
		}
		statement := w.statement(j, shard, w.from)
		if statement.PageSize = pageSize; limit > 0 {
			statement = meta.Limited(statement, limit)
		}
		read := 0
		for p, err := range w.pages(ctx, j, statement) {
			if err == nil {
				err = w.goal.take(ctx, j, p)
			}
			if err != nil {
				return err
			}
			read += p.size
			mayGoOn := w.rows.spend(&w.usedRows, p.size)
			switch {
			case !w.timeOrdered() || !p.hasRows:
			case w.goal.passed(p.last):
				return nil
			case !mayGoOn && p.size == pageSize:
				w.giveUpAt(p.last)
				return nil
			}
		}
		if read < limit {
			return nil
		}
	}
	return nil
}
