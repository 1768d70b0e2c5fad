package ingest

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// readCSV finds the table in a file, then its columns, then how each is spelled.
func (in *intake) readCSV(text []byte) error {
	table, err := in.readTable(text)
	if err != nil || len(table.Lines) == 0 {
		return err
	}
	l, err := newLayout(table, in.params)
	if err != nil {
		return err
	}
	times, err := in.readTimeColumns(l)
	if err != nil {
		return err
	}
	if l.series == nil && in.Series != noColumn {
		if err := l.checkUnmixed(times, in.Value != nil); err != nil {
			return err
		}
	}
	names, err := l.datapointNames(in.params)
	if err != nil {
		return err
	}
	var marks column.Mark
	for i, c := range l.values {
		format, err := l.NumberFormat(c, decimals[in.Decimal])
		if err != nil {
			return err
		}
		if err := in.readValues(l, c, format, names[i], times); err != nil {
			return err
		}
		if format.Decimal != column.Either {
			marks |= format.Decimal
		}
	}
	in.reportLayout(l, marks)
	return nil
}

func (in *intake) readTable(text []byte) (*sheet.Table, error) {
	s, err := sheet.Open(text, delimiters[in.Delimiter])
	if err != nil {
		return nil, err
	}
	switch {
	case len(s.Head) == 0:
		return nil, fault.Invalid.Errorf("the body is empty")
	case sheet.UsualWidth(s.Head) < 2 && s.Head[len(s.Head)-1].Width() < 2 && newHead(s.Head).time < 0:
		return nil, fault.Invalid.Errorf("line %d has only one cell; CSV needs a time and a value, parted by a comma, a semicolon or a tab", s.Head[len(s.Head)-1].Line)
	}
	h := newHead(s.Head)
	header, first, err := h.split(in.Header)
	if err != nil {
		return nil, err
	}
	in.report.Read.Header = &header.Line
	in.report.Read.Delimiter = delimiterName(s.Delimiter)
	table, err := s.Table(header, first, func(row sheet.Row) bool {
		reason := h.remark(row)
		if reason != "" {
			in.report.Skip(reason, 1, nil)
		}
		return reason != ""
	})
	if err == nil && len(table.Lines) == 0 && (len(s.Head) > 1 || !timeWord.MatchString(strings.Join(header.Cells, " ")) || strings.Contains(string(text), ":")) {
		return nil, fault.Invalid.Errorf("line %d: no row holds a time and a number; if curl sent the file, use --data-binary, as -d drops line ends", s.Head[len(s.Head)-1].Line)
	}
	return table, err
}

func (in *intake) readTimeColumns(l *layout) ([]int64, error) {
	zone := in.zone
	for _, c := range l.time {
		if zone == nil {
			var err error
			if zone, err = column.ZoneIn(c.Header); err != nil {
				return nil, fault.Invalid.Errorf("%s: %w", c, err)
			}
		}
	}
	times, bad, err := in.readTimes(l.timeCells(zone), column.TimeFormat{Zone: zone})
	if err != nil {
		return nil, l.Errorf(bad, l.time[0], "%w", err)
	}
	return times, nil
}

// timeCells yields each row's time as one text.
func (l *layout) timeCells(zone *time.Location) iter.Seq[column.Cell] {
	return func(yield func(column.Cell) bool) {
		var cursors []sheet.Cursor
		for _, c := range l.time {
			cursors = append(cursors, c.Cursor())
		}
		var names sheet.Cursor
		named := l.series != nil && zone != nil
		if named {
			names = l.series.Cursor()
		}
		for range l.Lines {
			cell := column.Cell{Text: cursors[0].Next()}
			for i := 1; i < len(cursors); i++ {
				part := cursors[i].Next()
				if strings.TrimSpace(part) == "" && strings.TrimSpace(cell.Text) != "" {
					part = "(empty)" // which is refused, where the date alone would pass for midnight
				}
				cell.Text += " " + part
			}
			if named {
				cell.Series = names.Next()
			}
			if !yield(cell) {
				return
			}
		}
	}
}

// readValues reads one column. Its datapoint is name, after the row's cell in the series column if there is one.
func (in *intake) readValues(l *layout, c *sheet.Column, format column.NumberFormat, name string, times []int64) error {
	var names sheet.Cursor
	if l.series != nil {
		if names = l.series.Cursor(); name != "" {
			name = "." + name
		}
	}
	unit := cmp.Or(format.Unit, column.UnitIn(c.Header))
	var s *Series
	owner := ""
	for row, cell := range c.Cells() {
		if l.series != nil {
			if next := nameIn(names.Next()); next != owner {
				s, owner = nil, next
			}
		}
		value, err := format.Parse(cell)
		switch {
		case err != nil:
			return l.Errorf(row, c, "%w", err)
		case math.IsNaN(value) && (times[row] == column.NoTime || l.series != nil && owner == ""):
			in.report.Empty++
			continue
		case times[row] == column.NoTime:
			return l.Errorf(row, l.time[0], "the time is missing")
		case l.series != nil && owner == "":
			return l.Errorf(row, l.series, "the datapoint's name is missing")
		case len(owner)+len(name) > maxName:
			return l.Errorf(row, cmp.Or(l.series, c), "the datapoint's name is over %d bytes", maxName)
		}
		if s == nil {
			if s, err = in.series(owner + name); err != nil {
				return err
			}
			s.Unit = unit
		}
		if err := in.add(s, times[row], value); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) reportLayout(l *layout, marks column.Mark) {
	names := func(columns []*sheet.Column) (names []string) {
		for _, c := range columns {
			names = append(names, l.Name(c))
		}
		return names
	}
	read := &in.report.Read
	read.Time, read.Value, read.Series = names(l.time), names(l.values), in.Series
	if l.series != nil {
		read.Series = l.Name(l.series)
	}
	if marks == column.Point || marks == column.Comma {
		read.Decimal = marks.String()
	}
	in.report.Ignored = names(l.unused(func(*sheet.Column) bool { return true }))
}
