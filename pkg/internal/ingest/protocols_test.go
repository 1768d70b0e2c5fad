package ingest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/influxdata/line-protocol/v2/lineprotocol"

	"zerorow/internal/remotewrite"
	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

func randomText(random *rand.Rand, parts ...string) string {
	pieces := []string{"k"}
	for random.IntN(2) == 0 {
		pieces = append(pieces, pick(random, parts...), "k")
	}
	return strings.Join(pieces, "")
}

func TestRemoteWriteAndLineProtocolGiveTheSameDatapoints(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var message []byte
		var lines lineprotocol.Encoder
		for range 1 + random.IntN(20) {
			tags := map[string]string{}
			for range random.IntN(3) {
				tags[pick(random, "job", "Zone", "a_b")] = randomText(random, ",", "=", " ", "ü", `"`)
			}
			sample := remotewrite.Sample{Millis: (random.Int64N(6) - 2) * 1e11, Value: pick(random, 0, random.NormFloat64())}
			lines.StartLine("m")
			for _, key := range slices.Sorted(maps.Keys(tags)) {
				lines.AddTag(key, tags[key])
			}
			lines.AddField("v", lineprotocol.MustNewValue(sample.Value))
			lines.EndLine(time.UnixMilli(sample.Millis))
			tags["__name__"], tags["absent"] = "m.v", ""
			message = remotewrite.Append(message, tags, sample)
		}
		got, err := RemoteWrite(t.Context(), request("application/x-protobuf", nil, string(message)))
		want, wantErr := InfluxWrite(t.Context(), request("", nil, string(lines.Bytes())))
		if err != nil || wantErr != nil || len(want.Series) == 0 || want.Skipped != nil {
			t.Fatalf("seed %d: %v, %v, %+v", seed, err, wantErr, want)
		}
		if diff := cmp.Diff(want.Series, got.Series); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		if _, err := RemoteWrite(t.Context(), request("", nil, string(message[:len(message)-1]))); fault.KindOf(err) != fault.Invalid {
			t.Fatalf("seed %d: a message that is cut short gave %v", seed, err)
		}
	}
}

func TestRemoteWriteCountsWhatItCannotStore(t *testing.T) {
	at := now.UnixMilli()
	message := remotewrite.Append(nil, map[string]string{"__name__": "up", "job": "a"},
		remotewrite.Sample{Millis: at, Value: 1}, remotewrite.Sample{Millis: at + 1, Value: remotewrite.Stale},
		remotewrite.Sample{Millis: at + 2, Value: math.NaN()}, remotewrite.Sample{Millis: at + 3, Value: math.Inf(1)},
		remotewrite.Sample{Millis: at + 1e9}, remotewrite.Sample{Millis: math.MinInt64})
	for _, labels := range []map[string]string{{"job": "a"}, {"__name__": "up", "a": strings.Repeat("x", 2000)}, {"__name__": "up", "a": strings.Repeat("x", 9000)}} {
		message = remotewrite.Append(message, labels, remotewrite.Sample{Millis: at})
	}
	const exemplarAndHistogram, metadata = "\x0a\x04\x1a\x00\x22\x00", "\x1a\x02\x08\x01"
	body, err := RemoteWrite(t.Context(), request("", nil, string(message)+exemplarAndHistogram+metadata))
	if err != nil {
		t.Fatal(err)
	}
	want := `"up,job=a" map[job:a] 2026-06-01T12:00:00Z=1` + "\n" +
		`"skipped":{"datapoint":3,"exemplar":1,"future":1,"histogram":1,"notFinite":2,"stale":1,"time":1},"firstSkipped":"up,job=a: 2026-06-13`
	if got := describe(body); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestInfluxUnitsOfTime(t *testing.T) {
	const want = 1738364400 * int64(1e9)
	for unit, length := range map[string]time.Duration{"": 1, "n": 1, "ns": 1, "u": 1e3, "us": 1e3, "ms": 1e6, "s": time.Second, "m": time.Minute, "h": time.Hour} {
		body, err := InfluxWrite(t.Context(), request("", url.Values{"precision": {unit}}, fmt.Sprint("m v=1 ", want/int64(length))))
		if err != nil || len(body.Series) != 1 || body.Series[0].Readings.Times[0] != want {
			t.Errorf("precision=%s gave %+v and %v", unit, body, err)
		}
	}
}

func TestPathsFindReadingsInJSONOfAnyShape(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\\`, ".", `\.`, "*", `\*`).Replace
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		key := func() string { return randomText(random, ".", "*", `\`, `"`, "#", "@", "|", " ", "ü", "<", "{") }
		outer, inner, field := "o"+key(), "i"+key(), "f"+key()
		query := url.Values{"series": {escape(outer) + ".1"}, "time": {"t"}, "value": {escape(inner) + "." + pick(random, "*", escape(field))}}
		listed := random.IntN(2) == 0
		var want []Series
		var documents []any
		for device := range 1 + random.IntN(3) {
			s := Series{Name: fmt.Sprint(device, ".", field)}
			var items []any
			for i := range 1 + random.Int64N(3) {
				when, value := now.Add(-time.Duration(3-i)*time.Hour), random.NormFloat64()
				s.Readings.Append(when.UnixNano(), value)
				item := map[string]any{"t": pick[any](random, when, when.Unix(), when.UnixMilli()), inner: map[string]any{field: pick[any](random, value, fmt.Sprint(value))}}
				if !listed {
					item[outer] = []any{nil, device}
				}
				items = append(items, item)
			}
			if want = append(want, s); listed {
				query.Set("each", "data.items")
				items = []any{map[string]any{outer: []any{nil, device}, "data": map[string]any{"items": items}}}
			}
			documents = append(documents, items...)
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", pick(random, "", " "))
		for _, document := range pick(random, documents, []any{documents}) {
			if err := encoder.Encode(document); err != nil {
				t.Fatal(err)
			}
		}
		body, err := Readings(t.Context(), request("application/json", query, text.String()))
		if err != nil {
			t.Fatalf("seed %d: %v\n%v\n%s", seed, err, query, &text)
		}
		if diff := cmp.Diff(want, body.Series); diff != "" {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, query, &text, diff)
		}
	}
}

