package store

import (
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/series"
)

const (
	readingsPerPack = 20_000
	maxDecimals     = 9
	// In place of a number of decimals: the values are stored as their bits.
	rawBits = maxDecimals + 1
)

// encodePack stores times as changes of their spacing, which are mostly zero.
// Sensors report short decimals, so values are stored as steps between whole
// numbers where that gives back every bit, and else as the bits that changed.
func encodePack(header blobHeader, readings series.Batch) []byte {
	e := header.start()
	e.int(int64(readings.Len()))
	previous, spacing := header.span.From, int64(0)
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
	return e.sealCompressed()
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

// pack decodes a pack into d.readings.
func (d *decoder) pack(blob []byte) (header blobHeader, whole bool) {
	header = d.openCompressed(blob)
	n := d.count(readingsPerPack)
	times, values := resized(d.readings.Times, n), resized(d.readings.Values, n)
	d.readings = series.Batch{Times: times, Values: values}

	d.ints(times)
	t, spacing := header.span.From, int64(0)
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
		return header, d.complete()
	}
	d.steps = resized(d.steps, n)
	d.ints(d.steps)
	scale := math.Pow10(decimals)
	for i, step := range d.steps {
		last += step
		values[i] = float64(last) / scale
	}
	return header, d.complete()
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

// encodeSummaries stores a day's summaries, one for each hour with readings.
func encodeSummaries(header blobHeader, hours []series.Summary) []byte {
	e := header.start()
	e.int(int64(len(hours)))
	for _, s := range hours {
		e.int(s.Count)
		e.int(s.NonZero)
		e.millis(int64(s.LongestGap))
		for _, p := range [...]series.Point{s.First, s.Last, s.Lowest, s.Highest} {
			e.millis(p.Time - header.span.From)
			e.float(p.Value)
		}
		for _, value := range [...]float64{s.Sum, s.Mean, s.Squares, s.Area, s.Increase} {
			e.float(value)
		}
	}
	return e.sealPlain()
}

// summaries decodes a day's summaries into d.hours.
func (d *decoder) summaries(blob []byte) (header blobHeader, whole bool) {
	header = d.openPlain(blob)
	point := func() series.Point { return series.Point{Time: header.span.From + d.millis(), Value: d.float()} }
	d.hours = d.hours[:0]
	for range d.count(int(dayLength / time.Hour)) {
		d.hours = append(d.hours, series.Summary{
			Count: d.int(), NonZero: d.int(), LongestGap: time.Duration(d.millis()),
			First: point(), Last: point(), Lowest: point(), Highest: point(),
			Sum: d.float(), Mean: d.float(), Squares: d.float(), Area: d.float(), Increase: d.float(),
		})
	}
	return header, d.complete()
}
