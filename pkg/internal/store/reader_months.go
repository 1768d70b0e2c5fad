package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const (
	// A read with less than this in finished months goes straight to the days.
	leastForMonthPacks = 7 * dayLength
	monthsPerPage      = 12
)

// read takes finished months from their packs, where they have one, and the rest day by day.
// A year of an hourly sensor is then 24 rows for Cassandra, and not 730.
func (l *shared) read(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) error {
	finished := r.Intersect(series.Range{From: series.MinTime, To: monthAt(series.Time(time.Now())).From})
	if !l.atQuorum() || series.Shift(finished.From, leastForMonthPacks) > finished.To {
		_, err := l.readByDay(ctx, d, r, to)
		return err
	}

	dense := map[int64]bool{}
	readUntil := func(t int64) error {
		if r.From >= t {
			return nil
		}
		days, err := l.readByDay(ctx, d, series.Range{From: r.From, To: t}, to)
		l.chores.wanted(d, slices.DeleteFunc(days.months(), func(month period) bool { return dense[month.From] }))
		return err
	}
	var months periods
	var marksRead bool
	decoder, release := borrowDecoder()
	defer release()
	s := l.onBlobs("SELECT data", monthPacks.table, d, monthPacksBucket, series.Range{From: monthAt(finished.From).From, To: finished.To})
	s.PageSize, s.Derived, s.Tentative = monthsPerPage+1, true, true
	err := l.fetchBlobs(ctx, s, func(blob []byte) (err error) {
		header, readings, whole := decoder.Readings(blob)
		if !whole {
			return nil
		}
		if dense[header.Span.From] = standsForDenseMonth(header); dense[header.Span.From] {
			return nil
		}
		if !marksRead {
			if months, err = l.readPeriods(ctx, l.selectPeriods(d, bucket.MonthKey, finished)); err != nil {
				return err
			}
			marksRead = true
			report.From(ctx).AddPartitions(1)
		}
		covered := header.Span.Intersect(r)
		if covered.Empty() || header.Version != months.marksAt(covered.From).digest {
			return nil
		}
		if err := readUntil(covered.From); err != nil {
			return err
		}
		r.From = covered.To
		report.From(ctx).AddPacks(1)
		return to.Add(readings.Within(covered))
	})
	if err != nil {
		return err
	}
	return readUntil(r.To)
}

// fetchBlobs emits the blobs that a statement selects. Without their table there are none, until a write restores it.
func (l *shared) fetchBlobs(ctx context.Context, s cassandra.Statement, emit func([]byte) error) error {
	var blob cassandra.Raw
	fetched := false
	err := l.client.Each(ctx, s, func() error {
		fetched = true
		return emit(blob)
	}, &blob)
	if !fetched && cassandra.IsMissing(err) {
		_, err = l.keyspace.State(ctx)
	}
	return err
}

var decoders = sync.Pool{New: func() any { return new(pack.Decoder) }}

// borrowDecoder spares a query of many datapoints a set of buffers for each.
func borrowDecoder() (decoder *pack.Decoder, release func()) {
	decoder = decoders.Get().(*pack.Decoder)
	return decoder, func() { decoders.Put(decoder) }
}
