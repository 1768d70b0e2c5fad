package plugin

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/localcassandra"
)

const (
	kitchen = "0a000000-0000-4000-8000-000000000001"
	cellar  = "0a000000-0000-4000-8000-000000000002"
)

// saved is a query as the other plugin's editor saves it: with the fields of both its modes.
func (p plant) saved(fields ...object) string {
	model := object{
		"queryType": "query", "datasourceId": 3, "rawQuery": false, "target": "select metric",
		"keyspace": p.name, "table": "rooms", "columnId": "sensor", "columnTime": "at", "columnValue": "temp", "valueId": kitchen,
	}
	for _, more := range fields {
		maps.Copy(model, more)
	}
	return toJSON(p.t, model)
}

func (p plant) runSaved(fields ...object) data.Frames {
	p.t.Helper()
	return p.query(plantFrom, plantTo, p.saved(fields...))
}

func rawTarget(statement string) object { return object{"rawQuery": true, "target": statement} }

func TestSwitching(t *testing.T) {
	t.Parallel()
	p := openPlant(t,
		"CREATE TABLE KS.rooms (sensor uuid, at timestamp, temp float, humidity int, room text, note text, PRIMARY KEY (sensor, at)) WITH CLUSTERING ORDER BY (at DESC)",
		"CREATE TABLE KS.meters (id int, day text, at timestamp, seconds bigint, kwh decimal, PRIMARY KEY ((id, day), at))")
	p.insert("rooms (sensor, at, temp, humidity, room, note)",
		kitchen+", '2025-01-31T23:00Z', 19, 40, 'a,b', 'off'",
		kitchen+", '2025-01-31T23:30Z', 20.1, 41, 'a,b', 'on'",
		kitchen+", '2025-02-01T02:00Z', 21, 42, 'a,b', 'off'",
		cellar+", '2025-02-01T01:00Z', 12, 70, 'it''s', 'on'")
	p.insert("meters (id, day, at, seconds, kwh)",
		"1, '2025-01-31', '2025-01-31T23:45Z', 1738367100, 1.5", "1, '2025-02-01', '2025-02-01T00:00Z', 1738368000, 2.5",
		"2, '2025-02-01', '2025-02-01T00:00Z', 1738368000, 7")

	p.run("the configurator's queries", testSavedBuilt)
	p.run("raw queries", testSavedRaw)
	p.run("alert rules", testSavedAlerts)
	p.run("variables in queries", testSavedPasting)
	p.run("queries for variables", testSavedVariableQueries)
	p.run("the guards hold", testSavedGuards)
	p.run("settings", testSavedSettings)
}

const (
	kitchenLine = "{field=temp, sensor=" + kitchen + "} 2025-01-31T23:30=20.1 2025-02-01T02:00=21"
	cellarLine  = "{field=temp, sensor=" + cellar + "} 2025-02-01T01:00=12"
	inSavedTime = " at >= $__timeFrom AND at <= $__timeTo"
)

func testSavedBuilt(t *testing.T, p plant) {
	both := object{"valueId": cellar + ", " + kitchen + ","}
	want(t, p.runSaved(both), kitchenLine, cellarLine)
	want(t, p.runSaved(object{"queryType": nil, "keyspace": "", "format": "time_series"}), kitchenLine)
	want(t, p.runSaved(both, object{"instant": true}), "{field=temp, sensor="+kitchen+"} 2025-02-01T02:00=21", cellarLine)
	wantPhrases(t, legendsOf(p.runSaved(object{"alias": "in {{ sensor }}"})), `["in `+kitchen+`"]`)

	meters := object{"table": "meters", "columnId": "id", "columnValue": "kwh", "valueId": "1,2"}
	p.queryFails(plantFrom, plantTo, p.saved(meters), http.StatusBadRequest, "ALLOW FILTERING")
	want(t, p.runSaved(meters, object{"filtering": true}), "{field=kwh, id=1} 2025-01-31T23:45=1.5 2025-02-01=2.5", "{field=kwh, id=2} 2025-02-01=7")

	want(t, p.runSaved(object{"valueId": ""}), "no data")
	p.queryFails(plantFrom, plantTo, p.saved(object{"valueId": "kitchen"}), http.StatusBadRequest, "valueId", `"kitchen"`, "uuid")
	p.queryFails(plantFrom, plantTo, p.saved(object{"columnTime": ""}), http.StatusBadRequest, "columnTime is empty")
}

