package ingest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"zerorow/pkg/internal/series"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// spelling is one way to save a table of readings.
type spelling struct {
	layouts   []string // of the time columns
	order     string   // that settles them
	zone      *time.Location
	locale    language.Tag
	decimal   string // that settles the locale's numbers
	decimals  int
	delimiter rune
	titles    string
	crlf      bool
	utf16     bool
	reversed  bool
}

func randomSpelling(t *testing.T, random *rand.Rand) spelling {
	s := pick(random,
		spelling{layouts: []string{time.RFC3339}}, spelling{layouts: []string{time.DateTime}},
		spelling{layouts: []string{time.DateOnly, "15:04"}}, spelling{layouts: []string{"20060102T150405"}},
		spelling{layouts: []string{"Jan 2, 2006 3:04 PM"}}, spelling{layouts: []string{"02-Jan-06", "15:04:05.000"}},
		spelling{layouts: []string{"02.01.2006 15:04"}, order: "dmy"}, spelling{layouts: []string{"2/1/2006", "15:04"}, order: "dmy"},
		spelling{layouts: []string{"02-01-06 15:04"}, order: "dmy"}, spelling{layouts: []string{"02/01/06 15:04"}, order: "dmy"},
		spelling{layouts: []string{"1/2/2006 3:04:05 PM"}, order: "mdy"}, spelling{layouts: []string{"01/02/06", "03:04 pm"}, order: "mdy"},
		spelling{layouts: []string{"06/01/02 15:04"}, order: "ymd"}, spelling{layouts: []string{"06-01-02 15:04"}, order: "ymd"})
	var err error
	if s.zone, err = time.LoadLocation(pick(random, "UTC", "Europe/Vienna", "America/New_York", "Australia/Lord_Howe")); err != nil {
		t.Fatal(err)
	}
	s.locale, s.decimal = language.MustParse(pick(random, "en", "de-CH", "en-IN")), "point"
	if random.IntN(2) == 0 {
		s.locale, s.decimal = language.MustParse(pick(random, "de", "fr")), "comma"
	}
	s.decimals, s.delimiter = random.IntN(5), pick(random, ',', ';', '\t')
	if s.decimal == "comma" && s.decimals == 0 {
		s.delimiter = ';' // between commas, 1.234 is taken for a fraction
	}
	if s.decimal == "point" && s.decimals == 0 && strings.HasPrefix(s.layouts[0], "02.") {
		s.delimiter = '\t' // and so is 1,234 between semicolons, beside dates with points
	}
	s.titles = pick(random, "", "\uFEFF", "Logger 7\n\n", "# exported 2025-02-01\n", "\"Site: North, hall 2\"\n")
	s.crlf, s.utf16, s.reversed = random.IntN(2) == 0, random.IntN(8) == 0, random.IntN(4) == 0
	return s
}

func (s spelling) save(t *testing.T, readings series.Batch) string {
	rows, printer := [][]string{}, message.NewPrinter(s.locale)
	for i, when := range readings.Times {
		var row []string
		for _, layout := range s.layouts {
			row = append(row, time.Unix(0, when).In(s.zone).Format(layout))
		}
		rows = append(rows, append(row, printer.Sprintf("%."+strconv.Itoa(s.decimals)+"f", readings.Values[i])))
	}
	if s.reversed {
		slices.Reverse(rows)
	}
	text := bytes.NewBufferString(s.titles)
	writer := csv.NewWriter(text)
	writer.Comma, writer.UseCRLF = s.delimiter, s.crlf
	if err := writer.WriteAll(slices.Insert(rows, 0, []string{"Date", "Time", "v"}[2-len(s.layouts):])); err != nil {
		t.Fatal(err)
	}
	if !s.utf16 {
		return text.String()
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text.String(), "\uFEFF"))
	if err != nil {
		t.Fatal(err)
	}
	return wide
}

