// Package shape is the geometry of map features: reading and checking it, and the
// relations between two shapes. As in GeoJSON, an edge is straight in longitude and
// latitude. Distances are measured on the sphere.
package shape

import (
	"bytes"
	"math"
	"regexp"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
)

const (
	// MaxVertices is the most that one geometry may have.
	MaxVertices = 250_000
	// maxBrackets bounds the library's recursion into nested collections.
	maxBrackets = 16
	// rounding is how far past 180° or a pole a reprojected coordinate may stray.
	rounding = 1e-9
)

// ParseWKT reads and checks well-known text.
func ParseWKT(text string) (geom.Geometry, error) {
	if err := checkSize(text, '(', ')'); err != nil {
		return geom.Geometry{}, err
	}
	return checked(geom.UnmarshalWKT(text, geom.NoValidate{}))
}

// nullInList finds what JavaScript writes for NaN, and the library would read as 0.
var nullInList = regexp.MustCompile(`[\[,]\s*null`)

// ParseGeoJSON reads and checks a GeoJSON geometry.
func ParseGeoJSON(text []byte) (geom.Geometry, error) {
	if err := checkSize(text, '[', ']'); err != nil {
		return geom.Geometry{}, err
	}
	if bytes.Contains(text, []byte("null")) && nullInList.Match(text) {
		return geom.Geometry{}, fault.Invalid.Errorf("invalid geometry: a coordinate is null")
	}
	return checked(geom.UnmarshalGeoJSON(text, geom.NoValidate{}))
}

// Point checks a position and returns it as a geometry.
func Point(longitude, latitude float64) (geom.Geometry, error) {
	return checked(geom.XY{X: longitude, Y: latitude}.AsPoint().AsGeometry(), nil)
}

// Marker returns the position that stands for g on a map. It lies on g.
func Marker(g geom.Geometry) geom.XY {
	point, ok := g.AsPoint()
	if !ok {
		point = g.PointOnSurface()
	}
	at, _ := point.XY()
	return at
}

// checkSize refuses what the library would need too much stack or memory to read.
func checkSize[T string | []byte](text T, opening, closing byte) error {
	const commasPerVertex = 5 // at the most: four ordinates, in a geometry of their own
	depth, commas := 0, 0
	for i := range len(text) {
		switch text[i] {
		case opening:
			if depth++; depth > maxBrackets {
				return fault.Invalid.Errorf("the geometry nests more than %d deep", maxBrackets)
			}
		case ',':
			if commas++; commas > commasPerVertex*MaxVertices {
				return fault.Invalid.Errorf("the geometry has over %d vertices: simplify or split it", MaxVertices)
			}
		case closing:
			depth = max(depth-1, 0)
		}
	}
	return nil
}

func checked(g geom.Geometry, err error) (geom.Geometry, error) {
	if err != nil {
		return g, fault.Invalid.Errorf("invalid geometry: %.200s", err.Error())
	}
	if g.IsEmpty() {
		return g, fault.Invalid.Errorf("the geometry is empty")
	}
	vertices := g.DumpCoordinates()
	if vertices.Length() > MaxVertices {
		return g, fault.Invalid.Errorf("the geometry has %d vertices, and the limit is %d: simplify or split it", vertices.Length(), MaxVertices)
	}
	if box := boxOf(g); box.West >= 180 && box.East > 180+rounding && box.East <= 360 {
		g = g.TransformXY(func(p geom.XY) geom.XY { return geom.XY{X: westward(p.X), Y: p.Y} })
		vertices = g.DumpCoordinates()
	}
	for i := range vertices.Length() {
		if err := checkPosition(vertices.GetXY(i)); err != nil {
			return g, err
		}
	}
	if !World.Covers(boxOf(g)) {
		g = g.TransformXY(func(p geom.XY) geom.XY {
			return geom.XY{X: min(max(p.X, -180), 180), Y: min(max(p.Y, -90), 90)}
		})
	}
	if vertices.Length() > maxNeighbours {
		if err := checkTangle(g); err != nil {
			return g, err
		}
	}
	if err := g.Validate(); err != nil {
		return repaired(g, err)
	}
	return g, nil
}

// westward converts a longitude that is counted east up to 360. Rounding keeps 355.2 from becoming -4.800000000000011.
func westward(longitude float64) float64 { return math.Round((longitude-360)*1e12) / 1e12 }

func checkPosition(p geom.XY) error {
	x, y := math.Abs(p.X)-rounding, math.Abs(p.Y)-rounding
	switch {
	case x <= 180 && y <= 90:
		return nil
	case x <= 90 && y <= 180:
		return fault.Invalid.Errorf("latitude %v is outside -90 to 90: longitude and latitude may be swapped", p.Y)
	case x <= 360 && y <= 90:
		return fault.Invalid.Errorf("longitude %v is outside -180 to 180: cut a shape that crosses 180° in two", p.X)
	}
	return fault.Invalid.Errorf("the position %v, %v is out of range: coordinates must be longitude and latitude in degrees (WGS 84)", p.X, p.Y)
}
