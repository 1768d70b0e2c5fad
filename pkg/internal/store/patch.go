package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

const maxFieldLength = 16 << 10

// Patch is the JSON fields to change in a datapoint or zone, with its name.
// Null or empty text clears a field, and those left out stay as they are.
type Patch map[string]json.RawMessage

func (p Patch) name() (string, error) {
	var name loose.String
	if p["name"] == nil {
		return "", fault.Invalid.Errorf("name is required")
	}
	if err := loose.Decode(p["name"], &name); err != nil {
		return "", fmt.Errorf("name: %w", err)
	}
	return string(name), nil
}

// fieldsOf returns the JSON fields of a datapoint or zone, which may be nil.
func fieldsOf[T any](entry *T) Patch {
	fields := Patch{}
	if entry != nil {
		// Neither can fail: entries hold only what JSON gave.
		text, _ := json.Marshal(entry)
		_ = json.Unmarshal(text, &fields)
	}
	return fields
}

// patched returns old with a patch applied, and the change to store for it.
func patched[T any](old *T, name string, patch Patch) (*T, change, error) {
	if err := checkCase[T](patch); err != nil {
		return nil, change{}, err
	}
	fields := fieldsOf(old)
	maps.Copy(fields, patch)
	fields["name"], _ = json.Marshal(name)
	for key, value := range fields {
		if len(value) > maxFieldLength {
			return nil, change{}, fault.Invalid.Errorf("%.40s is longer than %d bytes", key, maxFieldLength)
		}
		if string(value) == `""` {
			fields[key] = json.RawMessage("null")
		}
	}
	text, _ := json.Marshal(fields)
	entry := new(T)
	if err := decodeStrictly(text, entry); err != nil {
		return nil, change{}, err
	}

	stored, c := fieldsOf(entry), change{name: name, set: map[string]string{}}
	for key := range patch {
		if value, kept := stored[key]; !kept {
			c.clear = append(c.clear, key)
		} else if key != "name" {
			c.set[key] = string(value)
		}
	}
	return entry, c, nil
}

// checkCase refuses a field in another case than ours. Go's decoder would take it, and it would not be stored.
func checkCase[T any](patch Patch) error {
	for field := range reflect.TypeFor[T]().Fields() {
		known, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for key := range patch {
			if key != known && strings.EqualFold(key, known) {
				return fault.Invalid.Errorf("unknown field %q: it is spelt %s", key, known)
			}
		}
	}
	return nil
}

// decodeStrictly also refuses unknown fields: a misspelt visibility must not pass for none.
func decodeStrictly(data []byte, into any) error {
	if err := loose.Decode(data, into); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	return nil
}
