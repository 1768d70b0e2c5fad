package plugin

import (
	"fmt"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

const (
	// Van a waits in the yard, drives to the town, and stays there. Van b passes through both, with a gap.
	drives = `van,at,lat,lon,load
a,2025-03-01 08:00,0,0,1
a,2025-03-01 08:10,0,0,1
a,2025-03-01 08:20,0,0.05,2
a,2025-03-01 08:30,0,0.1,2
a,2025-03-01 08:45,0,0.1,0
a,2025-03-01 09:00,0,0.1,0
b,2025-03-01 08:55,0,0.11,5
b,2025-03-01 09:05,0,0.05,5
b,2025-03-01 10:00,0,0,5
,2025-03-01 08:00,5,5,9
`
	places = `name,kind,wkt
yard,depot,"POLYGON((-0.01 -0.01, 0.01 -0.01, 0.01 0.01, -0.01 0.01, -0.01 -0.01))"
town,district,"POLYGON((0.08 -0.1, 0.2 -0.1, 0.2 0.1, 0.08 0.1, 0.08 -0.1))"
market,district,"POLYGON((0.09 -0.01, 0.105 -0.01, 0.105 0.01, 0.09 0.01, 0.09 -0.01))"
`
)

func TestTracks(t *testing.T) {
	c := open(t)
	c.postCSV("layer=drives&time=at", drives).ok()
	c.postCSV("layer=places&id=name", places).ok()
	const from, to = "2025-03-01T08:00", "2025-03-01T11:00"
	model := func(fields string) string { return onMap("drives", `"track": "van", `+fields) }
	const seconds, hourly = `"aggregate": "sum", "property": "step.seconds", `, `"format": "series", "window": "1h", `
	hours := func(labels string, values ...any) string {
		return fmt.Sprintf("{"+labels+"} 2025-03-01T08:00=%v 2025-03-01T09:00=%v 2025-03-01T10:00=%v", values...)
	}
	const null = "null"
	for fields, lines := range map[string][]string{
		seconds + hourly + `"by": "van"`:                                               {hours("van=a", 3600, null, null), hours("van=b", 300, 300, null)},
		seconds + hourly + `"maxGap": "1h"`:                                            {hours("", 3900, 3600, null)},
		seconds + hourly + `"by": "van", "combine": "max"`:                             {hours("", 3600, 300, null)},
		seconds + hourly + `"then": [{"expr": "value / 60"}, {"cumulative": true}]`:    {hours("", 65, 70, null)},
		seconds + hourly + `"while": {"hours": "08:15-09:01"}`:                         {hours("", 3000, 60, null)},
		hourly + `"aggregate": ["sum", "max"], "property": "step.seconds"`:             {hours("aggregate=max", 900, 900, null), hours("aggregate=sum", 3900, 300, null)},
		seconds + `"format": "number", "by": "van", "then": [{"top": 1}]`:              {"{van=a} 3600"},
		seconds + `"format": "number", "filter": "load <> 2"`:                          {"{} 3000"},
		seconds + `"format": "number", "filter": "step.kmh > 1"`:                       {"{} 1800"},
		seconds + `"format": "number", "within": "places"`:                             {"{} 3000"},
		seconds + `"format": "number", "within": "places", "by": "within.kind"`:        {"{within.kind=depot} 600", "{within.kind=district} 2400"},
		`"format": "number", "current": true, "within": "places", "by": "within.name"`: {"{within.name=market} 1", "{within.name=town} 1", "{within.name=yard} 1"},
		`"format": "number", "current": true, "filter": "step.kmh < 1"`:                {"{} 1"},
		hourly + `"current": true, "bbox": "0.08,-1,1,1"`:                              {hours("", 2, 1, 1)},
		`"format": "visits", "within": "places", "filter": "within.name <> 'market'"`: {
			"time|timeEnd|seconds|van|within.id|within.kind|within.name",
			"2025-03-01T08:00|2025-03-01T08:10|600|a|yard|depot|yard", "2025-03-01T08:30|2025-03-01T09:00|1800|a|town|district|town",
			"2025-03-01T08:55|2025-03-01T08:55|0|b|town|district|town", "2025-03-01T10:00|2025-03-01T10:00|0|b|yard|depot|yard",
		},
		`"format": "visits", "within": "places", "aggregate": ["count", "sum"], "by": "within.id", "filter": "within.kind = 'depot'"`: {
			"{aggregate=count, within.id=yard} 2", "{aggregate=sum, within.id=yard} 600",
		},
		`"format": "stops"`: {
			"time|timeEnd|seconds|van|latitude|longitude", "2025-03-01T08:00|2025-03-01T08:10|600|a|0|0", "2025-03-01T08:30|2025-03-01T09:00|1800|a|0|0.1",
		},
		`"format": "stops", "longerThan": "20m", "aggregate": "count"`:          {"{} 1"},
		`"format": "stops", "radius": 6000, "aggregate": "max", "by": "van"`:    {"{van=a} 1800", "{van=b} 3300"},
		`"format": "stops", "filter": "load > 0", "aggregate": "sum"`:           {"{} 600"},
		`"format": "stops", "radius": 6000, "aggregate": "sum", "window": "1h"`: {hours("", 3000, 3300, null)},
	} {
		t.Run(fields, func(t *testing.T) { want(t, c.in(t).query(from, to, model(fields)), lines...) })
	}

	t.Run("a range takes its part of the steps at its ends", func(t *testing.T) {
		want(t, c.in(t).query("2025-03-01T08:12", "2025-03-01T08:33", model(seconds+`"format": "number"`)), "{} 1260")
	})
	t.Run("a table with a track shows its steps", func(t *testing.T) {
		wantPhrases(t, render(c.in(t).query(from, to, model(`"filter": "load = 2"`))), "|step.kmh|step.metres|step.seconds|van", "|33.3585", "|5559.75", "|600|a")
	})
	t.Run("a rule finds the van that still stands", func(t *testing.T) {
		want(t, c.in(t).asAlert().query(from, to, model(`"format": "stops", "current": true`)), "{van=a} 1800")
		c.in(t).asAlert().queryFails(from, to, model(`"format": "stops", "longerThan": "4h"`), 400, "longer than the time range")
	})
	t.Run("notices", func(t *testing.T) {
		for fields, notice := range map[string]string{
			seconds + `"format": "number"`:                                      "There are 1, such as that of b after 2025-03-01T09:05:00Z",
			`"format": "stops"`:                                                 `"van" belong to no track, and are left out: 1 of 10`,
			`"format": "number", "current": true, "filter": "Load > 1"`:         `No feature here has a value for "Load"`,
			`"format": "number", "aggregate": "sum", "property": "step.meters"`: "step.metres",
			`"format": "tracks"`:                                                "Geomap draws only",
		} {
			wantPhrases(t, notices(c.in(t).query(from, to, model(fields))), notice)
		}
	})
	t.Run("errors", func(t *testing.T) {
		c := c.in(t)
		for fields, phrase := range map[string]string{
			`"format": "visits"`:                                          "within",
			`"within": "drives"`:                                          "has no polygons",
			`"within": "plaecs"`:                                          `no layer "plaecs"`,
			`"format": "number", "by": "Van"`:                             `"Van"`,
			`"format": "stops", "radius": -1`:                             "radius",
			`"format": "stops", "aggregate": "max", "property": "load"`:   `no "load"`,
			`"format": "number", "within": "places", "by": "within.Name"`: "within.name",
			`"format": "bins", "then": [{"cumulative": true}]`:            "then",
		} {
			c.queryFails(from, to, model(fields), 400, phrase)
		}
		c.queryFails(from, to, onMap("drives", seconds+`"format": "number"`), 400, "needs track")
		c.postCSV("layer=timeless", drives).ok()
		for _, fields := range []string{`"format": "latest"`, `"format": "tracks"`, `"format": "number", "current": true`, `"format": "stops"`} {
			c.queryFails(from, to, onMap("timeless", `"track": "van", `+fields), 400, "has no time")
		}
	})

	t.Run("the zero row serves a range that reaches the present", func(t *testing.T) {
		c, now := c.in(t), time.Now().UTC().Format(time.RFC3339)
		c.send("PUT layers", `{"name": "drives", "track": "van"}`).ok()
		for fields, usesIt := range map[string]bool{
			`"format": "latest"`: true, `"format": "number", "current": true, "within": "places", "filter": "load = 5"`: true,
			`"format": "latest", "filter": "load = 2"`: false,
		} {
			present := c.query(from, now, onMap("drives", fields))
			want(t, present, render(c.query(from, to, onMap("drives", fields))))
			if rows := stat(present, "Rows read"); usesIt != (rows == 2) {
				t.Errorf("%s read %d rows", fields, rows)
			}
		}
		want(t, c.query("2025-03-01T09:30", now, onMap("drives", `"format": "number", "current": true`)), "{} 1")
	})

	t.Run("a late fix does not move a van back", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT layers", `{"name": "now", "track": "van"}`).ok()
		c.postCSV("layer=now&id=van&time=at", "van,at,lat,lon\na,2025-03-01 10:05,5,5\na,2025-03-01 10:01,1,1\n").ok()
		wantPhrases(t, c.postCSV("layer=now&id=van&time=at", "van,at,lat,lon\na,2025-03-01 10:00,0,0\n").ok().body, `"stored":0,"late":1`)
		wantPhrases(t, render(c.query(from, to, onMap("now", ""))), "a|2025-03-01T10:05|5|5")
	})
}

