package sheet

import (
	"regexp"
	"slices"
	"strings"

	"zerorow/pkg/internal/ingest/column"
)

// Numbers returns what a column's cells show of their spelling.
func (c *Column) Numbers() *column.Numbers {
	if c.numbers == nil {
		c.numbers = &column.Numbers{}
		for _, cell := range c.Cells() {
			c.numbers.Observe(cell)
		}
	}
	return c.numbers
}

// NumberFormat settles how a column spells its numbers. Unless a decimal mark is
// given, it is the one that the column shows, or else the rest of the table.
func (t *Table) NumberFormat(c *Column, given column.Mark) (column.NumberFormat, error) {
	numbers := c.Numbers()
	format := column.NumberFormat{Decimal: given, Unit: numbers.Unit}
	switch {
	case given != 0:
	case numbers.Shown != 0:
		format.Decimal = numbers.Shown
	case numbers.Doubt == "":
		format.Decimal = column.Either
	case t.shownMarks() == column.Point || t.shownMarks() == column.Comma:
		format.Decimal = t.shownMarks()
	case t.delimiter == ',' && t.shownMarks() == 0 && strings.Contains(numbers.Doubt, "."):
		// Where points group thousands, commas are decimal marks, and do not part cells.
		format.Decimal = column.Point
	case t.delimiter == ';' && t.shownMarks() == 0 && strings.Contains(numbers.Doubt, ",") && t.hasDottedDates():
		// Where semicolons part cells and dates have points, commas do not group thousands.
		format.Decimal = column.Comma
	default:
		return format, t.errDoubt(c)
	}
	return format, nil
}

var dottedDate = regexp.MustCompile(`^\s*\d\d?\.\d\d?\.\d\d`)

func (t *Table) hasDottedDates() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool {
		cursor := c.Cursor()
		return !c.Names && dottedDate.MatchString(cursor.Next())
	})
}

func (t *Table) shownMarks() column.Mark {
	if t.marks == nil {
		t.marks = new(column.Mark)
		for i := range t.Columns {
			if c := &t.Columns[i]; !c.Names && c.Numbers().Texts == 0 {
				*t.marks |= c.Numbers().Shown
			}
		}
	}
	return *t.marks
}

func (t *Table) errDoubt(c *Column) error {
	doubt, row := c.Numbers().Doubt, 0
	for cursor := c.Cursor(); cursor.Next() != doubt; {
		row++
	}
	return t.Errorf(row, c, "the mark in %q may be a decimal mark or group thousands, and no other cell tells which; "+
		"add decimal=point or decimal=comma", strings.TrimSpace(doubt))
}
