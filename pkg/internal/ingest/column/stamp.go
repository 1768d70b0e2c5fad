package column

import (
	"strings"
	"time"
	"unicode"
)

// stamp is a date, a time of day or both, taken apart before the order of day
// and month is known. time.Parse would need a layout for each of the thousands
// of ways to combine the parts.
type stamp struct {
	fields    [3]dateField
	count     int  // of fields
	separator byte // after the first field

	hasClock bool
	clock    time.Duration // since midnight
	halfDay  bool          // it has AM or PM

	hasOffset bool
	afterUTC  bool // a number may follow, as in GMT+0100
	offset    time.Duration
	zoneName  string // an abbreviation that gives no offset, such as IST
}

type dateField struct {
	value  int
	digits int // 0 for the name of a month
}

// scanStamp reports whether text is a whole date, a time of day, or both, or a period of them.
func scanStamp(text string) (stamp, bool) {
	if start, isPeriod := scanPeriod(text); isPeriod {
		return start, true
	}
	return scanMoment(text)
}

func scanMoment(text string) (s stamp, ok bool) {
	if hasISOStart(text) {
		s.fields, s.count, s.separator = [3]dateField{{atoi(text[:4]), 4}, {atoi(text[5:7]), 2}, {atoi(text[8:10]), 2}}, 3, '-'
		text = text[len(isoStart)-1:]
	}
	for ok = true; ok && text != ""; {
		switch c := text[0]; {
		case isDigit(c):
			text, ok = s.number(text)
		case s.hasClock && s.count%3 == 0 && (c == '+' || c == '-') && countDigits(text[1:]) > 0:
			text, ok = s.numericOffset(text)
		case s.hasOffset && (c == '(' || c == '['):
			text = "" // the zone's name, after its offset
		case strings.IndexByte(" -/.,_", c) >= 0:
			if s.count == 1 && s.separator == 0 {
				s.separator = c
			}
			text = text[1:]
		default:
			text, ok = s.word(text)
		}
	}
	return s, ok && (s.count == 3 || s.count == 0 && s.hasClock)
}

// isoStart is how most times begin. Taking it in one step only saves time.
const isoStart = "0000-00-00T0"

func hasISOStart(text string) bool {
	return len(text) >= len(isoStart) && text[4] == '-' && text[7] == '-' && (text[10] == 'T' || text[10] == ' ') &&
		countDigits(text) == 4 && countDigits(text[5:]) == 2 && countDigits(text[8:]) == 2 && isDigit(text[11])
}

func (s *stamp) add(value, digits int) bool {
	if s.count == len(s.fields) {
		return false
	}
	s.fields[s.count] = dateField{value, digits}
	s.count++
	return true
}

func (s *stamp) number(text string) (rest string, ok bool) {
	n := countDigits(text)
	switch {
	case s.count == 0 && (n == 8 || n == 12 || n == 14): // 20250131, perhaps with 2330
		s.fields, s.count = [3]dateField{{atoi(text[:4]), 4}, {atoi(text[4:6]), 2}, {atoi(text[6:8]), 2}}, 3
		return text[8:], true
	case s.count == 3 || strings.HasPrefix(text[n:], ":"):
		return s.timeOfDay(text)
	}
	return text[n:], (n <= 2 || n == 4) && s.add(atoi(text[:n]), n)
}

// timeOfDay reads 23:30, 23:30:15.250, 23.30, 23h30, 233015, or the 11 of 11 PM.
func (s *stamp) timeOfDay(text string) (rest string, ok bool) {
	var parts [3]int
	count := 0
	switch n := countDigits(text); n {
	case 4, 6:
		for ; count < n/2; count++ {
			parts[count], text = atoi(text[:2]), text[2:]
		}
	case 1, 2:
		parts[0], text, count = atoi(text[:n]), text[n:], 1
		for marks := ":.h"; count < 3 && text != "" && strings.IndexByte(marks, text[0]) >= 0; count++ {
			marks = text[:1] // 30:15.2 is a spreadsheet's minutes and seconds, not a time of day
			if n = countDigits(text[1:]); n != 2 && (n != 1 || marks != ":") {
				return "", false
			}
			parts[count], text = atoi(text[1:1+n]), text[1+n:]
		}
	}
	clock := time.Duration(parts[0])*time.Hour + time.Duration(parts[1])*time.Minute + time.Duration(parts[2])*time.Second
	if count == 3 && len(text) > 1 && (text[0] == '.' || text[0] == ',' || text[0] == ':' && countDigits(text[1:]) == 3) {
		n := countDigits(text[1:])
		clock += time.Duration(fraction(text[1:1+n], 1e9))
		text = text[1+n:]
	}
	complete := count > 1 || count == 1 && hasHalfDay(text)
	// A spreadsheet may have given midnight to the date that stands before the time of day.
	ok = s.clock == 0 && !s.hasOffset && complete && parts[1] < 60 && parts[2] < 60 && clock <= 24*time.Hour
	s.hasClock, s.clock, s.halfDay = true, clock, false
	return text, ok
}

