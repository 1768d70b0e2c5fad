package ingest

import (
	"math"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

func FuzzCSV(f *testing.F)          { fuzzBodies(f, formatCSV, "tables", "times", "numbers") }
func FuzzJSON(f *testing.F)         { fuzzBodies(f, formatJSON, "json") }
func FuzzLineProtocol(f *testing.F) { fuzzBodies(f, formatInflux, "lineprotocol") }

var bodyOfCase = regexp.MustCompile(`(?ms)^(?:csv|json|influx)[^\n]*\n(.*?)^----$`)

// fuzzBodies expects any body to be refused as bad input, or to give readings that the store can take.
func fuzzBodies(f *testing.F, format string, seedFiles ...string) {
	for _, name := range seedFiles {
		cases, err := os.ReadFile("testdata/bodies/" + name)
		if err != nil {
			f.Fatal(err)
		}
		for _, match := range bodyOfCase.FindAllStringSubmatch(string(cases), -1) {
			f.Add(unescaper.Replace(match[1]), false)
			f.Add(unescaper.Replace(match[1]), true)
		}
	}
	f.Fuzz(func(t *testing.T, text string, local bool) {
		query := "prefix=p&format=" + format
		if local {
			query += "&timezone=Europe/Vienna"
		}
		body, err := post(t, "", query, text)
		if err != nil {
			if kind := fault.KindOf(err); kind != fault.Invalid && kind != fault.TooLarge {
				t.Fatalf("%s: %v", kind, err)
			}
			return
		}
		for _, s := range body.Series {
			for i, when := range s.Readings.Times {
				value := s.Readings.Values[i]
				if math.IsNaN(value) || math.IsInf(value, 0) || when%1e6 != 0 || !series.Always.Contains(when) || i > 0 && when <= s.Readings.Times[i-1] {
					t.Fatalf("%q has %v at %d", s.Name, value, when)
				}
			}
		}
	})
}

func FuzzExport(f *testing.F) {
	f.Add("=1+1", int64(1738366200000), 1.234)
	f.Add("1,5", int64(1738366200000), 1.234)
	f.Fuzz(func(t *testing.T, name string, millis int64, value float64) {
		storable := strings.TrimSpace(name) != "" && len(name) <= maxName && utf8.ValidString(name) && !strings.ContainsAny(name, "\x00\uFFFD")
		if !storable || math.IsNaN(value) || math.IsInf(value, 0) {
			t.Skip()
		}
		when := millis % (series.MinTime / 1e6) * 1e6
		checkRoundTrip(t, []Series{{Name: name, Readings: series.Batch{Times: []int64{when}, Values: []float64{value}}}})
	})
}
