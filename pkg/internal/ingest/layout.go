package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// noColumn, as the value of series, says that no column names the datapoint.
const noColumn = "0"

var (
	plainTimeHeader = regexp.MustCompile(`(?i)^(time|timestamp|_time|date ?time|ts)$`)
	clockHeader     = regexp.MustCompile(`(?i)^(time|hour|hh:?mm|uhrzeit|zeit|stunde|tijd|uur|heure|hora)$`)
	zoneHeader      = regexp.MustCompile(`(?i)^(tz|tz_cd|time[ _]?zone|utc[ _]?offset)$`)
	rowNumberHeader = regexp.MustCompile(`(?i)^(#|no\.|nr\.?|n°|row|line|index|idx|record|seq|unnamed: 0)$`)
)

// layout says which columns of a table hold what.
type layout struct {
	*sheet.Table
	kinds  []column.Kind
	time   []*sheet.Column // whose cells, joined, give a row's time
	series *sheet.Column   // nil if the headers name the datapoints
	values []*sheet.Column
}

// newLayout takes the columns that the parameters name, and works out the others.
func newLayout(table *sheet.Table, p *params) (l *layout, err error) {
	l = &layout{Table: table}
	for i := range l.Columns {
		l.kinds = append(l.kinds, kindOf(&l.Columns[i]))
	}
	if l.time, err = l.findAll("time", p.Time); err != nil {
		return nil, err
	}
	if l.values, err = l.findAll("value", p.Value); err != nil {
		return nil, err
	}
	if p.Series == "" {
		l.series = first(l.unused(func(c *sheet.Column) bool { return strings.EqualFold(c.Header, "datapoint") }))
	} else if p.Series != noColumn {
		if l.series, err = l.Find("series", p.Series); err != nil {
			return nil, err
		}
	}
	if slices.Contains(l.time, l.series) || slices.Contains(l.values, l.series) ||
		slices.ContainsFunc(l.time, func(c *sheet.Column) bool { return slices.Contains(l.values, c) }) {
		return nil, fault.Invalid.Errorf("time, value and series must name different columns")
	}
	if l.time == nil {
		if err := l.findTime(p.Precision != ""); err != nil {
			return nil, err
		}
	}
	if l.values == nil {
		return l, l.findValues()
	}
	return l, nil
}

// kindOf returns what a column's first filled cells look like.
func kindOf(c *sheet.Column) column.Kind {
	const enough = 50
	var sample [][]column.Kind
	for _, cell := range c.Cells() {
		if kind := column.KindOf(cell); kind != column.Empty {
			if sample = append(sample, []column.Kind{kind}); len(sample) == enough {
				break
			}
		}
	}
	return first(usualKinds(sample))
}

func first[T any](list []T) (item T) {
	if len(list) > 0 {
		return list[0]
	}
	return item
}

func (l *layout) kind(c *sheet.Column) column.Kind { return l.kinds[c.Number-1] }

