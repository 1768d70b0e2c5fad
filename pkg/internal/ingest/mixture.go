package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// The checks in this file refuse tables that could be read, and would give a plausible, wrong graph.

var (
	seriesHeader = regexp.MustCompile(`(?i)^(series|name|id|mac|topic|serial|_?field|_?measurement|` +
		`(sensor|device|entity|channel|metric|tag|station|meter|register|parameter|variable|point|node|host|room|location|site)s?[ _-]?(id|name|no)?)$`)
	idHeader = regexp.MustCompile(`(?i)(id|no)$`)
)

// sampleRows bounds the memory of the checks.
const sampleRows = 50_000

// checkShape refuses a table whose value columns do not all belong to the row's time.
func (l *layout) checkShape() error {
	from, to := l.values[0], l.values[len(l.values)-1]
	between := func(c *sheet.Column) bool {
		return l.kind(c).IsDate() && max(l.time[0].Number, from.Number) < c.Number && c.Number < to.Number
	}
	if other := first(l.unused(between)); other != nil {
		return fault.Invalid.Errorf("%s may hold the times of the columns after it; name the columns of one table with time and value", other)
	}
	if from != to && column.KindOf(from.Header) == column.TimeOfDay && column.KindOf(to.Header) == column.TimeOfDay {
		return fault.Invalid.Errorf("the headers from %s on are times of day; give each reading a row of its own, or name the columns with value", from)
	}
	return nil
}

// moment is where a row's readings go.
type moment struct {
	series string
	time   int64
}

// checkUnmixed refuses a table whose rows seem to belong to more sensors than its series columns tell apart.
func (l *layout) checkUnmixed(times []int64) error {
	byDay := l.series == nil && len(l.time) == 1 && allMidnight(l.time[0])
	if !byDay && l.unused(l.mayLabel) == nil && !slices.ContainsFunc(l.values, l.mayLabel) {
		return nil
	}
	times = times[:min(len(times), sampleRows)]
	names, firstRows := cursorsOf(l.series), map[moment]int{}
	twins := make([]int, len(times)) // the first row with the same moment
	for row, t := range times {
		m := moment{nextName(names), t}
		if _, again := firstRows[m]; !again || t == column.NoTime {
			firstRows[m] = row
		}
		twins[row] = firstRows[m]
	}
	for i := range l.Columns {
		c := &l.Columns[i]
		if !l.mayLabel(c) {
			continue
		}
		cells := sample(c, len(times))
		switch {
		case tellsApart(cells, twins) <= len(firstRows)/4 && (l.series != nil || !l.labels(c, cells, times)):
		case l.kind(c) == column.TimeOfDay:
			return fault.Invalid.Errorf("rows with the same time differ in %s; if it holds the time of day, name it with time as well, else add series=%s", c, noColumn)
		case l.series != nil:
			return fault.Invalid.Errorf("rows with the same datapoint and time differ in %s; add series=%s to those that name the datapoint, or remove the column",
				c, l.Name(c))
		default:
			return fault.Invalid.Errorf("%s seems to tell several sensors apart; add series=%s if it does, or series=%s if all rows are of one", c, l.Name(c), noColumn)
		}
	}
	if byDay && len(times) > 2*len(firstRows) {
		return fault.Invalid.Errorf("most rows share their date, and no column gives the time of day; name it with time as well, or add series=%s to keep each day's last row", noColumn)
	}
	return nil
}

func (l *layout) mayLabel(c *sheet.Column) bool {
	switch {
	case slices.Contains(l.time, c) || slices.Contains(l.series, c) || slices.Equal(l.values, []*sheet.Column{c}):
		return false
	case l.kind(c).IsNumber():
		return seriesHeader.MatchString(c.Header) && c.Numbers().Shown == 0
	}
	return l.kind(c) == column.Text && !slices.Contains(l.values, c) || l.kind(c) == column.TimeOfDay
}

func sample(c *sheet.Column, rows int) []string {
	cells, cursor := make([]string, rows), c.Cursor()
	for row := range cells {
		cells[row] = strings.TrimSpace(cursor.Next())
	}
	return cells
}

// tellsApart counts the rows whose cell differs from their twin's.
func tellsApart(cells []string, twins []int) (count int) {
	for row, twin := range twins {
		if cells[row] != cells[twin] {
			count++
		}
	}
	return count
}

// labels reports whether a column looks like the names of sensors that never report at the same time.
func (l *layout) labels(c *sheet.Column, cells []string, times []int64) bool {
	distinct := map[string]bool{cells[0]: true}
	changes, restarts, trend := 0, 0, 0
	for row := 1; row < len(cells); row++ {
		trend += cmp.Compare(times[row], times[row-1])
	}
	for row := 1; row < len(cells); row++ {
		if distinct[cells[row]] = true; cells[row] != cells[row-1] && cells[row] != "" && cells[row-1] != "" {
			if changes++; cmp.Compare(times[row], times[row-1])*trend < 0 {
				restarts++
			}
		}
	}
	switch {
	case l.kind(c) == column.TimeOfDay:
		return false
	case l.kind(c).IsNumber():
		// A count, of rows or of a meter, never comes back to a value that it has left.
		return changes >= len(distinct) || changes > 0 && idHeader.MatchString(c.Header) && len(distinct) < len(cells)
	case seriesHeader.MatchString(c.Header):
		return varies(c)
	}
	takeTurns := 10*changes >= 9*(len(cells)-1) && 3*len(distinct) <= len(cells)
	followEachOther := changes > 0 && restarts == changes
	return takeTurns || followEachOther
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
