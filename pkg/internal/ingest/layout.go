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

// layout says which columns of a table hold what.
type layout struct {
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

// newLayout takes the columns that the parameters name, and works out the others.
func newLayout(table *sheet.Table, n notes, p *params, statesOf func(string) states) (l *layout, err error) {
	l = &layout{Table: table, notes: n, pattern: p.pattern, statesOf: statesOf}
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
		if err := l.checkOneTable(p.Time != nil); err != nil {
			return nil, err
		}
	}
	l.findHours(p.Value != nil)
	if p.Series == nil && l.series == nil && p.datapoint == "" {
		l.findSensor()
	}
	l.units = l.headed(unitHeader)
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