// randomReadings start at any time, or just before a clock goes back, and then run past the hour that it repeats.
func randomReadings(random *rand.Rand, s spelling) (readings series.Batch) {
	start := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(random.IntN(700*24)) * time.Hour).In(s.zone)
	step, count := pick(random, 15*time.Minute, 30*time.Minute), 1+random.IntN(60)
	if _, change := start.ZoneBounds(); !change.IsZero() && random.IntN(2) == 0 {
		start, count = change.Add(-3*time.Hour), count+20
	} else if s.zone == time.UTC {
		step = pick(random, time.Minute, time.Hour, 24*time.Hour)
	} else if start.Add(time.Duration(count+8) * step).After(change) {
		count += 20
	}
	size := 1 + random.Int64N(int64(math.Pow10(1+random.IntN(9))))
	for i := range count {
		readings.Append(start.Add(time.Duration(i)*step).UnixNano(), float64(random.Int64N(2*size)-size/2)/math.Pow10(s.decimals))
	}
	return readings
}

func TestAnySpellingGivesTheSameReadingsOrNamesTheParameterThatSettlesIt(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := randomSpelling(t, random)
		readings := randomReadings(random, s)
		text, query := s.save(t, readings), "timezone="+s.zone.String()
		body, err := post(t, "text/csv", query, text)
		if mayBeAmbiguous := s.order != "" || s.decimals%3 == 0; err != nil && !mayBeAmbiguous {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		for _, setting := range []string{"dateOrder=" + s.order, "decimal=" + s.decimal} {
			if err != nil && strings.Contains(err.Error(), setting) {
				query += "&" + setting
				body, err = post(t, "text/csv", query, text)
			}
		}
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		if diff := cmp.Diff([]Series{{Name: "v", Readings: readings}}, body.Series); diff != "" {
			t.Fatalf("seed %d, %s:\n%s\n%.1000s", seed, query, text, diff)
		}
		checkReplay(t, body, query, text)
	}
}

func exportOf(t failer, all []Series) string {
	var text strings.Builder
	export := NewExport(&text)
	for _, s := range all {
		if err := export.Series(s.Name, nil).Add(s.Readings); err != nil {
			t.Fatal(err)
		}
	}
	if err := export.Close(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func checkRoundTrip(t failer, all []Series) {
	text := exportOf(t, all)
	body, err := post(t, "text/csv", "allowFuture=true", text)
	if err != nil {
		t.Fatal(err, "\n", text)
	}
	if diff := cmp.Diff(all, body.Series); diff != "" {
		t.Fatal(text, diff)
	}
}

func TestAnExportComesBackUnchanged(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var all []Series
		for range 1 + random.IntN(3) {
			s := Series{}
			for strings.TrimSpace(s.Name) == "" || random.IntN(2) == 0 {
				s.Name += pick(random, "a", "=", "'", `"`, ",", ";", "\t", "|", " ", "\n", "\r", "#", "-", "1", "1.5", "1,5", "Total", "time", "2025-01-31", "ü", "null", "sep=", "\uFEFF", "PM")
			}
			when := random.Int64N(4e12) - 1e12
			for range 1 + random.IntN(4) {
				when += 1 + random.Int64N(1e9)
				s.Readings.Append(when*1e6, pick(random, 0, 1.234, 1738366200, 20250131, random.NormFloat64()*math.Pow10(random.IntN(600)-300)))
			}
			all = append(all, s)
		}
		slices.SortFunc(all, func(a, b Series) int { return strings.Compare(a.Name, b.Name) })
		checkRoundTrip(t, slices.CompactFunc(all, func(a, b Series) bool { return a.Name == b.Name }))
	}
}

func TestAnAbortedExportIsRefused(t *testing.T) {
	var text strings.Builder
	export := NewExport(&text)
	if err := export.Series("a", nil).Add(series.Batch{Times: []int64{0, 1e9}, Values: []float64{1, 2}}); err != nil {
		t.Fatal(err)
	}
	export.Abort("Cassandra is down")
	if err := export.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := post(t, "text/csv", "", text.String()); !strings.Contains(fmt.Sprint(err), "the export is incomplete") {
		t.Errorf("got %v for:\n%s", err, text.String())
	}
}
