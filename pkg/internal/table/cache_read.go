package table

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// readKept hands on a span's days from the cache. Those that another query failed to read come from the table.
func (r *rangeRead) readKept(ctx context.Context, s span) error {
	missed := series.Range{From: s.within.From, To: s.within.From}
	readMissed := func() error {
		if !overlaps(missed, r.within) {
			return nil
		}
		return r.readSpans(ctx, []span{{group: s.group, within: missed.Intersect(r.within)}})
	}
	for i, f := range s.kept {
		e, err := f.wait(ctx)
		if err != nil {
			return err
		}
		if s.kept[i] = nil; e == nil {
			missed.To = f.key.within.To
			continue
		}
		if err := readMissed(); err != nil {
			return err
		}
		missed = series.Range{From: f.key.within.To, To: f.key.within.To}
		if err := r.readDay(ctx, s.group, f.key.within, e); err != nil {
			return err
		}
	}
	return readMissed()
}

func (r *rangeRead) readDay(ctx context.Context, g *group, span series.Range, e *entry) error {
	e.report(ctx, "Days")
	report.From(ctx).AddPacks(len(e.series))
	for _, s := range e.series {
		if span.Intersect(r.within) == span && len(s.hours) > 0 {
			to, err := r.readerOf(g, s.id, s.columns)
			if err != nil {
				return err
			}
			if to.Summaries != nil && to.Summaries.Summarisable(span) && to.Summaries.Accepts(s.hours) {
				for _, hour := range s.hours {
					r.hour = hour // a copy, since other queries share the entry
					to.Summaries.AddSummary(&r.hour)
				}
				continue
			}
		}
		if err := r.unpack(e, s, r.texts, func(b series.Batch) error { return r.deliver(g, s.id, s.columns, b) }); err != nil {
			return err
		}
	}
	if r.texts != nil {
		return r.texts.reserve(ctx)
	}
	return cassandra.Explain(ctx.Err())
}
