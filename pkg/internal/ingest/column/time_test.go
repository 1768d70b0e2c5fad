package column

import (
	"fmt"
	"slices"
	"testing"
)

// The first cell of a column never takes the fast path for RFC 3339.
func TestATimeReadsTheSameBelowAnotherAsAlone(t *testing.T) {
	last := func(cells ...Cell) string {
		times, err := Times(slices.Values(cells), &TimeFormat{})
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(times[len(times)-1])
	}
	for _, date := range []string{"2025-01-31", "2024-02-29", "2025-02-29", "1969-12-31", "0000-01-01", "9999-12-31", "2025-13-01"} {
		for _, clock := range []string{"23:30:15", "23:59:59.9999", "23:30:15,25", "1:02:03.4", "24:00:00", "23:59:60", "23:30:15.1234567891"} {
			cell := Cell{Text: date + "T" + clock + "Z"}
			if got, want := last(Cell{Text: "2020-01-01T00:00:00Z"}, cell), last(cell); got != want {
				t.Errorf("%s gave %s, want %s", cell.Text, got, want)
			}
		}
	}
}
