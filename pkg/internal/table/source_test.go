package table_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/tablespec"
)

// Forty columns make small pages, and more readings than the sorter holds back.
func TestLongReadsStreamInOrder(t *testing.T) {
	t.Parallel()
	const columns, rowCount = 40, 4000
	p, span := newPlant(t), between("2025-01-20", "2025-03-20")
	var fields []string
	for i := range columns {
		fields = append(fields, fmt.Sprint("v", i))
	}
	for name, c := range map[string]struct{ key, order, mapping string }{
		"descending_days":   {"(id, day), ts", "ts DESC", `"bucket": {"day": "native"}, "every": "1d"`},
		"descending_months": {"(id, month), ts", "ts DESC", `"bucket": {"month": "yyyyMM"}, "every": "1mo"`},
		"sharded":           {"(id, month, shard), ts", "ts ASC", `"bucket": {"month": "yyyyMM"}, "every": "1mo", "shards": {"shard": 3}`},
		"unordered":         {"id, shard, ts", "shard ASC, ts DESC", `"ignore": "shard"`},
	} {
		t.Run(name, func(t *testing.T) {
			want, rows := answer{}, make([]row, rowCount)
			for i := range rows {
				when := time.Unix(0, span.From).UTC().Add(time.Duration(i) * 20 * time.Minute)
				rows[i] = row{"id": 1, "day": dateOf(when), "month": when.Format("200601"), "shard": i * i % 7 % 3, "ts": when.UnixMilli(), "v0": i, "v39": -i}
				for _, field := range fields {
					reading := series.Point{Time: when.UnixNano(), Value: series.Null()}
					if value, filled := rows[i][field].(int); filled {
						reading.Value = float64(value)
					}
					want["field="+field+" id=1"] = append(want["field="+field+" id=1"], reading)
				}
			}
			p.create(t, name, fmt.Sprintf("(id int, day date, month int, shard int, ts timestamp, %s int, PRIMARY KEY (%s)) WITH CLUSTERING ORDER BY (%s)",
				strings.Join(fields, " int, "), c.key, c.order), rows...)
			spec := specOf(t, name, c.mapping+`, "time": {"ts": "native"}, "where": {"id": 1}`)
			spec.Values = fields
			got := p.read(t, spec, span)
			same(t, "series", len(got), columns)
			for _, labels := range []string{"field=v0 id=1", "field=v7 id=1", "field=v39 id=1"} {
				same(t, labels, got[labels], want[labels])
			}

			source, err := table.Open(t.Context(), p.client, p.scope, spec)
			must(t, err)
			enough := errors.New("enough")
			err = source.Read(t.Context(), span, func(series.Labels) (series.Reader, error) {
				return series.Reader{Sink: series.SinkFunc(func(series.Batch) error { return enough })}, nil
			})
			if !errors.Is(err, enough) {
				t.Errorf("got %v, want the sink's error", err)
			}
		})
	}
}

