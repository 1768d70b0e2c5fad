package store

import (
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

// patched returns old with a patch applied, and the change to store for it.
func patched[T any](old *T, name string, patch Patch) (*T, change, error) {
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
	if err := loose.DecodeStrictly(text, entry); err != nil {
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
