package table

import (
	"context"
	"iter"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// A reader runs the jobs of a mapping. Source and Rows are built on it.
type reader struct {
	// Filters narrow the series further. Set them before the first read.
	Filters []Filter

	*mapping
	client *cassandra.Client
	sizer  *cassandra.PageSizer
	chosen []*group // once they are known

	texts    *dictionary     // if the values are read as text
	wantsRow func(*Row) bool // if they are read as rows
}

func newReader(m *mapping, client *cassandra.Client) reader {
	return reader{mapping: m, client: client, sizer: cassandra.NewPageSizer(cassandra.FewRows)}
}

// pages runs one statement of a job.
func (r *reader) pages(ctx context.Context, j job, statement cassandra.Statement) iter.Seq2[page, error] {
	if slices.ContainsFunc(r.selected(), (*meta.Column).MayBeWide) {
		statement.Sizer = r.sizer
	}
	return func(yield func(page, error) bool) {
		for raw, err := range r.client.Pages(ctx, statement) {
			var p page
			if err == nil {
				p, err = r.decode(raw, j)
			}
			if err == nil && r.texts != nil {
				err = r.texts.reserve(ctx)
			}
			for _, n := range p.notes {
				n.report(ctx)
			}
			if !yield(p, err) || err != nil {
				return
			}
		}
	}
}

func (n *notes) report(ctx context.Context) {
	for _, text := range n.warnings {
		report.From(ctx).Warn(text)
	}
}

// progress is a page of a job, and how far the job has come with it.
type progress struct {
	page
	job   job
	shard []meta.Term
	// No later page has an older reading of these series, but for rows outside their bucket's own period.
	until int64
}

// cursor is one shard of a job that is being read.
type cursor struct {
	progress
	next func() (page, error, bool)
	done bool
}

// readJob reads a job's shards in step, always advancing those that are furthest behind.
func (r *reader) readJob(ctx context.Context, j job, emit func(progress) error) error {
	cursors := make([]*cursor, len(j.shards))
	for i, shard := range j.shards {
		statement := r.statement(j, shard, oldestFirst)
		statement.PageSize = r.pageSize(len(j.shards))
		next, stop := iter.Pull2(r.pages(ctx, j, statement))
		defer stop()
		cursors[i] = &cursor{progress: progress{job: j, shard: shard, until: series.MinTime}, next: next}
	}
	for until := series.MinTime; len(cursors) > 0; {
		behind := slice.Filter(cursors, func(c *cursor) bool { return c.until == until })
		err := fault.Each(ctx, 4, behind, func(_ context.Context, _ int, c *cursor) (err error) {
			var more bool
			c.page, err, more = c.next()
			if c.done = !more; c.hasRows {
				c.until = r.completeUntil(j, c.page)
			}
			return err
		})
		if err != nil {
			return cassandra.Explain(err)
		}
		for _, c := range slice.Filter(behind, func(c *cursor) bool { return c.hasRows || len(c.notes) > 0 }) {
			p := c.progress
			if len(j.shards) > 1 {
				p.until = until // the others of this round are still to come
			}
			if err := emit(p); err != nil {
				return err
			}
		}
		cursors, until = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.done }), series.MaxTime
		for _, c := range cursors {
			until = min(until, c.until)
		}
	}
	return nil
}

// ascends reports whether a job gives each series of a partition oldest first.
func (m *mapping) ascends(j job) bool { return m.ordered && (!m.descending || m.canOrder(j)) }

// completeUntil returns the time before which a shard has no more to give, once it has given this page.
func (m *mapping) completeUntil(j job, p page) int64 {
	switch {
	case m.ascends(j) && len(j.shards) == 1:
		return series.MaxTime
	case m.ascends(j) && m.timeOrdered():
		return p.last
	case len(j.periods) > 0:
		return max(j.within.From, j.periods[p.period].takes.From)
	}
	return j.within.From
}
