package loose

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"zerorow/pkg/internal/fault"
)

const day = 24 * time.Hour

// Duration is a length of time, written as 30s, 1h30m, 7d, 2w, 6mo (of 30 days)
// or 1y (of 365 days). A bare number is seconds.
type Duration time.Duration

// gtime.ParseDuration is not used: its months and years are averages with odd
// hours, and it wraps round on overflow.
var (
	countAndUnit = regexp.MustCompile(`^(\d+(?:\.\d+)?)(d|w|mo|M|y|)$`)
	longUnits    = map[string]time.Duration{"": time.Second, "d": day, "w": 7 * day, "mo": 30 * day, "M": 30 * day, "y": 365 * day}
)

// ParseDuration reads a Duration, which is never negative.
func ParseDuration(text string) (Duration, error) {
	if parts := countAndUnit.FindStringSubmatch(text); parts != nil {
		count, err := strconv.ParseFloat(parts[1], 64)
		if length := count * float64(longUnits[parts[2]]); err == nil && length < math.MaxInt64 {
			return Duration(time.Duration(length).Round(time.Millisecond)), nil
		}
	} else if length, err := time.ParseDuration(text); err == nil && length >= 0 {
		return Duration(length), nil
	}
	return 0, fault.Invalid.Errorf("%q is not a duration such as 30s, 15m or 7d", text)
}

// String spells d in the largest unit that divides it.
func (d Duration) String() string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"d", day}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}} {
		if d != 0 && time.Duration(d)%unit.length == 0 {
			return fmt.Sprintf("%d%s", int64(time.Duration(d)/unit.length), unit.name)
		}
	}
	return time.Duration(d).String()
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *Duration) UnmarshalJSON(data []byte) error { return scalar(data, d, ParseDuration) }

// MarshalJSON implements json.Marshaler.
func (d Duration) MarshalJSON() ([]byte, error) { return json.Marshal(d.String()) }
