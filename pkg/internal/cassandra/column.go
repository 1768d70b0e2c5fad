package cassandra

import (
	"encoding/binary"
	"math"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/fault"
)

// Int64Column appends each timestamp or bigint that is scanned into it, without
// reflection or allocation. It is for key columns, which are never null.
type Int64Column []int64

// UnmarshalCQL implements gocql.Unmarshaler.
func (c *Int64Column) UnmarshalCQL(_ gocql.TypeInfo, data []byte) error {
	if len(data) != 8 {
		return fault.Conflict.Errorf("expected a timestamp or bigint, found %d bytes", len(data))
	}
	*c = append(*c, int64(binary.BigEndian.Uint64(data)))
	return nil
}

// FloatColumn does the same for doubles. Null becomes NaN.
type FloatColumn []float64

// UnmarshalCQL implements gocql.Unmarshaler.
func (c *FloatColumn) UnmarshalCQL(info gocql.TypeInfo, data []byte) error {
	switch {
	case info.Type() != gocql.TypeDouble:
		return fault.Conflict.Errorf("expected a double, found a %s", info.Type())
	case len(data) == 8:
		*c = append(*c, math.Float64frombits(binary.BigEndian.Uint64(data)))
	default:
		*c = append(*c, math.NaN())
	}
	return nil
}

// Word is a timestamp or a double to bind. A pointer into a list of them binds without allocating.
type Word [8]byte

// WordOf returns the Word of a timestamp's milliseconds, or of a double's bits.
func WordOf(bits uint64) (w Word) {
	binary.BigEndian.PutUint64(w[:], bits)
	return w
}

// MarshalCQL implements gocql.Marshaler.
func (w *Word) MarshalCQL(info gocql.TypeInfo) ([]byte, error) {
	if info.Type() != gocql.TypeTimestamp && info.Type() != gocql.TypeDouble {
		return nil, fault.Conflict.Errorf("expected a timestamp or a double, found a %s", info.Type())
	}
	return w[:], nil
}
