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
	t, err := newReadingTable(table, notes, in.params, in.statesOf)
	if err != nil {
		return err
	}
	times, err := in.readTimeColumns(t)
	if err != nil {
		return err
	}
	if !in.oneSensor() {
		if err := t.checkUnmixed(t.rowTimes(times)); err != nil {
			return err
		}
	}
	names, err := t.datapointNames(in.params)
	if err != nil {
		return err
	}
	var marks column.Mark
	for i, c := range t.values {
		format, err := t.NumberFormat(c, decimals[in.Decimal])
		if err != nil {
			return err
		}
		if err := in.readValues(t, c, format, names[i], t.timesOf(i, times)); err != nil {
			return err
		}
		if format.Decimal != column.Either {
			marks |= format.Decimal
		}
	}
	in.reportColumns(t, marks)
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
func (in *intake) readTimeColumns(t *readingTable) ([]int64, error) {
	perRow := max(len(t.hours), 1)
	if len(t.Lines)*perRow > maxReadings {
		return nil, errTooManyReadings
	}
	format := column.TimeFormat{Zone: in.zone, StatedOrder: column.OrderIn(t.notes.about(t.time[0])), Rows: len(t.Lines) * perRow}
	var doubt error
	if format.Zone == nil {
		format.Zone, doubt = t.notes.zone(t.time)
	}
	times, bad, err := in.readTimes(t.withHours(t.timeCells(format.Zone != nil)), &format)
	if t.hours != nil {
		in.report.Unfinished = 0 // a row holds its whole day
	}
	if format.Local && doubt != nil {
		return nil, doubt
	}
	if err != nil {
		return nil, t.Errorf(bad/perRow, t.time[0], "%w", err)
	}
	if format.Local && format.Zone == nil {
		return times, t.checkUTC(times)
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
func (in *intake) readValues(t *readingTable, c *sheet.Column, format column.NumberFormat, name string, times []int64) (err error) {
	names, units, unit := cursorsOf(t.series), t.unitsOf(c), cmp.Or(format.Unit, column.UnitIn(c.Header, t.notes.below(c)...))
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
				return t.Errorf(row, cmp.Or(first(t.series), c), "the datapoint's name is over %d bytes", maxName)
			}
			if s, err = in.series(joinName(owner, name), nil); err != nil {
				return err
			}
			if t.series == nil && t.hours == nil {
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
			return t.Errorf(row, c, "%w", err)
		case math.IsNaN(value):
			in.report.Empty++
			continue
		case times[row] == column.NoTime:
			return t.Errorf(row, t.time[0], "the time is missing")
		case t.series != nil && owner == "":
			return t.Errorf(row, t.series[0], "the datapoint's name is missing")
		case s.Unit == "":
			s.Unit = strings.Clone(column.GrafanaUnit(unit))
		case unit != "" && column.GrafanaUnit(unit) != s.Unit:
			err := fmt.Errorf("%.20q follows %.20q, and a datapoint has one unit; convert the values", unit, s.Unit)
			if units == nil {
				return t.Errorf(row, c, "%w", err)
			}
			return t.Errorf(row, units, "%w, or add series=%s", err, t.Name(units))
		}
		if err := in.add(s, times[row], value); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) reportColumns(t *readingTable, marks column.Mark) {
	read := &in.report.Read
	read.Time, read.Value, read.Series = t.names(t.time), t.names(t.values), t.names(t.series)
	if in.oneSensor() {
		read.Series = in.Series
	}
	if marks == column.Point || marks == column.Comma {
		read.Decimal = marks.String()
	}
	isUnits := map[*sheet.Column]bool{}
	for _, c := range t.values {
		isUnits[t.unitsOf(c)] = true
	}
	ignored := t.unused(func(c *sheet.Column) bool { return !isUnits[c] })
	in.report.Ignored = t.names(ignored)
	blank := slices.DeleteFunc(ignored, func(c *sheet.Column) bool { return t.kind(c) != column.Empty })
	in.file = &File{Blank: t.names(blank), FirstRow: int(t.Lines[0])}
	for i := range t.Columns {
		in.file.Columns = append(in.file.Columns, t.Name(&t.Columns[i]))
	}
}
