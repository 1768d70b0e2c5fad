package aggregate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/aggregate"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/series"
)

func show(values any) string { return strings.Trim(fmt.Sprintf("%.9g", values), "[]") }

func counting(n int, from float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = from + float64(i)
	}
	return values
}

func TestMetersWithFaults(t *testing.T) {
	var none series.Counter
	for _, example := range []struct {
		name          string
		counter       series.Counter
		readings      []float64
		hours, notice string
	}{
		{"a false zero", none, []float64{40000, 40001, 0, 40003, 40004}, "1 1 1 1", "glitches: 0 at 2025-01-01 02:00:00 UTC"},
		{"several in a row", none, []float64{40000, 40001, 0, 0, 0, 40005}, "1 1 1 1 1", "glitches"},
		{"every other reading", none, []float64{40000, 0, 40002, 0, 40004, 0, 40006}, "1 1 1 1 1 1", "glitches"},
		{"on an idle meter", none, []float64{40000, 0, 40000}, "0 0", "glitches"},
		{"as the first reading", none, []float64{0, 40001, 40002}, "0 1", "from 0 to 40001 at 2025-01-01 01:00:00 UTC"},
		{"a spike", none, []float64{40000, 40001, 16777215, 40003, 40004}, "1 1 1 1", "spikes: 16777215 at 2025-01-01 02:00:00 UTC"},
		{"two spikes", none, []float64{40000, 40001, 16777215, 40003, 16777215, 40005, 40006}, "1 1 1 1 1 1", "spikes"},
		{"a spike and a zero", none, []float64{40000, 40001, 16777215, 0, 40004, 40005}, "1 1 1 1 1", "spikes"},
		{"a zero and a spike", none, []float64{40000, 40001, 0, 16777215, 40004, 40005}, "1 1 1 1 1", "spikes"},
		{"a dip", none, []float64{5000000, 5000006, 4600000, 5000010}, "6 2 2", "glitches: 4600000"},
		{"two dips", none, []float64{5000, 5001, 46, 5003, 5004, 47, 5006}, "1 1 1 1 1 1", "glitches: 46 at 2025-01-01 02:00:00 UTC; 47"},
		{"jitter", none, []float64{100, 100.1, 100, 100.2}, "0.1 0.05 0.05", "glitches"},
		{"jitter on a new meter", none, []float64{50, 60, 59.9, 70}, "10 5 5", "glitches"},
		{"a restart", none, []float64{100, 110, 3, 8}, "10 3 5", "restarted from zero: from 110 to 3 at 2025-01-01 02:00:00 UTC"},
		{"a daily counter", none, []float64{0, 10, 25, 30, 0, 0, 0, 8, 24, 31}, "10 15 5 0 0 0 8 16 7", "restarted"},
		{"rain", none, []float64{0, 0.2, 0.4, 0, 0, 0.2, 0, 0.2, 0.6}, "0.2 0.2 0 0 0.2 0 0.2 0.4", "restarted"},
		{"a cloudburst", none, []float64{0.6, 0.8, 1, 0, 0.2, 0.4, 4}, "0.2 0.2 0 0.2 0.2 3.6", "restarted"},
		{"one drop a day", none, []float64{0.2, 0, 0.2}, "0 0.2", "restarted"},
		{"another meter", none, []float64{50000, 50010, 1200, 1210}, "10 0 10", "another meter, so these steps count nothing: from 50010 to 1200"},
		{"a zero between two meters", none, []float64{50000, 50010, 0, 1200, 1210}, "10 0 0 10", "from 0 to 1200"},
		{"a similar meter", none, []float64{50000, 50010, 46000, 46010}, "10 0 10", "another meter"},
		{"a rollover", series.Counter{Rollover: 100000}, []float64{99980, 99990, 5, 15}, "10 15 10", "rolled over"},
		{"a false zero is none", series.Counter{Rollover: 100000}, []float64{99970, 99980, 0, 99990}, "10 5 5", "glitches"},
		{"a small register", series.Counter{Rollover: 256}, []float64{100, 200, 44, 144, 244, 88}, "100 100 100 100 100", "rolled over"},
		{"a signed rollover", series.Counter{Rollover: 4294967296}, []float64{2147482000, 2147483000, -2147483296, -2147482296}, "1000 1000 1000", "rolled over"},
		{"one that is not declared", none, []float64{2147482000, 2147483000, -2147483296, -2147482296}, "1000 0 1000", "another meter"},
		{"too fast", series.Counter{MaxRate: 100}, []float64{500, 510, 46000, 46010}, "10 0 10", "maxRate, so these steps count nothing: from 510 to 46000"},
		{"a burst pipe", none, []float64{500, 510, 46000, 46010}, "10 45490 10", "counted: by 45490 at 2025-01-01 02:00:00 UTC"},
		{"no fault", none, []float64{0, 10, 25, 25, 30}, "10 15 0 5", ""},
	} {
		t.Run(example.name, func(t *testing.T) {
			s, hours := sourceOf(every(time.Hour, example.readings...)), len(example.readings)-1
			plan := planOf(time.Hour, span(0, time.Duration(hours)*time.Hour), "increase")
			plan.Counter = example.counter
			all, notices := run(t, s, plan)
			if got := show(all["a"][0]); got != example.hours {
				t.Errorf("got %s, want %s", got, example.hours)
			}
			if text := strings.Join(notices, "\n"); !strings.Contains(text, example.notice) || example.notice == "" && text != "" {
				t.Errorf("the notices are %q, want %q", text, example.notice)
			}
			for hour := range hours {
				plan.Grid = planOf(0, span(time.Duration(hour)*time.Hour, time.Duration(hour+1)*time.Hour)).Grid
				if got := column(t, s, plan)[0]; got != all["a"][0][hour] {
					t.Errorf("hour %d alone gives %v", hour, got)
				}
			}
		})
	}
}

