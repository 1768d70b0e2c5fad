package cassandra

import (
	"slices"
	"testing"
)

func TestPagesFollowTheWidthOfTheirRows(t *testing.T) {
	sizer := NewPageSizer(FewRows)
	var got []int
	for _, width := range []int{20, 20, 20, 10_000, 5 << 20, 20, 20} {
		rows, _ := sizer.next(DefaultPageSize)
		sizer.learn(rows, rows*width)
		got = append(got, rows)
	}
	if want := []int{4, 256, 5000, 5000, 210, 1, 64}; !slices.Equal(got, want) {
		t.Errorf("the pages had %v rows, want %v", got, want)
	}
}

func TestWhichColumnsMayBeWide(t *testing.T) {
	for spelling, want := range map[string]bool{"double": false, "decimal": false, "timeuuid": false, "text": true, "blob": true, "list<int>": true, "address": true} {
		if (Column{Type: spelling, Kind: Regular}).MayBeWide() != want || (Column{Type: spelling, Kind: Clustering}).MayBeWide() {
			t.Errorf("%s: want %v, and false for a key", spelling, want)
		}
	}
}
