package store

import (
	"context"
	"hash/fnv"
	"slices"
	"sort"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const dayLength = 24 * time.Hour

// day is one entry of a datapoint's directory: a UTC day that may hold readings.
// With the directory, a read or a delete costs what the data costs, however wide its range.
type day struct {
	series.Range
	marks digest
}

func dayAt(t int64) day {
	start := series.Floor(t, dayLength)
	return day{Range: series.Range{From: start, To: start + int64(dayLength)}}
}

func (d day) key() int { return bucket.DayKey(d.From) }

// digest stands for a day's change marks, and is 0 if it has none.
type digest uint64

// UnmarshalCQL implements gocql.Unmarshaler. A map's bytes are sorted by key, so equal marks hash alike.
func (d *digest) UnmarshalCQL(_ gocql.TypeInfo, marks []byte) error {
	*d = 0
	if len(marks) > 0 {
		hash := fnv.New64a()
		_, _ = hash.Write(marks)
		*d = digest(hash.Sum64() | 1)
	}
	return nil
}

// days is part of a directory, in ascending order.
type days []day

func daysOf(readings series.Batch) days {
	var touched days
	for readings.Len() > 0 {
		d := dayAt(readings.Times[0])
		touched = append(touched, d)
		readings = readings.Slice(readings.Search(d.To), readings.Len())
	}
	return touched
}

// within returns the days that r touches.
func (ds days) within(r series.Range) days {
	if r.Empty() {
		return nil
	}
	ds = ds[sort.Search(len(ds), func(i int) bool { return ds[i].To > r.From }):]
	return ds[:sort.Search(len(ds), func(i int) bool { return ds[i].From >= r.To })]
}

// buckets returns the distinct partitions of the days.
func (ds days) buckets(bucketOf func(t int64) int) cassandra.KeyList {
	keys := make([]int, len(ds))
	for i, d := range ds {
		keys[i] = bucketOf(d.From)
	}
	return cassandra.In(slices.Compact(keys))
}

// span returns the times from the first day's start to the last one's end.
func (ds days) span() series.Range { return series.Range{From: ds[0].From, To: ds[len(ds)-1].To} }

func (l *shared) selectDays(d *Datapoint, columns string, r series.Range) cassandra.Statement {
	return cassandra.Bind("SELECT "+columns+" FROM "+l.daysTable+" WHERE datapoint = ? AND day >= ? AND day <= ?",
		d.Name, bucket.DayKey(r.From), bucket.DayKey(r.To-1))
}

// readDays returns the directory's entries that r touches.
func (l *shared) readDays(ctx context.Context, d *Datapoint, r series.Range) (days, error) {
	var found days
	var key int
	var marks digest
	err := l.client.Each(report.Without(ctx), l.selectDays(d, "day, marks", r), func() error {
		found = append(found, day{bucket.KeyRange(key), marks})
		return nil
	}, &key, &marks)
	return found, err
}

// dayAt returns the directory's entry at one end of r, or nil.
func (l *shared) dayAt(ctx context.Context, e end, d *Datapoint, r series.Range) (*day, error) {
	s := l.selectDays(d, "day", r)
	s.CQL += " ORDER BY day " + string(e) + " LIMIT 1"
	var key int
	if found, err := l.client.First(report.Without(ctx), s, &key); !found {
		return nil, err
	}
	return &day{Range: bucket.KeyRange(key)}, nil
}

func (l *shared) hasDays(ctx context.Context, d *Datapoint) (bool, error) {
	last, err := l.dayAt(ctx, newest, d, series.Always)
	return last != nil, err
}

// list enters days before their first rows, so that no row is ever out of reach.
func (l *shared) list(ctx context.Context, name string, ds days) error {
	cql := "INSERT INTO " + l.daysTable + " (datapoint, day) VALUES (?, ?)"
	return l.writeDays(ctx, ds, func(d day) cassandra.Statement { return cassandra.Bind(cql, name, d.key()) })
}

func (l *shared) mark(ctx context.Context, name string, ds days) error {
	return l.writeDays(ctx, ds, func(d day) cassandra.Statement { return l.newMark(name, d) })
}

// newMark outdates the packs of a day. It must be made after the change to its rows: a
// packer that saw this mark has then seen those rows too. Each process has a
// mark of its own, so no clock is ever compared with another's.
func (l *shared) newMark(name string, d day) cassandra.Statement {
	stamp := int64(cassandra.NextStamp())
	return cassandra.Bind("UPDATE "+l.daysTable+" USING TIMESTAMP ? SET marks[?] = ? WHERE datapoint = ? AND day = ?", stamp, l.process, stamp, name, d.key())
}

func (l *shared) writeDays(ctx context.Context, ds days, statement func(day) cassandra.Statement) error {
	for chunk := range slices.Chunk(ds, rowsPerBatch) {
		statements := make([]cassandra.Statement, len(chunk))
		for i, d := range chunk {
			statements[i] = statement(d)
		}
		if err := l.client.Write(ctx, cassandra.NextStamp(), statements...); err != nil {
			return err
		}
	}
	return nil
}
