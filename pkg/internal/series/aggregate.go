package series

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
)

// Aggregate turns the readings of a window into one number.
type Aggregate struct {
	Name  string
	value func(*tally) float64 // only called for a window with readings; nil if of has the rule
	traits
}

type traits uint8

const (
	notHeld traits = 1 << iota // a held reading is no stand-in for the result
	ranked                     // needs every value, in order
	picked                     // needs the first, last, lowest or highest reading, or Summary.NonZero
	moments                    // needs Summary.Mean and Summary.Squares
	holds                      // needs the time for which each value is held
	steps                      // needs the straight lines between readings
	judged                     // needs those of a meter
)

// tally is what is known of one window.
type tally struct {
	Summary
	values []float64

	area, heldSeconds float64 // while the gate is open
	held              float64 // the last value that was held then
	covered           bool    // whether a value was held, be the gate open or shut
	starts            int
}

const (
	sum       = "sum"
	count     = "count"
	twa       = "twa"
	delta     = "delta"
	increase  = "increase"
	rate      = "rate"
	majority  = "majority"
	integral  = "integral"
	duration  = "duration"
	starts    = "starts"
	timeOfMin = "timeOfMin"
	timeOfMax = "timeOfMax"
	direction = "direction"
)

var aggregates = []Aggregate{
	{"mean", mean, 0},
	{"min", func(t *tally) float64 { return t.Lowest.Value }, picked},
	{"max", func(t *tally) float64 { return t.Highest.Value }, picked},
	{sum, func(t *tally) float64 { return t.Sum }, 0},
	{count, func(t *tally) float64 { return float64(t.Count) }, 0},
	{"first", func(t *tally) float64 { return t.First.Value }, picked},
	{"last", func(t *tally) float64 { return t.Last.Value }, picked},
	{"stddev", func(t *tally) float64 { return math.Sqrt(ratio(t.Squares, float64(t.Count-1))) }, notHeld | moments},
	{"median", func(t *tally) float64 { return percentile(t.values, 50) }, ranked},
	{twa, timeWeightedMean, holds},
	{delta, nil, steps},
	{increase, nil, steps | judged},
	{rate, nil, steps | judged},
	{majority, func(t *tally) float64 { return truth(2*t.NonZero >= t.Count) }, picked},
	{integral, valueHours, holds},
	{duration, nil, holds},
	{starts, nil, 0},
	{timeOfMin, func(t *tally) float64 { return epochMillis(t.Lowest.Time) }, notHeld | picked},
	{timeOfMax, func(t *tally) float64 { return epochMillis(t.Highest.Time) }, notHeld | picked},
	{direction, func(t *tally) float64 { return meanAngle(t.values) }, ranked},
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
	names := make([]string, len(aggregates))
	for i, a := range aggregates {
		names[i] = a.Name
	}
	return Aggregate{}, fault.Invalid.Errorf("unknown aggregate %q: use %s or p0 to p100", name, strings.Join(names, ", "))
}

// Additive reports whether a, of a weighted sum of series, is the weighted sum of a of each.
func (a Aggregate) Additive() bool { return a.Name == sum || a.traits&steps != 0 }

// of returns the value of a window, or null for Fill.Apply to fill. Aggregates
// of steps are not tallied: see spreader.
func (a Aggregate) of(t *tally, fill Fill) float64 {
	switch {
	case t.Count > 0 && a.value != nil:
		return a.value(t)
	case a.Name == duration:
		return t.heldSeconds
	case a.Name == starts:
		return float64(t.starts)
	case a.Name == count && fill.mode != fillNone:
		return 0
	case a.Name == integral && t.covered:
		return valueHours(t)
	case t.heldSeconds == 0, a.traits&(notHeld|steps) != 0:
		return Null()
	case a.Name == twa && fill.mode != fillLinear:
		return timeWeightedMean(t)
	case fill.mode != fillPrevious:
		return Null()
	case a.Name == majority:
		return truth(t.held != 0)
	case a.Name == direction:
		return meanAngle([]float64{t.held})
	}
	return t.held
}

func mean(t *tally) float64 { return t.Sum / float64(t.Count) }

func valueHours(t *tally) float64 { return t.area / time.Hour.Seconds() }

func timeWeightedMean(t *tally) float64 {
	switch {
	case t.heldSeconds == 0: // readings of this instant, or of the future
		return mean(t)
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

// meanAngle returns degrees from 0 up to 360, or null if the angles cancel out.
func meanAngle(degrees []float64) float64 {
	const precision = 1e9 // drops the rounding of sines, by which north could come out as 359.99…
	var east, north float64
	for _, angle := range degrees {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		east, north = east+sin, north+cos
	}
	if math.Hypot(east, north) < float64(len(degrees))/precision {
		return Null()
	}
	angle := math.Atan2(east, north)*180/math.Pi + 360
	return math.Mod(math.Round(angle*precision), 360*precision) / precision
}

func epochMillis(t int64) float64 { return float64(Floor(t, time.Millisecond) / 1e6) }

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
