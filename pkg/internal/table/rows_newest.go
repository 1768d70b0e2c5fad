package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// Newest returns the newest rows of a range, newest first. It reads no further back than it must.
func (r *Rows) Newest(ctx context.Context, within series.Range, limit int) ([]Row, error) {
	within = within.Intersect(series.Always)
	groups, err := r.prepare(ctx)
	if err != nil || len(groups) == 0 || within.Empty() {
		return nil, err
	}
	search := r.newSearch(newestFirst, len(groups), maxRowsInAll)
	// One row more shows that the page has gone far enough.
	goal := &newest{limit: limit, pageSize: min(limit+1, r.pageSize(1))}
	if r.Search != "" || len(r.Filters)+len(r.filters) > 0 {
		goal.pageSize = max(goal.pageSize, r.pageSize(4))
	}
	searched := make([]series.Range, len(groups))
	err = fault.Each(ctx, searchesAtOnce, groups, func(ctx context.Context, i int, g *group) error {
		w, err := search.walk(ctx, g, within, false, goal)
		if err == nil {
			searched[i] = w.searched
		}
		return err
	})
	if err != nil {
		return nil, cassandra.Explain(err)
	}
	goal.trim(ctx)
	from := slices.MaxFunc(searched, func(a, b series.Range) int { return cmp.Compare(a.From, b.From) }).From
	if from > goal.wanted(within).From {
		report.From(ctx).Warn(fmt.Sprintf("Table %s was searched back to %s. To search older rows, end the time range there.", r.Name, meta.Spell(from)))
		return slice.Filter(goal.rows, func(row Row) bool { return row.Time >= from }), nil
	}
	if !goal.hasRows {
		return nil, r.hintAtBuckets(ctx, within)
	}
	return goal.rows, nil
}

// newest is the goal of finding the newest rows of all groups together.
type newest struct {
	limit, pageSize int

	mu      sync.Mutex
	rows    []Row
	full    bool
	oldest  int64 // of the rows that are kept, once there are enough
	hasRows bool  // in range, wanted or not
}

func (n *newest) take(ctx context.Context, _ job, p page) error {
	size := 0
	for i := range p.rows {
		p.rows[i].detach()
		size += p.rows[i].size()
	}
	if err := budget.Reserve(ctx, size); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.rows, n.hasRows = append(n.rows, p.rows...), n.hasRows || p.hasRows; len(p.rows) > 0 && len(n.rows) >= n.limit {
		n.trim(ctx)
	}
	return nil
}

// trim sorts the rows, and keeps the newest. Those of one time are ordered by their
// labels, so that the answer does not depend on which partition answered first.
func (n *newest) trim(ctx context.Context) {
	slices.SortStableFunc(n.rows, func(a, b Row) int {
		if a.Time != b.Time {
			return cmp.Compare(b.Time, a.Time)
		}
		return cmp.Compare(series.Key(a.Labels), series.Key(b.Labels))
	})
	if len(n.rows) < n.limit {
		return
	}
	freed := 0
	for i := range n.rows[n.limit:] {
		freed += n.rows[n.limit+i].size()
	}
	budget.Release(ctx, freed)
	n.rows, n.full, n.oldest = slices.Delete(n.rows, n.limit, len(n.rows)), true, n.rows[n.limit-1].Time
}

func (n *newest) wanted(r series.Range) series.Range {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.full {
		r.From = max(r.From, n.oldest)
	}
	return r
}

func (n *newest) passed(t int64) bool { return t < n.wanted(series.Always).From }

func (n *newest) sizes() readSizes { return readSizes{page: n.pageSize} }
