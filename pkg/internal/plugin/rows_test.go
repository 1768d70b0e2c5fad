package plugin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

func TestRowsOfAMappedTable(t *testing.T) {
	t.Parallel()
	c := openTables(t)
	c.create("events", `(service text, day date, ts timestamp, level text, message text, detail text, "timeEnd" timestamp,
		PRIMARY KEY ((service, day), ts)) WITH CLUSTERING ORDER BY (ts DESC)`)
	c.insert(`events (service, day, ts, level, message, detail, "timeEnd")`,
		`'api', '2024-12-20', '2024-12-20 00:00Z', 'INFO', 'Maintenance', null, '2025-01-02 00:00Z'`,
		`'api', '2025-03-01', '2025-03-01 10:00Z', 'SEVERE', 'Read TIMEOUT', '{"ms": 5000}', null`,
		`'db', '2025-03-02', '2025-03-02 10:00Z', 'WARN', null, '{"ms": 7, "why": "timeout"}', null`,
		`'db', '2025-03-03', '2025-03-03 10:00Z', 'INFO', 'Started', null, null`)
	const (
		events = `"name": "events", "time": {"ts": "native"}, "bucket": {"day": "native"}, "every": "1d", "where": {"service": "*"}`
		rows   = `"queryType": "rows"`
	)

	wantLines(t, c.year2025(events+`, "names": {"service": {"db": "Database"}}`, rows, `"columns": ["service_name", "detail.ms"]`, `"search": "Timeout"`),
		"time|service_name|detail.ms", "2025-03-02T10:00|Database|7", "2025-03-01T10:00|api|5000")
	wantLines(t, c.year2025(events, rows, `"columns": ["message", "timeEnd"]`, `"lookBack": "30d"`, `"adhocFilters": [{"key": "level", "operator": "=", "value": "INFO"}]`),
		"time|message|timeEnd", "2025-03-03T10:00|Started|null", "2024-12-20|Maintenance|2025-01-02")
	newest := c.query("2025-01-01", "2026-01-01", tableQuery(events, rows, `"limit": 1`))
	want(t, newest, "time|service|detail|level|message|timeEnd", "2025-03-03T10:00|db|null|INFO|Started|null")
	wantPhrases(t, notices(newest), "newest 1 rows")

	logs := c.query("2025-01-01", "2026-01-01", tableQuery(events, rows, `"format": "logs"`, `"search": "timeout"`, `"columns": "detail.ms"`, `"body": "message"`))[0]
	var lines []string
	for i := range logs.Rows() {
		lines = append(lines, fmt.Sprintf("%s|%s|%s", logs.At(1, i), logs.At(2, i), logs.At(4, i)))
	}
	wantLines(t, lines, `|warn|{"detail.ms":"7","service":"db"}`, `Read TIMEOUT|error|{"detail.ms":"5000","service":"api"}`)
	if logs.Meta.Type != data.FrameTypeLogLines || logs.At(3, 0) == logs.At(3, 1) {
		t.Errorf("got a frame of type %q, with the ids %v and %v", logs.Meta.Type, logs.At(3, 0), logs.At(3, 1))
	}
	if body := c.query("2025-01-01", "2026-01-01", tableQuery(events, rows, `"format": "logs"`))[0].At(1, 0); body != "Started" {
		t.Errorf("the body found by its name is %q", body)
	}

	for model, phrase := range map[string]string{
		`{"queryType": "rows"}`:                                   "needs table",
		tableQuery(events, rows, `"columns": "mesage"`):           `columns: table events has no column "mesage"`,
		tableQuery(events, rows, `"limit": 2000000`):              "maxRows",
		tableQuery(strings.Replace(events, "*", "$svc", 1), rows): "not expanded",
	} {
		c.queryFails("2025-01-01", "2026-01-01", model, http.StatusBadRequest, phrase)
	}
	c.asAlert().queryFails("2025-01-01", "2026-01-01", tableQuery(events, rows), http.StatusBadRequest, "count them")
	want(t, c.asAlert().query("2025-01-01", "2026-01-01", tableQuery(events+`, "where": {"service": "db", "level": "WARN"}, "values": "level", "text": true`,
		`"aggregate": "count"`, `"window": "range"`)), "{field=level, level=WARN, service=db} 2025-01-01=1")
}
