package curve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/shape"
)

func reaches(cover Cover, key Key) bool {
	if highs := cover.Partitions(20); highs != nil && !slices.Contains(highs, key.High) {
		return false
	}
	part := cover.Part(key.High)
	return part.Whole || slices.Contains(part.Above, key.Low) ||
		slices.ContainsFunc(part.Spans, func(s Span) bool { return s.First <= key.Low && key.Low <= s.Last })
}

// S2's own covering of this box leaves the point out.
func TestThePointThatS2Loses(t *testing.T) {
	cover := NewCover(shape.Area{{West: -21, South: 44, East: 33, North: 55}}, 6)
	if !reaches(cover, Keys(geom.XY{X: 12.75, Y: 44.275}.AsPoint().AsGeometry(), 6)[0]) {
		t.Error("the cover misses it")
	}
}

func TestACoverReachesEveryShapeThatMeetsItsArea(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	around := func(lon, lat float64) shape.Box {
		size := []float64{0, 1e-4, 0.1, 5, 60}[r.IntN(5)]
		return shape.World.Intersect(shape.Box{West: lon - size*r.Float64(), South: lat - size*r.Float64(), East: lon + size*r.Float64(), North: lat + size*r.Float64()})
	}
	for range 2000 {
		// A tenth or so lie on 180° or on a pole.
		lon, lat, level := min(max(r.Float64()*380-190, -180), 180), min(max(r.Float64()*190-95, -90), 90), r.IntN(MaxLevel+1)
		box := around(lon, lat)
		cover := NewCover(shape.Area{box}, level)
		for _, g := range []geom.Geometry{geom.XY{X: lon, Y: lat}.AsPoint().AsGeometry(), geom.XY{X: box.West, Y: box.North}.AsPoint().AsGeometry(), shape.Area{around(lon, lat)}.Geometry()} {
			if !slices.ContainsFunc(Keys(g, level), func(key Key) bool { return reaches(cover, key) }) {
				t.Fatalf("at level %d, the cover of %v misses %s", level, box, g.AsText())
			}
		}
	}
}
