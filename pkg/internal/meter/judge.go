package meter

import (
	"iter"
	"time"
)

// level is equal readings in a row.
type level struct {
	value    float64
	from, to int64
	readings int
	// If a Run hides the levels between the one before and this one, the
	// largest rise among them and its time.
	hiddenRise float64
	hiddenTime int64
}

func (l *level) lasts() bool { return Lasts(l.value, l.readings, l.from, l.to) }

// The levels that Judge needs around the one that it decides.
const (
	ahead  = 2 * reach
	behind = Neighbours - ahead
)

// Judge takes one meter's readings in ascending time, and gives steps a few levels later.
type Judge struct {
	settings Settings
	out      Output

	levels  []level // the newest ones; all but the last are complete
	next    int     // the first of levels that is not decided
	kept    level   // the last one that was believed
	doubted int     // the last of levels that came by a doubtful step; may be negative

	missed []Span
}

// Span is the times From to To, both included.
type Span struct{ From, To int64 }

// NewJudge starts a meter.
func NewJudge(settings Settings, out Output) *Judge {
	return &Judge{settings: settings, out: out, doubted: -2 * Neighbours}
}

// Add takes a reading.
func (j *Judge) Add(t int64, value float64) { j.add(level{value: value, from: t, to: t, readings: 1}) }

// Accepts reports whether these runs, which come next, will do in place of their readings.
func (j *Judge) Accepts(runs iter.Seq[Run]) bool {
	hides, doubts := false, len(j.levels)-j.doubted <= Neighbours
	last, known := level{}, len(j.levels) > 0
	if known {
		last = j.levels[len(j.levels)-1]
	}
	for r := range runs {
		hides = hides || r.hides()
		doubts = doubts || r.Falls || r.First <= 0 && r.Last > 0 || j.exceedsRate(r.Rise, float64(r.ShortestGap)) ||
			known && j.doubtful(&last, &level{value: r.First, from: r.From})
		last, known = level{value: r.Last, to: r.To}, true
	}
	return !hides || !doubts
}

// AddRun takes a run that Accepts has agreed to.
func (j *Judge) AddRun(r Run) {
	j.Add(r.From, r.First)
	switch {
	case r.hides():
		j.add(level{r.Last, r.To, r.To, 1, r.Rise, r.RiseTime})
	case r.Readings > 1:
		j.add(level{value: r.Last, from: r.To, to: r.To, readings: r.Readings - 1})
	}
}

// Missed returns the runs whose readings turned out to be needed, for a doubtful
// step that came soon after. If there are any, the results must not be used.
func (j *Judge) Missed() []Span { return j.missed }

// Finish decides the last levels.
func (j *Judge) Finish() {
	j.decideUpTo(len(j.levels))
	if j.kept.readings > 0 {
		j.stay(&j.kept)
	}
}

func (j *Judge) add(l level) {
	if n := len(j.levels); n > 0 {
		last := &j.levels[n-1]
		if l.value == last.value {
			last.to, last.readings = l.to, last.readings+l.readings
			return
		}
		doubtful := j.doubtful(last, &l)
		if last.lasts() {
			j.decideUpTo(n)
			j.forget(n - 1)
		} else {
			j.decideUpTo(n - ahead)
			if n == 2*Neighbours {
				j.forget(j.next - behind)
			}
		}
		if doubtful {
			j.doubt()
		}
	}
	j.levels = append(j.levels, l)
}

// doubtful reports whether a step needs its neighbours to be judged.
func (j *Judge) doubtful(a, b *level) bool {
	return b.value < a.value || a.value == 0 && b.value != 0 || j.exceedsRate(b.value-a.value, length(a.to, b.from))
}

func (j *Judge) exceedsRate(rise, nanos float64) bool {
	return j.settings.MaxRate > 0 && rise > j.settings.MaxRate*nanos/float64(time.Hour)
}

// doubt notes that the next level comes by a doubtful step.
func (j *Judge) doubt() {
	n := len(j.levels)
	for i := max(1, n-Neighbours, j.doubted); i < n; i++ {
		if j.levels[i].hiddenRise > 0 {
			j.missed = append(j.missed, Span{j.levels[i-1].to, j.levels[i].from})
		}
	}
	j.doubted = n
}

func (j *Judge) forget(n int) {
	j.levels = j.levels[:copy(j.levels, j.levels[n:])]
	j.next, j.doubted = j.next-n, max(j.doubted-n, -2*Neighbours)
}

func (j *Judge) decideUpTo(end int) {
	for ; j.next < end; j.next++ {
		i, l := j.next, &j.levels[j.next]
		switch nearDoubt := j.doubted >= i-reach; {
		case j.kept.readings == 0:
			j.kept = *l
		case nearDoubt && j.spike(i):
			j.judged(Spike, l)
		case nearDoubt && j.dip(i):
			j.judged(Dip, l)
		default:
			j.stay(&j.kept)
			j.out.Step(j.step(i))
			j.kept = *l
		}
	}
}

// stay gives the time for which the meter stood still at a level.
func (j *Judge) stay(l *level) {
	if l.readings > 1 {
		j.out.Step(Step{From: l.from, To: l.to, Start: l.value, End: l.value})
	}
}

func (j *Judge) judged(kind Kind, l *level) {
	j.out.Judged(Judgement{kind, j.kept.to, l.from, j.kept.value, l.value})
}
