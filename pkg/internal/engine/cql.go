package engine

import (
	"context"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// maxSorted is how many values a statement may return to be thinned or aggregated.
// They come in any order, so all are held. A higher maxRows raises it.
const maxSorted = 5_000_000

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
	limits := cql.Limits{Rows: r.MaxRows, Values: r.MaxRows}
	if len(s.Aggregate) > 0 || bool(s.Thin) && !r.Alert {
		limits.Values = max(r.MaxRows, maxSorted)
	}
	result, err := r.runCQL(ctx, &model, &s, limits)
	if err == nil && result.Cut {
		err = r.reportCut(result, &s, limits)
	}
	switch {
	case err != nil:
		return nil, err
	case result.Series != nil:
		return r.draw(ctx, &s, subject{Source: result.Series})
	}
	return r.cqlTables(result.Tables, string(s.Alias))
}

func (r *run) runCQL(ctx context.Context, model *cqlModel, s *shape, limits cql.Limits) (cql.Result, error) {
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
		return statement.SeriesByFirstColumn(ctx, r.Client, limits)
	case byFirstColumn:
		return statement.ByFirstColumn(ctx, r.Client, limits)
	case format == "series":
		return statement.Series(ctx, r.Client, limits, model.Labels)
	case format == "list":
		return statement.List(ctx, r.Client, limits)
	}
	return statement.Table(ctx, r.Client, limits)
}

// macroRange is the time that the macros stand for: the panel's, or more if the outer windows are to be whole.
func (r *run) macroRange(s *shape) (series.Range, error) {
	if len(s.Aggregate) == 0 || s.Edges != string(series.Whole) {
		return r.closed(), nil
	}
	plan, err := r.plan(s, 1)
	return plan.Grid.Range, err
}

// reportCut names the limit that ended a read early.
func (r *run) reportCut(result cql.Result, s *shape, limits cql.Limits) error {
	const remedy = "narrow the statement or shorten the range"
	rows := 0
	for _, table := range result.Tables {
		rows += table.Fields[0].Len()
	}
	switch {
	case len(s.Aggregate) > 0:
		return fault.Invalid.Errorf("the statement returns more than %d values, too many to sort for an aggregate: %s, or map the table in a series query", limits.Values, remedy)
	case result.Series == nil && rows < r.MaxRows:
		return r.overflow(cql.MaxTableBytes>>20, "MiB", "the limit of a table", "select fewer columns or rows")
	case result.Series != nil && limits.Values > r.MaxRows:
		return r.overflow(limits.Values, "values", "the most that can be thinned", remedy)
	}
	return r.tooManyRows(remedy)
}

func (r *run) cqlTables(tables []cql.Table, alias string) (data.Frames, error) {
	// An alert rule would look for numbers among the columns of an empty table.
	if len(tables) == 0 || r.Alert && tables[0].Fields[0].Len() == 0 {
		return seriesFrames(nil, ""), nil
	}
	var frames data.Frames
	for i, table := range tables {
		if i == r.MaxSeries {
			return frames, r.tooManySeries()
		}
		legend := line{labels: table.First}.legend(alias)
		for _, field := range table.Fields {
			if table.First != nil && legend != "" && field.Type().Numeric() {
				field.SetConfig(&data.FieldConfig{DisplayNameFromDS: legend})
			}
		}
		frames = append(frames, tableFrames(table.Fields...)...)
		frames[i].Name = table.Name
	}
	return frames, nil
}
