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

	"zerorow/pkg/internal/calendar"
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

func gridOf(size string, span series.Range, zone *time.Location, edges calendar.Edges) series.Grid {
	windows := calendar.Windows{Zone: zone, Edges: edges}
	windows.Size, _ = calendar.ParseSize(size) // none for "range"
	return windows.Grid(span)
}

// question draws a series, its windows and a while condition.
func question(random *rand.Rand) (series.Batch, seriestest.Reference, *series.Gate) {
	readings := walk(random)
	size := pick(random, "range", "25m", "1h", "6h", "1d")
	from := pick(random, 0, 24*60, random.IntN(2000))
	span := series.Range{From: minute(from), To: minute(from + 1 + random.IntN(3500))}
	zone := must(time.LoadLocation(pick(random, "UTC", "Europe/Berlin", "Asia/Kathmandu")))
	reference := seriestest.Reference{
		Readings: pointsOf(readings), Grid: gridOf(size, span, zone, pick(random, calendar.Clip, calendar.Whole, calendar.Drop)),
		Fill: pick(random, seriestest.Fills...), MaxHold: pick(random, 0, 0, 10*time.Minute, 3*time.Hour),
		Now: minute(pick(random, 100_000, 100_000, random.IntN(4000))), Stepwise: random.IntN(4) == 0,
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
		names := seriestest.Aggregates
		if seed%2 == 0 { // an aggregate alone may take a shorter way
			names = []string{pick(random, names...), "mean"}
		}
		plan := planOf(reference.Grid, reference.Fill, reference.MaxHold, reference.Now, names...)
		plan.Gate, plan.Stepwise = gate, reference.Stepwise
		aggregator := series.NewAggregator(plan)
		for rest := readings; rest.Len() > 0; {
			n := 1 + random.IntN(min(rest.Len(), 50))
			if err := aggregator.Add(rest.Slice(0, n)); err != nil {
				t.Fatal(err)
			}
			rest = rest.Slice(n, rest.Len())
		}
		for i, got := range aggregator.Finish() {
			name := names[i]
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
		plan.Gate, plan.Stepwise = gate, reference.Stepwise
		plain, mixed := series.NewAggregator(plan), series.NewAggregator(plan)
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
		if len(mixed.Missed()) > 0 {
			continue // package aggregate tests the second try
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
		{"a meter that jitters", "increase", "0", []float64{0, 100, 10, 99, 80, 104}, "3 1 0"},
		{"a reading on the boundary", "increase", "null", []float64{0, 1000, 60, 1500, 120, 1800, 180, 1900}, "500 300 100"},
		{"steps split over time", "delta", "null", []float64{-30, 1, 30, 3, 150, -5}, "-1 -4 -2"},
		{"per second of the steps", "rate", "null", []float64{0, 0, 30, 900, 150, 8100}, "0.75 1 1"},
		{"kWh from kW", "integral", "null", []float64{30, 4, 90, 8}, "2 6 8"},
		{"nothing held", "duration", "none", []float64{90, 8}, "0 1800 3600"},
		{"the first of equals", "timeOfMax", "previous", []float64{0, 1, 1, 5, 2, 5}, "1.74320646e+12 NaN NaN"},
		{"around north", "direction", "null", []float64{0, 355, 1, 5, 2, 15, 60, 350, 61, 10, 120, 90, 121, 270}, "5 0 NaN"},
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
		grid := gridOf("1h", series.Range{From: minute(0), To: minute(180)}, time.UTC, calendar.Clip)
		aggregator := series.NewAggregator(planOf(grid, example.fill, 0, series.MaxTime, example.aggregate))
		_ = aggregator.Add(readings)
		if got := strings.Trim(fmt.Sprint(aggregator.Finish()[0]), "[]"); got != example.want {
			t.Errorf("%s: %s is %s, want %s", example.name, example.aggregate, got, example.want)
		}
	}
}

func TestUnits(t *testing.T) {
	for _, example := range [][3]string{
		{"mean", "kwatt", "kwatt"}, {"increase", "kwatth", "kwatth"}, {"count", "kwatt", ""},
		{"integral", "kwatt", "kwatth"}, {"integral", "m³/h", "m³"}, {"integral", "celsius", ""},
		{"duration", "celsius", "s"}, {"timeOfMax", "kwatt", "dateTimeAsIso"},
	} {
		if got := must(series.ParseAggregate(example[0])).Unit(example[1]); got != example[2] {
			t.Errorf("%q gives %q", example, got)
		}
	}
}

func BenchmarkAggregator(b *testing.B) {
	for _, work := range []struct {
		aggregate, window string
		spacing           time.Duration
	}{{"mean", "50m", 30 * time.Second}, {"mean", "1d", time.Hour}, {"twa", "50m", 30 * time.Second}, {"increase", "1d", 30 * time.Second}} {
		b.Run(fmt.Sprintf("%s of %s in %s", work.aggregate, work.spacing, work.window), func(b *testing.B) {
			var readings series.Batch
			for i := range 100_000 {
				readings.Append(origin+int64(i)*int64(work.spacing), float64(i))
			}
			grid := gridOf(work.window, series.Range{From: origin, To: readings.Times[readings.Len()-1]}, time.UTC, calendar.Clip)
			plan := planOf(grid, "null", 0, series.MaxTime, work.aggregate)
			for b.Loop() {
				aggregator := series.NewAggregator(plan)
				_ = aggregator.Add(readings)
				aggregator.Finish()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*readings.Len()), "ns/reading")
		})
	}
}
