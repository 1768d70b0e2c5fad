package series

import (
	"math"
	"slices"
	"time"
)

// Summary describes a run of readings within one UTC hour, well enough for every
// aggregate but percentiles and direction. Readings are always aggregated by way of such runs,
// so a stored Summary gives the same bits as the readings that it was made from.
type Summary struct {
	Count, NonZero               int64
	First, Last, Lowest, Highest Point
	Sum, Mean                    float64
	Squares                      float64 // of the distances from Mean
	Area                         float64 // value times seconds held, from First to Last
	LongestGap, ShortestGap      time.Duration
	Rise                         Point // the largest from one reading to the next, at the later one
	Falls                        bool  // whether a reading is lower than the one before
}

// Forever is a hold without a limit.
const Forever = time.Duration(math.MaxInt64)

// Summarise continues hours, which has a Summary for each UTC hour with a reading that is not null.
func Summarise(hours []Summary, b Batch) []Summary {
	for b.Len() > 0 {
		if IsNull(b.Values[0]) {
			b = b.Slice(1, b.Len())
			continue
		}
		hour := Floor(b.Times[0], time.Hour)
		if len(hours) == 0 || hours[len(hours)-1].First.Time < hour {
			hours = append(hours, Summary{})
		}
		n := b.Search(hour + int64(time.Hour))
		hours[len(hours)-1].extend(b.Slice(0, n), moments|holds|steps, Forever)
		b = b.Slice(n, b.Len())
	}
	return hours
}

// extend adds later readings, each of which holds for at most maxHold. Beyond
// counts, sum and extremes, it computes only what needs asks for. It returns for
// how much of the added time nothing was held.
func (s *Summary) extend(b Batch, needs traits, maxHold time.Duration) (unheld time.Duration) {
	for b.Len() > 0 && IsNull(b.Values[0]) {
		b = b.Slice(1, b.Len())
	}
	if b.Len() == 0 {
		return 0
	}
	if needs&moments != 0 {
		s.extendMoments(b.Values)
	}
	for _, value := range b.Values {
		if !IsNull(value) {
			s.Sum += value
		}
	}
	if s.Count == 0 {
		s.Rise.Time = b.Times[0]
		s.extendCounts(b.Slice(0, 1))
		b = b.Slice(1, b.Len())
	}
	if needs&(holds|steps) != 0 {
		unheld = s.extendSteps(b, maxHold)
	}
	s.extendCounts(b)
	return unheld
}

// extendCounts adds readings to the counts, ends and extremes. It works on local variables, for speed.
func (s *Summary) extendCounts(b Batch) {
	if s.Count == 0 {
		first := slices.IndexFunc(b.Values, func(value float64) bool { return !IsNull(value) })
		if first < 0 {
			return
		}
		p := b.At(first)
		s.First, s.Lowest, s.Highest = p, p, p
	}
	lowest, highest := s.Lowest.Value, s.Highest.Value
	var nulls, zeros int64
	lowestAt, highestAt := -1, -1
	for i, value := range b.Values {
		if IsNull(value) {
			nulls++
			continue
		}
		if value == 0 {
			zeros++
		}
		if value < lowest {
			lowest, lowestAt = value, i
		}
		if value > highest {
			highest, highestAt = value, i
		}
	}
	added := int64(b.Len()) - nulls
	if added == 0 {
		return
	}
	last := b.Len() - 1
	for IsNull(b.Values[last]) {
		last--
	}
	s.Count, s.NonZero, s.Last = s.Count+added, s.NonZero+added-zeros, b.At(last)
	if lowestAt >= 0 {
		s.Lowest = b.At(lowestAt)
	}
	if highestAt >= 0 {
		s.Highest = b.At(highestAt)
	}
}

func (s *Summary) extendMoments(values []float64) {
	n, mean, squares := float64(s.Count), s.Mean, s.Squares
	for _, value := range values {
		if !IsNull(value) {
			n++
			distance := value - mean
			mean += distance * (1 / n) // so the division need not wait for the last mean
			squares += distance * (value - mean)
		}
	}
	s.Mean, s.Squares = mean, squares
}

func (s *Summary) extendSteps(b Batch, maxHold time.Duration) (unheld time.Duration) {
	last, first := s.Last, s.Count == 1
	for i, value := range b.Values {
		if IsNull(value) {
			continue
		}
		gap := time.Duration(b.Times[i] - last.Time)
		held := min(gap, maxHold)
		unheld += gap - held
		s.Area += last.Value * (float64(held) / 1e9)
		s.LongestGap = max(s.LongestGap, gap)
		if first || gap < s.ShortestGap {
			s.ShortestGap, first = gap, false
		}
		if rise := value - last.Value; rise > s.Rise.Value {
			s.Rise = Point{b.Times[i], rise}
		}
		s.Falls = s.Falls || value < last.Value
		last = b.At(i)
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

// onTheHour reports whether every cut inside r, as next finds them, is on a UTC hour.
func onTheHour(r Range, next func(after int64) int64) bool {
	for cut := next(r.From); cut < r.To; cut = next(cut) {
		if cut%int64(time.Hour) != 0 {
			return false
		}
	}
	return true
}
