// Package series turns streams of readings into what a panel draws: windows,
// aggregates, fill and thinning. It does no I/O, and holds no more of a stream
// than the answer needs.
//
// Times are nanoseconds since 1970, as in Grafana's frames. NaN stands for null.
package series

import (
	"math"
	"slices"
	"time"
)

// MinTime and MaxTime bound the times that a frame can carry: the years 1678 to 2261.
const (
	MinTime int64 = -9_214_560_000 * int64(time.Second)
	MaxTime int64 = 9_214_646_400 * int64(time.Second)
)

// Time converts t, clamped to MinTime and MaxTime so that it never wraps round.
func Time(t time.Time) int64 {
	switch {
	case t.Unix() < MinTime/int64(time.Second):
		return MinTime
	case t.Unix() >= MaxTime/int64(time.Second):
		return MaxTime
	}
	return t.UnixNano()
}

// Shift returns t plus d, clamped like Time.
func Shift(t int64, d time.Duration) int64 { return Time(time.Unix(0, t).Add(d)) }

// Seconds is the time from a to the later b. A Duration would overflow at 292 years.
func Seconds(a, b int64) float64 { return float64(uint64(b-a)) / 1e9 }

// Floor rounds t down to a multiple of unit, before 1970 too.
func Floor(t int64, unit time.Duration) int64 {
	rest := t % int64(unit)
	if rest < 0 {
		rest += int64(unit)
	}
	return t - rest
}

// Range is the times from From up to, but not including, To.
type Range struct{ From, To int64 }

// Always holds every time.
var Always = Range{MinTime, MaxTime}

// Empty reports whether r holds no time.
func (r Range) Empty() bool { return r.From >= r.To }

// Contains reports whether t lies in r.
func (r Range) Contains(t int64) bool { return r.From <= t && t < r.To }

// Intersect returns the times that lie in both ranges.
func (r Range) Intersect(other Range) Range {
	return Range{max(r.From, other.From), min(r.To, other.To)}
}

// Millis returns the same range for times that are whole milliseconds, as
// Cassandra's timestamps are: from is included and to is not.
func (r Range) Millis() (from, to int64) {
	return -Floor(-r.From, time.Millisecond) / 1e6, -Floor(-r.To, time.Millisecond) / 1e6
}

// Point is one reading.
type Point struct {
	Time  int64
	Value float64
}

// Batch is a run of readings in two columns, in ascending time.
type Batch struct {
	Times  []int64
	Values []float64
}

// Len returns the number of readings.
func (b Batch) Len() int { return len(b.Times) }

// At returns reading i.
func (b Batch) At(i int) Point { return Point{b.Times[i], b.Values[i]} }

// Slice returns readings i to j-1, sharing b's memory.
func (b Batch) Slice(i, j int) Batch { return Batch{b.Times[i:j], b.Values[i:j]} }

// Search returns the number of readings before t.
func (b Batch) Search(t int64) int {
	i, _ := slices.BinarySearch(b.Times, t)
	return i
}

// Within returns the readings in r, sharing b's memory.
func (b Batch) Within(r Range) Batch {
	first := b.Search(r.From)
	return b.Slice(first, max(first, b.Search(r.To)))
}

// Append adds a reading at the end.
func (b *Batch) Append(t int64, value float64) {
	b.Times = append(b.Times, t)
	b.Values = append(b.Values, value)
}

// Extend copies more to the end.
func (b *Batch) Extend(more Batch) {
	b.Times = append(b.Times, more.Times...)
	b.Values = append(b.Values, more.Values...)
}

// Add is Extend, and makes a *Batch a Sink.
func (b *Batch) Add(more Batch) error {
	b.Extend(more)
	return nil
}

// Null returns the value that stands for a missing one.
func Null() float64 { return math.NaN() }

// IsNull reports whether value is missing.
func IsNull(value float64) bool { return math.IsNaN(value) }
