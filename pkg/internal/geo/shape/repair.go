package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
)

// maxLoops bounds the rings of a polygon that is repaired, since every two are compared.
const maxLoops = 2000

// repaired returns a valid geometry with the area of an invalid one whose rings touch
// themselves, as those of shapefiles may. For any other fault it says where that is.
func repaired(g geom.Geometry, invalid error) (geom.Geometry, error) {
	edges := edgesOf(g)
	if at, crosses := edges.crossing(); crosses {
		return g, fault.Invalid.Errorf("invalid geometry: two edges cross at longitude %.7g, latitude %.7g", at.X, at.Y)
	}
	var polygons []geom.Polygon
	for _, part := range g.Dump() {
		polygon, ok := part.AsPolygon()
		if !ok {
			return g, fault.Invalid.Errorf("invalid geometry: %w", invalid)
		}
		pieces, ok := nest(edges.loopsOf(polygon))
		if !ok {
			return g, fault.Invalid.Errorf("invalid geometry: %w", cmp.Or(polygon.Validate(), invalid))
		}
		polygons = append(polygons, pieces...)
	}
	whole := geom.NewMultiPolygon(polygons).AsGeometry()
	if len(polygons) == 1 {
		whole = polygons[0].AsGeometry()
	}
	if err := whole.Validate(); err != nil {
		if at, overlaps := edgesOf(whole).overlap(); overlaps {
			return g, fault.Invalid.Errorf("invalid geometry: two edges run along each other at longitude %v, latitude %v", at.X, at.Y)
		}
		return g, fault.Invalid.Errorf("invalid geometry: %w", err)
	}
	return whole, nil
}

// findPair returns the first place that test gives for two edges whose bounds meet.
func (s *Shape) findPair(test func(a, b segment) (geom.XY, bool)) (at geom.XY, found bool) {
	for _, a := range s.segments {
		self := true
		s.near(a.box(), func(b segment) {
			if a == b && self {
				self = false
			} else if !found {
				at, found = test(a, b)
			}
		})
		if found {
			break
		}
	}
	return at, found
}

func (s *Shape) crossing() (geom.XY, bool) {
	return s.findPair(func(a, b segment) (geom.XY, bool) {
		run, across := a.b.Sub(a.a), b.b.Sub(b.a)
		return a.a.Add(run.Scale(b.a.Sub(a.a).Cross(across) / run.Cross(across))), a.side(b.a)*a.side(b.b) < 0 && b.side(a.a)*b.side(a.b) < 0
	})
}

func (s *Shape) overlap() (geom.XY, bool) {
	return s.findPair(func(a, b segment) (geom.XY, bool) { return b.a, a.holds(b.a) && a.holds(b.b) })
}

// loop is a ring that does not touch itself.
type loop struct {
	ring   geom.LineString
	area   float64
	ofHole bool
}

// loopsOf cuts a polygon's rings wherever they come back to a position. Loops without area are dropped.
// It returns nil if a ring is not closed, or nothing is left of the outer one.
func (s *Shape) loopsOf(polygon geom.Polygon) (loops []loop) {
	for i, ring := range polygon.Coordinates() {
		if ring.Length() == 0 || ring.GetXY(0) != ring.GetXY(ring.Length()-1) {
			return nil
		}
		var path []geom.XY
		places := map[geom.XY]int{}
		for _, p := range s.withTouches(ring) {
			start, again := places[p]
			if !again {
				places[p], path = len(path), append(path, p)
				continue
			}
			var flat []float64
			for _, q := range append(path[start:], p) {
				flat = append(flat, q.X, q.Y)
				delete(places, q)
			}
			places[p], path = start, path[:start+1]
			closed := geom.NewLineString(geom.NewSequence(flat, geom.DimXY))
			if area := geom.NewPolygon([]geom.LineString{closed}).Area(); len(flat) >= 8 && area > 0 {
				loops = append(loops, loop{closed, area, i > 0})
			}
		}
		if len(loops) == 0 {
			return nil
		}
	}
	return loops
}

// withTouches returns a ring's vertices, and among them those of s that lie on its edges.
func (s *Shape) withTouches(ring geom.Sequence) []geom.XY {
	vertices := []geom.XY{ring.GetXY(0)}
	for i := 1; i < ring.Length(); i++ {
		edge, start := segment{a: ring.GetXY(i - 1), b: ring.GetXY(i)}, len(vertices)
		s.near(edge.box(), func(other segment) {
			if other.a != edge.a && other.a != edge.b && edge.holds(other.a) {
				vertices = append(vertices, other.a)
			}
		})
		slices.SortFunc(vertices[start:], func(p, q geom.XY) int {
			return cmp.Compare(math.Abs(edge.along(p)-edge.along(edge.a)), math.Abs(edge.along(q)-edge.along(edge.a)))
		})
		vertices = append(vertices, edge.b)
	}
	return vertices
}

// nest makes each loop a hole of the smallest shell round it, or else a shell. It fails on a hole that lies outside.
func nest(loops []loop) ([]geom.Polygon, bool) {
	if len(loops) == 0 || len(loops) > maxLoops {
		return nil, false
	}
	slices.SortStableFunc(loops, func(a, b loop) int { return cmp.Compare(b.area, a.area) })
	shapes, rings := make([]*Shape, len(loops)), make([][]geom.LineString, len(loops)) // rings only for shells
	for i, l := range loops {
		filled := geom.NewPolygon([]geom.LineString{l.ring}).AsGeometry()
		shapes[i] = New(filled)
		inner, round := Marker(filled), i-1
		for round >= 0 && !(shapes[round].bounds.Covers(shapes[i].bounds) && shapes[round].Holds(inner)) {
			round--
		}
		switch {
		case round >= 0 && rings[round] != nil:
			rings[round] = append(rings[round], l.ring)
		case round < 0 && l.ofHole:
			return nil, false
		default:
			rings[i] = []geom.LineString{l.ring}
		}
	}
	var polygons []geom.Polygon
	for _, own := range rings {
		if own != nil {
			polygons = append(polygons, geom.NewPolygon(own))
		}
	}
	return polygons, true
}
