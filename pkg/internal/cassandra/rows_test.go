package cassandra

import (
	"bytes"
	"testing"
)

func TestRowsGiveBackWhatWasAdded(t *testing.T) {
	rows := NewRows([]string{"v"}, []*Type{ParseType("blob")})
	var added []Raw
	for i := range 500 {
		value := []Raw{nil, {}, bytes.Repeat([]byte{byte(i)}, i*i/2)}[i%3]
		if added = append(added, value); rows.Add(t.Context(), func(int) Raw { return value }) != nil {
			t.Fatal("row", i, "was refused")
		}
	}
	count := 0
	for row, value := range rows.Column(0) {
		if count++; !bytes.Equal(value, added[row]) || (value == nil) != (added[row] == nil) {
			t.Fatalf("row %d has %d bytes, want %d", row, len(value), len(added[row]))
		}
	}
	if count != len(added) || len(rows.columns[0]) < 2 {
		t.Errorf("got %d rows in %d chunks", count, len(rows.columns[0]))
	}
}
