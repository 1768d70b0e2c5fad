package cassandra

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/gocql/gocql"
)

// Type is a CQL type. It converts values from and to their bytes on the wire,
// where nil is null. The driver's own decoding is not used: it reads null as
// zero, allocates for every value and does not know vectors.
type Type struct {
	name   string   // as CQL spells it, without parameters
	scalar *scalar  // nil for collections, tuples, user types and vectors
	elems  []*Type  // the parameters: a map has two
	fields []string // of a user type, beside elems
	length int      // of a vector
}

// scalar holds the converters of one type. Those that do not apply are nil.
// They are given only values of the right size.
type scalar struct {
	class  string // Cassandra's Java class, by which a vector names its elements
	size   int    // in bytes; 0 if it varies
	packed bool   // a vector holds it without a length
	quoted bool   // JSON holds its text as a string
	isText bool
	isBlob bool

	text    func(value []byte) string
	parse   func(text string) (value []byte, ok bool)
	example string // of what parse accepts

	integer func(value []byte) (int64, bool)
	number  func(value []byte) float64
	time    func(value []byte) (nanoseconds int64, ok bool)
}

var scalars = map[string]*scalar{
	"tinyint":  integerScalar("ByteType", 1, false),
	"smallint": integerScalar("ShortType", 2, false),
	"int":      integerScalar("Int32Type", 4, true),
	"bigint":   integerScalar("LongType", 8, true),
	"counter":  integerScalar("CounterColumnType", 8, false),
	"varint":   {class: "IntegerType", text: varintText, parse: parseVarint, example: "42", integer: integer, number: varintNumber},
	"decimal":  {class: "DecimalType", text: decimalText, parse: parseDecimal, example: "21.5", number: decimalNumber},
	"float":    {class: "FloatType", size: 4, packed: true, text: floatText, parse: parseFloat, example: "21.5", number: floatNumber},
	"double":   {class: "DoubleType", size: 8, packed: true, text: doubleText, parse: parseDouble, example: "21.5", number: doubleNumber},
	"boolean":  {class: "BooleanType", size: 1, packed: true, text: booleanText, parse: parseBoolean, example: "true", number: booleanNumber},

	"timestamp": {class: "TimestampType", size: 8, packed: true, quoted: true, text: timestampText, parse: parseTimestamp, example: "2025-01-31T23:30:00Z", integer: integer, time: timestampTime},
	"date":      {class: "SimpleDateType", size: 4, quoted: true, text: dateText, parse: parseDate, example: "2025-01-31", integer: dateDays, time: dateTime},
	"time":      {class: "TimeType", size: 8, quoted: true, text: clockText, parse: parseClock, example: "23:30:00", integer: integer},
	"duration":  {class: "DurationType", quoted: true, text: durationText, parse: parseDuration, example: "1h30m"},
	"timeuuid":  {class: "TimeUUIDType", size: 16, packed: true, quoted: true, text: uuidText, parse: parseTimeUUID, example: "50554d6e-29bb-11e5-b345-feff819cdc9f", time: uuidTime},
	"uuid":      {class: "UUIDType", size: 16, packed: true, quoted: true, text: uuidText, parse: parseUUID, example: "123e4567-e89b-42d3-a456-426614174000"},

	"text":  {class: "UTF8Type", quoted: true, isText: true, text: plainText, parse: parseText, example: "abc"},
	"ascii": {class: "AsciiType", quoted: true, isText: true, text: plainText, parse: parseASCII, example: "abc"},
	"blob":  {class: "BytesType", quoted: true, isBlob: true, text: blobText, parse: parseBlob, example: "0xcafe"},
	"inet":  {class: "InetAddressType", quoted: true, text: inetText, parse: parseInet, example: "192.0.2.1"},
}

