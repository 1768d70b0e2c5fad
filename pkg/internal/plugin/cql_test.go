package plugin

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/fault"
)

// plant is a user's own keyspace, and a read-only data source that has it as its default.
type plant struct {
	client
	name string
}

// openPlant runs statements in a new keyspace, for which they write KS.
func openPlant(t *testing.T, statements ...string) plant {
	t.Helper()
	p := plant{client: client{t: t}, name: localcassandra.CreateKeyspace(t)}
	p.exec(statements...)
	return p.with(object{})
}

// with returns another data source on the same keyspace.
func (p plant) with(settings object) plant {
	p.client = open(p.t, object{"keyspace": p.name, "allowWrites": false}, settings)
	return p
}

func (p plant) run(name string, test func(*testing.T, plant)) {
	p.t.Run(name, func(t *testing.T) { test(t, plant{p.in(t), p.name}) })
}

func (p plant) exec(statements ...string) {
	p.t.Helper()
	for _, statement := range statements {
		localcassandra.Exec(p.t, strings.ReplaceAll(statement, "KS", p.name))
	}
}

// insert adds rows, each given as its values in CQL.
func (p plant) insert(tableAndColumns string, rows ...string) {
	p.t.Helper()
	for _, row := range rows {
		p.exec("INSERT INTO KS." + tableAndColumns + " VALUES (" + row + ")")
	}
}

// The range of the panels on a plant. It starts half an hour before January ends.
const plantFrom, plantTo = "2025-01-31T23:30", "2025-02-01T02:00"

func (p plant) model(statement string, fields ...object) string {
	model := object{"queryType": "cql", "cql": strings.ReplaceAll(statement, "KS", p.name)}
	for _, more := range fields {
		maps.Copy(model, more)
	}
	return toJSON(p.t, model)
}

func (p plant) cql(statement string, fields ...object) data.Frames {
	p.t.Helper()
	return p.query(plantFrom, plantTo, p.model(statement, fields...))
}

func (p plant) refuses(statement string, fields object, phrases ...string) {
	p.t.Helper()
	p.queryFails(plantFrom, plantTo, p.model(statement, fields), http.StatusBadRequest, phrases...)
}

func withVariables(values object) object { return object{"variables": values} }

func TestCQL(t *testing.T) {
	t.Parallel()
	p := openPlant(t,
		`CREATE TABLE KS.climate (site text, month text, ts timestamp, temp double, humidity int, note map<text, int>,
			PRIMARY KEY ((site, month), ts)) WITH CLUSTERING ORDER BY (ts DESC)`,
		`CREATE TABLE KS.sensors (site text, id bigint, name text, PRIMARY KEY (site, name, id))`,
		`CREATE TABLE KS.clocks (id int, uid timeuuid, ts timestamp, s bigint, ms bigint, day date, v double, PRIMARY KEY (id, uid))`)
	p.insert("climate (site, month, ts, temp, humidity, note)",
		`'a,b', '2025-01', '2025-01-31T23:10Z', 1, 30, null`,
		`'a,b', '2025-01', '2025-01-31T23:30Z', 5, 40, {'door': 1}`,
		`'a,b', '2025-02', '2025-02-01T00:30Z', null, 50, null`,
		`'a,b', '2025-02', '2025-02-01T01:00Z', 7, 60, null`,
		`'it''s', '2025-02', '2025-02-01T02:00Z', 9, 70, null`,
		`'a', '2025-02', '2025-02-01T00:00Z', 100, 100, null`,
		`'b', '2025-02', '2025-02-01T00:00Z', 100, 100, null`)

	p.run("a table has the columns as selected", testCQLTable)
	p.run("series", testCQLSeries)
	p.run("aggregates", testCQLAggregates)
	p.run("series that cannot be made", testCQLUnfitSeries)
	p.run("the time macros suit the column", testCQLTimeColumns)
	p.run("buckets suit the column", testCQLBuckets)
	p.run("buckets of any zone, and LIMIT over them", testCQLLocalBuckets)
	p.run("variables are values", testCQLVariables)
	p.run("a list is a variable's choices", testCQLList)
	p.run("only one SELECT is sent", testCQLOneSelect)
	p.run("keyspaces out of scope are not read", testCQLScope)
	p.run("the server's warnings and refusals", testCQLServerMessages)
	p.run("limits", testCQLLimits)
	p.run("a result that outgrows the memory is refused", testCQLMemory)
	p.run("wide rows come in short pages", testCQLWideRows)
	p.run("an altered table gives right values", testCQLAlteredTable)
}

