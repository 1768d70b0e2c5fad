package table

import (
	"context"
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// LabelNames lists the labels of a mapping's series, for ad hoc filters.
func LabelNames(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec) ([]string, error) {
	m, err := openMapping(ctx, client, scope, spec)
	if err != nil {
		return nil, err
	}
	names := m.labelNames()
	if len(spec.Values) > 0 && !spec.Coalesce {
		names = append(names, m.fieldLabel())
	}
	slices.Sort(names)
	return names, nil
}

// LabelValues lists the values of one of those labels, or of any other column. There are none of a label that the table lacks.
func LabelValues(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec, label string, r series.Range) ([]string, error) {
	m, err := openMapping(ctx, client, scope, spec)
	if err != nil {
		return nil, err
	}
	if label == m.fieldLabel() && !spec.Coalesce {
		return slices.Compact(slices.Sorted(slices.Values(spec.Values))), nil
	}
	column := label
	if named := strings.TrimSuffix(label, nameSuffix); m.names[named] != nil {
		column = named
	}
	if m.Find(column) == nil {
		return nil, nil
	}
	choices := slices.Concat(m.fixed, m.filters)
	var values []string
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.Name == column && !c.all }); i >= 0 {
		values = slice.Map(choices[i].values, meta.Key.String)
	} else if values, err = Keys(ctx, client, scope, spec, column, r); err != nil {
		return nil, err
	}
	if column != label {
		values = slice.Map(values, func(value string) string { return m.nameOf(column, value) })
		slices.Sort(values)
	}
	return slices.Compact(values), nil
}
