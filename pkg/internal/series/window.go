package series

import (
	"math"
	"regexp"
	"strconv"
	"time"

	"zerorow/pkg/internal/fault"
)

const (
	hourMillis = int64(time.Hour / time.Millisecond)
	dayMillis  = 24 * hourMillis
	// The first Monday of 1970, from which weeks count.
	mondayMillis   = 4 * dayMillis
	maxWindowYears = 200
)

// Window is the size of a window on a wall clock. The zero Window is one window
// for the whole range.
//
// In this file times are milliseconds, which cannot overflow, and a wall time is
// an instant plus its zone's offset.
type Window struct {
	months int
	length int64
	origin int64
}

// Every returns windows of a fixed size, of at least a millisecond.
func Every(size time.Duration) Window { return Window{length: max(1, size.Milliseconds())} }

var calendarWindow = regexp.MustCompile(`^([1-9]\d{0,5})(d|w|mo|M|y)$`)

// ParseWindow reads a size such as 30s, 15m, 6h, 1d, 1w, 1mo (or 1M) or 1y.
func ParseWindow(text string) (Window, error) {
	var w Window
	if parts := calendarWindow.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.Atoi(parts[1])
		switch parts[2] {
		case "d":
			w.length = int64(count) * dayMillis
		case "w":
			w.length, w.origin = int64(count)*7*dayMillis, mondayMillis
		case "y":
			w.months = count * 12
		default:
			w.months = count
		}
	} else if size, err := time.ParseDuration(text); err == nil && size > 0 && size%time.Millisecond == 0 {
		w = Every(size)
	}
	if w == (Window{}) || w.usualLength() > maxWindowYears*366*dayMillis {
		return w, fault.Invalid.Errorf("window %q is not auto, range or a size such as 30s, 15m, 6h, 1d, 1w, 1mo or 1y", text)
	}
	return w, nil
}

func (w Window) usualLength() int64 { return w.length + int64(w.months)*dayMillis*3044/100 }

// Count estimates how many windows r has, without making them.
func (w Window) Count(r Range) int {
	if w == (Window{}) {
		return 1
	}
	return int(math.Ceil(Seconds(r.From, max(r.From, r.To)) * 1000 / float64(w.usualLength())))
}

// nextWall returns the first wall time after wall at which a window starts.
func (w Window) nextWall(wall int64) int64 {
	if w.months == 0 {
		return Floor(wall-w.origin, time.Duration(w.length)) + w.length + w.origin
	}
	year, month, _ := time.UnixMilli(wall).UTC().Date()
	next := ((year*12+int(month)-1)/w.months + 1) * w.months
	return time.Date(next/12, time.Month(next%12+1), 1, 0, 0, 0, 0, time.UTC).UnixMilli()
}

// next returns the first start of a window after the instant t.
//
// When a clock goes back, windows of up to an hour come twice, so that they keep
// their length; longer ones, days above all, grow instead. A start that the
// clock skips falls on the change itself.
func (w Window) next(t int64, zone *time.Location) int64 {
	offset, until := offsetAt(t, zone)
	wall := w.nextWall(t + offset)
	if w.usualLength() > hourMillis {
		for firstInstant(wall, zone) <= t {
			wall = w.nextWall(wall)
		}
		return firstInstant(wall, zone)
	}
	if wall-offset < until {
		return wall - offset
	}
	offset, _ = offsetAt(until, zone)
	if wall <= until+offset {
		return until
	}
	return w.nextWall(until+offset-1) - offset
}

// firstInstant returns the first instant at which zone's clock shows wall or later.
func firstInstant(wall int64, zone *time.Location) int64 {
	for t := wall - dayMillis; ; {
		offset, until := offsetAt(t, zone)
		if wall-offset < until {
			return max(t, wall-offset)
		}
		t = until
	}
}

// offsetAt returns zone's offset at t, and an instant until which it holds.
func offsetAt(t int64, zone *time.Location) (offset, until int64) {
	local := time.UnixMilli(t).In(zone)
	_, seconds := local.Zone()
	_, end := local.ZoneBounds()
	if end.IsZero() {
		return int64(seconds) * 1000, math.MaxInt64
	}
	if !end.After(local) {
		// Past a zone's table, ZoneBounds ends a leap year one day early.
		end = end.Add(24 * time.Hour)
	}
	return int64(seconds) * 1000, end.UnixMilli()
}
