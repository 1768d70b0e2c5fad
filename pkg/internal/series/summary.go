package series

import (
	"math"
	"time"
)

// Summary describes a run of readings within one UTC hour, well enough for every
// aggregate but percentiles. Readings are always aggregated by way of such runs,
// so a stored Summary gives the same bits as the readings that it was made from.
type Summary struct {
	Count, NonZero               int64
	First, Last, Lowest, Highest Point
	Sum, Mean                    float64
	Squares                      float64 // of the distances from Mean
	Area                         float64 // value times seconds held, from First to Last
	Increase                     float64 // the steps from First to Last
	LongestGap                   time.Duration
}

// Forever is a hold without a limit.
const Forever = time.Duration(math.MaxInt64)

// Summarise continues hours, which has a Summary for each UTC hour with readings.
func Summarise(hours []Summary, b Batch) []Summary {
	for b.Len() > 0 {
		hour := Floor(b.Times[0], time.Hour)
		if len(hours) == 0 || hours[len(hours)-1].First.Time < hour {
			hours = append(hours, Summary{})
		}
		n := b.Search(hour + int64(time.Hour))
		hours[len(hours)-1].extend(b.Slice(0, n), Forever)
		b = b.Slice(n, b.Len())
	}
	return hours
}

// extend adds later readings, each of which holds for at most maxHold. It
// returns for how much of the added time nothing was held.
func (s *Summary) extend(b Batch, maxHold time.Duration) (unheld time.Duration) {
	for i, value := range b.Values {
		if IsNull(value) {
			continue
		}
		p := Point{b.Times[i], value}
		if s.Count == 0 {
			s.First, s.Lowest, s.Highest = p, p, p
		} else {
			gap := time.Duration(p.Time - s.Last.Time)
			held := min(gap, maxHold)
			unheld += gap - held
			s.LongestGap = max(s.LongestGap, gap)
			s.Area += s.Last.Value * (float64(held) / 1e9)
			s.Increase += step(s.Last.Value, value)
		}
		s.Last = p
		s.Count++
		if value != 0 {
			s.NonZero++
		}
		if value < s.Lowest.Value {
			s.Lowest = p
		}
		if value > s.Highest.Value {
			s.Highest = p
		}
		s.Sum += value
		distance := value - s.Mean
		s.Mean += distance * (1 / float64(s.Count)) // so the division need not wait for the last mean
		s.Squares += distance * (value - s.Mean)
	}
	return unheld
}

// absorb adds the counts, extremes and moments of a later run. What depends on
// the time between the two runs is left to the caller.
func (s *Summary) absorb(later *Summary) {
	if s.Count == 0 {
		*s = *later
		return
	}
	share := float64(later.Count) / float64(s.Count+later.Count)
	distance := later.Mean - s.Mean
	s.Squares += later.Squares + distance*distance*float64(s.Count)*share
	s.Mean += distance * share
	s.Count += later.Count
	s.NonZero += later.NonZero
	s.Sum += later.Sum
	s.Last = later.Last
	if later.Lowest.Value < s.Lowest.Value {
		s.Lowest = later.Lowest
	}
	if later.Highest.Value > s.Highest.Value {
		s.Highest = later.Highest
	}
}

// step is how far a counter advanced. A small drop is jitter, and the next rise
// makes up for it; a drop of more than a tenth is a restart from zero.
func step(from, to float64) float64 {
	if to < from && from-to > math.Abs(from)/10 {
		return to
	}
	return to - from
}

// onTheHour reports whether every cut inside r, as next finds them, is on a UTC hour.
func onTheHour(r Range, next func(after int64) int64) bool {
	for cut := next(r.From); cut < r.To; cut = next(cut) {
		if cut%int64(time.Hour) != 0 {
			return false
		}
	}
	return true
}
