package plugin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/internal/localcassandra"
)

func TestSettledDaysAnswerAnyAggregate(t *testing.T) {
	t.Parallel()
	c := openTables(t)
	c.create("meter", "(id int, ts timestamp, v double, PRIMARY KEY (id, ts))")
	var inserts strings.Builder
	for i := range 600 {
		when := at("2025-03-28").Add(time.Duration(i) * 10 * time.Minute)
		if i%100 < 90 {
			fmt.Fprintf(&inserts, "INSERT INTO %s.meter (id, ts, v) VALUES (1, %d, %g);", c.name, when.UnixMilli(), float64(i%250*(i%250))/7)
		}
	}
	localcassandra.Exec(t, "BEGIN UNLOGGED BATCH "+inserts.String()+" APPLY BATCH")
	const fresh = `"name": "meter", "time": {"ts": "native"}, "values": "v", "where": {"id": 1}`
	const kept = fresh + `, "settledAfter": "1h"`
	rowsRead := func(c client) int {
		return stat(c.query("2025-03-28T05:30", "2025-04-01", tableQuery(kept)), "Rows read")
	}

	for _, fields := range []string{
		`"aggregate": ["mean", "max", "stddev", "count", "last"], "window": "1d", "timezone": "Europe/Vienna"`,
		`"aggregate": ["twa", "increase", "delta"], "window": "6h"`,
		`"aggregate": ["p95", "sum"], "window": "1d", "timezone": "Asia/Kolkata"`,
		`"thin": true, "intervalMs": 21600000`,
		`"carry": true`,
	} {
		expected := render(c.query("2025-03-28T05:30", "2025-04-01", tableQuery(fresh, fields)))
		want(t, c.query("2025-03-28T05:30", "2025-04-01", tableQuery(kept, fields)), expected)
		again := c.query("2025-03-28T05:30", "2025-04-01", tableQuery(kept, fields))
		if want(t, again, expected); stat(again, "Rows read") != 0 || stat(again, "Days from memory") < 4 {
			t.Errorf("%s: the second view read %d rows, and %d days from memory", fields, stat(again, "Rows read"), stat(again, "Days from memory"))
		}
	}

	c.send("DELETE cache", "").fails(http.StatusForbidden, "Editor")
	c.as("editor", "Editor").send("DELETE cache", "").ok()
	if first, second := rowsRead(c.client), rowsRead(c.client); first == 0 || second != 0 {
		t.Errorf("after forgetting, two views read %d and %d rows", first, second)
	}
	for size, keeps := range map[any]bool{"64MiB": true, 8: true, "1.5 GB": true, 0: false, "off": false} {
		own := open(t, object{"keyspace": c.name, "cacheSize": size})
		if first, second := rowsRead(own), rowsRead(own); first == 0 || (second == 0) != keeps {
			t.Errorf("with a cacheSize of %v, two views read %d and %d rows", size, first, second)
		}
	}
	open(t, object{"cacheSize": "plenty"}).send("GET keyspaces", "").fails(http.StatusBadRequest, "cacheSize", "256MiB", "see Cache size")
}

// keptSource is a mapped table whose answers come from memory.
type keptSource struct{ tableSource }

func (s keptSource) load(t *testing.T, all []loaded, zones string) {
	s.tableSource.load(t, all, zones)
	s.source.engine.Cache.Forget()
}

func (s keptSource) query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse {
	mapping := s.mapping(chosen)
	mapping["settledAfter"], fields["table"] = "1h", mapping
	s.answer(t, fields, from, to, alert)
	return s.answer(t, fields, from, to, alert)
}

func TestConformanceOfKeptDays(t *testing.T) {
	t.Parallel()
	s := &conformance{source: keptSource{newTableSource(t, open(t))}, name: "table"}
	datadriven.Walk(t, "testdata/conformance", func(t *testing.T, path string) { datadriven.RunTest(t, path, s.run) })
}