func hasHalfDay(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return strings.HasPrefix(text, "am") || strings.HasPrefix(text, "pm")
}

func (s *stamp) numericOffset(text string) (rest string, ok bool) {
	sign, rest := text[0], text[1:]
	var hours, minutes int
	switch n := countDigits(rest); {
	case n == 4:
		hours, minutes, rest = atoi(rest[:2]), atoi(rest[2:4]), rest[4:]
	case n > 2:
		return "", false
	case strings.HasPrefix(rest[n:], ":") && countDigits(rest[n+1:]) == 2:
		hours, minutes, rest = atoi(rest[:n]), atoi(rest[n+1:n+3]), rest[n+3:]
	default:
		hours, rest = atoi(rest[:n]), rest[n:]
	}
	ok = (!s.hasOffset || s.afterUTC) && hours <= 14 && minutes < 60
	s.hasOffset, s.afterUTC, s.offset = true, false, time.Duration(hours)*time.Hour+time.Duration(minutes)*time.Minute
	if sign == '-' {
		s.offset = -s.offset
	}
	return rest, ok
}

func (s *stamp) word(text string) (rest string, ok bool) {
	switch { // The two words of RFC 3339 come first, for speed.
	case s.count == 3 && len(text) > 1 && text[0] == 'T' && isDigit(text[1]):
		return text[1:], true
	case text == "Z":
		s.hasOffset = true
		return "", s.hasClock
	}
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); rest != text {
		return rest, true
	}
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	word := text[:len(text)-len(rest)]
	lower := strings.ToLower(word)
	if (lower == "a" || lower == "p") && len(rest) > 1 && strings.EqualFold(rest[:2], ".m") {
		lower, rest = lower+"m", rest[2:]
	}
	switch {
	case lower == "am" || lower == "pm":
		return rest, s.setHalfDay(lower == "pm")
	case months[lower] != 0:
		return rest, s.add(months[lower], 0)
	case fillers[lower]:
		n := countDigits(rest)
		isName := s.count == 0 && !s.hasClock && n > 0 && !strings.HasPrefix(rest[n:], ":") // DE20250131 or T1.2.10, but not T10:00
		return rest, !isName
	}
	return rest, s.namedOffset(word)
}

func (s *stamp) setHalfDay(afternoon bool) bool {
	ok := s.hasClock && !s.halfDay && (afternoon || s.clock < 13*time.Hour)
	s.halfDay = true
	switch {
	case afternoon && s.clock < 12*time.Hour:
		s.clock += 12 * time.Hour
	case !afternoon && s.clock >= 12*time.Hour:
		s.clock -= 12 * time.Hour
	}
	return ok
}

func (s *stamp) namedOffset(word string) bool {
	hours, known := zoneHours[strings.ToUpper(word)]
	switch {
	case !s.hasClock || !known && (len(word) < 3 || len(word) > 5 || word != strings.ToUpper(word)):
		return false
	case s.hasOffset: // +0100 CET
	case known:
		s.hasOffset, s.offset = true, time.Duration(hours)*time.Hour
		s.afterUTC = strings.EqualFold(word, "UTC") || strings.EqualFold(word, "GMT")
	default:
		s.zoneName = word
	}
	return true
}

// atoi reads a few digits.
func atoi(digits string) int {
	n := 0
	for _, c := range []byte(digits) {
		n = n*10 + int(c-'0')
	}
	return n
}

// fraction returns 0.digits of unit, which is a power of ten, rounded down.
func fraction(digits string, unit int64) int64 {
	var sum int64
	for i := 0; i < len(digits) && unit > 1; i++ {
		unit /= 10
		sum += int64(digits[i]-'0') * unit
	}
	return sum
}
