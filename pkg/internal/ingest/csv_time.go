package ingest

import (
	"iter"
	"regexp"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

var (
	plainTimeHeader = regexp.MustCompile(`(?i)^(time|timestamp|_time|date ?time|ts)$`)
	clockHeader     = regexp.MustCompile(`(?i)^(time|hh:?mm|uhrzeit|zeit|tijd)$`)
	halfDay         = regexp.MustCompile(`(?i)^ *[ap]\.?m\.? *$`)

	// The headers of a time that is kept as a number in each of several columns.
	dateParts = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(year|yyyy|yr|jahr|jaar|année|año)$`),
		regexp.MustCompile(`(?i)^(month|mo|monat|maand|mois|mes)$`),
		regexp.MustCompile(`(?i)^(day|dy|tag|dag|jour|día)$`),
	}
	clockParts = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(hour|hr|hh|stunde|uur|heure|hora)$`),
		regexp.MustCompile(`(?i)^(minute|minuut|minuto)$`),
		regexp.MustCompile(`(?i)^(second|sekunde|seconde|segundo)$`),
	}
)

// findTime finds the column with the date, then those that complete it.
func (t *readingTable) findTime(hasPrecision bool) (err error) {
	if t.pattern != nil {
		return t.findByPattern()
	}
	if t.time, err = t.findDate(hasPrecision); err != nil {
		return err
	}
	if len(t.time) > 1 || allMidnight(t.time[0]) {
		if err := t.findClock(); err != nil {
			return err
		}
	}
	t.time = append(t.time, t.unused(func(c *sheet.Column) bool { return halfDay.MatchString(firstCell(c)) })...)
	t.findOffset()
	return nil
}

// findByPattern takes the first neighbouring columns whose cells, joined, fit the pattern.
func (t *readingTable) findByPattern() error {
	const mostColumns = 7 // from the year to the fraction
	free := t.unused(anyColumn)
	for from := range free {
		text := ""
		for to := from; to < min(from+mostColumns, len(free)); to++ {
			if text = strings.TrimSpace(text + " " + firstFilled(free[to])); t.pattern.Fits(text) {
				t.time = free[from : to+1]
				return nil
			}
		}
	}
	return fault.Invalid.Errorf("line %d has no cells that fit timeFormat; name their columns with time to learn why", t.Lines[0])
}

func (t *readingTable) findDate(hasPrecision bool) ([]*sheet.Column, error) {
	parts := t.findParts(dateParts)
	if len(parts) == len(dateParts) && t.unused(func(c *sheet.Column) bool { return t.kind(c).IsDate() || t.isEpoch(c) }) == nil {
		return parts, nil
	}
	for _, holdsTime := range []func(*sheet.Column) bool{
		func(c *sheet.Column) bool {
			return t.kind(c) == column.DateTime && plainTimeHeader.MatchString(c.Header)
		},
		func(c *sheet.Column) bool { return t.kind(c).IsDate() },
		t.isEpoch,
		func(c *sheet.Column) bool { return plainTimeHeader.MatchString(c.Header) && !t.completesDate(c) },
		func(c *sheet.Column) bool {
			return t.kind(c) == column.EpochNumber && (c.Number == 1 || c.Header == "")
		},
		func(c *sheet.Column) bool {
			return (timeWord.MatchString(c.Header) || hasPrecision && c.Number == 1) && !t.completesDate(c)
		},
	} {
		if found := t.unused(holdsTime); len(found) == 1 {
			return found, nil
		} else if len(found) > 1 {
			return nil, fault.Invalid.Errorf("both %s and %s may hold the time; choose with time=%s, and give time twice for a date and a time of day",
				found[0], found[1], t.Name(found[0]))
		}
	}
	return nil, fault.Invalid.Errorf("no column holds times such as 2025-01-31 23:30; name it with time, by its header or its number, and give any other spelling with timeFormat")
}

// completesDate reports whether a column holds times of day after another that may hold their dates.
func (t *readingTable) completesDate(c *sheet.Column) bool {
	return t.kind(c) == column.TimeOfDay && c.Number > 1 && timeWord.MatchString(t.Columns[c.Number-2].Header)
}

// findParts returns a column of numbers for each header, up to the first that is missing.
func (t *readingTable) findParts(headers []*regexp.Regexp) (parts []*sheet.Column) {
	for _, header := range headers {
		c := first(t.headed(header))
		if c == nil || t.kind(c) != column.Number {
			break
		}
		parts = append(parts, c)
	}
	return parts
}

// isEpoch tells epoch numbers from a meter's count, which may be as large.
func (t *readingTable) isEpoch(c *sheet.Column) bool {
	return t.kind(c) == column.EpochNumber && timeWord.MatchString(c.Header)
}

// findClock adds the time of day, if the table has one.
func (t *readingTable) findClock() error {
	clocks := t.headed(clockHeader)
	if clocks == nil {
		clocks = t.unused(func(c *sheet.Column) bool {
			return t.kind(c) == column.TimeOfDay && !givesZone(c.Header, firstCell(c)) || t.kind(c) == column.Text && clockParts[0].MatchString(c.Header)
		})
	}
	if len(clocks) > 1 {
		return fault.Invalid.Errorf("both %s and %s may hold the time of day; choose with time=%s&time=%s",
			clocks[0], clocks[1], t.Name(t.time[0]), t.Name(clocks[0]))
	}
	if clocks == nil {
		clocks = t.findParts(clockParts)
	}
	t.time = append(t.time, clocks...)
	return nil
}

func allMidnight(c *sheet.Column) bool {
	for _, cell := range c.Cells() {
		// What is no date at all is for the reading to refuse.
		if !column.IsMidnight(cell) && column.KindOf(cell).IsTime() {
			return false
		}
	}
	return true
}

func firstCell(c *sheet.Column) string {
	cursor := c.Cursor()
	return cursor.Next()
}

// timeCells yields each row's time as one text, with its datapoint if named is true.
func (t *readingTable) timeCells(named bool) iter.Seq[column.Cell] {
	before, after := t.timePunctuation()
	return func(yield func(column.Cell) bool) {
		cursors, names := cursorsOf(t.time), cursorsOf(t.series)
		for range t.Lines {
			cell := column.Cell{Text: cursors[0].Next()}
			for i := 1; i < len(cursors); i++ {
				switch part := strings.TrimSpace(cursors[i].Next()); {
				case part != "":
					cell.Text += before[i] + part + after[i]
				case strings.TrimSpace(cell.Text) != "":
					cell.Text += " (empty)" // which is refused, where the date alone would pass for midnight
				}
			}
			if named {
				cell.Series = nextName(names)
			}
			if !yield(cell) {
				return
			}
		}
	}
}

// timePunctuation returns what goes round each time column's cell, so that an hour and a minute read as 23:30.
func (t *readingTable) timePunctuation() (before, after []string) {
	before, after = make([]string, len(t.time)), make([]string, len(t.time))
	for i := 1; i < len(t.time); i++ {
		before[i] = " "
		switch c := t.time[i]; {
		case t.pattern != nil, t.kind(c) != column.Number, zoneHeader.MatchString(c.Header):
		case after[i-1] != "" || before[i-1] == ":":
			before[i], after[i-1] = ":", ""
		case clockParts[0].MatchString(c.Header) && len(strings.TrimSpace(firstCell(c))) <= 2:
			after[i] = ":00"
		}
	}
	return before, after
}
