// Package seriestest computes aggregates the plain way, from a slice, so that
// tests have something to hold the streaming and the packed paths against.
package seriestest

import (
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/series"
)

// Aggregates names every aggregate, with a few of the percentiles.
var Aggregates = []string{
	"mean", "min", "max", "sum", "count", "first", "last", "stddev", "twa", "delta", "increase", "rate", "majority",
	"integral", "duration", "starts", "timeOfMin", "timeOfMax", "direction", "median", "p0", "p90", "p100",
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
	Stepwise bool
}

// Column returns an aggregate's value in each window.
func (r Reference) Column(aggregate string) []float64 {
	starts := r.Grid.Starts
	column := make([]float64, len(starts))
	steps := r.steps(aggregate)
	for i, start := range starts {
		span := series.Range{From: start, To: series.MaxTime}
		if i+1 < len(starts) {
			span.To = starts[i+1]
		}
		if span = span.Intersect(r.Grid.Range); ofSteps(aggregate) {
			column[i] = r.share(steps, span, aggregate == "rate")
		} else {
			column[i] = r.window(span).value(aggregate, r.Fill)
		}
	}
	return filled(starts, column, r.Fill)
}

// Close reports whether two results differ by no more than rounding.
func Close(a, b float64) bool {
	return math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-9*max(1, math.Abs(a), math.Abs(b))
}

type window struct {
	values                  []float64
	area, heldSeconds, held float64
	times                   []int64
	covered                 bool
	starts                  float64
}

func (r Reference) openings() []series.Range {
	if r.Open == nil {
		return []series.Range{series.Always}
	}
	return r.Open
}

func (r Reference) window(span series.Range) window {
	var w window
	for _, open := range r.Open {
		if span.Contains(open.From) {
			w.starts++
		}
	}
	for i, p := range r.Readings {
		hold := series.Range{From: p.Time, To: r.Now}
		if i+1 < len(r.Readings) {
			hold.To = min(hold.To, r.Readings[i+1].Time)
		}
		if r.MaxHold > 0 {
			hold.To = min(hold.To, p.Time+int64(r.MaxHold))
		}
		w.covered = w.covered || span.Contains(p.Time) || !hold.Intersect(span).Empty()
		for _, open := range r.openings() {
			if held := hold.Intersect(span).Intersect(open); !held.Empty() {
				seconds := float64(held.To-held.From) / 1e9
				w.area, w.heldSeconds, w.held = w.area+p.Value*seconds, w.heldSeconds+seconds, p.Value
			}
			if span.Contains(p.Time) && open.Contains(p.Time) {
				w.values, w.times = append(w.values, p.Value), append(w.times, p.Time)
			}
		}
	}
	return w
}

func (w window) value(aggregate, fill string) float64 {
	empty := len(w.values) == 0
	switch aggregate {
	case "count":
		if !empty || fill != "none" {
			return float64(len(w.values))
		}
	case "duration":
		return w.heldSeconds
	case "starts":
		return w.starts
	case "integral":
		if w.covered {
			return w.area / 3600
		}
	case "timeOfMin", "timeOfMax":
		if !empty {
			extreme := ofValues(strings.ToLower(strings.TrimPrefix(aggregate, "timeOf")), w.values)
			return float64(time.Unix(0, w.times[slices.Index(w.values, extreme)]).UnixMilli())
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
	var arrow complex128
	n := float64(len(values))
	for _, value := range values {
		sum += value
		arrow += cmplx.Rect(1, value*math.Pi/180)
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
	if simple["direction"] = math.Mod(cmplx.Phase(arrow)*180/math.Pi+360, 360); cmplx.Abs(arrow) < 1e-9 {
		simple["direction"] = math.NaN()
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
