package shape

import (
	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
)

// maxNeighbours is how many edges' bounds a polygon's edge may meet, on average. On a coastline it is about three.
const maxNeighbours = 500

// checkTangle refuses polygons of thousands of long spikes. Validation compares
// every two edges whose bounds meet, which for those would take minutes.
func checkTangle(g geom.Geometry) error {
	edges := edgesOf(g)
	left := maxNeighbours * len(edges.segments)
	for _, edge := range edges.segments {
		if edges.near(edge.box(), func(segment) { left-- }); left < 0 {
			return fault.Invalid.Errorf("the polygon is too tangled to check, as each edge passes near over %d others: simplify or split it", maxNeighbours)
		}
	}
	return nil
}

// edgesOf indexes the edges of g's polygons as they are, valid or not.
func edgesOf(g geom.Geometry) *Shape {
	edges := &Shape{}
	for _, part := range g.Dump() {
		if polygon, ok := part.AsPolygon(); ok {
			for _, ring := range polygon.Coordinates() {
				edges.addPath(ring, surface)
			}
		}
	}
	edges.index()
	return edges
}
