package loose

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
)

// DecodeStrictly is Decode that refuses any key which into does not spell exactly,
// at any depth. encoding/json would ignore it, or take it in another case.
func DecodeStrictly(data []byte, into any) error {
	if err := checkKeys(data, reflect.TypeOf(into), ""); err != nil {
		return err
	}
	return Decode(data, into)
}

// checkKeys leaves JSON of the wrong shape to Decode.
func checkKeys(data []byte, t reflect.Type, path string) error {
	switch t.Kind() {
	case reflect.Pointer:
		return checkKeys(data, t.Elem(), path)
	case reflect.Slice:
		if kind := t.Elem().Kind(); kind != reflect.Struct && kind != reflect.Pointer {
			return nil
		}
		var items List[json.RawMessage]
		_ = json.Unmarshal(data, &items)
		for _, item := range items {
			if err := checkKeys(item, t.Elem(), path); err != nil {
				return err
			}
		}
	case reflect.Struct:
		if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
			return nil
		}
		var object map[string]json.RawMessage
		_ = json.Unmarshal(data, &object)
		fields := Fields(t)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if fields[key] == nil {
				return unknownKey(path, key, slices.Sorted(maps.Keys(fields)))
			}
			if err := checkKeys(object[key], fields[key], path+key+": "); err != nil {
				return err
			}
		}
	}
	return nil
}

func unknownKey(path, key string, known []string) error {
	if meant := Nearest(key, known); meant != "" {
		return fault.Invalid.Errorf("%sunknown field %.40q: did you mean %s?", path, key, meant)
	}
	return fault.Invalid.Errorf("%sunknown field %.40q: there are %s", path, key, strings.Join(known, ", "))
}

// Fields returns the JSON names of a struct's fields, with those of the structs that it embeds.
func Fields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

// Nearest returns the name that word is a slight misspelling of, or empty text.
func Nearest(word string, names []string) string {
	nearest, least := "", 3
	for _, name := range names {
		allowed := min(2, len(name)/3, len(word)/3)
		if max(len(word)-len(name), len(name)-len(word)) > allowed {
			continue
		}
		if edits := editDistance(strings.ToLower(word), strings.ToLower(name)); edits <= allowed && edits < least {
			nearest, least = name, edits
		}
	}
	return nearest
}

// editDistance counts the letters to add, drop, change or swap with their neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}

// List is a list, or one item in place of a list of one.
type List[T any] []T

// UnmarshalJSON implements json.Unmarshaler.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && data[0] != 'n' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}
