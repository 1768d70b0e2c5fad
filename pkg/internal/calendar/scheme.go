// Package calendar cuts wall-clock time into periods, and reads sizes, times and epoch numbers. It does no I/O.
package calendar

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const secondsPerDay = 24 * 60 * 60

// A Scheme cuts time into periods of one size, counted from an origin on the
// wall clock of a zone. Days are therefore 23 or 25 hours long at a clock change.
type Scheme struct {
	months  int64 // the size, if it follows the calendar
	seconds int64 // the size otherwise
	origin  time.Time
	zone    *time.Location
}

// The store's schemes, all in UTC.
var (
	Hourly  = Scheme{seconds: 60 * 60, origin: epoch, zone: time.UTC}
	Daily   = Scheme{seconds: secondsPerDay, origin: epoch, zone: time.UTC}
	Monthly = Scheme{months: 1, origin: epoch, zone: time.UTC}
)

var (
	epoch        = time.Unix(0, 0).UTC()
	calendarSize = regexp.MustCompile(`^([1-9]\d{0,2})(mo|M|y)$`)
)

// ParseScheme reads a size such as 10m, 7d or 1mo, a zone (empty is UTC), and
// the date that periods count from (empty is 1970-01-01, a Thursday).
func ParseScheme(every, timezone, origin string) (Scheme, error) {
	zone, err := loose.ParseTimezone(strings.TrimSpace(timezone))
	if err != nil {
		return Scheme{}, err
	}
	s := Scheme{zone: zone}
	if s.origin, err = parseOrigin(strings.TrimSpace(origin)); err != nil {
		return Scheme{}, err
	}
	every = strings.TrimSpace(every)
	if parts := calendarSize.FindStringSubmatch(every); parts != nil {
		s.months, _ = strconv.ParseInt(parts[1], 10, 64)
		if parts[2] == "y" {
			s.months *= 12
		}
		if s.origin.Day() != 1 || s.origin.Unix()%secondsPerDay != 0 {
			return Scheme{}, fault.Invalid.Errorf("origin %q: buckets of %s start on the first of a month", origin, every)
		}
		return s, nil
	}
	// A bare number or a fraction of a month would be read as some size, but hardly the one meant.
	size, err := loose.ParseDuration(every)
	if err != nil || size == 0 || time.Duration(size)%time.Second != 0 || !strings.ContainsAny(every[len(every)-1:], "smhdw") {
		return Scheme{}, fault.Invalid.Errorf("%q is not a bucket size such as 10m, 1h, 1d, 7d, 1mo or 1y", every)
	}
	s.seconds = int64(time.Duration(size) / time.Second)
	return s, nil
}

func parseOrigin(text string) (time.Time, error) {
	if text == "" {
		return epoch, nil
	}
	plain := strings.Replace(strings.TrimSuffix(text, "Z"), " ", "T", 1)
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if origin, err := time.Parse(layout, plain); err == nil {
			return origin, nil
		}
	}
	return time.Time{}, fault.Invalid.Errorf("origin %q is not a date such as 1970-01-04 or 1970-01-01T06:00", text)
}

// In returns the same scheme on another zone's clock.
func (s Scheme) In(zone *time.Location) Scheme {
	s.zone = zone
	return s
}

// Zone returns the zone whose clock the scheme follows.
func (s Scheme) Zone() *time.Location { return s.zone }

// Wall returns the start of the period with this index, as Period.Wall does.
func (s Scheme) Wall(index int64) time.Time { return time.Unix(s.wallOf(index), 0).UTC() }

// String spells the size.
func (s Scheme) String() string {
	switch {
	case s.months == 0:
		return loose.Duration(time.Duration(s.seconds) * time.Second).String()
	case s.months%12 == 0:
		return fmt.Sprintf("%dy", s.months/12)
	}
	return fmt.Sprintf("%dmo", s.months)
}

// A Period is one bucket's stretch of time.
type Period struct {
	series.Range           // clamped to the times that a frame can carry
	Start        time.Time // the first instant, in the scheme's zone
	Index        int64     // periods since the origin
	wall         int64     // the start on the wall clock, which a clock change may have skipped
}

// Wall returns the period's start as the wall clock names it, written as if in UTC.
func (p Period) Wall() time.Time { return time.Unix(p.wall, 0).UTC() }

// At returns the period that holds t.
func (s Scheme) At(t int64) Period {
	second := floorDiv(t, int64(time.Second))
	offset, _, _ := s.offsetAt(second)
	index := s.indexOf(second + offset)
	start, end := s.startOf(index, second), s.endOf(index, second)
	return Period{
		Range: series.Range{From: series.Time(time.Unix(start, 0)), To: series.Time(time.Unix(end, 0))},
		Start: time.Unix(start, 0).In(s.zone),
		Index: index,
		wall:  s.wallOf(index),
	}
}

// startOf follows a period back from one of its seconds, through any clock changes.
func (s Scheme) startOf(index, second int64) int64 {
	for {
		offset, since, _ := s.offsetAt(second)
		if start := s.wallOf(index) - offset; start > since {
			return start
		}
		if s.cutsAt(since) {
			return since
		}
		second = since - 1
	}
}

// endOf follows a period on from one of its seconds, through any clock changes.
func (s Scheme) endOf(index, second int64) int64 {
	for {
		offset, _, until := s.offsetAt(second)
		if end := s.wallOf(index+1) - offset; end < until {
			return end
		}
		if s.cutsAt(until) {
			return until
		}
		second = until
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
func (s Scheme) WithinDay() bool { return s.months == 0 && s.seconds < secondsPerDay }

// offsetAt returns the zone's offset at a second, and the seconds between which it holds.
func (s Scheme) offsetAt(second int64) (offset, since, until int64) {
	t := time.Unix(second, 0).In(s.zone)
	_, east := t.Zone()
	start, end := t.ZoneBounds()
	since, until = math.MinInt64, math.MaxInt64
	if !start.IsZero() {
		since = start.Unix()
	}
	if !end.IsZero() {
		until = end.Unix()
	}
	if until <= second {
		until += secondsPerDay // where a zone follows a rule, ZoneBounds ends leap years a day early
	}
	return int64(east), since, until
}

func (s Scheme) indexOf(wall int64) int64 {
	if s.months == 0 {
		return floorDiv(wall-s.origin.Unix(), s.seconds)
	}
	year, month, _ := time.Unix(wall, 0).UTC().Date()
	return floorDiv(int64(year-s.origin.Year())*12+int64(month-s.origin.Month()), s.months)
}

func (s Scheme) wallOf(index int64) int64 {
	if s.months == 0 {
		return s.origin.Unix() + index*s.seconds
	}
	return s.origin.AddDate(0, int(index*s.months), 0).Unix()
}

// Count returns how many periods r touches, without visiting them. For periods
// shorter than a day, each clock change can put it out by one.
func (s Scheme) Count(r series.Range) int64 {
	if r = r.Intersect(series.Always); r.Empty() {
		return 0
	}
	first, last := s.At(r.From), s.At(r.To-1)
	if s.WithinDay() {
		return (last.Start.Unix()-first.Start.Unix()+s.seconds/2)/s.seconds + 1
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
