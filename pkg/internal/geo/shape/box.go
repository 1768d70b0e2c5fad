package shape

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Box is a range of longitudes and latitudes, edges included. It never crosses 180°.
type Box struct{ West, South, East, North float64 }

// World holds every position.
var World = Box{-180, -90, 180, 90}

// Empty reports whether b holds no position.
func (b Box) Empty() bool { return b.West > b.East || b.South > b.North }

// Intersect returns the positions that lie in both boxes.
func (b Box) Intersect(o Box) Box {
	return Box{max(b.West, o.West), max(b.South, o.South), min(b.East, o.East), min(b.North, o.North)}
}

// Covers reports whether all of o lies in b.
func (b Box) Covers(o Box) bool { return b.Intersect(o) == o }

func (b Box) join(o Box) Box {
	return Box{min(b.West, o.West), min(b.South, o.South), max(b.East, o.East), max(b.North, o.North)}
}

func boxOf(g geom.Geometry) Box {
	low, high, _ := g.Envelope().MinMaxXYs()
	return Box{low.X, low.Y, high.X, high.Y}
}

// Area is the positions that lie in any of one or more boxes.
type Area []Box

// AreaOf returns a box for each part of g, so that a shape cut at 180° does not span the world.
func AreaOf(g geom.Geometry) Area {
	var area Area
	for _, part := range g.Dump() {
		if !part.IsEmpty() {
			area = append(area, boxOf(part))
		}
	}
	return area
}

// NewArea returns the area between four edges. West greater than east crosses 180°.
// Longitudes past ±180, which a map that repeats sideways reports, are wrapped round.
func NewArea(west, south, east, north float64) (Area, error) {
	switch {
	case math.Abs(south) > 90 || math.Abs(north) > 90:
		return nil, fault.Invalid.Errorf("a latitude is outside -90 to 90: the order is west, south, east, north")
	case south > north:
		return nil, fault.Invalid.Errorf("south (%v) is greater than north (%v): the order is west, south, east, north", south, north)
	}
	return between(west, south, east, north), nil
}

func between(west, south, east, north float64) Area {
	if east-west >= 360 {
		return Area{{-180, south, 180, north}}
	}
	west, east = math.Remainder(west, 360), math.Remainder(east, 360)
	if west > east {
		return Area{{west, south, 180, north}, {-180, south, east, north}}
	}
	return Area{{west, south, east, north}}
}

// ParseArea reads "west,south,east,north". Empty text is the world.
func ParseArea(text string) (Area, error) {
	if strings.TrimSpace(text) == "" {
		return Area{World}, nil
	}
	parts := strings.Split(text, ",")
	if len(parts) != 4 {
		return nil, fault.Invalid.Errorf("%.80q is not four numbers: west,south,east,north", text)
	}
	var edges [4]float64
	for i, part := range parts {
		var err error
		if edges[i], err = loose.ParseFloat(strings.TrimSpace(part)); err != nil {
			return nil, err
		}
	}
	return NewArea(edges[0], edges[1], edges[2], edges[3])
}

// Bounds returns the least box that holds a.
func (a Area) Bounds() Box {
	bounds := a[0]
	for _, box := range a[1:] {
		bounds = bounds.join(box)
	}
	return bounds
}

// Size returns the sum of the boxes' sizes, in square degrees.
func (a Area) Size() (size float64) {
	for _, box := range a {
		size += (box.East - box.West) * (box.North - box.South)
	}
	return size
}

// Geometry returns a as polygons, or as lines and points where a box is flat.
func (a Area) Geometry() geom.Geometry {
	parts := make([]geom.Geometry, len(a))
	for i, box := range a {
		parts[i] = geom.NewEnvelope(geom.XY{X: box.West, Y: box.South}, geom.XY{X: box.East, Y: box.North}).AsGeometry()
	}
	return geom.NewGeometryCollection(parts).AsGeometry()
}

// Meets reports whether g has a position in a. Bounds alone settle most cases.
func (a Area) Meets(g geom.Geometry) bool {
	bounds := boxOf(g)
	return slices.ContainsFunc(a, func(box Box) bool {
		return box.Covers(bounds) ||
			!box.Intersect(bounds).Empty() && Relate(New(g), New(Area{box}.Geometry())).Intersects()
	})
}

// Smallest returns the smallest of one or more areas.
func Smallest(areas []Area) Area {
	return slices.MinFunc(areas, func(a, b Area) int { return cmp.Compare(a.Size(), b.Size()) })
}
