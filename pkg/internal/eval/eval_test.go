package eval

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/series/seriestest"
)

// The behaviour that every source shares is in the conformance suite, in package plugin.

var start = time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC)

func hour(n int) int64 { return start.Add(time.Duration(n) * time.Hour).UnixNano() }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ask parses a query for some hours, an hour before now.
func ask(text string, from, to int, limits query.Limits) *query.Query {
	return must(query.Parse(query.Request{
		JSON: []byte(text), From: time.Unix(0, hour(from)), To: time.Unix(0, hour(to)), Now: time.Unix(0, hour(to+1)), Interval: time.Hour, Limits: limits,
	}))
}

var roomy = query.Limits{MaxRows: 1_000_000, MaxSeries: 2000}

func inputOf(name string, points ...series.Point) *Input {
	var memory series.Memory
	memory.Add(series.Labels{series.DatapointLabel: name}, points)
	return &Input{Source: &memory, Name: name}
}

// unlisted shows its series only as they are read, as a table may.
type unlisted struct{ series.Source }

func (unlisted) Known(context.Context) ([]series.Labels, error) { return nil, nil }

func TestAutomaticWindowsGrowUntilEverySeriesFits(t *testing.T) {
	var memory series.Memory
	for i := range 150 {
		memory.Add(series.Labels{"id": fmt.Sprint(i)}, []series.Point{{Time: hour(0), Value: 1}})
	}
	for _, source := range []series.Source{&memory, unlisted{&memory}} {
		ctx, collector := report.Start(t.Context())
		result := must(Series(ctx, ask(`{"aggregate": "mean"}`, 0, 100, query.Limits{MaxRows: 10_000, MaxSeries: 200}), nil, []*Input{{Source: source}}))
		if said := collector.Report(); len(result.Lines) != 150 || result.Lines[149].Points.Len() != 50 || len(said.Warnings) > 0 || !strings.Contains(said.Notes[0], "2h") {
			t.Errorf("%T: %d series, and %v", source, len(result.Lines), said)
		}
	}
}

func TestAMovingAggregateEqualsAPlainOne(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		values, span := map[int]float64{}, 1+random.IntN(30)
		var points []series.Point
		for i := range 100 {
			if random.IntN(3) > 0 {
				values[i] = math.Pow(10, float64(random.IntN(2)*random.IntN(18))) * random.NormFloat64()
				points = append(points, series.Point{Time: hour(i), Value: values[i]})
			}
		}
		text := fmt.Sprintf(`{"aggregate": "sum", "window": "1h", "then": {"aggregate": ["max", "sum"], "moving": "%dh"}}`, span)
		lines := must(Series(t.Context(), ask(text, 40, 100, roomy), nil, []*Input{inputOf("a", points...)})).Lines
		for i := 40; i < 100; i++ {
			highest, sum := series.Null(), series.Null()
			for j := i - span + 1; j <= i; j++ {
				if value, has := values[j]; has && series.IsNull(sum) {
					highest, sum = value, value
				} else if has {
					highest, sum = max(highest, value), sum+value
				}
			}
			if got := lines[0].Points.At(i - 40); got.Time != hour(i) || !seriestest.Close(got.Value, highest) || !seriestest.Close(lines[1].Points.Values[i-40], sum) {
				t.Fatalf("seed %d, hour %d: got %v and %v, want %v and %v", seed, i, got, lines[1].Points.Values[i-40], highest, sum)
			}
		}
	}
}

func compute(name, text string, bindings ...Binding) *Input {
	shapes := formula.Values{}
	for _, b := range bindings {
		if shapes[b.Name] = 1.0; b.List {
			shapes[b.Name] = []float64{1}
		}
	}
	in := &Input{Name: name}
	in.Compute(Formula{series.Labels{series.DatapointLabel: name}, must(formula.Compile(text, shapes)), bindings}, 0, series.MaxTime)
	return in
}

// The inputs have more readings than one slice takes, at rates that change.
func TestAFormulaEqualsAPlainOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const watchdog = 40 * time.Minute
	var inputs []*Input
	at := map[int64]map[int]float64{}
	for i := range 5 {
		var points []series.Point
		for t, n := hour(0), 0; n < maxSliceShare*3/2; n++ {
			t += int64(1+random.IntN(1+n/5000*10)) * int64(time.Minute)
			points = append(points, series.Point{Time: t, Value: float64(random.IntN(100))})
			if at[t] == nil {
				at[t] = map[int]float64{}
			}
			at[t][i] = points[n].Value
		}
		inputs = append(inputs, inputOf(fmt.Sprint(i), points...))
		inputs[i].Watchdog = watchdog
	}
	inner := compute("inner", "max(m) - min(m) + median(m)", Binding{"m", true, inputs[:3]})
	outer := compute("outer", "sum(m) * x", Binding{"m", true, []*Input{inner, inputs[2], inputs[3]}}, Binding{"x", false, inputs[4:]})

	var want []series.Point
	var held [5]series.Point
	for _, now := range slices.Sorted(maps.Keys(at)) {
		for i, value := range at[now] {
			held[i] = series.Point{Time: now, Value: value}
		}
		if !slices.ContainsFunc(held[:], func(p series.Point) bool { return now-p.Time >= int64(watchdog) }) {
			m := slices.Sorted(slices.Values([]float64{held[0].Value, held[1].Value, held[2].Value}))
			want = append(want, series.Point{Time: now, Value: (m[2] - m[0] + m[1] + held[2].Value + held[3].Value) * held[4].Value})
		}
	}
	var got series.Batch
	if err := outer.Read(t.Context(), series.Always, func(series.Labels) (series.Reader, error) { return series.Reader{Sink: &got}, nil }); err != nil || got.Len() != len(want) {
		t.Fatalf("%d values, want %d: %v", got.Len(), len(want), err)
	}
	for i, p := range want {
		if got.At(i) != p {
			t.Fatalf("value %d is %v, want %v", i, got.At(i), p)
		}
	}
	if last := must(outer.Last(t.Context(), series.Always)); len(last) != 1 || last[0].Point != want[len(want)-1] {
		t.Errorf("the last is %v, want %v", last, want[len(want)-1])
	}
}

