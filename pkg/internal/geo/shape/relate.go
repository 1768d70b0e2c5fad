package shape

import (
	"math"
	"slices"

	"github.com/peterstace/simplefeatures/geom"
)

// sliver is the length in degrees below which a piece of a segment is rounding error.
const sliver = 1e-12

// Relation is what the predicates of OGC Simple Features need to know of two shapes.
//
// The library's own Relate builds an overlay, which goes wrong on some valid country
// borders. This one only cuts each segment where it meets the other shape, and looks
// where the pieces lie.
type Relation struct {
	meet      bool
	shared    int     // the dimension of what the two interiors share
	dimension [2]int  // of each shape
	sticksOut [2]bool // whether each has a position outside the other
}

// Relate compares a with b.
func Relate(a, b *Shape) Relation {
	r := Relation{shared: nothing, dimension: [2]int{a.dimension, b.dimension}}
	for i, pair := range [2][2]*Shape{{a, b}, {b, a}} {
		own, other := pair[0], pair[1]
		r.sticksOut[i] = r.sticksOut[i] || !other.bounds.Covers(own.bounds) || own.dimension > other.dimension
		own.near(other.bounds, func(s segment) {
			if s.of != surface {
				r.placeVertex(i, s.a, own, other)
			}
			if s.of == line {
				r.placeVertex(i, s.b, own, other)
			}
			if s.of != point && other.dimension != point {
				r.placePieces(i, s, own, other)
			}
		})
	}
	return r
}

// Intersects reports whether the shapes have a position in common.
func (r Relation) Intersects() bool { return r.meet }

// Disjoint reports whether they have none.
func (r Relation) Disjoint() bool { return !r.meet }

// Equals reports whether they hold the same positions.
func (r Relation) Equals() bool { return !r.sticksOut[0] && !r.sticksOut[1] }

// Within reports whether the first lies in the second, and not only on its boundary.
func (r Relation) Within() bool { return r.shared != nothing && !r.sticksOut[0] }

// Contains reports whether the second is within the first.
func (r Relation) Contains() bool { return r.shared != nothing && !r.sticksOut[1] }

// Touches reports whether they meet, but their interiors do not.
func (r Relation) Touches() bool { return r.meet && r.shared == nothing }

// Overlaps reports whether two shapes of one dimension share a part of that dimension,
// and neither holds the other.
func (r Relation) Overlaps() bool {
	return r.dimension == [2]int{r.shared, r.shared} && r.sticksOut[0] && r.sticksOut[1]
}

// Crosses reports whether two lines meet in points only, or the shape of the lower
// dimension lies partly in the other and partly outside.
func (r Relation) Crosses() bool {
	switch {
	case r.dimension[0] < r.dimension[1]:
		return r.shared != nothing && r.sticksOut[0]
	case r.dimension[0] > r.dimension[1]:
		return r.shared != nothing && r.sticksOut[1]
	}
	return r.dimension[0] == line && r.shared == point
}

func (r *Relation) share(dimension int) {
	r.meet, r.shared = true, max(r.shared, dimension)
}

func (r *Relation) placeVertex(i int, p geom.XY, own, other *Shape) {
	there, _ := other.locate(p)
	if there == exterior {
		r.sticksOut[i] = true
		return
	}
	r.meet = true
	if here, _ := own.locate(p); here == interior && there == interior {
		r.share(point)
	}
}

// along returns p's coordinate on the axis that s mostly follows, which orders the positions on s.
func (s segment) along(p geom.XY) float64 {
	if math.Abs(s.b.X-s.a.X) >= math.Abs(s.b.Y-s.a.Y) {
		return p.X
	}
	return p.Y
}

func (s segment) span(t segment) (from, to float64) {
	return min(s.along(t.a), s.along(t.b)), max(s.along(t.a), s.along(t.b))
}

// cut returns where s meets other, in order and with its own ends, and the segments that run along it.
func (r *Relation) cut(s segment, own, other *Shape) (cuts []float64, alongside []segment) {
	cuts = []float64{s.along(s.a), s.along(s.b)}
	other.near(s.box(), func(t segment) {
		sideA, sideB := s.side(t.a), s.side(t.b)
		if sideA == 0 && sideB == 0 {
			alongside = append(alongside, t)
		}
		for _, end := range [2]geom.XY{t.a, t.b} {
			if s.holds(end) {
				r.meet, cuts = true, append(cuts, s.along(end))
			}
		}
		if sideA*sideB >= 0 || t.side(s.a)*t.side(s.b) >= 0 {
			return
		}
		run, across := s.b.Sub(s.a), t.b.Sub(t.a)
		part := min(max(t.a.Sub(s.a).Cross(across)/run.Cross(across), 0), 1)
		r.meet, cuts = true, append(cuts, s.along(s.a.Add(run.Scale(part))))
		if s.of == line && t.of == line && r.shared == nothing && !own.endsOn(s, t) && !other.endsOn(s, t) {
			r.share(point)
		}
	})
	slices.Sort(cuts)
	return slices.Compact(cuts), alongside
}

// endsOn reports whether one of the shape's lines ends just where a and b cross.
func (s *Shape) endsOn(a, b segment) (found bool) {
	s.near(a.box().Intersect(b.box()), func(t segment) {
		for _, end := range [2]geom.XY{t.a, t.b} {
			found = found || s.ends[end] && a.holds(end) && b.holds(end)
		}
	})
	return found
}

func (r *Relation) placePieces(i int, s segment, own, other *Shape) {
	cuts, alongside := r.cut(s, own, other)
	for n := 1; n < len(cuts); n++ {
		if len(cuts) > 2 && cuts[n]-cuts[n-1] < sliver {
			continue
		}
		under := segment{of: nothing}
		for _, t := range alongside {
			if from, to := s.span(t); from <= cuts[n-1] && cuts[n] <= to && t.of > under.of {
				under = t
			}
		}
		part := ((cuts[n-1]+cuts[n])/2 - s.along(s.a)) / (s.along(s.b) - s.along(s.a))
		there, of := other.locate(s.a.Add(s.b.Sub(s.a).Scale(part)))
		switch {
		case under.of == surface && s.of == line: // on the boundary, so neither in nor out
		case under.of == surface && s.b.Sub(s.a).Dot(under.b.Sub(under.a)) > 0:
			r.share(surface)
		case under.of == surface: // two surfaces, back to back
			r.sticksOut[i] = true
		case of == surface && there == interior:
			r.share(s.of)
			r.sticksOut[1-i] = r.sticksOut[1-i] || s.of == surface // it goes on beyond this edge
		case under.of == line && s.of == line:
			r.share(line)
		case of != surface:
			r.sticksOut[i] = true
		}
	}
}
