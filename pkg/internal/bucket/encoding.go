// Package bucket turns a time range into the partition keys that hold it, and
// spells a calendar's periods as a column's values. It does no I/O.
package bucket

import (
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// Form is the way in which a column holds a time.
type Form int

// The forms, with the encodings that have them.
const (
	Native    Form = iota // native: a timestamp, timeuuid, date or time of day
	Epoch                 // s, ms, us, ns: units since 1970
	Index                 // index: periods since the origin
	Patterned             // such as yyyy-MM-dd: parts of the wall clock
	Added                 // +ms, +15m and the like: steps added to what other columns say
)

// An Encoding says how one column spells a time or a period.
type Encoding struct {
	Form    Form
	Unit    time.Duration // of Epoch and Added
	Pattern Pattern       // of Patterned
	text    string
}

// ParseEncoding reads an encoding. Empty text is native.
func ParseEncoding(text string) (Encoding, error) {
	text = strings.TrimSpace(text)
	name, added := strings.CutPrefix(strings.Replace(text, "µ", "u", 1), "+")
	unit := slices.IndexFunc(calendar.EpochUnits, func(u calendar.EpochUnit) bool { return u.Name == name })
	switch {
	case text == "" || text == "native":
		return Encoding{Form: Native, text: "native"}, nil
	case text == "index":
		return Encoding{Form: Index, text: text}, nil
	case added:
		step, err := parseStep(name)
		return Encoding{Form: Added, Unit: step, text: text}, err
	case unit >= 0:
		return Encoding{Form: Epoch, Unit: calendar.EpochUnits[unit].Length, text: text}, nil
	}
	pattern, err := ParsePattern(text)
	if err != nil {
		return Encoding{}, fault.Invalid.Errorf("unknown encoding %q (%w): use native, s, ms, us, ns, index, +us or a pattern such as yyyy-MM-dd", text, err)
	}
	return Encoding{Form: Patterned, Pattern: pattern, text: text}, nil
}

// parseStep reads the size of an added count: a duration such as 15m, or its unit alone.
func parseStep(text string) (time.Duration, error) {
	unit := strings.TrimLeft(text, "0123456789.")
	size := text
	if unit == text {
		size = "1" + unit
	}
	step, err := loose.ParseDuration(size)
	// Months and years have no fixed size, and a bare number would be taken for seconds.
	if err != nil || step == 0 || unit == "" || !strings.ContainsAny(unit[len(unit)-1:], "smhdw") {
		return 0, fault.Invalid.Errorf("+%s is not a step of a fixed size, such as +ms, +1m or +15m", text)
	}
	return time.Duration(step), nil
}

// String returns the encoding as ParseEncoding reads it.
func (e Encoding) String() string { return e.text }

// Key spells a period: as a time.Time in the scheme's zone for Native, so that
// its Date is the local one; as a string for Patterned; and else as an int64.
func (e Encoding) Key(p calendar.Period) any {
	switch e.Form {
	case Native:
		return p.Start
	case Index:
		return p.Index
	case Patterned:
		return e.Pattern.Format(p.Wall())
	default:
		if e.Unit == time.Nanosecond {
			return p.From
		}
		return p.Start.Unix() * int64(time.Second/e.Unit)
	}
}

// A Bucket is a stretch of time whose rows share one key.
type Bucket struct {
	series.Range
	Key []any // an Encoding.Key for each column
}

// Plan lists the buckets that r touches, oldest first, and refuses to visit more
// than limit periods. A key that does not name the year, or that names a
// repeated hour, comes up once for each stretch of time that it holds.
func Plan(s calendar.Scheme, r series.Range, limit int, encodings ...Encoding) ([]Bucket, error) {
	for _, e := range encodings {
		if e.Form == Added {
			return nil, fault.Invalid.Errorf("%s adds to a time and cannot name a bucket: use s, ms, us, ns or index", e)
		}
		// Numbered weeks start on Mondays whatever the origin, and a new year can cut one in two.
		if e.Pattern.Has(Week) && !s.WithinDay() {
			s = calendar.Daily.In(s.Zone())
		}
	}
	count := s.Count(r)
	if count > int64(limit) {
		return nil, fault.Invalid.Errorf("the time range spans %d buckets of %s, and the limit is %d: narrow the time range", count, s, limit)
	}
	buckets := make([]Bucket, 0, count)
	for period := range s.Forward(r) {
		key := make([]any, len(encodings))
		for i, e := range encodings {
			key[i] = e.Key(period)
		}
		if last := len(buckets) - 1; last >= 0 && slices.Equal(buckets[last].Key, key) {
			buckets[last].To = period.To
		} else {
			buckets = append(buckets, Bucket{period.Range, key})
		}
	}
	return buckets, nil
}