func TestFeaturesOfATable(t *testing.T) {
	c := openTables(t)
	c.create("fixes", "(van text, at timestamp, lat double, lon double, load int, open boolean, PRIMARY KEY (van, at))")
	c.insert("fixes (van, at, lat, lon, load, open)", "'a', '2025-03-01 08:00Z', 48.25, 16.25, 1, true", "'a', '2025-03-01 08:10Z', 48.75, 16.75, 3, false",
		"'b', '2025-03-01 08:05Z', 47.5, 355.2, null, null", "'b', '2025-03-01 08:06Z', 116.4, 39.9, 9, true", "'b', '2025-03-01 08:07Z', null, null, 9, true")
	model := func(fields string) string {
		return `{"queryType": "features", "table": {"name": "fixes", "time": {"at": "native"}, "latitude": "lat", "longitude": "lon", "where": {"van": ["a", "b"]}}, ` + fields + `}`
	}
	const header, a1, a2 = "id|time|latitude|longitude|load|open|van", "a 2025-03-01T08:00:00Z|2025-03-01T08:00|48.25|16.25|1|true|a", "a 2025-03-01T08:10:00Z|2025-03-01T08:10|48.75|16.75|3|false|a"
	const b = "b 2025-03-01T08:05:00Z|2025-03-01T08:05|47.5|-4.8|null|null|b"
	for fields, lines := range map[string][]string{
		`"format": "table"`: {header, a1, b, a2},
		`"bbox": "16,48,17,49", "filter": "open = true"`:                           {header, a1},
		`"format": "tracks"`:                                                       {header, a1, a2, header, b},
		`"format": "latest", "track": "van"`:                                       {header, a2, b},
		`"format": "bins", "precision": 1`:                                         {"geohash|latitude|longitude|count", "g|67.5|-22.5|1", "u|67.5|22.5|2"},
		`"format": "number", "aggregate": "mean", "property": "load", "by": "van"`: {"{van=a} 2", "{van=b} null"},
		`"format": "series", "window": "1d", "filter": "load > 2"`:                 {"{} 2025-03-01=1"},
	} {
		t.Run(fields, func(t *testing.T) { want(t, c.in(t).query(mapFrom, mapTo, model(fields)), lines...) })
	}
	wantPhrases(t, notices(c.query(mapFrom, mapTo, model(`"format": "number"`))), "out of range, and are left out: 1 of 5", "latitude 116.4", "without a position are left out: 1 of 5")
	c.queryFails(mapFrom, mapTo, model(`"format": "number", "filter": "Load > 1"`), 400, "Load")
	c.queryFails(mapFrom, mapTo, model(`"layer": "vans"`), 400, "layer", "table")
	c.queryFails(mapFrom, mapTo, `{"queryType": "features", "table": {"name": "fixes", "time": {"at": "native"}}}`, 400, "latitude")
}

