package plugin

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	"zerorow/internal/publicdata"
	"zerorow/pkg/internal/ingest"
)

// TestReadings shares one store. Each part keeps to names of its own.
func TestReadings(t *testing.T) {
	c := open(t)
	for name, test := range map[string]func(*testing.T, client){
		"formats": testReadingFormats, "dry run": testDryRun, "bad input": testBadReadings, "body limits": testBodyLimits,
		"roles": testReadingRoles, "line protocol": testLenientLines, "export": testExport, "delete": testDeleteReadings,
		"filter": testForce, "public files": testPublicReadings, "a silent sensor": testSilentSensor,
	} {
		t.Run(name, func(t *testing.T) { test(t, c.in(t)) })
	}
}

func (c client) postAs(contentType, query, body string, headers ...string) reply {
	c.t.Helper()
	return c.send("POST readings?"+query, body, append(headers, "Content-Type", contentType)...)
}

// wantStored checks a datapoint's readings, given as "2025-01-31T23:30:00Z,21.5".
func (c client) wantStored(name string, readings ...string) {
	c.t.Helper()
	lines := []string{"datapoint,time,value"}
	for _, reading := range readings {
		lines = append(lines, name+","+reading)
	}
	wanted := strings.Join(lines, "\n") + "\n"
	if got := c.send("GET readings?datapoint="+url.QueryEscape(name), "").ok().body; got != wanted {
		c.t.Errorf("got:\n%swant:\n%s", got, wanted)
	}
}

