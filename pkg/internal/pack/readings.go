package pack

import (
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/series"
)

// MaxReadings is the most in one pack.
const MaxReadings = 20_000

const (
	readingsFormat = 1
	maxDecimals    = 9
	// In place of a number of decimals: the values are stored as their bits.
	rawBits = maxDecimals + 1
)

// Encode returns a pack of at most MaxReadings, whose times and header.Span.From are whole milliseconds.
//
// It stores times as changes of their spacing, which are mostly zero.
// Sensors report short decimals, so values are stored as steps between whole
// numbers where that gives back every bit, and else as the bits that changed.
func Encode(header Header, readings series.Batch) []byte {
	e := slices.Grow(header.start(), 10*readings.Len())
	e.int(int64(readings.Len()))
	previous, spacing := header.Span.From, int64(0)
	for _, t := range readings.Times {
		e.millis(t - previous - spacing)
		previous, spacing = t, t-previous
	}

	decimals := decimalsOf(readings.Values)
	e.int(int64(decimals))
	scale := math.Pow10(decimals)
	var last int64
	for _, value := range readings.Values {
		if decimals == rawBits {
			bits := int64(math.Float64bits(value))
			e.word(uint64(bits ^ last))
			last = bits
		} else {
			whole := int64(math.Round(value * scale))
			e.int(whole - last)
			last = whole
		}
	}
	return e.sealCompressed(readingsFormat)
}

// decimalsOf returns the fewest decimals that spell every value exactly, or rawBits.
func decimalsOf(values []float64) int {
	for decimals := range rawBits {
		scale := math.Pow10(decimals)
		if !slices.ContainsFunc(values, func(value float64) bool {
			whole := math.Round(value * scale)
			return math.Abs(whole) > 1<<53 || math.Float64bits(float64(int64(whole))/scale) != math.Float64bits(value)
		}) {
			return decimals
		}
	}
	return rawBits
}

// Readings decodes a pack. Whole is false for one that is damaged or of another format.
func (d *Decoder) Readings(blob []byte) (header Header, readings series.Batch, whole bool) {
	header = d.openCompressed(readingsFormat, blob)
	n := d.count(MaxReadings)
	times, values := resized(d.readings.Times, n), resized(d.readings.Values, n)
	d.readings = series.Batch{Times: times, Values: values}

	d.ints(times)
	t, spacing := header.Span.From, int64(0)
	for i, change := range times {
		spacing += change * int64(time.Millisecond)
		t += spacing
		times[i] = t
	}

	var last int64
	decimals := d.count(rawBits)
	if decimals == rawBits {
		for i := range values {
			last ^= int64(d.word())
			values[i] = math.Float64frombits(uint64(last))
		}
		return header, d.readings, d.complete()
	}
	d.steps = resized(d.steps, n)
	d.ints(d.steps)
	scale := math.Pow10(decimals)
	for i, step := range d.steps {
		last += step
		values[i] = float64(last) / scale
	}
	return header, d.readings, d.complete()
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }
