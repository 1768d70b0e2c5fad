package plugin

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/localcassandra"
)

// asMOST returns a data source whose store is the keyspace, and which cuts new months in zone.
func (p plant) asMOST(zone string) plant {
	return p.with(object{"layout": "most", "storeKeyspace": p.name, "layoutTimezone": zone, "allowWrites": true})
}

func (p plant) createAsMOST(table string) {
	p.t.Helper()
	p.exec("CREATE TABLE KS." + table + " (day timestamp, ts timestamp, value double, PRIMARY KEY (day, ts))")
}

// writeAsMOST sends MOST's three statements, from a machine in zone.
func (p plant) writeAsMOST(table, zone string, when time.Time, value float64) {
	p.t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		p.t.Fatal(err)
	}
	year, month, _ := when.In(location).Date()
	insert := "INSERT INTO " + p.name + "." + table + " (day, ts, value) VALUES (?, ?, ?)"
	localcassandra.Exec(p.t, insert, time.Date(year, month, 1, 0, 0, 0, 0, location).UnixMilli(), when.UnixMilli(), value)
	p.exec("DELETE FROM KS." + table + " WHERE day = 0")
	localcassandra.Exec(p.t, insert, int64(0), when.UnixMilli(), value)
}

// partitions shows a table as MOST would find it: the rows of each day, the zero row first.
func (p plant) partitions(table string) data.Frames {
	p.t.Helper()
	return p.cql("SELECT CAST(toUnixTimestamp(day) AS text) AS day, ts, value FROM "+table, object{"format": "series"})
}

func (p plant) everything(name string) data.Frames {
	p.t.Helper()
	return p.query("0001-01-01", "9999-12-31", toJSON(p.t, object{"datapoints": name}))
}

func (p plant) newest(name string) data.Frames {
	p.t.Helper()
	return p.query(plantFrom, plantTo, toJSON(p.t, object{"queryType": "latest", "datapoints": name}))
}

func TestMOST(t *testing.T) {
	t.Parallel()
	p := openPlant(t).asMOST("UTC")
	p.run("reads what MOST wrote in another zone", testMOSTRead)
	p.run("writes as MOST reads", testMOSTWrite)
	p.run("a month keeps its key", testMOSTKeepsKeys)
	p.run("deletes", testMOSTDelete)
	p.run("a write that does not fit changes nothing", testMOSTRefusals)
	p.run("what needs our own tables says so", testMOSTLacks)
	p.run("agrees with a model whatever the zones", testMOSTAgainstModel)
}

func testMOSTRead(t *testing.T, p plant) {
	p.createAsMOST("tem1")
	// In India the second reading is September's.
	for i, when := range []string{"2013-08-31T18:29", "2013-08-31T18:30", "2013-09-15", "2013-11-30T20:00"} {
		p.writeAsMOST("tem1", "Asia/Kolkata", at(when), float64(i+1))
	}
	p.exec("CREATE TABLE KS.tem2 (day text, ts timestamp, value double, PRIMARY KEY (day, ts))")
	p = p.with(object{"layout": "most", "storeKeyspace": p.name})

	want(t, p.everything("tem*"), "{datapoint=tem1} 2013-08-31T18:29=1 2013-08-31T18:30=2 2013-09-15=3 2013-11-30T20:00=4")
	want(t, p.query("2013-08-31", "2013-08-31T18:30", `{"datapoints": "tem1"}`), "{datapoint=tem1} 2013-08-31T18:29=1 2013-08-31T18:30=2")
	want(t, p.query("2013-08-01", "2013-12-01", `{"datapoints": "tem1", "aggregate": "sum", "window": "1mo"}`),
		"{datapoint=tem1} 2013-08-01=3 2013-09-01=3 2013-10-01=null 2013-11-01=4")
	want(t, p.query("2013-11-01", "2013-11-02", `{"datapoints": "tem1", "carry": true}`), "{datapoint=tem1} 2013-11-01=3")
	want(t, p.query(plantFrom, plantTo, `{"queryType": "list", "datapoints": "tem*"}`), "value", "tem1")
	silences := p.query("2013-09-01", "2013-12-01", `{"queryType": "silences", "datapoints": "tem1", "longerThan": "30d"}`)
	wantPhrases(t, render(silences), "2013-09-15|2013-11-30T20:00|tem1|")
	shared := plant{client: open(t)}
	shared.send("POST readings", p.send("GET readings?datapoint=tem1", "").ok().body, "Content-Type", "text/csv").ok()
	want(t, shared.everything("tem1"), render(p.everything("tem1")))

	frames := p.newest("tem1")
	want(t, frames, "{datapoint=tem1} 2013-11-30T20:00=4")
	if stat(frames, "Rows read") != 1 {
		t.Errorf("more than the zero row was read: %s", frames[0].Meta.ExecutedQueryString)
	}
	// So it is between MOST's second statement and its third.
	p.exec("DELETE FROM KS.tem1 WHERE day = 0")
	want(t, p.newest("tem1"), "{datapoint=tem1} 2013-11-30T20:00=4")
}

