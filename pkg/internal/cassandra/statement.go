package cassandra

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"
)

// Statement is CQL with the values of its markers.
type Statement struct {
	CQL  string
	Args []any
	// PageSize is the most rows in one page; 0 means DefaultPageSize.
	PageSize int
	// Sizer, if set, shortens the pages of wide rows, and reserves their memory.
	Sizer *PageSizer
	// Partitions is how many the statement names, if several and not in a KeyList.
	Partitions int
	// Derived keeps rows that are not users' own, such as packs, out of "Rows read".
	Derived bool
	// Tentative keeps partitions that may well be empty out of "Partitions read".
	Tentative bool
	// Comment is sent after a SELECT and never shown. The driver remembers the
	// markers' types by the text, so another comment has it ask for them again.
	Comment string
}

// Bind returns the statement cql with these values.
func Bind(cql string, args ...any) Statement { return Statement{CQL: cql, Args: args} }

// Quote returns a name as a quoted identifier; Quote(keyspace, table) qualifies one.
func Quote(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// KeyList is the value of an `IN ?` on a partition key. A statement takes at
// most one. A list longer than the server allows is read in parts, one after
// the other, so give the keys in the order that the rows should come in.
type KeyList []any

// In returns keys as a KeyList.
func In[K any](keys []K) KeyList {
	list := make(KeyList, len(keys))
	for i, key := range keys {
		list[i] = key
	}
	return list
}

// keys returns the statement's KeyList and its position, or -1.
func (s Statement) keys() (KeyList, int) {
	for i, arg := range s.Args {
		if list, ok := arg.(KeyList); ok {
			return list, i
		}
	}
	return nil, -1
}

func (s Statement) withArg(position int, value any) Statement {
	s.Args = slices.Clone(s.Args)
	s.Args[position] = value
	return s
}

// Millis is a timestamp to bind, in milliseconds since 1970. Unlike a
// time.Time, it is sent as it is even when it is zero.
type Millis int64

// MarshalCQL implements gocql.Marshaler.
func (m Millis) MarshalCQL(gocql.TypeInfo) ([]byte, error) {
	return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(m)), nil
}

// String returns the CQL with its values in place of the markers. It is for
// people to read, and is never sent.
func (s Statement) String() string {
	var text strings.Builder
	var quote rune
	args := s.Args
	for _, r := range s.CQL {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote == 0 && r == '?' && len(args) > 0:
			text.WriteString(Literal(args[0]))
			args = args[1:]
			continue
		}
		text.WriteRune(r)
	}
	return text.String()
}

// Literal spells a bound value as CQL. A type can spell itself with a Literal method.
func Literal(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case interface{ Literal() string }:
		return v.Literal()
	case string:
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	case []byte:
		return fmt.Sprintf("0x%x", v)
	case Millis:
		return Literal(time.UnixMilli(int64(v)))
	case time.Time:
		return Literal(v.UTC().Format("2006-01-02T15:04:05.000Z"))
	case KeyList:
		return Literal([]any(v))
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = Literal(item)
		}
		return "(" + strings.Join(items, ", ") + ")"
	}
	return fmt.Sprint(value)
}