// TypeOf returns the type of a result column or a bind marker.
func TypeOf(info gocql.TypeInfo) *Type {
	switch info := info.(type) {
	case gocql.CollectionType:
		if info.Type() == gocql.TypeMap {
			return &Type{name: "map", elems: []*Type{TypeOf(info.Key), TypeOf(info.Elem)}}
		}
		return &Type{name: info.Type().String(), elems: []*Type{TypeOf(info.Elem)}}
	case gocql.TupleTypeInfo:
		t := &Type{name: "tuple"}
		for _, elem := range info.Elems {
			t.elems = append(t.elems, TypeOf(elem))
		}
		return t
	case gocql.UDTTypeInfo:
		t := &Type{name: info.Name}
		for _, field := range info.Elements {
			t.fields, t.elems = append(t.fields, field.Name), append(t.elems, TypeOf(field.Type))
		}
		return t
	}
	if info.Type() == gocql.TypeCustom {
		return ParseType(info.Custom())
	}
	return ParseType(info.Type().String())
}

// ParseType reads a type as system_schema spells it, such as frozen<list<int>>,
// or as Cassandra's class names do. A type that it cannot see into, such as a
// user type known only by name, converts like a blob.
func ParseType(spelling string) *Type {
	name, params := splitType(spelling)
	switch {
	case len(params) == 1 && (name == "frozen" || name == "reversed"):
		return ParseType(params[0])
	case len(params) == 2 && name == "vector":
		if length, err := strconv.Atoi(params[1]); err == nil {
			return &Type{name: name, elems: []*Type{ParseType(params[0])}, length: length}
		}
	case len(params) > 2 && name == "user": // keyspace, name, field:type, ... with the names in hex
		t := &Type{name: unhex(params[1])}
		for _, param := range params[2:] {
			field, fieldType, _ := strings.Cut(param, ":")
			t.fields, t.elems = append(t.fields, unhex(field)), append(t.elems, ParseType(fieldType))
		}
		return t
	case len(params) == 1 && (name == "list" || name == "set"), len(params) == 2 && name == "map", len(params) > 0 && name == "tuple":
		t := &Type{name: name}
		for _, param := range params {
			t.elems = append(t.elems, ParseType(param))
		}
		return t
	case scalars[name] != nil:
		return &Type{name: name, scalar: scalars[name]}
	}
	return &Type{name: spelling, scalar: scalars["blob"]}
}

// splitType returns a type's CQL name and its parameters.
func splitType(spelling string) (name string, params []string) {
	open := strings.IndexAny(spelling, "<(")
	if open < 0 {
		return cqlName(spelling), nil
	}
	depth, start := 0, open+1
	for i := start; i < len(spelling); i++ {
		switch spelling[i] {
		case '<', '(':
			depth++
		case '>', ')':
			depth--
		}
		if depth < 0 || depth == 0 && spelling[i] == ',' {
			params, start = append(params, strings.TrimSpace(spelling[start:i])), i+1
		}
	}
	return cqlName(spelling[:open]), params
}

func cqlName(name string) string {
	class, isClass := strings.CutPrefix(name, "org.apache.cassandra.db.marshal.")
	switch {
	case name == "varchar":
		return "text"
	case !isClass:
		return name
	}
	for name, s := range scalars {
		if s.class == class {
			return name
		}
	}
	return strings.ToLower(strings.TrimSuffix(class, "Type"))
}

func unhex(name string) string {
	decoded, _ := hex.DecodeString(name)
	return string(decoded)
}

// String spells the type as CQL does, without frozen. A varchar is text.
func (t *Type) String() string {
	if t.scalar != nil || t.fields != nil {
		return t.name
	}
	var params []string
	for _, elem := range t.elems {
		params = append(params, elem.String())
	}
	if t.length > 0 {
		params = append(params, strconv.Itoa(t.length))
	}
	return fmt.Sprintf("%s<%s>", t.name, strings.Join(params, ", "))
}

// IsNumber reports whether Number applies: to numbers of any size, and to booleans as 1 and 0.
func (t *Type) IsNumber() bool { return t.scalar != nil && t.scalar.number != nil }

// IsInteger reports whether t holds whole numbers.
func (t *Type) IsInteger() bool { return t.IsNumber() && t.scalar.integer != nil }

// IsTime reports whether Time applies: to timestamp, timeuuid and date.
func (t *Type) IsTime() bool { return t.scalar != nil && t.scalar.time != nil }

// IsText reports whether t is text, varchar or ascii.
func (t *Type) IsText() bool { return t.scalar != nil && t.scalar.isText }

// IsComposite reports whether t is a collection, tuple, user type or vector, whose Text is JSON.
func (t *Type) IsComposite() bool { return t.scalar == nil }
