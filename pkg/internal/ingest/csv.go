package ingest

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
	"zerorow/pkg/internal/series"
)

// readCSV finds the table in a file, then its columns, then how each is spelled.
func (in *intake) readCSV(text []byte) error {
	table, notes, err := in.readTable(text)
	if err != nil || len(table.Lines) == 0 {
		return err
	}
	l, err := newLayout(table, notes, in.params)
	if err != nil {
		return err
	}
	times, err := in.readTimeColumns(l)
	if err != nil {
		return err
	}
	if !in.oneSensor() {
		if err := l.checkUnmixed(times); err != nil {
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

func (in *intake) readTable(text []byte) (*sheet.Table, notes, error) {
	s, err := sheet.Open(text, delimiters[in.Delimiter])
	if err != nil {
		return nil, notes{}, err
	}
	h := newHead(s.Head)
	if err := h.check(); err != nil {
		return nil, notes{}, err
	}
	header, first, err := h.split(in.Header)
	if err != nil {
		return nil, notes{}, err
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
	headerAlone := len(s.Head) == 1 && timeWord.Match(text) && !bytes.Contains(text, []byte(":"))
	if err == nil && len(table.Lines) == 0 && !headerAlone {
		err = h.errNoData()
	}
	return table, notesIn(s.Head, header.Line, first), err
}

func (in *intake) readTimeColumns(l *layout) ([]int64, error) {
	format := column.TimeFormat{Zone: in.zone, StatedOrder: column.OrderIn(l.notes.about(l.time[0])), Rows: len(l.Lines)}
	var doubt error
	if format.Zone == nil {
		format.Zone, doubt = l.notes.zone(l.time)
	}
	times, bad, err := in.readTimes(l.timeCells(format.Zone != nil), &format)
	if format.Local && doubt != nil {
		return nil, doubt
	}
	if err != nil {
		return nil, l.Errorf(bad, l.time[0], "%w", err)
	}
	if format.Local && format.Zone == nil {
		return times, l.checkUTC(times)
	}
	return times, nil
}

func cursorsOf(columns []*sheet.Column) []sheet.Cursor {
	cursors := make([]sheet.Cursor, len(columns))
	for i, c := range columns {
		cursors[i] = c.Cursor()
	}
	return cursors
}

// nextName returns the next row's datapoint from the series columns, or nothing if a part of it is missing.
func nextName(cursors []sheet.Cursor) (name string) {
	for i := range cursors {
		switch part := nameIn(cursors[i].Next()); {
		case i == 0 || part == "":
			name = part
		case name != "":
			name += "." + part
		}
	}
	return name
}

// readValues reads one column. Its datapoint is name, after the row's own name if the table has series columns.
func (in *intake) readValues(l *layout, c *sheet.Column, format column.NumberFormat, name string, times []int64) error {
	if l.series != nil && name != "" {
		name = "." + name
	}
	names, units, unit := cursorsOf(l.series), l.units(), cmp.Or(format.Unit, column.UnitIn(l.notes.about(c)))
	var unitCells sheet.Cursor
	if units != nil {
		unitCells = units.Cursor()
	}
	var s *Series
	owner := ""
	for row, cell := range c.Cells() {
		if next := nextName(names); next != owner {
			s, owner = nil, next
		}
		if units != nil {
			unit = strings.TrimSpace(unitCells.Next())
		}
		value, err := format.Parse(cell)
		switch nameless := l.series != nil && owner == ""; {
		case err != nil:
			return l.Errorf(row, c, "%w", err)
		case math.IsNaN(value):
			in.report.Empty++
			continue
		case times[row] == column.NoTime:
			return l.Errorf(row, l.time[0], "the time is missing")
		case nameless:
			return l.Errorf(row, l.series[0], "the datapoint's name is missing")
		case len(owner)+len(name) > maxName:
			return l.Errorf(row, cmp.Or(first(l.series), c), "the datapoint's name is over %d bytes", maxName)
		}
		if s == nil {
			if s, err = in.series(owner + name); err != nil {
				return err
			}
			if l.series == nil {
				room := min(c.Numbers().Count, maxReadings-in.count)
				s.Readings = series.Batch{Times: make([]int64, 0, room), Values: make([]float64, 0, room)}
			}
		}
		if s.Unit == "" {
			s.Unit = strings.Clone(unit)
		} else if unit != "" && unit != s.Unit {
			return l.Errorf(row, units, "%.20q follows %.20q, and a datapoint has one unit; convert the values, or add series=%s", unit, s.Unit, l.Name(units))
		}
		if err := in.add(s, times[row], value); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) reportLayout(l *layout, marks column.Mark) {
	read := &in.report.Read
	read.Time, read.Value, read.Series = l.names(l.time), l.names(l.values), l.names(l.series)
	if in.oneSensor() {
		read.Series = in.Series
	}
	if marks == column.Point || marks == column.Comma {
		read.Decimal = marks.String()
	}
	units := l.units()
	in.report.Ignored = l.names(l.unused(func(c *sheet.Column) bool { return c != units }))
}
