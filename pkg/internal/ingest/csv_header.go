package ingest

import (
	"regexp"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

var (
	// timeWord matches a header that speaks of a time.
	timeWord = regexp.MustCompile(`(?i)time|date|stamp|epoch|yyyymm|zeit|datum|tijd|heure|fecha|hora|czas|^(ts|t|data|day|tag|when)$|_(ts|at)$|^ts_`)
	// belowTimeHeader matches what a row of units has in the time's column.
	belowTimeHeader = regexp.MustCompile(`(?i)^(|ts|(utc|gmt).*|m?s|units?|[\[(].*|.*(yy|jj|hh:mm).*)$`)
)

// head is the first rows of a sheet, with what each cell looks like.
type head struct {
	rows  []sheet.Row
	kinds [][]column.Kind
	usual []column.Kind // of each column
	time  int           // the column that best tells data from titles, or -1
}

func newHead(rows []sheet.Row) *head {
	h := &head{rows: rows}
	for _, row := range rows {
		kinds := make([]column.Kind, row.Width())
		for i := range kinds {
			kinds[i] = column.KindOf(row.Cells[i])
		}
		h.kinds = append(h.kinds, kinds)
	}
	// Titles come first, so the later of the rows with a time are the surest.
	timed := slices.DeleteFunc(slices.Clone(h.kinds), func(kinds []column.Kind) bool { return !slices.ContainsFunc(kinds, column.Kind.IsTime) })
	h.usual = usualKinds(timed[len(timed)/2:])
	if h.time = slices.IndexFunc(h.usual, column.Kind.IsDate); h.time < 0 {
		h.time = slices.Index(h.usual, column.EpochNumber)
	}
	for i, kind := range h.usual {
		if kind.IsDate() && plainTimeHeader.MatchString(rows[0].Cell(i)) { // names too can look like dates
			h.time = i
		}
	}
	return h
}

// usualKinds returns what most of each column's filled cells look like.
func usualKinds(rows [][]column.Kind) []column.Kind {
	var counts [][column.DateTime + 1]int
	for _, kinds := range rows {
		for i, kind := range kinds {
			if i == len(counts) {
				counts = append(counts, [column.DateTime + 1]int{})
			}
			counts[i][kind]++
		}
	}
	usual := make([]column.Kind, len(counts))
	for i, count := range counts {
		count[column.Empty] = 0
		for kind, n := range count {
			if n > 0 && n >= count[usual[i]] {
				usual[i] = column.Kind(kind)
			}
		}
	}
	return usual
}

// check refuses a body that is no table at all.
func (h *head) check() error {
	if len(h.rows) == 0 {
		return fault.Invalid.Errorf("the body is empty")
	}
	switch last := h.rows[len(h.rows)-1]; {
	case h.time >= 0:
	case sheet.UsualWidth(h.rows) < 2 && last.Width() < 2:
		return fault.Invalid.Errorf("line %d has only one cell; CSV needs a time and a value, parted by a comma, a semicolon or a tab", last.Line)
	case len(h.rows) == 1 && last.Width() > 2 && slices.Contains(h.kinds[0], column.Number) && h.kinds[0][0] == column.Text:
		return h.errNoData()
	}
	return nil
}

func (h *head) errNoData() error {
	return fault.Invalid.Errorf("line %d: no row holds a time and a number; if curl sent the file, use --data-binary, as -d drops line ends", h.rows[len(h.rows)-1].Line)
}

// split returns the header, which has no cells if there is none, and the line on which the data starts.
// A row that may be data is taken for data, so that a fault in it is reported and not skipped as a title.
func (h *head) split(given *int) (header sheet.Row, first int, err error) {
	at := h.findHeader()
	if given != nil && *given > 0 {
		if at = slices.IndexFunc(h.rows, func(row sheet.Row) bool { return row.Line == *given }); at < 0 {
			return header, 0, fault.Invalid.Errorf("header=%d names a line that is blank, or too far down", *given)
		}
	}
	next := at + 1
	switch {
	case given != nil && *given == 0:
		next = h.firstData()
	case given == nil && at >= 0 && h.labelsTime(at) && h.holdsDate(at):
		line := h.rows[at].Line
		return header, 0, fault.Invalid.Errorf("line %d holds what looks like a date, so it may be a title; add header=%d if it names the columns, or else header=0", line, line)
	case at >= 0:
		header = h.rows[at]
		for next < len(h.rows) && h.isUnits(next) {
			next++
		}
	default:
		next = h.firstData()
	}
	if next == len(h.rows) {
		return header, h.rows[next-1].Line + 1, nil
	}
	return header, h.rows[next].Line, nil
}

// firstData returns the first row that looks like the later ones, or one just above it that holds numbers or times.
func (h *head) firstData() int {
	first := 0
	for first < len(h.rows) && !h.isData(first) {
		first++
	}
	if first == len(h.rows) {
		first = slices.IndexFunc(h.kinds, func(kinds []column.Kind) bool { return len(kinds) > 1 && slices.ContainsFunc(kinds, isFigure) })
		if first >= 0 && h.namesHours(first) {
			first++
		}
	}
	if first < 0 {
		return len(h.rows)
	}
	for first > 0 && slices.ContainsFunc(h.kinds[first-1], isFigure) && !h.labelsTime(first-1) {
		first--
	}
	return first
}

func isFigure(kind column.Kind) bool { return kind != column.Empty && kind != column.Text }

func (h *head) isData(row int) bool {
	kinds := h.kinds[row]
	if h.time < 0 || h.time >= len(kinds) || !kinds[h.time].IsTime() || len(kinds) < 2 {
		return false
	}
	for i, kind := range kinds[:min(len(kinds), len(h.usual))] {
		if kind == column.Text && isFigure(h.usual[i]) {
			return false
		}
	}
	// "Exported,2025-01-31" above a header has the look of a name and a time.
	return slices.ContainsFunc(kinds[h.time+1:], isFigure) || slices.ContainsFunc(kinds[:h.time], isFigure)
}

// namesTime tells a header from a title such as "Date,2025-01-31".
func (h *head) namesTime(row int) bool { return h.labelsTime(row) && !h.holdsDate(row) }

func (h *head) holdsDate(row int) bool { return slices.ContainsFunc(h.kinds[row], column.Kind.IsDate) }

// labelsTime reports whether a row has a word such as Date above the times, or times of day above the numbers.
func (h *head) labelsTime(row int) bool {
	at := max(h.time, 0)
	cell := h.rows[row].Cell(at)
	return len(h.kinds[row]) > max(at, 1) && h.kinds[row][at] == column.Text && (timeWord.MatchString(cell) || h.namesHours(row)) &&
		!strings.HasSuffix(cell, ":")
}

func (h *head) namesHours(row int) bool {
	for i, kind := range h.kinds[row] {
		if below := row + 1; kind == column.TimeOfDay && below < len(h.rows) && column.KindOf(h.rows[below].Cell(i)).IsNumber() {
			return true
		}
	}
	return false
}

// findHeader returns the header's row, or -1.
func (h *head) findHeader() int {
	found := h.lowestHeader()
	// Of several rows of headers, the one that names the datapoints is the one that tells the columns apart.
	for at := found; at >= 0 && len(h.kinds[at]) >= len(h.kinds[found]); at-- {
		if h.namesColumns(at) {
			return at
		}
		if !h.isUnits(at) {
			break
		}
	}
	return found
}

// lowestHeader returns the nearest row above the data that names the time, or else the nearest of all.
func (h *head) lowestHeader() int {
	last := h.firstData() - 1
	for last >= 0 && len(h.kinds[last]) < 2 && len(h.rows) > 1 { // a title, a comment or a rule
		last--
	}
	// Rows of units, or faulty data, may lie between the header and the first good row.
	for at := last; at >= 0 && len(h.kinds[at]) >= len(h.kinds[last]); at-- {
		if h.namesTime(at) && (at == 0 || !h.isUnits(at) || !h.namesTime(at-1)) {
			return at
		}
	}
	if last > 0 && h.isUnits(last) && h.rows[last-1].Cell(max(h.time, 0)) != "" && len(h.kinds[last-1]) >= len(h.kinds[last]) {
		return last - 1
	}
	return last
}

// namesColumns reports whether a row has something of its own above each column of numbers, and not only units.
func (h *head) namesColumns(row int) bool {
	seen, named := map[string]bool{}, false
	for i, kind := range h.usual {
		cell := h.rows[row].Cell(i)
		if i == h.time || !kind.IsNumber() || i == 0 && cell == "" { // row numbers may have no header
			continue
		}
		if cell == "" || seen[cell] {
			return false
		}
		seen[cell], named = true, named || !isUnit(cell)
	}
	return named || len(seen) == 0
}

// isUnits reports whether a row describes the columns further, as in "yyyy-mm-dd,°C".
func (h *head) isUnits(row int) bool {
	if slices.ContainsFunc(h.kinds[row], isFigure) {
		return false
	}
	cell := h.rows[row].Cell(max(h.time, 0))
	return belowTimeHeader.MatchString(cell) || strings.Trim(cell, "-=") == "" ||
		slices.ContainsFunc(h.rows[row].Cells, isUnit)
}

func isUnit(cell string) bool { return column.IsUnit(strings.Trim(cell, " []()")) }
