package engine

import (
	"context"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/query"
)

func (r *run) cql(ctx context.Context) (data.Frames, error) {
	result, err := r.runCQL(ctx)
	if err == nil && result.Cut {
		err = eval.TooManyRows(ctx, r.q.Panel, "narrow the statement or shorten the range")
	}
	switch {
	case err != nil:
		return nil, err
	case result.Series != nil:
		return r.series(ctx, &eval.Input{Source: result.Series, Chosen: true})
	}
	return r.cqlTables(ctx, result.Tables)
}

func (r *run) runCQL(ctx context.Context) (_ cql.Result, err error) {
	q, span := r.q.CQL, r.q.Closed()
	if r.q.Series != nil {
		if span, err = eval.Span(ctx, r.q); err != nil {
			return cql.Result{}, err
		}
	}
	span.From, _ = q.LookBack.Before(span.From, time.UTC)
	statement, err := cql.Prepare(q.Text, cql.Input{Range: span, Interval: r.q.Interval, Variables: q.Variables}, r.Scope)
	switch {
	case err != nil:
		return cql.Result{}, err
	case q.Format == query.ByFirstColumn && r.q.Alert:
		return statement.SeriesByFirstColumn(ctx, r.Client, r.MaxRows)
	case q.Format == query.ByFirstColumn:
		return statement.ByFirstColumn(ctx, r.Client, r.MaxRows)
	case r.q.Series != nil:
		return statement.Series(ctx, r.Client, q.Labels)
	case q.Format == query.AsList:
		return statement.List(ctx, r.Client, r.MaxRows)
	}
	return statement.Table(ctx, r.Client, r.MaxRows)
}

func (r *run) cqlTables(ctx context.Context, tables []cql.Table) (all data.Frames, _ error) {
	// An alert rule would look for numbers among the columns of an empty table.
	if len(tables) == 0 || r.q.Alert && tables[0].Len() == 0 {
		return r.frames(eval.Result{}, nil)
	}
	for i, table := range tables {
		if i == r.MaxSeries {
			return all, eval.TooManySeries(ctx, r.q.Panel)
		}
		fields, err := frames.Fields(r.lasting, table.Rows)
		if err != nil {
			return nil, err
		}
		legend := eval.Line{Labels: table.First}.Legend(r.q.Alias)
		for _, field := range fields {
			if table.First != nil && legend != "" && field.Type().Numeric() {
				field.SetConfig(&data.FieldConfig{DisplayNameFromDS: legend})
			}
		}
		all = append(all, frames.Table(fields...)...)
		all[i].Name = table.Name
	}
	return all, nil
}
