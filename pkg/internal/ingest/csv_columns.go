package ingest

import (
	"regexp"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// noColumn, as the value of series, says that no column names the datapoint.
const noColumn = "0"

var datapointHeader = regexp.MustCompile(`(?i)^datapoint$`)

// readingTable is a table of readings, with which of its columns hold what.
type readingTable struct {
	*sheet.Table
	notes  notes
	kinds  []column.Kind
	time   []*sheet.Column // whose cells, joined, give a row's time
	series []*sheet.Column // whose cells, joined, name a row's datapoint; nil if the headers do
	values []*sheet.Column
	units  []*sheet.Column // whose cells give the unit of a column beside them
	hours  []string        // the time of day of each value column, if a row holds a day of one datapoint

	pattern  *column.Pattern // of the times, if the sender states it
	statesOf func(name string) states
}

// newReadingTable takes the columns that the parameters name, and works out the others.
func newReadingTable(table *sheet.Table, n notes, p *params, statesOf func(string) states) (t *readingTable, err error) {
	t = &readingTable{Table: table, notes: n, pattern: p.pattern, statesOf: statesOf}
	for i := range t.Columns {
		t.kinds = append(t.kinds, kindOf(&t.Columns[i]))
	}
	if t.time, err = t.FindAll("time", p.Time); err != nil {
		return nil, err
	}
	if t.values, err = t.FindAll("value", p.Value); err != nil {
		return nil, err
	}
	if p.Series == nil {
		t.series = t.headed(datapointHeader)
	} else if !p.oneSensor() {
		if t.series, err = t.FindAll("series", p.Series); err != nil {
			return nil, err
		}
	}
	for _, c := range t.series {
		c.Names = true
	}
	if len(t.time)+len(t.values)+len(t.series)+len(t.unused(anyColumn)) > len(t.Columns) {
		return nil, fault.Invalid.Errorf("time, value and series must name different columns")
	}
	if t.time == nil {
		if err := t.findTime(p.Precision != ""); err != nil {
			return nil, err
		}
	}
	if t.values == nil {
		if err := t.findValues(); err != nil {
			return nil, err
		}
		if err := t.checkOneTable(p.Time != nil); err != nil {
			return nil, err
		}
	}
	t.findHours(p.Value != nil)
	if p.Series == nil && t.series == nil && p.datapoint == "" {
		t.findSensor()
	}
	t.units = t.headed(unitHeader)
	return t, nil
}

// oneSensor reports whether the sender says that all rows are of one sensor.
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

func (t *readingTable) kind(c *sheet.Column) column.Kind { return t.kinds[c.Number-1] }

// names returns what parameters would call the columns.
func (t *readingTable) names(columns []*sheet.Column) (names []string) {
	for _, c := range columns {
		names = append(names, t.Name(c))
	}
	return names
}

// unused returns the columns that have no part yet and pass a test.
func (t *readingTable) unused(passes func(*sheet.Column) bool) (columns []*sheet.Column) {
	for i := range t.Columns {
		if c := &t.Columns[i]; !slices.Contains(t.series, c) && !slices.Contains(t.time, c) && !slices.Contains(t.values, c) && passes(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

func anyColumn(*sheet.Column) bool { return true }

// headed returns the unused columns whose header matches.
func (t *readingTable) headed(pattern *regexp.Regexp) []*sheet.Column {
	return t.unused(func(c *sheet.Column) bool { return pattern.MatchString(c.Header) })
}