func testMOSTWrite(t *testing.T, p plant) {
	p.name = localcassandra.Keyspace(t)
	p = p.asMOST("Europe/Vienna")
	want(t, p.everything("*"), "no data")

	p.write("con1", "2013-08-31T21:59=1", "2013-08-31T22:00=2", "2013-09-02=3")
	p.write("con1", "2013-09-01=4")
	want(t, p.partitions("con1"),
		"{day=0, field=value} 2013-09-02=3",
		"{day=1375308000000, field=value} 2013-08-31T21:59=1",
		"{day=1377986400000, field=value} 2013-08-31T22:00=2 2013-09-01=4 2013-09-02=3")
	want(t, p.cql("SELECT table_name, column_name, type, kind FROM system_schema.columns WHERE keyspace_name = 'KS'"),
		"table_name|column_name|type|kind", "con1|day|timestamp|partition_key", "con1|ts|timestamp|clustering", "con1|value|double|regular")

	// MOST goes on writing beside us, and leaves an older reading in the zero row.
	p.writeAsMOST("con1", "Europe/Vienna", at("2013-09-04"), 5)
	want(t, p.newest("con1"), "{datapoint=con1} 2013-09-04=5")
	p.writeAsMOST("con1", "Europe/Vienna", at("2013-08-05"), 6)
	p.write("con1", "2013-09-03=7")
	want(t, p.newest("con1"), "{datapoint=con1} 2013-09-04=5")
}

func testMOSTKeepsKeys(t *testing.T, p plant) {
	p.createAsMOST("hum1")
	p.writeAsMOST("hum1", "Asia/Kolkata", at("2013-08-31T20:00"), 1)
	p.write("hum1", "2013-08-31T20:00=2", "2013-09-10=3", "2013-10-10=4")
	want(t, p.partitions("hum1"),
		"{day=0, field=value} 2013-10-10=4",
		"{day=1377973800000, field=value} 2013-08-31T20:00=2 2013-09-10=3",
		"{day=1380585600000, field=value} 2013-10-10=4")
}

func testMOSTDelete(t *testing.T, p plant) {
	p.createAsMOST("pow1")
	for i, when := range []string{"2013-08-10", "2013-08-31T23:00", "2013-09-01T03:00", "2013-09-10"} {
		p.writeAsMOST("pow1", "America/New_York", at(when), float64(i+1))
	}
	p.as("ed", "Editor").send("DELETE datapoints?name=pow1", "").fails(http.StatusForbidden)
	p.send("DELETE readings?datapoint=pow1&from=2013-09-01T03:00:00Z&to=2013-09-10T00:00:00Z", "").ok()
	want(t, p.partitions("pow1"), "{day=0, field=value} 2013-08-31T23:00=2", "{day=1375329600000, field=value} 2013-08-10=1 2013-08-31T23:00=2")

	p.send("DELETE readings?datapoint=pow1&from=0001-01-01T00:00:00Z&to=9999-01-01T00:00:00Z", "").ok()
	want(t, p.partitions("pow1"), "no data")
	want(t, p.newest("pow1"), "no data")

	p.write("pow1", "2013-09-10=5")
	p.send("DELETE datapoints?name=pow1", "").ok()
	p.refuses("SELECT * FROM pow1", nil, "does not exist")
	p.write("pow1", "2013-09-09=6")
	want(t, p.everything("pow1"), "{datapoint=pow1} 2013-09-09=6")
}

