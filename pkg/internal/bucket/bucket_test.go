package bucket

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/series"
)

func at(t *testing.T, text string) int64 {
	t.Helper()
	parsed, err := time.Parse("2006-01-02T15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return series.Time(parsed)
}

func plan(every, zone, origin, encoding string, r series.Range) (string, error) {
	scheme, err := calendar.ParseScheme(every, zone, origin)
	if err != nil {
		return "", err
	}
	e, err := ParseEncoding(encoding)
	if err != nil {
		return "", err
	}
	buckets, err := Plan(scheme, r, 100, e)
	keys := make([]string, len(buckets))
	for i, b := range buckets {
		keys[i] = fmt.Sprint(b.Key[0])
		if start, ok := b.Key[0].(time.Time); ok {
			keys[i] = start.Format(time.RFC3339)
		}
	}
	return strings.Join(keys, " "), err
}

func TestPlanSpellsKeys(t *testing.T) {
	for _, c := range []struct{ every, zone, origin, encoding, from, to, want string }{
		{"1mo", "", "", "yyyyMM", "2025-01-31T23:30", "2025-03-01T00:00", "202501 202502"},
		{"1mo", "Asia/Tokyo", "", "yyyy-MM", "2025-01-31T23:30", "2025-02-01T00:00", "2025-02"},
		{"1M", "Europe/Vienna", "", "ms", "2013-09-10T00:00", "2013-09-11T00:00", "1377986400000"},
		{"1mo", "", "", "index", "1969-12-10T00:00", "1970-02-11T00:00", "-1 0 1"},
		{"3mo", "", "", "yyyy-'Q'Q", "2024-12-10T00:00", "2025-04-11T00:00", "2024-Q4 2025-Q1 2025-Q2"},
		{"1y", "", "2000-04-01", "yyyy", "2025-03-10T00:00", "2025-04-11T00:00", "2024 2025"},
		{"1d", "Europe/Paris", "", "YYYY-MM-DD", "2025-07-01T00:00", "2025-07-02T00:00", "2025-07-01 2025-07-02"},
		{"1d", "", "", "d/MMM/yy", "2025-01-31T00:00", "2025-02-02T00:00", "31/Jan/25 1/Feb/25"},
		{"1d", "", "", "yyyyMM", "2025-01-29T00:00", "2025-02-03T00:00", "202501 202502"},
		{"1d", "", "", "yyyyDDD", "2024-12-31T00:00", "2025-01-02T00:00", "2024366 2025001"},
		{"7d", "", "", "s", "1970-01-07T00:00", "1970-01-09T00:00", "0 604800"},
		{"1w", "", "1970-01-04", "native", "2025-01-04T00:00", "2025-01-06T00:00", "2024-12-29T00:00:00Z 2025-01-05T00:00:00Z"},
		{"7d", "", "", "YYYY-'W'ww", "2024-12-29T00:00", "2025-01-07T00:00", "2024-W52 2025-W01 2025-W02"},
		{"7d", "", "", "yyyyww", "2024-12-29T00:00", "2025-01-03T00:00", "202452 202401 202501"},
		{"1h", "Europe/Berlin", "", "HH", "2025-10-25T23:00", "2025-10-26T03:00", "01 02 03"},
		{"1h", "Europe/Berlin", "", "native", "2025-10-26T00:00", "2025-10-26T02:00", "2025-10-26T02:00:00+02:00 2025-10-26T02:00:00+01:00"},
		{"30m", "Europe/Berlin", "", "HHmm", "2025-10-26T00:00", "2025-10-26T02:30", "0200 0230 0200 0230 0300"},
		{"2h", "Europe/Berlin", "", "HH", "2025-03-29T23:00", "2025-03-30T03:00", "00 02 04"},
		{"1h", "Asia/Kathmandu", "", "native", "2025-01-01T00:00", "2025-01-01T00:10", "2025-01-01T05:00:00+05:45"},
		{"1d", "America/Sao_Paulo", "", "native", "2017-10-15T12:00", "2017-10-15T13:00", "2017-10-15T01:00:00-02:00"},
		{"1d", "America/Havana", "", "native", "2023-11-05T04:00", "2023-11-05T13:00", "2023-11-05T00:00:00-04:00"},
		{"1d", "Pacific/Apia", "", "dd", "2011-12-30T00:00", "2011-12-30T20:00", "29 31"},
		{"1d", "", "", "dd", "2025-01-02T00:00", "2025-01-01T00:00", ""},
	} {
		got, err := plan(c.every, c.zone, c.origin, c.encoding, series.Range{From: at(t, c.from), To: at(t, c.to)})
		if err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestPlanRefuses(t *testing.T) {
	for _, c := range []struct{ every, zone, origin, encoding, want string }{
		{"1s", "", "", "s", "narrow the time range"},
		{"", "", "", "s", "not a bucket size"},
		{"7", "", "", "s", "not a bucket size"},
		{"1.5mo", "", "", "s", "not a bucket size"},
		{"0d", "", "", "s", "not a bucket size"},
		{"1d", "Paris", "", "s", "unknown timezone"},
		{"1d", "", "Sunday", "s", "not a date"},
		{"1mo", "", "2020-01-15", "s", "first of a month"},
		{"1d", "", "", "+us", "cannot name a bucket"},
		{"1d", "", "", "millis", "unknown encoding"},
		{"1d", "", "", "yyyy-mm-dd", "the month is MM"},
		{"1d", "", "", "yyyyMMddHHMM", "twice"},
		{"1d", "", "", "2006-01", "no part of a date"},
	} {
		if _, err := plan(c.every, c.zone, c.origin, c.encoding, series.Always); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestPeriodsTileTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []string{"10m", "1h", "90m", "6h", "1d", "7d", "1mo", "1y"}
	zones := []string{"", "Europe/Berlin", "America/Havana", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu"}
	for range 2000 {
		s, err := calendar.ParseScheme(sizes[random.IntN(len(sizes))], zones[random.IntN(len(zones))], "")
		if err != nil {
			t.Fatal(err)
		}
		around := time.Unix(random.Int64N(6e9)-2e9, 0).In(s.Zone())
		if _, change := around.ZoneBounds(); !change.IsZero() {
			around = change
		}
		first := s.At(around.UnixNano())
		reach := 3 * (first.To - first.From)
		r := series.Range{From: first.From - random.Int64N(reach), To: first.To + random.Int64N(reach)}
		forward, backward := slices.Collect(s.Forward(r)), slices.Collect(s.Backward(r))
		slices.Reverse(backward)
		if !slices.Equal(forward, backward) || !forward[0].Contains(r.From) || !forward[len(forward)-1].Contains(r.To-1) {
			t.Fatalf("%s in %s around %s:\n%v\n%v", s, s.Zone(), around, forward, backward)
		}
		for i, p := range forward {
			if s.At(p.From+random.Int64N(p.To-p.From)) != p || i > 0 && forward[i-1].To != p.From {
				t.Fatalf("%s in %s: %v is not one period after the last", s, s.Zone(), p)
			}
		}
		if miss := s.Count(r) - int64(len(forward)); miss < -2 || miss > 2 || miss != 0 && s.Zone() == time.UTC {
			t.Fatalf("%s in %s around %s: counted %d of %d", s, s.Zone(), around, s.Count(r), len(forward))
		}
	}
}

func TestDateKeysAgreeWithSchemes(t *testing.T) {
	for _, instant := range []int64{series.MinTime, -1, 0, at(t, "2024-02-29T23:59"), series.MaxTime - 1} {
		if KeyRange(MonthKey(instant)) != calendar.Monthly.At(instant).Range || KeyRange(DayKey(instant)) != calendar.Daily.At(instant).Range {
			t.Errorf("keys %d and %d do not stand for the periods of %d", MonthKey(instant), DayKey(instant), instant)
		}
	}
	if got := DayKey(at(t, "2025-01-31T23:30")); got != 20250131 {
		t.Errorf("got day %d", got)
	}
}

func TestPatternsReadWhatTheySpell(t *testing.T) {
	wall := time.Date(2025, 2, 3, 4, 5, 6, 789e6, time.UTC)
	for text, want := range map[string]time.Time{
		"yyyy-MM-dd'T'HH:mm:ss.SSSZ": wall,
		"d.M.yy H:m:s":               wall.Truncate(time.Second),
		"yyyyDDDHH":                  wall.Truncate(time.Hour),
		"dd MMM yyyy":                wall.Truncate(24 * time.Hour),
	} {
		pattern, err := ParsePattern(text)
		var parts Parts
		if err != nil || !pattern.Scan(pattern.Format(wall), &parts) || !parts.Wall().Equal(want) {
			t.Errorf("%s: got %v, %v", text, parts.Wall(), err)
		}
		if pattern.Scan(pattern.Format(wall)+"x", &parts) || pattern.Scan("", &parts) {
			t.Errorf("%s reads text that it does not spell", text)
		}
	}
}
