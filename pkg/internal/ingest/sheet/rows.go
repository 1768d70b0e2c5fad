package sheet

import (
	"bytes"
	"encoding/csv"
	"iter"
	"strings"
	"unsafe"

	"zerorow/pkg/internal/fault"
)

// rows yields the rows that are not blank, in memory that it uses again. A row
// with an error still has its cells.
func (s *Sheet) rows() iter.Seq2[Row, error] {
	if bytes.IndexByte(s.text, '"') < 0 {
		return s.plainRows()
	}
	return s.quotedRows()
}

// plainRows gives what quotedRows would for text without quotes, faster and without allocating.
func (s *Sheet) plainRows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var row Row
		// The cells share the text's memory, since a copy would be as large as the body.
		for line := range strings.Lines(unsafe.String(unsafe.SliceData(s.text), len(s.text))) {
			line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			row.Line, row.Cells = row.Line+1, row.Cells[:0]
			for {
				end := strings.IndexByte(line, byte(s.Delimiter))
				if end < 0 {
					break
				}
				row.Cells, line = append(row.Cells, line[:end]), line[end+1:]
			}
			row.Cells = append(row.Cells, line)
			if row.Width() > 0 && !yield(row, nil) {
				return
			}
		}
	}
}

func (s *Sheet) quotedRows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		reader := s.reader(s.text)
		reader.LazyQuotes = true // for 5" pipes, and ="0042"
		for {
			start := reader.InputOffset()
			cells, err := reader.Read()
			if err != nil { // With lazy quotes, the only error is the end.
				return
			}
			line, _ := reader.FieldPos(0)
			row := Row{line, cells}
			if raw := s.text[start:reader.InputOffset()]; bytes.IndexByte(raw, '"') >= 0 {
				err = s.unquote(row, raw)
			}
			if row.Width() > 0 && !yield(row, err) {
				return
			}
		}
	}
}

func (s *Sheet) reader(text []byte) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = s.Delimiter, -1, true
	return reader
}

// unquote takes off the quotes that encoding/csv leaves: those of ="0042", and
// those after a space. It refuses a stray quote that has swallowed the lines below it.
func (s *Sheet) unquote(row Row, raw []byte) error {
	for i, cell := range row.Cells {
		if len(cell) > 2 && (cell[0] == '=' || cell[0] == ' ') {
			if quoted := strings.TrimSpace(cell[1:]); len(quoted) > 1 && quoted[0] == '"' && quoted[len(quoted)-1] == '"' {
				row.Cells[i] = quoted[1 : len(quoted)-1]
			}
		}
	}
	if bytes.IndexByte(bytes.Trim(raw, "\r\n"), '\n') >= 0 {
		if _, err := s.reader(raw).Read(); err != nil {
			return fault.Invalid.Errorf("line %d: a quote is opened and not closed", row.Line)
		}
	}
	return nil
}
