package calendar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const (
	longestSize = 200 * 366 * 24 * time.Hour
	usualMonth  = 30*24*time.Hour + 630*time.Minute
)

// Size is a number of months, or a fixed length on a wall clock. The zero Size is none.
type Size struct {
	months, millis int64
	weeks          bool // it was spelled in weeks, whose windows start on Mondays
}

// Fixed returns a size of at least a millisecond.
func Fixed(length time.Duration) Size { return Size{millis: max(1, length.Milliseconds())} }

var monthsOrYears = regexp.MustCompile(`^([1-9]\d{0,3})(mo|M|y)$`)

// ParseSize reads a size such as 30s, 15m, 6h, 1d, 1w, 1mo (or 1M) or 1y, from 1 ms to 200 years.
func ParseSize(text string) (Size, bool) {
	text = strings.TrimSpace(text)
	if parts := monthsOrYears.FindStringSubmatch(text); parts != nil {
		months, _ := strconv.ParseInt(parts[1], 10, 64)
		if parts[2] == "y" {
			months *= 12
		}
		return Size{months: months}, months <= int64(longestSize/usualMonth)
	}
	// A bare number or a fraction of a month would be read as some size, but hardly the one meant.
	parsed, err := loose.ParseDuration(text)
	length := time.Duration(parsed)
	if err != nil || length == 0 || length > longestSize || length%time.Millisecond != 0 || !strings.ContainsAny(text[len(text)-1:], "smhdw") {
		return Size{}, false
	}
	return Size{millis: length.Milliseconds(), weeks: strings.HasSuffix(text, "w")}, true
}

// IsZero reports whether s is none.
func (s Size) IsZero() bool { return s == Size{} }

// InMonths reports whether s follows the calendar's months.
func (s Size) InMonths() bool { return s.months > 0 }

// Usual returns the length of s, taking a month as an average one.
func (s Size) Usual() time.Duration {
	return time.Duration(s.millis)*time.Millisecond + time.Duration(s.months)*usualMonth
}

// String spells s as ParseSize reads it.
func (s Size) String() string {
	switch {
	case s.weeks && s.millis%(7*dayMillis) == 0:
		return fmt.Sprintf("%dw", s.millis/(7*dayMillis))
	case s.months == 0:
		return loose.Duration(s.Usual()).String()
	case s.months%12 == 0:
		return fmt.Sprintf("%dy", s.months/12)
	}
	return fmt.Sprintf("%dmo", s.months)
}

// Before returns the time that lies s before t. See After.
func (s Size) Before(t int64, zone *time.Location) (_ int64, exists bool) {
	return Size{months: -s.months, millis: -s.millis}.After(t, zone)
}

// After returns the time that lies s after t. Days and months are counted on the
// zone's wall clock. A date that its month lacks, such as 30 February, does not
// exist, and gives the start of the next month.
func (s Size) After(t int64, zone *time.Location) (_ int64, exists bool) {
	if s.months == 0 && (s.millis == 0 || s.millis%dayMillis != 0) {
		return series.Shift(t, s.Usual()), true
	}
	from := time.Unix(0, t).In(zone)
	moved := from.AddDate(0, int(s.months), int(s.millis/dayMillis))
	if s.months != 0 && moved.Day() < from.Day()-1 {
		return series.Time(time.Date(moved.Year(), moved.Month(), 1, 0, 0, 0, 0, zone)), false
	}
	return series.Time(moved), true
}

// addMonths moves a wall time. A day that its month lacks becomes that month's last.
func addMonths(wall time.Time, months int64) time.Time {
	moved := wall.AddDate(0, int(months), 0)
	if moved.Day() != wall.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}
