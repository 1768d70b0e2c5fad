package column

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"zerorow/pkg/internal/series"
)

// NoTime stands for an empty cell among times.
const NoTime int64 = math.MinInt64

const dayMillis = 24 * 60 * 60 * 1000

// Cell is one row's time.
type Cell struct {
	Text   string
	Series string // rows of one series are in order among themselves
}

// Error is a fault in one cell. The caller knows where that row stands in the body.
type Error struct {
	Row int // from 0
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }

// TimeFormat is how a column spells its times. Times fills in what was left open.
type TimeFormat struct {
	Zone      *time.Location // of times without an offset; nil is UTC
	DateOrder string         // one of DateOrders
	Precision string         // one of Precisions
	Pattern   *Pattern       // if the sender states one, and then nothing is guessed
	// StatedOrder is the date order that a header claims. It counts only where the dates cannot tell.
	StatedOrder string
	// Now, in milliseconds, rules out readings of a date that would put it in the future.
	Now int64
	// Rows is how many cells there are, if that is known.
	Rows int
	// Mixed lets each cell have a spelling of its own, as records from several
	// senders do. The date order is still one for all.
	Mixed bool

	// Local is set by Times if it met a time without an offset.
	Local bool
	// Unfinished is set by Times to the number of rows at the end that lie in an
	// hour that a clock change repeats. Rows that follow them can be placed only
	// together with them.
	Unfinished int
}

// Times reads a column, which it may go through several times. The times are nanoseconds,
// cut to whole milliseconds. An error is an *Error.
func Times(cells iter.Seq[Cell], format *TimeFormat) ([]int64, error) {
	if format.Pattern == nil && !format.Mixed && holdsClockSpans(cells) {
		cells = starts(cells)
	}
	if format.DateOrder == "" && format.Pattern == nil {
		var err error
		if format.DateOrder, err = settleOrder(cells, format); err != nil {
			return nil, err
		}
	}
	r := timeReader{TimeFormat: *format}
	clock := newWallClock(format.Zone)
	times := make([]int64, 0, format.Rows)
	for cell := range cells {
		text := strings.TrimSpace(cell.Text)
		if text == "" {
			times = append(times, NoTime)
			continue
		}
		ms, local, err := r.read(text)
		if err == nil && local {
			format.Local = true
			ms, err = clock.instant(ms, len(times), cell.Series, text)
		}
		if err == nil {
			err = checkRange(ms, text)
		}
		if err != nil {
			return nil, &Error{len(times), err}
		}
		times = append(times, ms*1e6)
	}
	format.Unfinished = clock.settleRepeats(times)
	if format.Precision == "" && !format.Mixed {
		format.Precision = r.unit
	}
	return times, nil
}

// Epoch reads a lone epoch number as Times does.
func Epoch(text, precision string) (int64, error) {
	e, ok := scanEpoch(text)
	if !ok {
		return 0, fmt.Errorf("%.40q is not an epoch number", text)
	}
	ms, unit := e.millis(precision)
	if unit == "" {
		return 0, e.unknownUnit(text)
	}
	return ms * 1e6, checkRange(ms, text)
}

func checkRange(ms int64, text string) error {
	if ms < series.MinTime/1e6 || ms >= series.MaxTime/1e6 {
		if _, ok := scanEpoch(text); ok {
			return fmt.Errorf("%.40q is outside the years 1678 to 2261; check precision", text)
		}
		return fmt.Errorf("%.40q is outside the years 1678 to 2261", text)
	}
	return nil
}

// timeReader holds every cell to the spelling of the first.
type timeReader struct {
	TimeFormat
	first string
	unit  string    // of the first cell, if it is a number
	shape dateShape // of the first cell, if it is a date
	above stamp     // the last date read
}

