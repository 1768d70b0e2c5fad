package plugin

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

func TestFeatureRoutes(t *testing.T) {
	c := open(t)
	wantText(t, c.send("GET layers", "").ok().body, "[]")

	t.Run("layers keep the fields that a change omits", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT layers", `{"name": "Zäune & Tore", "timeBin": "day", "level": "4", "retention": "30d"}`).ok()
		const saved = `[{"name":"Zäune \u0026 Tore","timeBin":"day","level":4,"retention":"30d","compaction":"timeWindow","indexes":[],"serverFunctions":false}]`
		wantText(t, c.send("PUT layers", `[{"name": "Zäune & Tore", "compaction": "timeWindow"}]`).ok().body, saved)
		wantText(t, c.as("viewer", "Viewer").send("GET layers", "").ok().body, saved)
		wantText(t, c.send("PUT layers", `{"name": "Zäune & Tore", "retention": null}`).ok().body, strings.Replace(saved[1:len(saved)-1], `"retention":"30d",`, "", 1))
		c.send("PUT layers", `{"name": "Zäune & Tore", "timebins": "week"}`).fails(400, "timebins")
		c.send("DELETE layers?filter=true&name="+url.QueryEscape("Zäune & Tore"), "").fails(400, `unknown parameter "filter"`)
		c.send("DELETE layers?name="+url.QueryEscape("Zäune & Tore"), "").ok()
		c.send("DELETE layers?name=fences", "").fails(404, "fences")
	})

	t.Run("a miscased field or a retention of minutes is refused", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT layers", `{"name": "slips", "Retention": "30d"}`).fails(400, `"Retention"`, "retention")
		c.send("PUT layers", `{"Name": "slips"}`).fails(400, "name")
		c.send("PUT layers", `{"name": "slips", "retention": "6m"}`).fails(400, "6mo", "30d", "force")
		c.send("PUT layers?force=true", `{"name": "slips", "retention": "6m"}`).ok()
		c.send("PUT layers", `{"name": "slips", "retention": "6m", "level": 3}`).ok()
		c.send("PUT layers", `{"name": "slips", "retention": 30}`).fails(400, "force")
	})

	t.Run("what nobody may see can be removed unseen", func(t *testing.T) {
		c := c.in(t)
		c.postCSV("layer=slips&id=n&visibility=v", "n,v,lat,lon\na,opz,1,1\nb,opz,2,2\n").ok()
		wantText(t, c.send("DELETE features?layer=slips&filter=true", "").ok().body, `{"deleted":0}`)
		wantText(t, c.send("DELETE features?layer=slips&id=a", "").ok().body, `{"deleted":1}`)
		c.send("DELETE layers?name=slips", "").ok()
	})

	t.Run("a refused, empty or dry body stores nothing", func(t *testing.T) {
		c := c.in(t)
		c.postCSV("layer=vans", vans+"c1,c,2025-03-01 08:00,116.4,39.9,0\n").fails(400, "line 7", "swapped")
		c.send("POST features?layer=vans", vans, "Content-Type", "text/plain").fails(415, "text/csv")
		c.postCSV("layer=vans", "").fails(400, "the body is empty")
		c.postCSV("", vans).fails(400, "layer")
		wantPhrases(t, c.postCSV("layer=vans&dryRun", vans).ok().body, `"stored":5`, `"dryRun":true`)
		wantPhrases(t, c.send("POST features?layer=vans", `{"type": "FeatureCollection", "features": []}`).ok().body, `"stored":0`)
		c.send("GET features?layer=vans", "").fails(404, "vans")
	})

	t.Run("a file without ids can be posted twice", func(t *testing.T) {
		c := c.in(t)
		c.postCSV("layer=vans&time=at", vans).ok()
		c.postCSV("layer=vans&time=at", vans).ok()
		want(t, c.query("2025-01-01", mapTo, onMap("vans", `"format": "number"`)), "{} 5")
	})

	t.Run("a deletion by filter takes no more than it names", func(t *testing.T) {
		c := c.in(t)
		for _, parameters := range []string{"", "&filter=", "&bbox=0,0,1,1", "&filter=true&box=0,0,1,1", "&id=a&filter=true", "&filter=true&filter=false"} {
			c.send("DELETE features?layer=vans"+parameters, "").fails(400)
		}
		wantText(t, c.send("DELETE features?layer=vans&filter=speed>10&from=2025-03-01T00:00:00Z", "").ok().body, `{"deleted":2}`)
		want(t, c.query("2025-01-01", mapTo, onMap("vans", `"format": "number", "by": "fix"`)), "{fix=a1} 1", "{fix=b0} 1", "{fix=b2} 1")
	})

	t.Run("roles", func(t *testing.T) {
		c := c.in(t)
		for _, request := range []string{"POST features?layer=vans", "PUT layers"} {
			c.as("viewer", "Viewer").send(request, "{}").fails(403, "Editor")
		}
		for _, request := range []string{"DELETE features?layer=vans&filter=true", "DELETE layers?name=vans"} {
			c.as("editor", "Editor").send(request, "").fails(403, "Admin")
		}
	})

	t.Run("a feature is moved, then deleted", func(t *testing.T) {
		c := c.in(t)
		c.send("POST features?layer=places", pointJSON("a", 16.4, 48.2, "")).ok()
		c.send("POST features?layer=places", pointJSON("a", -74, 40.7, "")).ok()
		wantText(t, c.exportedIDs("layer=places&bbox=16,48,17,49"), "")
		want(t, c.query(mapFrom, mapTo, onMap("places", "")), "id|time|latitude|longitude", "a|null|40.7|-74")
		wantText(t, c.send("DELETE features?layer=places&id=a&id=b", "").ok().body, `{"deleted":1}`)
		want(t, c.query(mapFrom, mapTo, onMap("places", "")), "no data")
	})

	t.Run("properties of any name and kind fit a table", func(t *testing.T) {
		c := c.in(t)
		c.send("POST features?layer=places", pointJSON("a", 1, 2, `"id": 7, "Lat": 9, "latitude": 8, "mixed": 1.5, "open": true, "tags": ["x"], "void": null`)+
			`{"type": "Feature", "id": "b", "time": "2025-03-01T12:00:00Z", "geometry": {"type": "Polygon", "coordinates": [[[0,0],[2,0],[2,4],[0,4],[0,0]]]}, "properties": {"mixed": "high"}}`).ok()
		want(t, c.query(mapFrom, mapTo, onMap("places", "")),
			"id|time|latitude|longitude|properties.Lat|properties.id|properties.latitude|mixed|open|tags|void",
			`a|null|2|1|9|7|8|1.5|true|["x"]|null`, "b|2025-03-01T12:00|2|1|null|null|null|high|null|null|null")
		wantText(t, c.exportedIDs("layer=places&filter="+url.QueryEscape("properties.latitude = 8 AND properties.id = 7")), "a")
		wantPhrases(t, notices(c.query(mapFrom, mapTo, onMap("places", `"format": "series"`))), "Features without a time")
	})

	t.Run("a view across 180° or at a pole", func(t *testing.T) { checkViewsAtTheEdges(c.in(t)) })
}