func testMOSTRefusals(t *testing.T, p plant) {
	p.exec("CREATE TABLE KS.accounts (id int PRIMARY KEY)")
	post := func(name, when string) reply {
		return p.send("POST readings", toJSON(t, []object{{"datapoint": "fine", "value": 1}, {"datapoint": name, "time": when, "value": 1}}))
	}
	const when = "2013-09-01T00:00:00Z"
	for _, name := range []string{"co_2", "Co-2", "CO2", "cö o2"} {
		post(name, when).fails(http.StatusBadRequest, "MOST would fold", `"co2"`)
	}
	for _, name := range []string{"1st", "°", strings.Repeat("a", 101)} {
		post(name, when).fails(http.StatusBadRequest, "cannot name a MOST table")
	}
	post("early", "1970-01-15T00:00:00Z").fails(http.StatusBadRequest, "January 1970", "zero row")
	post("accounts", when).fails(http.StatusConflict, "does not have MOST's columns")
	p.send("DELETE datapoints?name=accounts", "").fails(http.StatusNotFound)

	var many []object
	for i := range 51 {
		many = append(many, object{"datapoint": fmt.Sprint("fine", i), "value": 1})
	}
	p.send("POST readings", toJSON(t, many)).fails(http.StatusBadRequest, "51 tables")
	p.send("POST readings?dryRun=true", `{"datapoint": "fine", "value": 1}`).ok()
	want(t, p.query(plantFrom, plantTo, `{"queryType": "list", "datapoints": "fine*"}`), "value")
	want(t, p.cql("SELECT count(*) FROM accounts"), "count", "0")
}

func testMOSTLacks(t *testing.T, p plant) {
	for request, body := range map[string]string{
		"PUT datapoints":           `{"name": "tem1", "unit": "celsius"}`,
		"PUT zones":                `{"name": "campus"}`,
		"DELETE zones?name=campus": "",
		"POST pack?datapoint=tem1": "",
		"PUT layers":               `{"name": "fleet"}`,
		"POST setup":               "",
		"GET schema":               "",
	} {
		p.send(request, body).fails(http.StatusConflict, "MOST keyspace has no")
	}
	p.queryFails(plantFrom, plantTo, `{"queryType": "list", "of": "layers"}`, http.StatusConflict, "layout shared")
	want(t, p.cql("SELECT table_name FROM system_schema.tables WHERE keyspace_name = 'KS' AND table_name IN ('readings', 'layers')"), "table_name")
}

// testMOSTAgainstModel has MOST and the plugin write, each from several zones, in the hours round month ends.
func testMOSTAgainstModel(t *testing.T, p plant) {
	p.createAsMOST("mixed")
	zones := []string{"UTC", "Europe/Vienna", "Pacific/Kiritimati", "Pacific/Pago_Pago"}
	var writers []plant
	for _, zone := range zones {
		writers = append(writers, p.asMOST(zone))
	}
	random := rand.New(rand.NewPCG(1, 2))
	someTime := func() time.Time {
		return time.Date(2013, time.Month(2+random.IntN(4)), 1, 2*random.IntN(17)-16, 0, 0, 0, time.UTC)
	}
	model := map[time.Time]float64{}
	for step := range 80 {
		from, to, who := someTime(), someTime(), random.IntN(len(zones))
		switch action := random.IntN(10); {
		case action < 4:
			p.writeAsMOST("mixed", zones[who], from, float64(step))
			model[from] = float64(step)
		case action < 9:
			writers[who].write("mixed", fmt.Sprint(from.Format(time.RFC3339), "=", step), fmt.Sprint(to.Format(time.RFC3339), "=", step))
			model[from], model[to] = float64(step), float64(step)
			last := slices.MaxFunc(slices.Collect(maps.Keys(model)), time.Time.Compare)
			want(t, p.newest("mixed"), modelLine(model, last, last))
		default:
			to = from.Add(10 * time.Hour)
			p.send("DELETE readings?"+url.Values{"datapoint": {"mixed"}, "from": {from.Format(time.RFC3339)}, "to": {to.Format(time.RFC3339)}}.Encode(), "").ok()
			maps.DeleteFunc(model, func(when time.Time, _ float64) bool { return !when.Before(from) && !when.After(to) })
		}
		from = someTime()
		to = from.AddDate(0, random.IntN(3), 0).Add(6 * time.Hour)
		want(t, p.query(from.Format(time.RFC3339), to.Format(time.RFC3339), `{"datapoints": "mixed"}`), modelLine(model, from, to))
	}
}

func modelLine(model map[time.Time]float64, from, to time.Time) string {
	frame := data.NewFrame("", data.NewField("", nil, []time.Time{}), data.NewField("", data.Labels{"datapoint": "mixed"}, []float64{}))
	for _, when := range slices.SortedFunc(maps.Keys(model), time.Time.Compare) {
		if !when.Before(from) && !when.After(to) {
			frame.AppendRow(when, model[when])
		}
	}
	if frame.Rows() == 0 {
		return "no data"
	}
	return render(data.Frames{frame.SetMeta(&data.FrameMeta{Type: data.FrameTypeTimeSeriesMulti})})
}
