package demodata

import (
	"math"
	"math/rand/v2"
	"time"
)

// dice returns a number from 0 to 1 that is always the same for one seed and one period of time.
func dice(seed uint64, t time.Time, period time.Duration) float64 {
	return rand.New(rand.NewPCG(seed, uint64(t.UnixNano()/int64(period)))).Float64()
}

// drift wanders between -1 and 1, and turns about once in each period.
func drift(seed uint64, t time.Time, period time.Duration) float64 {
	from, to := dice(seed, t, period), dice(seed, t.Add(period), period)
	share := (1 - math.Cos(math.Pi*phase(t, period))) / 2
	return 2*(from+share*(to-from)) - 1
}

// phase returns how much of its period has passed at t, from 0 to 1.
func phase(t time.Time, period time.Duration) float64 {
	return float64(t.UnixNano()%int64(period)) / float64(period)
}

// wave is 1 at peak into each period, and -1 half a period later.
func wave(t time.Time, period, peak time.Duration) float64 {
	return math.Cos(2 * math.Pi * phase(t.Add(-peak), period))
}

const solarYear = year + 6*time.Hour

func summer(t time.Time) float64 { return wave(t, solarYear, 200*day) }

func afternoon(t time.Time) float64 { return wave(t, day, 14*time.Hour) }

func outdoors(t time.Time) float64 {
	return 11 + 11*summer(t) + (3.5+1.5*summer(t))*afternoon(t) + 4*drift(1, t, 3*day) + 0.6*drift(2, t, 2*time.Hour)
}

// occupancy is how full the building is, from 0 to 1.
func occupancy(t time.Time) float64 {
	if t.Weekday() == time.Saturday || t.Weekday() == time.Sunday {
		return 0
	}
	return min(1, max(0, 1.5*wave(t, day, 12*time.Hour))) * (0.8 + 0.2*drift(3, t, 3*time.Hour))
}

func round(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}
