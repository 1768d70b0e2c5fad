package series_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

func TestThinningKeepsTheEndsAndExtremesOfEachInterval(t *testing.T) {
	byValue := func(a, b series.Point) int { return cmp.Compare(a.Value, b.Value) }
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 4))
		readings, interval := walk(random), pick(random, 20*time.Minute, time.Hour, 12*time.Hour)
		intervals := map[int64][]series.Point{}
		for _, p := range pointsOf(readings) {
			intervals[p.Time/int64(interval)] = append(intervals[p.Time/int64(interval)], p)
		}
		kept := map[series.Point]bool{}
		for _, points := range intervals {
			kept[points[0]], kept[points[len(points)-1]] = true, true
			kept[slices.MinFunc(points, byValue)], kept[slices.MaxFunc(points, byValue)] = true, true
		}
		want := slices.SortedFunc(maps.Keys(kept), func(a, b series.Point) int { return cmp.Compare(a.Time, b.Time) })

		thinner := series.NewThinner(readings.Len()-1, interval)
		if seed%2 == 0 && thinner.Summarisable(series.Always) {
			for _, summary := range series.Summarise(nil, readings) {
				thinner.AddSummary(&summary)
			}
		} else {
			_ = thinner.Add(readings)
		}
		if got := pointsOf(thinner.Finish()); !slices.Equal(got, want) {
			t.Fatalf("seed %d:\ngot  %v\nwant %v", seed, got, want)
		}
	}
}

func TestReadingsThatFitAreNotThinned(t *testing.T) {
	readings := walk(rand.New(rand.NewPCG(1, 4)))
	thinner := series.NewThinner(readings.Len(), 24*time.Hour)
	_ = thinner.Add(readings)
	if thinner.Thinned() || !slices.Equal(thinner.Finish().Times, readings.Times) {
		t.Error("readings were left out")
	}
}
