package cassandra

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/series"
)

const (
	secondsPerDay = 24 * 60 * 60
	dateEpoch     = 1 << 31                 // 1970-01-01 as a date's unsigned day
	uuidEpoch     = 122_192_928_000_000_000 // 1970 in a timeuuid's ticks, counted from 1582
	uuidTick      = 100 * time.Nanosecond
)

// nanoseconds returns count units since 1970, if a frame can carry that time.
func nanoseconds(count int64, unit time.Duration) (int64, bool) {
	if count < series.MinTime/int64(unit) || count >= series.MaxTime/int64(unit) {
		return 0, false
	}
	return count * int64(unit), true
}

func timestampTime(value []byte) (int64, bool) {
	return nanoseconds(int64(binary.BigEndian.Uint64(value)), time.Millisecond)
}

// timestampText falls back on milliseconds where RFC 3339 has no year.
func timestampText(value []byte) string {
	millis, _ := integer(value)
	if t := time.UnixMilli(millis).UTC(); 0 <= t.Year() && t.Year() <= 9999 {
		return t.Format(time.RFC3339Nano)
	}
	return strconv.FormatInt(millis, 10)
}

// parseTimestamp takes what CQL does: milliseconds, or a date with an optional
// time and offset. Without an offset it is UTC, not the server's zone.
func parseTimestamp(text string) ([]byte, bool) {
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil {
		return int64Bytes(millis), true
	}
	t, ok := calendar.ParseISO(text)
	return int64Bytes(t.UnixMilli()), ok
}

func dateDays(value []byte) (int64, bool) {
	return int64(binary.BigEndian.Uint32(value)) - dateEpoch, true
}

func dateTime(value []byte) (int64, bool) {
	days, _ := dateDays(value)
	return nanoseconds(days, secondsPerDay*time.Second)
}

func dateText(value []byte) string {
	days, _ := dateDays(value)
	return time.Unix(days*secondsPerDay, 0).UTC().Format(time.DateOnly)
}

var dateSpelling = regexp.MustCompile(`^(-?\d{4,7})-(\d\d)-(\d\d)$`)

// parseDate does not use time.Parse, which knows only years of four digits.
func parseDate(text string) ([]byte, bool) {
	parts := dateSpelling.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	year, _ := strconv.Atoi(parts[1])
	month, _ := strconv.Atoi(parts[2])
	day, _ := strconv.Atoi(parts[3])
	value := int64Bytes(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + dateEpoch)[4:]
	return value, dateText(value) == text
}

func clockText(value []byte) string {
	sinceMidnight, _ := integer(value)
	return time.Unix(0, sinceMidnight).UTC().Format("15:04:05.999999999")
}

func parseClock(text string) ([]byte, bool) {
	t, err := time.Parse(time.DateTime, "1970-01-01 "+text)
	return int64Bytes(t.UnixNano()), err == nil
}

func uuidTime(value []byte) (int64, bool) {
	fields := binary.BigEndian.Uint64(value) // low 32 bits, middle 16, version 4, high 12
	ticks := fields>>32 | (fields>>16&0xffff)<<32 | (fields&0xfff)<<48
	return nanoseconds(int64(ticks)-uuidEpoch, uuidTick)
}

// TimeUUID returns the least timeuuid at a time in nanoseconds since 1970, or
// the greatest. Cassandra orders the last eight bytes as signed ones.
func TimeUUID(at int64, greatest bool) Raw {
	ticks := uint64(series.Floor(at, uuidTick)/int64(uuidTick) + uuidEpoch)
	rest := uint64(0x8080808080808080)
	if greatest {
		rest = 0x7f7f7f7f7f7f7f7f
	}
	fields := ticks<<32 | (ticks>>32&0xffff)<<16 | 0x1000 | ticks>>48&0xfff
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, fields), rest)
}

// A duration has three parts of one sign: months, days and nanoseconds.
type durationUnit struct {
	name string
	part int
	size uint64
}

var durationUnits = []durationUnit{
	{"y", 0, 12}, {"mo", 0, 1}, {"d", 1, 1}, {"h", 2, 3600e9}, {"m", 2, 60e9}, {"s", 2, 1e9}, {"ms", 2, 1e6}, {"us", 2, 1e3}, {"ns", 2, 1},
	{"w", 1, 7}, // last, so that it is read and never written
}

func durationText(value []byte) string {
	var parts [3]uint64
	sign := ""
	for i := range parts {
		var zigzag uint64
		zigzag, value = cutVint(value)
		parts[i] = zigzag>>1 + zigzag&1
		if zigzag&1 == 1 {
			sign = "-"
		}
	}
	if parts == [3]uint64{} {
		return "0s"
	}
	text := []byte(sign)
	for _, unit := range durationUnits {
		if count := parts[unit.part] / unit.size; count > 0 {
			text = append(strconv.AppendUint(text, count, 10), unit.name...)
			parts[unit.part] %= unit.size
		}
	}
	return string(text)
}

var durationTerm = regexp.MustCompile(`^(\d+)([a-z]+)`)

func parseDuration(text string) ([]byte, bool) {
	rest, negative := strings.CutPrefix(strings.ToLower(text), "-")
	var parts [3]uint64
	limits := [3]uint64{math.MaxInt32, math.MaxInt32, math.MaxInt64}
	for more := true; more; more = rest != "" {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil {
			return nil, false
		}
		count, err := strconv.ParseUint(term[1], 10, 64)
		i := slices.IndexFunc(durationUnits, func(unit durationUnit) bool { return unit.name == term[2] })
		if err != nil || i < 0 {
			return nil, false
		}
		unit := durationUnits[i]
		if count > (limits[unit.part]-parts[unit.part])/unit.size {
			return nil, false
		}
		parts[unit.part] += count * unit.size
		rest = rest[len(term[0]):]
	}
	var value []byte
	for _, part := range parts {
		zigzag := part << 1
		if negative && part > 0 {
			zigzag--
		}
		value = appendVint(value, zigzag)
	}
	return value, true
}
