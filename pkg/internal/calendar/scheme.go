// Package calendar cuts wall-clock time into periods, and reads sizes, times and epoch numbers. It does no I/O.
package calendar

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const dayMillis = 24 * 60 * 60 * 1000

// A Scheme cuts time into periods of one size, counted from an origin on the
// wall clock of a zone. Days are therefore 23 or 25 hours long at a clock change.
//
// In this file times are milliseconds, which cannot overflow, and a wall time is
// an instant plus its zone's offset.
type Scheme struct {
	size   Size
	origin time.Time
	zone   *time.Location
}

// The store's schemes, all in UTC.
var (
	Daily   = Scheme{Fixed(24 * time.Hour), epoch, time.UTC}
	Monthly = Scheme{Size{months: 1}, epoch, time.UTC}
)

var epoch = time.Unix(0, 0).UTC()

// ParseScheme reads a bucket size such as 10m, 7d or 1mo, a zone (empty is UTC),
// and the date that periods count from (empty is 1970-01-01, a Thursday).
func ParseScheme(every, timezone, origin string) (Scheme, error) {
	zone, err := loose.ParseTimezone(strings.TrimSpace(timezone))
	if err != nil {
		return Scheme{}, err
	}
	from, err := ParseOrigin(cmp.Or(strings.TrimSpace(origin), "1970-01-01"))
	if err != nil {
		return Scheme{}, err
	}
	size, ok := ParseSize(every)
	switch {
	case !ok || size.millis%1000 != 0:
		return Scheme{}, fault.Invalid.Errorf("%q is not a bucket size such as 10m, 1h, 1d, 7d, 1mo or 1y", strings.TrimSpace(every))
	case size.months > 0 && (from.Day() != 1 || from.UnixMilli()%dayMillis != 0):
		return Scheme{}, fault.Invalid.Errorf("origin %q: buckets of %s start on the first of a month", origin, size)
	}
	return Scheme{size, from, zone}, nil
}

// ParseOrigin reads a wall time, and returns it as if in UTC.
func ParseOrigin(text string) (time.Time, error) {
	origin, ok := ParseISO(text)
	if _, offset := origin.Zone(); !ok || offset != 0 {
		return origin, fault.Invalid.Errorf("origin %q is not a date such as 1970-01-04 or 1970-01-01T06:00", text)
	}
	return origin.UTC(), nil
}

// In returns the same scheme on another zone's clock.
func (s Scheme) In(zone *time.Location) Scheme {
	s.zone = zone
	return s
}

// Zone returns the zone whose clock the scheme follows.
func (s Scheme) Zone() *time.Location { return s.zone }

// Wall returns the start of the period with this index, as Period.Wall does.
func (s Scheme) Wall(index int64) time.Time { return time.UnixMilli(s.wallOf(index)).UTC() }

// String spells the size.
func (s Scheme) String() string { return s.size.String() }

// A Period is one bucket's stretch of time.
type Period struct {
	series.Range           // clamped to the times that a frame can carry
	Start        time.Time // the first instant, in the scheme's zone
	Index        int64     // periods since the origin
	wall         int64     // the start on the wall clock, which a clock change may have skipped
}

// Wall returns the period's start as the wall clock names it, written as if in UTC.
func (p Period) Wall() time.Time { return time.UnixMilli(p.wall).UTC() }

// At returns the period that holds t.
func (s Scheme) At(t int64) Period {
	at := floorDiv(t, int64(time.Millisecond))
	offset, _, _ := s.offsetAt(at)
	index := s.indexOf(at + offset)
	start, end := time.UnixMilli(s.startOf(index, at)), time.UnixMilli(s.endOf(index, at))
	return Period{
		Range: series.Range{From: series.Time(start), To: series.Time(end)},
		Start: start.In(s.zone),
		Index: index,
		wall:  s.wallOf(index),
	}
}

// startOf follows a period back from one of its instants, through any clock changes.
func (s Scheme) startOf(index, at int64) int64 {
	for {
		offset, since, _ := s.offsetAt(at)
		if start := s.wallOf(index) - offset; start > since {
			return start
		}
		if s.cutsAt(since) {
			return since
		}
		at = since - 1
	}
}

// endOf follows a period on from one of its instants, through any clock changes.
func (s Scheme) endOf(index, at int64) int64 {
	for {
		offset, _, until := s.offsetAt(at)
		if end := s.wallOf(index+1) - offset; end < until {
			return end
		}
		if s.cutsAt(until) {
			return until
		}
		at = until
	}
}

// cutsAt reports whether a period starts at a clock change. A repeated hour is a
// period of its own, but a day whose midnight repeats is still one day.
func (s Scheme) cutsAt(change int64) bool {
	before, _, _ := s.offsetAt(change - 1)
	after, _, _ := s.offsetAt(change)
	index := s.indexOf(change + after)
	return index != s.indexOf(change-1+before) || s.WithinDay() && s.wallOf(index) == change+after
}

// WithinDay reports whether periods are shorter than a day.
func (s Scheme) WithinDay() bool { return s.size.months == 0 && s.size.millis < dayMillis }

// offsetAt returns the zone's offset at an instant, and the instants between which it holds.
func (s Scheme) offsetAt(at int64) (offset, since, until int64) {
	if s.zone == time.UTC {
		return 0, math.MinInt64, math.MaxInt64
	}
	t := time.UnixMilli(at).In(s.zone)
	_, east := t.Zone()
	start, end := t.ZoneBounds()
	since, until = math.MinInt64, math.MaxInt64
	if !start.IsZero() {
		since = start.UnixMilli()
	}
	if !end.IsZero() {
		until = end.UnixMilli()
	}
	if until <= at {
		until += dayMillis // where a zone follows a rule, ZoneBounds ends leap years a day early
	}
	return int64(east) * 1000, since, until
}

func (s Scheme) indexOf(wall int64) int64 {
	if s.size.months == 0 {
		return floorDiv(wall-s.origin.UnixMilli(), s.size.millis)
	}
	year, month, _ := time.UnixMilli(wall).UTC().Date()
	index := floorDiv(int64(year-s.origin.Year())*12+int64(month-s.origin.Month()), s.size.months)
	if s.wallOf(index) > wall { // the origin lies later in its month
		return index - 1
	}
	return index
}

func (s Scheme) wallOf(index int64) int64 {
	if s.size.months == 0 {
		return s.origin.UnixMilli() + index*s.size.millis
	}
	return addMonths(s.origin, index*s.size.months).UnixMilli()
}

// Count returns how many periods r touches, without visiting them. For periods
// shorter than a day, each clock change can put it out by one.
func (s Scheme) Count(r series.Range) int64 {
	if r = r.Intersect(series.Always); r.Empty() {
		return 0
	}
	first, last := s.At(r.From), s.At(r.To-1)
	if s.WithinDay() {
		return (last.Start.UnixMilli()-first.Start.UnixMilli()+s.size.millis/2)/s.size.millis + 1
	}
	return max(last.Index-first.Index, 0) + 1
}

// Forward yields the periods that r touches, oldest first.
func (s Scheme) Forward(r series.Range) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		for rest := r.Intersect(series.Always); !rest.Empty(); {
			period := s.At(rest.From)
			if !yield(period) {
				return
			}
			rest.From = period.To
		}
	}
}

// Backward yields the periods that r touches, newest first.
func (s Scheme) Backward(r series.Range) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		for rest := r.Intersect(series.Always); !rest.Empty(); {
			period := s.At(rest.To - 1)
			if !yield(period) {
				return
			}
			rest.To = period.From
		}
	}
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