func TestLatestPositionsOfATableReadItsNewestRows(t *testing.T) {
	c := openTables(t)
	c.create("fixes", "(van text, unit int, day date, at timestamp, lat double, lon double, j text, PRIMARY KEY ((van, unit, day), at))")
	const into = "fixes (van, unit, day, at, lat, lon, j)"
	fix := func(van string, unit, minute int, lat any) string {
		return fmt.Sprintf(`'%s', %d, '2025-03-01', '2025-03-01 08:%02dZ', %v, 16, '{"minute": %[3]d}'`, van, unit, minute, lat)
	}
	for minute := range 20 {
		c.insert(into, fix("a", 1, minute, minute), fix("b", 1, minute, minute))
	}
	// Van a got another unit, b has lost its position, and the last position of c is out of range.
	c.insert(into, fix("a", 2, 30, 30), fix("b", 1, 30, "null"), fix("c", 1, 0, 1), fix("c", 1, 1, 116))
	ask := func(vans, fields string) data.Frames {
		return c.query("2025-02-01", "2025-03-05", `{"queryType": "features", "track": "van", `+fields+`, "table": {"name": "fixes", "time": {"at": "native"},
			"bucket": {"day": "native"}, "every": "1d", "latitude": "lat", "longitude": "lon", "where": {"van": `+vans+`, "unit": [1, 2]}}}`)
	}
	const lastMinute = `"format": "number", "current": true, "aggregate": "sum", "property": "j.minute", "by": "van"`
	current, latest := ask(`["a", "b"]`, lastMinute), ask(`["a", "b"]`, `"format": "latest"`)
	want(t, current, "{van=a} 30", "{van=b} 19")
	wantPhrases(t, render(latest), "|2025-03-01T08:30|30|16|", "|2025-03-01T08:19|19|16|")
	if most := max(stat(current, "Rows read"), stat(latest, "Rows read")); most > 20 || latest[0].Rows() != 2 {
		t.Errorf("read %d of 42 rows for %d positions", most, latest[0].Rows())
	}
	wantPhrases(t, render(ask(`"a"`, `"format": "latest", "filter": "latitude < 5"`)), "|2025-03-01T08:04|4|16|")
	outOfRange := ask(`"c"`, lastMinute)
	want(t, outOfRange, "{van=c} 0")
	wantPhrases(t, notices(outOfRange), "out of range, and are left out: 1 of 2")
}
