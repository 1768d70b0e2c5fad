package calendar

import (
	"strings"
	"time"
)

// The units are a thousand times apart, so at most one puts a number in this span.
var (
	earliestEpoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	latestEpoch   = time.Date(2262, 1, 1, 0, 0, 0, 0, time.UTC)
)

// EpochUnit is a unit in which times are counted from 1970.
type EpochUnit struct {
	Name   string
	Length time.Duration
}

// EpochUnits are all of them, the longest first.
var EpochUnits = []EpochUnit{{"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond}, {"ns", time.Nanosecond}}

// GuessEpochUnit returns the unit that makes n a time from 1980 to 2261.
func GuessEpochUnit(n int64) (EpochUnit, bool) {
	for _, unit := range EpochUnits {
		if seconds := n / int64(time.Second/unit.Length); earliestEpoch.Unix() <= seconds && seconds < latestEpoch.Unix() {
			return unit, true
		}
	}
	return EpochUnit{}, false
}

// ParseISO reads an ISO 8601 date, with or without a time of day after a T or a
// space. It is in UTC unless it has an offset.
func ParseISO(text string) (time.Time, bool) {
	if date := len(time.DateOnly); len(text) > date && text[date] == ' ' {
		text = text[:date] + "T" + text[date+1:]
	}
	text = strings.ToUpper(text)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, offset := range []string{"Z07:00", "", "Z0700", "Z07"} {
			if t, err := time.Parse(time.DateOnly+clock+offset, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