func TestRowsOutsideTheirBuckets(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	var rows []row
	for when := at("2025-06-30"); when.Before(at("2025-07-04")); when = when.Add(time.Hour) {
		rows = append(rows, row{"id": "paris", "b": dateOf(in("Europe/Paris", when)), "ts": when.UnixMilli(), "v": 1},
			row{"id": "monthly", "b": dateOf(monthStart(when)), "ts": when.UnixMilli(), "v": 1})
	}
	p.create(t, "days", withDate, append(rows,
		row{"id": "late", "b": "2025-06-30", "ts": "2025-06-30 12:00Z", "v": 1},
		row{"id": "late", "b": "2025-07-01", "ts": "2025-07-02 00:00:01Z", "v": 3},
		row{"id": "late", "b": "2025-07-02", "ts": "2025-07-02 00:00:00Z", "v": 2})...)
	daily := func(id string) tablespec.Spec {
		return specOf(t, "days", byTS+`, "bucket": {"b": "native"}, "every": "1d", "values": "v", "where": {"id": "`+id+`"}`)
	}

	same(t, "a UTC day of Paris buckets", len(p.read(t, daily("paris"), between("2025-07-01", "2025-07-02"))["field=v id=paris"]), 24)
	_, report, err := p.tryRead(t, daily("monthly"), between("2025-07-01", "2025-07-02"))
	must(t, err)
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "Check every, timezone and origin") {
		t.Errorf("days asked of monthly buckets gave the warnings %q", report.Warnings)
	}
	misspelt := daily("paris")
	misspelt.Every, misspelt.Origin = "7d", "1970-01-02"
	misspelt.Where["id"][0] = "late"
	_, report, err = p.tryRead(t, misspelt, between("2025-07-03", "2025-07-04"))
	must(t, err)
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "such as 2025-06-27, but has others, such as 2025-0") {
		t.Errorf("weeks asked of daily buckets gave the warnings %q", report.Warnings)
	}
	p.create(t, "spelled", withText, row{"id": "a", "b": "20250701", "ts": "2025-07-01 12:00Z", "v": 1})
	_, report, err = p.tryRead(t, specOf(t, "spelled", byTS+`, "bucket": {"b": "yyyy-MM-dd"}, "every": "1d", "values": "v", "where": {"id": "a"}`),
		between("2025-07-01", "2025-07-02"))
	must(t, err)
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "such as 2025-07-01, but has others, such as 20250701") {
		t.Errorf("a wrong pattern gave the warnings %q", report.Warnings)
	}
	tooLarge := daily("paris")
	tooLarge.Every, tooLarge.Timezone = "1mo", "Europe/Paris"
	_, report, err = p.tryRead(t, tooLarge, between("2025-07-01", "2025-08-01"))
	must(t, err)
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "bucket 2025-07-02") {
		t.Errorf("months asked of daily buckets gave the warnings %q", report.Warnings)
	}

	got, _, err := p.tryRead(t, daily("late"), between("2025-06-30", "2025-07-03"))
	must(t, err)
	same(t, "a row that slipped into the bucket before", got["field=v id=late"],
		[]series.Point{point("2025-06-30T12:00", 1), point("2025-07-02", 2), point("2025-07-02T00:00:01Z", 3)})

	_, report, err = p.tryRead(t, daily("late"), series.Always)
	refused(t, err, "bucket column b", "narrow the time range")
	same(t, "partitions read before the refusal", report.Partitions, 0)
}

func TestTimesThatRunPastTheirFirstColumn(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	p.create(t, "hours", `(id int, d date, hour int, v double, PRIMARY KEY (id, d, hour))`,
		row{"id": 1, "d": "2025-05-01", "hour": 23, "v": 1}, row{"id": 1, "d": "2025-05-01", "hour": 24, "v": 2}, row{"id": 1, "d": "2025-05-02", "hour": 1, "v": 3})
	spec := specOf(t, "hours", `"time": {"d": "native", "hour": "HH"}, "values": "v", "where": {"id": 1}`)
	same(t, "hour 24 of the day before the range", p.read(t, spec, between("2025-05-02", "2025-05-03")),
		answer{"field=v id=1": {point("2025-05-02", 2), point("2025-05-02T01:00", 3)}})
	spec.Time["hour"] = "+1h"
	same(t, "the same as a count", len(p.read(t, spec, between("2025-05-02", "2025-05-03"))["field=v id=1"]), 2)

	p.create(t, "weeks", `(id int, week timestamp, second int, v double, PRIMARY KEY (id, week, second))`,
		row{"id": 1, "week": "2025-05-01 00:00Z", "second": 3 * 86400, "v": 1})
	spec = specOf(t, "weeks", `"time": {"week": "native", "second": "+s"}, "values": "v", "where": {"id": 1}`)
	_, report, err := p.tryRead(t, spec, between("2025-05-01", "2025-05-08"))
	must(t, err)
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "List week under bucket") {
		t.Errorf("seconds that count through a week gave the warnings %q", report.Warnings)
	}
	spec.Bucket, spec.Every = map[string]string{"week": "native"}, "7d"
	same(t, "with the week as a bucket", p.read(t, spec, between("2025-05-04", "2025-05-05")), answer{"field=v id=1": {point("2025-05-04", 1)}})
	spec.Where, spec.AllowScan = nil, true
	same(t, "in a scan", p.read(t, spec, between("2025-05-04", "2025-05-05")), answer{"field=v id=1": {point("2025-05-04", 1)}})
}

