//go:build slow

package production

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/dev/internal/host"
)

const day = 24 * 60 * 60 * 1000

// table is a plain model of a datapoint: its values by their times in epoch milliseconds.
type table map[int64]float64

func (t table) readings() (readings []reading) {
	for _, at := range slices.Sorted(maps.Keys(t)) {
		readings = append(readings, reading{at, t[at]})
	}
	return readings
}

func (t table) within(span backend.TimeRange) table {
	inside := maps.Clone(t)
	maps.DeleteFunc(inside, func(at int64, _ float64) bool { return at < span.From.UnixMilli() || at > span.To.UnixMilli() })
	return inside
}

func (t table) dailySums() table {
	sums := table{}
	for at, value := range t {
		sums[at/day*day] += value
	}
	return sums
}

func aroundStartOf(month time.Month) backend.TimeRange {
	start := time.Date(2024, month, 1, 0, 0, 0, 0, time.UTC)
	return backend.TimeRange{From: start.AddDate(0, 0, -1), To: start.AddDate(0, 0, 1)}
}

var (
	// monthEnds are too short to be read from months' packs, so they are read from days' packs and summaries.
	monthEnds = []backend.TimeRange{aroundStartOf(time.February), aroundStartOf(time.May)}
	allTime   = backend.TimeRange{From: year.From, To: time.Now().AddDate(0, 0, 1)}
)

// view is a query, and what it must answer.
type view struct {
	span  backend.TimeRange
	query string
	want  []reading
}

// viewsOf returns the graphs and aggregates of a datapoint that holds rows, and last its latest value.
func viewsOf(name string, rows table) (views []view) {
	for _, span := range append([]backend.TimeRange{allTime}, monthEnds...) {
		views = append(views,
			view{span, fmt.Sprintf(`{"datapoints": [%q]}`, name), rows.within(span).readings()},
			view{span, fmt.Sprintf(`{"datapoints": [%q], "aggregate": "sum", "window": "1d", "fill": "none"}`, name), rows.within(span).dailySums().readings()})
	}
	all := rows.readings()
	return append(views, view{allTime, fmt.Sprintf(`{"queryType": "latest", "datapoints": [%q]}`, name), all[max(0, len(all)-1):]})
}

// check returns how many rows Cassandra sent for the answer.
func (v view) check(ctx context.Context, caller host.Caller) (rowsRead int, err error) {
	frames, err := caller.Query(ctx, v.span.From, v.span.To, v.query)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", v.query, err)
	}
	got, err := readingsOf(frames)
	if diff := cmp.Diff(v.want, got); err == nil && diff != "" {
		err = fmt.Errorf("%s from %s (-want +got):\n%.1000s", v.query, v.span.From.Format(time.DateOnly), diff)
	}
	return rowsReadFor(frames), err
}

// agree checks that every way to read a datapoint gives these rows. It reports whether packs and the zero row were enough.
func agree(ctx context.Context, caller host.Caller, name string, rows table) (derived bool, err error) {
	views, derived := viewsOf(name, rows), true
	for i, v := range views {
		rowsRead, viewErr := v.check(ctx, caller)
		fromZeroRow := i == len(views)-1 && rowsRead == 1
		derived, err = derived && (rowsRead == 0 || fromZeroRow), errors.Join(err, viewErr)
	}
	want := []byte("datapoint,time,value\n")
	for _, r := range rows.readings() {
		want = fmt.Appendf(want, "%s,%s,%g\n", name, time.UnixMilli(r.Time).UTC().Format(time.RFC3339), r.Value)
	}
	got, exportErr := caller.Send(ctx, http.MethodGet, "readings?datapoint="+name, "", nil)
	if diff := cmp.Diff(string(want), string(got)); exportErr == nil && diff != "" {
		exportErr = fmt.Errorf("the export of %s (-want +got):\n%.1000s", name, diff)
	}
	return derived, errors.Join(err, exportErr)
}
