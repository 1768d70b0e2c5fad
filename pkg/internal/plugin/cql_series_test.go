package plugin

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"zerorow/internal/localcassandra"

	"github.com/gocql/gocql"
	"github.com/grafana/grafana-plugin-sdk-go/data"
)

const climateRows = " FROM climate WHERE site IN ($site) AND month IN ($__buckets(1mo, yyyy-MM)) AND $__timeFilter(ts)"

var climateSeries = object{"format": "series", "variables": object{"site": []string{"a,b", "it's"}}}

// legendsOf returns what a panel calls each number field.
func legendsOf(frames data.Frames) string {
	var names []string
	for _, frame := range frames {
		for _, field := range frame.Fields {
			if field.Config != nil {
				names = append(names, field.Config.DisplayNameFromDS)
			}
		}
	}
	return fmt.Sprintf("%q", names)
}

func testCQLSeries(t *testing.T, p plant) {
	frames := p.cql("SELECT temp, humidity, site, ts"+climateRows, climateSeries, object{"alias": "{{field}} at {{ site }}"})
	want(t, frames,
		"{field=humidity, site=a,b} 2025-01-31T23:30=40 2025-02-01T00:30=50 2025-02-01T01:00=60",
		"{field=humidity, site=it's} 2025-02-01T02:00=70",
		"{field=temp, site=a,b} 2025-01-31T23:30=5 2025-02-01T00:30=null 2025-02-01T01:00=7",
		"{field=temp, site=it's} 2025-02-01T02:00=9")
	wantPhrases(t, legendsOf(frames), `["humidity at a,b" "humidity at it's" "temp at a,b" "temp at it's"]`)
	wantPhrases(t, frames[0].Meta.ExecutedQueryString, `site IN ('a,b', 'it''s') AND month IN ('2025-01', '2025-02') AND "ts" >= 1738366200000`)
	if got := stat(frames, "Partitions read"); got != 4 {
		t.Errorf("read %d partitions, want 4", got)
	}

	// Without a label to tell the sites apart, two rows have one time.
	const mixed = "SELECT ts, temp FROM climate WHERE site IN ('a', 'b') AND month = '2025-02'"
	wantPhrases(t, notices(p.cql(mixed, climateSeries)), "several values for one time")
	want(t, p.cql(mixed, climateSeries, object{"aggregate": "sum", "window": "range"}), "{field=temp} 2025-01-31T23:30=200")

	p.client = p.asAlert()
	want(t, p.cql("SELECT ts, humidity, temp, temp AS again FROM climate WHERE site = 'a,b' AND month = '2025-01'", climateSeries, object{"labels": "Humidity"}),
		"{field=again, humidity=30} 2025-01-31T23:10=1", "{field=again, humidity=40} 2025-01-31T23:30=5",
		"{field=temp, humidity=30} 2025-01-31T23:10=1", "{field=temp, humidity=40} 2025-01-31T23:30=5")
	want(t, p.query("2020-01-01", "2020-01-02", p.model("SELECT ts, temp"+climateRows, climateSeries)), "no data")
}

func testCQLAggregates(t *testing.T, p plant) {
	want(t, p.cql("SELECT ts, temp"+climateRows, climateSeries, object{"aggregate": []string{"min", "mean"}, "window": "range"}),
		"{aggregate=mean, field=temp} 2025-01-31T23:30=6", "{aggregate=min, field=temp} 2025-01-31T23:30=5")

	const humidity = "SELECT site, ts, humidity" + climateRows
	hourly := object{"aggregate": "sum", "window": "1h", "combine": "sum", "partial": true}
	want(t, p.cql(humidity, climateSeries, hourly), "{} 2025-01-31T23:00=40 2025-02-01=50 2025-02-01T01:00=60")
	// The macros widen with the windows, or the first would lack its reading at 23:10.
	want(t, p.cql(humidity, climateSeries, hourly, object{"edges": "whole"}), "{} 2025-01-31T23:00=70 2025-02-01=50 2025-02-01T01:00=60")

	// The reading before the range lies in the month before.
	delta := object{"aggregate": "delta", "window": "range", "lookBack": "1h", "variables": object{"site": "a,b"}}
	want(t, p.query("2025-02-01", plantTo, p.model("SELECT ts, humidity"+strings.Replace(climateRows, "yyyy-MM", "yyyy-MM, UTC", 1), climateSeries, delta)),
		"{field=humidity} 2025-02-01=15")
	p.refuses(humidity, object{"aggregate": "mean"}, "aggregate needs format series")
}

