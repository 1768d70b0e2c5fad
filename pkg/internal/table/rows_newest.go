package table

import (
	"bytes"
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
	// One row more shows that the page has gone far enough.
	goal := &newest{limit: limit, reads: readSizes{page: min(limit+1, r.pageSize(1))}}
	if r.Search != "" || len(r.Filters)+len(r.filters) > 0 {
		goal.reads.page = max(goal.reads.page, r.pageSize(4))
	}
	reached, err := r.searchBack(ctx, groups, within, maxRowsInAll, func(int) *newest { return goal })
	if err != nil {
		return nil, err
	}
	goal.trim(ctx)
	from := slices.Max(reached)
	if from > goal.wanted(within).From {
		report.From(ctx).Warn(fmt.Sprintf("Table %s was searched back to %s. To search older rows, end the time range there.", r.Name, meta.Spell(from)))
		return slice.Filter(goal.rows, func(row Row) bool { return row.Time >= from }), nil
	}
	if !goal.hasRows {
		return nil, r.hintAtBuckets(ctx, within)
	}
	return goal.rows, nil
}

// NewestBy returns, for each value of a label, the newest row of a range that is wanted. It reports false if
// it finds none, or if only Each can tell: when statements do not fix the label, or rows are not in time order.
// Calls to wanted may overlap.
func (r *Rows) NewestBy(ctx context.Context, within series.Range, label string, wanted func(Row) bool) ([]Row, bool, error) {
	isFixed := slices.ContainsFunc(r.fixed, func(c choice) bool { return label == c.Name || label == c.Name+nameSuffix && r.names[c.Name] != nil })
	if within = within.Intersect(series.Always); within.Empty() || !isFixed || !slices.Contains(r.Labels(), label) || !r.timeOrdered() {
		return nil, false, nil
	}
	groups, err := r.prepare(ctx)
	if err != nil || len(groups) == 0 {
		return nil, false, err
	}
	passes := r.wantsRow
	r.wantsRow = func(row *Row) bool { return passes(row) && wanted(*row) }
	goals := slice.Map(groups, func(*group) *newest { return &newest{limit: 1, reads: readSizes{likely: 2, page: r.pageSize(4)}} })
	reached, err := r.searchBack(ctx, groups, within, maxRowsEach, func(i int) *newest { return goals[i] })
	if err != nil {
		return nil, false, err
	}
	var found []Row
	for i, goal := range goals {
		if reached[i] > goal.wanted(within).From {
			return nil, false, nil
		}
		found = append(found, goal.rows...)
	}
	slices.SortStableFunc(found, newestRowFirst)
	return slice.Distinct(found, func(row Row) string { return row.Labels[label] }), len(found) > 0, nil
}

// searchBack searches each group for its goal, and returns the time back to which each was searched.
func (r *Rows) searchBack(ctx context.Context, groups []*group, within series.Range, rowsEach int, goalOf func(group int) *newest) ([]int64, error) {
	search, reached := r.newSearch(newestFirst, len(groups), rowsEach), make([]int64, len(groups))
	err := fault.Each(ctx, searchesAtOnce, groups, func(ctx context.Context, i int, g *group) error {
		w, err := search.walk(ctx, g, within, false, goalOf(i))
		if err == nil {
			reached[i] = w.searched.From
		}
		return err
	})
	return reached, cassandra.Explain(err)
}

// newest is the goal of finding the newest rows of one group, or of several together.
type newest struct {
	limit int
	reads readSizes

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

// detach copies a row's values, so that it does not hold on to the page that it came in.
func (r *Row) detach() {
	r.Cells = slice.Map(r.Cells, func(c Cell) Cell { return Cell{c.Type, bytes.Clone(c.Value)} })
}

// size returns about how many bytes a detached row takes.
func (r *Row) size() int {
	size := 128
	for _, c := range r.Cells {
		size += 48 + len(c.Value)
	}
	return size
}

// newestRowFirst orders rows of one time by their labels, so that an answer does not depend on which partition answered first.
func newestRowFirst(a, b Row) int {
	if a.Time != b.Time {
		return cmp.Compare(b.Time, a.Time)
	}
	return cmp.Compare(series.Key(a.Labels), series.Key(b.Labels))
}

// trim sorts the rows, and keeps the newest.
func (n *newest) trim(ctx context.Context) {
	slices.SortStableFunc(n.rows, newestRowFirst)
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

func (n *newest) sizes() readSizes { return n.reads }
