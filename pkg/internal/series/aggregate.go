package series

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"zerorow/pkg/internal/fault"
)

// Aggregate turns the readings of a window into one number.
type Aggregate struct {
	Name  string
	value func(*tally) float64 // only called for a window with readings
	traits
}

type traits uint8

const (
	unitless  traits = 1 << iota // the result is not in the readings' unit
	ofChanges                    // a held reading is no stand-in for the result
	looksBack                    // needs the reading before the range
	ranked                       // needs every value, in order
)

// tally is what is known of one window.
type tally struct {
	Summary
	values []float64

	area, heldSeconds float64
	held              float64 // the last value that was held in the window

	steps                     bool    // whether any was used
	increase, stepSeconds     float64 // of the steps used
	delta, deltaFrom, deltaTo float64 // of earlier unbroken runs of steps, and the ends of the current one
}

const (
	count    = "count"
	twa      = "twa"
	majority = "majority"
)

var aggregates = []Aggregate{
	{"mean", func(t *tally) float64 { return t.Sum / float64(t.Count) }, 0},
	{"min", func(t *tally) float64 { return t.Lowest.Value }, 0},
	{"max", func(t *tally) float64 { return t.Highest.Value }, 0},
	{"sum", func(t *tally) float64 { return t.Sum }, 0},
	{count, func(t *tally) float64 { return float64(t.Count) }, unitless},
	{"first", func(t *tally) float64 { return t.First.Value }, 0},
	{"last", func(t *tally) float64 { return t.Last.Value }, 0},
	{"stddev", func(t *tally) float64 { return math.Sqrt(ratio(t.Squares, float64(t.Count-1))) }, ofChanges},
	{"median", func(t *tally) float64 { return percentile(t.values, 50) }, ranked},
	{twa, timeWeightedMean, looksBack},
	{"delta", func(t *tally) float64 { return t.delta + (t.deltaTo - t.deltaFrom) }, ofChanges | looksBack},
	{"increase", func(t *tally) float64 { return t.increase }, ofChanges | looksBack},
	{"rate", func(t *tally) float64 { return ratio(t.increase, t.stepSeconds) }, ofChanges | looksBack | unitless},
	{majority, func(t *tally) float64 { return truth(2*t.NonZero >= t.Count) }, unitless},
}

var percentileName = regexp.MustCompile(`^p(100|\d\d?(?:\.\d+)?)$`)

// ParseAggregate finds an aggregate by its name.
func ParseAggregate(name string) (Aggregate, error) {
	if i := slices.IndexFunc(aggregates, func(a Aggregate) bool { return a.Name == name }); i >= 0 {
		return aggregates[i], nil
	}
	if parts := percentileName.FindStringSubmatch(name); parts != nil {
		rank, _ := strconv.ParseFloat(parts[1], 64)
		return Aggregate{name, func(t *tally) float64 { return percentile(t.values, rank) }, ranked}, nil
	}
	return Aggregate{}, fault.Invalid.Errorf("unknown aggregate %q: use mean, min, max, sum, count, first, last, stddev, median, p0 to p100, twa, delta, increase, rate or majority", name)
}

// KeepsUnit reports whether the result is in the unit of the readings.
func (a Aggregate) KeepsUnit() bool { return a.traits&unitless == 0 }

// of returns the value of a window, or null where fill has the say.
func (a Aggregate) of(t *tally, fill Fill) float64 {
	switch {
	case t.Count > 0, t.steps && a.traits&(ofChanges|looksBack) == ofChanges|looksBack:
		return a.value(t)
	case a.Name == count && fill.mode != fillNone:
		return 0
	case t.heldSeconds == 0, a.traits&ofChanges != 0:
		return Null()
	case a.Name == twa && fill.mode != fillLinear:
		return timeWeightedMean(t)
	case fill.mode != fillPrevious:
		return Null()
	case a.Name == majority:
		return truth(t.held != 0)
	}
	return t.held
}

func timeWeightedMean(t *tally) float64 {
	switch {
	case t.heldSeconds == 0: // readings of this instant, or of the future
		return t.Mean
	case t.area == t.held*t.heldSeconds: // spares a constant the rounding of a division
		return t.held
	}
	return t.area / t.heldSeconds
}

// percentile interpolates between the two nearest of sorted values.
func percentile(sorted []float64, rank float64) float64 {
	whole, fraction := math.Modf(rank * float64(len(sorted)-1) / 100)
	below := sorted[int(whole)]
	if fraction == 0 {
		return below
	}
	return below + fraction*(sorted[int(whole)+1]-below)
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return Null()
	}
	return a / b
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