func TestOneTickOfACoarseMeterIsNotTooFast(t *testing.T) {
	plan := planOf(0, span(0, time.Hour), "increase")
	plan.Counter.MaxRate = 100
	if got := column(t, sourceOf(every(30*time.Second, 7, 8, 8, 9, 10, 10, 60, 61)), plan); got[0] != 4 {
		t.Errorf("got %v, want 4", got)
	}
}

func TestACoarseMeterThatIsExchangedDuringAnOutage(t *testing.T) {
	var points []series.Point
	for minute := range 3 * 24 * 60 {
		value := []float64{50000, series.Null(), 1200}[minute/(24*60)] + float64(minute/60)
		points = append(points, series.Point{Time: at(time.Duration(minute) * time.Minute), Value: value})
	}
	if got := column(t, sourceOf(points), planOf(0, span(0, 3*day), "increase")); got[0] != 2*23 {
		t.Errorf("got %v, want the 23 of either day", got)
	}
}

func TestDaysOfFalseZeros(t *testing.T) {
	values := counting(10*96, 40000)
	clear(values[3*96 : 6*96])
	s := sourceOf(every(15*time.Minute, values...))
	if got := show(column(t, s, planOf(time.Hour, span(4*day, 4*day+2*time.Hour), "increase"))); got != "4 4" {
		t.Errorf("two hours amid the zeros give %s", got)
	}
}

func TestAGapIsSharedOutWithANotice(t *testing.T) {
	points := every(time.Hour, counting(5*24+1, 100)...)
	s := sourceOf(slices.Delete(points, 31, 84))
	for _, hold := range []time.Duration{series.Forever, 2 * time.Hour, 3 * day} {
		plan := planOf(day, span(0, 5*day), "increase", "delta")
		plan.Hold.Max = hold
		all, notices := run(t, s, plan)
		want := []string{`"a" has no good reading from 2025-01-02 06:00:00 UTC to 2025-01-04 12:00:00 UTC, so the windows in that time are estimates.`}
		if hold == 3*day {
			want = nil
		}
		if got := show(all["a"]); got != "24 24 24 24 24] [24 24 24 24 24" || !slices.Equal(notices, want) {
			t.Errorf("with a hold of %v: got %s, and %q", hold, got, notices)
		}
	}
}

func TestStepwiseBooksAStepAtItsLaterReading(t *testing.T) {
	plan := planOf(time.Hour, span(0, 5*time.Hour), "increase")
	plan.Stepwise = true
	if got := show(column(t, sourceOf(every(90*time.Minute, 5, 6, 8)), plan)); got != "0 1 2 NaN NaN" {
		t.Errorf("got %s", got)
	}
}

