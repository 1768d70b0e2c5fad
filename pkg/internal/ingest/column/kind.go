package column

import "strings"

// Kind is what one cell looks like. It serves to find a table and its columns,
// never to read them.
type Kind uint8

// The kinds.
const (
	Empty Kind = iota
	Text
	Number
	EpochNumber // a number that could be a time
	TimeOfDay
	Date
	DateTime
)

// KindOf returns what a cell looks like.
func KindOf(cell string) Kind {
	cell = strings.TrimSpace(cell)
	s, isStamp := scanStamp(cell)
	if !isStamp && strings.Contains(cell, ":") { // the end of 15:00-16:00 is too large for an offset
		s, isStamp = scanStamp(withoutSpanEnd(cell))
	}
	kind := scanNumber(cell).kind
	if e, ok := scanEpoch(cell); ok {
		if _, unit := e.millis(""); unit != "" {
			return EpochNumber
		}
		if _, exists := s.wall(""); isStamp && exists && likelyYear(s) {
			return EpochNumber // 20250131 may as well be a meter's count
		}
	}
	switch {
	case kind == missing:
		return Empty
	case strings.EqualFold(cell, "no"): // the header of row numbers, more often than not
		return Text
	case kind != text:
		return Number
	case !isStamp || s.count > 0 && s.fields[0].digits != 4 && s.fields[2].digits < 2: // 1.2.3
		return Text
	case s.count == 0:
		return TimeOfDay
	case s.hasClock:
		return DateTime
	}
	return Date
}

// IsMidnight reports whether a cell is a date whose time of day, if it has one, is 00:00.
func IsMidnight(cell string) bool {
	s, ok := scanStamp(strings.TrimSpace(cell))
	return ok && s.count > 0 && s.clock == 0 && !s.hasOffset
}

// IsOffsetFor reports whether a cell, such as +01:00 or CET, gives a time of day the zone that it lacks.
func IsOffsetFor(cell, time string) bool {
	alone, ok := scanStamp(strings.TrimSpace(time))
	joined, joins := scanStamp(strings.TrimSpace(time) + " " + strings.TrimSpace(cell))
	return ok && alone.hasClock && !alone.hasOffset && joins && (joined.hasOffset || joined.zoneName != "")
}

// IsNumber reports whether a cell of this kind can be read as a number.
func (k Kind) IsNumber() bool { return k == Number || k == EpochNumber }

// IsDate reports whether a cell of this kind spells out a day.
func (k Kind) IsDate() bool { return k == Date || k == DateTime }

// IsTime reports whether a cell of this kind can place a row in time.
func (k Kind) IsTime() bool { return k.IsDate() || k == EpochNumber }
