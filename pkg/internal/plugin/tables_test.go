package plugin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"zerorow/internal/localcassandra"
)

// ownTables is a client whose default keyspace holds a user's own tables.
type ownTables struct {
	client
	name string
}

func openTables(t *testing.T) ownTables {
	t.Helper()
	name := localcassandra.CreateKeyspace(t)
	return ownTables{open(t, object{"keyspace": name, "allowWrites": false}).as("viewer", "Viewer"), name}
}

func (c ownTables) subtest(name string, test func(*testing.T, ownTables)) {
	c.t.Run(name, func(t *testing.T) { test(t, ownTables{c.in(t), c.name}) })
}

func (c ownTables) create(table, definition string) {
	c.t.Helper()
	localcassandra.Exec(c.t, "CREATE TABLE "+c.name+"."+table+" "+definition)
}

// insert takes a table with its columns in brackets, and each row's values as CQL.
func (c ownTables) insert(into string, rows ...string) {
	c.t.Helper()
	for _, row := range rows {
		localcassandra.Exec(c.t, "INSERT INTO "+c.name+"."+into+" VALUES ("+row+")")
	}
}

// year2025 runs a query over that year, given the keys of its table object and any other fields.
func (c ownTables) year2025(table string, fields ...string) []string {
	c.t.Helper()
	return strings.Split(render(c.query("2025-01-01", "2026-01-01", tableQuery(table, fields...))), "\n")
}

func tableQuery(table string, fields ...string) string {
	return "{" + strings.Join(append(fields, `"table": {`+table+`}`), ", ") + "}"
}

