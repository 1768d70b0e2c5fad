package track

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/shape"
)

// Stay is a run of a track's fixes, from First to Last with both included.
type Stay struct{ First, Last int }

// Stops yields, in order, the runs that stay within a radius of their first fix for
// at least some time. A silence does not end one: parked trackers often sleep.
func Stops(fixes []Fix, metres float64, atLeast time.Duration) iter.Seq[Stay] {
	return func(yield func(Stay) bool) {
		// A stop from first must reach the fix due. Outside is the fix that ended the last try.
		for first, due, outside := 0, 0, 0; first < len(fixes); first++ {
			for due = max(due, first+1); due < len(fixes) && atLeast > 0 && Near(fixes[first].Time, fixes[due].Time, atLeast-1); {
				due++
			}
			inside := func(i int) bool { return shape.Metres(fixes[first].At, fixes[i].At) <= metres }
			// These two settle nearly every try that fails, without a walk over the fixes between.
			if due == len(fixes) || !inside(due) || first < outside && outside < due && !inside(outside) {
				continue
			}
			for outside = first + 1; outside < len(fixes) && inside(outside); {
				outside++
			}
			if outside > due {
				if !yield(Stay{first, outside - 1}) {
					return
				}
				first = outside - 1
			}
		}
	}
}

// Centre returns the mean position of fixes that lie close together, across 180° too.
func Centre(fixes []Fix) geom.XY {
	var offsets geom.XY
	for _, fix := range fixes {
		offsets.X += math.Remainder(fix.At.X-fixes[0].At.X, 360)
		offsets.Y += fix.At.Y - fixes[0].At.Y
	}
	centre := fixes[0].At.Add(offsets.Scale(1 / float64(len(fixes))))
	return geom.XY{X: math.Remainder(centre.X, 360), Y: centre.Y}
}

// Visit is a stay in one polygon.
type Visit struct {
	Stay
	Polygon int
}

// Visits yields the unbroken runs of a track's fixes in each polygon, as they end.
// Holders lists, in ascending order, the polygons that one of the fixes counts for.
func Visits(fixes int, holders func(fix int) []int) iter.Seq[Visit] {
	return func(yield func(Visit) bool) {
		var open, next []Visit // by polygon
		for fix := range fixes + 1 {
			var polygons []int
			if fix < fixes {
				polygons = holders(fix)
			}
			next = next[:0]
			for _, polygon := range polygons {
				next = append(next, Visit{Stay{fix, fix}, polygon})
			}
			for _, visit := range open {
				if i, stays := slices.BinarySearch(polygons, visit.Polygon); stays {
					next[i].First = visit.First
				} else if !yield(visit) {
					return
				}
			}
			open, next = next, open
		}
	}
}
