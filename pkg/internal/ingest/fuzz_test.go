package ingest

import (
	"encoding/json"
	"math"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"zerorow/internal/remotewrite"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

func FuzzCSV(f *testing.F) {
	fuzzBodies(f, formatCSV, "tables", "times", "numbers", "exports", "states")
}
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
		checkStorable(t, body, err)
	})
}

func checkStorable(t *testing.T, body *Body, err error) {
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
}

func FuzzPaths(f *testing.F) {
	f.Add(`{"id": "a", "t": 1738366200, "p": {"x": 1, "mode": "heat"}}`, "", "t", "id", "p.*")
	f.Add(`[{"id": 1, "rows": [["2025-01-31", 2], ["2025-02-01", null]]}]`, "rows", "0", "id", "1")
	f.Add("{\"a.b\": {\"c\": true}}\n{\"a.b\": []}", "", "", "", `a\.b.*`)
	f.Fuzz(func(t *testing.T, text, each, time, series, value string) {
		query := url.Values{"each": {each}, "time": {time}, "series": {series}, "value": {value}}
		body, err := Readings(t.Context(), request("application/json", query, text))
		checkStorable(t, body, err)
		if err != nil {
			return
		}
		for decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\uFEFF"))); utf8.ValidString(text) && decoder.More(); {
			if err := decoder.Decode(new(json.RawMessage)); err != nil {
				t.Fatalf("the body was taken, though %v", err)
			}
		}
	})
}

func FuzzTimeFormat(f *testing.F) {
	f.Add("yyyyMMdd:HHmm", "20250113:0010")
	f.Add("yyyy DDD HHmm", "2025,13,100")
	f.Add("d MMM yy HH.mm.ss.SSS", "3 Feb 25 01.02.03.450")
	f.Fuzz(func(t *testing.T, pattern, cells string) {
		body, err := Readings(t.Context(), request("text/csv", url.Values{"timeFormat": {pattern}, "prefix": {"p"}}, cells+",1\n"))
		checkStorable(t, body, err)
	})
}

func FuzzRemoteWrite(f *testing.F) {
	f.Add(remotewrite.Append(nil, map[string]string{"__name__": "up", "job": "a"}, remotewrite.Sample{Millis: 1738366200000, Value: 1}))
	f.Add(remotewrite.Append(nil, map[string]string{"job": "a"}, remotewrite.Sample{Millis: -1, Value: math.NaN()}))
	f.Fuzz(func(t *testing.T, message []byte) {
		body, err := RemoteWrite(t.Context(), request("", nil, string(message)))
		checkStorable(t, body, err)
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
