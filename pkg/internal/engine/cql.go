package engine

import (
	"context"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

type cqlModel struct {
	CQL       string                   `json:"cql"`
	Format    string                   `json:"format"`
	Labels    loose.Strings            `json:"labels"`
	Variables map[string]loose.Strings `json:"variables"`
}

func (r *run) cql(ctx context.Context) (data.Frames, error) {
	var model cqlModel
	var s shape
	if err := r.decode(&model, &s); err != nil {
		return nil, err
	}
	result, err := r.runCQL(ctx, &model, &s)
	if err == nil && result.Cut {
		err = r.tooManyRows("narrow the statement or shorten the range")
	}
	switch {
	case err != nil:
		return nil, err
	case result.Series != nil:
		return r.draw(ctx, &s, subject{Source: everyRow{result.Series}})
	}
	return r.cqlTables(ctx, result.Tables, string(s.Alias))
}

func (r *run) runCQL(ctx context.Context, model *cqlModel, s *shape) (cql.Result, error) {
	format, err := oneOf("format", model.Format, "table", "series", "list")
	if err != nil {
		return cql.Result{}, err
	}
	if len(s.Aggregate) > 0 && format != "series" {
		return cql.Result{}, fault.Invalid.Errorf("aggregate needs format series")
	}
	span, err := r.macroRange(s)
	if err != nil {
		return cql.Result{}, err
	}
	statement, err := cql.Prepare(model.CQL, cql.Input{Range: span, Interval: r.interval(), Variables: model.Variables}, r.Scope)
	switch byFirstColumn := r.origin != legacy.Own && model.Format == ""; {
	case err != nil:
		return cql.Result{}, err
	case byFirstColumn && r.Alert:
		return statement.SeriesByFirstColumn(ctx, r.Client, r.MaxRows)
	case byFirstColumn:
		return statement.ByFirstColumn(ctx, r.Client, r.MaxRows)
	case format == "series":
		return statement.Series(ctx, r.Client, model.Labels)
	case format == "list":
		return statement.List(ctx, r.Client, r.MaxRows)
	}
	return statement.Table(ctx, r.Client, r.MaxRows)
}

// macroRange is the time that the macros stand for: the panel's, or more if the outer windows are to be whole.
func (r *run) macroRange(s *shape) (series.Range, error) {
	if len(s.Aggregate) == 0 || s.Edges != string(series.Whole) {
		return r.closed(), nil
	}
	plan, err := r.plan(s, 1)
	return plan.Grid.Range, err
}

// everyRow reads what the statement returned, whatever the range.
type everyRow struct{ *series.Memory }

func (e everyRow) Read(ctx context.Context, _ series.Range, open func(series.Labels) (series.Reader, error)) error {
	return e.Memory.Read(ctx, series.Always, open)
}

func (r *run) cqlTables(ctx context.Context, tables []cql.Table, alias string) (data.Frames, error) {
	// An alert rule would look for numbers among the columns of an empty table.
	if len(tables) == 0 || r.Alert && tables[0].Len() == 0 {
		return seriesFrames(nil, ""), nil
	}
	var all data.Frames
	for i, table := range tables {
		if i == r.MaxSeries {
			return all, r.tooManySeries()
		}
		legend := line{labels: table.First}.legend(alias)
		fields, err := frames.Fields(ctx, table.Rows)
		if err != nil {
			return nil, err
		}
		for _, field := range fields {
			if table.First != nil && legend != "" && field.Type().Numeric() {
				field.SetConfig(&data.FieldConfig{DisplayNameFromDS: legend})
			}
		}
		all = append(all, tableFrames(fields...)...)
		all[i].Name = table.Name
	}
	return all, nil
}
