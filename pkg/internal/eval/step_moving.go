package eval

import (
	"math"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/series"
)

// totals describes some values, none of them null.
type totals struct{ count, sum, min, max float64 }

var noTotals = totals{min: math.Inf(1), max: math.Inf(-1)}

func totalsOf(value float64) totals { return totals{1, value, value, value} }

func (t totals) with(other totals) totals {
	return totals{t.count + other.count, t.sum + other.sum, min(t.min, other.min), max(t.max, other.max)}
}

// slidingAggregates follow from totals, so a moving one costs the same whatever its span.
var slidingAggregates = map[string]func(totals) float64{
	"count": func(t totals) float64 { return t.count },
	"sum":   func(t totals) float64 { return t.sum },
	"mean":  func(t totals) float64 { return t.sum / t.count },
	"min":   func(t totals) float64 { return t.min },
	"max":   func(t totals) float64 { return t.max },
}

// moving aggregates, for each window of out, the windows of in that lie in the span before its end.
func moving(a series.Aggregate, span calendar.Size, windows calendar.Windows, in, out series.Grid, values []float64) []float64 {
	result, skipped := make([]float64, len(out.Starts)), len(in.Starts)-len(out.Starts)
	slider := slider{values: values, newer: noTotals}
	from := 0
	for i := range result {
		last, end := skipped+i, out.Window(i).To
		if i == len(result)-1 { // the range may have cut it short
			end = windows.At(out.Starts[i]).To
		}
		for start, _ := span.Before(end, windows.Zone); from < last && in.Starts[from] < start; {
			from++
		}
		if slides := slidingAggregates[a.Name]; slides == nil {
			result[i] = reduce(a, in, values, from, last+1)
		} else if t := slider.moveTo(from, last+1); t.count > 0 || a.Name == "count" {
			result[i] = slides(t)
		} else {
			result[i] = series.Null()
		}
	}
	return result
}

// slider totals a run of values whose ends only move forward. It never subtracts
// a value that leaves, since a huge one would leave its rounding behind.
type slider struct {
	values []float64
	older  []totals // from each value up to split, the newest first
	newer  totals   // from split up to end
	split  int
	end    int
}

func (s *slider) at(i int) totals {
	if series.IsNull(s.values[i]) {
		return noTotals
	}
	return totalsOf(s.values[i])
}

func (s *slider) moveTo(from, to int) totals {
	for ; s.end < to; s.end++ {
		s.newer = s.newer.with(s.at(s.end))
	}
	if from >= s.split {
		s.older, s.newer, s.split = s.older[:0], noTotals, to
		for t, i := noTotals, to-1; i >= from; i-- {
			t = t.with(s.at(i))
			s.older = append(s.older, t)
		}
	}
	return s.older[s.split-1-from].with(s.newer)
}
