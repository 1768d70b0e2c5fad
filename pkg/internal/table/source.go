package table

import (
	"context"
	"iter"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const (
	cellsPerPage = 20_000
	minPageSize  = 200
)

// Source is a mapped table. It implements series.Source.
type Source struct {
	*mapping
	client *cassandra.Client
	scope  cassandra.Scope
}

// Open checks spec against the table as it is now.
func Open(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec Spec) (*Source, error) {
	l, err := describe(ctx, client, scope, spec.Keyspace, spec.Name)
	if err != nil {
		return nil, err
	}
	m, err := newMapping(l, spec)
	if err != nil {
		return nil, err
	}
	return &Source{m, client, scope}, m.checkSeries()
}

// progress is a page of a job, and how far the job has come with it.
type progress struct {
	chunk
	job     job
	strand  []term
	settled int64 // no later page of the job has an older reading of these series
}

// Read implements series.Source.
func (s *Source) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	jobs, err := s.plan(r.Intersect(series.Always))
	if err != nil || len(jobs) == 0 {
		return err
	}
	if s.scan {
		report.From(ctx).Plan("allowScan: the whole table is read")
	}
	out := &sorter{mapping: s.mapping, open: open}
	var current *group
	var witness progress
	err = cassandra.ReadInOrder(ctx, s.client, jobs, s.readJob, func(p progress) error {
		if p.job.group != current {
			if err := out.finish(); err != nil {
				return err
			}
			current = p.job.group
		}
		if p.hasRows && !witness.hasRows {
			witness = p
		}
		return out.add(p.runs, p.settled)
	})
	if err != nil {
		return err
	}
	if err := s.checkBuckets(ctx, witness); err != nil {
		return err
	}
	return out.finish()
}

// chunks runs one statement of a job.
func (s *Source) chunks(ctx context.Context, j job, statement cassandra.Statement) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		for page, err := range s.client.Pages(ctx, statement) {
			var c chunk
			if err == nil {
				c, err = s.decode(page, j, report.From(ctx))
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

func (m *mapping) pageSize(strands int) int {
	return max(cellsPerPage/len(m.selected())/strands, minPageSize)
}

// cursor is one strand of a job that is being read.
type cursor struct {
	progress
	next func() (chunk, error, bool)
	done bool
}

// readJob reads a job's strands in step, always advancing those that are furthest behind.
func (s *Source) readJob(ctx context.Context, j job, emit func(progress) error) error {
	cursors := make([]*cursor, len(j.strands))
	for i, strand := range j.strands {
		statement := s.statement(j, strand, oldestFirst)
		statement.PageSize = s.pageSize(len(j.strands))
		next, stop := iter.Pull2(s.chunks(ctx, j, statement))
		defer stop()
		cursors[i] = &cursor{progress: progress{job: j, strand: strand, settled: series.MinTime}, next: next}
	}
	for settled := series.MinTime; len(cursors) > 0; {
		behind := keep(cursors, func(c *cursor) bool { return c.settled == settled })
		err := fault.Each(ctx, 4, behind, func(_ context.Context, _ int, c *cursor) (err error) {
			var more bool
			c.chunk, err, more = c.next()
			if c.done = !more; c.hasRows {
				c.settled = s.settledAt(j, c.last)
			}
			return err
		})
		if err != nil {
			return cassandra.Explain(err)
		}
		for _, c := range keep(behind, func(c *cursor) bool { return c.hasRows }) {
			page := c.progress
			if len(j.strands) > 1 {
				page.settled = settled // the others of this round are still to come
			}
			if err := emit(page); err != nil {
				return err
			}
		}
		cursors, settled = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.done }), series.MaxTime
		for _, c := range cursors {
			settled = min(settled, c.settled)
		}
	}
	return nil
}

// settledAt returns the time before which a strand has no more to give, once it has given a row of time t.
func (m *mapping) settledAt(j job, t int64) int64 {
	ascending := m.ordered && (!m.descending || m.canOrder(j))
	switch {
	case ascending && len(j.strands) == 1:
		return series.MaxTime
	case ascending && m.timeOrdered():
		return t
	case len(j.slots) > 1:
		return j.slotAt(t).From
	}
	return j.within.From
}
