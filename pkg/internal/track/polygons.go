package track

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/peterstace/simplefeatures/rtree"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

// The limits of a Polygons.
const (
	MaxPolygons = 50_000
	MaxVertices = 2_000_000
)

// bytesPerVertex covers an edge, and its place in the shape's tree.
const bytesPerVertex = 140

// Polygons finds those that hold a position. Add them all before the first search.
type Polygons struct {
	all      []polygon
	vertices int
	tree     *rtree.RTree // of the bounds of each one's parts
	indexed  sync.Once
}

type polygon struct {
	id         string
	properties feature.Properties
	shape      *shape.Shape
	area       shape.Area
}

// Add takes in a feature with polygons.
func (p *Polygons) Add(ctx context.Context, f *feature.Feature) error {
	vertices := f.Geometry.DumpCoordinates().Length()
	if p.vertices += vertices; len(p.all) == MaxPolygons || p.vertices > MaxVertices {
		return fault.Invalid.Errorf("there are more than %d polygons or %d vertices: use a layer with fewer or simpler ones", MaxPolygons, MaxVertices)
	}
	if err := budget.Reserve(ctx, vertices*bytesPerVertex+len(f.ID)+len(f.Properties)); err != nil {
		return err
	}
	p.all = append(p.all, polygon{f.ID, f.Properties, shape.New(f.Geometry), shape.AreaOf(f.Geometry)})
	return nil
}

// Len returns the number of polygons.
func (p *Polygons) Len() int { return len(p.all) }

// Holding appends, in ascending order, the numbers of the polygons that have a position inside or on their edge.
func (p *Polygons) Holding(at geom.XY, found []int) []int {
	p.indexed.Do(p.index)
	start := len(found)
	_ = p.tree.RangeSearch(rtree.Box{MinX: at.X, MinY: at.Y, MaxX: at.X, MaxY: at.Y}, func(i int) error { // fails only if this function does
		if p.all[i].shape.Holds(at) {
			found = append(found, i)
		}
		return nil
	})
	slices.Sort(found[start:])
	return found[:start+len(slices.Compact(found[start:]))]
}

// index numbers the polygons by their ids, so that answers do not depend on the order of reading.
func (p *Polygons) index() {
	slices.SortFunc(p.all, func(a, b polygon) int { return strings.Compare(a.id, b.id) })
	var items []rtree.BulkItem
	for i, one := range p.all {
		for _, box := range one.area {
			items = append(items, rtree.BulkItem{Box: rtree.Box{MinX: box.West, MinY: box.South, MaxX: box.East, MaxY: box.North}, RecordID: i})
		}
	}
	p.tree = rtree.BulkLoad(items)
}

// Properties returns those of a polygon that Holding found.
func (p *Polygons) Properties(i int) feature.Properties { return p.all[i].properties }