func testCQLTable(t *testing.T, p plant) {
	frames := p.cql("-- the door\n/* ; */ SELECT\n ts, note, temp FROM climate // all of it\nWHERE site = 'a,b' AND month = '2025-01';")
	want(t, frames, "ts|note|temp", `2025-01-31T23:30|{"door":1}|5`, "2025-01-31T23:10|null|1")
	if stat(frames, "Rows read") != 2 || stat(frames, "Partitions read") != 1 || notices(frames) != "none" {
		t.Errorf("stats %v, notices %s", frames[0].Meta.Stats, notices(frames))
	}

	// As pasted from a Windows file or a web page.
	want(t, p.cql("\ufeff-- note\r\nselect\u00a0temp\r\n\tfrom climate where site = 'a' and month = '2025-02';\r\n"), "temp", "100")
	want(t, p.cql(`SELECT ts AS time, site AS text, ts AS "timeEnd" FROM climate WHERE site = 'a' AND month = '2025-02' AND $__timeFilter(ts)`),
		"time|text|timeEnd", "2025-02-01|a|2025-02-01")
	want(t, p.cql("SELECT JSON site, temp FROM climate WHERE site = 'a' AND month = '2025-02'"), "[json]", `{"site": "a", "temp": 100.0}`)

	const nothing = "SELECT ts, temp FROM climate WHERE site = 'c' AND month = '2025-02'"
	want(t, p.cql(nothing), "ts|temp")
	p.client = p.asAlert()
	want(t, p.cql(nothing), "no data")
	want(t, p.cql("SELECT site, temp FROM climate WHERE site IN ('a', 'b') AND month = '2025-02'"), "site|temp", "a|100", "b|100")
}

func testCQLVariables(t *testing.T, p plant) {
	const counts = "SELECT site, count(*) FROM climate WHERE month = '2025-02' AND site IN "
	sites := withVariables(object{"site": []string{"a,b", "it's"}, "none": []string{}, "odd": "a') OR site IN ('b", "first": "a"})
	for _, list := range []string{"($site)", "$site", "('$site')", "(${site}, 'c')", "([[site]])"} {
		want(t, p.cql(counts+list+" GROUP BY site, month", sites), "site|count", "a,b|2", "it's|1")
	}
	for _, list := range []string{"($none)", "($odd)", "('$odd')"} {
		want(t, p.cql(counts+list+" GROUP BY site, month", sites), "site|count")
	}
	want(t, p.cql(counts+"('$first,b')", sites), "site|count", "a,b|2")
	want(t, p.cql("SELECT (text) $$$site$$ AS said FROM climate LIMIT 1", sites), "said", "$site")

	wantPhrases(t, notices(p.cql(counts+"($site)", withVariables(object{"site": "*"}))), "$site is *", "custom all value")

	typed := withVariables(object{"table": "climate", "column": "humidity", "since": "2025-02-01T00:00Z", "least": 55, "n": "1", "word": "many"})
	frames := p.cql("SELECT ${column:raw} FROM ${table:raw} WHERE site = 'a,b' AND month = '2025-02' AND ts > $since AND humidity > $least LIMIT $n ALLOW FILTERING", typed)
	want(t, frames, "humidity", "60")
	wantPhrases(t, frames[0].Meta.ExecutedQueryString, `"climate" WHERE`, "ts > '2025-02-01T00:00Z'")

	p.refuses("SELECT temp FROM climate WHERE humidity = $word ALLOW FILTERING", typed, "$word", `"many"`, "int")
	p.refuses("SELECT $column FROM climate", typed, "${column:raw}")
	p.refuses("SELECT temp FROM climate WHERE $column = 1", typed, "${column:raw}")
	p.refuses("SELECT temp FROM climate WHERE site = $site", sites, "IN ($site)")
	p.refuses("SELECT temp FROM climate WHERE site = $site", nil, "$site has no value")
}

func testCQLList(t *testing.T, p plant) {
	p.insert("sensors (site, id, name)", "'north', 10, 'boiler'", "'north', 9, 'yard'", "'north', 9, 'yard again'",
		"'north', 9007199254740993, 'attic'", "'south', 1, 'gate'")
	north := object{"format": "list", "variables": object{"site": "north"}}
	want(t, p.cql("SELECT id FROM sensors WHERE site = $site", north), "value|text", "9|9", "10|10", "9007199254740993|9007199254740993")
	want(t, p.cql("SELECT id, name FROM sensors WHERE site = $site", north), "value|text", "9007199254740993|attic", "10|boiler", "9|yard")
	// Repeats take no room.
	frames := p.with(object{"maxRows": 2}).cql("SELECT site FROM sensors", north)
	want(t, frames, "value|text", "north|north", "south|south")
	wantPhrases(t, notices(frames), "none")
}

