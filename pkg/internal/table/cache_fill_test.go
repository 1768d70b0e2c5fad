package table_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

// The buckets follow Auckland, so the first hours of each belong to the UTC month before.
func TestDaysAreKeptWhileALongRangeIsRead(t *testing.T) {
	t.Parallel()
	fresh, all := newPlant(t), between("2025-01-01", "2025-07-01")
	random := rand.New(rand.NewPCG(15, 3))
	var rows []row
	for when := at("2025-01-01"); when.Before(at("2025-07-01")); when = when.Add(time.Duration(1+random.IntN(6)) * time.Hour) {
		rows = append(rows, row{"id": 1, "b": in("Pacific/Auckland", when).Format("2006-01"), "ts": when.UnixMilli(), "v": random.IntN(100)})
	}
	fresh.create(t, "months", "(id int, b text, ts timestamp, v double, PRIMARY KEY ((id, b), ts)) WITH CLUSTERING ORDER BY (ts DESC)", rows...)
	spec := specOf(t, "months", byTS+`, "bucket": {"b": "yyyy-MM"}, "every": "1mo", "values": "v", "where": {"id": 1}, "settledAfter": "1h"`)

	kept := fresh.keeping()
	err := kept.open(t, spec).Read(t.Context(), all, func(series.Labels) (series.Reader, error) {
		return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
			if b.Times[b.Len()-1] >= series.Time(at("2025-04-15")) {
				return context.Canceled
			}
			return nil
		})}, nil
	})
	same(t, "the error of a panel that leaves in April", errors.Is(err, context.Canceled), true)

	for _, view := range []struct {
		name     string
		within   series.Range
		fromRows bool
	}{
		{"the days that it had read", between("2025-01-01", "2025-03-31"), false},
		{"all", all, true},
		{"all again", all, false},
	} {
		got, report, err := kept.tryRead(t, spec, view.within)
		must(t, err)
		same(t, view.name, got, fresh.read(t, spec, view.within))
		same(t, view.name+" came from rows", report.Rows > 0, view.fromRows)
	}
}
