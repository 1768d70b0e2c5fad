// Package meter turns a meter's readings into what it counted. It tells glitches,
// which are left out, from restarts, rollovers and exchanges, which are bridged.
//
// Equal readings in a row are one level. Every judgement depends only on the
// Neighbours levels on either side, so none depends on the range that is asked for.
// Times are nanoseconds since 1970. docs/meters.md states the rules for users.
package meter

import "time"

const (
	// reach is the most levels in one glitch, and how many steps on either side
	// show what is usual.
	reach = 6

	// Neighbours is how many levels before and after a range can affect it.
	Neighbours = 5 * reach

	// LastingReadings is the fewest readings of a level that Lasts.
	LastingReadings = 13
)

// Lasts reports whether a level went on for too long to be a glitch. No judgement
// looks past such a level, which bounds what is read of an idle meter. Zero has
// longer, since that is what a broken link or a sleeping inverter reports.
func Lasts(value float64, readings int, from, to int64) bool {
	limit := 6 * time.Hour
	if value == 0 {
		limit = 7 * 24 * time.Hour
	}
	return readings >= LastingReadings && length(from, to) > float64(limit)
}

// length is the time from a to the later b, which may be more than a Duration holds.
func length(a, b int64) float64 { return float64(uint64(b - a)) }

// Settings is what a user knows of a meter. Zero means not known.
type Settings struct {
	Rollover float64 // the value at which it starts again
	MaxRate  float64 // the most that it can count in an hour
}

// Step says that the meter counted evenly from Start to End between two times.
type Step struct {
	From, To   int64
	Start, End float64
	Unknown    bool // there is no telling what it counted
}

// Kind is a kind of judgement.
type Kind int

// The judgements.
const (
	Dip       Kind = iota // left out: too low, and the meter came back
	Spike                 // left out: too high, and the meter came back
	Restart               // counted from zero
	Rollover              // counted through Settings.Rollover
	Exchange              // counted nothing: it fell, and stayed down
	TooFast               // counted nothing: more than Settings.MaxRate
	FromZero              // counted nothing: it leapt from zero to a lifetime's total
	LargeRise             // counted, though it is not believable
	Kinds                 // how many there are
)

// Judgement is an assumption about the reading at Time.
type Judgement struct {
	Kind          Kind
	Since, Time   int64   // Since is the time of the last reading that was believed
	Before, Value float64 // of those two readings; of a LargeRise, 0 and the rise
}

// Output takes a Judge's results, in ascending time.
type Output interface {
	Step(Step)
	Judged(Judgement)
}

// Run stands for several readings, of which only the first and last are known.
type Run struct {
	Readings    int
	From, To    int64
	First, Last float64
	Falls       bool    // whether a reading is lower than the one before
	Rise        float64 // the largest from one reading to the next
	RiseTime    int64   // of that rise's later reading
	ShortestGap time.Duration
}

// hides reports whether r has levels or times that its ends do not tell.
func (r Run) hides() bool { return r.Readings > 2 && (r.Falls || r.First != r.Last) }
