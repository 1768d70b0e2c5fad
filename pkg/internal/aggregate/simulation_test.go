package aggregate_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/series/seriestest"
)

// simulated is a meter with faults, and what it truly counted.
type simulated struct {
	counter  series.Counter
	readings []series.Point
	truth    []series.Point // the total at each reading that is no glitch
}

// simulate runs a meter for some days. Glitches may come close together; restarts
// and exchanges lie apart from other faults, since together they are ambiguous.
func simulate(random *rand.Rand) simulated {
	var m simulated
	spacing, late := pick(random, 5*time.Minute, 15*time.Minute, time.Hour), pick(random, 0, 7*time.Second)
	register, total, rollover := 500_000.0, 0.0, math.Inf(1)
	if random.IntN(3) == 0 {
		register, rollover = 997_000, 1_000_000
		m.counter.Rollover = loose.Float(rollover)
	}
	calm, glitches, glitch := 0, 0, 0.0 // readings since the last fault; how many more are wrong
	for t := late; t < 12*day; t += spacing {
		used := float64(5 + random.IntN(10))
		if register, total = register+used, total+used; register >= rollover {
			register, calm = register-rollover, 0
		}
		calm++
		settled := glitches == 0 && t < 11*day && (rollover-register > 1000 && register > 1000)
		switch fault := random.IntN(150); {
		case settled && calm > 3 && fault < 3:
			glitches, glitch = 1+random.IntN(pick(random, 1, 3, 10)), pick(random, 0, 16777215, register-700)
		case settled && calm > 15 && fault == 3 && m.counter.Rollover == 0:
			register, calm = used, -15
		case settled && calm > 15 && fault == 4 && register > 10_000:
			register, total, calm = math.Round(register*0.7), total-used, -15 // what it counted in this step is lost
		case settled && calm > 15 && fault == 5:
			t, calm = t+30*spacing, -15
			register, total = register+300, total+300
		}
		p := series.Point{Time: at(t), Value: register}
		if glitches > 0 {
			p.Value, glitches, calm = glitch, glitches-1, 0
		} else {
			m.truth = append(m.truth, series.Point{Time: p.Time, Value: total})
		}
		m.readings = append(m.readings, p)
	}
	return m
}

func (m simulated) totalAt(t int64) float64 {
	i, _ := slices.BinarySearchFunc(m.truth, t, func(p series.Point, t int64) int { return cmp.Compare(p.Time, t) })
	if i == 0 || i == len(m.truth) {
		return m.truth[min(i, len(m.truth)-1)].Value
	}
	a, b := m.truth[i-1], m.truth[i]
	return a.Value + (b.Value-a.Value)*float64(t-a.Time)/float64(b.Time-a.Time)
}

func TestSimulatedMetersGiveWhatTheyCounted(t *testing.T) {
	summaries := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		m := simulate(random)
		s := sourceOf(m.readings)
		for range 4 {
			from := time.Duration(random.IntN(8*24)) * time.Hour
			r := span(from, min(11*day, from+pick(random, 50*time.Minute, day, 11*day)))
			plan := planOf(pick(random, 0, 25*time.Minute, time.Hour, day), r, "increase")
			plan.Counter, s.packed = m.counter, random.IntN(2) == 0
			for i, got := range column(t, s, plan) {
				window := plan.Grid.Window(i)
				if want := m.totalAt(window.To) - m.totalAt(window.From); !(math.Abs(got-want) < 1e-6) {
					t.Fatalf("seed %d: %v in the window from %v, want %v", seed, got, time.Duration(window.From-origin), want)
				}
			}
		}
		summaries += s.summaries
	}
	if summaries < 100 {
		t.Errorf("only %d days came as summaries", summaries)
	}
}

// erratic returns readings that no meter should give, with calm and idle stretches between.
func erratic(random *rand.Rand) []series.Point {
	var points []series.Point
	value, spacing := 1000.0, pick(random, 4*time.Minute, 20*time.Minute, 2*time.Hour)
	for t := time.Duration(random.IntN(48)) * time.Hour; t < 12*day; {
		mood := random.IntN(4)
		for range random.IntN(pick(random, 20, 20, 600)) {
			t += pick(random, spacing, spacing, spacing, time.Duration(random.IntN(100))*spacing/20)
			shown := value
			switch mood {
			case 0:
				value = pick(random, value+1, value+1.5, value+1, value-0.25, value+300, value/2, 0, 2)
				shown = pick(random, value, value, value, 0, 1e7, -5, series.Null())
			case 1, 2:
				value += pick(random, 0, 0.1, 1, 2)
				shown = value
			}
			points = append(points, series.Point{Time: at(t), Value: shown})
		}
	}
	return points
}

func TestNeitherRangeNorWindowsNorPackingChangeAValue(t *testing.T) {
	same := func(a, b float64) bool { return cmp.Compare(a, b) == 0 }
	summaries := 0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		s := sourceOf(erratic(random), erratic(random))
		counter, stepwise := pick(random, series.Counter{}, series.Counter{Rollover: 2000}, series.Counter{MaxRate: 40}), random.IntN(4) == 0
		ask := func(window time.Duration, r series.Range, packed bool) map[string][][]float64 {
			plan := planOf(window, r, "increase", "rate", "delta")
			plan.Counter, plan.Stepwise, s.packed = counter, stepwise, packed
			all, _ := run(t, s, plan)
			return all
		}
		hourly := ask(time.Hour, span(0, 100*day), false)
		for range 6 {
			from := random.IntN(12 * 24)
			to := from + pick(random, 1, 5, 200)
			r := span(time.Duration(from)*time.Hour, time.Duration(to)*time.Hour)
			whole := ask(0, r, true)
			for name, columns := range ask(time.Hour, r, random.IntN(3) > 0) {
				for i, got := range columns {
					if want := hourly[name][i][from:to]; !slices.EqualFunc(got, want, same) {
						t.Fatalf("seed %d, series %s, column %d, hours %d to %d:\ngot  %v\nwant %v", seed, name, i, from, to, got, want)
					}
				}
				total := 0.0
				for _, value := range slices.DeleteFunc(columns[0], series.IsNull) {
					if total += value; value < 0 {
						t.Fatalf("seed %d: an increase of %v", seed, value)
					}
				}
				if got := whole[name][0][0]; !series.IsNull(got) && !seriestest.Close(got, total) {
					t.Fatalf("seed %d: the hours add up to %v, but the range gives %v", seed, total, got)
				}
			}
		}
		summaries += s.summaries
	}
	if summaries < 100 {
		t.Errorf("only %d days came as summaries", summaries)
	}
}
