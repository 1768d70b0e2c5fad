// Package track follows vehicles from fix to fix: how far they went, where they
// stopped, and which polygons they were in. It does no I/O.
//
// Times are nanoseconds since 1970. A position's X is its longitude.
package track

import (
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

// Fix is where a vehicle was at a time.
type Fix struct {
	Time       int64
	At         geom.XY
	ID         string
	Properties feature.Properties
	// LeftOut marks one that a query does not choose. It is kept so that no step jumps over it.
	LeftOut bool
}

// Step is the way to a fix from the one before it.
type Step struct {
	From, To int64
	Metres   float64 // on the sphere
}

// StepTo returns the step that ends at fixes[i]. The first has none, nor one that comes after more than maxGap.
func StepTo(fixes []Fix, i int, maxGap time.Duration) (Step, bool) {
	if i == 0 || !Near(fixes[i-1].Time, fixes[i].Time, maxGap) {
		return Step{}, false
	}
	return Step{fixes[i-1].Time, fixes[i].Time, shape.Metres(fixes[i-1].At, fixes[i].At)}, true
}

// Near reports whether the later time is at most so long after the earlier. Their difference may pass 292 years.
func Near(earlier, later int64, length time.Duration) bool {
	return uint64(later-earlier) <= uint64(length)
}

// Seconds returns how long the step took.
func (s Step) Seconds() float64 { return series.Seconds(s.From, s.To) }

// KMH returns the step's speed. Between two fixes of one time there is none.
func (s Step) KMH() (float64, bool) { return s.Metres / s.Seconds() * 3.6, s.To > s.From }
