package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
)

const january, april = "2025-01-01", "2025-04-01"

// writeEvery stores count readings, spaced evenly from a time on.
func (c client) writeEvery(datapoint, from string, spacing time.Duration, count int, value func(i int) float64) {
	c.t.Helper()
	var body strings.Builder
	body.WriteString("time,value\n")
	start := at(from)
	for i := range count {
		fmt.Fprintf(&body, "%d,%v\n", start.Add(time.Duration(i)*spacing).UnixMilli(), value(i))
	}
	c.send("POST readings?precision=ms&datapoint="+datapoint, body.String(), "Content-Type", "text/csv").ok()
}

func TestAnEmptyStoreGivesNoData(t *testing.T) {
	c := open(t)
	for _, model := range []string{`{}`, `{"datapoints": "*"}`, `{"datapoints": "a", "aggregate": "mean"}`, `{"queryType": "latest", "zone": "z"}`} {
		want(t, c.query(january, april, model), "no data")
		want(t, c.asAlert().query(january, april, model), "no data")
	}
	want(t, c.query(january, april, `{"queryType": "list"}`), "value")
	if body := c.send("GET datapoints", "").ok().body; body != "[]\n" {
		t.Errorf("got %s", body)
	}
	wantPhrases(t, c.send("GET schema", "").ok().body, `"state":"missing"`)
}