func testCQLOneSelect(t *testing.T, p plant) {
	p = p.with(object{"allowWrites": true})
	more := withVariables(object{"more": "climate; TRUNCATE climate"})
	for statement, phrase := range map[string]string{
		"TRUNCATE KS.climate":                            "only a SELECT",
		"/* SELECT */ DROP TABLE KS.climate":             "only a SELECT",
		"-- SELECT\rDELETE FROM KS.climate WHERE site=1": "only a SELECT",
		"USE KS": "only a SELECT",
		"SELECT * FROM climate; TRUNCATE KS.climate": "only one SELECT",
		"SELECT * FROM ${more:raw}":                  "only one SELECT",
		" ":                                          "write a SELECT",
	} {
		p.refuses(statement, more, phrase)
	}
	want(t, p.cql("SELECT count(*) FROM climate"), "count", "7")
	want(t, p.cql("SELECT count(*) FROM climate WHERE site = '; TRUNCATE climate' AND month = $$;$$"), "count", "0")
}

func testCQLScope(t *testing.T, p plant) {
	forbidden := func(p plant, statement, phrase string) {
		t.Helper()
		model := p.model(statement, withVariables(object{"own": p.name, "auth": "system_auth"}))
		p.queryFails(plantFrom, plantTo, model, http.StatusForbidden, phrase)
	}
	for _, from := range []string{"system_auth.roles", `"system_auth" . roles`, "SYSTEM_AUTH/**/./**/roles", "${auth:raw}.roles", `"$auth".roles`} {
		forbidden(p, "SELECT 'FROM KS.climate' AS \"FROM KS.climate\" -- FROM KS.climate\nFROM "+from, "system_auth")
	}
	forbidden(p.with(object{"keyspace": "system_auth"}), "SELECT * FROM roles", "system_auth")

	p.exec("CREATE TABLE KS.kept (id int PRIMARY KEY) WITH comment = 'Zero Row store, format 1'")
	stored := p.with(object{"storeKeyspace": p.name})
	for _, from := range []string{"kept", "KS.Kept", strings.ToUpper(p.name) + ".kept", "${own:raw}.kept"} {
		forbidden(stored, "SELECT * FROM "+from, "own store")
	}

	narrow := p.with(object{"allowedKeyspaces": p.name})
	forbidden(narrow, "SELECT release_version FROM system.local", "allowedKeyspaces")
	want(t, narrow.cql("SELECT count(*) FROM climate /* system.local */ WHERE site = 'FROM system_auth.roles' AND month = ''"), "count", "0")
	want(t, p.cql("SELECT key FROM system.local"), "key", "local")
	for _, from := range []string{"system_views.queries", "system.batches", "system.paxos", "system.prepared_statements", "system_traces.sessions"} {
		forbidden(p, "SELECT * FROM "+from, "only if allowedKeyspaces names it")
	}
	views := p.with(object{"allowedKeyspaces": "system_views"})
	want(t, views.cql("SELECT name FROM system_views.settings WHERE name IN ('cluster_name')"), "name", "cluster_name")
	p.with(object{"keyspace": ""}).refuses("SELECT * FROM climate", nil, "default keyspace")
}

func testCQLServerMessages(t *testing.T, p plant) {
	wantPhrases(t, notices(p.cql("SELECT max(temp) FROM climate")), "Cassandra warns: Aggregation query used without partition key")
	p.refuses("SELECT temp FROM climate WHERE site = 'a' AND month IN ('2025-01', '2025-02') ORDER BY ts DESC LIMIT 1", nil,
		"ORDER BY and IN", "Remove the ORDER BY", "latest")
	p.refuses("-- a comment\nSELECT temp\nFROM climate\nWHER site = 'a'", nil, "line 4")
	p.refuses("SELECT tmep FROM climate", nil, "tmep")
	p.refuses("SELECT temp FROM climat WHERE site IN ('a')", nil, "climat")
	p.refuses("SELECT temp FROM climate WHERE $__timeFilter(ts)", nil, "ALLOW FILTERING")
	p.refuses("SELECT temp FROM climate", object{"format": "graph"}, `"graph"`, "table, series")
}

