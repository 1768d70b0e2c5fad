package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/series"
)

// A body of tiny cells holds far more readings than its size suggests, so they have limits of their own.
const (
	maxReadings     = 6_000_000
	maxSeries       = 100_000
	maxSeriesMemory = 256 << 20
	maxName         = 1024 // bytes, as in the store
)

var errTooManyReadings = fault.TooLarge.Errorf("the body has over %d readings; send it in parts", maxReadings)

// intake gathers the readings of one body, whatever its format.
type intake struct {
	*params
	ctx     context.Context // of the request's memory
	now     int64
	catalog func(name string) []string // Request.States
	report  Report
	file    *File
	byName  map[string]*gathered
	count   int
	// seriesMemory is what the series will take until they are stored, and reserved how much of that the request holds.
	seriesMemory, reserved int
}

// gathered is a series while its body is read.
type gathered struct {
	Series
	states states
}

func newIntake(ctx context.Context, r Request, p *params) *intake {
	in := &intake{params: p, ctx: ctx, now: r.Now.UnixMilli() * 1e6, catalog: r.States, byName: map[string]*gathered{}}
	in.report.Read, in.reserved = Read{Format: p.Format, Charset: p.Charset}, Memory(len(r.Body))/2
	return in
}

// fullName returns the datapoint of a series that has this name in the body.
func (in *intake) fullName(name string) string { return in.prefix + cmp.Or(in.datapoint, name) }

func (in *intake) statesOf(name string) states {
	if in.catalog == nil {
		return nil
	}
	return in.catalog(in.fullName(name))
}

// series returns the series of a name, and starts it if it is new.
func (in *intake) series(name string, tags map[string]string) (*gathered, error) {
	if s := in.byName[name]; s != nil {
		return s, nil
	}
	if len(in.byName) == maxSeries {
		return nil, fault.TooLarge.Errorf("the body has over %d datapoints; send it in parts", maxSeries)
	}
	if err := in.reserveSeries(len(in.prefix)+len(name), len(tags)); err != nil {
		return nil, err
	}
	name = strings.Clone(name) // or it would keep its whole column in memory
	s := &gathered{Series{Name: name, Tags: tags}, in.statesOf(name)}
	in.byName[name] = s
	return s, nil
}

// reserveSeries covers what the body's size does not show: a field of four bytes
// becomes a datapoint with all the tags of its line.
func (in *intake) reserveSeries(nameLength, tags int) error {
	const each, eachTag, step = 1000, 120, 256 << 10
	switch in.seriesMemory += each + 3*nameLength + eachTag*tags; {
	case in.seriesMemory > maxSeriesMemory:
		return fault.TooLarge.Errorf("the body's datapoints, with their names and tags, need over %d MiB; send it in parts", maxSeriesMemory>>20)
	case in.seriesMemory <= in.reserved:
		return nil
	}
	more := in.seriesMemory + step - in.reserved
	in.reserved += more
	return budget.Reserve(in.ctx, more)
}

// add takes one reading. NaN stands for an empty cell.
func (in *intake) add(s *gathered, t int64, value float64) error {
	if math.IsNaN(value) {
		in.report.Empty++
		return nil
	}
	if in.count++; in.count > maxReadings {
		return errTooManyReadings
	}
	s.Readings.Append(t, value)
	return nil
}

// checkFuture catches a wrong clock, unit or date order.
func (in *intake) checkFuture(t int64) error {
	if t > in.now+int64(24*time.Hour) && !in.allowFuture {
		return fmt.Errorf("%s is more than a day ahead; if that is right, add allowFuture=true", formatTime(t))
	}
	return nil
}

// readTimes reads a column of times, and reports how. It returns the row at fault with an error.
func (in *intake) readTimes(cells iter.Seq[column.Cell], format *column.TimeFormat) (times []int64, row int, err error) {
	format.DateOrder, format.Precision, format.Pattern, format.Now = in.DateOrder, in.Precision, in.pattern, in.now/1e6
	times, err = column.Times(cells, format)
	if bad, ok := errors.AsType[*column.Error](err); ok {
		return nil, bad.Row, err
	}
	for row, t := range times {
		if err := in.checkFuture(t); err != nil {
			return nil, row, err
		}
	}
	read := &in.report.Read
	read.DateOrder, read.Precision, read.TimeFormat, in.report.Unfinished = format.DateOrder, format.Precision, in.TimeFormat, format.Unfinished
	if format.Local || format.Zone != nil {
		read.Timezone = format.Zone.String() // which is UTC for nil
	}
	return times, 0, nil
}

func (in *intake) finish() (*Body, error) {
	maps.DeleteFunc(in.byName, func(_ string, s *gathered) bool { return s.Readings.Len() == 0 })
	names := slices.Sorted(maps.Keys(in.byName))
	if in.datapoint != "" && len(names) > 1 {
		return nil, fault.Invalid.Errorf("datapoint names a body's only series, but this one has %d, such as %.60q and %.60q; "+
			"use prefix instead, or choose one with value", len(names), names[0], names[1])
	}
	body := &Body{Force: in.force, DryRun: in.dryRun, Report: in.report, file: in.file, Series: slices.Grow([]Series(nil), len(names))}
	for _, name := range names {
		s := in.byName[name].Series
		count := s.Readings.Len()
		s.Name, s.Readings = in.fullName(name), ascending(s.Readings)
		body.Replaced += count - s.Readings.Len()
		body.Series = append(body.Series, s)
	}
	return body, nil
}

// ascending sorts readings by time, and keeps the last of those that share one.
func ascending(b series.Batch) series.Batch {
	if !slices.IsSorted(b.Times) {
		order := make([]int32, b.Len())
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortFunc(order, func(i, j int32) int { return cmp.Or(cmp.Compare(b.Times[i], b.Times[j]), int(i-j)) })
		sorted := series.Batch{Times: make([]int64, b.Len()), Values: make([]float64, b.Len())}
		for to, from := range order {
			sorted.Times[to], sorted.Values[to] = b.Times[from], b.Values[from]
		}
		b = sorted
	}
	kept := 0
	for i, t := range b.Times {
		if i+1 == b.Len() || b.Times[i+1] != t {
			b.Times[kept], b.Values[kept] = t, b.Values[i]
			kept++
		}
	}
	return b.Slice(0, kept)
}
