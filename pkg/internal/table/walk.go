package table

import (
	"context"

	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
)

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

// readList reads bucket by bucket, unless one statement shows that there is next to nothing in them.
func (w *walk) readList(ctx context.Context, list job) error {
	singly := list.singly(w.from)
	if len(list.periods) > 0 && !w.partitions.spend(&w.usedPartitions, len(list.periods)*len(list.shards)) && w.usedPartitions > len(list.shards) {
		w.giveUpBefore(singly[0].periods[0])
		return nil
	}
	if len(singly) > 1 {
		if finished, err := w.readSparse(ctx, list); err != nil || finished {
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

// readSparse takes the rows of a list if they are no more than the goal would read anyway, and reports whether they were.
func (w *walk) readSparse(ctx context.Context, list job) (finished bool, err error) {
	limit := w.goal.sizes().sparse + 1
	var pages []page
	for _, shard := range list.shards {
		read := 0
		for p, err := range w.pages(ctx, list, meta.Limited(w.statement(list, shard, w.from), limit)) {
			if read += p.size; err != nil || read == limit {
				return false, err
			}
			pages = append(pages, p)
		}
	}
	for _, p := range pages {
		w.rows.spend(&w.usedRows, p.size)
		if err := w.goal.take(ctx, list, p); err != nil {
			return false, err
		}
	}
	return true, nil
}

// readPartition tries the rows that are likely to do before it reads whole pages.
func (w *walk) readPartition(ctx context.Context, j job, shard []meta.Term) error {
	sizes := w.goal.sizes()
	for _, limit := range []int{sizes.likely, -1} {
		j, needed := j.narrowed(w.goal.wanted(w.within))
		if !needed || limit == 0 || limit > 0 && !w.timeOrdered() {
			continue
		}
		statement := w.statement(j, shard, w.from)
		if statement.PageSize = sizes.page; limit > 0 {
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
			case !mayGoOn && p.more:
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
