package table

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

// A span is a stretch of one group's time that is read in one way: from the
// table, from the table and into the cache, or from the cache.
type span struct {
	*group
	within series.Range
	fills  []*dayLoad // its days, if this query reads them for the cache
	kept   []*dayLoad // its days, if they are in the cache or another query is reading them
}

// A rangeRead is one call of Read.
type rangeRead struct {
	*Source
	within series.Range
	open   func(series.Labels) (series.Reader, error)
	shards int

	group   *group
	readers map[seriesID]series.Reader // of that group
	hasRows bool
	checked bool
	misfit  notes // what checkBuckets found

	unpacker
	hour series.Summary
}

// readerOf returns where one series of a group goes. Groups come one after the other.
func (r *rangeRead) readerOf(g *group, id seriesID, columns series.Labels) (series.Reader, error) {
	if r.hasRows = true; g != r.group {
		r.group, r.readers = g, map[seriesID]series.Reader{}
	}
	to, opened := r.readers[id]
	if opened {
		return to, nil
	}
	var err error
	to.Sink = series.SinkFunc(func(series.Batch) error { return nil })
	if labels, passes := r.labelsOf(columns, id.field); passes {
		to, err = r.open(labels)
	}
	r.readers[id] = to
	return to, err
}

// deliver hands on those of a series' readings that were asked for.
func (r *rangeRead) deliver(g *group, id seriesID, columns series.Labels, b series.Batch) error {
	if b = b.Within(r.within); b.Len() == 0 {
		return nil
	}
	to, err := r.readerOf(g, id, columns)
	if err != nil {
		return err
	}
	return to.Add(b)
}

func (r *rangeRead) jobsOf(spans []span) ([]job, error) {
	type planKey struct {
		series.Range
		fills bool
	}
	var jobs []job
	plans := map[planKey][]job{} // groups mostly have the same spans
	for i, s := range spans {
		key := planKey{s.within, s.fills != nil}
		var err error
		switch {
		case s.kept != nil:
			continue
		case plans[key] != nil:
		case key.fills:
			plans[key], err = r.planFill(s.within)
		default:
			plans[key], err = r.plan(s.within, r.shards)
		}
		if err != nil {
			return nil, err
		}
		for _, j := range plans[key] {
			j.group, j.span = s.group, i
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// readSpans hands on the spans in turn, while the jobs of later ones are read ahead.
func (r *rangeRead) readSpans(ctx context.Context, spans []span) error {
	jobs, err := r.jobsOf(spans)
	if err != nil {
		return err
	}
	next, current := 0, r.begin(spans[0])
	finishUpTo := func(end int) error {
		for next < end {
			if err := current.finish(ctx); err != nil {
				return err
			}
			spans[next] = span{} // so that its days can leave the memory
			if next++; next < len(spans) {
				current = r.begin(spans[next])
			}
		}
		return nil
	}
	err = cassandra.InOrder(ctx, jobs, r.readJob, func(p progress) error {
		if err := finishUpTo(p.job.span); err != nil {
			return err
		}
		if p.hasRows && !r.checked {
			r.checked = true
			if err := r.checkBuckets(ctx, p, &r.misfit); err != nil {
				return err
			}
			r.misfit.report(ctx)
		}
		return current.add(ctx, p)
	})
	if err != nil {
		return err
	}
	return finishUpTo(len(spans))
}

// A spanRead is the span of a rangeRead that is being handed on.
type spanRead struct {
	read   *rangeRead
	span   span
	sorter *sorter
	filler *filler // if the span fills the cache
}

func (r *rangeRead) begin(s span) *spanRead {
	current := &spanRead{read: r, span: s}
	current.sorter = &sorter{mapping: r.mapping, open: current.sink, merges: len(s.shards) > 1, byID: map[seriesID]*queue{}}
	if s.fills != nil {
		current.filler = newFiller(r.view, s.fills)
	}
	return current
}

// sink takes one series' sorted readings. A span that fills the cache has whole days, which may be more than was asked for.
func (s *spanRead) sink(from *run, field int) series.Sink {
	id, columns := seriesID{from.id, field}, from.columns
	return series.SinkFunc(func(b series.Batch) error {
		if s.filler != nil {
			s.filler.add(id, columns, b)
		}
		return s.read.deliver(s.span.group, id, columns, b)
	})
}

func (s *spanRead) add(ctx context.Context, p progress) error {
	if s.filler == nil {
		return s.sorter.add(ctx, p)
	}
	if s.filler.hasDayBefore(p.job.rest) {
		if err := s.sorter.releaseBefore(p.job.rest); err != nil {
			return err
		}
		s.filler.keepBefore(p.job.rest, &s.read.misfit)
	}
	if err := s.sorter.add(ctx, p); err != nil {
		return err
	}
	return s.filler.note(ctx, p.notes)
}

func (s *spanRead) finish(ctx context.Context) error {
	if s.span.kept != nil {
		return s.read.readKept(ctx, s.span)
	}
	if err := s.sorter.finish(ctx); err != nil || s.filler == nil {
		return err
	}
	s.filler.finish(ctx, &s.read.misfit)
	return nil
}