// read returns milliseconds, which are a wall time if local is true.
func (r *timeReader) read(text string) (ms int64, local bool, err error) {
	if r.Pattern != nil {
		return r.Pattern.read(text)
	}
	// Most columns are RFC 3339 in UTC throughout. Below a time of that spelling, the checks that follow cannot fail.
	if r.above.hasOffset && r.above.shape() == yearFirst && looksLikeUTC(text) {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return t.UnixMilli(), false, nil
		}
	}
	e, isNumber := scanEpoch(text)
	if isNumber && r.Precision == serialDays {
		return e.serial(), true, r.agree(text, serialDays, 0)
	}
	if day, clock, found := strings.Cut(text, " "); found && len(day) == len("45670") && countDigits(day) == len(day) {
		if e, _ = scanEpoch(day); r.Precision != serialDays {
			return 0, false, e.unknownUnit(day)
		}
		text = time.UnixMilli(e.serial()).UTC().Format(time.DateOnly) + " " + clock
	}
	if isNumber && r.isDateAndHour(text) {
		text += "00"
	} else if isNumber {
		if e.rounded() && !r.Mixed {
			return 0, false, fmt.Errorf("%.40q has lost its last digits; format the column as a whole number and save it again", text)
		}
		if ms, unit := e.millis(r.Precision); unit != "" {
			return ms, false, r.agree(text, unit, 0)
		}
	}
	s, ok := scanStamp(text)
	ms, exists := s.wall(r.DateOrder)
	switch {
	case isNumber && (!ok || !exists || !likelyYear(s)):
		return 0, false, e.unknownUnit(text)
	case !ok:
		return 0, false, fmt.Errorf("%.40q is not a time; write it as 2025-01-31T23:30:00Z, or give its spelling with timeFormat", text)
	case s.count == 0:
		return 0, false, fmt.Errorf("%.40q has no date; if another column holds it, name both with time=…&time=…", text)
	case !exists && s.shape() == unordered:
		return 0, false, fmt.Errorf("%.40q is not a date in the column's order, dateOrder=%s", text, r.DateOrder)
	case !exists:
		return 0, false, fmt.Errorf("%.40q is not a day of the calendar; if it is spelled in another way, add timeFormat", text)
	case s.zoneName != "" && r.Zone == nil:
		return 0, false, fmt.Errorf("%s in %.40q does not tell the offset; add timezone, such as timezone=Europe/Vienna", s.zoneName, text)
	}
	if err := r.checkOffset(text, &s); err != nil {
		return 0, false, err
	}
	return ms - s.offset.Milliseconds(), !s.hasOffset, r.agree(text, "", s.shape())
}

// looksLikeUTC spares time.Parse the texts that it would refuse, as its errors are slow.
func looksLikeUTC(text string) bool {
	return len(text) >= len("2025-01-31T23:30:00Z") && text[len(time.DateOnly)] == 'T' && text[len(text)-1] == 'Z'
}

// isDateAndHour tells 2025013123, as weather services write it, from epoch seconds, which would lie in 2034.
func (r *timeReader) isDateAndHour(text string) bool {
	if len(text) != len("2025013123") || r.Mixed || r.Precision != "" || r.unit != "" {
		return false
	}
	s, ok := scanStamp(text + "00")
	ms, exists := s.wall("")
	return ok && exists && likelyYear(s) && ms < r.Now+dayMillis && int64(atoi(text))*1000 > r.Now+dayMillis
}

// checkOffset refuses to take some times for UTC beside others that have an offset.
func (r *timeReader) checkOffset(text string, s *stamp) error {
	above := r.above
	r.above = *s
	if !r.Mixed && above.count > 0 && s.hasOffset != above.hasOffset && r.Zone == nil {
		return fmt.Errorf("of %.40q and the time above it, only one has an offset; add timezone for those without", text)
	}
	return nil
}

// likelyYear tells 20250131 from a number that only happens to have eight digits.
func likelyYear(s stamp) bool { return 1900 <= s.fields[0].value && s.fields[0].value < 2100 }

// agree refuses a second spelling. It is the mark of a spreadsheet that took
// some cells for dates, with day and month swapped, and left the others as text.
func (r *timeReader) agree(text, unit string, shape dateShape) error {
	if r.first == "" {
		r.first, r.unit, r.shape = text, unit, shape
	}
	switch {
	case r.Mixed || unit == r.unit && shape == r.shape:
		return nil
	case unit != "" && r.unit != "":
		return fmt.Errorf("%.40q counts in %s, but the first time, %.40q, in %s; a column has one precision", text, unit, r.first, r.unit)
	}
	return fmt.Errorf("%.40q is spelled unlike the first time, %.40q; a column has one format", text, r.first)
}
