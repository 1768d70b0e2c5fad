package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"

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

// patched returns old with a patch applied, and the cells to store for it.
func patched[T any](old *T, name string, patch Patch) (*T, map[string]string, error) {
	fields := fieldsOf(old)
	maps.Copy(fields, patch)
	fields["name"], _ = json.Marshal(name)
	for key, value := range fields {
		if len(value) > maxFieldLength {
			return nil, nil, fault.Invalid.Errorf("%.40s is longer than %d bytes", key, maxFieldLength)
		}
		if string(value) == `""` {
			fields[key] = json.RawMessage("null")
		}
	}
	text, _ := json.Marshal(fields)
	entry := new(T)
	if err := loose.DecodeStrictly(text, entry); err != nil {
		return nil, nil, err
	}

	kept, cells := fieldsOf(entry), make(map[string]string, len(patch))
	for key := range patch {
		if key != nameCell {
			// A cleared field is null, so that it overrides an initial one.
			cells[key] = cmp.Or(string(kept[key]), "null")
		}
	}
	return entry, cells, nil
}
