package meter

import (
	"slices"
	"time"
)

// How many usual steps a step may be.
const (
	believable = 10
	absurd     = 1000
)

// believes reports whether the meter may have counted amount between a and b.
func (j *Judge) believes(amount float64, u usual, a, b *level) bool {
	return amount <= believable*u.over(a, b) && !j.exceedsHour(amount, a, b)
}

// exceedsHour is exceedsRate over an hour at least. In less, one tick of a coarse
// meter could exceed the rate.
func (j *Judge) exceedsHour(amount float64, a, b *level) bool {
	return j.exceedsRate(amount, max(length(a.to, b.from), float64(time.Hour)))
}

// spike reports whether level i lies unbelievably far above those around it, and
// the meter soon comes down again.
func (j *Judge) spike(i int) bool {
	levels, l := j.levels, &j.levels[i]
	after := levels[i+1 : min(i+1+reach, len(levels))]
	if i == 0 || !slices.ContainsFunc(after, func(b level) bool { return b.value < l.value }) {
		return false
	}
	u := j.usualAround(i)
	for k := i - 1; k >= max(0, i-reach); k-- {
		a := &levels[k]
		rise := l.value - a.value
		if a.value == 0 || j.believes(rise, u, a, l) { // a zero may be false itself
			continue
		}
		halfway := a.value + rise/2
		down := slices.IndexFunc(after, func(b level) bool { return b.value < halfway })
		if down < 0 || j.medianAround(i) >= halfway { // as for a true reading between two dips
			return false
		}
		// To come down below the old level may be a restart after a true burst.
		return after[down].value >= a.value || rise > absurd*u.over(a, l)
	}
	return false
}

func (j *Judge) medianAround(i int) float64 {
	values := make([]float64, 0, 2*reach+1)
	for _, l := range j.levels[max(0, i-reach):min(i+1+reach, len(j.levels))] {
		values = append(values, l.value)
	}
	return median(values)
}

// dip reports whether level i lies below an earlier one to which the meter soon
// returns, other than by restarting and counting up to it.
func (j *Judge) dip(i int) bool {
	levels := j.levels
	for k := i - 1; k >= max(0, i-reach); k-- {
		a := &levels[k]
		if a.value <= levels[i].value || j.spike(k) {
			continue
		}
		for back := k + 1; back < min(k+2+reach, len(levels)); back++ {
			if levels[back].value < a.value || back != i && j.spike(back) {
				continue
			}
			if back > i && !j.countsUpAgain(k, back, j.usualAround(i)) {
				return true
			}
			break
		}
	}
	return false
}

// countsUpAgain reports whether the meter restarted or rolled over after level k,
// and counted up to level back. Once it has begun to, it may do so in bursts.
func (j *Judge) countsUpAgain(k, back int, u usual) bool {
	for i := k + 1; i <= back; i++ {
		a, b := &j.levels[i-1], &j.levels[i]
		switch rise := b.value - a.value; {
		case rise < 0 && j.fall(a, b, u) == Exchange, i == k+2 && !j.believes(rise, u, a, b), rise > absurd*u.over(a, b):
			return false
		}
	}
	return true
}

// fall judges a fall from a to b that stays. One of less than a tenth is no new start.
func (j *Judge) fall(a, b *level, u usual) Kind {
	drop, rollover := a.value-b.value, j.settings.Rollover
	if rest := rollover - drop; rest >= 0 && drop > rollover/10 {
		// The user has said that it rolls over, so that needs less proof.
		if j.believes(rest, u, a, b) || rest <= rollover/100 || u.nanos == 0 && rest <= rollover/2 {
			return Rollover
		}
	}
	if b.value >= 0 && drop > a.value/10 && j.believes(b.value, u, a, b) {
		return Restart
	}
	return Exchange
}

// step judges the step from the last level that was believed to level i.
func (j *Judge) step(i int) Step {
	a, b := &j.kept, &j.levels[i]
	s := Step{From: a.to, To: b.from, Start: a.value, End: b.value}
	if b.hiddenRise > 0 {
		j.noteLargeRise(i, b.hiddenRise, b.hiddenTime)
		return s
	}
	rise := b.value - a.value
	if !j.doubtful(a, b) {
		j.noteLargeRise(i, rise, b.from)
		return s
	}

	var kind Kind
	switch u := j.usualAround(i); {
	case rise < 0:
		kind = j.fall(a, b, u)
	case j.exceedsRate(rise, length(a.to, b.from)) && !j.believes(rise, u, a, b):
		kind = TooFast
	case j.leapsFromZero(i, u):
		kind = FromZero
	default:
		j.noteLargeRise(i, rise, b.from)
		return s
	}
	j.judged(kind, b)
	switch kind {
	case Restart:
		s.Start = 0
	case Rollover:
		s.Start -= j.settings.Rollover
	default:
		s.Unknown = true
	}
	return s
}

// leapsFromZero reports whether level i comes unbelievably from a zero that must have
// been false, since this level or the one before the zero is a lifetime's total.
func (j *Judge) leapsFromZero(i int, u usual) bool {
	a, b := &j.kept, &j.levels[i]
	if a.value != 0 || u.nanos == 0 || j.believes(b.value, u, a, b) {
		return false
	}
	return max(b.value, j.levels[max(0, i-2)].value) > absurd*u.over(a, b)
}

// noteLargeRise tells of a rise to level i that is counted though it is not believable.
// Nearly every step comes here, so a look at the steps beside it comes first.
func (j *Judge) noteLargeRise(i int, rise float64, at int64) {
	dwarfs := func(k int) bool {
		return k > 0 && k < len(j.levels) && rise > believable*(j.levels[k].value-j.levels[k-1].value)
	}
	if !dwarfs(i-1) && !dwarfs(i+1) || j.settings.MaxRate > 0 {
		return
	}
	if u := j.usualAround(i); u.nanos > 0 && !j.believes(rise, u, &j.kept, &j.levels[i]) {
		j.out.Judged(Judgement{LargeRise, j.kept.to, at, 0, rise})
	}
}
