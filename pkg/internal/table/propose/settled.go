package propose

import (
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table/slice"
)

// A Suggestion is a settledAfter that the sample supports. It is never part of
// the proposed mapping, since only the user knows whether old rows get corrected.
type Suggestion struct {
	SettledAfter string `json:"settledAfter,omitempty"`
	Evidence     string `json:"evidence"`
}

// suggest compares when the sampled rows were written with their times.
func (p *proposer) suggest() Suggestion {
	const safety = 4
	delays := slice.Map(slice.Filter(p.rows, func(r *record) bool { return r.written != 0 }), func(r *record) time.Duration {
		return time.UnixMicro(r.written).Sub(time.Unix(0, r.time))
	})
	// A writer may give any number as its write time.
	if len(delays) == 0 || slices.Max(delays) < -366*day {
		return Suggestion{Evidence: "The sample does not show when its rows were written."}
	}
	longest := slices.Max(delays)
	for _, settled := range []time.Duration{time.Hour, 6 * time.Hour, day, 7 * day, 30 * day} {
		if longest <= settled/safety {
			return Suggestion{loose.Duration(settled).String(), fmt.Sprintf("The sampled rows were all written within %s of their time.", roundUp(longest))}
		}
	}
	return Suggestion{Evidence: fmt.Sprintf("A sampled row was written %s after its time, so old rows were imported or do change.", roundUp(min(longest, 100*365*day)))}
}

// roundUp leaves one unit of a duration.
func roundUp(d time.Duration) loose.Duration {
	unit := time.Second
	for _, longer := range []time.Duration{time.Minute, time.Hour, day} {
		if d >= 2*longer {
			unit = longer
		}
	}
	return loose.Duration(max((d + unit - 1).Truncate(unit), unit))
}
