package shape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/peterstace/simplefeatures/geom"
)

func wkt(t *testing.T, text string) geom.Geometry {
	t.Helper()
	g, err := ParseWKT(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return g
}

// onGrid draws a shape whose edges are straight or diagonal, so that shapes often touch, and every crossing is exact.
func onGrid(r *rand.Rand) string {
	x, y, size := r.IntN(4), r.IntN(4), 1+r.IntN(3)
	corners := strings.NewReplacer("x", fmt.Sprint(x), "y", fmt.Sprint(y), "u", fmt.Sprint(x+size), "v", fmt.Sprint(y+size))
	shapes := []string{
		"POINT(x y)", "MULTIPOINT(x y, u v)", "LINESTRING(x y, u v)", "LINESTRING(x v, u y)", "LINESTRING(x y, u y, u v)",
		"LINESTRING(x y, u y, u v, x y)", "MULTILINESTRING((x y, u y), (x v, u v))", "POLYGON((x y, u y, x v, x y))",
		"POLYGON((x y, x v, u v, u y, x y))", "POLYGON((-1 -1, 7 -1, 7 7, -1 7, -1 -1), (x y, u y, u v, x v, x y))",
	}
	return corners.Replace(shapes[r.IntN(len(shapes))])
}

// The library's overlay is sound on such simple shapes.
func TestRelationsAgreeWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		a, b := wkt(t, onGrid(r)), wkt(t, onGrid(r))
		relation := Relate(New(a), New(b))
		for name, c := range map[string]struct {
			got     bool
			library func(a, b geom.Geometry) (bool, error)
		}{
			"disjoint": {relation.Disjoint(), geom.Disjoint}, "equals": {relation.Equals(), geom.Equals},
			"within": {relation.Within(), geom.Within}, "contains": {relation.Contains(), geom.Contains},
			"touches": {relation.Touches(), geom.Touches}, "overlaps": {relation.Overlaps(), geom.Overlaps},
			"crosses": {relation.Crosses(), geom.Crosses},
		} {
			if want, err := c.library(a, b); err != nil || c.got != want {
				t.Fatalf("%s(%s, %s) = %v, want %v (%v)", name, a.AsText(), b.AsText(), c.got, want, err)
			}
		}
	}
}

func TestParseArea(t *testing.T) {
	for text, want := range map[string]Area{
		"":                {World},
		"1, 2 ,3,4":       {{1, 2, 3, 4}},
		"170,-10,-170,10": {{170, -10, 180, 10}, {-180, -10, -170, 10}},
		"170,-10,190,10":  {{170, -10, 180, 10}, {-180, -10, -170, 10}},
		"370,0,380,1":     {{10, 0, 20, 1}},
		"-400,-90,400,90": {World},
	} {
		if got, err := ParseArea(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"1,2,3", "1,5,3,4", "0,-100,1,1", "a,b,c,d", "0,0,NaN,1", "$view"} {
		if got, err := ParseArea(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

// star returns a valid polygon whose spikes reach from inner degrees out to 40.
func star(vertices int, inner float64) string {
	var ring []string
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		radius := [2]float64{inner, 40}[i%2]
		ring = append(ring, fmt.Sprint(radius*cos, radius*sin))
	}
	return "POLYGON((" + strings.Join(append(ring, ring[0]), ",") + "))"
}

func TestBadGeometryIsRefused(t *testing.T) {
	wkt(t, star(10_000, 39))
	wkt(t, "LINESTRING("+strings.Repeat("0 0, 1 1,", 1000)+"2 2)")
	for text, words := range map[string]string{
		"POINT(48 120)":                             "swapped",
		"LINESTRING(170 0, 190 0)":                  "crosses 180°",
		"POINT(500000 5400000)":                     "WGS 84",
		"POLYGON((0 0, 1 1, 1 0, 0 1, 0 0))":        "invalid geometry",
		"POLYGON((0 0, 1 0, 1 1))":                  "invalid geometry",
		star(10_000, 1):                             "tangled",
		"POINT EMPTY":                               "empty",
		"CIRCLE(1 2)":                               "invalid geometry",
		strings.Repeat("GEOMETRYCOLLECTION(", 1000): "nests",
		"LINESTRING(" + strings.Repeat("0 0,", MaxVertices) + "1 1)": "vertices",
	} {
		if _, err := ParseWKT(text); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("%.60s gives %v, want %q", text, err, words)
		}
	}
	if at := Marker(wkt(t, "POINT(180.00000000000006 0)")); at.X != 180 {
		t.Errorf("rounding past 180° gives %v", at)
	}
}

func TestDistanceIsMeasuredOnTheSphere(t *testing.T) {
	const degree = 111_195.08 // metres of a great circle
	for _, c := range []struct {
		centre, shape string
		metres        float64
	}{
		{"POINT(179.5 0)", "POINT(-179.5 0)", degree},
		{"POINT(0 89)", "POINT(180 89)", 2 * degree},
		{"POINT(-109 50)", "LINESTRING(-123 49, -95 49)", degree}, // the edge follows the parallel
		{"POINT(5 -1)", "POLYGON((0 0, 10 0, 10 10, 0 0))", degree},
	} {
		centre, s := Marker(wkt(t, c.centre)), New(wkt(t, c.shape))
		if reaching := (Circle{centre, c.metres + 1}); !reaching.Meets(s) || !reaching.Area().Meets(wkt(t, c.shape)) || (Circle{centre, c.metres - 1}).Meets(s) {
			t.Errorf("%s is not %v m from %s", c.shape, c.metres, c.centre)
		}
	}
}

func TestGeohash(t *testing.T) {
	for want, at := range map[string]geom.XY{"u4pruydqqvj": {X: 10.40744, Y: 57.64911}, "ezs42": {X: -5.6, Y: 42.6}, "zz": {X: 180, Y: 90}, "000": {X: -180, Y: -90}} {
		if cell := GeohashOf(at, len(want)); cell.String() != want || GeohashOf(cell.Centre(), len(want)) != cell {
			t.Errorf("%v is in %s, centred on %v; want %s", at, cell, cell.Centre(), want)
		}
	}
}
