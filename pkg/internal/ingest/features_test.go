package ingest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
)

// tryFeatures takes a body for GeoJSON if it starts like JSON.
func tryFeatures(t *testing.T, parameters, body string) (*FeatureBody, error) {
	t.Helper()
	query, err := url.ParseQuery(parameters)
	if err != nil {
		t.Fatal(err)
	}
	contentType := "text/csv"
	if strings.IndexAny(body, "{[\x1e") == 0 {
		contentType = "application/geo+json"
	}
	return Features([]byte(body), contentType, query, time.Date(2025, 12, 1, 0, 0, 0, 0, time.UTC))
}

// spellFeatures gives a line for each: id (# for a hash), time, label, geometry and properties.
func spellFeatures(t *testing.T, body *FeatureBody) string {
	t.Helper()
	var lines []string
	for _, f := range body.Features {
		words := []string{f.ID}
		if len(f.ID) == 24 {
			words[0] = "#"
		}
		if f.Timed {
			words = append(words, feature.Text(f.Value(feature.TimeName)))
		}
		words = append(words, f.Visibility, f.Geometry.AsText())
		for name, value := range f.Properties.All() {
			encoded, err := json.Marshal(value)
			if err != nil {
				t.Fatal(err)
			}
			words = append(words, name+"="+string(encoded))
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

const (
	somePoint = `{"type": "Point", "coordinates": [16.4, 48.2]}`
	twoVans   = "van,at,lat,lon\na,2025-10-26 01:50,1,1\na,2025-10-26 02:30,1,1\na,2025-10-26 02:10,1,1\nb,2025-10-26 02:30,1,1\n"
)

func pointWith(members string) string {
	return `{"type": "Feature", "geometry": ` + somePoint + `, ` + members + `}`
}

func collectionOf(features ...string) string {
	return `{"type": "FeatureCollection", "features": [` + strings.Join(features, ",\n") + `]}`
}

func TestFeaturesAsSaved(t *testing.T) {
	const stop = `# POINT(-2.925 53.444) name="Queen Square" load=1.234`
	for name, c := range map[string]struct{ parameters, body, want string }{
		"plain CSV":         {"", "name,lat,lon,load\nQueen Square,53.444,-2.925,1.234\n", stop},
		"German Excel":      {"", "\uFEFFname;Breite;Länge;load\r\nQueen Square;53,444;-2,925;1,234\r\n;;;\r\n", stop},
		"title and comment": {"", "Stops, as of May\n\nname\tLongitude (°)\tLatitude (°)\tload\n# moved\nQueen Square\t−2.925°\t53.444°\t1.234\n", stop},
		"units row":         {"", "name,lat,lon,load\n,deg,deg,t\nQueen Square,53.444,-2.925,1.234\n", stop},
		"GTFS":              {"", "name,stop_lat,stop_lon,load\nQueen Square,53.444,-2.925,1.234", stop},
		"named columns":     {"latitude=N&longitude=E", "name,N,E,load\nQueen Square,53.444,-2.925,1.234", stop},
		"no header":         {"header=0&latitude=1&longitude=2", "53.444,-2.925,a\n", `# POINT(-2.925 53.444) 3="a"`},
		"WKT":               {"id=n", "n,WKT,lat\n007,\"SRID=4326;LINESTRING(0 0, 1 1)\",0.5\n", `007 LINESTRING(0 0,1 1) n="007" lat=0.5`},
		"ids like numbers":  {"id=n", "n,wkt,load\n\"1,5\",POINT(1 1),1.234\n", `1,5 POINT(1 1) n="1,5" load=1.234`},
		"WKT alone":         {"", "wkt\n\"LINESTRING(0 0, 1 1, 2 0)\"\n\"POINT(1 1)\"\n", "# LINESTRING(0 0,1 1,2 0)\n# POINT(1 1)"},
		"totals": {"", "name,lat,lon\na,48,16\nb,49,17\nTotal,48.5,16.5\nTotal,145.5,49.5\nAverage,48.5,16.5\nAVG,-15.7,130\n",
			`# POINT(16 48) name="a"` + "\n" + `# POINT(17 49) name="b"` + "\n" + `# POINT(16.5 48.5) name="Total"` + "\n" + `# POINT(130 -15.7) name="AVG"`},
		"a zone among the units":            {"time=at", "lat,lon,at\ndeg,deg,Europe/Vienna\n1,2,2025-01-31 23:30\n", `# 2025-01-31T22:30:00Z POINT(2 1) at="2025-01-31 23:30"`},
		"a column of offsets":               {"time=at&time=tz", "lat,lon,at,tz\n1,2,2025-01-31 23:30,+01:00\n", `# 2025-01-31T22:30:00Z POINT(2 1) at="2025-01-31 23:30" tz="+01:00"`},
		"a zone that the times do not need": {"time=3", "lat,lon,local time,tz\n1,2,2025-01-31T23:30+01:00,60\n", `# 2025-01-31T22:30:00Z POINT(2 1) local time="2025-01-31T23:30+01:00" tz=60`},
		"kinds of cell": {"", "x,y,zip,route,serial,open,country,n\n1,2,01234,14,9007199254740993,TRUE,NA,n/a\n3,4,12345,14A,5,false,DE,7\n",
			`# POINT(1 2) zip="01234" route="14" serial="9007199254740993" open=true country="NA" n=null` + "\n" +
				`# POINT(3 4) zip=12345 route="14A" serial=5 open=false country="DE" n=7`},
		"date and clock": {"time=day&time=clock&timezone=Europe/Vienna&visibility=v", "day,clock,lat,lon,v\n31.01.2025,23:30,1,2,ops|eu\n",
			`# 2025-01-31T22:30:00Z ops|eu POINT(2 1) day="31.01.2025" clock="23:30" v="ops|eu"`},
		"a header tells the order": {"time=3", "lat,lon,day (mm/dd/yyyy)\n1,2,01/02/2025\n", `# 2025-01-02T00:00:00Z POINT(2 1) day (mm/dd/yyyy)="01/02/2025"`},
		"a repeated hour": {"time=at&timezone=Europe/Vienna&track=van", twoVans,
			`# 2025-10-25T23:50:00Z POINT(1 1) van="a" at="2025-10-26 01:50"` + "\n" +
				`# 2025-10-26T00:30:00Z POINT(1 1) van="a" at="2025-10-26 02:30"` + "\n" +
				`# 2025-10-26T01:10:00Z POINT(1 1) van="a" at="2025-10-26 02:10"` + "\n" +
				`# 2025-10-26T00:30:00Z POINT(1 1) van="b" at="2025-10-26 02:30"`},
		"longitudes up to 360":                {"", "name,lat,lon\nfish,48.1,355.2\n", `# POINT(-4.8 48.1) name="fish"`},
		"the newest of a track's one feature": {"id=van&track=van&time=t", "van,t,x,y\na,2025-01-02,2,2\na,2025-01-01,1,1\n", `a 2025-01-02T00:00:00Z POINT(2 2) van="a" t="2025-01-02"`},
		"an uplink, by paths": {"format=json&time=at&latitude=up.gps.lat&longitude=up.gps.lon", `{"ids": {"device": "d1"}, "at": "2025-01-31T23:30:00Z", "up": {"gps": {"lat": 48.2, "lon": "16.4"}, "rssi": [1]}}`,
			`# 2025-01-31T23:30:00Z POINT(16.4 48.2) ids.device="d1" at="2025-01-31T23:30:00Z" up.rssi=[1]`},
		"a list inside a document": {"each=fixes&time=t&latitude=p.1&longitude=p.0&value=data.*&series=van.name&track=van.id&id=n",
			`{"van": {"id": 7, "name": "Ann"}, "fixes": [{"n": "a", "t": 1738366200, "p": [16.4, 48.2], "data": {"kmh": 30}}, {"t": 1738366260}]}`,
			`a 2025-01-31T23:30:00Z POINT(16.4 48.2) name="Ann" kmh=30 van.id=7`},
		"another event than an uplink": {"event=join&latitude=a&longitude=b", `{"devAddr": "01"}`, ""},
		"a bare geometry":              {"", somePoint, "# POINT(16.4 48.2)"},
		"own members": {"", pointWith(`"id": 7, "time": "2025-01-31T23:30:00.25+01:00", "visibility": "ops", "properties": {"a": [1, {"b": null}]}`),
			`7 2025-01-31T22:30:00.25Z ops POINT(16.4 48.2) a=[1,{"b":null}]`},
		"named properties": {"id=n&time=t&visibility=v", collectionOf(pointWith(`"id": "x", "properties": {"n": 1, "t": 1738366200000, "v": "ops"}`), pointWith(`"properties": {"t": 1738366200}`)),
			`1 2025-01-31T23:30:00Z ops POINT(16.4 48.2) n=1 t=1738366200000 v="ops"` + "\n# 2025-01-31T23:30:00Z POINT(16.4 48.2) t=1738366200"},
		"a sequence":    {"", "\x1e" + pointWith(`"id": "a"`) + "\n\x1e" + pointWith(`"id": "b", "properties": null`) + "\n", "a POINT(16.4 48.2)\nb POINT(16.4 48.2)"},
		"as QGIS saves": {"", `{"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}, "features": [` + pointWith(`"id": "a"`) + `]}`, "a POINT(16.4 48.2)"},
	} {
		t.Run(name, func(t *testing.T) {
			body, err := tryFeatures(t, c.parameters, c.body)
			if err != nil {
				t.Fatal(err)
			}
			if got := spellFeatures(t, body); got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func TestFeaturesLeftOutAreCounted(t *testing.T) {
	for parameters, body := range map[string]string{
		"id=id": "id,lat,lon\na,1,1\nb,,\na,2,2\n",
		"":      collectionOf(somePoint, `{"type": "Feature", "geometry": null}`, somePoint),
	} {
		got, err := tryFeatures(t, parameters, body)
		if err != nil || len(got.Features) != 1 || got.Empty != 1 || got.Replaced != 1 || got.Features[0].Value("latitude") == 1.0 {
			t.Errorf("%s gave %+v, %v; want the last feature, one empty and one replaced", body, got, err)
		}
	}
}

func TestInvalidFeaturesCanBeSkipped(t *testing.T) {
	for _, c := range []struct{ parameters, body, first string }{
		{"", "lat,lon\n95,1\n1,1\n2,\n", "line 2: latitude 95"},
		{"", collectionOf(somePoint, `{"type": "Point", "coordinates": [1, 95]}`, `{"type": "LineString", "coordinates": [[1, 1]]}`), "feature 2: latitude 95"},
		{"latitude=y&longitude=x", `[{"x": 1, "y": 1}, {"x": 1, "y": "north"}, {"x": 1}]`, `record 2: "north"`},
	} {
		got, err := tryFeatures(t, "skipInvalid=true&"+c.parameters, c.body)
		if err != nil || len(got.Features) != 1 || got.Skipped["invalid"] != 2 || !strings.HasPrefix(got.FirstSkipped, c.first) {
			t.Errorf("%s gave %+v, %v; want one feature, and two skipped from %s", c.body, got, err, c.first)
		}
	}
}

func TestADryRunShowsTimesAndPlaces(t *testing.T) {
	for _, c := range []struct{ parameters, body, want string }{
		{"id=van&time=t", "van,t,lat,lon\na,2025-01-31 23:30,48.2,16.4\n",
			`{"preview":[{"id":"a","time":"2025-01-31T23:30:00Z","type":"Point","latitude":48.2,"longitude":16.4}],"columns":["van","t","lat","lon"]}`},
		{"", "received,time,lat,lon\n2025-01-31 23:31,2025-01-31 23:30,1,2\n", `"suggested":{"time":["time"]}`},
		{"", "Datum;Uhrzeit;lat;lon\n31.01.2025;23:30;1;2\n", `"suggested":{"time":["Datum","Uhrzeit"]}`},
		{"", pointWith(`"properties": {"serial": 1738366200, "timestamp": 1738366200}`), `"columns":["serial","timestamp"],"suggested":{"time":["timestamp"]}`},
		{"", "surveyed,wkt\n2025-01-31,\"LINESTRING(0 0, 1 1)\"\n", `"columns":["surveyed","wkt"]}`},
	} {
		body, err := tryFeatures(t, "dryRun&"+c.parameters, c.body)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(body.FeaturePreview); err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("got %s, %v, want %s", got, err, c.want)
		}
	}
}

// Stored features have these ids, and a file posted again must replace them.
func TestTheHashOfAFeatureNeverChanges(t *testing.T) {
	body, err := tryFeatures(t, "", pointWith(`"time": 1738366200, "visibility": "ops", "properties": {"a": 1}`))
	if want := "fb7623cb4eaa176656626e46"; err != nil || body.Features[0].ID != want {
		t.Errorf("got %v, %v, want the id %s", body.Features[0].ID, err, want)
	}
}

func TestBadFeaturesAreRefusedWithTheirPosition(t *testing.T) {
	second := func(bad string) string { return collectionOf(pointWith(`"properties": {"t": 1738366200}`), bad) }
	for _, c := range []struct{ parameters, body, want string }{
		{"", " \n", "the body is empty"},
		{"lyer=a", somePoint, `unknown parameter "lyer"`},
		{"wkt=a", somePoint, "are for CSV"},
		{"", second(`{"type": "Point", "coordinates": [37.8, -122.4]}`), "feature 2: latitude -122.4 is outside -90 to 90: longitude and latitude may be swapped"},
		{"", second(`{"type": "Point", "coordinates": [1822585, 6141868]}`), "feature 2: the position 1.822585e+06, 6.141868e+06 is out of range"},
		{"", second(`{"type": "Point", "coordinates": [null, 1]}`), "feature 2: invalid geometry"},
		{"", second(`{"type": "Polygon", "coordinates": [[[0,0],[1,1],[1,0],[0,1],[0,0]]]}`), "feature 2: invalid geometry: two edges cross at longitude 0.5, latitude 0.5; to store the other features, add skipInvalid=true"},
		{"skipInvalid", "lat,lon\n-122.4,37.8\n", "no feature is valid: line 2: latitude -122.4"},
		{"latitude=lat", somePoint, "both latitude and longitude"},
		{"latitude=lat&longitude=lon", `{"gps": {"lat": 1, "lon": 2}}`, "match nothing; the record has gps"},
		{"latitude=lat&longitude=lng", `{"lat": 1, "lon": 2}`, "line 1 (record 1): half of the position is missing"},
		{"latitude=lat&longitude=lon&visibility=lable", `{"lat": 1, "lon": 2, "label": "ops"}`, "visibility: lable matches nothing"},
		{"latitude=lat&longitude=lon&time=t", `{"lat": 1, "lon": 2, "t": "soon"}`, `record 1: "soon" is not a time`},
		{"", second(`{"type": "MultiPoint", "coordinates": [` + strings.Repeat("[1,1],", 700_000) + `[1,1]]}`), "feature 2: the geometry has over 250000 vertices"},
		{"", second(pointWith(`"visibility": "a&b|c"`)), "feature 2: visibility"},
		{"", second(pointWith(`"properties": {"a": 1, "a": 2}`)), `feature 2: properties: "a" occurs twice`},
		{"", second(pointWith(`"properties": {"a": 1e999}`)), "feature 2: properties: 1e999 is too large"},
		{"", second(pointWith(`"id": "` + strings.Repeat("x", 1025) + `"`)), "feature 2: its id is over 1024 bytes"},
		{"", second(`{"name": "x"}`), "feature 2: expected GeoJSON"},
		{"", strings.TrimSuffix(second(somePoint), "]}"), "near line 2, the JSON is malformed or cut short"},
		{"", `{"features": [` + somePoint + `], "crs": {"properties": {"name": "EPSG:3857"}}}`, "EPSG:3857"},
		{"time=t", second(somePoint), "feature 2: the time is missing"},
		{"time=t", second(pointWith(`"properties": {"t": "soon"}`)), `feature 2: "soon" is not a time`},
		{"visibility=v", second(pointWith(`"properties": {"v": ["ops"]}`)), "feature 2: v: expected a text"},
		{"visibility=lable", pointWith(`"properties": {"label": "ops"}`), "visibility=lable names a property that no feature has"},
		{"", "lat,lon\n1,1\n-122.4,37.8\n", "line 3: latitude -122.4"},
		{"", "lat,lon\n1,1\n53.4,2.9 W\n", `line 3, column 2 (lon): "2.9 W" is not in decimal degrees`},
		{"", "lat,lon\n1,1\n53.4,\n", "line 3, column 2 (lon): half of the position is missing"},
		{"", "lat,lon\n53,4,-2,9\n", "line 2 has 4 cells"},
		{"", "lat,lon,n\n53.4,-2.9,\"1,234\"\n1.5,1,\"1,5\"\n1,1,\"1,234.5\"\n", `line 4, column 3 (n): "1,234.5" does not fit`},
		{"visibility=v", "v;wkt;load\n2.1;POINT(1 1);1.234\n", "add decimal=point or decimal=comma"},
		{"", "lat,lon,name53.4,-2.9,a", "--data-binary"},
		{"", "53.4,-2.9\n53.5,-2.8\n", "header=0"},
		{"", "a,b\n1,2\n", "no header names a latitude"},
		{"", "start_lat,start_lon,end_lat,end_lon\n1,2,3,4\n", "choose with latitude=start_lat"},
		{"", "lat,lon,a,a\n1,2,3,4\n", "have the same header"},
		{"", "n,wkt\n1,SRID=3857;POINT(1 1)\n", "line 2, column 2 (wkt): the CRS is SRID=3857"},
		{"time=t", "lat,lon,t\n1,1,01/02/2025\n", "dateOrder"},
		{"time=t", "lat,lon,t\n1,1,2025-01-02\n1,1,\n", "line 3, column 3 (t): the time is missing"},
		{"time=t", "lat,lon,t,timezone\n1,1,2025-01-31 23:30,\n1,1,2025-01-31 23:40,1\n", `line 3: the property "timezone" seems to give a time zone`},
		{"time=t", pointWith(`"properties": {"t": "2025-01-31 23:30", "in": "Europe/Vienna"}`), `feature 1: the property "in" seems to give a time zone`},
		{"time=t", "Time zone: GMT+1\nlat,lon,t\n1,1,2025-01-31 23:30\n", "line 1 speaks of a time zone"},
		{"time=3", "lat,lon,local time\n1,1,2025-01-31 23:30\n", "local in the header does not tell the offset"},
		{"time=at&timezone=Europe/Vienna", twoVans, `line 3: the clocks of Europe/Vienna showed "2025-10-26 02:30" twice`},
	} {
		if _, err := tryFeatures(t, c.parameters, c.body); fault.KindOf(err) != fault.Invalid || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.200s\ngave %v (%s)\nwant %s", c.body, err, fault.KindOf(err), c.want)
		}
	}
}

func TestFeatureBodiesHaveLimits(t *testing.T) {
	for want, body := range map[string]string{
		"over 250000 features": "x,y\n" + strings.Repeat("1,1\n", maxFeatures+1),
		"with their names":     "x,y," + strings.Repeat("h", 1<<19) + "\n" + strings.Repeat("1,1,1\n", 300),
		"are over 1 MiB":       pointWith(`"properties": {"a": "` + strings.Repeat("x", maxPropertySize) + `"}`),
	} {
		if _, err := tryFeatures(t, "", body); fault.KindOf(err) != fault.TooLarge || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}
