package table_test

import (
	"testing"
	"time"

	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/table"
)

func TestKeys(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	var rows []row
	for sensor, start := range map[int]string{2: "2025-05-01", 10: "2025-05-01", 7: "2025-05-02", 99: "2025-06-01"} {
		for minute := range 500 {
			when := at(start).Add(time.Duration(minute) * time.Minute)
			rows = append(rows, row{"site": "north", "day": start, "sensor": sensor, "ts": when.UnixMilli(), "state": []string{"on", "off"}[sensor%2]})
		}
	}
	p.create(t, "by_site", `(site text, day date, sensor int, ts timestamp, state text, PRIMARY KEY ((site, day), sensor, ts))
		WITH CLUSTERING ORDER BY (sensor DESC, ts ASC)`, append(rows, row{"site": "south", "day": "2020-01-01", "sensor": 1, "ts": 1577836800000})...)
	list := func(column, where string) ([]string, int, error) {
		ctx, trace := report.Start(t.Context())
		spec := specOf(t, "by_site", byTS+`, "bucket": {"day": "native"}, "every": "1d", "where": {`+where+`}`)
		keys, err := table.Keys(ctx, p.client, p.scope, spec, column, between("2025-05-01", "2025-05-10"))
		return keys, trace.Report().Rows, err
	}

	for _, c := range []struct {
		column, where string
		want          []string
		mostRows      int
	}{
		{"site", ``, []string{"north", "south"}, 4},
		{"sensor", `"site": "north"`, []string{"2", "7", "10"}, 300},
		{"sensor", `"site": "north", "state": "on"`, []string{"2", "10"}, 1500},
		{"sensor", ``, []string{"2", "7", "10"}, 310},
		{"sensor", `"site": []`, nil, 0},
		{"state", `"site": "north", "sensor": [7, 99]`, []string{"off"}, 500},
	} {
		got, rowsRead, err := list(c.column, c.where)
		must(t, err)
		same(t, c.column+" where "+c.where, got, c.want)
		if rowsRead > c.mostRows {
			t.Errorf("%s where %s: read %d rows, want at most %d", c.column, c.where, rowsRead, c.mostRows)
		}
	}
	_, _, err := list("room", ``)
	refused(t, err, `no column "room"`)

	got, err := table.Keys(t.Context(), p.client, p.scope, specOf(t, "by_site", `"where": {"site": "north"}`), "sensor", between("2025-05-01", "2025-05-10"))
	must(t, err)
	same(t, "with the bucket left open", got, []string{"2", "7", "10", "99"})

	named := specOf(t, "by_site", byTS+`, "bucket": {"day": "native"}, "every": "1d", "values": "state", "where": {"site": "*"}, "names": {"sensor": {"7": "Boiler"}}`)
	got, err = table.LabelNames(t.Context(), p.client, p.scope, named)
	must(t, err)
	same(t, "labels", got, []string{"field", "sensor", "sensor_name", "site"})
	for label, want := range map[string][]string{"sensor_name": {"10", "2", "Boiler"}, "field": {"state"}, "site": {"north", "south"}, "room": nil} {
		got, err = table.LabelValues(t.Context(), p.client, p.scope, named, label, between("2025-05-01", "2025-05-10"))
		must(t, err)
		same(t, label, got, want)
	}
}
