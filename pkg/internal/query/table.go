package query

import (
	"context"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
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
	return table.Keys(ctx, r.Client, r.Scope, *model.Table, string(model.Column), r.closed())
}
