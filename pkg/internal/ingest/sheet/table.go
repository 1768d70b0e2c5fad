package sheet

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
)

// Short rows would let a table grow to many times its text's size.
const (
	maxRows  = 6_000_000
	maxCells = 40_000_000
)

const maxFooter = 50 // rows

// Table is the rows below a header.
type Table struct {
	Columns []Column
	Lines   []int32 // of each row
	Footer  int     // rows that were left out at the end

	delimiter rune
	headers   map[string]int // how many columns have each
	marks     *column.Mark   // that its columns show, once needed
}

// Column is one column of a Table.
type Column struct {
	Number int    // from 1
	Header string // on one line; empty if there is none
	// Names says that the cells are names. Room 2.1 tells nothing of how the table spells numbers.
	Names bool
	// Each cell is ended by a NUL. A string apiece would take many times the body's size.
	cells   string
	numbers *column.Numbers // once needed
}

// Cells yields a cell for each row, with the space round it.
func (c *Column) Cells() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for row, cursor := 0, c.Cursor(); cursor.rest != ""; row++ {
			if !yield(row, cursor.Next()) {
				return
			}
		}
	}
}

// A Cursor steps down a column, for reading several side by side.
type Cursor struct{ rest string }

// Cursor returns a cursor before the first row.
func (c *Column) Cursor() Cursor { return Cursor{c.cells} }

// Next returns the next row's cell.
func (c *Cursor) Next() string {
	end := strings.IndexByte(c.rest, 0)
	cell := c.rest[:end]
	c.rest = c.rest[end+1:]
	return cell
}

// String names the column in a message.
func (c *Column) String() string {
	if c.Header == "" {
		return fmt.Sprintf("column %d", c.Number)
	}
	return fmt.Sprintf("column %d (%.60s)", c.Number, c.Header)
}

// Table reads the rows from line first on. The header may have no cells. Rows
// that repeat it, as in files joined end to end, are left out, as are those for
// which skip is true.
func (s *Sheet) Table(header Row, first int, skip func(Row) bool) (*Table, error) {
	width := header.Width()
	for _, row := range s.Head {
		if header.Cells == nil && row.Line >= first && width == 0 {
			width = len(row.Cells)
		}
	}
	if width > maxColumns {
		return nil, fault.TooLarge.Errorf("the file has %d columns, and the limit is %d", width, maxColumns)
	}
	lineEnds := bytes.Count(s.text, []byte("\n"))
	table, columns := &Table{delimiter: s.Delimiter, headers: map[string]int{}}, s.newColumns(width)
	table.Lines = make([]int32, 0, min(lineEnds+1, maxRows))
	fewestAbove, last := width, width // cells in a row
	add := func(row Row) error {
		switch {
		case len(row.Cells) > width && row.Width() > width:
			return s.errTooWide(row, width)
		case len(table.Lines) == maxRows || (len(table.Lines)+1)*width > maxCells:
			return fault.TooLarge.Errorf("the file has over %d rows or %d cells; send it in parts", maxRows, maxCells)
		}
		table.Lines, fewestAbove, last = append(table.Lines, int32(row.Line)), min(fewestAbove, last), len(row.Cells)
		for i := range columns {
			if i < len(row.Cells) {
				columns[i].WriteString(row.Cells[i])
			}
			columns[i].WriteByte(0)
		}
		return nil
	}
	var footer []Row
	for row, err := range s.rows() {
		switch {
		case err != nil:
			return nil, err
		case row.Line < first || row.repeats(header) || skip(row):
			continue
		case s.MayBeFooter != nil && len(table.Lines) > 0 && len(footer) < maxFooter && s.MayBeFooter(row):
			footer = append(footer, Row{row.Line, slices.Clone(row.Cells[:min(row.Width(), width+1)])})
			continue
		}
		for _, above := range footer {
			err = cmp.Or(err, add(above))
		}
		if err := cmp.Or(err, add(row)); err != nil {
			return nil, err
		}
		footer = nil
	}
	table.Footer = len(footer)
	if rows := len(table.Lines); rows > 1 && last < fewestAbove && int(table.Lines[rows-1]) > lineEnds {
		return nil, fault.Invalid.Errorf("line %d is shorter than all others and has no line end, so the file seems cut off; remove the line, or end it", table.Lines[rows-1])
	}
	for i := range columns {
		table.Columns = append(table.Columns, Column{Number: i + 1, Header: strings.Clone(oneLine(header.Cell(i))), cells: columns[i].String()})
		table.headers[table.Columns[i].Header]++
	}
	return table, nil
}

// newColumns gives each column the share of the text's size that it has of the head's.
func (s *Sheet) newColumns(width int) []strings.Builder {
	sizes, total := make([]int, width), 1
	for _, row := range s.Head {
		for i, cell := range row.Cells[:min(width, len(row.Cells))] {
			sizes[i], total = sizes[i]+len(cell)+1, total+len(cell)+1
		}
	}
	columns := make([]strings.Builder, width)
	for i, size := range sizes {
		columns[i].Grow(int(1.05 * float64(len(s.text)) * float64(size) / float64(total)))
	}
	return columns
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r Row) repeats(header Row) bool {
	for i := range header.Cells {
		if strings.TrimPrefix(r.Cell(i), "\uFEFF") != header.Cell(i) {
			return false
		}
	}
	return header.Cells != nil
}

func (s *Sheet) errTooWide(row Row, width int) error {
	advice := "give each column a header, and put cells that hold the delimiter in quotes"
	if s.Delimiter == ',' {
		advice = "put numbers and text that hold a comma in quotes, and give each column a header"
	}
	return fault.Invalid.Errorf("line %d has %d cells, but the table has %d columns; %s", row.Line, row.Width(), width, advice)
}

// Errorf returns an error about one cell.
func (t *Table) Errorf(row int, c *Column, format string, args ...any) error {
	return fault.Invalid.Errorf("line %d, %s: %w", t.Lines[row], c, fmt.Errorf(format, args...))
}
