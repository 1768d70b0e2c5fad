package series_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/series/seriestest"
)

var origin = time.Date(2025, time.March, 29, 0, 0, 0, 0, time.UTC).UnixNano()

func minute(n int) int64 { return origin + int64(n)*int64(time.Minute) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// walk returns readings over about three days, on whole minutes so that they often meet an edge.
func walk(random *rand.Rand) series.Batch {
	var readings series.Batch
	value, spacing := 100.0, pick(random, 3, 20, 200)
	for at := random.IntN(600); at < 3*24*60; at += 1 + random.IntN(pick(random, spacing, spacing, 400)) {
		value = pick(random, value+1.5, value+1.5, value-0.25, value, 0, random.NormFloat64()*50)
		readings.Append(minute(at), value)
	}
	return readings
}

func pointsOf(b series.Batch) []series.Point {
	points := make([]series.Point, b.Len())
	for i := range points {
		points[i] = b.At(i)
	}
	return points
}

func planOf(grid series.Grid, fill string, maxHold time.Duration, now int64, aggregates ...string) series.Plan {
	plan := series.Plan{Grid: grid, Fill: must(series.ParseFill(fill)), Hold: series.Hold{Max: cmp.Or(maxHold, series.Forever), Now: now}}
	for _, name := range aggregates {
		plan.Aggregates = append(plan.Aggregates, must(series.ParseAggregate(name)))
	}
	return plan
}

func start(plan series.Plan, readings series.Batch) *series.Aggregator {
	if n := readings.Search(plan.Grid.Range.From); n > 0 {
		return series.NewAggregator(plan, new(readings.At(n-1)))
	}
	return series.NewAggregator(plan, nil)
}

// question draws a series, its windows and a while condition.
func question(random *rand.Rand) (series.Batch, seriestest.Reference, *series.Gate) {
	readings := walk(random)
	var window series.Window
	if size := pick(random, "range", "25m", "1h", "6h", "1d"); size != "range" {
		window = must(series.ParseWindow(size))
	}
	from := pick(random, 0, 24*60, random.IntN(2000))
	span := series.Range{From: minute(from), To: minute(from + 1 + random.IntN(3500))}
	zone := must(time.LoadLocation(pick(random, "UTC", "Europe/Berlin", "Asia/Kathmandu")))
	reference := seriestest.Reference{
		Readings: pointsOf(readings), Grid: window.Grid(span, zone, pick(random, series.Clip, series.Whole, series.Drop)),
		Fill: pick(random, seriestest.Fills...), MaxHold: pick(random, 0, 0, 10*time.Minute, 3*time.Hour),
		Now: minute(pick(random, 100_000, 100_000, random.IntN(4000))),
	}
	if random.IntN(3) > 0 {
		return readings, reference, nil
	}
	gate := series.NewGate(func(value float64) bool { return value == 1 }, series.Hold{Max: series.Forever, Now: series.MaxTime})
	reference.Open = []series.Range{}
	for at := 0; at < 5000; at += pick(random, 60, 1+random.IntN(500)) {
		open := series.Range{From: minute(at)}
		at += pick(random, 120, 1+random.IntN(900))
		open.To = minute(at)
		reference.Open = append(reference.Open, open)
		_ = gate.Add(series.Batch{Times: []int64{open.From, open.To}, Values: []float64{1, 0}})
	}
	return readings, reference, gate
}

func TestAggregatesAgreeWithThePlainReference(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 1))
		readings, reference, gate := question(random)
		plan := planOf(reference.Grid, reference.Fill, reference.MaxHold, reference.Now, seriestest.Aggregates...)
		plan.Gate = gate
		aggregator := start(plan, readings)
		for rest := readings; rest.Len() > 0; {
			n := 1 + random.IntN(min(rest.Len(), 50))
			if err := aggregator.Add(rest.Slice(0, n)); err != nil {
				t.Fatal(err)
			}
			rest = rest.Slice(n, rest.Len())
		}
		for i, got := range aggregator.Finish() {
			name := seriestest.Aggregates[i]
			if want := reference.Column(name); !slices.EqualFunc(got, want, seriestest.Close) {
				t.Fatalf("seed %d, %s, fill %s:\ngot  %v\nwant %v", seed, name, reference.Fill, got, want)
			}
		}
	}
}

