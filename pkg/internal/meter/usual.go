package meter

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// usual is the size and the length of a meter's steps around some level.
type usual struct {
	rise, nanos float64 // nanos is 0 if no step shows it
}

// over returns the usual rise from a to b: a step's, or more for a longer time.
func (u usual) over(a, b *level) float64 {
	if u.nanos == 0 {
		return u.rise
	}
	return u.rise * max(1, length(a.to, b.from)/u.nanos)
}

// usualAround takes the medians of the steps on either side of the one to level i.
// Without any, the meter's last digit stands in.
func (j *Judge) usualAround(i int) usual {
	rises, lengths := make([]float64, 0, 2*reach), make([]float64, 0, 2*reach)
	for k := max(1, i-reach); k <= min(i+reach, len(j.levels)-1); k++ {
		if rise := j.newRise(k); k != i && rise > 0 {
			rises, lengths = append(rises, rise), append(lengths, j.timeToRise(k))
		}
	}
	if len(rises) == 0 {
		return usual{rise: min(lastDigit(j.levels[i-1].value), lastDigit(j.levels[i].value))}
	}
	return usual{median(rises), median(lengths)}
}

// timeToRise is how long the meter took to reach level i. That includes the time
// at the level before, since a coarse meter counts all the while.
func (j *Judge) timeToRise(i int) float64 {
	before := &j.levels[i-1]
	if before.lasts() { // so its start is not known
		return length(before.to, j.levels[i].from)
	}
	return length(before.from, j.levels[i].from)
}

// newRise is how far level i rose above the nearest of the last few, or 0. So the
// way back from a glitch does not pass for a usual step, however many there are.
func (j *Judge) newRise(i int) float64 {
	l := &j.levels[i]
	if l.hiddenRise > 0 {
		return l.hiddenRise
	}
	rise := l.value - j.levels[i-1].value
	for _, earlier := range j.levels[max(0, i-3):i] {
		if earlier.value <= l.value {
			rise = min(rise, l.value-earlier.value)
		}
	}
	return max(0, rise)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// lastDigit returns 0.01 for 7.25, and 1 for a whole number.
func lastDigit(value float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}
