package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// maxOffset is the furthest that any zone's midnight lies from UTC's.
const maxOffset = 14 * time.Hour

// monthKeys are the partitions of a MOST table, ascending, without the zero row.
// If the writer's zone has changed, a month has several.
type monthKeys []cassandra.Millis

func (l *most) monthKeys(ctx context.Context, d *Datapoint) (monthKeys, error) {
	var keys monthKeys
	var key int64
	err := l.client.Each(report.Without(ctx), l.selectMonths(d), func() error {
		if key != zeroBucket {
			keys = append(keys, cassandra.Millis(key))
		}
		return nil
	}, &key)
	slices.Sort(keys)
	return keys, err
}

func (l *most) selectMonths(d *Datapoint) cassandra.Statement {
	return cassandra.Bind("SELECT DISTINCT day FROM " + l.rows(d).table)
}

func timeOf(key cassandra.Millis) int64 { return series.Time(time.UnixMilli(int64(key))) }

// monthOf returns the UTC month that a key stands for.
func monthOf(key cassandra.Millis) series.Range {
	return bucket.KeyRange(bucket.MonthKey(series.Shift(timeOf(key), maxOffset)))
}

// reach returns the times that a key's partition may hold, whichever zone cut it.
func reach(key cassandra.Millis) series.Range {
	month := monthOf(key)
	return series.Range{From: series.Shift(month.From, -maxOffset), To: series.Shift(month.To, maxOffset)}
}

// within returns the keys whose partitions may hold times of r.
func (keys monthKeys) within(r series.Range) monthKeys {
	from, _ := slices.BinarySearchFunc(keys, r.From, func(key cassandra.Millis, t int64) int { return cmp.Compare(reach(key).To-1, t) })
	to, _ := slices.BinarySearchFunc(keys, r.To, func(key cassandra.Millis, t int64) int { return cmp.Compare(reach(key).From, t) })
	return keys[from:max(from, to)]
}

// locate returns the partition to write a reading taken at t to, and the time at
// which the next begins. A month keeps the key that it has; fresh gives one to the others.
func (keys monthKeys) locate(t int64, fresh calendar.Scheme) (key cassandra.Millis, end int64) {
	keyOf := func(month series.Range) cassandra.Millis {
		middle := month.From + (month.To-month.From)/2
		own := cassandra.Millis(fresh.At(middle).Start.UnixMilli())
		if existing := keys.within(series.Range{From: middle, To: middle + 1}); len(existing) > 0 && !slices.Contains(existing, own) {
			return existing[0]
		}
		return own
	}
	month := bucket.KeyRange(bucket.MonthKey(series.Shift(t, maxOffset)))
	startOf := func(month series.Range) int64 { return min(timeOf(keyOf(month)), series.Shift(month.From, maxOffset)) }
	if t < startOf(month) {
		month = bucket.KeyRange(bucket.MonthKey(month.From - 1))
	}
	return keyOf(month), max(t+1, startOf(bucket.KeyRange(bucket.MonthKey(month.To))))
}

// stretches cuts r where a partition's reach begins or ends. That leaves most of
// a month to one partition, and the hours round its ends to two.
func (keys monthKeys) stretches(r series.Range) []stretch {
	var cuts []int64
	for _, key := range keys.within(r) {
		span := reach(key).Intersect(r)
		cuts = append(cuts, span.From, span.To)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	var all []stretch
	for i := 1; i < len(cuts); i++ {
		span := series.Range{From: cuts[i-1], To: cuts[i]}
		if some := keys.within(span); len(some) > 0 {
			all = append(all, stretch{span, cassandra.In(some)})
		}
	}
	return all
}

func (l *most) read(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) error {
	keys, err := l.monthKeys(ctx, d)
	if err != nil {
		return err
	}
	stretches, table := keys.stretches(r), l.rows(d)
	if len(stretches) == 0 {
		report.From(ctx).Show(l.selectMonths(d))
	}
	return cassandra.InOrder(ctx, stretches, func(ctx context.Context, s stretch, emit func(series.Batch) error) error {
		return table.readStretch(ctx, s, emit, nil)
	}, to.Add)
}

func (l *most) at(ctx context.Context, e end, d *Datapoint, r series.Range) (*series.Point, error) {
	keys, err := l.monthKeys(ctx, d)
	if err != nil {
		return nil, err
	}
	return l.rows(d).atEndOf(ctx, e, keys.stretches(r))
}