func testSavedRaw(t *testing.T, p plant) {
	const rows = " FROM rooms WHERE sensor IN (" + kitchen + ", " + cellar + ") AND" + inSavedTime
	want(t, p.runSaved(rawTarget("SELECT sensor, temp, at"+rows)), kitchenLine, cellarLine)
	wantPhrases(t, legendsOf(p.runSaved(rawTarget("SELECT sensor, CAST(temp AS double), at, room"+rows), object{"alias": "{{ room }}"})), `["a,b" "it's"]`)

	// Tables, maps and stat panels were built on a frame for each name, with all its columns.
	frames := p.runSaved(rawTarget("SELECT room, temp, humidity, at"+rows), object{"alias": "{{room}} from {{ humidity }}"})
	want(t, frames, "room|temp|humidity|at", "a,b|21|42|2025-02-01T02:00", "a,b|20.1|41|2025-01-31T23:30", "room|temp|humidity|at", "it's|12|70|2025-02-01T01:00")
	wantPhrases(t, frames[0].Name+" "+frames[1].Name+" "+legendsOf(frames), `a,b it's ["a,b from 42" "a,b from 42" "it's from 70" "it's from 70"]`)
	want(t, p.runSaved(rawTarget("SELECT room, temp, at, note"+rows)),
		"room|temp|at|note", "a,b|21|2025-02-01T02:00|off", "a,b|20.1|2025-01-31T23:30|on", "room|temp|at|note", "it's|12|2025-02-01T01:00|on")
	want(t, p.runSaved(rawTarget("SELECT room, max(temp) AS top"+rows+" GROUP BY sensor")), "room|top", "a,b|21", "room|top", "it's|12")
	want(t, p.runSaved(rawTarget("SELECT room, note FROM rooms WHERE sensor IN ()")), "no data")
	want(t, p.runSaved(rawTarget("SELECT room AS text, at AS time"+rows+" PER PARTITION LIMIT 1"), object{"format": "table"}),
		"text|time", "a,b|2025-02-01T02:00", "it's|2025-02-01T01:00")

	frames = p.with(object{"maxSeries": 1}).runSaved(rawTarget("SELECT room, note" + rows))
	want(t, frames, "room|note", "a,b|off", "a,b|on")
	wantPhrases(t, notices(frames), "maxSeries")
}

func testSavedAlerts(t *testing.T, p plant) {
	rule := object{"queryType": "alert"}
	alert := plant{p.asAlert(), p.name}
	want(t, alert.runSaved(rule), kitchenLine)

	two := rawTarget("SELECT id, kwh, seconds, at, day FROM meters WHERE id IN (1, 2) AND day = '2025-02-01'")
	// A rule made from a panel keeps the panel's queryType, and a rule's preview lacks the header.
	for _, frames := range []data.Frames{alert.runSaved(two, rule), alert.runSaved(two), p.runSaved(two, rule)} {
		want(t, frames,
			"{day=2025-02-01, field=kwh, id=1} 2025-02-01=2.5", "{day=2025-02-01, field=kwh, id=2} 2025-02-01=7",
			"{day=2025-02-01, field=seconds, id=1} 2025-02-01=1.738368e+09", "{day=2025-02-01, field=seconds, id=2} 2025-02-01=1.738368e+09")
	}
	want(t, alert.runSaved(rule, rawTarget("SELECT sensor, temp, at, note FROM rooms WHERE sensor = "+kitchen+" AND"+inSavedTime)),
		strings.Replace(kitchenLine, "sensor=", "note=off, sensor=", 1))
	want(t, alert.runSaved(rule, rawTarget("SELECT room, max(temp) AS top FROM rooms WHERE sensor = "+kitchen)), "room|top", "a,b|21")
	want(t, alert.query("2020-01-01", "2020-01-02", p.saved(rule)), "no data")
	alert.queryFails(plantFrom, plantTo, p.saved(rule, object{"valueId": "$sensor"}), http.StatusBadRequest, "$sensor has no value")
}

