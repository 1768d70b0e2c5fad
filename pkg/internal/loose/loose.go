// Package loose decodes JSON scalars whether or not they are quoted, because
// provisioning and dashboard variables turn numbers into text and back.
// Null and empty text leave a value as it was.
package loose

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"

	"zerorow/pkg/internal/fault"
)

// Decode is json.Unmarshal with messages that name the field in users' terms.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fault.Invalid.Errorf("%w", err)
	}
	if wrong.Field == "" {
		return fault.Invalid.Errorf("expected %s, not %.80s", expected(wrong.Type), wrong.Value)
	}
	return fault.Invalid.Errorf("%s: expected %s, not %.80s", wrong.Field, expected(wrong.Type), wrong.Value)
}

func expected(t reflect.Type) string {
	if t == reflect.TypeFor[Duration]() {
		return "a duration such as 30s, 15m or 7d"
	}
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}

// mismatch has the one error type to which encoding/json adds the field's name.
func mismatch[T any](data []byte) error {
	return &json.UnmarshalTypeError{Value: string(data), Type: reflect.TypeFor[T]()}
}

// scalar decodes a scalar's text, without its quotes, through parse.
func scalar[T any](data []byte, into *T, parse func(string) (T, error)) error {
	var text String
	if text.UnmarshalJSON(data) != nil {
		return mismatch[T](data)
	}
	trimmed := strings.TrimSpace(string(text))
	if trimmed == "" {
		return nil
	}
	value, err := parse(trimmed)
	if err != nil {
		return mismatch[T](data)
	}
	*into = value
	return nil
}

// String is text, or a number or boolean as it was spelled.
type String string

// UnmarshalJSON implements json.Unmarshaler.
func (s *String) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return mismatch[String](data)
	}
	*s = String(data)
	return nil
}

// Strings is a list of scalars, or one scalar. It is nil only when absent, null
// or empty text; an empty list stays an empty list.
type Strings []string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Strings) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		var one String
		err := one.UnmarshalJSON(data)
		if one != "" {
			*s = Strings{string(one)}
		}
		return err
	}
	var list []String
	if err := json.Unmarshal(data, &list); err != nil {
		return mismatch[String](data)
	}
	*s = make(Strings, len(list))
	for i, item := range list {
		(*s)[i] = string(item)
	}
	return nil
}

// Bool is a boolean, quoted or not.
type Bool bool

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bool) UnmarshalJSON(data []byte) error {
	return scalar(data, (*bool)(b), strconv.ParseBool)
}

// Int is a whole number, quoted or not.
type Int int

// UnmarshalJSON implements json.Unmarshaler.
func (n *Int) UnmarshalJSON(data []byte) error {
	return scalar(data, (*int)(n), strconv.Atoi)
}

// Float is a finite number, quoted or not.
type Float float64

// UnmarshalJSON implements json.Unmarshaler.
func (f *Float) UnmarshalJSON(data []byte) error {
	return scalar(data, (*float64)(f), ParseFloat)
}

// ParseFloat reads a finite number.
func ParseFloat(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fault.Invalid.Errorf("%q is not a number", text)
	}
	return value, nil
}
