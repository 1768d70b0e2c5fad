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

// findHours sets t.hours for such a table. Unless the value columns were named, it drops the others, such as a day's total.
func (t *readingTable) findHours(named bool) {
	var hours []string
	var values []*sheet.Column
	for _, c := range t.values {
		if hour := column.ClockIn(c.Header); hour != "" {
			hours, values = append(hours, hour), append(values, c)
		}
	}
	if len(values) == len(t.values) || !named && 2*len(values) >= len(t.values) {
		t.hours, t.values = hours, values
	}
}

// withHours turns each row's date into a time for each of its values.
func (t *readingTable) withHours(dates iter.Seq[column.Cell]) iter.Seq[column.Cell] {
	if t.hours == nil {
		return dates
	}
	return func(yield func(column.Cell) bool) {
		values := cursorsOf(t.values)
		for date := range dates {
			for i, hour := range t.hours {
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
func (t *readingTable) timesOf(i int, times []int64) []int64 {
	if t.hours == nil {
		return times
	}
	picked := make([]int64, len(t.Lines))
	for row := range picked {
		picked[row] = times[row*len(t.hours)+i]
	}
	return picked
}

// rowTimes returns one time for each row.
func (t *readingTable) rowTimes(times []int64) []int64 {
	return t.timesOf(max(len(t.hours)-1, 0), times)
}