func testSavedPasting(t *testing.T, p plant) {
	dashboard := object{"timezone": "Europe/Vienna", "variables": object{
		"sensors": []string{kitchen, cellar}, "rooms": []string{"a,b", "it's"}, "room": "it's", "spelled": "'it''s'",
		"table": "rooms", "column": "temp", "since": "'2025-01-31T23:15Z'", "filter": "AND humidity > 50 ALLOW FILTERING",
	}}
	for _, ids := range []string{"$sensors", "${sensors:csv}", "[[sensors]]", kitchen + ",$sensors"} {
		want(t, p.runSaved(dashboard, object{"valueId": ids, "table": "$table", "columnValue": "${column}"}), kitchenLine, cellarLine)
	}
	for condition, lines := range map[string][]string{
		"sensor IN ($sensors) AND at > $since":                   {kitchenLine, cellarLine},
		"sensor IN (${sensors:csv}) AND" + inSavedTime:           {kitchenLine, cellarLine},
		"sensor IN ($sensors) $filter":                           {cellarLine},
		"room = '$room' ALLOW FILTERING":                         {cellarLine},
		"room = $spelled ALLOW FILTERING":                        {cellarLine},
		"room = ${room:sqlstring} ALLOW FILTERING":               {cellarLine},
		"sensor = " + kitchen + " AND at >= '${__from:date}'":    {kitchenLine},
		"sensor = " + kitchen + " AND at >= '$__timeFrom'":       {kitchenLine},
		"sensor = " + kitchen + " AND at >= $__unixEpochFrom000": {kitchenLine},
	} {
		want(t, p.runSaved(dashboard, rawTarget("SELECT sensor, $column, at FROM $table WHERE "+condition)), lines...)
	}

	// In Vienna the range lies in 1 February.
	const meter = "SELECT id, kwh, at FROM meters WHERE id = 1 AND "
	for _, condition := range []string{
		"day IN ('${__from:date:YYYY-MM-DD}', '${__to:date:YYYY-MM-DD}')",
		"day IN ($__buckets(1d, yyyy-MM-dd, Europe/Vienna))",
		"day = '2025-02-01' AND seconds >= ${__from:date:seconds} AND seconds <= $__unixEpochTo ALLOW FILTERING",
	} {
		want(t, p.runSaved(dashboard, rawTarget(meter+condition)), "{field=kwh, id=1} 2025-02-01=2.5")
	}
	p.queryFails(plantFrom, plantTo, p.saved(rawTarget(meter+"day = '${__from:date:dddd}'")), http.StatusBadRequest, "is not one of YYYY")
	p.queryFails(plantFrom, plantTo, p.saved(dashboard, rawTarget(meter+"day = ${room:regex}")), http.StatusBadRequest, "${room:regex}", "csv")
}

func testSavedVariableQueries(t *testing.T, p plant) {
	want(t, p.query(plantFrom, plantTo, `{"query": "SELECT sensor, room FROM rooms"}`), "value|text", kitchen+"|a,b", cellar+"|it's")
	want(t, p.query(plantFrom, plantTo, `{"query": "SELECT day FROM meters WHERE id = $id ALLOW FILTERING", "variables": {"id": ["2"]}}`),
		"value|text", "2025-02-01|2025-02-01")
}

func testSavedGuards(_ *testing.T, p plant) {
	for _, fields := range []object{
		{"keyspace": "system_auth", "table": "roles"},
		{"columnValue": "salted_hash FROM system_auth.roles --"},
		rawTarget("SELECT role, salted_hash FROM $from"),
	} {
		p.queryFails(plantFrom, plantTo, p.saved(fields, withVariables(object{"from": "system_auth.roles"})), http.StatusForbidden, "system_auth")
	}
	p.queryFails(plantFrom, plantTo, p.saved(rawTarget("TRUNCATE rooms")), http.StatusBadRequest, "only a SELECT")
}

func testSavedSettings(t *testing.T, p plant) {
	provisioned := func(more object) client {
		jsonData := object{"keyspace": p.name, "user": "", "consistency": "ONE", "timeout": "60", "useCustomTLS": false, "certPath": "", "allowedAuthenticators": ""}
		maps.Copy(jsonData, more)
		return openWith(t, backend.DataSourceInstanceSettings{URL: localcassandra.Address(t), JSONData: []byte(toJSON(t, jsonData))})
	}
	c := provisioned(nil)
	c.saveAndTest(backend.HealthStatusOk)
	want(t, c.query(plantFrom, plantTo, p.saved(object{"keyspace": ""})), kitchenLine)
	if got := c.source.settings.connection.Timeout.String(); got != "1m0s" {
		t.Errorf("the timeout is %s, want a minute", got)
	}
	provisioned(object{"useCustomTLS": true, "caPath": "/etc/ca.pem"}).saveAndTest(backend.HealthStatusError, "caPath", "secureJsonData.tlsCACert")
}
