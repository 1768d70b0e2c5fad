package cassandra

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestWhatUsersTypeIsReadAsTheColumnsType(t *testing.T) {
	for _, c := range [][3]string{
		{"int", " +42 ", "42"},
		{"varint", "-32769", "-32769"},
		{"decimal", "-.050", "-0.050"},
		{"decimal", "1.5e3", "15e2"},
		{"double", "1e-7", "1e-07"},
		{"boolean", "TRUE", "true"},
		{"timestamp", "1738366200000", "2025-01-31T23:30:00Z"},
		{"timestamp", "2025-02-01 00:30:00.5+0100", "2025-01-31T23:30:00.5Z"},
		{"timestamp", "2025-01-31", "2025-01-31T00:00:00Z"},
		{"date", "-0044-03-15", "-0044-03-15"},
		{"duration", "2w90m", "14d1h30m"},
		{"uuid", "123E4567-E89B-42D3-A456-426614174000", "123e4567-e89b-42d3-a456-426614174000"},
		{"blob", "0XCAFE", "0xcafe"},
		{"text", " a ", " a "},
		{"frozen<map<text, frozen<list<int>>>>", `{"b": ["1", 2], "a": []}`, `{"a":[],"b":[1,2]}`},
	} {
		cqlType := ParseType(c[0])
		if value, err := cqlType.Parse(c[1]); err != nil || cqlType.Text(value) != c[2] {
			t.Errorf("%q as %s: got %q and %v, want %q", c[1], c[0], cqlType.Text(value), err, c[2])
		}
	}
}

func TestTextThatDoesNotFitIsRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"tinyint", "128"}, {"int", "1.5"}, {"int", "1,000"}, {"bigint", ""}, {"varint", strings.Repeat("9", maxDigits+1)},
		{"decimal", "."}, {"decimal", "1e9999999999"}, {"float", "1e39"}, {"double", "21,5"}, {"boolean", "yes"},
		{"timestamp", "31/01/2025"}, {"date", "2025-02-30"}, {"time", "24:00:00"}, {"duration", "1"}, {"duration", "999999999y"},
		{"timeuuid", "123e4567-e89b-42d3-a456-426614174000"}, {"ascii", "ö"}, {"text", "\xff"}, {"blob", "cafe"}, {"inet", "localhost"},
		{"list<int>", "1, 2"}, {"vector<float, 2>", "[1]"},
	} {
		if value, err := ParseType(c[0]).Parse(c[1]); err == nil || !strings.Contains(err.Error(), "does not fit the type "+c[0]) {
			t.Errorf("%.20q as %s: got %x and %v", c[1], c[0], value, err)
		}
	}
}

// FuzzValues checks that a value's text gives the value back, so that a choice from a list finds its rows.
func FuzzValues(f *testing.F) {
	spellings := append(slices.Sorted(maps.Keys(scalars)), "list<decimal>", "tuple<int, text>", "vector<varint, 2>", "map<date, double>")
	for _, s := range scalars {
		f.Add(s.example)
	}
	f.Add(`[1, "2"]`)
	f.Add(`{"2025-01-31": "Infinity"}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, spelling := range spellings {
			cqlType := ParseType(spelling)
			// Whatever bytes a table holds, they make JSON.
			if encoded := cqlType.appendJSON(nil, []byte(text)); !json.Valid(encoded) {
				t.Errorf("%x as %s gives %s", text, spelling, encoded)
			}
			value, err := cqlType.Parse(text)
			if err != nil {
				continue
			}
			again, err := cqlType.Parse(cqlType.Text(value))
			if err != nil || cqlType.scalar != nil && !bytes.Equal(value, again) {
				t.Errorf("%q as %s is %x, but its text %q gives %x and %v", text, spelling, value, cqlType.Text(value), again, err)
			}
		}
	})
}
