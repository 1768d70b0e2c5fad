package ingest

import (
	"iter"
	"math"
	"strings"

	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// Utilities export a row for each day, with a column for each time of day. All
// those columns are one datapoint, and each cell has a time of its own.

// findHours sets l.hours for such a table. Unless the value columns were named, it drops the others, such as a day's total.
func (l *layout) findHours(named bool) {
	var hours []string
	var values []*sheet.Column
	for _, c := range l.values {
		if hour := column.ClockIn(c.Header); hour != "" {
			hours, values = append(hours, hour), append(values, c)
		}
	}
	if len(values) == len(l.values) || !named && 2*len(values) >= len(l.values) {
		l.hours, l.values = hours, values
	}
}

// withHours turns each row's date into a time for each of its values.
func (l *layout) withHours(dates iter.Seq[column.Cell]) iter.Seq[column.Cell] {
	if l.hours == nil {
		return dates
	}
	return func(yield func(column.Cell) bool) {
		values := cursorsOf(l.values)
		for date := range dates {
			for i, hour := range l.hours {
				cell := column.Cell{Series: date.Series}
				// The hour that a clock change skips has a column too, and no value in it.
				if value, _ := column.Word(values[i].Next()); !math.IsNaN(value) && strings.TrimSpace(date.Text) != "" {
					cell.Text = date.Text + " " + hour
				}
				if !yield(cell) {
					return
				}
			}
		}
	}
}

// timesOf picks the times of value column i from those that readTimeColumns returns.
func (l *layout) timesOf(i int, times []int64) []int64 {
	if l.hours == nil {
		return times
	}
	picked := make([]int64, len(l.Lines))
	for row := range picked {
		picked[row] = times[row*len(l.hours)+i]
	}
	return picked
}

// rowTimes returns one time for each row.
func (l *layout) rowTimes(times []int64) []int64 { return l.timesOf(max(len(l.hours)-1, 0), times) }
