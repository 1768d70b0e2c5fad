package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/tablespec"
)

func (r *run) openTable(ctx context.Context) (*eval.Input, error) {
	err := checkWhere(*r.q.Table, func(narrowed tablespec.Spec) (bool, error) {
		source, err := table.Open(ctx, r.Client, r.Scope, narrowed)
		if err != nil {
			return false, err
		}
		found, err := source.Latest(report.Without(ctx), r.allTimeSoFar())
		return len(found) > 0, err
	})
	if err != nil {
		return nil, err
	}
	source, err := table.Open(ctx, r.Client, r.Scope, *r.q.Table)
	if err != nil {
		return nil, err
	}
	source.Alert, source.Cache, source.Filters = r.q.Alert, r.Cache, r.tableFilters()
	in := &eval.Input{Source: source, Newest: source.Latest, Ranged: true, Forgets: true}
	if r.q.Table.Text {
		in.Texts, in.OnlyText = source.Texts, true
	}
	if r.q.IgnoreUnknown {
		in.Source = onlyFound{source}
	}
	return in, nil
}

func (r *run) openRows(ctx context.Context, spec tablespec.Spec, columns []string) (*table.Rows, error) {
	err := checkWhere(spec, func(narrowed tablespec.Spec) (bool, error) {
		rows, err := table.OpenRows(ctx, r.Client, r.Scope, narrowed, nil)
		if err != nil {
			return false, err
		}
		found, err := rows.Newest(report.Without(ctx), r.allTimeSoFar(), 1)
		return len(found) > 0, err
	})
	if err != nil {
		return nil, err
	}
	return table.OpenRows(ctx, r.Client, r.Scope, spec, columns)
}

func (r *run) allTimeSoFar() series.Range {
	return series.Range{From: series.MinTime, To: max(r.q.Closed().To, r.q.Now)}
}

func (r *run) tableFilters() (filters []table.Filter) {
	for _, filter := range r.q.Filters {
		filters = append(filters, table.Filter(filter))
	}
	return filters
}

// onlyFound is a source that knows no series but those with readings.
type onlyFound struct{ series.Source }

func (onlyFound) Known(context.Context) ([]series.Labels, error) { return nil, nil }

func (r *run) listTable(ctx context.Context) ([]string, error) {
	list, spec := r.q.List, *r.q.Table
	switch list.Of {
	case "tagKeys":
		return table.LabelNames(ctx, r.Client, r.Scope, spec)
	case "tagValues":
		return table.LabelValues(ctx, r.Client, r.Scope, spec, list.Tag, r.q.Closed())
	}
	keys, err := table.Keys(ctx, r.Client, r.Scope, spec, list.Column, r.q.Closed())
	if err != nil {
		return nil, err
	}
	// Listing may read every partition, which is too much to repeat for each value.
	return keys, checkWhere(spec, func(tablespec.Spec) (bool, error) { return len(keys) > 0, nil })
}

// checkWhere refuses a value that looks like a dashboard variable, unless the table has rows for it.
func checkWhere(spec tablespec.Spec, hasRows func(narrowed tablespec.Spec) (bool, error)) error {
	for _, column := range slices.Sorted(maps.Keys(spec.Where)) {
		for _, value := range spec.Where[column] {
			unexpanded := query.CheckExpanded("table.where."+column, value)
			if unexpanded == nil {
				continue
			}
			narrowed := spec
			narrowed.Where = maps.Clone(spec.Where)
			narrowed.Where[column] = loose.Strings{value}
			if found, err := hasRows(narrowed); !found {
				return cmp.Or(err, unexpanded)
			}
		}
	}
	return nil
}