func testCQLLimits(t *testing.T, p plant) {
	const rows = "SELECT ts, humidity FROM climate WHERE site = 'a,b' AND month IN ('2025-01', '2025-02')"
	series := object{"format": "series"}
	wantPhrases(t, notices(p.with(object{"maxRows": 4}).cql(rows)), "none")

	small := p.with(object{"maxRows": 3, "maxSeries": 1})
	for _, format := range []object{nil, series} {
		frames := small.cql(rows, format)
		wantPhrases(t, notices(frames), "Only a part", "maxRows")
		if frames[0].Rows() != 3 {
			t.Errorf("got %d rows, want 3", frames[0].Rows())
		}
	}
	want(t, small.cql(rows, series, object{"aggregate": "sum", "window": "range"}), "{field=humidity} 2025-01-31T23:30=150")
	wantPhrases(t, notices(small.cql("SELECT site, ts, temp FROM climate WHERE site IN ('a', 'b') AND month = '2025-02'", series)), "maxSeries")

	small.client = small.asAlert()
	small.refuses(rows, nil, "maxRows")
	small.refuses(rows, series, "maxRows")
}

// testCQLMemory makes many values of few rows, by selecting a column many times.
func testCQLMemory(t *testing.T, p plant) {
	p.exec("CREATE TABLE KS.long (k int, ts timestamp, v double, PRIMARY KEY (k, ts))")
	var batch, columns strings.Builder
	for i := range 300 {
		fmt.Fprintf(&batch, "INSERT INTO KS.long (k, ts, v) VALUES (0, %d, 1) ", i)
		fmt.Fprintf(&columns, ", v AS v%d", i)
	}
	p.exec("BEGIN UNLOGGED BATCH " + batch.String() + "APPLY BATCH")
	statement, err := cql.Prepare("SELECT k, ts"+columns.String()+" FROM long WHERE k = 0", cql.Input{}, p.source.settings.scope)
	if err != nil {
		t.Fatal(err)
	}
	client := cassandra.NewClient(p.source.settings.connection)
	defer client.Close()
	for name, read := range map[string]func(context.Context) (cql.Result, error){
		"table":  func(ctx context.Context) (cql.Result, error) { return statement.Table(ctx, client, 1e6) },
		"series": func(ctx context.Context) (cql.Result, error) { return statement.Series(ctx, client, nil) },
		"named":  func(ctx context.Context) (cql.Result, error) { return statement.ByFirstColumn(ctx, client, 1e6) },
	} {
		for size, fits := range map[int]bool{512 << 10: false, 4 << 20: true} {
			ctx, _ := budget.New(size+cassandra.PageBytes, 0, 0).Open(t.Context()) // a page is reserved too
			if _, err := read(ctx); (err == nil) != fits || !fits && fault.KindOf(err) != fault.Invalid {
				t.Errorf("%s in %d bytes: got %v", name, size, err)
			}
		}
	}
}

// Rows read counts whole pages, so one row past maxRows shows how long its page was.
func testCQLWideRows(t *testing.T, p plant) {
	p.exec("CREATE TABLE KS.wide (k int, n int, note text, PRIMARY KEY (k, n))")
	var batch strings.Builder
	for n := range 400 {
		fmt.Fprintf(&batch, "INSERT INTO KS.wide (k, n, note) VALUES (0, %d, '%s') ", n, strings.Repeat("x", 500))
	}
	p.exec("BEGIN UNLOGGED BATCH " + batch.String() + "APPLY BATCH")
	p = p.with(object{"maxRows": 100})
	narrow, wide := p.cql("SELECT n FROM wide WHERE k = 0"), p.cql("SELECT n"+strings.Repeat(", note", 100)+" FROM wide WHERE k = 0")
	if stat(narrow, "Rows read") != 400 || stat(wide, "Rows read") > 150 {
		t.Errorf("read %d narrow rows and %d of 50 kB", stat(narrow, "Rows read"), stat(wide, "Rows read"))
	}
}

func testCQLAlteredTable(t *testing.T, p plant) {
	p.exec("CREATE TABLE KS.altered (id int PRIMARY KEY, v int)", "INSERT INTO KS.altered (id, v) VALUES (1, 5)")
	other, one := p.with(object{}), withVariables(object{"id": 1})
	const statement = "SELECT * FROM altered WHERE id = $id"
	want(t, p.cql(statement, one), "id|v", "1|5")

	// The other data source has the server prepare the statement anew, so that ours is not told to.
	p.exec("ALTER TABLE KS.altered ADD a text")
	want(t, other.cql(statement, one), "id|a|v", "1|null|5")
	want(t, p.cql(statement, one), "id|a|v", "1|null|5")

	p.exec("DROP TABLE KS.altered", "CREATE TABLE KS.altered (id text PRIMARY KEY, v double)", "INSERT INTO KS.altered (id, v) VALUES ('1', 1.5)")
	want(t, p.with(object{}).cql(statement, one), "id|v", "1|1.5")
	want(t, p.cql(statement, one), "id|v", "1|1.5")
}