func TestSummariesGiveTheSameBitsAsReadings(t *testing.T) {
	used := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 2))
		readings, reference, gate := question(random)
		name := pick(random, seriestest.Aggregates...)
		plan := planOf(reference.Grid, reference.Fill, reference.MaxHold, reference.Now, name)
		plan.Gate = gate
		plain, mixed := start(plan, readings), start(plan, readings)
		_ = plain.Add(readings)
		for _, summary := range series.Summarise(nil, readings) {
			hour := series.Range{From: series.Floor(summary.First.Time, time.Hour)}
			hour.To = hour.From + int64(time.Hour)
			if mixed.Summarisable(hour) && mixed.Accepts([]series.Summary{summary}) && random.IntN(4) > 0 {
				mixed.AddSummary(&summary)
				used++
			} else {
				_ = mixed.Add(readings.Within(hour))
			}
		}
		got, want := mixed.Finish()[0], plain.Finish()[0]
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return cmp.Compare(a, b) == 0 }) {
			t.Fatalf("seed %d, %s:\ngot  %v\nwant %v", seed, name, got, want)
		}
	}
	if used < 1000 {
		t.Errorf("only %d summaries were tried", used)
	}
}

func TestWorkedExamples(t *testing.T) {
	null := math.NaN()
	for _, example := range []struct {
		name, aggregate, fill string
		readings              []float64 // minute and value in turn
		want                  string    // for each of three hours
	}{
		{"a mean by time", "twa", "null", []float64{0, 20, 5, 23}, "22.75 23 23"},
		{"a value held from before", "twa", "null", []float64{-9000, 4, 90, 8}, "4 6 8"},
		{"a line through a gap", "twa", "linear", []float64{0, 10, 120, 30}, "10 20 30"},
		{"a meter that restarts", "increase", "null", []float64{0, 100, 10, 110, 20, 3, 30, 8}, "18 NaN NaN"},
		{"a meter that jitters", "increase", "0", []float64{0, 100, 10, 99, 70, 104}, "-1 5 0"},
		{"a step in the later window", "delta", "null", []float64{-5, 1, 30, 3, 150, 10}, "2 NaN 7"},
		{"per second of the steps", "rate", "null", []float64{0, 0, 30, 900, 150, 8100}, "0.5 NaN 1"},
		{"a tie", "majority", "previous", []float64{0, 1, 10, 0, 130, 0}, "1 0 0"},
		{"any zero", "min", "1", []float64{0, 1, 10, 0, 130, 1}, "0 1 1"},
		{"nulls do not count", "mean", "null", []float64{0, 5, 1, null, 2, 7, 70, null}, "6 NaN NaN"},
		{"a sample's deviation", "stddev", "null", []float64{0, 1, 1, 3, 2, 5, 70, 4}, "2 NaN NaN"},
		{"far from zero", "stddev", "null", []float64{0, 1e12 + 1, 1, 1e12 + 3, 2, 1e12 + 5}, "2 NaN NaN"},
		{"between two ranks", "p90", "null", []float64{0, 10, 1, 30, 2, 20}, "28 NaN NaN"},
		{"none is zero", "count", "null", []float64{59, 1, 60, 1, 180, 1}, "1 1 0"},
	} {
		var readings series.Batch
		for pair := range slices.Chunk(example.readings, 2) {
			readings.Append(minute(int(pair[0])), pair[1])
		}
		grid := series.Every(time.Hour).Grid(series.Range{From: minute(0), To: minute(180)}, time.UTC, series.Clip)
		aggregator := start(planOf(grid, example.fill, 0, series.MaxTime, example.aggregate), readings)
		_ = aggregator.Add(readings)
		if got := strings.Trim(fmt.Sprint(aggregator.Finish()[0]), "[]"); got != example.want {
			t.Errorf("%s: %s is %s, want %s", example.name, example.aggregate, got, example.want)
		}
	}
}

func TestPercentilesRefuseTooManyReadings(t *testing.T) {
	grid := series.Window{}.Grid(series.Range{From: minute(0), To: minute(60)}, time.UTC, series.Clip)
	aggregator := series.NewAggregator(planOf(grid, "null", 0, series.MaxTime, "median"), nil)
	half := series.Batch{Times: slices.Repeat([]int64{minute(1)}, series.MaxRanked/2+1), Values: make([]float64, series.MaxRanked/2+1)}
	if err := aggregator.Add(half); err != nil {
		t.Fatal(err)
	}
	if err := aggregator.Add(half); err == nil || !strings.Contains(err.Error(), "shorter window") {
		t.Errorf("got %v, want a refusal", err)
	}
}
