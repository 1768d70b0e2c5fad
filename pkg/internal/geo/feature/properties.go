package feature

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"math"
)

// Properties are named values, in the order given: nil, a bool, a float64, a string, or a
// json.RawMessage for a list or an object. They stay encoded, since a query wants few of them.
//
// Each is a name, a kind byte and a value. Name and value are preceded by their lengths, as varints.
type Properties []byte

// The kind bytes. They are stored.
const (
	kindNull   = '0'
	kindFalse  = 'f'
	kindTrue   = 't'
	kindNumber = 'n' // eight bytes, big-endian
	kindText   = 's'
	kindJSON   = 'j'
)

// Append returns p with one more property.
func (p Properties) Append(name string, value any) Properties {
	p = appendSized(p, name)
	switch value := value.(type) {
	case bool:
		if value {
			return append(p, kindTrue, 0)
		}
		return append(p, kindFalse, 0)
	case float64:
		return binary.BigEndian.AppendUint64(append(p, kindNumber, 8), math.Float64bits(value))
	case string:
		return appendSized(append(p, kindText), value)
	case json.RawMessage:
		return appendSized(append(p, kindJSON), value)
	}
	return append(p, kindNull, 0)
}

// Get returns the named value, or nil.
func (p Properties) Get(name string) any {
	for next, rest, ok := p.cut(); ok; next, rest, ok = rest.cut() {
		if string(next.name) == name {
			return next.value()
		}
	}
	return nil
}

// Has reports whether there is a property of this name, even a null one.
func (p Properties) Has(name string) bool {
	for next, rest, ok := p.cut(); ok; next, rest, ok = rest.cut() {
		if string(next.name) == name {
			return true
		}
	}
	return false
}

// All yields each name and value.
func (p Properties) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for next, rest, ok := p.cut(); ok; next, rest, ok = rest.cut() {
			if !yield(string(next.name), next.value()) {
				return
			}
		}
	}
}

func (p Properties) valid() bool {
	ok := true
	for ok && len(p) > 0 {
		_, p, ok = p.cut()
	}
	return ok
}

type property struct {
	name, data []byte
	kind       byte
}

func (p Properties) cut() (first property, rest Properties, ok bool) {
	if first.name, rest, ok = cutSized(p); !ok || len(rest) == 0 {
		return first, nil, false
	}
	first.kind = rest[0]
	first.data, rest, ok = cutSized(rest[1:])
	switch first.kind {
	case kindNumber:
		return first, rest, ok && len(first.data) == 8
	case kindNull, kindFalse, kindTrue, kindText, kindJSON:
		return first, rest, ok
	}
	return first, nil, false
}

func (p property) value() any {
	switch p.kind {
	case kindFalse, kindTrue:
		return p.kind == kindTrue
	case kindNumber:
		return math.Float64frombits(binary.BigEndian.Uint64(p.data))
	case kindText:
		return string(p.data)
	case kindJSON:
		return json.RawMessage(p.data)
	}
	return nil
}

func appendSized[T ~string | ~[]byte](to []byte, data T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}

func cutSized(from []byte) (data, rest []byte, ok bool) {
	size, n := binary.Uvarint(from)
	if n <= 0 || size > uint64(len(from)-n) {
		return nil, nil, false
	}
	return from[n:][:size:size], from[n:][size:], true
}
