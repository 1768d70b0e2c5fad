package calendar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const minutesPerDay = 24 * 60

var (
	weekdayNames = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	monthNames   = strings.Fields("january february march april may june july august september october november december")
	timeOfDay    = regexp.MustCompile(`^(\d\d?)(?::([0-5]\d))?$`)
)

// Timetable is a set of times by the wall clock, such as weekday nights in winter.
// Each part is judged on its own: a Friday night after midnight lies on Saturday.
type Timetable struct {
	minutes, weekdays, months []bool // nil admits all
}

// ParseTimetable reads lists such as 22:00-06:00, mon-fri and oct-mar.
func ParseTimetable(hours, weekdays, months []string) (t Timetable, err error) {
	if t.minutes, err = parseSet(hours, minutesPerDay, parseHours, "hours", "22:00-06:00"); err != nil {
		return t, err
	}
	if t.weekdays, err = parseSet(weekdays, len(weekdayNames), parseNames(weekdayNames), "weekdays", "mon-fri or sat"); err != nil {
		return t, err
	}
	t.months, err = parseSet(months, len(monthNames), parseNames(monthNames), "months", "oct-mar or jul")
	return t, err
}

// A spanParser reads the two ends of a span, and returns its first member and how many it has.
type spanParser func(from, to string) (first, count int, ok bool)

func parseSet(texts []string, size int, parse spanParser, field, example string) ([]bool, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	set := make([]bool, size)
	for text := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		from, to, isSpan := strings.Cut(strings.ReplaceAll(strings.ToLower(text), "–", "-"), "-")
		if !isSpan {
			to = from
		}
		first, count, ok := parse(strings.TrimSpace(from), strings.TrimSpace(to))
		if !ok {
			return nil, fault.Invalid.Errorf("%s %.40q is not like %s", field, text, example)
		}
		for i := range count {
			set[(first+i)%size] = true
		}
	}
	return set, nil
}

func parseHours(from, to string) (first, count int, ok bool) {
	minute := func(text string) int {
		parts := timeOfDay.FindStringSubmatch(text)
		if parts == nil {
			return -1
		}
		hours, _ := strconv.Atoi(parts[1])
		minutes, _ := strconv.Atoi("0" + parts[2])
		return hours*60 + minutes
	}
	first, end := minute(from), minute(to)
	if count = end - first; count < 0 {
		count += minutesPerDay
	}
	return first, count, min(first, end) >= 0 && max(first, end) <= minutesPerDay && count > 0
}

// parseNames takes a name, its first three letters or more, or its number from 1.
func parseNames(names []string) spanParser {
	index := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil && n <= len(names) {
			return n - 1
		}
		return slices.IndexFunc(names, func(name string) bool { return len(text) >= 3 && strings.HasPrefix(name, text) })
	}
	return func(from, to string) (first, count int, ok bool) {
		first, last := index(from), index(to)
		return first, (last-first+len(names))%len(names) + 1, first >= 0 && last >= 0
	}
}

// Weekday numbers the days from 1 for Monday.
func Weekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

// dailySpans returns the times of day that are in the timetable, in milliseconds.
func (t Timetable) dailySpans() (spans []series.Range) {
	for minute := range int64(minutesPerDay) {
		if t.minutes == nil || t.minutes[minute] {
			spans = append(spans, series.Range{From: minute * 60_000, To: (minute + 1) * 60_000})
		}
	}
	return series.GateOf(spans).Open(series.Always)
}

// MostSpans bounds the length of what Spans returns.
func (t Timetable) MostSpans(r series.Range) int {
	return (Daily.size.Count(r)*101/100 + 4) * len(t.dailySpans())
}

// Spans returns the parts of r that are in the timetable, by the clock of zone.
func (t Timetable) Spans(r series.Range, zone *time.Location) []series.Range {
	var spans []series.Range
	daily, clock := t.dailySpans(), Daily.In(zone)
	// Each turn covers the rest of a day, or of the time for which its offset holds.
	for at, end := r.Millis(); at < end; {
		offset, _, until := clock.offsetAt(at)
		midnight := floorDiv(at+offset, dayMillis)*dayMillis - offset
		part := series.Range{From: at, To: min(midnight+dayMillis, until, end)}
		date := time.UnixMilli(at).In(zone)
		if (t.weekdays == nil || t.weekdays[Weekday(date)-1]) && (t.months == nil || t.months[date.Month()-1]) {
			for _, span := range daily {
				if span = part.Intersect(series.Range{From: midnight + span.From, To: midnight + span.To}); !span.Empty() {
					spans = append(spans, series.Range{From: span.From * 1e6, To: span.To * 1e6})
				}
			}
		}
		at = part.To
	}
	return spans
}
