package store

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/series"
)

const (
	packsSideBySide = 2
	// A blob expires this many seconds before the first of its rows, whatever time packing took.
	expiryMargin = 600
)

// finishedBy returns the days that are over at now.
func finishedBy(now time.Time) series.Range {
	return series.Range{From: series.MinTime, To: dayAt(series.Time(now)).From}
}

// packable returns the days that are over, and of which nothing has expired.
func (d *Datapoint) packable() series.Range {
	r := finishedBy(time.Now())
	if d.Retention != 0 {
		r.From = dayAt(d.retained().From).To
	}
	return r
}

func (l *shared) packAll(ctx context.Context, d *Datapoint) (int, error) {
	if !l.atQuorum() {
		return 0, fault.Conflict.Errorf("packs need a quorum, and this data source's consistency is %s", l.client.Consistency())
	}
	if d.packable().Empty() {
		return 0, nil
	}
	all, err := l.readDays(ctx, d, d.packable())
	if err != nil {
		return 0, err
	}
	return len(all), fault.Each(ctx, 2*packsSideBySide, all, func(ctx context.Context, _ int, day day) error {
		return l.pack(ctx, d, day.Range)
	})
}

// pack rebuilds one day's packs and summaries. It reads the marks before the
// rows, so a change that it misses leaves its blobs outdated, and unused.
func (l *shared) pack(ctx context.Context, d *Datapoint, span series.Range) error {
	entry, err := l.readDays(ctx, d, span)
	if err != nil || len(entry) == 0 {
		return err
	}
	if entry[0].marks == 0 { // its writer died before marking
		if err := l.mark(ctx, d.Name, entry); err != nil {
			return err
		}
		return l.pack(ctx, d, span)
	}

	p := &packing{layout: l, datapoint: d, day: entry[0], stamp: cassandra.NextStamp(), from: span.From, life: math.MaxInt32}
	rows := l.rows(d)
	err = rows.scan(ctx, rows.within("SELECT ts, value, TTL(value)", d.bucketOf(span.From), span),
		func(b series.Batch) error { return p.add(ctx, b) }, &p.life)
	if err != nil {
		return err
	}
	if err := p.finish(ctx); err != nil {
		return err
	}

	// A delete that overtook us must not leave its readings behind in our blobs.
	if now, err := l.readDays(ctx, d, span); err != nil || slices.Equal(now, entry) {
		return err
	}
	return l.deleteBlobs(ctx, p.stamp, d, entry)
}

// packing is one day on its way into blobs. A dense day takes several packs.
type packing struct {
	layout    *shared
	datapoint *Datapoint
	day       day
	stamp     cassandra.Stamp
	life      shortestTTL

	from    int64 // the start of the pack that pending will go into
	pending series.Batch
	starts  []int64 // of the packs written, in milliseconds
	hours   []series.Summary
}

func (p *packing) add(ctx context.Context, b series.Batch) error {
	p.hours = series.Summarise(p.hours, b)
	p.pending.Extend(b)
	for p.pending.Len() > pack.MaxReadings {
		if err := p.writePack(ctx, p.pending.Times[pack.MaxReadings]); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) writePack(ctx context.Context, until int64) error {
	header := pack.Header{Version: uint64(p.day.marks), Span: series.Range{From: p.from, To: until}}
	n := p.pending.Search(until)
	blob := pack.Encode(header, p.pending.Slice(0, n))
	p.starts = append(p.starts, p.from/int64(time.Millisecond))
	p.from, p.pending = until, p.pending.Slice(n, p.pending.Len())
	return p.write(ctx, packsTable, p.datapoint.bucketOf(p.day.From), header.Span.From, blob)
}

func (p *packing) write(ctx context.Context, table string, bucket int, start int64, blob []byte) error {
	ttl := int(p.life) - expiryMargin
	if p.life == math.MaxInt32 {
		ttl = 0
	} else if ttl <= 0 {
		return nil
	}
	return p.layout.client.Write(ctx, p.stamp, cassandra.Bind(
		"INSERT INTO "+p.layout.keyspace.Qualify(table)+" (datapoint, bucket, start, data) VALUES (?, ?, ?, ?) USING TTL ?",
		p.datapoint.Name, bucket, cassandra.Millis(start/int64(time.Millisecond)), blob, ttl))
}

func (p *packing) finish(ctx context.Context) error {
	if err := p.writePack(ctx, p.day.To); err != nil {
		return err
	}
	summaries := pack.EncodeSummaries(pack.Header{Version: uint64(p.day.marks), Span: p.day.Range}, p.hours)
	if err := p.write(ctx, summariesTable, bucket.MonthKey(p.day.From), p.day.From, summaries); err != nil {
		return err
	}

	// An earlier packing may have cut the day elsewhere.
	client, key := p.layout.client, p.datapoint.bucketOf(p.day.From)
	var start int64
	return client.Each(ctx, p.layout.onBlobs("SELECT start", packsTable, p.datapoint, key, p.day.Range), func() error {
		if slices.Contains(p.starts, start) {
			return nil
		}
		at := start * int64(time.Millisecond)
		return client.Write(ctx, p.stamp, p.layout.onBlobs("DELETE", packsTable, p.datapoint, key, series.Range{From: at, To: at + 1}))
	}, &start)
}

// onBlobs returns a statement on the blobs of one partition that start in span.
func (l *shared) onBlobs(verb, table string, d *Datapoint, bucket any, span series.Range) cassandra.Statement {
	from, to := span.Millis()
	return cassandra.Bind(verb+" FROM "+l.keyspace.Qualify(table)+" WHERE datapoint = ? AND bucket = ? AND start >= ? AND start < ?",
		d.Name, bucket, cassandra.Millis(from), cassandra.Millis(to))
}

func (l *shared) deleteBlobs(ctx context.Context, stamp cassandra.Stamp, d *Datapoint, of days) error {
	var statements []cassandra.Statement
	for table, bucketOf := range map[string]func(int64) int{packsTable: d.bucketOf, summariesTable: bucket.MonthKey} {
		for _, key := range of.buckets(bucketOf) {
			statements = append(statements, l.onBlobs("DELETE", table, d, key, of.span()))
		}
	}
	return fault.Each(ctx, writesSideBySide, statements, func(ctx context.Context, _ int, s cassandra.Statement) error {
		return l.client.Write(ctx, stamp, s)
	})
}

// shortestTTL keeps the least of the TTLs scanned into it. Rows keep the TTL
// that they were written with, so the datapoint's retention of today cannot tell.
type shortestTTL int32

// UnmarshalCQL implements gocql.Unmarshaler.
func (s *shortestTTL) UnmarshalCQL(_ gocql.TypeInfo, ttl []byte) error {
	if len(ttl) == 4 {
		*s = min(*s, shortestTTL(binary.BigEndian.Uint32(ttl)))
	}
	return nil
}
