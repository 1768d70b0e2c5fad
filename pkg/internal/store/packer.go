package store

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/series"
)

const (
	packsSideBySide = 4 // on request
	// A request to pack waits this long in all for others' marks to close.
	closeWait = 8 * linger
	// All of a datapoint's month packs share this partition.
	monthPacksBucket = 0
)

// blobPlace is where one kind of blob lies.
type blobPlace struct {
	table    string
	bucketOf func(t int64) int
}

var (
	monthPacks   = blobPlace{packsTable, func(int64) int { return monthPacksBucket }}
	daySummaries = blobPlace{summariesTable, bucket.MonthKey}
)

func (d *Datapoint) dayPacks() blobPlace { return blobPlace{packsTable, d.bucketOf} }

func (d *Datapoint) blobPlaces(p period) []blobPlace {
	if p.isMonth() {
		return []blobPlace{monthPacks}
	}
	return []blobPlace{d.dayPacks(), daySummaries}
}

// onBlobs returns a statement on the blobs of one partition that start in span.
func (l *shared) onBlobs(verb, table string, d *Datapoint, bucket any, span series.Range) cassandra.Statement {
	from, to := span.Millis()
	return cassandra.Bind(verb+" FROM "+l.keyspace.Qualify(table)+" WHERE datapoint = ? AND bucket = ? AND start >= ? AND start < ?",
		d.key, bucket, cassandra.Millis(from), cassandra.Millis(to))
}

// canPack reports whether a period is over, and nothing of it has expired.
func (d *Datapoint) canPack(p period) bool {
	return p.To <= series.Time(time.Now()) && p.From >= d.retained().From
}

// packAll rebuilds all that is derived from a datapoint's rows, and returns the number of days packed.
func (l *shared) packAll(ctx context.Context, d *Datapoint) (int, error) {
	if !l.atQuorum() {
		return 0, fault.Conflict.Errorf("packs need a quorum, and this data source's consistency is %s", l.client.Consistency())
	}
	if err := l.ensureAfresh(ctx); err != nil {
		return 0, err
	}
	if err := l.resetZeroRow(ctx, d, overByNow()); err != nil {
		return 0, err
	}
	l.closeMarks(ctx, 0, d.key)
	days, err := l.readDays(ctx, d, d.retained())
	if err != nil {
		return 0, err
	}
	var packed atomic.Int64
	giveUp := time.Now().Add(closeWait)
	err = fault.Each(ctx, packsSideBySide, append(days.months(), days...), func(ctx context.Context, _ int, p period) error {
		if !d.canPack(p) {
			return nil
		}
		err := l.pack(ctx, d, p)
		for ; errors.Is(err, errChanging) && time.Now().Before(giveUp); err = l.pack(ctx, d, p) {
			time.Sleep(linger / 10)
		}
		switch {
		case errors.Is(err, errChanging):
			l.tasks.wanted(d, periods{p})
			return nil
		case err == nil && !p.isMonth():
			packed.Add(1)
		}
		return err
	})
	return int(packed.Load()), err
}

var errChanging = errors.New("the rows are being changed")

// pack rebuilds the blobs of one day or month. It reads the marks before the rows,
// so a change that it misses leaves its blobs outdated, and unused.
func (l *shared) pack(ctx context.Context, d *Datapoint, p period) (err error) {
	// A write is acknowledged by its own data centre alone, and its mark could reach ours before its rows.
	ctx = cassandra.InEveryDatacenter(ctx)
	if p.marks, err = l.readMarks(ctx, d, p); err != nil {
		return err
	}
	if p.lastOpen.openAt(time.Now()) {
		return errChanging
	}
	work := &packing{layout: l, datapoint: d, period: p, stamp: cassandra.NextStamp(), from: p.From, life: math.MaxInt32}
	if p.isMonth() {
		err = work.month(ctx)
	} else {
		err = work.day(ctx)
	}
	if err != nil {
		return err
	}

	// A delete that overtook us must not leave its readings behind in our blobs.
	if now, err := l.readMarks(ctx, d, p); err != nil || now == p.marks {
		return err
	}
	if err := send(ctx, l.client, work.stamp, l.deleteBlobs(d, periods{p})); err != nil {
		return err
	}
	return errChanging
}

// isPacked reports whether a period has all its blobs, as it does when another server came to it first.
func (l *shared) isPacked(ctx context.Context, d *Datapoint, p period) (bool, error) {
	marks, err := l.readMarks(ctx, d, p)
	if err != nil {
		return false, err
	}
	var decoder pack.Decoder
	for _, place := range d.blobPlaces(p) {
		covered := p.From
		var blob cassandra.Raw
		err := l.client.Each(ctx, l.onBlobs("SELECT data", place.table, d, place.bucketOf(p.From), p.Range), func() error {
			var header pack.Header
			var whole bool
			if place.table == summariesTable {
				header, _, whole = decoder.Summaries(blob)
			} else {
				header, _, whole = decoder.Readings(blob)
			}
			switch {
			case whole && standsForDenseMonth(header):
				covered = p.To
			case whole && header.Version == marks.digest && header.Span.From == covered:
				covered = header.Span.To
			}
			return nil
		}, &blob)
		if err != nil || covered < p.To {
			return false, err
		}
	}
	return true, nil
}
