package column

import (
	"iter"
	"regexp"
	"strings"
)

// A reading for a period lies at the period's start.

var periodMarks = []string{" to ", " bis ", " - ", " – ", "/"}

// scanPeriod returns the start of a text that is two times with a mark between them.
func scanPeriod(text string) (start stamp, ok bool) {
	if strings.IndexByte(text, ' ') < 0 && strings.IndexByte(text, '/') < 0 {
		return start, false
	}
	for _, mark := range periodMarks {
		from, to, found := strings.Cut(text, mark)
		if !found || len(from) < len("0:00") {
			continue
		}
		if start, ok = scanMoment(from); ok {
			if end, ok := scanMoment(to); ok && start.standsWithout(&end) {
				return start, true
			}
		}
	}
	return start, false
}

// standsWithout reports whether s is whole without the end. It is not in "2025-01-31 - 10:00", or in "1:00 - 2:00 PM".
func (s *stamp) standsWithout(end *stamp) bool {
	return s.hasClock == end.hasClock && s.count >= end.count && s.halfDay == end.halfDay && s.hasOffset == end.hasOffset && s.zoneName == end.zoneName
}

// clockSpan matches what may be a period, as in 10:00-11:00, or a time with an offset.
var clockSpan = regexp.MustCompile(`(?:^|[^:\d])(\d\d?:\d\d)[-–](\d\d?:\d\d)$`)

// holdsClockSpans tells periods from offsets: from one row to another, both ends of a period move.
func holdsClockSpans(cells iter.Seq[Cell]) bool {
	var first []string
	for cell := range cells {
		text := strings.TrimSpace(cell.Text)
		ends := clockSpan.FindStringSubmatch(text)
		switch {
		case text == "":
		case ends == nil || !isShortSpan(ends[1], ends[2]):
			return false
		case first == nil:
			first = ends
		case ends[1] != first[1] && ends[2] != first[2]:
			return true
		}
	}
	return false
}

func isShortSpan(from, to string) bool {
	start, _ := scanMoment(from)
	end, _ := scanMoment(to)
	length := (end.clock.Milliseconds() - start.clock.Milliseconds() + dayMillis) % dayMillis
	return 0 < length && length <= dayMillis/8
}

// withoutSpanEnd returns text without the -11:00 of 10:00-11:00.
func withoutSpanEnd(text string) string {
	if at := clockSpan.FindStringSubmatchIndex(text); at != nil {
		return text[:at[3]]
	}
	return text
}

// ClockIn returns the time of day that a header such as 00:15 or 00:15-00:30 gives, or nothing.
func ClockIn(header string) string {
	header = withoutSpanEnd(strings.TrimSpace(header))
	if strings.Contains(header, ":") && KindOf(header) == TimeOfDay {
		return header
	}
	return ""
}

// starts yields the cells without the ends of their spans.
func starts(cells iter.Seq[Cell]) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for cell := range cells {
			if !yield(Cell{withoutSpanEnd(strings.TrimSpace(cell.Text)), cell.Series}) {
				return
			}
		}
	}
}
