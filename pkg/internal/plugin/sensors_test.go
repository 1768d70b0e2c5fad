package plugin

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func ago(d time.Duration) string { return time.Now().Add(-d).UTC().Format(time.RFC3339) }

func TestLatest(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `[{"name": "alive", "watchdog": "1h", "unit": "celsius"}, {"name": "new"},
		{"name": "silent", "sampleInterval": "2h", "tags": {"room": "cellar"}}]`).ok()
	c.write("alive", ago(2*time.Hour)+"=1", ago(time.Minute)+"=2")
	c.write("silent", ago(4*time.Hour)+"=3")
	c.write("unwatched", "2020-01-01=4")
	alert := func(more string) string { return `{"queryType": "latest", "datapoints": "*"` + more + `}` }

	frames := c.query(january, january, `{"queryType": "latest", "datapoints": "unwatched"}`)
	want(t, frames, "{datapoint=unwatched} 2020-01-01=4")
	wantPhrases(t, frames[0].Meta.ExecutedQueryString, "bucket = 0")
	want(t, c.asAlert().query(january, january, alert(``)), "{datapoint=alive} 2", "{datapoint=silent, room=cellar} 3", "{datapoint=unwatched} 4")
	want(t, c.asAlert().query(january, january, alert(`, "maxAge": "3h"`)), "{datapoint=alive} 2")
	want(t, c.asAlert().query(january, january, alert(`, "show": "overdue"`)),
		"{datapoint=alive} 0", "{datapoint=new} 1", "{datapoint=silent, room=cellar} 1", "{datapoint=unwatched} 1")
	age := c.query(january, january, alert(`, "show": "age"`))[1].Fields[1]
	if seconds := age.At(0).(float64); seconds < 4*3600 || seconds > 5*3600 || age.Config.Unit != "s" || age.Labels["room"] != "cellar" {
		t.Errorf("the age of %v is %v %s", age.Labels, seconds, age.Config.Unit)
	}

	var many []object
	rows := []string{"time|datapoint|value"}
	for i := range 130 {
		many = append(many, object{"datapoint": fmt.Sprintf("m%03d", i), "time": at(january), "value": i})
		rows = append(rows, fmt.Sprintf("2025-01-01|m%03d|%d", i, i))
	}
	c.send("POST readings", toJSON(t, many)).ok()
	want(t, c.query(april, april, `{"queryType": "latest", "datapoints": "m*", "format": "table"}`), rows...)
}

func TestTheWriteFilter(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `{"name": "t", "min": -20, "max": 50, "deadband": 0.2, "minInterval": "2m", "sampleInterval": "10m"}`).ok()
	post := func(target, readings, answer string) {
		t.Helper()
		body := "time,value\n2025-01-01T00:" + strings.ReplaceAll(strings.ReplaceAll(readings, "=", ":00Z,"), " ", "\n2025-01-01T00:")
		var got struct {
			Stored   int
			Filtered map[string]int
		}
		if c.send("POST readings?datapoint=t"+target, body, "Content-Type", "text/csv").into(&got); fmt.Sprint(got) != answer {
			t.Errorf("%s: got %v, want %s", readings, got, answer)
		}
	}
	const readings = "00=-21 01=20 02=30 03=20.1 04=51 05=20.11 15=20.11 17=50"
	post("&dryRun=true", readings, "{4 map[deadband:1 max:1 min:1 minInterval:1]}")
	want(t, c.query(january, april, `{"datapoints": "t"}`), "no data")
	post("", readings, "{4 map[deadband:1 max:1 min:1 minInterval:1]}")
	post("", readings, "{0 map[deadband:1 max:1 min:1 minInterval:5]}")
	post("", "08=20.2 11=25", "{1 map[deadband:1]}")
	post("&force=true", "18=99", "{1 map[]}")
	want(t, c.query(january, april, `{"datapoints": "t"}`), "{datapoint=t} 2025-01-01T00:01=20 2025-01-01T00:05=20.11 "+
		"2025-01-01T00:11=25 2025-01-01T00:15=20.11 2025-01-01T00:17=50 2025-01-01T00:18=99")
}