func (l *layout) findAll(parameter string, names []string) (columns []*sheet.Column, err error) {
	for _, name := range names {
		c, err := l.Find(parameter, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// unused returns the columns that have no part yet and pass a test.
func (l *layout) unused(passes func(*sheet.Column) bool) (columns []*sheet.Column) {
	for i := range l.Columns {
		if c := &l.Columns[i]; c != l.series && !slices.Contains(l.time, c) && !slices.Contains(l.values, c) && passes(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (l *layout) findTime(hasPrecision bool) error {
	var found []*sheet.Column
	for _, holdsTime := range []func(*sheet.Column) bool{
		func(c *sheet.Column) bool {
			return l.kind(c) == column.DateTime && plainTimeHeader.MatchString(c.Header)
		},
		func(c *sheet.Column) bool { return l.kind(c).IsDate() },
		l.isEpoch,
		func(c *sheet.Column) bool { return plainTimeHeader.MatchString(c.Header) },
		func(c *sheet.Column) bool {
			return l.kind(c) == column.EpochNumber && (c.Number == 1 || c.Header == "")
		},
		func(c *sheet.Column) bool { return timeWord.MatchString(c.Header) || hasPrecision && c.Number == 1 },
	} {
		if found = l.unused(holdsTime); found != nil {
			break
		}
	}
	switch {
	case found == nil:
		return fault.Invalid.Errorf("no column holds times such as 2025-01-31 23:30; name it with time, by its header or its number")
	case len(found) > 1:
		return fault.Invalid.Errorf("both %s and %s may hold the time; choose with time=%s, and give time twice for a date and a time of day",
			found[0], found[1], l.Name(found[0]))
	}
	l.time = found
	if cursor := found[0].Cursor(); l.kind(found[0]) == column.Date || len(strings.TrimSpace(cursor.Next())) == len("20250131") {
		if err := l.findClock(); err != nil {
			return err
		}
	}
	l.time = append(l.time, l.unused(func(c *sheet.Column) bool { return zoneHeader.MatchString(c.Header) })...)
	return nil
}

// isEpoch tells epoch numbers from a meter's count, which may be as large.
func (l *layout) isEpoch(c *sheet.Column) bool {
	return l.kind(c) == column.EpochNumber && timeWord.MatchString(c.Header)
}

// findClock adds the column that holds the time of day, if there is one.
func (l *layout) findClock() error {
	clocks := l.unused(func(c *sheet.Column) bool { return clockHeader.MatchString(c.Header) })
	if clocks == nil {
		clocks = l.unused(func(c *sheet.Column) bool { return l.kind(c) == column.TimeOfDay })
	}
	if len(clocks) > 1 {
		return fault.Invalid.Errorf("both %s and %s may hold the time of day; choose with time=%s&time=%s",
			clocks[0], clocks[1], l.Name(l.time[0]), l.Name(clocks[0]))
	}
	l.time = append(l.time, clocks...)
	return nil
}

func (l *layout) findValues() error {
	headedValue := l.unused(func(c *sheet.Column) bool { return strings.EqualFold(c.Header, "value") })
	if l.series != nil && headedValue != nil {
		l.values = headedValue
		return nil
	}
	// A column with some text among its numbers is taken, so that the text is reported.
	values := l.unused(func(c *sheet.Column) bool {
		n := c.Numbers()
		return slices.Contains(headedValue, c) || n.Count+n.Booleans >= max(n.Texts, 1) && !l.isEpoch(c)
	})
	if readings := slices.DeleteFunc(slices.Clone(values), l.numbersRows); len(readings) > 0 {
		values = readings
	}
	if rest := l.unused(func(*sheet.Column) bool { return true }); values == nil && len(rest) == 1 {
		values = rest
	}
	if l.values = values; values == nil {
		return fault.Invalid.Errorf("no column holds numbers; name one with value to learn which cell is at fault, or the delimiter with delimiter")
	}
	return nil
}

// numbersRows reports whether a column only counts the rows. Readings too can
// be 1, 2, 3, so it takes a header that says so, or a place before the time.
func (l *layout) numbersRows(c *sheet.Column) bool {
	named := rowNumberHeader.MatchString(c.Header) || c.Number == 1 && (c.Header == "" || strings.EqualFold(c.Header, "no"))
	if !named && c.Number > 1 {
		return false
	}
	previous := 0
	for row, cell := range c.Cells() {
		n, err := strconv.Atoi(strings.TrimSpace(cell))
		switch {
		case err != nil && rowNumberHeader.MatchString(c.Header) && c.Number == 1: // 1,000
		case err != nil, row > 0 && n != previous+1 && !(named && c.Header != "" && c.Number == 1):
			return false
		case row == 0 && !named && !strings.EqualFold(c.Header, "id") && (n > 1 || len(l.Lines) < 3):
			return false
		}
		previous = n
	}
	return true
}

// datapointNames returns what each value column adds to a datapoint's name.
func (l *layout) datapointNames(p *params) ([]string, error) {
	if len(l.values) == 1 && (l.series != nil || p.datapoint != "") {
		return []string{""}, nil
	}
	names, seen := make([]string, len(l.values)), map[string]*sheet.Column{}
	for i, c := range l.values {
		names[i] = c.Header
		if c.Header == "" && p.prefix == "" && l.series == nil {
			return nil, fault.Invalid.Errorf("%s has no header to name its datapoint; %s", c, l.namingAdvice())
		} else if c.Header == "" {
			names[i] = strconv.Itoa(c.Number)
		}
		if twin := seen[names[i]]; twin != nil {
			return nil, fault.Invalid.Errorf("%s and %s have the same header; rename one, or choose one with value=%d", twin, c, twin.Number)
		}
		seen[names[i]] = c
	}
	return names, nil
}

func (l *layout) namingAdvice() string {
	if len(l.values) > 1 {
		return fmt.Sprintf("add prefix to name each column by its number, or choose one with value=%d&datapoint=…", l.values[0].Number)
	}
	return "add datapoint, or series for a column that holds the names"
}
