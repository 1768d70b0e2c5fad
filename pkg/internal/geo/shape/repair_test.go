package shape

import (
	"fmt"
	"strings"
	"testing"
)

func TestRingsThatTouchThemselvesKeepTheirArea(t *testing.T) {
	for wkt, area := range map[string]float64{
		"POLYGON((2 0, 6 0, 6 4, 4 4, 5 2, 3 2, 4 4, 2 4, 2 0))":                            14, // round a hole
		"POLYGON((0 0, 1 0, 1 1, 2 1, 2 2, 1 2, 1 1, 0 1, 0 0))":                            2,  // two squares at a corner
		"POLYGON((0 0, 4 0, 4 2, 2 0, 0 2, 0 0))":                                           4,  // a vertex on an edge
		"POLYGON((0 0, 2 0, 2 2, 5 5, 2 2, 0 2, 0 0))":                                      4,  // a spike
		"POLYGON((0 0, 3 0, 2 0, 2 2, 0 2, 0 0))":                                           4,  // a spike along an edge
		"POLYGON((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 2 1, 2 2, 3 2, 3 3, 2 3, 2 2, 1 2, 1 1))": 79, // a hole that does
		"MULTIPOLYGON(((7 7, 8 7, 8 8, 7 8, 7 7)), ((0 0, 4 0, 4 2, 2 0, 0 2, 0 0)))":       5,
		"POLYGON((350 0, 352 0, 352 2, 350 2, 350 0))":                                      4, // valid, in longitudes up to 360
	} {
		if g, err := ParseWKT(wkt); err != nil || g.Validate() != nil || g.Area() != area || !World.Covers(boxOf(g)) {
			t.Errorf("%s gave %s, %v; want an area of %v", wkt, g.AsText(), err, area)
		}
	}
}

func TestOtherFaultsAreNamedWithTheirPlace(t *testing.T) {
	for wkt, want := range map[string]string{
		"POLYGON((0 0, 9 0, 9 8, 7 9, 7 7, 9 10, 0 10, 0 0))":                    "cross at longitude 8, latitude 8.5",
		"MULTIPOLYGON(((0 0, 5 0, 5 5, 0 5, 0 0)), ((5 1, 7 1, 7 2, 5 2, 5 1)))": "run along each other at longitude 5, latitude",
		"POLYGON((0 0, 2 0, 2 2, 0 2, 0 0), (5 5, 6 5, 6 6, 5 5))":               "5 5",
		"POLYGON((0 0, 2 0, 2 2, 0 2))":                                          "closed",
		"POLYGON((0 0, 2 0, 1 0, 0 0))":                                          "invalid geometry",
	} {
		if _, err := ParseWKT(wkt); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", wkt, err, want)
		}
	}
}
