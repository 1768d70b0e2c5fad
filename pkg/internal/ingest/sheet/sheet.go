// Package sheet splits CSV, as loggers and spreadsheets save it, into columns of text.
//
// Open settles the delimiter and shows the first rows. The caller finds its header
// among them, since only it knows what it is looking for, and Table reads the rest.
package sheet

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
)

const (
	headRows   = 300     // in which the table must begin
	headBytes  = 1 << 20 // after which no further row joins the head
	maxColumns = 16_384  // as in spreadsheets
	maxLine    = 4 << 20 // bytes; encoding/csv needs tens of times a line's size
)

// Delimiters are those that Open tells apart. Where two fit equally, the earlier
// wins: a comma among semicolons is a decimal mark.
const Delimiters = "\t;|,"

// Row is one record, with its cells as they were saved.
type Row struct {
	Line  int // from 1
	Cells []string
}

// Cell returns cell i without the space round it, or nothing if the row is shorter.
func (r Row) Cell(i int) string {
	if i >= len(r.Cells) {
		return ""
	}
	return strings.TrimSpace(r.Cells[i])
}

// Width returns the number of cells up to the last that is not blank.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cell(n-1) == "" {
		n--
	}
	return n
}

// Sheet is CSV whose delimiter is known.
type Sheet struct {
	Delimiter rune
	Head      []Row // the first rows that are not blank
	// MayBeFooter, if set, picks the rows that Table leaves out if no other row follows them.
	MayBeFooter func(Row) bool
	text        []byte
}

// Open looks at the start of text, which is UTF-8 without NULs. A zero delimiter is worked out.
func Open(text []byte, delimiter rune) (*Sheet, error) {
	if !bytes.Contains(bytes.TrimRight(text, "\n"), []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // as Excel for Mac saves it
	}
	if err := checkLines(text); err != nil {
		return nil, err
	}
	candidates := Delimiters
	if hint, found := bytes.CutPrefix(bytes.TrimPrefix(text, []byte(`"`)), []byte("sep=")); found && len(hint) > 0 {
		if stated, _ := utf8.DecodeRune(hint); strings.ContainsRune(Delimiters, stated) {
			candidates = string(stated)
		}
		text = text[max(0, bytes.IndexByte(text, '\n')):] // Excel's hint goes, but keeps its line
	}
	if delimiter != 0 {
		candidates = string(delimiter)
	}
	best, bestFit := &Sheet{Delimiter: ',', text: text}, []int(nil)
	for _, candidate := range candidates {
		if len(candidates) > 1 && candidate != ',' && !bytes.ContainsRune(text[:min(len(text), headBytes)], candidate) {
			continue
		}
		s := &Sheet{Delimiter: candidate, text: text}
		s.readHead()
		if fit := s.fit(); slices.Compare(fit, bestFit) > 0 {
			best, bestFit = s, fit
		}
	}
	return best, nil
}

func checkLines(text []byte) error {
	for start := 0; len(text)-start > maxLine; {
		end := bytes.LastIndexByte(text[start:start+maxLine], '\n')
		if end < 0 {
			return fault.TooLarge.Errorf("line %d is over %d MiB", bytes.Count(text[:start], []byte("\n"))+1, maxLine>>20)
		}
		start += end + 1
	}
	return nil
}

// readHead leaves faults for Table to report: under a wrong delimiter they mean nothing.
func (s *Sheet) readHead() {
	size := 0
	for row := range s.rows() {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i], size = strings.Clone(cell), size+len(cell)+1 // or a header would keep the whole text in memory
		}
		s.Head = append(s.Head, Row{row.Line, cells})
		if len(s.Head) == headRows || size > headBytes && len(s.Head) > 2 {
			return
		}
	}
}

// fit scores the delimiter: first by the rows in which it sets a time apart, then
// by those of the usual width, then by the cells that it leaves readable.
func (s *Sheet) fit() []int {
	var timed, even, readable int
	width := UsualWidth(s.Head)
	for _, row := range s.Head {
		if len(row.Cells) < 2 {
			continue
		}
		if len(row.Cells) == width {
			even++
		}
		hasTime := false
		for _, cell := range row.Cells {
			kind := column.KindOf(cell)
			hasTime = hasTime || kind.IsTime()
			if kind == column.Text && strings.ContainsAny(cell, Delimiters) {
				readable--
			}
		}
		if hasTime {
			timed++
		}
	}
	return []int{timed, even, readable}
}

// UsualWidth returns the most frequent number of cells; of two, that which the later rows have.
func UsualWidth(rows []Row) int {
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		width := len(row.Cells)
		if counts[width]++; counts[width] >= counts[usual] {
			usual = width
		}
	}
	return usual
}
