package store

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/pack"
	"zerorow/pkg/internal/series"
)

const (
	// A month with more readings is quicker to read from its days' summaries. It holds one every five minutes.
	readingsPerMonthPack = 9_000
	// A blob expires this many seconds before the first of its rows, whatever time packing took.
	expiryMargin = 600
)

// packing is one day or month on its way into blobs.
type packing struct {
	layout    *shared
	datapoint *Datapoint
	period    period
	stamp     cassandra.Stamp
	life      shortestTTL

	from    int64 // the start of the pack that pending will go into
	pending series.Batch
	starts  []int64 // of the packs written
}

// scan feeds add the rows of days, and notes their TTLs.
func (p *packing) scan(ctx context.Context, days periods, add func(series.Batch) error) error {
	rows := p.layout.rows(p.datapoint)
	for _, s := range p.datapoint.stretches(days, p.period.Range) {
		if err := rows.readStretch(ctx, s, add, &p.life); err != nil {
			return err
		}
	}
	return nil
}

// day writes a day's packs, of which a dense day takes several, and its summaries.
func (p *packing) day(ctx context.Context) error {
	place := p.datapoint.dayPacks()
	var hours []series.Summary
	err := p.scan(ctx, periods{p.period}, func(b series.Batch) error {
		hours = series.Summarise(hours, b)
		for p.pending.Extend(b); p.pending.Len() > pack.MaxReadings; {
			if err := p.writePack(ctx, place, p.pending.Times[pack.MaxReadings]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := p.writePack(ctx, place, p.period.To); err != nil {
		return err
	}
	if err := p.write(ctx, daySummaries, p.period.From, pack.EncodeSummaries(pack.Header{Version: p.period.digest, Span: p.period.Range}, hours)); err != nil {
		return err
	}

	// An earlier packing may have cut the day elsewhere.
	client, key := p.layout.client, place.bucketOf(p.period.From)
	var millis int64
	return client.Each(ctx, p.layout.onBlobs("SELECT start", place.table, p.datapoint, key, p.period.Range), func() error {
		start := millis * int64(time.Millisecond)
		if slices.Contains(p.starts, start) {
			return nil
		}
		return client.Write(ctx, p.stamp, p.layout.onBlobs("DELETE", place.table, p.datapoint, key, series.Range{From: start, To: start + 1}))
	}, &millis)
}

var errDense = errors.New("the month has too many readings for one pack")

// standsForDenseMonth reports whether a month's pack only says that it has too many readings, so that nobody tries again.
func standsForDenseMonth(header pack.Header) bool { return header.Span.Empty() }

// month writes a month's one pack.
func (p *packing) month(ctx context.Context) error {
	days, err := p.layout.readDays(ctx, p.datapoint, p.period.Range)
	if err != nil {
		return err
	}
	err = p.scan(ctx, days, func(b series.Batch) error {
		if p.pending.Extend(b); p.pending.Len() > readingsPerMonthPack {
			return errDense
		}
		return nil
	})
	switch {
	case errors.Is(err, errDense):
		return p.writePack(ctx, monthPacks, p.period.From)
	case err != nil:
		return err
	}
	return p.writePack(ctx, monthPacks, p.period.To)
}

// writePack writes the pending readings before until.
func (p *packing) writePack(ctx context.Context, place blobPlace, until int64) error {
	header := pack.Header{Version: p.period.digest, Span: series.Range{From: p.from, To: until}}
	n := p.pending.Search(until)
	blob := pack.Encode(header, p.pending.Slice(0, n))
	p.starts, p.from, p.pending = append(p.starts, p.from), until, p.pending.Slice(n, p.pending.Len())
	return p.write(ctx, place, header.Span.From, blob)
}

func (p *packing) write(ctx context.Context, place blobPlace, start int64, blob []byte) error {
	ttl := int(p.life) - expiryMargin
	if p.life == math.MaxInt32 {
		ttl = 0
	} else if ttl <= 0 {
		return nil
	}
	return p.layout.client.Write(ctx, p.stamp, cassandra.Bind(
		"INSERT INTO "+p.layout.keyspace.Qualify(place.table)+" (datapoint, bucket, start, data) VALUES (?, ?, ?, ?) USING TTL ?",
		p.datapoint.key, place.bucketOf(start), cassandra.Millis(start/int64(time.Millisecond)), blob, ttl))
}

// shortestTTL keeps the least of the TTLs scanned into it. A row may have been
// written under another retention than the datapoint has today.
type shortestTTL int32

// UnmarshalCQL implements gocql.Unmarshaler.
func (s *shortestTTL) UnmarshalCQL(_ gocql.TypeInfo, ttl []byte) error {
	if len(ttl) == 4 {
		*s = min(*s, shortestTTL(binary.BigEndian.Uint32(ttl)))
	}
	return nil
}
