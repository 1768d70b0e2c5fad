package cassandra

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// appendJSON appends a value as JSON. Maps and user types are objects; lists,
// sets, tuples and vectors are arrays. Numbers keep all their digits, and NaN
// and the infinities, which JSON lacks, are strings.
func (t *Type) appendJSON(to, value []byte) []byte {
	switch {
	case t.IsNull(value):
		return append(to, "null"...)
	case t.scalar != nil:
		text := t.scalar.text(value)
		if t.scalar.quoted || text == "NaN" || text == "Infinity" || text == "-Infinity" {
			return appendString(to, text)
		}
		return append(to, text...)
	}
	brackets := "[]"
	if t.isObject() {
		brackets = "{}"
	}
	to = append(to, brackets[0])
	for i, part := range t.split(value) {
		switch {
		case t.isMap() && i%2 == 1:
			to = append(to, ':')
		case i > 0:
			to = append(to, ',')
		}
		switch {
		case t.fields != nil:
			to = t.elem(i).appendJSON(append(appendString(to, t.fields[i]), ':'), part)
		case t.isMap() && i%2 == 0:
			to = appendString(to, t.elem(i).Text(part))
		default:
			to = t.elem(i).appendJSON(to, part)
		}
	}
	return append(to, brackets[1])
}

func appendString(to []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return append(to, quoted...)
}

func (t *Type) isMap() bool { return t.fields == nil && t.name == "map" }

func (t *Type) isObject() bool { return t.fields != nil || t.isMap() }

// isCollection reports whether a value starts with the count of its elements.
func (t *Type) isCollection() bool { return t.fields == nil && t.length == 0 && t.name != "tuple" }

// elem returns the type of a value's part i. A map's keys and values alternate.
func (t *Type) elem(i int) *Type { return t.elems[i%len(t.elems)] }

// packedSize is the size of a value that a vector holds without a length, else 0.
func (t *Type) packedSize() int {
	switch {
	case t.length > 0:
		return t.length * t.elems[0].packedSize()
	case t.scalar != nil && t.scalar.packed:
		return t.scalar.size
	}
	return 0
}

// split returns the parts of a composite value. Those missing at the end are
// null, as are the fields that a user type gained after the value was written.
func (t *Type) split(value []byte) [][]byte {
	count := max(t.length, len(t.elems))
	if t.isCollection() {
		var entries int64
		entries, value = cutInt32(value)
		count = len(t.elems) * int(max(0, min(entries, int64(len(value)))))
	}
	parts := make([][]byte, count)
	for i := 0; i < count && len(value) > 0; i++ {
		size := int64(t.elems[0].packedSize())
		switch {
		case t.length == 0:
			size, value = cutInt32(value)
		case size == 0:
			var unsigned uint64
			unsigned, value = cutVint(value)
			size = int64(unsigned)
		}
		if 0 <= size && size <= int64(len(value)) {
			parts[i], value = value[:size], value[size:]
		}
	}
	return parts
}

func cutInt32(value []byte) (n int64, rest []byte) {
	if len(value) < 4 {
		return -1, nil
	}
	return int64(int32(binary.BigEndian.Uint32(value))), value[4:]
}

// join is the reverse of split.
func (t *Type) join(parts [][]byte) Raw {
	value := Raw{}
	if t.isCollection() {
		value = binary.BigEndian.AppendUint32(value, uint32(len(parts)/len(t.elems)))
	}
	for _, part := range parts {
		switch {
		case t.length == 0 && part == nil:
			value = append(value, 0xff, 0xff, 0xff, 0xff)
		case t.length == 0:
			value = binary.BigEndian.AppendUint32(value, uint32(len(part)))
		case t.packedSize() == 0:
			value = appendVint(value, uint64(len(part)))
		}
		value = append(value, part...)
	}
	return value
}

func (t *Type) parseComposite(text string) (Raw, error) {
	items, ok := t.jsonParts(text)
	if !ok {
		return nil, fault.Invalid.Errorf("%.80q does not fit the type %s, which takes its values as JSON", text, t)
	}
	parts := make([][]byte, len(items))
	for i, item := range items {
		if item == nil || string(item) == "null" {
			continue
		}
		var itemText loose.String
		if itemText.UnmarshalJSON(item) != nil {
			itemText = loose.String(item) // an array or object
		}
		var err error
		if parts[i], err = t.elem(i).Parse(string(itemText)); err != nil {
			return nil, err
		}
	}
	return t.join(parts), nil
}

// jsonParts returns the parts of a composite value's JSON in their order on the wire.
func (t *Type) jsonParts(text string) (parts []json.RawMessage, ok bool) {
	if !t.isObject() {
		err := json.Unmarshal([]byte(text), &parts)
		return parts, err == nil && (t.isCollection() || len(parts) == max(t.length, len(t.elems)))
	}
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil, false
	}
	for _, field := range t.fields {
		parts = append(parts, object[field])
		delete(object, field)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		parts = append(parts, appendString(nil, key), object[key])
	}
	return parts, t.isMap() || len(object) == 0
}
