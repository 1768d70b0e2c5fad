package cassandra

import (
	"context"
	"encoding/binary"
	"iter"

	"zerorow/pkg/internal/budget"
)

// Rows holds a result as it came on the wire, column by column.
type Rows struct {
	Names []string
	Types []*Type

	columns [][]chunk
	count   int
	memory  budget.Growth
}

// A chunk has some values of a column, each after its length plus one, which is 0 for null.
// One slice for a whole column would leave several times its size behind as it grew.
type chunk []byte

const chunkSize = 64 << 10

// NewRows returns no rows of these columns.
func NewRows(names []string, types []*Type) *Rows {
	return &Rows{Names: names, Types: types, columns: make([][]chunk, len(names))}
}

// Len returns the number of rows.
func (r *Rows) Len() int { return r.count }

// Size returns about how many bytes the values have.
func (r *Rows) Size() (bytes int) {
	for _, column := range r.columns {
		for _, c := range column {
			bytes += len(c)
		}
	}
	return bytes
}

// Add copies a row, such as Row.Value gives, into memory that it reserves.
func (r *Rows) Add(ctx context.Context, value func(column int) Raw) error {
	size := 0
	for i := range r.columns {
		size += 1 + len(value(i))
	}
	if err := r.memory.Add(ctx, size+size/4); err != nil { // append leaves room to grow
		return err
	}
	for i, column := range r.columns {
		if len(column) == 0 || len(column[len(column)-1]) >= chunkSize {
			column = append(column, nil)
			r.columns[i] = column
		}
		if last, v := &column[len(column)-1], value(i); v == nil {
			*last = append(*last, 0)
		} else {
			*last = append(binary.AppendUvarint(*last, uint64(len(v))+1), v...)
		}
	}
	r.count++
	return nil
}

// Column yields the values of one column, each with its row.
func (r *Rows) Column(i int) iter.Seq2[int, Raw] {
	return func(yield func(int, Raw) bool) {
		chunks, rest := r.columns[i], chunk(nil)
		for row := range r.count {
			if len(rest) == 0 {
				rest, chunks = chunks[0], chunks[1:]
			}
			length, width := binary.Uvarint(rest)
			var value Raw
			if rest = rest[width:]; length > 0 {
				value, rest = Raw(rest[:length-1]), rest[length-1:]
			}
			if !yield(row, value) {
				return
			}
		}
	}
}
