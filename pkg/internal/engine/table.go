package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
)

type tableModel struct {
	Table  *table.Spec  `json:"table"`
	Column loose.String `json:"column"`
}

// openTable returns the query's table, or nil if it reads the store.
func (r *run) openTable(ctx context.Context) (*table.Source, error) {
	var model tableModel
	if err := r.decode(&model); err != nil || model.Table == nil {
		return nil, err
	}
	err := checkWhere(*model.Table, func(narrowed table.Spec) (bool, error) {
		source, err := table.Open(ctx, r.Client, r.Scope, narrowed)
		if err != nil {
			return false, err
		}
		found, err := source.Latest(report.Without(ctx), series.Range{From: series.MinTime, To: max(r.closed().To, r.now())})
		return len(found) > 0, err
	})
	if err != nil {
		return nil, err
	}
	return table.Open(ctx, r.Client, r.Scope, *model.Table)
}

func (r *run) listKeys(ctx context.Context) ([]string, error) {
	var model tableModel
	if err := r.decode(&model); err != nil {
		return nil, err
	}
	if model.Table == nil || model.Column == "" {
		return nil, fault.Invalid.Errorf("a list of keys needs table and column")
	}
	keys, err := table.Keys(ctx, r.Client, r.Scope, *model.Table, string(model.Column), r.closed())
	if err != nil {
		return nil, err
	}
	// Listing may read every partition, which is too much to repeat for each value.
	return keys, checkWhere(*model.Table, func(table.Spec) (bool, error) { return len(keys) > 0, nil })
}

// checkWhere refuses a value that looks like a dashboard variable, unless the table has rows for it.
func checkWhere(spec table.Spec, hasRows func(narrowed table.Spec) (bool, error)) error {
	for _, column := range slices.Sorted(maps.Keys(spec.Where)) {
		for _, value := range spec.Where[column] {
			unexpanded := checkExpanded("table.where."+column, value)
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