func TestSeries(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `[
		{"name": "a/temp", "unit": "celsius", "type": "temperature", "zone": "campus/a", "tags": {"room": "lab", "floor": 1}},
		{"name": "b/temp", "type": "temperature", "zone": "campus/ab", "tags": {"room": "hall"}},
		{"name": "a/power", "type": "power", "zone": "campus/a/cellar"}]`).ok()
	c.write("a/temp", "2025-01-31T23:30=1", "2025-02-01=2", "2025-03-15=3")
	for _, name := range []string{"b/temp", "a/power", "a,b", "it's", "x*y", "xzy", "tem_1", "Tem-1", "tem1", "$SYS/load"} {
		c.write(name, "2025-02-01=5")
	}

	t.Run("includes both ends, across months", func(t *testing.T) {
		frames := c.in(t).query("2025-02-01T08:30:00+09:00", "2025-03-15", `{"datapoints": "a/temp", "alias": "{{room}} on {{ floor }}"}`)
		want(t, frames, "{datapoint=a/temp, floor=1, room=lab} 2025-01-31T23:30=1 2025-02-01=2 2025-03-15=3")
		wantPhrases(t, frames[0].Meta.ExecutedQueryString, "datapoint = 'a/temp' AND bucket IN (202501, 202502) AND ts >= '2025-01-31T23:30:00.000Z'")
		if config := frames[0].Fields[1].Config; config.Unit != "celsius" || config.DisplayNameFromDS != "lab on 1" || stat(frames, "Rows read") != 3 {
			t.Errorf("got %+v and %v", config, frames[0].Meta.Stats)
		}
		want(t, c.in(t).query("2025-01-31T23:30:00.001Z", "2025-03-14T23:59:59.999Z", `{"datapoints": "a/temp"}`),
			"{datapoint=a/temp, floor=1, room=lab} 2025-02-01=2")
	})

	t.Run("reads only occupied buckets", func(t *testing.T) {
		frames := c.in(t).query("0001-01-01", "9999-12-31", `{"datapoints": "b/temp"}`)
		if frames[0].Rows() != 1 || stat(frames, "Partitions read") != 1 {
			t.Errorf("got %s from %v", render(frames), frames[0].Meta.Stats)
		}
		want(t, c.in(t).query("0001-01-01", "9999-12-31", `{"datapoints": "b/temp", "aggregate": "sum", "window": "1y", "fill": "none"}`),
			"{datapoint=b/temp, room=hall} 2025-01-01=5")
	})

	t.Run("selects", func(t *testing.T) {
		for selectors, names := range map[string]string{
			`"datapoints": ["*/temp", "a/*"]`:                  "a/power a/temp b/temp",
			`"datapoints": ["a,b", "it's"]`:                    "a,b it's",
			`"datapoints": "x*y"`:                              "x*y xzy",
			`"datapoints": "x\\*y"`:                            "x*y",
			`"datapoints": ["tem_1", "Tem-1", "tem1"]`:         "Tem-1 tem1 tem_1",
			`"datapoints": "$SYS/load"`:                        "$SYS/load",
			`"zone": "campus/a"`:                               "a/power a/temp",
			`"zone": "campus", "datapointType": "temperature"`: "a/temp b/temp",
			`"tags": {"room": ["lab", "hall"], "floor": "1"}`:  "a/temp",
			`"datapoints": "*", "zone": []`:                    "",
			`"datapoints": "*/temp", "adhocFilters": [{"key": "room", "operator": "!~", "value": "l.*"}]`: "b/temp",
		} {
			var got []string
			for _, frame := range c.in(t).query(january, april, "{"+selectors+"}") {
				if len(frame.Fields) > 0 {
					got = append(got, frame.Fields[1].Labels["datapoint"])
				}
			}
			if strings.Join(got, " ") != names {
				t.Errorf("%s: got %q, want %s", selectors, got, names)
			}
		}
		wantPhrases(t, notices(c.in(t).query(january, april, `{"datapoints": "a/tmp"}`)), `no datapoint "a/tmp"`)
	})

	t.Run("lists", func(t *testing.T) {
		for model, values := range map[string]string{
			`"zone": "campus/a"`:                       "a/power a/temp",
			`"of": "zones"`:                            "campus campus/a campus/a/cellar campus/ab",
			`"of": "zones", "zone": "campus/a"`:        "campus/a campus/a/cellar",
			`"of": "types"`:                            "power temperature",
			`"of": "tagKeys"`:                          "floor room",
			`"of": "tagValues", "tag": "room"`:         "hall lab",
			`"of": "types", "tags": {"room": ["lab"]}`: "temperature",
		} {
			want(t, c.in(t).query(january, april, `{"queryType": "list", `+model+`}`), strings.Fields("value "+values)...)
		}
	})

	t.Run("names what is wrong", func(t *testing.T) {
		for model, phrase := range map[string]string{
			`{"queryType": "serious"}`:                             `queryType "serious"`,
			`{"datapoints": "$room/temp"}`:                         "variable $room",
			`{"zone": "${site}"}`:                                  "variable ${site}",
			`{"datapoints": {"a": 1}}`:                             "datapoints",
			`{"aggregate": "average"}`:                             `aggregate "average"`,
			`{"aggregate": "mean", "window": "fortnight"}`:         `window "fortnight"`,
			`{"aggregate": "mean", "window": "1ms"}`:               "maxRows",
			`{"aggregate": "mean", "fill": "next"}`:                `fill "next"`,
			`{"aggregate": "mean", "edges": "round"}`:              `edges "round"`,
			`{"aggregate": "mean", "timezone": "Mars"}`:            `timezone "Mars"`,
			`{"aggregate": "mean", "combine": "product"}`:          `combine "product"`,
			`{"datapoints": "*", "window": "fortnight"}`:           `window "fortnight"`,
			`{"datapoints": "*", "fill": "next"}`:                  `fill "next"`,
			`{"combine": "sum"}`:                                   "needs an aggregate",
			`{"maxHold": "long"}`:                                  "maxHold",
			`{"while": {"datapoint": "a", "op": "~", "value": 1}}`: `op "~"`,
			`{"queryType": "latest", "show": "all"}`:               `show "all"`,
			`{"queryType": "list", "of": "things"}`:                `of "things"`,
		} {
			c.in(t).queryFails(january, april, model, 400, phrase)
		}
	})

	t.Run("fails alone", func(t *testing.T) {
		span := backend.TimeRange{From: at(january), To: at(april)}
		response, err := c.source.QueryData(t.Context(), &backend.QueryDataRequest{Queries: []backend.DataQuery{
			{RefID: "A", TimeRange: span, JSON: json.RawMessage(`{"datapoints": `)},
			{RefID: "B", TimeRange: span, JSON: json.RawMessage(`{"datapoints": "xzy"}`)},
		}})
		if err != nil || response.Responses["A"].Error == nil {
			t.Fatal(err, response)
		}
		want(t, response.Responses["B"].Frames, "{datapoint=xzy} 2025-02-01=5")
	})

	t.Run("stops when the caller has left", func(t *testing.T) {
		ctx, leave := context.WithCancel(t.Context())
		leave()
		if answer := c.in(t).try(ctx, january, april, `{"datapoints": "*"}`); backend.RequestStatusFromError(answer.Error) != backend.RequestStatusCancelled || answer.ErrorSource != backend.ErrorSourceDownstream {
			t.Errorf("got %+v", answer)
		}
	})

	t.Run("gives a panel what fits, and an alert an error", func(t *testing.T) {
		small := open(t, object{"storeKeyspace": c.keyspace(), "maxRows": "3", "maxSeries": 2})
		frames := small.query(january, april, `{"datapoints": "a/*"}`)
		want(t, frames, "{datapoint=a/power} 2025-02-01=5", "{datapoint=a/temp, floor=1, room=lab} 2025-01-31T23:30=1 2025-02-01=2")
		wantPhrases(t, notices(frames), "more than 3 rows (maxRows)")
		small.asAlert().queryFails(january, april, `{"datapoints": "a/*"}`, 400, "maxRows")
		wantPhrases(t, notices(small.query(january, april, `{"datapoints": "*em*1"}`)), "more than 2 series (maxSeries)")
		small.asAlert().queryFails(january, april, `{"datapoints": "*em*1", "queryType": "latest"}`, 400, "maxSeries")
		want(t, small.asAlert().query(january, april, `{"datapoints": "*", "aggregate": "count", "combine": "sum"}`), "{} 2025-01-01=13")
		wantPhrases(t, notices(small.query(january, april, `{"datapoints": "a/temp", "aggregate": "sum"}`)), "lengthened")
	})

	t.Run("thins around a spike, from rows and from summaries alike", func(t *testing.T) {
		c := c.in(t)
		c.writeEvery("spiky", january, time.Minute, 40_000, func(i int) float64 {
			if i == 23_456 {
				return 999
			}
			return float64(i % 7)
		})
		const model = `{"datapoints": "spiky", "thin": true, "maxDataPoints": 100, "intervalMs": 21600000}`
		fromRows := c.query(january, "2025-02-01", model)
		wantPhrases(t, render(fromRows), "2025-01-17T06:56=999")
		wantPhrases(t, notices(fromRows), "Thinned", "6h")
		c.send("POST pack?datapoint=spiky", "").ok()
		packed := c.query(january, "2025-02-01", model)
		want(t, packed, render(fromRows))
		if packed[0].Rows() > 4*112 || stat(packed, "Rows read") != 0 || c.asAlert().query(january, "2025-02-01", model)[0].Rows() != 40_000 {
			t.Errorf("%d points from %v", packed[0].Rows(), packed[0].Meta.Stats)
		}
		c.send("POST pack?datapoint=a/temp", "").ok()
		if few := c.query(january, april, `{"datapoints": "a/temp", "thin": true, "intervalMs": 86400000}`); few[0].Rows() != 3 || notices(few) != "none" {
			t.Errorf("got %s and %s", render(few), notices(few))
		}
	})
}
