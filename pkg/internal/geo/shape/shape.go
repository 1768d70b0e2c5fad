package shape

import (
	"math"
	"math/big"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/peterstace/simplefeatures/rtree"
)

// The dimensions of a set of positions.
const (
	nothing = iota - 1
	point
	line
	surface
)

// indexFrom is the number of segments from which a tree beats trying each.
const indexFrom = 32

// segment is a point, a stretch of a line, or an edge with its surface on the left.
type segment struct {
	a, b geom.XY
	of   int // the dimension of the part that it belongs to
}

func (s segment) box() Box {
	return Box{min(s.a.X, s.b.X), min(s.a.Y, s.b.Y), max(s.a.X, s.b.X), max(s.a.Y, s.b.Y)}
}

func (s segment) holds(p geom.XY) bool {
	return s.box().Covers(Box{p.X, p.Y, p.X, p.Y}) && s.side(p) == 0
}

// side returns 1 if p lies to the left of s, -1 to the right, and 0 in line. It is exact.
func (s segment) side(p geom.XY) int {
	left, right := (s.b.X-s.a.X)*(p.Y-s.a.Y), (s.b.Y-s.a.Y)*(p.X-s.a.X)
	doubt := 1e-15 * (math.Abs(left) + math.Abs(right))
	switch {
	case left-right > doubt:
		return 1
	case right-left > doubt:
		return -1
	case doubt == 0 || p == s.b:
		return 0
	}
	minus := func(x, y float64) *big.Rat {
		difference := new(big.Rat).SetFloat64(x)
		return difference.Sub(difference, new(big.Rat).SetFloat64(y))
	}
	exactLeft := new(big.Rat).Mul(minus(s.b.X, s.a.X), minus(p.Y, s.a.Y))
	return exactLeft.Cmp(new(big.Rat).Mul(minus(s.b.Y, s.a.Y), minus(p.X, s.a.X)))
}

// Shape is a geometry made ready for comparing. It is safe for concurrent use.
type Shape struct {
	bounds    Box
	dimension int
	segments  []segment
	tree      *rtree.RTree     // of segments, if there are many
	ends      map[geom.XY]bool // true where an odd number of lines end
}

// New prepares a checked geometry.
func New(g geom.Geometry) *Shape {
	s := &Shape{bounds: boxOf(g)}
	for _, part := range dissolved(g).Dump() {
		if !part.IsEmpty() {
			s.add(part)
		}
	}
	if len(s.segments) >= indexFrom {
		s.index()
	}
	return s
}

func (s *Shape) index() {
	items := make([]rtree.BulkItem, len(s.segments))
	for i, segment := range s.segments {
		items[i] = rtree.BulkItem{Box: treeBox(segment.box()), RecordID: i}
	}
	s.tree = rtree.BulkLoad(items)
}

// dissolved merges a collection's polygons if they overlap or share edges, so that
// every edge has the inside on one hand and the outside on the other.
func dissolved(g geom.Geometry) geom.Geometry {
	if !g.IsGeometryCollection() {
		return g
	}
	var polygons []geom.Polygon
	for _, part := range g.Dump() {
		if polygon, ok := part.AsPolygon(); ok {
			polygons = append(polygons, polygon)
		}
	}
	if geom.NewMultiPolygon(polygons).Validate() != nil {
		if union, err := geom.UnaryUnion(g); err == nil {
			return union
		}
	}
	return g
}

func (s *Shape) add(part geom.Geometry) {
	s.dimension = max(s.dimension, part.Dimension())
	switch part.Dimension() {
	case point:
		at := Marker(part)
		s.segments = append(s.segments, segment{at, at, point})
	case line:
		path := part.DumpCoordinates()
		s.addPath(path, line)
		if s.ends == nil {
			s.ends = map[geom.XY]bool{}
		}
		for _, end := range []geom.XY{path.GetXY(0), path.GetXY(path.Length() - 1)} {
			s.ends[end] = !s.ends[end]
		}
	case surface:
		for _, ring := range part.MustAsPolygon().ForceCCW().Coordinates() {
			s.addPath(ring, surface)
		}
	}
}

func (s *Shape) addPath(path geom.Sequence, of int) {
	for i := 1; i < path.Length(); i++ {
		if a, b := path.GetXY(i-1), path.GetXY(i); a != b {
			s.segments = append(s.segments, segment{a, b, of})
		}
	}
}

// Edges returns x1, y1, x2, y2 for each edge, or nil unless s is made of polygons alone.
func (s *Shape) Edges() []float64 {
	var edges []float64
	for _, edge := range s.segments {
		if edge.of != surface {
			return nil
		}
		edges = append(edges, edge.a.X, edge.a.Y, edge.b.X, edge.b.Y)
	}
	return edges
}

func treeBox(b Box) rtree.Box {
	return rtree.Box{MinX: b.West, MinY: b.South, MaxX: b.East, MaxY: b.North}
}

// near visits the segments whose bounds meet box.
func (s *Shape) near(box Box, visit func(segment)) {
	if s.tree != nil {
		_ = s.tree.RangeSearch(treeBox(box), func(i int) error { // fails only if this function does
			visit(s.segments[i])
			return nil
		})
		return
	}
	for _, segment := range s.segments {
		if !segment.box().Intersect(box).Empty() {
			visit(segment)
		}
	}
}

// place is where a position lies with respect to a shape.
type place int

const (
	exterior place = iota
	boundary
	interior
)

// Holds reports whether p lies in s, or on its edge.
func (s *Shape) Holds(p geom.XY) bool {
	where, _ := s.locate(p)
	return where != exterior
}

// locate places p, and returns the dimension of the part of s that holds it.
func (s *Shape) locate(p geom.XY) (place, int) {
	on, inside := nothing, false
	s.near(Box{p.X, p.Y, s.bounds.East, p.Y}, func(t segment) {
		switch {
		case t.holds(p):
			on = max(on, t.of)
		case t.of == surface && (t.a.Y > p.Y) != (t.b.Y > p.Y) && (t.side(p) > 0) == (t.b.Y > p.Y):
			inside = !inside
		}
	})
	switch {
	case on == surface:
		return boundary, surface
	case inside:
		return interior, surface
	case on == nothing:
		return exterior, nothing
	case s.ends[p]:
		return boundary, line
	}
	return interior, on
}