func checkViewsAtTheEdges(c client) {
	random, body := rand.New(rand.NewPCG(3, 5)), "n,lon,lat\n"
	points := [][2]float64{{180, 0}, {-180, 0}, {0, 90}, {135, -90}}
	for range 200 {
		points = append(points, [2]float64{math.Remainder(180+random.NormFloat64()*10, 360), random.Float64()*40 - 20},
			[2]float64{random.Float64()*360 - 180, math.Copysign(90-random.Float64()*8, random.NormFloat64())})
	}
	for i, p := range points {
		body += fmt.Sprintf("%03d,%v,%v\n", i, p[0], p[1])
	}
	c.postCSV("layer=places&id=n", body).ok()
	for bbox, inside := range map[string]func(lon, lat float64) bool{
		"175,-10,-170,10":  func(lon, lat float64) bool { return (lon >= 175 || lon <= -170) && math.Abs(lat) <= 10 },
		"175,-10,190,10":   func(lon, lat float64) bool { return (lon >= 175 || lon <= -170) && math.Abs(lat) <= 10 },
		"-180,86,180,90":   func(_, lat float64) bool { return lat >= 86 },
		"100,-90,-100,-84": func(lon, lat float64) bool { return math.Abs(lon) >= 100 && lat <= -84 },
	} {
		var ids []string
		for i, p := range points {
			if inside(p[0], p[1]) {
				ids = append(ids, fmt.Sprintf("%03d", i))
			}
		}
		wantText(c.t, c.exportedIDs("layer=places&bbox="+bbox), strings.Join(ids, " "))
	}
}

var layerTable = regexp.MustCompile(`features_\w+`)

// everythingShown spells an answer with its notices, statistics and statements.
func everythingShown(frames data.Frames) string {
	statements := strings.Split(layerTable.ReplaceAllString(frames[0].Meta.ExecutedQueryString, "layer"), "\n")
	slices.Sort(statements) // they run side by side
	return fmt.Sprintln(render(frames), notices(frames), stat(frames, "Partitions read"), stat(frames, "Rows read"), statements)
}

