package ingest

import (
	"regexp"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

var seriesHeader = regexp.MustCompile(`(?i)^(series|name|_?field|_?measurement|` +
	`(sensor|device|entity|channel|metric|tag|station|meter|register|parameter|variable|point|node|host|room|location|site)[ _-]?(id|name)?)$`)

// checkUnmixed refuses a table whose rows seem to belong to several sensors when
// no column was named for them. Read as one series, they would give a plausible, wrong graph.
func (l *layout) checkUnmixed(times []int64, valuesGiven bool) error {
	repeats, seen := 0, map[int64]int{}
	const sample = 10_000
	for row, t := range times[:min(len(times), sample)] {
		if _, again := seen[t]; again && t != column.NoTime {
			repeats++
		} else {
			seen[t] = row
		}
	}
	for i := range l.Columns {
		c := &l.Columns[i]
		isLabel := l.kind(c) == column.Text && seriesHeader.MatchString(c.Header)
		isID := l.kind(c).IsNumber() && !valuesGiven && seriesHeader.MatchString(c.Header) && strings.HasSuffix(strings.ToLower(c.Header), "id")
		mayLabel := l.kind(c) == column.Text || l.kind(c) == column.TimeOfDay || seriesHeader.MatchString(c.Header) && l.kind(c).IsNumber()
		if (isLabel || isID) && varies(c) || mayLabel && repeats > 0 && tellsApart(c, times, seen) > len(seen)/4 {
			if l.kind(c) == column.TimeOfDay {
				return fault.Invalid.Errorf("rows with the same time differ in %s; if it holds the time of day, name it with time as well, else add series=%s", c, noColumn)
			}
			return fault.Invalid.Errorf("%s seems to tell several sensors apart; add series=%s if it does, or series=%s if all rows are of one", c, l.Name(c), noColumn)
		}
	}
	return nil
}

func varies(c *sheet.Column) bool {
	seen := ""
	for _, cell := range c.Cells() {
		if cell = strings.TrimSpace(cell); seen == "" {
			seen = cell
		} else if cell != "" && cell != seen {
			return true
		}
	}
	return false
}

// tellsApart counts the rows whose cell differs from that of the first row with the same time.
func tellsApart(c *sheet.Column, times []int64, firstRows map[int64]int) int {
	count, cells := 0, map[int64]string{}
	for row, cell := range c.Cells() {
		t := times[row]
		if firstRow, sampled := firstRows[t]; sampled && row == firstRow {
			cells[t] = cell
		} else if sampled && cell != cells[t] {
			count++
		}
	}
	return count
}
