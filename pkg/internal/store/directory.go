package store

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const dayLength = 24 * time.Hour

// Two keys among a day's marks are no process. They say in which kind of bucket its rows were
// written, so that a write which races with a change of the datapoint's bucket is still found.
const (
	inMonthBucket int64 = -1
	inDayBucket   int64 = -2
)

// period is one entry of a datapoint's directory: a UTC day that may hold readings, or a month of such days.
// With the directory, a read or a delete costs what the data costs, however wide its range.
type period struct {
	series.Range
	marks
}

func dayAt(t int64) period {
	start := series.Floor(t, dayLength)
	return period{Range: series.Range{From: start, To: start + int64(dayLength)}}
}

func monthAt(t int64) period { return period{Range: bucket.KeyRange(bucket.MonthKey(t))} }

func (p period) isMonth() bool { return p.To-p.From > int64(dayLength) }

// key is such as 20250131 or 202501, so all months sort before all days.
func (p period) key() int {
	if p.isMonth() {
		return bucket.MonthKey(p.From)
	}
	return bucket.DayKey(p.From)
}

// marks is what a period's marks come to.
type marks struct {
	digest         uint64 // changes whenever its rows do
	lastOpen       mark   // the newest mark that is open, or 0
	monthly, daily bool
}

// noMarks are those of a month that has no entry. Its digest matches no blob of format 1, which could disagree with its rows.
var noMarks = marks{digest: 2}

// UnmarshalCQL implements gocql.Unmarshaler. A map's bytes are sorted by key, so equal marks hash alike.
func (m *marks) UnmarshalCQL(_ gocql.TypeInfo, raw []byte) error {
	const countSize, lengthSize, pairSize = 4, 4, 24
	if *m = noMarks; len(raw) <= countSize {
		return nil
	}
	hash := fnv.New64a()
	_, _ = hash.Write(raw[countSize:])
	m.digest = hash.Sum64()
	for rest := raw[countSize:]; len(rest) >= pairSize; rest = rest[pairSize:] {
		switch int64(binary.BigEndian.Uint64(rest[lengthSize:])) {
		case inMonthBucket:
			m.monthly = true
		case inDayBucket:
			m.daily = true
		default:
			m.lastOpen = min(m.lastOpen, mark(binary.BigEndian.Uint64(rest[pairSize/2+lengthSize:])))
		}
	}
	return nil
}

// periods is part of a directory, in ascending order: days, or months.
type periods []period

func daysOf(readings series.Batch) periods {
	var touched periods
	for readings.Len() > 0 {
		d := dayAt(readings.Times[0])
		touched = append(touched, d)
		readings = readings.Slice(readings.Search(d.To), readings.Len())
	}
	return touched
}

// within returns the periods that r touches.
func (ps periods) within(r series.Range) periods {
	if r.Empty() {
		return nil
	}
	ps = ps[sort.Search(len(ps), func(i int) bool { return ps[i].To > r.From }):]
	return ps[:sort.Search(len(ps), func(i int) bool { return ps[i].From >= r.To })]
}

// months returns the months of the days, without marks.
func (ps periods) months() (months periods) {
	for _, day := range ps {
		if len(months) == 0 || day.From >= months[len(months)-1].To {
			months = append(months, monthAt(day.From))
		}
	}
	return months
}

// buckets returns the distinct partitions of the periods.
func (ps periods) buckets(bucketOf func(t int64) int) cassandra.KeyList {
	keys := make([]int, len(ps))
	for i, p := range ps {
		keys[i] = bucketOf(p.From)
	}
	return cassandra.In(slices.Compact(keys))
}

// span returns the times from the first period's start to the last one's end.
func (ps periods) span() series.Range { return series.Range{From: ps[0].From, To: ps[len(ps)-1].To} }

// bucketsOf returns the partitions that hold a day's rows. Format 1 did not record them.
func (d *Datapoint) bucketsOf(day period) cassandra.KeyList {
	switch {
	case day.monthly && day.daily:
		return cassandra.KeyList{bucket.MonthKey(day.From), day.key()}
	case day.monthly:
		return cassandra.KeyList{bucket.MonthKey(day.From)}
	case day.daily:
		return cassandra.KeyList{day.key()}
	}
	return cassandra.KeyList{d.bucketOf(day.From)}
}

// stretches cuts the part of r that lies on these days wherever their partitions change.
func (d *Datapoint) stretches(days periods, r series.Range) (all []stretch) {
	for _, day := range days.within(r) {
		next := stretch{day.Intersect(r), d.bucketsOf(day)}
		if n := len(all); n > 0 && slices.Equal(all[n-1].keys, next.keys) {
			all[n-1].To = next.To
		} else {
			all = append(all, next)
		}
	}
	return all
}

// selectPeriods returns the statement for the entries that r touches. KeyOf chooses days or months.
func (l *shared) selectPeriods(d *Datapoint, keyOf func(t int64) int, r series.Range) cassandra.Statement {
	return cassandra.Bind("SELECT day, marks FROM "+l.daysTable+" WHERE datapoint = ? AND day >= ? AND day <= ?", d.key, keyOf(r.From), keyOf(r.To-1))
}

func (l *shared) readPeriods(ctx context.Context, s cassandra.Statement) (periods, error) {
	var found periods
	var key int
	var next marks
	err := l.client.Each(report.Without(ctx), s, func() error {
		found = append(found, period{bucket.KeyRange(key), next})
		return nil
	}, &key, &next)
	return found, err
}

// readDays returns the days that r touches.
func (l *shared) readDays(ctx context.Context, d *Datapoint, r series.Range) (periods, error) {
	return l.readPeriods(ctx, l.selectPeriods(d, bucket.DayKey, r))
}

// readDaysAt returns, in ascending order, up to limit of the days at one end of r.
func (l *shared) readDaysAt(ctx context.Context, e end, d *Datapoint, r series.Range, limit int) (periods, error) {
	s := l.selectPeriods(d, bucket.DayKey, r)
	s.CQL += " ORDER BY day " + string(e) + " LIMIT " + strconv.Itoa(limit)
	days, err := l.readPeriods(ctx, s)
	if e == newest {
		slices.Reverse(days)
	}
	return days, err
}

// readMarks returns the marks of one day or month.
func (l *shared) readMarks(ctx context.Context, d *Datapoint, p period) (marks, error) {
	found, err := l.readPeriods(ctx, l.selectPeriods(d, func(int64) int { return p.key() }, p.Range))
	return found.marksAt(p.From), err
}

// marksAt returns the marks of the period that holds t.
func (ps periods) marksAt(t int64) marks {
	if found := ps.within(series.Range{From: t, To: t + 1}); len(found) > 0 {
		return found[0].marks
	}
	return noMarks
}

// enter returns the statement that enters a day before its first rows, so that no row is ever out of reach.
func (l *shared) enter(d *Datapoint, day period) cassandra.Statement {
	kind := inMonthBucket
	if d.daily() {
		kind = inDayBucket
	}
	return cassandra.Bind("UPDATE "+l.daysTable+" SET marks[?] = 0 WHERE datapoint = ? AND day = ?", kind, d.key, day.key())
}