func TestEachSeriesMayHaveItsOwnGate(t *testing.T) {
	points := every(time.Hour, counting(26, 100)...)
	for i := range points {
		points[i].Time += int64(7*time.Second - time.Hour)
	}
	daytime := series.GateOf([]series.Range{span(6*time.Hour, 22*time.Hour)})
	gates := map[string]*series.Gate{"a": daytime, "b": daytime.Not(span(-day, 2*day))}
	var got []string
	err := aggregate.Source(t.Context(), sourceOf(points, points, points), planOf(day, span(0, day), "increase", "duration", "starts"),
		func(labels series.Labels) *series.Gate { return gates[labels["name"]] },
		func(_ series.Labels, columns [][]float64) error {
			got = append(got, show(slices.Concat(columns...)))
			return nil
		})
	if want := []string{"16 57600 1", "8 28800 1", "24 86400 0"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestSeriesWithoutReadingsInTheRange(t *testing.T) {
	across, ended := every(4*day, 0, 96), every(time.Hour, 3, 5)
	later := []series.Point{{Time: at(9 * day), Value: 1}}
	all, _ := run(t, sourceOf(across, ended, later, nil), planOf(0, span(day, 2*day), "increase", "twa", "count"))
	if got, want := fmt.Sprint(all), "map[a:[[24] [0] [0]] b:[[NaN] [5] [0]] c:[[NaN] [NaN] [0]] d:[[NaN] [NaN] [0]]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLittleIsReadAroundTheRange(t *testing.T) {
	const n = 60 * 24 * 12
	busy, idle := every(5*time.Minute, counting(n, 100)...), every(5*time.Minute, slices.Repeat([]float64{7}, n)...)
	s := sourceOf(busy, idle, busy[:100], busy[:2000], busy[:4000])
	all, _ := run(t, s, planOf(0, span(30*day, 30*day+time.Hour), "increase"))
	if all["a"][0][0] != 12 || all["b"][0][0] != 0 || s.readings > n/10 || s.reads > 7 {
		t.Errorf("got %v from %d readings in %d reads", all, s.readings, s.reads)
	}
}

func TestSummariesServeAllDaysButThoseOfAFault(t *testing.T) {
	const perDay = 24 * 60
	for name, example := range map[string]struct{ fault, summaries, reads int }{
		"at noon":                      {3*perDay + perDay/2, 9, 1},
		"just before midnight":         {3*perDay - 2, 8, 1},
		"at midnight, in a second try": {3 * perDay, 9 + 8, 2},
	} {
		values := counting(10*perDay, 40000)
		values[example.fault] = 0
		s := sourceOf(every(time.Minute, values...))
		s.packed = true
		plan := planOf(0, span(0, 10*day), "increase")
		plan.Gate = series.GateOf([]series.Range{span(time.Hour, 9*day+time.Hour)})
		if got := column(t, s, plan)[0]; got != 9*perDay || s.summaries != example.summaries || s.reads != example.reads {
			t.Errorf("%s: got %v from %d summaries in %d reads", name, got, s.summaries, s.reads)
		}
	}
}

func TestALargeRiseInASummaryGetsItsNotice(t *testing.T) {
	s := sourceOf(every(time.Minute, append(counting(1000, 100), counting(440, 90000)...)...))
	plan := planOf(0, span(0, day), "increase")
	_, want := run(t, s, plan)
	s.packed = true
	if _, got := run(t, s, plan); s.summaries != 1 || len(got) != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q from %d summaries, want %q", got, s.summaries, want)
	}
}

func TestMemoryIsReservedAndGivenBack(t *testing.T) {
	s := sourceOf(every(time.Second, make([]float64, 200_000)...))
	ctx, account := budget.New(1<<20, 0, 0).Open(t.Context())
	defer account.Close()
	for _, example := range []struct {
		aggregate string
		window    time.Duration
		refused   bool
	}{{"median", 0, true}, {"median", time.Hour, false}, {"mean", time.Second, true}, {"mean", 3 * time.Second, false}, {"mean", 3 * time.Second, false}} {
		err := aggregate.Source(ctx, s, planOf(example.window, span(0, 3*day), example.aggregate), nil, func(series.Labels, [][]float64) error { return nil })
		if example.refused != (err != nil) || err != nil && !strings.Contains(err.Error(), "memory") {
			t.Errorf("%v gave %v", example, err)
		}
	}
}
