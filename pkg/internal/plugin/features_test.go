package plugin

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

const (
	mapFrom, mapTo = "2025-03-01", "2025-03-02"
	depot          = "POLYGON((16 48, 16.5 48, 16.5 48.5, 16 48.5, 16 48))"

	// Van a leaves the depot, and van b enters it.
	vans = `fix,van,at,lat,lon,speed
a1,a,2025-03-01 08:00,48.25,16.25,0
a2,a,2025-03-01 09:00,48.75,16.75,50
b1,b,2025-03-01 08:30,47.5,15.5,80
b2,b,2025-03-01 10:15,48.125,16.125,
b0,b,2025-02-28 23:00,47,15,30
`
)

func (c client) postCSV(parameters, body string) reply {
	c.t.Helper()
	return c.send("POST features?"+parameters, body, "Content-Type", "text/csv")
}

// onMap returns a features query with the given fields.
func onMap(layer, fields string) string {
	return fmt.Sprintf(`{"queryType": "features", "layer": %q%s}`, layer, strings.TrimSuffix(", "+fields, ", "))
}

func pointJSON(id string, lon, lat float64, properties string) string {
	return fmt.Sprintf(`{"type": "Feature", "id": %q, "geometry": {"type": "Point", "coordinates": [%v, %v]}, "properties": {%s}}`, id, lon, lat, properties)
}

// exportedIDs returns the ids that GET features gives, in its order.
func (c client) exportedIDs(parameters string) string {
	c.t.Helper()
	var collection struct{ Features []struct{ ID string } }
	c.send("GET features?"+parameters, "").into(&collection)
	var ids []string
	for _, f := range collection.Features {
		ids = append(ids, f.ID)
	}
	return strings.Join(ids, " ")
}

func wantText(t *testing.T, got, wanted string) {
	t.Helper()
	if got = strings.TrimSpace(got); got != wanted {
		t.Errorf("got  %s\nwant %s", got, wanted)
	}
}

