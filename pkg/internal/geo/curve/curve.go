// Package curve puts shapes on S2's Hilbert curve, and turns an area into the
// stretches of the curve that a query must read.
//
// A cell's id is split at a layer's level. The cell at that level is the high part
// and names a partition; the bits below it order the rows there. A cell larger than
// the level is a partition of its own.
package curve

import (
	"slices"

	"github.com/golang/geo/r1"
	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/shape"
)

const (
	// MaxLevel is the finest level for partitions and for the cells of lines and polygons:
	// about 150 m. Stored rows depend on it.
	MaxLevel = 16

	cellsPerPart  = 4
	cellsPerShape = 8 // each cell stores a copy of the feature
	cellsPerQuery = 16
	boxesPerArea  = 256 // beyond this, an area is taken as its bounds
)

// Key is a cell's id, split. High is negative on two of the cube's faces; Low never is.
type Key struct{ High, Low int64 }

func keyOf(cell s2.CellID, level int) Key {
	high := cell.Parent(min(level, cell.Level()))
	return Key{int64(high), low(cell, high)}
}

func low(cell, high s2.CellID) int64 { return int64(cell - (high.RangeMin() - 1)) }

// Keys returns where g is stored: one key for a point, a few for any other shape.
func Keys(g geom.Geometry, level int) []Key {
	if g.IsPoint() {
		return []Key{keyOf(s2.CellFromPoint(shape.OnSphere(shape.Marker(g))).ID(), level)}
	}
	area := shape.AreaOf(g)
	var keys []Key
	for _, cell := range newRegion(area).cover(min(cellsPerPart*len(area), cellsPerShape), MaxLevel) {
		keys = append(keys, keyOf(cell, level))
	}
	return keys
}

// Span is the low keys from First to Last, both included.
type Span struct{ First, Last int64 }

// Cover is a set of cells that holds an area.
type Cover struct {
	region region
	cells  s2.CellUnion
	level  int
}

// NewCover covers an area, for a layer that is split at level.
func NewCover(area shape.Area, level int) Cover {
	region := newRegion(area)
	return Cover{region, region.cover(cellsPerQuery, s2.MaxLevel), level}
}

// Partitions lists every high key that the cover can reach, or nil if there are more than limit.
func (c Cover) Partitions(limit int) []int64 {
	var highs []int64
	for _, cell := range c.cells {
		for level := range c.level + 1 {
			first, last := cell.RangeMin().Parent(level), cell.RangeMax().Parent(level)
			for high := first; high != last.Next(); high = high.Next() {
				if slices.Contains(highs, int64(high)) {
					continue
				}
				if highs = append(highs, int64(high)); len(highs) > limit {
					return nil
				}
			}
		}
	}
	return highs
}

// Part is what a cover needs of one partition. The zero Part is nothing.
type Part struct {
	Whole bool
	// Spans hold the cells inside the cover.
	Spans []Span
	// Above are the larger cells that hold some of the cover. Only lines and polygons lie there.
	Above []int64
}

// Part returns what must be read of the partition with the given high key.
func (c Cover) Part(highKey int64) Part {
	high := s2.CellID(highKey)
	if !c.cells.IntersectsCellID(high) || !c.region.IntersectsCell(s2.CellFromCellID(high)) {
		return Part{}
	}
	if high.Level() < c.level || c.cells.ContainsCellID(high) {
		return Part{Whole: true}
	}
	var part Part
	for _, cell := range c.cells {
		if !high.Contains(cell) {
			continue
		}
		span := Span{low(cell.RangeMin(), high), low(cell.RangeMax(), high)}
		if last := len(part.Spans) - 1; last >= 0 && part.Spans[last].Last+2 == span.First {
			part.Spans[last].Last = span.Last // leaves have odd ids, so these two are neighbours
		} else {
			part.Spans = append(part.Spans, span)
		}
		for level := c.level; level < cell.Level() && level <= MaxLevel; level++ {
			part.Above = append(part.Above, low(cell.Parent(level), high))
		}
	}
	slices.Sort(part.Above)
	part.Above = slices.DeleteFunc(slices.Compact(part.Above), func(key int64) bool {
		return slices.ContainsFunc(part.Spans, func(s Span) bool { return s.First <= key && key <= s.Last })
	})
	return part
}

// region is an area as an s2.Region. It judges a cell by the cell's bounds, because
// s2.Rect's own test misses some cells, and a covering then loses points.
type region []s2.Rect

func newRegion(area shape.Area) region {
	const margin = 1e-11 // radians; more than the rounding of any position
	if len(area) > boxesPerArea {
		area = shape.Area{area.Bounds()}
	}
	r := make(region, len(area))
	for i, box := range area {
		low, high := s2.LatLngFromDegrees(box.South, box.West), s2.LatLngFromDegrees(box.North, box.East)
		r[i] = s2.Rect{
			Lat: r1.Interval{Lo: low.Lat.Radians(), Hi: high.Lat.Radians()}.Expanded(margin).Intersection(s2.FullRect().Lat),
			Lng: s1.IntervalFromEndpoints(low.Lng.Radians(), high.Lng.Radians()).Expanded(margin),
		}
	}
	return r
}

func (r region) cover(cells, maxLevel int) s2.CellUnion {
	return (&s2.RegionCoverer{MaxLevel: maxLevel, LevelMod: 1, MaxCells: cells}).Covering(r)
}

func (r region) RectBound() s2.Rect {
	bounds := s2.EmptyRect()
	for _, rect := range r {
		bounds = bounds.Union(rect)
	}
	return bounds
}

func (r region) CapBound() s2.Cap { return r.RectBound().CapBound() }

// CellUnionBound starts a covering from the cube's faces, and so trusts no other bound.
func (r region) CellUnionBound() []s2.CellID {
	faces := make([]s2.CellID, 6)
	for face := range faces {
		faces[face] = s2.CellIDFromFace(face)
	}
	return faces
}

func (r region) ContainsPoint(p s2.Point) bool {
	return slices.ContainsFunc(r, func(rect s2.Rect) bool { return rect.ContainsPoint(p) })
}

func (r region) ContainsCell(cell s2.Cell) bool {
	bounds := cell.RectBound()
	return slices.ContainsFunc(r, func(rect s2.Rect) bool { return rect.Contains(bounds) })
}

func (r region) IntersectsCell(cell s2.Cell) bool {
	return slices.ContainsFunc(r, cell.RectBound().Intersects)
}