func TestHiddenFeaturesLeaveNoTrace(t *testing.T) {
	c := open(t, object{"maxRows": 4, "authorizations": object{"roles": object{"Admin": []string{"ops", "eu"}, "Editor": "ops"}, "background": "eu"}})
	const hidden = "fix,van,at,lat,lon,speed,cargo,label\n" +
		"a3,a,2025-03-01 11:00,48.25,16.25,200,gold,ops&eu\n" +
		"c1,c,2025-03-01 08:00,48.3,16.3,fast,gold,ops&eu\n" +
		"c2,c,2025-03-01 09:00,-33.9,151.2,100,gold,ops&eu\n"
	for _, layer := range []string{"open", "mixed"} {
		c.send("PUT layers", `{"name": "`+layer+`", "serverFunctions": true}`).ok()
		c.postCSV("id=fix&time=at&layer="+layer, vans).ok()
	}
	c.postCSV("layer=mixed&id=fix&time=at&visibility=label", hidden).ok()
	want(t, c.query(mapFrom, mapTo, onMap("mixed", `"format": "number"`)), "{} 7")

	editor := c.as("editor", "Editor")
	const inDepot = `"filter": "S_INTERSECTS(geom, ` + depot + `)"`
	for _, fields := range []string{
		``, inDepot, `"bbox": "150,-35,152,-33"`, `"filter": "cargo = 'gold'"`,
		`"format": "tracks", "track": "van"`, `"format": "latest", "track": "van", "current": true`,
		`"format": "bins", "precision": 3, "aggregate": "max", "property": "speed"`,
		`"format": "number"`, `"format": "number", ` + inDepot, `"format": "number", "by": "van"`,
		`"format": "number", "aggregate": "mean", "property": "speed"`, `"format": "series", "window": "12h"`,
	} {
		for _, caller := range []client{editor, c.withoutUser()} {
			wantText(t, everythingShown(caller.query(mapFrom, mapTo, onMap("mixed", fields))), strings.TrimSpace(everythingShown(caller.query(mapFrom, mapTo, onMap("open", fields)))))
		}
	}
	const export = "GET features?limit=4&from=2025-03-01T00:00:00Z&layer="
	wantText(t, editor.send(export+"mixed", "").ok().body, strings.TrimSpace(editor.send(export+"open", "").ok().body))

	editor.send("POST features?layer=mixed", pointJSON("a3", 1, 1, "")).fails(403, "a3")
	stranger := open(t, object{"storeKeyspace": c.keyspace(), "authorizations": object{"logins": object{"chief": []string{"ops", "eu"}}}})
	stranger.send("DELETE layers?name=mixed", "").fails(403, "labels")
	wantText(t, stranger.send("DELETE features?layer=mixed&filter=true", "").ok().body, `{"deleted":5}`)
	wantText(t, stranger.send("DELETE features?layer=mixed&id=a3", "").ok().body, `{"deleted":0}`)
	wantText(t, c.exportedIDs("layer=mixed"), "c1 c2 a3")
}

func TestCassandrasHelpChangesNoAnswer(t *testing.T) {
	c := open(t, object{"authorizations": object{"roles": object{"Admin": "ops"}}})
	random, body := rand.New(rand.NewPCG(1, 2)), "at,lon,lat,speed,kind,label\n"
	for range 300 {
		body += fmt.Sprintf("2025-03-01 %02d:00,%.4f,%.4f,%v,%s,%s\n", random.IntN(24), 15.8+random.Float64(), 47.8+random.Float64(),
			float64(random.IntN(400))/4, []string{"bus", "tram", ""}[random.IntN(3)], []string{"", "ops", "eu"}[random.IntN(3)])
	}
	c.send("PUT layers", `{"name": "helped", "indexes": ["speed", "kind"], "serverFunctions": true}`).ok()
	for _, layer := range []string{"helped", "alone"} {
		c.postCSV("time=at&visibility=label&layer="+layer, body).ok()
	}
	const fence = `"filter": "S_INTERSECTS(geom, POLYGON((16 48, 16.7 48.1, 16.2 48.71, 16 48)))"`
	const speeds = `"format": "number", "aggregate": ["count", "sum", "min", "max", "mean"], "property": "speed"`
	for fields, plan := range map[string]string{
		`"filter": "speed > 60 AND kind = 'bus'"`: "indexes narrow",
		fence:                                  "withholds",
		fence + `, "format": "bins"`:           "withholds",
		fence + `, "format": "number"`:         "folds",
		fence + `, ` + speeds:                  "folds",
		`"bbox": "16,48,16.4,48.4", ` + speeds: "folds",
		`"bbox": "0,0,1,1", ` + speeds:         "folds",
	} {
		for _, caller := range []client{c, c.as("viewer", "Viewer")} {
			helped := caller.query("2025-03-01T03:00", "2025-03-01T20:00", onMap("helped", fields))
			want(t, helped, render(caller.query("2025-03-01T03:00", "2025-03-01T20:00", onMap("alone", fields))))
			wantPhrases(t, helped[0].Meta.ExecutedQueryString, plan)
		}
	}
}
