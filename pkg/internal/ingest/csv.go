package ingest

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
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
	l, err := newLayout(table, notes, in.params, in.statesOf)
	if err != nil {
		return err
	}
	times, err := in.readTimeColumns(l)
	if err != nil {
		return err
	}
	if !in.oneSensor() {
		if err := l.checkUnmixed(l.rowTimes(times)); err != nil {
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
		if err := in.readValues(l, c, format, names[i], l.timesOf(i, times)); err != nil {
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
	s.MayBeFooter = h.mayBeFooter
	table, err := s.Table(header, first, func(row sheet.Row) bool {
		reason := h.remark(row)
		if reason != "" {
			in.report.Skip(reason, 1, nil)
		}
		return reason != ""
	})
	if err == nil && table.Footer > 0 {
		in.report.Skip("footer", table.Footer, nil)
	}
	headerAlone := len(s.Head) == 1 && timeWord.Match(text) && !bytes.Contains(text, []byte(":"))
	if err == nil && len(table.Lines) == 0 && !headerAlone {
		err = h.errNoData()
	}
	return table, notesIn(s.Head, header.Line, first), err
}

// readTimeColumns returns a time for each row, or for each value where the headers are times of day.
func (in *intake) readTimeColumns(l *layout) ([]int64, error) {
	perRow := max(len(l.hours), 1)
	if len(l.Lines)*perRow > maxReadings {
		return nil, errTooManyReadings
	}
	format := column.TimeFormat{Zone: in.zone, StatedOrder: column.OrderIn(l.notes.about(l.time[0])), Rows: len(l.Lines) * perRow}
	var doubt error
	if format.Zone == nil {
		format.Zone, doubt = l.notes.zone(l.time)
	}
	times, bad, err := in.readTimes(l.withHours(l.timeCells(format.Zone != nil)), &format)
	if l.hours != nil {
		in.report.Unfinished = 0 // a row holds its whole day
	}
	if format.Local && doubt != nil {
		return nil, doubt
	}
	if err != nil {
		return nil, l.Errorf(bad/perRow, l.time[0], "%w", err)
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

// joinName returns the datapoint of a row whose series columns give owner, and a column that adds name.
func joinName(owner, name string) string {
	if owner == "" || name == "" {
		return owner + name
	}
	return owner + "." + name
}

// readValues reads one column, which adds name to each row's datapoint.
func (in *intake) readValues(l *layout, c *sheet.Column, format column.NumberFormat, name string, times []int64) (err error) {
	names, units, unit := cursorsOf(l.series), l.unitsOf(c), cmp.Or(format.Unit, column.UnitIn(c.Header, l.notes.below(c)...))
	var unitCells sheet.Cursor
	if units != nil {
		unitCells = units.Cursor()
	}
	var s *gathered
	owner, parse := "", format.Parse
	for row, cell := range c.Cells() {
		if next := nextName(names); s == nil || next != owner {
			owner = next
			if len(owner)+len(name) > maxName {
				return l.Errorf(row, cmp.Or(first(l.series), c), "the datapoint's name is over %d bytes", maxName)
			}
			if s, err = in.series(joinName(owner, name), nil); err != nil {
				return err
			}
			if l.series == nil && l.hours == nil {
				room := min(c.Numbers().Count, maxReadings-in.count)
				s.Readings = series.Batch{Times: make([]int64, 0, room), Values: make([]float64, 0, room)}
			}
		}
		if units != nil {
			unit = strings.TrimSpace(unitCells.Next())
		}
		value, err := s.states.value(cell, parse)
		switch {
		case err != nil:
			return l.Errorf(row, c, "%w", err)
		case math.IsNaN(value):
			in.report.Empty++
			continue
		case times[row] == column.NoTime:
			return l.Errorf(row, l.time[0], "the time is missing")
		case l.series != nil && owner == "":
			return l.Errorf(row, l.series[0], "the datapoint's name is missing")
		case s.Unit == "":
			s.Unit = strings.Clone(column.GrafanaUnit(unit))
		case unit != "" && column.GrafanaUnit(unit) != s.Unit:
			err := fmt.Errorf("%.20q follows %.20q, and a datapoint has one unit; convert the values", unit, s.Unit)
			if units == nil {
				return l.Errorf(row, c, "%w", err)
			}
			return l.Errorf(row, units, "%w, or add series=%s", err, l.Name(units))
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
	isUnits := map[*sheet.Column]bool{}
	for _, c := range l.values {
		isUnits[l.unitsOf(c)] = true
	}
	ignored := l.unused(func(c *sheet.Column) bool { return !isUnits[c] })
	in.report.Ignored = l.names(ignored)
	blank := slices.DeleteFunc(ignored, func(c *sheet.Column) bool { return l.kind(c) != column.Empty })
	in.file = &File{Blank: l.names(blank), FirstRow: int(l.Lines[0])}
	for i := range l.Columns {
		in.file.Columns = append(in.file.Columns, l.Name(&l.Columns[i]))
	}
}
