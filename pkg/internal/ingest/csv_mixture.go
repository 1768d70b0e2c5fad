package ingest

import (
	"cmp"
	"hash/maphash"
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
		`(sensor|device|entity|channel|metric|tag|station|stn|logger|meter|register|parameter|variable|point|node|host|room|location|site)s?[ _-]?(id|name|no)?)$`)
	idHeader = regexp.MustCompile(`(?i)(id|no)$`)
)

// checkOneTable refuses a table whose value columns do not all belong to the row's time. If the
// sender has named the time, other dates, such as that of a maximum, count only under a header like the time's.
func (t *readingTable) checkOneTable(timeNamed bool) error {
	from, to := t.values[0], t.values[len(t.values)-1]
	between := func(c *sheet.Column) bool {
		return t.kind(c).IsDate() && max(t.time[0].Number, from.Number) < c.Number && c.Number < to.Number &&
			(!timeNamed || c.Header == "" || timeWord.MatchString(c.Header) || strings.HasPrefix(c.Header, t.time[0].Header))
	}
	if other := first(t.unused(between)); other != nil {
		return fault.Invalid.Errorf("%s may hold the times of the columns after it; name the columns of one table with time and value", other)
	}
	return nil
}

// checkUnmixed refuses a table whose rows seem to belong to more sensors than its series columns tell apart.
func (t *readingTable) checkUnmixed(times []int64) error {
	byDay := t.series == nil && t.hours == nil && len(t.time) == 1 && allMidnight(t.time[0])
	if !byDay && t.unused(t.mayNameSensors) == nil && !slices.ContainsFunc(t.values, t.mayNameSensors) {
		return nil
	}
	owners, cells := digests(t.series, make([]uint64, len(times))), make([]uint64, len(times))
	twins, distinct := findTwins(owners, times)
	for i := range t.Columns {
		c := &t.Columns[i]
		if !t.mayNameSensors(c) {
			continue
		}
		digests([]*sheet.Column{c}, cells)
		switch {
		case tellsApart(cells, twins) <= distinct/4 && !t.namesSensors(c, cells, owners, times):
		case t.kind(c) == column.TimeOfDay:
			return fault.Invalid.Errorf("rows with the same time differ in %s; if it holds the time of day, name it with time as well, else add series=%s", c, noColumn)
		case t.series != nil:
			return fault.Invalid.Errorf("rows with the same datapoint and time differ in %s; add series=%s to those that name the datapoint, or remove the column",
				c, t.Name(c))
		default:
			return fault.Invalid.Errorf("%s seems to tell several sensors apart; add series=%s if it does, or series=%s if all rows are of one", c, t.Name(c), noColumn)
		}
	}
	if byDay && len(times) > 2*distinct {
		return fault.Invalid.Errorf("most rows share their date, and no column gives the time of day; name it with time as well, or add series=%s to keep each day's last row", noColumn)
	}
	return nil
}

var digestSeed = maphash.MakeSeed()

// digests gives each row a number that stands for its cells in the columns, 0 for
// none. The checks look at every row, and texts would take several times the memory.
func digests(columns []*sheet.Column, into []uint64) []uint64 {
	cursors := cursorsOf(columns)
	for row := range into {
		into[row] = 0
		if text := nextName(cursors); text != "" {
			into[row] = maphash.String(digestSeed, text)
		}
	}
	return into
}

// findTwins returns for each row its twin, the first row with the same datapoint and time, and how many distinct twins there are.
func findTwins(owners []uint64, times []int64) (twins []int32, distinct int) {
	order, twins := make([]int32, len(times)), make([]int32, len(times))
	for row := range order {
		order[row] = int32(row)
	}
	compare := func(a, b int32) int {
		return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(owners[a], owners[b]))
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(compare(a, b), int(a-b)) })
	for i, row := range order {
		if i > 0 && times[row] != column.NoTime && compare(order[i-1], row) == 0 {
			twins[row] = twins[order[i-1]]
		} else {
			twins[row], distinct = row, distinct+1
		}
	}
	return twins, distinct
}

func (t *readingTable) mayNameSensors(c *sheet.Column) bool {
	switch {
	case slices.Contains(t.time, c) || slices.Contains(t.series, c) || slices.Equal(t.values, []*sheet.Column{c}):
		return false
	case t.kind(c).IsNumber():
		return seriesHeader.MatchString(c.Header) && c.Numbers().Shown == 0
	}
	return t.kind(c) == column.Text && !slices.Contains(t.values, c) || t.kind(c) == column.TimeOfDay
}

// tellsApart counts the rows whose cell differs from their twin's.
func tellsApart(cells []uint64, twins []int32) (count int) {
	for row, twin := range twins {
		if cells[row] != cells[twin] {
			count++
		}
	}
	return count
}

// namesSensors reports whether a column looks like the names of sensors, though few of its rows share a time.
func (t *readingTable) namesSensors(c *sheet.Column, cells, owners []uint64, times []int64) bool {
	changes, restarts, trend := 0, 0, 0
	for row := 1; row < len(cells); row++ {
		trend += cmp.Compare(times[row], times[row-1])
	}
	for row := 1; row < len(cells); row++ {
		if cells[row] != cells[row-1] && cells[row] != 0 && cells[row-1] != 0 && owners[row] == owners[row-1] {
			if changes++; cmp.Compare(times[row], times[row-1])*trend < 0 {
				restarts++
			}
		}
	}
	switch {
	case t.kind(c) == column.TimeOfDay:
		return false
	case changes > 0 && restarts == changes: // one sensor's rows follow another's
		return true
	case t.series != nil:
		return false
	}
	sorted := slices.Clone(cells)
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	distinct := len(sorted)
	switch {
	case t.kind(c).IsNumber():
		// A count, of rows or of a meter, never comes back to a value that it has left.
		return changes >= distinct || changes > 0 && idHeader.MatchString(c.Header) && distinct < len(cells)
	case seriesHeader.MatchString(c.Header):
		return distinct > 2 || distinct == 2 && sorted[0] != 0
	}
	return 10*changes >= 9*(len(cells)-1) && 3*distinct <= len(cells) // they take turns
}
