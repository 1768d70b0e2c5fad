package calendar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

func instant(text string) int64 {
	t, ok := ParseISO(text)
	if !ok {
		panic("not a time: " + text)
	}
	return series.Time(t)
}

func windows(t *testing.T, size, zone string, edges Edges) Windows {
	t.Helper()
	parsed, ok := ParseSize(size)
	location, err := time.LoadLocation(zone)
	if !ok || err != nil {
		t.Fatal(size, zone, err)
	}
	return Windows{Size: parsed, Zone: location, Edges: edges}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestWindowsFollowTheClockAndCalendar(t *testing.T) {
	for _, example := range []struct{ size, zone, from, to, want string }{
		{"1d", "Europe/Berlin", "2025-03-29T12:00:00Z", "2025-03-31T00:00:00Z", "03-29T00:00+01 03-30T00:00+01 03-31T00:00+02"},
		{"1h", "Europe/Berlin", "2025-10-25T23:30:00Z", "2025-10-26T02:30:00Z", "10-26T01:00+02 10-26T02:00+02 10-26T02:00+01 10-26T03:00+01"},
		{"6h", "Europe/Berlin", "2025-10-25T22:00:00Z", "2025-10-26T12:00:00Z", "10-26T00:00+02 10-26T06:00+01 10-26T12:00+01"},
		{"2h", "Europe/Berlin", "2025-10-25T23:00:00Z", "2025-10-26T04:00:00Z", "10-26T00:00+02 10-26T02:00+02 10-26T04:00+01"},
		{"2h", "Europe/Berlin", "2025-03-29T23:00:00Z", "2025-03-30T03:00:00Z", "03-30T00:00+01 03-30T03:00+02 03-30T04:00+02"},
		{"1h", "Asia/Kathmandu", "2025-01-01T00:00:00Z", "2025-01-01T01:00:00Z", "01-01T05:00+05 01-01T06:00+05"},
		{"1d", "America/Sao_Paulo", "2018-11-03T12:00:00Z", "2018-11-05T12:00:00Z", "11-03T00:00-03 11-04T01:00-02 11-05T00:00-02"},
		{"1d", "Pacific/Apia", "2011-12-29T12:00:00Z", "2011-12-31T12:00:00Z", "12-29T00:00-10 12-31T00:00+14 01-01T00:00+14"},
		{"1w", "UTC", "2025-01-01T00:00:00Z", "2025-01-14T00:00:00Z", "12-30T00:00Z 01-06T00:00Z 01-13T00:00Z"},
		{"1M", "Asia/Tokyo", "2024-01-31T15:00:00Z", "2024-03-02T00:00:00Z", "02-01T00:00+09 03-01T00:00+09"},
		{"3mo", "UTC", "2025-02-01T00:00:00Z", "2025-08-01T00:00:00Z", "01-01T00:00Z 04-01T00:00Z 07-01T00:00Z"},
		{"1y", "UTC", "1969-06-01T00:00:00Z", "1970-06-01T00:00:00Z", "01-01T00:00Z 01-01T00:00Z"},
	} {
		w := windows(t, example.size, example.zone, Clip)
		grid := w.Grid(series.Range{From: instant(example.from), To: instant(example.to)})
		var starts []string
		for _, start := range grid.Starts {
			starts = append(starts, time.Unix(0, start).In(w.Zone).Format("01-02T15:04Z07"))
		}
		if got := strings.Join(starts, " "); got != example.want {
			t.Errorf("%s in %s:\ngot  %s\nwant %s", example.size, example.zone, got, example.want)
		}
	}
}

// A panel that is moved or zoomed must not see its windows shift.
func TestWindowsDoNotDependOnTheRange(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 3))
		zone := pick(random, "Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "Asia/Kathmandu")
		window := windows(t, pick(random, "7m", "50m", "1h", "90m", "150m", "5h", "1d", "3d", "1w", "1mo"), zone, Whole)
		first := instant(pick(random, "2025-03-07T00:00:00Z", "2025-03-28T00:00:00Z", "2025-04-03T00:00:00Z", "2025-10-24T00:00:00Z", "2040-12-28T00:00:00Z"))
		wide := series.Range{From: first, To: first + int64(12*24*time.Hour)}
		narrow := series.Range{From: first + random.Int64N(int64(4*24*time.Hour)), To: wide.To}
		all, some := window.Grid(wide).Starts, window.Grid(narrow).Starts
		if !slices.IsSorted(all) || len(slices.Compact(slices.Clone(all))) != len(all) || some[0] > narrow.From || !slices.Equal(all[len(all)-len(some):], some) {
			t.Fatalf("seed %d: %v does not end in %v", seed, all, some)
		}
	}
}

func TestEdges(t *testing.T) {
	minute := func(n int64) int64 { return n * int64(time.Minute) }
	span := series.Range{From: minute(30), To: minute(150)}
	for edges, want := range map[Edges]series.Grid{
		Clip:  {Starts: []int64{minute(0), minute(60), minute(120)}, Range: span},
		Whole: {Starts: []int64{minute(0), minute(60), minute(120)}, Range: series.Range{From: minute(0), To: minute(180)}},
		Drop:  {Starts: []int64{minute(60)}, Range: series.Range{From: minute(60), To: minute(120)}},
	} {
		if got := windows(t, "1h", "UTC", edges).Grid(span); !slices.Equal(got.Starts, want.Starts) || got.Range != want.Range {
			t.Errorf("%s: got %v, want %v", edges, got, want)
		}
	}
}

func TestWindowsOverAllTime(t *testing.T) {
	for _, size := range []string{"1y", "30d", "100y"} {
		starts := windows(t, size, "America/New_York", Whole).Grid(series.Always).Starts
		if len(starts) < 6 || !slices.IsSorted(starts) || starts[0] == starts[1] {
			t.Errorf("%s: %d windows, starting %v", size, len(starts), starts[:2])
		}
	}
}

func TestParseSizeRefuses(t *testing.T) {
	for _, text := range []string{"", "0s", "0d", "-1h", "5", "1 day", "1.5mo", "1us", "999y"} {
		if _, ok := ParseSize(text); ok {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestTimetablesAgreeWithTheClock(t *testing.T) {
	timetable, err := ParseTimetable([]string{"22:00-02:30", "12-13"}, []string{"Fri - sun"}, []string{"oct-mar"})
	if err != nil {
		t.Fatal(err)
	}
	zone := windows(t, "1d", "Europe/Vienna", Clip).Zone
	year := series.Range{From: instant("2025-01-01T01:00"), To: instant("2026-01-01")}
	spans := timetable.Spans(year, zone)
	if len(spans) > timetable.MostSpans(year) {
		t.Errorf("%d spans, and at most %d were promised", len(spans), timetable.MostSpans(year))
	}
	gate := series.GateOf(spans)
	for at := year.From; at < year.To; at += int64(10 * time.Minute) {
		wall := time.Unix(0, at).In(zone)
		clock := wall.Format("15:04")
		want := (clock >= "22:00" || clock < "02:30" || wall.Hour() == 12) && Weekday(wall) >= 5 && (wall.Month() >= 10 || wall.Month() <= 3)
		if gate.Passes(at) != want {
			t.Fatalf("at %s: want %t", wall, want)
		}
	}
}
