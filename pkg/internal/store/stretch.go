package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const bucketsPerRead = 2

// A stretch is a span of time, with the partitions that may hold any part of it.
type stretch struct {
	series.Range
	keys cassandra.KeyList
}

// read feeds sink the rows of stretches in the plugin's own table.
//
// Cassandra refuses ORDER BY beside IN under paging. It returns an IN list in
// ascending order all the same, but does not promise to, so the order is checked.
func (r rows) read(ctx context.Context, stretches []stretch, sink series.Sink) error {
	var jobs [][]stretch
	for i, s := range stretches {
		if n := len(jobs); n > 0 && len(jobs[n-1]) < bucketsPerRead && s.follows(stretches[i-1]) {
			jobs[n-1] = append(jobs[n-1], s)
		} else {
			jobs = append(jobs, []stretch{s})
		}
	}
	last := series.MinTime
	return cassandra.InOrder(ctx, jobs,
		func(ctx context.Context, job []stretch, emit func(series.Batch) error) error {
			if len(job[0].keys) > 1 {
				return r.readStretch(ctx, job[0], emit, nil)
			}
			var list cassandra.KeyList
			for _, s := range job {
				list = append(list, s.keys...)
			}
			return r.scan(ctx, r.within("SELECT ts, value", list, series.Range{From: job[0].From, To: job[len(job)-1].To}), emit)
		},
		func(b series.Batch) error {
			if b.Times[0] < last || !slices.IsSorted(b.Times) {
				return fault.Conflict.Errorf("the rows of %s came out of time order: some lie in the wrong bucket", r.table)
			}
			last = b.Times[b.Len()-1]
			return sink.Add(b)
		})
}

// follows reports whether s can come after before in one IN list: each has one partition, of one kind.
func (s stretch) follows(before stretch) bool {
	if len(s.keys) > 1 || len(before.keys) > 1 {
		return false
	}
	isMonth := func(s stretch) bool { return period{Range: bucket.KeyRange(s.keys[0].(int))}.isMonth() }
	return isMonth(s) == isMonth(before)
}

// readStretch emits the rows of one stretch. If life is not nil, it takes their TTLs.
func (r rows) readStretch(ctx context.Context, s stretch, emit func(series.Batch) error, life *shortestTTL) error {
	columns, more := "SELECT ts, value", []any{}
	if life != nil {
		columns, more = columns+", TTL(value)", append(more, life)
	}
	if len(s.keys) == 1 {
		return r.scan(ctx, r.within(columns, s.keys[0], s.Range), emit, more...)
	}

	// The partitions overlap. Of two rows at one time, the one written later counts.
	type row struct {
		millis, written int64
		value           float64
	}
	var found []row
	var next row
	var value cassandra.FloatColumn
	err := r.client.Each(ctx, r.within(columns+", WRITETIME(value)", s.keys, s.Range), func() error {
		next.value, value = value[0], value[:0]
		found = append(found, next)
		return nil
	}, slices.Concat([]any{&next.millis, &value}, more, []any{&next.written})...)
	if err != nil || len(found) == 0 {
		return err
	}
	slices.SortFunc(found, func(a, b row) int { return cmp.Or(cmp.Compare(a.millis, b.millis), cmp.Compare(b.written, a.written)) })
	var merged series.Batch
	for _, row := range slices.CompactFunc(found, func(a, b row) bool { return a.millis == b.millis }) {
		merged.Append(row.millis*int64(time.Millisecond), row.value)
	}
	return emit(merged)
}

// atEndOf returns the reading nearest to one end of ascending stretches that is not null, or nil.
func (r rows) atEndOf(ctx context.Context, e end, stretches []stretch) (*series.Point, error) {
	if e == newest {
		slices.Reverse(stretches)
	}
	for _, s := range stretches {
		for !s.Empty() {
			found, err := r.atEndOfStretch(ctx, e, s)
			if err != nil || found != nil && !series.IsNull(found.Value) {
				return found, err
			}
			if found == nil {
				break
			}
			s.Range = e.past(s.Range, series.Range{From: found.Time, To: found.Time + 1})
		}
	}
	return nil, nil
}

func (r rows) atEndOfStretch(ctx context.Context, e end, s stretch) (found *series.Point, err error) {
	tied := false
	for _, key := range s.keys {
		p, err := r.at(ctx, e, key, s.Range)
		if err != nil {
			return nil, err
		}
		if p != nil && (found == nil || !e.nearer(found.Time, p.Time)) {
			found, tied = p, found != nil && p.Time == found.Time
		}
	}
	if tied {
		err = r.readStretch(ctx, stretch{series.Range{From: found.Time, To: found.Time + 1}, s.keys}, func(b series.Batch) error {
			found = new(b.At(0))
			return nil
		}, nil)
	}
	return found, err
}
