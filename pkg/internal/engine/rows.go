package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/table"
)

func (r *run) rows(ctx context.Context) (data.Frames, error) {
	q, span := r.q.Rows, r.q.Closed()
	span.From, _ = q.LookBack.Before(span.From, time.UTC)
	spec := *r.q.Table
	spec.Latitude, spec.Longitude = "", "" // a position is shown only if columns asks for it
	reader, err := r.openRows(ctx, spec, q.Columns)
	if err != nil {
		return nil, err
	}
	reader.Search, reader.Filters = q.Search, r.tableFilters()
	var logs *table.Logs
	if q.AsLogs {
		if logs, err = reader.AsLogs(q.Body, q.Level); err != nil {
			return nil, err
		}
	}
	rows, err := reader.Newest(ctx, span, q.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(rows) > q.Limit {
		rows = rows[:q.Limit]
		report.From(ctx).Note(fmt.Sprintf("These are the newest %d rows, and the range has more. Raise limit, or narrow the range or the search.", q.Limit))
	}
	if logs != nil {
		return frames.Logs(r.lasting, logs.Lines(rows))
	}
	return r.rowsTable(ctx, reader, rows)
}

func (r *run) rowsTable(ctx context.Context, reader *table.Rows, rows []table.Row) (data.Frames, error) {
	columns, err := reader.Gather(ctx, rows)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(columns.Names, "time"); i >= 0 {
		columns.Names[i] = "time (column)"
	}
	fields, err := frames.Fields(r.lasting, columns)
	times := make([]int64, len(rows))
	for i, row := range rows {
		times[i] = row.Time
	}
	return frames.Table(slices.Insert(fields, 0, frames.Times("time", times))...), err
}
