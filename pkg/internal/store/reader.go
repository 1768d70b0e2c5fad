package store

import (
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// How many days' blobs one statement asks for, and so how many come in a page.
const (
	packDaysPerRead    = 32
	summaryDaysPerRead = 128
)

// reader serves the days of one read from three layers. Summaries cover what
// they can, packs cover what they can of the rest, and rows fill what is left.
type reader struct {
	layout    *shared
	datapoint *Datapoint
	days      periods
	sink      series.Sink
}

// readByDay feeds a reader the readings of r, and returns the days that it touches.
func (l *shared) readByDay(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) (periods, error) {
	days, err := l.readDays(ctx, d, r)
	reader := &reader{l, d, days, to.Sink}
	switch {
	case err != nil:
	case len(days) == 0:
		report.From(ctx).Show(l.selectPeriods(d, bucket.DayKey, r))
	case !l.atQuorum():
		err = reader.readRows(ctx, r)
	case to.Summaries != nil:
		err = reader.readSummaries(ctx, r, to.Summaries)
	default:
		err = reader.readPacks(ctx, r)
	}
	return days, err
}

func (r *reader) readRows(ctx context.Context, span series.Range) error {
	r.layout.tasks.wanted(r.datapoint, r.days.within(span))
	return r.layout.rows(r.datapoint).read(ctx, r.datapoint.stretches(r.days, span), r.sink)
}

func (r *reader) readPacks(ctx context.Context, span series.Range) error {
	decoder, release := borrowDecoder()
	defer release()
	var readings series.Batch
	return r.overlay(ctx, span, layer{
		blobPlace: r.datapoint.dayPacks(), days: r.days.within(span), daysPerRead: packDaysPerRead,
		decode: func(blob []byte) (header pack.Header, whole bool) {
			header, readings, whole = decoder.Readings(blob)
			return header, whole
		},
		fits:    func(pack.Header) bool { return true },
		deliver: func(covered series.Range) error { return r.sink.Add(readings.Within(covered)) },
		below:   r.readRows,
	})
}

// readSummaries takes whole days only. Single hours from packs would cost a
// round trip each, in a zone such as Asia/Kathmandu one for every day.
func (r *reader) readSummaries(ctx context.Context, span series.Range, sink series.SummarySink) error {
	suits := func(day series.Range) bool { return day.Intersect(span) == day && sink.Summarisable(day) }
	suitable := slices.DeleteFunc(slices.Clone(r.days), func(day period) bool { return !suits(day.Range) })
	decoder, release := borrowDecoder()
	defer release()
	var hours []series.Summary
	found := map[int64]bool{}
	err := r.overlay(ctx, span, layer{
		blobPlace: daySummaries, days: suitable, daysPerRead: summaryDaysPerRead,
		decode: func(blob []byte) (header pack.Header, whole bool) {
			header, hours, whole = decoder.Summaries(blob)
			return header, whole
		},
		fits: func(header pack.Header) bool {
			found[header.Span.From] = true
			return suits(header.Span) && sink.Accepts(hours)
		},
		deliver: func(series.Range) error {
			for i := range hours {
				sink.AddSummary(&hours[i])
			}
			return nil
		},
		below: r.readPacks,
	})
	if err == nil {
		r.layout.tasks.wanted(r.datapoint, slices.DeleteFunc(suitable, func(day period) bool { return found[day.From] }))
	}
	return err
}

// layer is one kind of blob, and what lies beneath it.
type layer struct {
	blobPlace
	days        periods // whose blobs to ask for
	daysPerRead int

	decode  func(blob []byte) (header pack.Header, whole bool)
	fits    func(pack.Header) bool           // whether the sink can use the decoded blob
	deliver func(covered series.Range) error // hands the sink the decoded blob
	below   func(context.Context, series.Range) error
}

// overlay reads span from a layer's blobs, in order. Where one is missing,
// damaged, of an unknown format or outdated, it reads from below.
func (r *reader) overlay(ctx context.Context, span series.Range, l layer) error {
	trace, partition := report.From(ctx), 0
	err := cassandra.InOrder(ctx, r.selectBlobs(l), r.layout.fetchBlobs, func(blob []byte) error {
		header, whole := l.decode(blob)
		covered := header.Span.Intersect(span)
		if !whole || covered.Empty() || !r.current(header) || !l.fits(header) {
			return nil
		}
		if err := r.fill(ctx, series.Range{From: span.From, To: covered.From}, l); err != nil {
			return err
		}
		span.From = covered.To
		trace.AddPacks(1)
		if key := l.bucketOf(covered.From); key != partition {
			partition = key
			trace.AddPartitions(1)
		}
		return l.deliver(covered)
	})
	if err != nil {
		return err
	}
	return r.fill(ctx, span, l)
}

func (r *reader) fill(ctx context.Context, gap series.Range, l layer) error {
	if len(r.days.within(gap)) == 0 {
		return nil
	}
	return l.below(ctx, gap)
}

// current reports whether nothing has changed in a blob's day since it was packed.
func (r *reader) current(header pack.Header) bool {
	day := r.days.within(header.Span)
	return len(day) == 1 && day[0].digest == header.Version
}

// selectBlobs returns the statements that read the blobs of those days that are over.
func (r *reader) selectBlobs(l layer) []cassandra.Statement {
	cql := "SELECT data FROM " + r.layout.keyspace.Qualify(l.table) + " WHERE datapoint = ? AND bucket IN ? AND start >= ? AND start < ?"
	finished := series.Range{From: series.MinTime, To: dayAt(series.Time(time.Now())).From}
	var statements []cassandra.Statement
	for some := range slices.Chunk(l.days.within(finished), l.daysPerRead) {
		from, to := some.span().Millis()
		statements = append(statements, cassandra.Statement{
			CQL: cql, Args: []any{r.datapoint.key, some.buckets(l.bucketOf), cassandra.Millis(from), cassandra.Millis(to)},
			PageSize: l.daysPerRead + 1, Derived: true, Tentative: true,
		})
	}
	return statements
}