func testCQLUnfitSeries(_ *testing.T, p plant) {
	p.refuses("SELECT site, temp"+climateRows, climateSeries, "needs a time")
	p.refuses("SELECT site, ts"+climateRows, climateSeries, "needs a number")
	p.refuses("SELECT site AS field, ts, temp"+climateRows, climateSeries, "another name")
	p.refuses("SELECT humidity AS time, temp"+climateRows, climateSeries, "column time", "is not a time")
	p.refuses("SELECT ts, temp FROM climate", object{"format": "series", "labels": "room"}, `no column "room"`, "ts, temp")
}

func testCQLTimeColumns(t *testing.T, p plant) {
	for i, when := range []time.Time{at(plantFrom).Add(-time.Second), at(plantFrom), at(plantTo), at(plantTo).Add(time.Second)} {
		p.insert("clocks (id, uid, ts, s, ms, day, v)",
			fmt.Sprintf("1, %s, %d, %d, %[2]d, '%[4]s', %d", gocql.UUIDFromTime(when), when.UnixMilli(), when.Unix(), when.Format(time.DateOnly), i))
	}
	series := object{"format": "series"}
	for columns, condition := range map[string]string{
		"ts":                        "$__timeFilter(ts)",
		"uid":                       "$__timeFilter(uid)",
		"ms":                        "$__timeFilter(ms)",
		"s":                         "s >= $__unixEpochFrom AND s <= $__unixEpochTo()",
		"ts AS at":                  "ts >= $__timeFrom() AND ts <= $__timeTo",
		"uid AS at":                 "uid >= $__timeFrom AND uid <= $__timeTo",
		"toTimestamp(uid)":          "uid >= minTimeuuid($__timeFrom) AND uid <= maxTimeuuid($__timeTo)",
		"s AS time":                 "ms >= $__from AND ms <= $__to",
		"ms * 1000 AS time":         "ts > $__timeFrom - 1000 AND ts <= $__timeTo",
		"ms * 1000 * 1000 AS time ": "$__timeFilter(day) AND $__timeFilter(ts)",
	} {
		want(t, p.cql("SELECT v, "+columns+" FROM clocks WHERE id = 1 AND "+condition+" ALLOW FILTERING", series),
			"{field=v} 2025-01-31T23:30=1 2025-02-01T02:00=2")
	}
	want(t, p.cql("SELECT v FROM clocks WHERE id = 1 AND uid > $__timeFrom AND uid < $__timeTo"), "v")
	want(t, p.query("0001-01-01", "9999-12-31", p.model("SELECT count(*) FROM clocks WHERE id = 1 AND $__timeFilter(uid) AND $__timeFilter(ts) ALLOW FILTERING")), "count", "4")
	if !strings.HasPrefix(localcassandra.Release(t), "4.0.") { // which has no floor
		want(t, p.cql("SELECT count(*) FROM climate WHERE site = 'a,b' AND month = '2025-02' GROUP BY floor(ts, $__interval)", object{"intervalMs": 7_200_000}), "count", "2")
	}
	p.refuses("SELECT v FROM clocks WHERE $__timeFilter(id) ALLOW FILTERING", nil, "type int", "$__unixEpochFrom")
	p.refuses("SELECT temp FROM climate WHERE $__timeFilter(site) ALLOW FILTERING", nil, "type text")
}

