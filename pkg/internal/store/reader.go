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

// reader serves one read from three layers. Summaries cover what they can,
// packs cover what they can of the rest, and rows fill what is left.
type reader struct {
	layout    *shared
	datapoint *Datapoint
	days      days // with their marks, which were read before any blob
	sink      series.Sink
}

func (l *shared) read(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) error {
	directory, err := l.readDays(ctx, d, r)
	if err != nil {
		return err
	}
	if len(directory) == 0 {
		report.From(ctx).Show(l.selectDays(d, "day", r))
		return nil
	}
	reader := &reader{l, d, directory, to.Sink}
	if !l.atQuorum() {
		return reader.readRows(ctx, r)
	}
	if to.Summaries != nil {
		return reader.readSummaries(ctx, r, to.Summaries)
	}
	return reader.readPacks(ctx, r)
}

func (r *reader) readRows(ctx context.Context, span series.Range) error {
	touched := r.days.within(span)
	if len(touched) == 0 {
		return nil
	}
	r.layout.chores.wanted(r.datapoint, touched)
	return r.layout.rows(r.datapoint).read(ctx, touched.buckets(r.datapoint.bucketOf), span, r.sink)
}

func (r *reader) readPacks(ctx context.Context, span series.Range) error {
	var d pack.Decoder
	var readings series.Batch
	return r.overlay(ctx, span, layer{
		table: packsTable, bucketOf: r.datapoint.bucketOf, days: r.days.within(span), daysPerRead: packDaysPerRead,
		decode: func(blob []byte) (header pack.Header, whole bool) {
			header, readings, whole = d.Readings(blob)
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
	suitable := slices.DeleteFunc(slices.Clone(r.days), func(day day) bool { return !suits(day.Range) })
	var d pack.Decoder
	var hours []series.Summary
	found := map[int64]bool{}
	err := r.overlay(ctx, span, layer{
		table: summariesTable, bucketOf: bucket.MonthKey, days: suitable, daysPerRead: summaryDaysPerRead,
		decode: func(blob []byte) (header pack.Header, whole bool) {
			header, hours, whole = d.Summaries(blob)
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
		r.layout.chores.wanted(r.datapoint, slices.DeleteFunc(suitable, func(day day) bool { return found[day.From] }))
	}
	return err
}

// layer is one kind of blob, and what lies beneath it.
type layer struct {
	table       string
	bucketOf    func(t int64) int
	days        days // whose blobs to ask for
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
	err := cassandra.ReadInOrder(ctx, r.layout.client, r.selectBlobs(l), r.fetchBlobs, func(blob []byte) error {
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
	return len(day) == 1 && day[0].marks != 0 && uint64(day[0].marks) == header.Version
}

// selectBlobs returns the statements that read the blobs of those days that are over.
func (r *reader) selectBlobs(l layer) []cassandra.Statement {
	cql := "SELECT data FROM " + r.layout.keyspace.Qualify(l.table) + " WHERE datapoint = ? AND bucket IN ? AND start >= ? AND start < ?"
	var statements []cassandra.Statement
	for some := range slices.Chunk(l.days.within(finishedBy(time.Now())), l.daysPerRead) {
		from, to := some.span().Millis()
		statements = append(statements, cassandra.Statement{
			CQL: cql, Args: []any{r.datapoint.Name, some.buckets(l.bucketOf), cassandra.Millis(from), cassandra.Millis(to)},
			PageSize: l.daysPerRead + 1, Derived: true, Tentative: true,
		})
	}
	return statements
}

func (r *reader) fetchBlobs(ctx context.Context, s cassandra.Statement, emit func([]byte) error) error {
	var blob cassandra.Raw
	return r.layout.client.Each(ctx, s, func() error { return emit(blob) }, &blob)
}
