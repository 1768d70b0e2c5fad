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

var (
	unitHeader      = regexp.MustCompile(`(?i)^(units?|uom|unit_of_measurement|einheit|eenheid|unité|unidad)$`)
	valueHeader     = regexp.MustCompile(`(?i)^_?value$`)
	rowNumberHeader = regexp.MustCompile(`(?i)^(#|no\.|nr\.?|n°|row|line|index|idx|record|seq|entry_id|unnamed: 0)$`)
	// genericHeader says nothing of whose readings a column holds.
	genericHeader = regexp.MustCompile(`(?i)^(_?value|state|reading|wert|waarde|valeur|valor)$`)
	// serialHeader says that a column holds an id, whatever of.
	serialHeader = regexp.MustCompile(`(?i:(^|[ _.-])(id|nr\.?|serial|ean|mpan|stn|station)$|\pL[ _.-](no\.?|number)$|nummer$)|\p{Ll}I[dD]$`)
	wholeNumber  = regexp.MustCompile(`^\d+([.,]0)?$`)
)

func (t *readingTable) findValues() error {
	headedValue := t.headed(valueHeader)
	if t.series != nil && headedValue != nil {
		t.values = headedValue
		return nil
	}
	free := t.unused(func(c *sheet.Column) bool { return !serialHeader.MatchString(c.Header) || !t.holdsID(c) })
	only := func(passes func(*sheet.Column) bool) []*sheet.Column {
		return slices.DeleteFunc(slices.Clone(free), func(c *sheet.Column) bool { return !passes(c) })
	}
	// A column with some text among its numbers is taken, so that the text is reported.
	holdsValues := func(c *sheet.Column) bool {
		n := c.Numbers()
		return slices.Contains(headedValue, c) || n.Count+n.Booleans >= max(n.Texts, 1) && !t.isEpoch(c) && !zoneHeader.MatchString(c.Header) ||
			t.holdsStates(c, c.Header)
	}
	for _, passes := range []func(*sheet.Column) bool{
		func(c *sheet.Column) bool { return holdsValues(c) && !t.numbersRows(c) && !t.holdsID(c) },
		func(c *sheet.Column) bool { return t.holdsStates(c, "") },
		holdsValues,
		func(*sheet.Column) bool { return len(free) == 1 },
	} {
		if values := only(passes); len(values) > 0 {
			t.values = values
			return nil
		}
	}
	return fault.Invalid.Errorf("no column holds numbers; name one with value to learn which cell is at fault, or the delimiter with delimiter")
}

// holdsStates reports whether a column has a state of the datapoint that it would fill, if it added name to each row's.
func (t *readingTable) holdsStates(c *sheet.Column, name string) bool {
	if n := c.Numbers(); n.Texts+n.Booleans == 0 {
		return false
	}
	names, owner, known := cursorsOf(t.series), "", t.statesOf(name)
	for _, cell := range c.Cells() {
		if next := nextName(names); next != owner {
			owner, known = next, t.statesOf(joinName(next, name))
		}
		if found := known.code(cell) >= 0; found || known == nil && t.series == nil {
			return found
		}
	}
	return false
}

// numbersRows reports whether a column only counts the rows. Readings too can
// be 1, 2, 3, so it takes a header that says so, or a place before the time.
func (t *readingTable) numbersRows(c *sheet.Column) bool {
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
		case row == 0 && !named && !strings.EqualFold(c.Header, "id") && (n > 1 || len(t.Lines) < 3):
			return false
		}
		previous = n
	}
	return true
}

// holdsID reports whether a column holds one whole number that is a station's or
// a meter's id. Readings too can stand still, so it takes a header that says so,
// or several rows and a place before the time.
func (t *readingTable) holdsID(c *sheet.Column) bool {
	suggested := len(t.Lines) > 1 && (c.Number < t.time[0].Number && t.time[0].Number < len(t.Columns) || seriesHeader.MatchString(c.Header))
	if !suggested && !serialHeader.MatchString(c.Header) {
		return false
	}
	return wholeNumber.MatchString(constantIn(c))
}

// constantIn returns the text that every cell of a column has, or nothing.
func constantIn(c *sheet.Column) string {
	text := strings.TrimSpace(firstCell(c))
	for _, cell := range c.Cells() {
		if strings.TrimSpace(cell) != text {
			return ""
		}
	}
	return text
}

// findSensor names a file's datapoint by the sensor that all its rows name, if its header does not name it.
// Otherwise the files of all sensors would fill one datapoint, called state or value.
func (t *readingTable) findSensor() {
	if t.hours != nil || len(t.values) == 1 && genericHeader.MatchString(t.values[0].Header) {
		t.series = t.unused(func(c *sheet.Column) bool {
			return seriesHeader.MatchString(c.Header) && constantIn(c) != "" && !t.numbersRows(c)
		})
	}
	for _, c := range t.series {
		c.Names = true
	}
}

// unitsOf returns the column that gives the unit of a value column, or nil.
func (t *readingTable) unitsOf(c *sheet.Column) *sheet.Column {
	switch {
	case len(t.units) == 0:
		return nil
	case len(t.units) == 1 && (len(t.values) == 1 || t.hours != nil):
		return t.units[0]
	case len(t.units) == 1:
		return nil
	}
	// Several columns of units each stand on the same side of their values.
	beside := c.Number - 1
	if before := t.units[0].Number - 2; before >= 0 && (t.kinds[before].IsNumber() || t.kinds[before] == column.Empty) {
		beside = c.Number + 1
	}
	if at := slices.IndexFunc(t.units, func(units *sheet.Column) bool { return units.Number == beside }); at >= 0 {
		return t.units[at]
	}
	return nil
}

// datapointNames returns what each value column adds to a datapoint's name.
func (t *readingTable) datapointNames(p *params) ([]string, error) {
	names, seen := make([]string, len(t.values)), map[string]*sheet.Column{}
	switch {
	case (len(t.values) == 1 || t.hours != nil) && (t.series != nil || p.datapoint != ""):
		return names, nil
	case t.hours != nil:
		return slices.Repeat([]string{"value"}, len(names)), nil
	}
	for i, c := range t.values {
		names[i] = c.Header
		if c.Header == "" && p.prefix == "" && t.series == nil {
			return nil, fault.Invalid.Errorf("%s has no header to name its datapoint; %s", c, t.namingAdvice())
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

func (t *readingTable) namingAdvice() string {
	if len(t.values) > 1 {
		return fmt.Sprintf("add prefix to name each column by its number, or choose one with value=%d&datapoint=…", t.values[0].Number)
	}
	return "add datapoint, or series for a column that holds the names"
}