func TestSeriesThatWaitAreInTheBudget(t *testing.T) {
	t.Parallel()
	p, rows := newPlant(t), make([]row, 2000)
	for i := range rows {
		rows[i] = row{"id": 1, "ts": at("2025-05-01").UnixMilli() + int64(i), "message": fmt.Sprintf("%0500d", i), "v": 1}
	}
	p.create(t, "lines", `(id int, ts timestamp, message text, v double, PRIMARY KEY (id, ts, message))`, rows...)
	spec, may := specOf(t, "lines", byTS+`, "values": "v", "where": {"id": 1}`), between("2025-05-01", "2025-06-01")
	ctx, account := budget.New(1<<20, 0, 0).Open(t.Context())
	defer account.Close()
	_, err := readAll(ctx, p.open(t, spec), may)
	refused(t, err, "more than 1 MiB")
	_, err = table.Keys(ctx, p.client, p.scope, spec, "message", may)
	refused(t, err, "more than 1 MiB")
}

func TestCellsThatAreNotWhatTheMappingSays(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	p.create(t, "texts", `(id text, ts text, field text, note text static, v text, PRIMARY KEY (id, ts, field))`,
		row{"id": "a", "ts": "2025-05-01 10:00", "field": "f", "v": " 21.5 "},
		row{"id": "a", "ts": "2025-05-01 11:00", "field": "f", "v": "21,5"},
		row{"id": "a", "ts": "2025-05-01 12:00", "field": "f", "v": "Infinity"},
		row{"id": "b", "ts": "2025-05-01 noon", "field": "f", "v": "1"})
	localcassandra.Exec(t, "UPDATE "+p.scope.Default+".texts SET note = 'a partition without rows' WHERE id = 'c'")
	of := func(id string) tablespec.Spec {
		return specOf(t, "texts", `"time": {"ts": "yyyy-MM-dd HH:mm"}, "values": "v", "where": {"id": "`+id+`"}`)
	}

	got, report, err := p.tryRead(t, of("a"), series.Always)
	must(t, err)
	same(t, "readings", got, answer{"field=f id=a value_field=v": {
		point("2025-05-01T10:00", 21.5), point("2025-05-01T11:00", series.Null()), point("2025-05-01T12:00", series.Null()),
	}})
	same(t, "warnings", report.Warnings, []string{"Column v holds text that is not a number, which counts as null. Set text to draw it as states."})
	_, _, err = p.tryRead(t, of("b"), series.Always)
	refused(t, err, "column ts", "2025-05-01 noon", "correct the encoding")
	same(t, "static columns alone", p.read(t, of("c"), series.Always), answer{})
}

func TestTimesThatCannotBeRead(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	p.create(t, "parts", `(id int PRIMARY KEY, a int, b int, c int, ts timestamp, d date, tod time, v double)`)
	for time, words := range map[string]string{
		`"tod": "native"`:                   "tod cannot tell the date",
		`"ts": "native", "d": "native"`:     "ts and d each hold a date",
		`"a": "index"`:                      "index counts buckets",
		`"a": "yyyy", "b": "ww"`:            "a week or a quarter",
		`"a": "yyyy", "b": "MM", "c": "MM"`: "twice",
		`"a": "yyyy", "b": "mm", "c": "dd"`: "leave out a part of the date",
	} {
		_, err := table.Open(t.Context(), p.client, p.scope, specOf(t, "parts", `"time": {`+time+`}, "values": "v", "where": {"id": 1}`))
		refused(t, err, words)
	}
}