func TestFormulas(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `[
		{"name": "p1", "zone": "floor2/a", "type": "power"}, {"name": "p2", "zone": "floor2/b", "type": "power", "watchdog": "36h"},
		{"name": "total", "zone": "floor2", "type": "power", "formula": "sum(m) / 1000", "inputs": {"m": {"zone": "floor2", "datapointType": "power"}}},
		{"name": "share", "formula": "p / 1000 / all", "inputs": {"p": "p1", "all": "total"}},
		{"name": "orphan", "formula": "x + 1", "inputs": {"x": "nothing"}}]`).ok()
	c.write("p1", "2024-12-31=1000", "2025-01-02=2000", "2025-01-05=0")
	c.write("p2", "2025-01-01=3000", "2025-01-03=6000", "2025-01-06=0")

	for range 2 {
		frames := c.query(january, april, `{"datapoints": ["total", "share"]}`)
		want(t, frames, "{datapoint=share} 2025-01-01=0.25 2025-01-02=0.4 2025-01-03=0.25",
			"{datapoint=total} 2025-01-01=4 2025-01-02=5 2025-01-03=8 2025-01-06=0")
		wantPhrases(t, notices(frames), `"total" has no value at 1 of`, `"share" has no value at 2 of`)
		c.send("POST pack?datapoint=p1", "").ok()
	}
	want(t, c.query("2025-01-02T12:00", "2025-01-04", `{"datapoints": "total", "maxHold": "9d", "carry": true}`),
		"{datapoint=total} 2025-01-02T12:00=5 2025-01-03=8")
	want(t, c.asAlert().query(january, "2025-01-03", `{"datapoints": "total", "aggregate": "max"}`), "{datapoint=total} 2025-01-01=5")
	want(t, c.query(april, april, `{"queryType": "latest", "datapoints": ["share", "total", "orphan"]}`),
		"{datapoint=share} 2025-01-03=0.25", "{datapoint=total} 2025-01-06=0")
	wantPhrases(t, notices(c.query(january, april, `{"datapoints": "orphan"}`)), "match no datapoint")

	// The total holds for no longer than p2 does.
	want(t, c.query(january, "2025-01-06", `{"datapoints": "total", "aggregate": "twa", "window": "1d"}`),
		"{datapoint=total} 2025-01-01=4 2025-01-02=5 2025-01-03=8 2025-01-04=8 2025-01-05=null")

	t.Run("a total takes hundreds of meters", func(t *testing.T) {
		c := c.in(t)
		var lines strings.Builder
		for i := range 501 {
			fmt.Fprintf(&lines, "meter,n=%d value=1 %d\n", i, at(january).Unix()+int64(i))
		}
		c.send("POST readings?format=influx&precision=s", lines.String()).ok()
		c.send("PUT datapoints", `{"name": "all", "formula": "sum(m)", "inputs": {"m": {"datapoints": "meter*"}}}`).ok()
		want(t, c.query(january, april, `{"datapoints": "all"}`), "{datapoint=all} 2025-01-01T00:08:20Z=501")
	})

	c.send("POST readings", `{"datapoint": "total", "value": 1}`).fails(409, "formula")
	c.send("PUT datapoints", `{"name": "p1", "formula": "x", "inputs": {"x": "p2"}}`).fails(409, "has readings")
	c.send("PUT datapoints", `{"name": "nothing", "formula": "x", "inputs": {"x": "orphan"}}`).fails(400, "depends on itself")
	c.send("PUT datapoints", `{"name": "bad", "formula": "y", "inputs": {"x": "p1"}}`).fails(400, "unknown name y")
	var chain []object
	for i := range 9 {
		chain = append(chain, object{"name": fmt.Sprint("f", i), "formula": "x", "inputs": object{"x": fmt.Sprint("f", i+1)}})
	}
	c.send("PUT datapoints", toJSON(t, chain)).fails(400, "deeper than 8")

	t.Run("one that cannot be computed fails alone", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", toJSON(t, chain[:8])).ok()
		c.send("PUT datapoints", toJSON(t, chain[8])).ok()
		const model = `{"datapoints": ["f0", "p1"], "aggregate": "max", "window": "range"}`
		frames := c.query(january, april, model)
		want(t, frames, "{datapoint=p1} 2025-01-01=2000")
		wantPhrases(t, notices(frames), `"f0" is left out`, "deeper than 8")
		c.asAlert().queryFails(january, april, model, 400, "deeper than 8")
	})
}

