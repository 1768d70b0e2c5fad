// Package seriestest computes aggregates the plain way, from a slice, so that
// tests have something to hold the streaming and the packed paths against.
package seriestest

import (
	"math"
	"slices"
	"strconv"
	"time"

	"zerorow/pkg/internal/series"
)

// Aggregates names every aggregate, with a few of the percentiles.
var Aggregates = []string{
	"mean", "min", "max", "sum", "count", "first", "last", "stddev", "twa", "delta", "increase", "rate", "majority",
	"median", "p0", "p90", "p100",
}

// Fills names every fill, with one of the numbers.
var Fills = []string{"null", "none", "previous", "linear", "-7"}

// Reference is a series and what is asked of it.
type Reference struct {
	Readings []series.Point // all of them, ascending, those outside the grid too
	Grid     series.Grid
	Fill     string
	MaxHold  time.Duration // 0 for no limit
	Now      int64
	Open     []series.Range // when the while condition passes; nil for always
}

// Column returns an aggregate's value in each window.
func (r Reference) Column(aggregate string) []float64 {
	starts := r.Grid.Starts
	column := make([]float64, len(starts))
	for i, start := range starts {
		span := series.Range{From: start, To: series.MaxTime}
		if i+1 < len(starts) {
			span.To = starts[i+1]
		}
		column[i] = r.window(span.Intersect(r.Grid.Range)).value(aggregate, r.Fill)
	}
	return filled(starts, column, r.Fill)
}

// Close reports whether two results differ by no more than rounding.
func Close(a, b float64) bool {
	return math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-9*max(1, math.Abs(a), math.Abs(b))
}

type window struct {
	values                       []float64
	area, heldSeconds, held      float64
	steps                        int
	delta, increase, stepSeconds float64
}

func (r Reference) window(span series.Range) window {
	openings := r.Open
	if openings == nil {
		openings = []series.Range{series.Always}
	}
	var w window
	for i, p := range r.Readings {
		hold := series.Range{From: p.Time, To: r.Now}
		if i+1 < len(r.Readings) {
			hold.To = min(hold.To, r.Readings[i+1].Time)
		}
		if r.MaxHold > 0 {
			hold.To = min(hold.To, p.Time+int64(r.MaxHold))
		}
		for _, open := range openings {
			if held := hold.Intersect(span).Intersect(open); !held.Empty() {
				seconds := float64(held.To-held.From) / 1e9
				w.area, w.heldSeconds, w.held = w.area+p.Value*seconds, w.heldSeconds+seconds, p.Value
			}
			if span.Contains(p.Time) && open.Contains(p.Time) {
				w.values = append(w.values, p.Value)
			}
			if i > 0 && span.Contains(p.Time) && open.Contains(r.Readings[i-1].Time) && p.Time <= open.To {
				w.step(r.Readings[i-1], p)
			}
		}
	}
	return w
}

func (w *window) step(from, to series.Point) {
	w.steps++
	w.delta += to.Value - from.Value
	w.stepSeconds += float64(to.Time-from.Time) / 1e9
	if from.Value-to.Value > math.Abs(from.Value)/10 {
		from.Value = 0
	}
	w.increase += to.Value - from.Value
}

func (w window) value(aggregate, fill string) float64 {
	empty := len(w.values) == 0
	switch aggregate {
	case "count":
		if !empty || fill != "none" {
			return float64(len(w.values))
		}
	case "delta", "increase", "rate":
		if !empty || w.steps > 0 {
			return map[string]float64{"delta": w.delta, "increase": w.increase, "rate": w.increase / w.stepSeconds}[aggregate]
		}
	case "twa":
		if w.heldSeconds > 0 && (!empty || fill != "linear") {
			return w.area / w.heldSeconds
		}
		return ofValues("mean", w.values)
	default:
		if empty && fill == "previous" && w.heldSeconds > 0 {
			return ofValues(aggregate, []float64{w.held})
		}
		return ofValues(aggregate, w.values)
	}
	return math.NaN()
}

func ofValues(aggregate string, values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	var sum, squares, nonZero float64
	n := float64(len(values))
	for _, value := range values {
		sum += value
		if value != 0 {
			nonZero++
		}
	}
	for _, value := range values {
		squares += (value - sum/n) * (value - sum/n)
	}
	simple := map[string]float64{
		"mean": sum / n, "min": slices.Min(values), "max": slices.Max(values), "sum": sum,
		"first": values[0], "last": values[len(values)-1], "stddev": math.Sqrt(squares / (n - 1)),
		"majority": math.Round(nonZero / n), "median": percentile(values, 50),
	}
	if value, found := simple[aggregate]; found {
		return value
	}
	rank, _ := strconv.ParseFloat(aggregate[1:], 64)
	return percentile(values, rank)
}

func percentile(values []float64, rank float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	place := rank / 100 * float64(len(sorted)-1)
	below, above := sorted[int(math.Floor(place))], sorted[int(math.Ceil(place))]
	return below + (above-below)*(place-math.Floor(place))
}

func filled(starts []int64, column []float64, fill string) []float64 {
	out := slices.Clone(column)
	for i, value := range column {
		if !math.IsNaN(value) {
			continue
		}
		if number, err := strconv.ParseFloat(fill, 64); err == nil {
			out[i] = number
		}
		left, right := i, i
		for left >= 0 && math.IsNaN(column[left]) {
			left--
		}
		for right < len(column) && math.IsNaN(column[right]) {
			right++
		}
		if fill == "linear" && left >= 0 && right < len(column) {
			share := float64(starts[i]-starts[left]) / float64(starts[right]-starts[left])
			out[i] = column[left] + (column[right]-column[left])*share
		}
	}
	return out
}
