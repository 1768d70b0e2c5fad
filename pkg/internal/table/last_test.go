package table_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

func TestLatestTable(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	const columns = `kind text, id timeuuid, key text, ts bigint, bool_v boolean, str_v text, long_v bigint, dbl_v double`
	device := uuidAt(at("2024-03-01"))
	var history, newest []row
	for when := at("2025-01-25"); when.Before(at("2025-03-05")); when = when.Add(time.Hour) {
		newest = []row{{"key": "temp", "dbl_v": 21.5}, {"key": "count", "long_v": 7}}
		for _, r := range newest {
			r["kind"], r["id"], r["ts"], r["partition"] = "DEVICE", device, when.UnixMilli(), monthStart(when).UnixMilli()
		}
		history = append(history, newest...)
	}
	p.create(t, "ts_kv", `(`+columns+`, partition bigint, PRIMARY KEY ((kind, id, key, partition), ts))`, history...)
	for _, r := range newest {
		delete(r, "partition")
	}
	p.create(t, "ts_kv_latest", `(`+columns+`, PRIMARY KEY ((kind, id), key))`, newest...)
	for _, r := range newest {
		r["dbl_v"] = 99
	}
	p.create(t, "ts_kv_alarms", `(`+columns+`, PRIMARY KEY ((kind, id), key))`, newest...)

	got := p.propose(t, "ts_kv")
	want := specOf(t, "ts_kv", `"time": {"ts": "ms"}, "bucket": {"partition": "ms"}, "every": "1mo",
		"values": ["bool_v", "dbl_v", "long_v", "str_v"], "coalesce": true, "latest": {"name": "ts_kv_latest"}`)
	want.Keyspace, want.Where = p.scope.Default, got.Table.Where
	same(t, "the proposal", got.Table, want)
	wantDoubts(t, got, []string{"coalesce", "ts_kv_latest", "Europe/London"})

	want.Where["key"] = loose.Strings{"temp", "count"}
	found, report := p.latest(t, want, between("2020-01-01", "2020-01-02"))
	same(t, "the newest readings, whatever the range", found, answer{
		"id=" + device + " key=temp kind=DEVICE":  {point("2025-03-04T23:00", 21.5)},
		"id=" + device + " key=count kind=DEVICE": {point("2025-03-04T23:00", 7)},
	})
	same(t, "rows read", report.Rows, 2)
}

func TestZeroRowAndWalkingBack(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	rows := []row{{"id": "a", "b": 0, "ts": "2025-03-02 23:00Z", "v": 23}}
	for when := at("2025-01-28"); when.Before(at("2025-03-03")); when = when.Add(time.Hour) {
		rows = append(rows, row{"id": "a", "b": when.Format("200601"), "ts": when.UnixMilli(), "v": when.Hour()})
	}
	p.create(t, "months", withNumber, rows...)
	newest := answer{"field=v id=a": {point("2025-03-02T23:00", 23)}}

	got := p.propose(t, "months")
	wantDoubts(t, got, []string{"zero row", "Europe/London"})
	found, report := p.latest(t, got.Table, between("2020-01-01", "2020-01-02"))
	same(t, "from the zero row", found, newest)
	same(t, "partitions read", report.Partitions, 1)

	got.Table.Latest = nil
	found, report = p.latest(t, got.Table, between("2024-01-01", "2026-01-01"))
	same(t, "from the buckets", found, newest)
	if report.Rows > 2 {
		t.Errorf("read %d rows to find the newest", report.Rows)
	}

	found, report = p.latest(t, got.Table, series.Range{From: series.MinTime, To: at("2040-01-01").UnixNano()})
	if len(found) > 0 || len(report.Notes) != 1 || !strings.Contains(report.Notes[0], "searched back to 2029-12-31") {
		t.Errorf("a search from long after the last reading gave %v and the notes %q", found, report.Notes)
	}
}

func TestLatestPassesOverNulls(t *testing.T) {
	t.Parallel()
	p, start := newPlant(t), at("2025-05-01")
	rows := []row{{"id": 0, "ts": start.UnixMilli(), "v": 1}, {"id": 1, "ts": start.UnixMilli(), "v": 2}}
	for i := range 6000 {
		rows = append(rows, row{"id": 0, "ts": start.Add(time.Duration(i+1) * time.Second).UnixMilli()})
	}
	p.create(t, "nulls", `(id int, ts timestamp, v double, PRIMARY KEY (id, ts))`, rows...)
	spec, may := specOf(t, "nulls", byTS+`, "values": "v", "where": {"id": [0, 1]}`), between("2025-05-01", "2025-06-01")

	found, report := p.latest(t, spec, may)
	same(t, "behind many nulls", found, answer{"field=v id=0": {point("2025-05-01", 1)}, "field=v id=1": {point("2025-05-01", 2)}})
	same(t, "warnings", report.Warnings, []string(nil))

	// A series that needs more than its share of rows draws on what the others leave.
	for id := 2; id < 1000; id++ {
		spec.Where["id"] = append(spec.Where["id"], strconv.Itoa(id))
	}
	found, report = p.latest(t, spec, may)
	same(t, "among many series", len(found), 2)
	same(t, "warnings", report.Warnings, []string(nil))
}

func TestLatestOfManyKeysFindsAllOrFails(t *testing.T) {
	t.Parallel()
	p, ids := newPlant(t), loose.Strings{"dead"}
	rows := []row{{"id": "dead", "b": "2024-06-01", "ts": "2024-06-01 12:00Z", "v": 1}}
	for i := range 1999 {
		ids = append(ids, strconv.Itoa(i))
		rows = append(rows, row{"id": ids[i+1], "b": "2025-05-31", "ts": "2025-05-31 12:00Z", "v": 1})
	}
	p.create(t, "days", withDate, rows...)
	spec := specOf(t, "days", byTS+`, "bucket": {"b": "native"}, "every": "1d", "values": "v"`)
	spec.Where = map[string]loose.Strings{"id": ids}
	found, report := p.latest(t, spec, series.Range{From: series.MinTime, To: at("2025-06-01").UnixNano()})
	same(t, "series", len(found), 2000)
	same(t, "the dead one", found["field=v id=dead"], []series.Point{point("2024-06-01T12:00", 1)})
	same(t, "notices", append(report.Warnings, report.Notes...), []string(nil))

	// The bucket of the dead one lies more than 50,000 buckets back.
	p.create(t, "minutes", withNumber, row{"id": "dead", "b": at("2024-06-01").Unix(), "ts": "2024-06-01", "v": 1})
	spec = specOf(t, "minutes", byTS+`, "bucket": {"b": "s"}, "every": "1m", "values": "v", "where": {"id": "dead"}`)
	alert := p.open(t, spec)
	alert.Alert = true
	_, err := alert.Latest(t.Context(), between("2024-01-01", "2025-01-01"))
	refused(t, err, "could be searched only back to 2024-11-27")
}