func TestWhileAndSilences(t *testing.T) {
	c := open(t)
	c.writeEvery("temp", january, time.Hour, 8, func(i int) float64 { return float64(10 * i) })
	c.write("window", "2024-11-01=1", "2025-01-01T01:30=0", "2025-01-01T05:00=1", "2025-01-01T07:00=0")
	during := func(condition, more string) string {
		return `{"datapoints": "temp", "while": {"datapoint": "window", ` + condition + `}` + more + `}`
	}
	want(t, c.query(january, april, during(`"op": "=", "value": true`, ``)),
		"{datapoint=temp} 2025-01-01=0 2025-01-01T01:00=10 2025-01-01T05:00=50 2025-01-01T06:00=60")
	want(t, c.query(january, april, during(`"op": "between", "value": [0.5, "1"]`, `, "maxHold": "30m"`)), "{datapoint=temp} 2025-01-01T05:00=50")
	want(t, c.asAlert().query(january, "2025-01-01T06:00", during(`"op": ">", "value": 0`, `, "aggregate": "twa"`)), "{datapoint=temp} 2025-01-01=22")

	c.send("PUT datapoints", `[{"name": "gappy", "sampleInterval": "1h"}, {"name": "mute", "watchdog": "1h"}]`).ok()
	c.write("gappy", "2024-12-31T20:00=1", "2025-01-01T01:00=1", "2025-01-01T02:30=1", "2025-01-02T04:05=1", "2025-01-02T05:00=1")
	for range 2 {
		frames := c.query(january, "2025-01-03", `{"queryType": "silences", "datapoints": ["gappy", "mute", "temp"]}`)
		want(t, frames, "time|timeEnd|datapoint|text",
			"2024-12-31T20:00|2025-01-01T01:00|gappy|gappy was silent for 5h",
			"2025-01-01|2025-01-03|mute|mute has never reported",
			"2025-01-01T02:30|2025-01-02T04:05|gappy|gappy was silent for 1d 1h 35m",
			"2025-01-01T07:00|2025-01-03|temp|temp is still silent",
			"2025-01-02T05:00|2025-01-03|gappy|gappy is still silent")
		c.send("POST pack?datapoint=gappy", "").ok()
	}
	want(t, c.query(january, "2025-01-02T05:00", `{"queryType": "silences", "datapoints": "gappy", "longerThan": "6h"}`),
		"time|timeEnd|datapoint|text", "2025-01-01T02:30|2025-01-02T04:05|gappy|gappy was silent for 1d 1h 35m")

	t.Run("a steady sensor behind a deadband stays alive", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `{"name": "steady", "deadband": 1, "watchdog": "30m"}`).ok()
		c.writeEvery("steady", ago(3*time.Hour), time.Minute, 180, func(int) float64 { return 20 })
		want(t, c.asAlert().query(january, january, `{"queryType": "latest", "datapoints": "steady", "show": "overdue"}`), "{datapoint=steady} 0")
		from := ago(10 * time.Minute)
		wantPhrases(t, render(c.asAlert().query(from, ago(0), `{"datapoints": "steady", "aggregate": "twa"}`)), "=20")
	})

	t.Run("a name that does not exist is never passed over", func(t *testing.T) {
		c := c.in(t)
		const total = `{"datapoints": ["temp", "tmep"], "aggregate": "sum", "window": "range", "combine": "sum"`
		frames := c.query(january, april, total+`}`)
		want(t, frames, "{} 2025-01-01=null")
		wantPhrases(t, notices(frames), `no datapoint "tmep"`)
		c.asAlert().queryFails(january, april, total+`}`, 400, `no datapoint "tmep"`)
		want(t, c.query(january, april, total+`, "partial": true}`), "{} 2025-01-01=280")
		want(t, c.query(january, april, total+`, "ignoreUnknown": true}`), "{} 2025-01-01=280")
		want(t, c.asAlert().query(january, april, `{"queryType": "latest", "datapoints": "tmep", "show": "overdue"}`), "{datapoint=tmep} 1")
	})
}

func TestExportsOfFormulasAndSelectors(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `[{"name": "a", "zone": "z", "tags": {"room": "lab"}}, {"name": "mode", "zone": "z", "states": ["off", "on"]},
		{"name": "twice", "formula": "2 * a", "inputs": {"a": "a"}}, {"name": "secret", "zone": "z", "visibility": "ops"}]`).ok()
	c.write("a", "2025-01-01=1.5")
	c.write("mode", "2025-01-01=1")
	for parameters, rows := range map[string]string{
		"datapoint=twice":               "twice=3",
		"zone=z":                        "a=1.5 mode=on",
		"tags.room=lab&datapoint=twice": "twice=3 a=1.5",
		"datapoints=*e":                 "mode=on twice=3",
	} {
		got := strings.NewReplacer("datapoint,time,value\n", "", ",2025-01-01T00:00:00Z,", "=", ",2025-01-01T00:00:00.000Z,", "=", "\n", " ").Replace(c.send("GET readings?"+parameters, "").ok().body)
		if strings.TrimSpace(got) != rows {
			t.Errorf("%s: got %q, want %q", parameters, got, rows)
		}
	}
	c.send("GET readings?datapoints=secret", "").fails(404, "no datapoint")
	c.send("GET readings?zones=z", "").fails(400, "unknown parameter")
}