func TestFeatureFormats(t *testing.T) {
	c := open(t)
	want(t, c.query(mapFrom, mapTo, onMap("vans", `"format": "number"`)), "no data")
	wantText(t, c.postCSV("layer=vans&id=fix&time=at", vans).ok().body, `{"stored":5,"from":"2025-02-28T23:00:00Z","to":"2025-03-01T10:15:00Z","read":{"format":"csv","delimiter":"comma","header":1,"time":["at"],"timezone":"UTC"}}`)

	const header = "id|time|latitude|longitude|at|fix|speed|van"
	const a1, a2 = "a1|2025-03-01T08:00|48.25|16.25|2025-03-01 08:00|a1|0|a", "a2|2025-03-01T09:00|48.75|16.75|2025-03-01 09:00|a2|50|a"
	const b1, b2 = "b1|2025-03-01T08:30|47.5|15.5|2025-03-01 08:30|b1|80|b", "b2|2025-03-01T10:15|48.125|16.125|2025-03-01 10:15|b2|null|b"
	const inDepot = `"filter": "S_WITHIN(geom, ` + depot + `)"`
	for fields, lines := range map[string][]string{
		``:                                               {header, a1, b1, a2, b2},
		`"bbox": "16,48,17,49"`:                          {header, a1, a2, b2},
		`"bbox": "0,0,1,1"`:                              {"no data"},
		`"filter": "speed > 10"`:                         {header, b1, a2},
		`"filter": "NOT speed > 10"`:                     {header, a1},
		`"filter": "latitude < 48"`:                      {header, b1},
		`"format": "tracks", "track": "van"`:             {header, a1, a2, header, b1, b2},
		`"format": "latest", "track": "van"`:             {header, a2, b2},
		`"format": "latest", "track": "van", ` + inDepot: {header, a1, b2},
		`"format": "latest", "track": "van", "current": true, ` + inDepot: {header, b2},
		`"format": "number", "track": "van", "current": true, ` + inDepot: {"{} 1"},
		`"format": "number"`:                    {"{} 4"},
		`"format": "number", "bbox": "0,0,1,1"`: {"{} 0"},
		`"format": "number", "bbox": "0,0,1,1", "aggregate": "max", "property": "speed"`:                   {"{} null"},
		`"format": "number", "aggregate": "count", "property": "van"`:                                      {"{} 4"},
		`"format": "number", "aggregate": ["count", "median", "first"], "property": "speed"`:               {"{aggregate=count} 3", "{aggregate=first} 0", "{aggregate=median} 50"},
		`"format": "number", "aggregate": "mean", "property": "speed", "by": "van"`:                        {"{van=a} 25", "{van=b} 80"},
		`"format": "series", "window": "12h"`:                                                              {"{} 2025-03-01=4 2025-03-01T12:00=0"},
		`"format": "series", "window": "1h", "fill": "none", "by": ["van"]`:                                {"{van=a} 2025-03-01T08:00=1 2025-03-01T09:00=1", "{van=b} 2025-03-01T08:00=1 2025-03-01T10:00=1"},
		`"format": "series", "window": "1d", "timezone": "Europe/Vienna", "edges": "whole"`:                {"{} 2025-02-28T23:00=5 2025-03-01T23:00=0"},
		`"format": "series", "window": "12h", "aggregate": "max", "property": "speed"`:                     {"{} 2025-03-01=80 2025-03-01T12:00=null"},
		`"format": "series", "window": "12h", "aggregate": "max", "property": "speed", "fill": "previous"`: {"{} 2025-03-01=80 2025-03-01T12:00=50"},
		`"format": "bins", "precision": "2"`:                                                               {"geohash|latitude|longitude|count", "u2|47.8125|16.875|4"},
		`"format": "bins", "precision": 3, "aggregate": "max", "property": "speed"`: {
			"geohash|latitude|longitude|count|max", "u27|47.109375|16.171875|1|80", "u2e|48.515625|16.171875|3|50",
		},
	} {
		t.Run(fields, func(t *testing.T) { want(t, c.in(t).query(mapFrom, mapTo, onMap("vans", fields)), lines...) })
	}

	t.Run("both ends of the range count, but not for windows", func(t *testing.T) {
		const from, to = "2025-03-01T08:00", "2025-03-01T09:00"
		want(t, c.in(t).query(from, to, onMap("vans", "")), header, a1, b1, a2)
		want(t, c.in(t).query(from, to, onMap("vans", `"format": "number"`)), "{} 3")
		want(t, c.in(t).query(from, to, onMap("vans", `"format": "series", "window": "range"`)), "{} 2025-03-01T08:00=2")
	})
	t.Run("current is taken for each window", func(t *testing.T) {
		want(t, c.in(t).query("2025-03-01T06:00", "2025-03-01T11:00", onMap("vans", `"format": "series", "window": "1h", "track": "van", "current": true, "bbox": "16,48,17,49"`)),
			"{} 2025-03-01T06:00=0 2025-03-01T07:00=0 2025-03-01T08:00=1 2025-03-01T09:00=1 2025-03-01T10:00=2")
	})
	t.Run("a value is not held into the future", func(t *testing.T) {
		later := time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
		frame := c.in(t).query(mapFrom, later, onMap("vans", `"format": "series", "window": "1d", "aggregate": "max", "property": "speed", "fill": "previous"`))[0]
		wantText(t, cells(frame, 1)[1]+" "+cells(frame, frame.Rows()-1)[1], "50 null")
	})
	t.Run("alert rules", func(t *testing.T) {
		alert := c.in(t).asAlert()
		want(t, alert.query(mapFrom, mapTo, onMap("vans", `"format": "number", "by": "van", `+inDepot)), "{van=a} 1", "{van=b} 1")
		want(t, alert.query(mapFrom, mapTo, onMap("vans", "")), "{} 4")
		want(t, alert.query(mapFrom, mapTo, onMap("vans", `"format": "series"`)), "{} 2025-03-01=4")
	})
	t.Run("the inspector shows the plan", func(t *testing.T) {
		frames := c.in(t).query(mapFrom, mapTo, onMap("vans", `"bbox": "16.2,48.2,16.3,48.3", "format": "tracks", "track": "van"`))
		wantPhrases(t, frames[0].Meta.ExecutedQueryString, "-- Plan: curve at level 6", "time_bin = 20250224", "low_cell >= ", "lon >= 16.2")
		if stat(frames, "Rows read") != 1 || frames[0].Name != "a" {
			t.Errorf("read %d rows for the track %q, want 1 for a", stat(frames, "Rows read"), frames[0].Name)
		}
	})
	t.Run("notices", func(t *testing.T) {
		for model, notice := range map[string]string{
			onMap("van", ""):                                                             `There is no layer "van"`,
			onMap("vans", `"filter": "Speed > 1"`):                                       `No feature here has a value for "Speed"`,
			onMap("vans", `"format": "latest", "track": "Van"`):                          `without a value for "Van"`,
			onMap("vans", `"format": "number", "aggregate": "sum", "property": "Speed"`): `No feature here has a value for "Speed"`,
			onMap("vans", `"format": "bins", "aggregate": "sum", "property": "van"`):     `"van" is not a number in 4 of 4`,
		} {
			wantPhrases(t, notices(c.in(t).query(mapFrom, mapTo, model)), notice)
		}
	})
	t.Run("errors", func(t *testing.T) {
		for fields, phrase := range map[string]string{
			`"format": "heat"`:                       `unknown format "heat"`,
			`"format": "tracks"`:                     "need track",
			`"bbox": "48,16,49"`:                     "bbox: ",
			`"bbox": "$view"`:                        "variable $view",
			`"filter": "van = '$van'"`:               "variable $van",
			`"filter": "speed > > 1"`:                "expected",
			`"format": "bins", "precision": 13`:      "outside 1 to 12",
			`"format": "number", "aggregate": "max"`: "needs property",
			`"format": "number", "aggregate": "twa", "property": "speed"`: "needs format series",
		} {
			c.in(t).queryFails(mapFrom, mapTo, onMap("vans", fields), 400, phrase)
		}
		c.in(t).queryFails(mapFrom, mapTo, onMap("$layer", ""), 400, "variable $layer")
	})
	t.Run("limits", func(t *testing.T) {
		small := open(t, object{"storeKeyspace": c.keyspace(), "maxRows": 3, "maxSeries": 1})
		for fields, rows := range map[string]int{
			`"format": "table"`: 3, `"format": "tracks", "track": "van"`: 2, `"format": "bins", "precision": 9`: 3, `"format": "number", "by": "van"`: 1,
		} {
			frames := small.query(mapFrom, mapTo, onMap("vans", fields))
			if wantPhrases(t, notices(frames), "Only a part is shown"); len(frames) != 1 || frames[0].Rows() != rows {
				t.Errorf("%s gave:\n%s", fields, render(frames))
			}
			small.asAlert().queryFails(mapFrom, mapTo, onMap("vans", fields), 400, "more than")
		}
		want(t, small.query(mapFrom, mapTo, onMap("vans", `"format": "number"`)), "{} 4")
		small.send("GET features?layer=vans", "").fails(413, "maxRows")
		wantPhrases(t, small.send("GET features?layer=vans&limit=3", "").ok().body, `"truncated":true`)
		wantPhrases(t, c.in(t).send("GET features?layer=vans&limit=5", "").ok().body, `"truncated":false`)
	})
	t.Run("export", func(t *testing.T) {
		c := c.in(t)
		wantText(t, c.exportedIDs("layer=vans"), "b0 a1 b1 a2 b2")
		wantText(t, c.exportedIDs("layer=vans&from=2025-03-01T08:00:00Z&to=2025-03-01T09:00:00Z&bbox=16,48,17,49&filter="+url.QueryEscape("van = 'a'")), "a1 a2")
		exported := c.send("GET features?layer=vans", "").ok()
		c.send("POST features?layer=copy", exported.body, "Content-Type", exported.header.Get("Content-Type")).ok()
		wantText(t, c.send("GET features?layer=copy", "").ok().body, strings.TrimSpace(exported.body))
		want(t, c.query(mapFrom, mapTo, `{"queryType": "list", "of": "layers"}`), "value", "copy", "vans")
	})
}