func TestATimeFormatReadsWhatItSpells(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := pick(random, "yyyyMMdd", "yyyy,DDD", "yyyy,D", "d,M,yy", "ddMMMyyyy", "MM'~'dd'~'yyyy") + pick(random, ",", ":", "T") + pick(random, "HHmmss", "H,m,s", "HH'h'mm'm'ss.SSS")
		pattern, err := bucket.ParsePattern(text)
		if err != nil {
			t.Fatal(err)
		}
		when := now.Add(-time.Duration(random.Int64N(1e9)) * time.Second)
		cells := strings.Split(pattern.Format(when), ",")
		for i, cell := range cells {
			if strings.Trim(cell, "0123456789") == "" && random.IntN(2) == 0 { // as a spreadsheet saves a number
				cells[i] = strings.TrimLeft(cell[:len(cell)-1], "0") + cell[len(cell)-1:]
			}
		}
		query := url.Values{"timeFormat": {strings.ReplaceAll(text, ",", " ")}}
		file := strings.Repeat("part,", len(cells)) + "v\n" + strings.Join(cells, ",") + ",1.5\n"
		body, err := Readings(t.Context(), request("text/csv", query, file))
		want := []Series{{Name: "v", Readings: series.Batch{Times: []int64{when.UnixNano()}, Values: []float64{1.5}}}}
		if err != nil || !cmp.Equal(want, body.Series) {
			t.Fatalf("seed %d: %s read %s as %+v, %v", seed, text, file, body, err)
		}
	}
}

func TestStatesComeBackFromAnExport(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		known := []string{"off", "on", "none", "NaN", "=1+1", "-", "'", "'=x", "1,5", "1.234", "3 kW", "(2)", "0", "2025-01-31", "a\r\nb", `"`, "Total", "#1", "value", "a;b"}
		random.Shuffle(len(known), func(i, j int) { known[i], known[j] = known[j], known[i] })
		known = known[:1+random.IntN(5)]
		want := []Series{{Name: "a mode"}, {Name: "plain"}}
		for i := range 1 + random.Int64N(5) {
			want[0].Readings.Append(i*1e9, pick(random, float64(random.IntN(len(known))), float64(random.IntN(len(known))), 7.5))
			want[1].Readings.Append(i*1e9, 1.235)
		}
		want = want[:1+random.IntN(2)]
		states := map[string][]string{"a mode": known}
		var text strings.Builder
		export := NewExport(&text)
		for _, s := range want {
			if err := export.Series(s.Name, states[s.Name]).Add(s.Readings); err != nil {
				t.Fatal(err)
			}
		}
		if err := export.Close(); err != nil || strings.Contains(text.String(), "Z,=") {
			t.Fatalf("seed %d: %v\n%s", seed, err, &text)
		}
		body, err := Readings(t.Context(), Request{Body: []byte(text.String()), ContentType: "text/csv", Now: now, States: func(name string) []string { return states[name] }})
		if err != nil || !cmp.Equal(want, body.Series) {
			t.Fatalf("seed %d: %q\n%s\ngave %+v, %v", seed, known, &text, body, err)
		}
	}
}