func wantLines(t *testing.T, got []string, lines ...string) {
	t.Helper()
	if !slices.Equal(got, lines) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

const (
	climate = `"name": "climate", "time": {"ts": "native"}, "bucket": {"month": "yyyyMM"}, "every": "1mo"`
	northA  = climate + `, "values": "temp", "where": {"site": "north", "sensor": "a,b"}`
)

func TestQueriesOfAMappedTable(t *testing.T) {
	t.Parallel()
	c := openTables(t)
	c.create("climate", `(site text, sensor text, month int, ts timestamp, temp double, humidity int, note blob,
		PRIMARY KEY ((site, sensor, month), ts)) WITH CLUSTERING ORDER BY (ts DESC)`)
	c.insert("climate (site, sensor, month, ts, temp, humidity)",
		`'north', 'a,b', 202501, '2025-01-31 23:30Z', 5, 40`,
		`'north', 'a,b', 202501, '2025-01-31 23:45Z', null, 41`,
		`'north', 'a,b', 202502, '2025-02-01 00:30Z', 7, null`,
		`'north', 'it''s', 202502, '2025-02-02 00:00Z', 9, 50`,
		`'north', 'a', 202502, '2025-02-02 00:00Z', 1, 1`,
		`'south', '$SYS/load', 202503, '2025-03-01 00:00Z', 3, 60`)
	const a = "{field=temp, sensor=a,b, site=north} "

	c.subtest("readings ascend over buckets, and a null is a gap", func(t *testing.T, c ownTables) {
		frames := c.query("2025-01-31T23:30", "2025-02-01T00:30", tableQuery(northA))
		want(t, frames, a+"2025-01-31T23:30=5 2025-01-31T23:45=null 2025-02-01T00:30=7")
		if cql := frames[0].Meta.ExecutedQueryString; strings.Contains(cql, "FILTERING") || !strings.Contains(cql, `"month" = 202502`) {
			t.Errorf("ran %s", cql)
		}
		if partitions, rows := stat(frames, "Partitions read"), stat(frames, "Rows read"); partitions != 2 || rows != 3 || notices(frames) != "none" {
			t.Errorf("read %d partitions and %d rows, with the notices %s", partitions, rows, notices(frames))
		}
	})
	c.subtest("aggregates leave nulls out", func(t *testing.T, c ownTables) {
		wantLines(t, c.year2025(northA, `"aggregate": ["min", "mean", "count"], "window": "range"`),
			"{aggregate=count, "+a[1:]+"2025-01-01=2", "{aggregate=mean, "+a[1:]+"2025-01-01=6", "{aggregate=min, "+a[1:]+"2025-01-01=5")
		wantLines(t, c.year2025(northA, `"aggregate": "sum", "window": "1mo", "timezone": "Europe/Vienna", "fill": "none"`), a+"2025-01-31T23:00=12")
	})
	c.subtest("a value is held from an earlier bucket", func(t *testing.T, c ownTables) {
		want(t, c.query("2025-06-01", "2025-06-02", tableQuery(northA, `"carry": true`)), a+"2025-06-01=7")
		want(t, c.query("2025-02-01", "2025-02-01T01:00", tableQuery(northA, `"aggregate": "twa", "window": "1h"`)), a+"2025-02-01=6")
	})
	c.subtest("each value of where and each column is a series", func(t *testing.T, c ownTables) {
		both := climate + `, "values": ["temp", "humidity"], "where": {"site": "north", "sensor": ["it's", "a,b", "it's"]}`
		var legends []string
		for _, frame := range c.query("2025-01-01", "2026-01-01", tableQuery(both, `"alias": "{{field}} of {{sensor}}"`)) {
			legends = append(legends, frame.Fields[1].Config.DisplayNameFromDS)
		}
		wantLines(t, legends, "humidity of a,b", "humidity of it's", "temp of a,b", "temp of it's")
		wantLines(t, c.year2025(both, `"aggregate": "max", "window": "range", "combine": "sum", "by": ["field"]`),
			"{field=humidity} 2025-01-01=91", "{field=temp} 2025-01-01=16")
		wantLines(t, c.year2025(climate+`, "values": "temp", "where": {"site": "north", "sensor": []}`), "no data")
	})
	c.subtest("latest is each column's newest value in the range", func(t *testing.T, c ownTables) {
		wantLines(t, c.year2025(northA+`, "values": ["temp", "humidity"]`, `"queryType": "latest", "format": "table"`),
			"time|field|sensor|site|value", "2025-01-31T23:45|humidity|a,b|north|41", "2025-02-01T00:30|temp|a,b|north|7")
		want(t, c.query("2025-01-01", "2025-02-01", tableQuery(northA, `"queryType": "latest"`)), a+"2025-01-31T23:30=5")
		want(t, c.asAlert().query("2025-03-01", "2025-04-01", tableQuery(northA, `"queryType": "latest"`)), "no data")
	})
	c.subtest("one variable narrows the next", func(t *testing.T, c ownTables) {
		const list = `"queryType": "list", "of": "keys"`
		wantLines(t, c.year2025(`"name": "climate"`, list, `"column": "site"`), "value", "north", "south")
		wantLines(t, c.year2025(climate+`, "where": {"site": "north"}`, list, `"column": "sensor"`), "value", "a", "a,b", "it's")
		c.queryFails("2025-01-01", "2026-01-01", tableQuery(climate, list), http.StatusBadRequest, "column")
		c.queryFails("2025-01-01", "2026-01-01", tableQuery(climate+`, "where": {"site": "$site"}`, list, `"column": "sensor"`),
			http.StatusBadRequest, "table.where.site", "$site", "not expanded")
	})
	c.subtest("a variable that was not expanded is no key, but a key may look like one", func(t *testing.T, c ownTables) {
		for _, variable := range []string{"$sensor", "${sensor:csv}", "[[sensor]]"} {
			model := tableQuery(climate + `, "values": "temp", "where": {"site": "north", "sensor": ["a", "` + variable + `"]}`)
			c.asAlert().queryFails("2025-01-01", "2026-01-01", model, http.StatusBadRequest, "table.where.sensor", variable, "not expanded")
		}
		load := climate + `, "values": "temp", "where": {"site": "south", "sensor": "$SYS/load"}`
		wantLines(t, c.year2025(load), "{field=temp, sensor=$SYS/load, site=south} 2025-03-01=3")
		want(t, c.query("2024-01-01", "2024-02-01", tableQuery(load)), "no data")
	})
	c.subtest("a table is scanned only when asked", func(t *testing.T, c ownTables) {
		const open = climate + `, "values": "temp", "where": {"site": "north"}`
		c.queryFails("2025-01-01", "2026-01-01", tableQuery(open), http.StatusBadRequest, "left open at sensor", "allowScan")
		wantLines(t, c.year2025(open+`, "allowScan": true`, `"aggregate": "last", "window": "range"`),
			"{field=temp, sensor=a, site=north} 2025-01-01=1", a+"2025-01-01=7", "{field=temp, sensor=it's, site=north} 2025-01-01=9")
	})
	c.subtest("the proposed mapping runs as it is", func(t *testing.T, c ownTables) {
		var proposal struct {
			Table object `json:"table"`
		}
		c.send("GET mapping?table=climate", "").into(&proposal)
		want(t, c.query("2025-01-01", "2026-01-01", toJSON(t, proposal)),
			"{field=humidity, sensor=$SYS/load, site=south} 2025-03-01=60", "{field=temp, sensor=$SYS/load, site=south} 2025-03-01=3")
	})
	c.subtest("a wrong mapping names the column and the remedy", testWrongMappings)
	c.subtest("types", testTypesOfAMappedTable)
	c.subtest("altered", testAlteredTable)
	c.subtest("browsing", testBrowsing)
	c.subtest("keyspaces that are closed", testClosedKeyspaces)
}

func testWrongMappings(_ *testing.T, c ownTables) {
	for change, phrases := range map[string][]string{
		`"values": "Temp"`:               {`values: table climate has no column "Temp"`, "choose from", "temp"},
		`"values": "note"`:               {"note is a blob", "cql query"},
		`"values": []`:                   {"values: name the columns", "humidity, temp"},
		`"time": null`:                   {"time: name the column"},
		`"time": {"when": "native"}`:     {`no column "when"`},
		`"time": {"ts": "ms"}`:           {"column ts", "use native"},
		`"time": "ts"`:                   {"table.time", "an object"},
		`"bucket": {"month": "yyyy-MM"}`: {"column month", "does not fit the type int", "yyyyMM"},
		`"bucket": {"month": "yyyymm"}`:  {"column month", "the month is MM"},
		`"bucket": {"month": "native"}`:  {"column month", "does not fit the type int"},
		`"bucket": {"month": "ms"}`:      {"column month", "another encoding than ms"},
		`"bucket": {"humidity": "yyyy"}`: {"humidity is not in the primary key"},
		`"bucket": null`:                 {"left open at month", "list it under bucket"},
		`"every": ""`:                    {"every: give the size", "month"},
		`"every": "monthly"`:             {`"monthly" is not a bucket size`, "1mo"},
		`"every": "1m"`:                  {"bucket column month", "limit is 50000", "narrow the time range"},
		`"timezone": "Europe/Wien"`:      {"Europe/Wien"},
		`"origin": "Sunday"`:             {`origin "Sunday"`, "1970-01-04"},
		`"where": {"month": 202501}`:     {"column month", "keep one"},
		`"where": {"humidity": "high"}`:  {"column humidity", `"high"`, "int"},
		`"where": {"sensor": null}`:      {"left open at sensor"},
		`"where": {"room": 1}`:           {`where: table climate has no column "room"`},
		`"shards": {"site": 0}`:          {"shards: column site", "from 1 to 1024"},
		`"ignore": "room"`:               {`ignore: table climate has no column "room"`},
		`"name": ""`:                     {"the table's name"},
	} {
		c.queryFails("2025-01-01", "2026-01-01", tableQuery(northA+", "+change), http.StatusBadRequest, phrases...)
	}
	c.queryFails("2025-01-01", "2026-01-01", tableQuery(northA+`, "name": "Climate"`), http.StatusNotFound, `no table "Climate"`, "case-sensitive")
	c.queryFails("2025-01-01", "2026-01-01", tableQuery(northA+`, "latest": {"bucket": "now"}`, `"queryType": "latest"`), http.StatusBadRequest, "latest", "column month")
}

func testTypesOfAMappedTable(t *testing.T, c ownTables) {
	c.create(`"Odd"`, `(id int, "select" timestamp, unique timeuuid, s bigint, ms bigint, "a ""b""" varint, d decimal, on_off boolean, PRIMARY KEY (id, "select"))`)
	c.insert(`"Odd" (id, "select", unique, s, ms, "a ""b""", d, on_off)`,
		`1, '2025-05-01 10:00Z', minTimeuuid('2025-05-01 10:00Z'), 1746093600, 1746093600000, 42, 21.50, true`,
		`2, '2025-05-01 10:00Z', minTimeuuid('2025-05-01 10:00Z'), 1746093600, 1746093600000, -1, 0.25, false`)
	for _, time := range []string{`"select": "native"`, `"unique": "native"`, `"s": "s"`, `"ms": "ms"`} {
		wantLines(t, c.year2025(`"name": "Odd", "time": {`+time+`}, "ignore": "select", "values": ["a \"b\"", "d", "on_off"], "where": {"id": "1"}`),
			`{field=a "b", id=1} 2025-05-01T10:00=42`, "{field=d, id=1} 2025-05-01T10:00=21.5", "{field=on_off, id=1} 2025-05-01T10:00=1")
	}
	alert := tableQuery(`"name": "Odd", "time": {"select": "native"}, "values": ["ms", "d"], "where": {"id": [1, 2]}`, `"queryType": "latest"`)
	want(t, c.asAlert().query("2025-01-01", "2026-01-01", alert),
		"{field=d, id=1} 21.5", "{field=d, id=2} 0.25", "{field=ms, id=1} 1.7460936e+12", "{field=ms, id=2} 1.7460936e+12")

	c.create("visits", "(page text, day date, hour int, hits counter, PRIMARY KEY ((page, day), hour))")
	localcassandra.Exec(t, "UPDATE "+c.name+".visits SET hits = hits + 3 WHERE page = '/' AND day = '2025-05-01' AND hour = 10")
	wantLines(t, c.year2025(`"name": "visits", "time": {"hour": "HH"}, "bucket": {"day": "native"}, "every": "1d", "values": "hits", "where": {"page": "/"}`),
		"{field=hits, page=/} 2025-05-01T10:00=3")
}

func testAlteredTable(t *testing.T, c ownTables) {
	const mapping = `"name": "changing", "time": {"ts": "native"}, "where": {"id": 1}, "values": "v"`
	c.create("changing", "(id int, ts timestamp, v bigint, PRIMARY KEY (id, ts))")
	c.insert("changing (id, ts, v)", "1, '2025-05-01 00:00Z', 7")
	wantLines(t, c.year2025(mapping), "{field=v, id=1} 2025-05-01=7")

	localcassandra.Exec(t, "ALTER TABLE "+c.name+".changing ADD a float")
	c.insert("changing (id, ts, a)", "1, '2025-05-01 00:00Z', 1.5")
	wantLines(t, c.year2025(mapping+`, "values": ["v", "a"]`), "{field=a, id=1} 2025-05-01=1.5", "{field=v, id=1} 2025-05-01=7")

	const kept = mapping + `, "values": "a", "settledAfter": "1h"`
	c.year2025(kept)
	again := c.query("2025-01-01", "2026-01-01", tableQuery(kept))
	if want(t, again, "{field=a, id=1} 2025-05-01=1.5"); stat(again, "Days from memory") == 0 || stat(again, "Age of the oldest in memory") > 600 {
		t.Errorf("the second view has the statistics %v", again[0].Meta.Stats)
	}
	localcassandra.Exec(t, "ALTER TABLE "+c.name+".changing DROP a")
	localcassandra.Exec(t, "ALTER TABLE "+c.name+".changing ADD a float")
	wantLines(t, c.year2025(kept), "{field=a, id=1} 2025-05-01=null")

	localcassandra.Exec(t, "ALTER TABLE "+c.name+".changing DROP v")
	c.queryFails("2025-01-01", "2026-01-01", tableQuery(mapping), http.StatusBadRequest, `no column "v"`)

	// The statement's text stays the same, and the eight bytes of v now mean something else.
	localcassandra.Exec(t, "DROP TABLE "+c.name+".changing")
	c.create("changing", "(id text, ts timestamp, v double, PRIMARY KEY (id, ts))")
	c.insert("changing (id, ts, v)", "'1', '2025-05-01 00:00Z', 2.5")
	wantLines(t, c.year2025(mapping), "{field=v, id=1} 2025-05-01=2.5")
}

func testBrowsing(t *testing.T, c ownTables) {
	var keyspaces, tables []string
	c.send("GET keyspaces", "").into(&keyspaces)
	if !slices.Contains(keyspaces, c.name) || slices.Contains(keyspaces, "system_auth") || !slices.IsSorted(keyspaces) {
		t.Errorf("got the keyspaces %q", keyspaces)
	}
	c.send("GET tables?keyspace="+c.name, "").into(&tables)
	if !slices.Contains(tables, "climate") || !slices.IsSorted(tables) {
		t.Errorf("got the tables %q", tables)
	}
	var columns []object
	c.send("GET columns?table=climate", "").into(&columns)
	var got []string
	for _, column := range columns {
		got = append(got, fmt.Sprint(column["name"], " ", column["type"], " ", column["kind"], " ", column["descending"]))
	}
	wantLines(t, got, "site text partition_key false", "sensor text partition_key false", "month int partition_key false",
		"ts timestamp clustering true", "humidity int regular false", "note blob regular false", "temp double regular false")

	c.send("GET tables?keyspace=nowhere", "").fails(http.StatusNotFound, `no keyspace "nowhere"`)
	for _, route := range []string{"GET columns", "GET mapping"} {
		c.send(route, "").fails(http.StatusBadRequest, "table")
		c.send(route+"?table=nothing", "").fails(http.StatusNotFound, `no table "nothing"`)
	}
}

func testClosedKeyspaces(t *testing.T, c ownTables) {
	for _, closed := range []struct {
		keyspace, table, reason string
		settings                object
	}{
		{c.name, "climate", "allowedKeyspaces", object{"allowedKeyspaces": []string{"system"}}},
		{"system_auth", "roles", "credentials", object{"allowedKeyspaces": []string{"system_auth"}}},
	} {
		admin := open(t, closed.settings)
		for _, route := range []string{"tables", "columns", "mapping"} {
			admin.send(fmt.Sprintf("GET %s?keyspace=%s&table=%s", route, closed.keyspace, closed.table), "").fails(http.StatusForbidden, closed.reason)
		}
		table := fmt.Sprintf(`%s, "keyspace": %q, "name": %q`, northA, closed.keyspace, closed.table)
		for _, fields := range []string{`"queryType": "series"`, `"queryType": "latest"`, `"queryType": "list", "of": "keys", "column": "site"`} {
			admin.queryFails("2025-01-01", "2026-01-01", tableQuery(table, fields), http.StatusForbidden, closed.reason)
		}
		var keyspaces []string
		if admin.send("GET keyspaces", "").into(&keyspaces); slices.Contains(keyspaces, closed.keyspace) {
			t.Errorf("%s is listed", closed.keyspace)
		}
	}
}
