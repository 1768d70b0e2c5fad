package table_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/slice"
)

func TestRows(t *testing.T) {
	t.Parallel()
	p, start := newPlant(t), at("2025-05-01")
	rows := make([]row, 3000)
	for i := range rows {
		when := start.Add(time.Duration(i) * 10 * time.Minute)
		rows[i] = row{"service": fmt.Sprint("s", i%3), "day": dateOf(when), "ts": when.UnixMilli(), "n": i, "level": "info", "message": "fine"}
		if i%500 == 0 {
			rows[i]["level"], rows[i]["message"] = "error", "Read TimeÖut"
		}
	}
	numberOf := func(r table.Row) int { return int(r.Cells[0].Number()) }
	for name, key := range map[string]string{
		"by_service": "((service, day), ts)) WITH CLUSTERING ORDER BY (ts DESC)",
		"by_day":     "(day, ts, service))",
		"unordered":  "(day, service, ts))",
	} {
		t.Run(name, func(t *testing.T) {
			p.create(t, name, "(service text, day date, ts timestamp, n int, level text, message text, PRIMARY KEY "+key, rows...)
			open := func(columns ...string) *table.Rows {
				spec := specOf(t, name, byTS+`, "bucket": {"day": "native"}, "every": "1d", "where": {"service": "*"}`)
				reader, err := table.OpenRows(t.Context(), p.client, p.scope, spec, columns)
				must(t, err)
				return reader
			}
			same(t, "all columns", slices.Sorted(slices.Values(open().Columns)), []string{"level", "message", "n", "service"})
			year := between("2025-01-01", "2026-01-01")

			ctx, collector := report.Start(t.Context())
			newest, err := open("n").Newest(ctx, year, 5)
			must(t, err)
			same(t, "the newest", slice.Map(newest, numberOf), []int{2999, 2998, 2997, 2996, 2995})
			same(t, "their labels", newest[0].Labels, series.Labels{"service": "s2"})
			if read := collector.Report().Rows; read > 350 {
				t.Errorf("read %d rows for 5", read)
			}

			searching := open("n")
			searching.Search = "timeöUT"
			newest, err = searching.Newest(t.Context(), year, 4)
			must(t, err)
			same(t, "found in a column that is not shown", slice.Map(newest, numberOf), []int{2500, 2000, 1500, 1000})

			filtered := open("n")
			filtered.Filters = []table.Filter{
				{Label: "level", Passes: func(level string) bool { return level == "error" }},
				{Label: "service", Passes: func(service string) bool { return service == "s0" }},
			}
			newest, err = filtered.Newest(t.Context(), year, 100)
			must(t, err)
			same(t, "filtered", slice.Map(newest, numberOf), []int{1500, 0})

			// Together the rows are larger than this budget.
			ctx, account := budget.New(100<<10, 0, 0).Open(t.Context())
			defer account.Close()
			var got []int
			must(t, open("n").Each(ctx, year, func(r table.Row) error {
				got = append(got, numberOf(r))
				return nil
			}))
			slices.Sort(got)
			same(t, "each row once", got, slice.Map(rows, func(r row) int { return r["n"].(int) }))
		})
	}
}
