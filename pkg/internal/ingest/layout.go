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
	datapointHeader = regexp.MustCompile(`(?i)^datapoint$`)
	unitHeader      = regexp.MustCompile(`(?i)^(units?|uom|unit_of_measurement|einheit|eenheid|unité|unidad)$`)
	valueHeader     = regexp.MustCompile(`(?i)^_?value$`)
	rowNumberHeader = regexp.MustCompile(`(?i)^(#|no\.|nr\.?|n°|row|line|index|idx|record|seq|entry_id|unnamed: 0)$`)
)

// layout says which columns of a table hold what.
type layout struct {
	*sheet.Table
	notes  notes
	kinds  []column.Kind
	time   []*sheet.Column // whose cells, joined, give a row's time
	series []*sheet.Column // whose cells, joined, name a row's datapoint; nil if the headers do
	values []*sheet.Column
}

// newLayout takes the columns that the parameters name, and works out the others.
func newLayout(table *sheet.Table, n notes, p *params) (l *layout, err error) {
	l = &layout{Table: table, notes: n}
	for i := range l.Columns {
		l.kinds = append(l.kinds, kindOf(&l.Columns[i]))
	}
	if l.time, err = l.findAll("time", p.Time); err != nil {
		return nil, err
	}
	if l.values, err = l.findAll("value", p.Value); err != nil {
		return nil, err
	}
	if p.Series == nil {
		l.series = l.headed(datapointHeader)
	} else if !p.oneSensor() {
		if l.series, err = l.findAll("series", p.Series); err != nil {
			return nil, err
		}
	}
	for _, c := range l.series {
		c.Names = true
	}
	if len(l.time)+len(l.values)+len(l.series)+len(l.unused(anyColumn)) > len(l.Columns) {
		return nil, fault.Invalid.Errorf("time, value and series must name different columns")
	}
	if l.time == nil {
		if err := l.findTime(p.Precision != ""); err != nil {
			return nil, err
		}
	}
	if l.values == nil {
		if err := l.findValues(); err != nil {
			return nil, err
		}
		return l, l.checkShape()
	}
	return l, nil
}

// oneSensor reports whether the sender vouches that the rows need not be told apart.
func (p *params) oneSensor() bool { return slices.Equal(p.Series, []string{noColumn}) }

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

// names returns what parameters would call the columns.
func (l *layout) names(columns []*sheet.Column) (names []string) {
	for _, c := range columns {
		names = append(names, l.Name(c))
	}
	return names
}

// unused returns the columns that have no part yet and pass a test.
func (l *layout) unused(passes func(*sheet.Column) bool) (columns []*sheet.Column) {
	for i := range l.Columns {
		if c := &l.Columns[i]; !slices.Contains(l.series, c) && !slices.Contains(l.time, c) && !slices.Contains(l.values, c) && passes(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

func anyColumn(*sheet.Column) bool { return true }

// headed returns the unused columns whose header matches.
func (l *layout) headed(pattern *regexp.Regexp) []*sheet.Column {
	return l.unused(func(c *sheet.Column) bool { return pattern.MatchString(c.Header) })
}

// units returns the column that gives the unit of the only value column, or nil.
func (l *layout) units() *sheet.Column {
	if len(l.values) > 1 {
		return nil
	}
	return first(l.headed(unitHeader))
}

func (l *layout) findValues() error {
	headedValue := l.headed(valueHeader)
	if l.series != nil && headedValue != nil {
		l.values = headedValue
		return nil
	}
	// A column with some text among its numbers is taken, so that the text is reported.
	values := l.unused(func(c *sheet.Column) bool {
		n := c.Numbers()
		return slices.Contains(headedValue, c) || n.Count+n.Booleans >= max(n.Texts, 1) && !l.isEpoch(c) && !zoneHeader.MatchString(c.Header)
	})
	if readings := slices.DeleteFunc(slices.Clone(values), l.numbersRows); len(readings) > 0 {
		values = readings
	}
	if rest := l.unused(anyColumn); values == nil && len(rest) == 1 {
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