func (c client) wantNoDatapoints(part string) {
	c.t.Helper()
	if got := c.send("GET datapoints?q="+part, "").ok().body; got != "[]\n" {
		c.t.Errorf("datapoints were created: %s", got)
	}
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if _, err := writer.Write([]byte(text)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func testReadingFormats(t *testing.T, c client) {
	const csv = "time,m.v\n2025-01-31T23:30:00Z,21.5\n"
	for name, body := range map[string][3]string{
		"json":   {"application/json", `{"datapoint": "m.v", "time": "2025-01-31T23:30:00Z", "value": 21.5}`},
		"ndjson": {"application/x-ndjson", `{"datapoint": "m.v", "time": 1738366200000, "value": 21.5}` + "\n"},
		"csv":    {"text/csv", csv},
		"latin":  {"text/csv; charset=windows-1252", "K\xfcche\n" + csv},
		"utf16":  {"text/csv", "\xff\xfe" + strings.Join(strings.Split(csv, ""), "\x00") + "\x00"},
		"gzip":   {"text/csv", gzipped(t, csv), "gzip"},
		"influx": {"text/plain; charset=utf-8", "m v=21.5 1738366200000000000\n"},
	} {
		answer := c.postAs(body[0], "prefix=formats/"+name+"/", body[1], "Content-Encoding", body[2]).ok()
		wantPhrases(t, answer.body, `{"stored":1,"filtered":{},"empty":0,"replaced":0,`)
		c.wantStored("formats/"+name+"/m.v", "2025-01-31T23:30:00Z,21.5")
	}
	c.postAs("application/x-www-form-urlencoded", "datapoint=formats/curl", csv).fails(415, "format=csv")
	c.postAs("application/x-www-form-urlencoded", "datapoint=formats/curl&format=csv", csv).ok()

	c.postAs("text/csv", "prefix=formats/", "time,Temp (°C)\n2025-01-31,1\n").ok()
	wantPhrases(t, c.send("GET datapoints?q=formats/Temp", "").ok().body, `"unit":"°C"`)
}

func testDryRun(t *testing.T, c client) {
	answer := c.postAs("text/csv", "dryRun=true&prefix=dry/&timezone=Europe/Vienna", "Datum;T;Notiz\n31.01.2025 23:30;21,5;kalt\n").ok()
	wantPhrases(t, answer.body, `"stored":1`, `"dryRun":true`, `"ignored":["Notiz"]`,
		`"read":{"format":"csv","delimiter":"semicolon","header":1,"time":["Datum"],"value":["T"],"decimal":"comma","timezone":"Europe/Vienna","dateOrder":"dmy"}`,
		`"datapoint":"dry/T"`, `"readings":[{"time":"2025-01-31T22:30:00Z","value":21.5}]`)
	answer = c.postAs("text/csv", "dryRun=true&prefix=dry/", "Logger\ntime,a,b,note\n,°C,%,\n2025-01-31,1,,x\n").ok()
	wantPhrases(t, answer.body, `"columns":["time","a","b","note"],"blank":["b"],"firstRow":4`)
	c.wantNoDatapoints("dry/")
}

func testBadReadings(_ *testing.T, c client) {
	const good = "time,a,b\n2025-01-30,1,2\n"
	c.postAs("text/csv", "prefix=bad/", good+"2025-01-31,3,x4\n").fails(400, "line 3, column 3 (b)", `"x4" is not a number`)
	c.postAs("text/csv", "prefix=bad/", good+"2025-01-31,inf,4\n").fails(400, "line 3, column 2 (a)", "not a finite number")
	c.postAs("text/csv", "prefix=bad/", good+"2200-01-31,3,4\n").fails(400, "line 3", "allowFuture")
	c.postAs("text/csv", "prefix=bad/", good+"# K\xfcche\n").fails(400, "line 3", "charset")
	c.postAs("text/csv", "prefix=bad/&charset=klingon", good).fails(415, "klingon")
	c.postAs("text/csv", "prefix=bad/", gzipped(c.t, good)).fails(400, "Content-Encoding: gzip")
	c.postAs("text/csv", "prefix=bad/", gzipped(c.t, good)[:20], "Content-Encoding", "gzip").fails(400, "not whole gzip")
	c.postAs("text/csv", "prefix=bad/", good, "Content-Encoding", "br").fails(415, "gzip")
	c.postAs("text/csv", "prefix=bad/", "PK\x03\x04\x14\x00").fails(400, "save the sheet as CSV")
	c.postAs("text/csv", "prefix=bad/"+strings.Repeat("n", 1024), good).fails(400, "1024 bytes")
	c.send("POST readings", `[{"datapoint": "bad/a", "value": 1},`+"\n"+`{"datapoint": "bad/b"}]`).fails(400, "line 2", "no value")
	c.wantNoDatapoints("bad/")
}

func testBodyLimits(t *testing.T, c client) {
	padded := func(size int) string {
		const reading = `{"datapoint": "limits/a", "time": "2025-01-31", "value": 1}`
		return reading + strings.Repeat(" ", size-len(reading))
	}
	c.send("POST readings", padded(ingest.MaxBody+1)).fails(413, "8 MiB", "gzip")
	// Were it unpacked to the end, the missing checksum would be the fault.
	bomb := gzipped(t, padded(ingest.MaxUnpacked+1<<20))
	c.send("POST readings", bomb[:len(bomb)-8], "Content-Encoding", "gzip").fails(413, "64 MiB")
	objects := func(count int) string { return gzipped(t, "["+strings.Repeat("{},", count)+"{}]") }
	c.send("PUT datapoints", objects(21<<20), "Content-Encoding", "gzip").fails(413, "16 MiB")
	c.send("PUT zones", objects(maxListed), "Content-Encoding", "gzip").fails(413, "100000 items")
	c.send("PUT zones", "{"+strings.Repeat(`"a":1,`, maxFields)+`"a":1}`).fails(413, "100 fields")
	c.wantNoDatapoints("limits/")
	c.send("POST readings", padded(ingest.MaxBody)).ok()
	c.wantStored("limits/a", "2025-01-31T00:00:00Z,1")
}

func testReadingRoles(t *testing.T, c client) {
	const body, remove = `{"datapoint": "roles/a", "time": "2025-01-31", "value": 1}`, "DELETE readings?datapoint=roles/a&from=0&to=2025-02-01T00:00:00Z"
	readOnly := open(t, object{"storeKeyspace": c.keyspace(), "allowWrites": false})
	for _, refused := range []client{c.as("v", "Viewer"), c.as("n", "None"), c.as("", "Admin"), c.withoutUser(), readOnly} {
		refused.send("POST readings", body).fails(403)
		refused.send("POST readings?dryRun=true", body).fails(403)
		refused.send(remove, "").fails(403)
	}
	c.wantNoDatapoints("roles/")
	editor := c.as("e", "Editor")
	editor.send("POST readings", body).ok()
	editor.send(remove, "").fails(403, "Admin")
	c.as("v", "Viewer").wantStored("roles/a", "2025-01-31T00:00:00Z,1")

	cleared := open(t, object{"storeKeyspace": c.keyspace(), "authorizations": object{"roles": object{"Admin": []string{"ops"}}}})
	cleared.send("PUT datapoints", `{"name": "roles/a", "visibility": "ops"}`).ok()
	outsider := cleared.as("e", "Editor")
	outsider.send("GET readings?datapoint=roles/a", "").fails(404)
	if answer := outsider.send("POST readings", strings.Replace(body, ": 1}", ": 2}", 1)); answer.status < 400 {
		t.Errorf("a write to a hidden datapoint answered %s", answer.body)
	}
	cleared.wantStored("roles/a", "2025-01-31T00:00:00Z,1")
}

func testLenientLines(t *testing.T, c client) {
	c.write("lines.input", "2025-01-01=1")
	c.send("PUT datapoints", `{"name": "lines.computed", "formula": "x", "inputs": {"x": "lines.input"}}`).ok()
	answer := c.postAs("text/plain", "", "lines,host=a idle=97,state=\"up\" 1738366200\nlines idle=\nlines computed=1 1738366200\n").ok()
	wantPhrases(t, answer.body, `"stored":1`, `"skipped":{"datapoint":1,"syntax":1,"text":1}`, `"firstSkipped":"line 2, column 12`)
	want(t, c.query("2025-01-01", "2025-02-01", `{"tags": {"host": "a"}}`), "{datapoint=lines.idle,host=a, host=a} 2025-01-31T23:30=97")

	c.send("POST readings", `[{"datapoint": "lines.new", "value": 1}, {"datapoint": "lines.computed", "value": 1}]`).fails(409, "formula")
	c.wantNoDatapoints("lines.new")
	c.wantStored("lines.computed", "2025-01-01T00:00:00Z,1")
}

func testExport(t *testing.T, c client) {
	query := url.Values{}
	for _, name := range []string{"=1+1", `export "a", b`, " export\nc "} {
		c.write(name, "1969-12-31T23:59:59.999Z=-0.1", "2025-01-31T23:30=1.234", "2025-02-01=1e300")
		query.Add("datapoint", name)
	}
	var long strings.Builder // so that the answer comes in several parts
	for i := range 20_000 {
		fmt.Fprintf(&long, "%d,%d\n", 1738366200+i, i)
	}
	c.postAs("text/csv", "datapoint=export/long", long.String()).ok()
	query.Add("datapoint", "export/long")

	exported := c.send("GET readings?"+query.Encode(), "").ok()
	wantPhrases(t, exported.header.Get("Content-Type"), "text/csv")
	wantPhrases(t, exported.body, "\n'=1+1,2025-01-31T23:30:00Z,1.234\n")
	for _, name := range query["datapoint"] {
		c.send("DELETE datapoints?name="+url.QueryEscape(name), "").ok()
	}
	wantPhrases(t, c.postAs("text/csv", "", exported.body).ok().body, `"stored":20009`)
	if again := c.send("GET readings?"+query.Encode(), "").ok(); again.body != exported.body {
		t.Errorf("the second export starts:\n%.600s\nand the first:\n%.600s", again.body, exported.body)
	}

	part := c.send("GET readings?datapoint=export/long&from=2025-01-31T23:30:01Z&to=1738366202000", "").ok()
	if part.body != "datapoint,time,value\nexport/long,2025-01-31T23:30:01Z,1\nexport/long,2025-01-31T23:30:02Z,2\n" {
		t.Errorf("both ends should be included:\n%s", part.body)
	}
	c.send("GET readings", "").fails(400, "datapoint")
	c.send("GET readings?datapoint=export/long&datapoint=export/none", "").fails(404, "export/none")
	c.send("GET readings?datapoint=export/long&from=yesterday", "").fails(400, "from")
	c.send("GET readings?datapoint=export/long&start=0", "").fails(400, "start")
}

func testDeleteReadings(t *testing.T, c client) {
	c.write("delete/a", "2025-01-30=1", "2025-01-31=2", "2025-02-01=3")
	c.send("DELETE readings?datapoint=delete/a", "").fails(400, "from")
	c.send("DELETE readings?datapoint=delete/a&from=0&to=", "").fails(400, "to")
	c.send("DELETE readings?datapoint=delete/a&from=2&to=1", "").fails(400, "before")
	c.send("DELETE readings?datapoint=delete/a&from=0&to=2026-01-01T00:00:00Z&dryRun=true", "").fails(400, "dryRun")
	c.send("DELETE readings?datapoint=delete/*&from=0&to=1", "").fails(404)
	c.send("DELETE readings?datapoint=delete/a&from=2025-01-31T00:00:00Z&to=2025-02-01T01:00:00+01:00", "").ok()
	c.wantStored("delete/a", "2025-01-30T00:00:00Z,1")
	want(t, c.query("2025-01-01", "2025-03-01", `{"queryType": "latest", "datapoints": "delete/a"}`), "{datapoint=delete/a} 2025-01-30=1")
}

func testForce(t *testing.T, c client) {
	const body = "2025-01-01,20\n2025-01-02,20.1\n2025-01-03,99\n"
	c.send("PUT datapoints", `{"name": "force/a", "deadband": 1, "max": 50}`).ok()
	wantPhrases(t, c.postAs("text/csv", "datapoint=force/a", body).ok().body, `{"stored":1,"filtered":{"deadband":1,"max":1}`)
	c.wantStored("force/a", "2025-01-01T00:00:00Z,20")
	wantPhrases(t, c.postAs("text/csv", "datapoint=force/a&force=true", body).ok().body, `{"stored":3,"filtered":{}`)
	c.wantStored("force/a", "2025-01-01T00:00:00Z,20", "2025-01-02T00:00:00Z,20.1", "2025-01-03T00:00:00Z,99")
}

func testPublicReadings(t *testing.T, c client) {
	const fluvius = "time=Van+datum&time=Van+tijdstip&series=Register&value=Volume&timezone=Europe/Brussels"
	for _, file := range []struct{ name, query, counts string }{
		{"nab_ambient_temperature", "datapoint=ambient", `{"stored":7267,"filtered":{},"empty":0,"replaced":0`},
		{"nab_machine_temperature", "datapoint=machine", `{"stored":22683,"filtered":{},"empty":0,"replaced":12`},
		{"hobo_u23_logger", "", `{"stored":4000,"filtered":{},"empty":0,"replaced":0`},
		{"fluvius_electricity_15min", fluvius, `{"stored":1282,"filtered":{},"empty":2566,"replaced":0`},
	} {
		wantPhrases(t, c.postAs("text/csv", file.query, string(publicdata.Read(t, "readings/"+file.name+".csv"))).ok().body, file.counts)
	}
	hobo := c.query("2017-01-01", "2017-01-13T09:00", `{"datapoints": "Temp, °F*"}`)
	want(t, hobo, "{datapoint=Temp, °F (LGR S/N: 10173910, SEN S/N: 10173910)} 2017-01-13T09:00=31.44")
	sum, _ := c.query("2021-01-01", "2022-01-01", `{"datapoints": "Afname Dag", "aggregate": "sum", "window": "range"}`)[0].FloatAt(1, 0)
	if !(math.Abs(sum-18.142) < 1e-9) {
		t.Errorf("Afname Dag sums to %v, want 18.142", sum)
	}
}

func testSilentSensor(t *testing.T, c client) {
	const silent = "ward/7"
	overdue := map[string]float64{}
	for i := range 10 {
		name, taken := fmt.Sprint("ward/", i), time.Now()
		if overdue[name] = 0; name == silent {
			overdue[name], taken = 1, taken.Add(-time.Hour)
		}
		c.send("PUT datapoints", toJSON(t, object{"name": name, "zone": "ward", "watchdog": "30m"})).ok()
		c.write(name, taken.Format(time.RFC3339)+"=21")
	}
	show := func(what string) map[string]float64 {
		values := map[string]float64{}
		for _, frame := range c.asAlert().query("2025-01-01", "2025-01-02", `{"queryType": "latest", "zone": "ward", "show": "`+what+`"}`) {
			values[frame.Fields[0].Labels["datapoint"]], _ = frame.FloatAt(0, 0)
		}
		return values
	}
	if got := show("overdue"); !maps.Equal(got, overdue) {
		t.Errorf("overdue is %v, want %v", got, overdue)
	}
	before := show("age")
	time.Sleep(5 * time.Millisecond)
	if after := show("age"); before[silent] < 3600 || after[silent] <= before[silent] || after["ward/0"] > 1800 {
		t.Errorf("the ages went from %v to %v", before, after)
	}
	c.send("POST readings?datapoint="+silent, `{"value": 21}`).ok()
	if got := show("overdue"); got[silent] != 0 {
		t.Errorf("after a new reading, overdue is %v", got)
	}
}
