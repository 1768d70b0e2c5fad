package shape

import (
	"math"
	"slices"

	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/peterstace/simplefeatures/geom"
)

const (
	earthRadius = 6_371_008.8 // metres, the mean
	// straight is the length in degrees at which an edge and a great circle part by only centimetres.
	straight = 0.01
)

// Circle is the positions within a distance of a centre, on the sphere.
type Circle struct {
	Centre geom.XY
	Metres float64
}

// OnSphere converts a position for the S2 library.
func OnSphere(p geom.XY) s2.Point { return s2.PointFromLatLng(s2.LatLngFromDegrees(p.Y, p.X)) }

// Metres returns the distance between two positions on the sphere.
func Metres(a, b geom.XY) float64 {
	return s2.LatLngFromDegrees(a.Y, a.X).Distance(s2.LatLngFromDegrees(b.Y, b.X)).Radians() * earthRadius
}

func (c Circle) radius() s1.Angle { return s1.Angle(min(c.Metres/earthRadius, math.Pi)) }

// Area returns boxes that hold c, across 180° and over a pole too.
func (c Circle) Area() Area {
	const margin = 1e-6 * s1.Degree
	bounds := s2.CapFromCenterAngle(OnSphere(c.Centre), c.radius()+margin).RectBound()
	low, high := bounds.Lo(), bounds.Hi()
	return between(low.Lng.Degrees(), low.Lat.Degrees(), high.Lng.Degrees(), high.Lat.Degrees())
}

// Meets reports whether s has a position in c.
func (c Circle) Meets(s *Shape) bool {
	if s.Holds(c.Centre) {
		return true
	}
	centre := OnSphere(c.Centre)
	return slices.ContainsFunc(s.segments, func(t segment) bool { return reaches(centre, c.radius(), t.a, t.b) })
}

// reaches halves an edge until it is clearly out of reach, or as good as a great circle.
func reaches(centre s2.Point, radius s1.Angle, a, b geom.XY) bool {
	middle, length := a.Midpoint(b), b.Sub(a).Length()
	distance := centre.Distance(OnSphere(middle))
	switch {
	case distance <= radius:
		return true
	case distance-s1.Angle(length/2)*s1.Degree > radius:
		return false
	case length <= straight:
		return s2.DistanceFromSegment(centre, OnSphere(a), OnSphere(b)) <= radius
	}
	return reaches(centre, radius, a, middle) || reaches(centre, radius, middle, b)
}
