package ingest

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// The rows among and below the data that hold no readings.

var summaryWord = regexp.MustCompile(`(?i)^((grand )?totals?|sum(me)?|gesamt|totaal|average|avg|mean|mittel(wert)?|min(imum)?|max(imum)?|count):?$`)

// remark returns why a row among the data holds no readings, or nothing if it should hold some.
func (h *head) remark(row sheet.Row) string {
	first := row.Cell(0)
	if first != "" && '0' <= first[0] && first[0] <= '9' {
		return ""
	}
	if at := max(h.time, 0); at > 0 && strings.ContainsAny(row.Cell(at), "0123456789") && (first == "" || first[0] != '#' || column.KindOf(row.Cell(at)).IsTime()) {
		return "" // a name, which may be Total or #1
	}
	for i := 1; first == "" && i < len(row.Cells); i++ {
		first = row.Cell(i)
	}
	switch {
	case first[0] == '#' && !sheetError.MatchString(first):
		return "comment"
	case summaryWord.MatchString(first):
		return "summary"
	}
	return ""
}

// mayBeFooter reports whether a row is words alone: it has neither a time nor a number.
func (h *head) mayBeFooter(row sheet.Row) bool {
	at := max(h.time, 0)
	time := row.Cell(at)
	if time != "" && '0' <= time[0] && time[0] <= '9' {
		return false
	}
	switch first := row.Cell(0); {
	case first == "", time == abortMark, column.KindOf(time).IsTime():
		return false
	case at > 0 && !strings.Contains(first, " ") && strings.ContainsFunc(first, unicode.IsLetter): // a name, in a row that was cut off
		return false
	}
	return !slices.ContainsFunc(row.Cells, func(cell string) bool { return column.KindOf(cell).IsNumber() })
}

// sheetError matches what a spreadsheet saves in place of a time that it could not compute or show.
var sheetError = regexp.MustCompile(`^#(#+|[A-Z/0]+[!?]?)$`)