func TestWhichFormulasApplyToEachInput(t *testing.T) {
	a, b := inputOf("a"), inputOf("b")
	for text, want := range map[string]string{
		"a - 2 * sum(m)": "[-1 -2]", "-(a + mean(m)) / len(m)": "[-0.75 -0.25]", "let x = a + a; x * abs(-2) + 1": "[4 0]",
		"a / 1000 + 48211.7": "[0.001 0]",
		"a * a":              "[]", "1 / a": "[]", "max(m)": "[]", "median(m)": "[]", "a > 0 ? a : 0": "[]", "abs(a)": "[]", "a % 2": "[]", "a ^ 2": "[]",
	} {
		var weights []float64
		for _, term := range compute("f", text, Binding{"a", false, []*Input{a}}, Binding{"m", true, []*Input{a, b}}).formula.terms {
			weights = append(weights, term.weight)
		}
		if got := fmt.Sprint(weights); got != want {
			t.Errorf("%s: the weights are %s, want %s", text, got, want)
		}
	}
}

func TestAReadingFromTheFutureIsNotTheLatest(t *testing.T) {
	points := []series.Point{{Time: hour(0), Value: 1}, {Time: hour(2) + int64(time.Minute), Value: 2}, {Time: hour(7), Value: 3}}
	plain, quick := inputOf("a", points...), inputOf("b", points...)
	quick.Newest = func(ctx context.Context, _ series.Range) ([]series.Latest, error) {
		return quick.Last(ctx, series.Always)
	}
	result := must(Latest(t.Context(), ask(`{"queryType": "latest", "show": ["value", "age"], "format": "table"}`, 0, 1, roomy), []*Input{plain, quick}))
	if got := fmt.Sprint(result.Columns[2].Values, result.Columns[3].Values); got != "[2 2] [0 0]" {
		t.Errorf("got the values and ages %s", got)
	}
}

func TestCarryFillsANullAtTheStart(t *testing.T) {
	in := inputOf("a", series.Point{Time: hour(0), Value: 5}, series.Point{Time: hour(1), Value: series.Null()}, series.Point{Time: hour(2), Value: 7})
	if got := must(Series(t.Context(), ask(`{"carry": true}`, 1, 2, roomy), nil, []*Input{in})).Lines[0].Points.Values; !slices.Equal(got, []float64{5, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestALegendKnowsZoneAndType(t *testing.T) {
	l := (&Input{Name: "a", Zone: "campus/a", Type: "power"}).line(series.Labels{"room": "lab"}, series.Batch{})
	if got := l.Legend("{{zone}} {{ type }} {{room}}") + "|" + l.Legend("{{floor}}"); got != "campus/a power lab|a" {
		t.Errorf("got %q", got)
	}
}

func TestReadingsThatWereCutSaySoAfterAShiftHasDroppedSome(t *testing.T) {
	leapDay := -366 * 24 // in hours from start
	var points []series.Point
	for i := range 5000 { // more than a batch
		points = append(points, series.Point{Time: hour(leapDay-24) + int64(i)*int64(time.Minute), Value: 1})
	}
	ctx, collector := report.Start(t.Context())
	lines := must(Series(ctx, ask(`{"shift": "1y"}`, -24, 100, query.Limits{MaxRows: 3000, MaxSeries: 1}), nil, []*Input{inputOf("a", points...)})).Lines
	if said := collector.Report().Warnings; len(said) != 1 || !strings.Contains(said[0], "maxRows") {
		t.Errorf("%d points, and the warnings %q", lines[0].Points.Len(), said)
	}
}

func TestAnUnknownNameNeverMakesATotalSmaller(t *testing.T) {
	inputs := []*Input{inputOf("a", series.Point{Time: hour(0), Value: 1}), MissingInput("b")}
	q := ask(`{"aggregate": "sum", "window": "range", "combine": "sum"}`, 0, 1, roomy)
	ctx, collector := report.Start(t.Context())
	if total := must(Series(ctx, q, nil, inputs)).Lines[0].Points.Values[0]; !series.IsNull(total) || !strings.Contains(fmt.Sprint(collector.Report().Warnings), `"b"`) {
		t.Errorf("a panel got %v, and %q", total, collector.Report().Warnings)
	}
	q.Alert = true
	if _, err := Series(ctx, q, nil, inputs); err == nil || !strings.Contains(err.Error(), `no datapoint "b"`) {
		t.Errorf("an alert got %v", err)
	}
}

func TestPeriodsJudgeAMeterAmongOthersAsOneAlone(t *testing.T) {
	var points []series.Point
	for i, value := range []float64{500, 501, 502, 0, 504, 505, 506, 507, 9e6, 509, 510} {
		points = append(points, series.Point{Time: hour(i) + int64(30*time.Minute), Value: value})
	}
	alone := inputOf("a", points...)
	for _, in := range []*Input{alone, {Source: alone.Source}} {
		columns := must(Series(t.Context(), ask(`{"format": "periods", "aggregate": "increase", "while": {"hours": "2-10"}}`, 4, 8, roomy), nil, []*Input{in})).Columns
		if got := fmt.Sprint(columns[len(columns)-1].Values); got != "[4]" {
			t.Errorf("named %q, it counted %s, want 4", in.Name, got)
		}
	}
}
