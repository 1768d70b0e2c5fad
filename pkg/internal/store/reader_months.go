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
	if !l.atQuorum() || series.Shift(finished.From, leastForMonthPacks) > finished.To || l.knownDense(d, finished) {
		_, err := l.readByDay(ctx, d, r, to)
		return err
	}

	m := &monthReader{shared: l, datapoint: d, to: to, finished: finished, rest: r, dense: map[int64]bool{}}
	decoder, release := borrowDecoder()
	defer release()
	s := l.onBlobs("SELECT data", monthPacks.table, d, monthPacksBucket, series.Range{From: monthAt(finished.From).From, To: finished.To})
	s.PageSize, s.Derived, s.Tentative = monthsPerPage+1, true, true
	err := l.fetchBlobs(ctx, s, func(blob []byte) error {
		if header, readings, whole := decoder.Readings(blob); whole {
			return m.take(ctx, header, readings)
		}
		return nil
	})
	if err == nil {
		err = m.readDaysUntil(ctx, r.To)
	}
	if err == nil && len(m.dense) > 0 && !m.sparse {
		l.dense.Store(d.key, finished)
	}
	return err
}

// knownDense reports whether an earlier read found every month of r too dense for a pack, which saves asking again.
func (l *shared) knownDense(d *Datapoint, r series.Range) bool {
	known, found := l.dense.Load(d.key)
	return found && r.Intersect(known.(series.Range)) == r
}

// monthReader is one read that takes month packs as they come.
type monthReader struct {
	*shared
	datapoint      *Datapoint
	to             series.Reader
	finished, rest series.Range // the part of the range in finished months, and the part that is still to read

	months    periods // read with the first pack that needs them
	marksRead bool
	dense     map[int64]bool // by the month's start
	sparse    bool           // a finished month has a pack, or may get one
}

// take hands on a month's pack if it is current, after all that comes before it.
func (m *monthReader) take(ctx context.Context, header pack.Header, readings series.Batch) (err error) {
	if standsForDenseMonth(header) {
		m.dense[header.Span.From] = true
		return nil
	}
	if m.sparse = true; !m.marksRead {
		if m.months, err = m.readPeriods(ctx, m.selectPeriods(m.datapoint, bucket.MonthKey, m.finished)); err != nil {
			return err
		}
		m.marksRead = true
		report.From(ctx).AddPartitions(1)
	}
	covered := header.Span.Intersect(m.rest)
	if covered.Empty() || header.Version != m.months.marksAt(covered.From).digest {
		return nil
	}
	if err := m.readDaysUntil(ctx, covered.From); err != nil {
		return err
	}
	m.rest.From = covered.To
	report.From(ctx).AddPacks(1)
	return m.to.Add(readings.Within(covered))
}

// readDaysUntil reads the rest up to t day by day, and tells the packer of the months that lack a pack.
func (m *monthReader) readDaysUntil(ctx context.Context, t int64) error {
	if m.rest.From >= t {
		return nil
	}
	days, err := m.readByDay(ctx, m.datapoint, series.Range{From: m.rest.From, To: t}, m.to)
	unpacked := slices.DeleteFunc(days.months().within(m.finished), func(month period) bool { return m.dense[month.From] })
	m.sparse = m.sparse || len(unpacked) > 0
	m.tasks.wanted(m.datapoint, unpacked)
	return err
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