func testCQLBuckets(t *testing.T, p plant) {
	// In Vienna the range begins in February.
	for table, c := range map[string]struct{ keyType, january, february string }{
		"starts": {"timestamp", "'2024-12-31T23:00Z'", "'2025-01-31T23:00Z'"}, "days": {"date", "'2025-01-31'", "'2025-02-01'"},
		"numbers": {"int", "202501", "202502"}, "indexes": {"bigint", "20119", "20120"},
	} {
		p.exec("CREATE TABLE KS." + table + " (k " + c.keyType + " PRIMARY KEY, v int)")
		p.insert(table+" (k, v)", c.january+", 1", c.february+", 2")
	}
	for from, rows := range map[string]string{
		"starts WHERE k IN ($__buckets(1mo, native, Europe/Vienna))": "1|2",
		"days WHERE k IN ($__buckets(1d))":                           "2|3",
		"days WHERE k IN ($__buckets(1d, native, Europe/Vienna))":    "1|2",
		"days WHERE k IN ($__buckets(1d, yyyy-MM-dd))":               "2|3",
		"days WHERE k IN ($__buckets(7d, native, UTC, 2025-01-03))":  "1|1",
		"numbers WHERE k IN ($__buckets(1mo, yyyyMM))":               "2|3",
		"indexes WHERE k IN ($__buckets(1d, index))":                 "2|3",
	} {
		want(t, p.cql("SELECT count(*), sum(v) AS v FROM "+from), "count|v", rows)
	}
	p.refuses("SELECT v FROM numbers WHERE k IN ($__buckets(1mo))", nil, "type int needs an encoding")
	p.refuses("SELECT v FROM numbers WHERE k IN ($__buckets(1mo, yyyy-MM))", nil, `"2025-01"`, "another encoding")
	p.queryFails("0001-01-01", "9999-12-31", p.model("SELECT v FROM starts WHERE k IN ($__buckets(1h))"), 400, "narrow the time range")
}

func testCQLLocalBuckets(t *testing.T, p plant) {
	p.exec("CREATE TABLE KS.local (day date, ts timestamp, zone text, PRIMARY KEY (day, ts)) WITH CLUSTERING ORDER BY (ts DESC)")
	p.insert("local (day, ts, zone)",
		"'2025-01-31', '2025-02-01T11:00Z', 'far west'", "'2025-02-01', '2025-02-01T11:30Z', 'Vienna'", "'2025-02-02', '2025-02-01T11:45Z', 'far east'",
		"'2025-01-31', '2025-01-31T12:00Z', 'too early'", "'2025-02-02', '2025-02-02T12:00Z', 'too late'")
	zones := func(where string) data.Frames {
		return p.query("2025-02-01T11:00", "2025-02-01T12:00", p.model("SELECT zone FROM local WHERE day IN "+where))
	}
	for _, bounded := range []string{
		"($__buckets(1d)) AND $__timeFilter(ts)", "($__buckets(1d, yyyy-MM-dd)) AND ts >= $__timeFrom AND ts <= '$__timeTo'",
	} {
		frames := zones(bounded)
		want(t, frames, "zone", "far west", "Vienna", "far east")
		wantPhrases(t, notices(frames), "none")
	}
	// Where the buckets alone bound the time, or have a zone, no others are read.
	want(t, zones("($__buckets(1d))"), "zone", "Vienna")
	want(t, zones("($__buckets(1d)) AND ts >= $__timeFrom"), "zone", "far west", "Vienna")
	want(t, zones("($__buckets(1d, native, UTC)) AND $__timeFilter(ts)"), "zone", "Vienna")

	for _, list := range []string{"($__buckets(1d)) AND $__timeFilter(ts)", "('2025-01-31', '2025-02-01')"} {
		wantPhrases(t, notices(zones(list+" LIMIT 1")), "oldest first", "rows query")
		wantPhrases(t, notices(zones(list+" PER PARTITION LIMIT 1")), "none")
	}
}
