package store

import (
	"context"
	"math"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

const (
	rowsPerPage      = 10_000
	rowsPerBatch     = 1000
	writesSideBySide = 8
)

// rows is where one datapoint's readings lie: partitions of (ts, value), told
// apart by a bucket column, in a table that it may share with others.
type rows struct {
	client *cassandra.Client
	table  string // quoted and qualified
	// owner is the value of the datapoint column, or nil in a table without one.
	owner        any
	bucketColumn string
}

// where returns a statement on the datapoint's partitions. Condition follows the bucket column.
func (r rows) where(verb, condition string, args ...any) cassandra.Statement {
	if r.owner == nil {
		return cassandra.Bind(verb+" FROM "+r.table+" WHERE "+r.bucketColumn+condition, args...)
	}
	return cassandra.Bind(verb+" FROM "+r.table+" WHERE datapoint = ? AND "+r.bucketColumn+condition, append([]any{r.owner}, args...)...)
}

// within is where, for the rows of span in one bucket or in a cassandra.KeyList of them.
func (r rows) within(verb string, buckets any, span series.Range) cassandra.Statement {
	from, to := span.Millis()
	operator := " = ?"
	if _, list := buckets.(cassandra.KeyList); list {
		operator = " IN ?"
	}
	return r.where(verb, operator+" AND ts >= ? AND ts < ?", buckets, cassandra.Millis(from), cassandra.Millis(to))
}

// inserts returns a statement for each reading, all in one bucket.
func (r rows) inserts(d *Datapoint, bucket any, readings series.Batch) []cassandra.Statement {
	columns, markers, key := r.bucketColumn+", ts, value", "?, ?, ?", []any{bucket}
	if r.owner != nil {
		columns, markers, key = "datapoint, "+columns, "?, "+markers, []any{r.owner, bucket}
	}
	cql := "INSERT INTO " + r.table + " (" + columns + ") VALUES (" + markers + ")"
	if d.Retention != 0 {
		cql += " USING TTL ?"
	}
	statements := make([]cassandra.Statement, readings.Len())
	args := make([]any, 0, readings.Len()*(len(key)+3))
	cells := make([]struct{ ts, value cassandra.Word }, readings.Len())
	for i, t := range readings.Times {
		cell, first := &cells[i], len(args)
		cell.ts, cell.value = cassandra.WordOf(uint64(t/int64(time.Millisecond))), cassandra.WordOf(math.Float64bits(readings.Values[i]))
		args = append(append(args, key...), &cell.ts, &cell.value)
		if d.Retention != 0 {
			args = append(args, d.ttl(t))
		}
		statements[i] = cassandra.Statement{CQL: cql, Args: args[first:]}
	}
	return statements
}

// insertGroups returns the single-partition batches that store readings. Locate
// gives the bucket of a time, and the time at which that bucket ends.
func (r rows) insertGroups(d *Datapoint, readings series.Batch, locate func(t int64) (bucket any, end int64)) (groups []writeGroup) {
	for readings.Len() > 0 {
		bucket, end := locate(readings.Times[0])
		n := min(readings.Search(end), rowsPerBatch)
		groups = append(groups, onePartition(r.inserts(d, bucket, readings.Slice(0, n))...))
		readings = readings.Slice(n, readings.Len())
	}
	return groups
}

// scan emits each page that has rows of a SELECT of ts, value and whatever more takes.
func (r rows) scan(ctx context.Context, s cassandra.Statement, emit func(series.Batch) error, more ...any) error {
	s.PageSize = rowsPerPage
	for page, err := range r.client.Pages(ctx, s) {
		if err != nil {
			return err
		}
		times, values := make(cassandra.Int64Column, 0, page.Len()), make(cassandra.FloatColumn, 0, page.Len())
		if err := page.ScanAll(append([]any{&times, &values}, more...)...); err != nil {
			return err
		}
		for i := range times {
			times[i] *= int64(time.Millisecond)
		}
		if len(times) > 0 {
			if err := emit(series.Batch{Times: times, Values: values}); err != nil {
				return err
			}
		}
	}
	return nil
}

// end is one end of a range, spelt as the order that brings it first.
type end string

const (
	oldest end = "ASC"
	newest end = "DESC"
)

// nearer reports whether time a lies nearer to this end than b.
func (e end) nearer(a, b int64) bool { return a != b && (a < b) == (e == oldest) }

// past returns what is left of r, seen from this end, once searched has been searched.
func (e end) past(r, searched series.Range) series.Range {
	if e == oldest {
		return series.Range{From: searched.To, To: r.To}
	}
	return series.Range{From: r.From, To: searched.From}
}

// at returns the row at one end of span in one bucket, or nil.
func (r rows) at(ctx context.Context, e end, bucket any, span series.Range) (found *series.Point, err error) {
	s := r.within("SELECT ts, value", bucket, span)
	s.CQL += " ORDER BY ts " + string(e) + " LIMIT 1"
	err = r.scan(ctx, s, func(b series.Batch) error {
		found = new(b.At(0))
		return nil
	})
	return found, err
}
