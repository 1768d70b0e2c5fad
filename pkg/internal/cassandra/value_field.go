package cassandra

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

// maxExact is the greatest whole number up to which a float64, and so a browser, holds them all.
const maxExact = 1 << 53

// JSONField is the type of a frame's field for collections, tuples, user types and vectors.
const JSONField = data.FieldTypeNullableJSON //nolint:staticcheck // The plain JSON type cannot mark a cell as null.

// Field gathers a column's values as a nullable frame field of a fitting type.
type Field struct {
	*data.Field
	// Caveat says how the field differs from what is stored, if it does.
	Caveat string

	from *Type
}

// NewField returns an empty field for values of type t.
func NewField(name string, t *Type) *Field {
	kind := data.FieldTypeNullableString
	switch {
	case t.scalar == nil:
		kind = JSONField
	case t.name == "boolean":
		kind = data.FieldTypeNullableBool
	case t.IsInteger() && t.name != "varint":
		kind = data.FieldTypeNullableInt64
	case t.IsNumber():
		kind = data.FieldTypeNullableFloat64
	case t.IsTime() && t.name != "timeuuid":
		kind = data.FieldTypeNullableTime
	}
	field := data.NewFieldFromFieldType(kind, 0)
	field.Name = name
	return &Field{Field: field, from: t}
}

// Add appends a value.
func (f *Field) Add(value []byte) {
	if f.from.IsNull(value) {
		f.Extend(1)
		return
	}
	switch f.Type() {
	case JSONField:
		f.Append(new(json.RawMessage(f.from.appendJSON(nil, value))))
	case data.FieldTypeNullableBool:
		f.Append(new(f.from.Number(value) != 0))
	case data.FieldTypeNullableInt64:
		n, _ := f.from.Int(value)
		f.noteRounding(float64(n))
		f.Append(&n)
	case data.FieldTypeNullableFloat64:
		n := f.from.Number(value)
		f.noteRounding(n)
		f.Append(&n)
	case data.FieldTypeNullableTime:
		if at, ok := f.from.Time(value); ok {
			f.Append(new(time.Unix(0, at).UTC()))
			return
		}
		f.timesToText()
		f.Add(value)
	default:
		f.Append(new(f.from.Text(value)))
	}
}

func (f *Field) noteRounding(n float64) {
	if f.Caveat == "" && math.Abs(n) >= maxExact && f.from.name != "double" && f.from.name != "float" {
		f.Caveat = fmt.Sprintf("Column %s has numbers too long for a browser, which rounds them. CAST(%[1]s AS text) shows every digit.", f.Name)
	}
}

// timesToText keeps a time such as the year 9999 readable: a time field would show it as 1815.
func (f *Field) timesToText() {
	layout := time.RFC3339Nano
	if f.from.name == "date" {
		layout = time.DateOnly
	}
	texts := make([]*string, f.Len())
	for i := range texts {
		if at, _ := f.At(i).(*time.Time); at != nil {
			texts[i] = new(at.Format(layout))
		}
	}
	f.Field = data.NewField(f.Name, nil, texts)
	f.Caveat = fmt.Sprintf("Column %s is shown as text, because it has times outside the years 1678 to 2261.", f.Name)
}
