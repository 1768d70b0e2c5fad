package cassandra

import "sync"

const (
	// FewRows is the first page of rows that may be of any width.
	FewRows = 4
	// PageBytes is about the most that a PageSizer puts in a page, unless one row has more.
	PageBytes = 2 << 20

	guessedWidth = 4 << 10 // of a row, until one has been seen
	pageGrowth   = 64      // a few narrow rows say little about thousands
)

// A PageSizer keeps pages small whatever their rows hold. Cassandra counts a page in
// rows, and it is in memory before its size is known. So the first page is short,
// and each later one is sized, and its memory reserved, by the one before.
//
// The statements of one query may share it. It measures what is scanned into a Row.
type PageSizer struct {
	mu          sync.Mutex
	rows, width int
}

// NewPageSizer starts with a page of this many rows.
func NewPageSizer(first int) *PageSizer {
	return &PageSizer{rows: first, width: min(guessedWidth, PageBytes/first)}
}

// next returns the rows to ask for, and the bytes to expect. A nil PageSizer expects none.
func (s *PageSizer) next(most int) (rows, bytes int) {
	if s == nil {
		return most, 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	rows = min(s.rows, most)
	return rows, rows * s.width
}

func (s *PageSizer) learn(rows, bytes int) {
	if s == nil || rows == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.width = 1 + bytes/rows
	s.rows = min(pageGrowth*s.rows, 1+PageBytes/s.width)
}

// MayBeWide reports whether a column's values can be long. Cassandra keeps those of keys short.
func (c Column) MayBeWide() bool {
	t := ParseType(c.Type)
	return !c.IsKey() && !t.IsNumber() && (t.scalar == nil || t.scalar.size == 0)
}
