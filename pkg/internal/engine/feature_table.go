package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/tablespec"
)

// positionTable is a selection.Source with a point for each row of a mapped table.
type positionTable struct {
	*run
	whole *table.Rows // with every column
}

func (r *run) openPositions(ctx context.Context) (*positionTable, error) {
	err := checkWhere(*r.q.Table, func(narrowed tablespec.Spec) (bool, error) {
		rows, err := table.OpenRows(ctx, r.Client, r.Scope, narrowed, nil)
		if err != nil {
			return false, err
		}
		found, err := rows.Newest(report.Without(ctx), r.q.Closed(), 1)
		return len(found) > 0, err
	})
	if err != nil {
		return nil, err
	}
	whole, err := table.OpenRows(ctx, r.Client, r.Scope, *r.q.Table, nil)
	return &positionTable{r, whole}, err
}

// onlyLabel returns the label that tells the table's series apart, unless it has several or none.
func (t *positionTable) onlyLabel() string {
	if labels := t.whole.Labels(); len(labels) == 1 {
		return labels[0]
	}
	return ""
}

func (*positionTable) Newest(context.Context, string, series.Range) ([]*feature.Feature, bool, error) {
	return nil, false, nil
}

// open returns a reader of the columns and paths behind some names, or of all columns.
func (t *positionTable) open(ctx context.Context, names []string) (*table.Rows, error) {
	columns := []string{t.q.Table.Latitude}
	if names == nil {
		columns = slices.Clone(t.whole.Columns)
		names = t.q.Features.Filter.Names()
	}
	for _, name := range names {
		column := strings.TrimPrefix(name, feature.Prefix)
		isColumn := slices.Contains(t.whole.Columns, column)
		if (isColumn || !feature.IsOwn(name) && !selection.IsAdded(name) && !slices.Contains(t.whole.Labels(), column)) && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	rows, err := table.OpenRows(ctx, t.Client, t.Scope, *t.q.Table, columns)
	for i := 0; err == nil && i < len(t.q.Filters); i++ {
		rows.Filters = append(rows.Filters, table.Filter(t.q.Filters[i]))
	}
	return rows, err
}

func (t *positionTable) Read(ctx context.Context, q selection.Query, names []string, visit func(*feature.Feature) error) error {
	rows, err := t.open(ctx, names)
	if err != nil {
		return err
	}
	latitude, longitude := slices.Index(rows.Columns, t.q.Table.Latitude), slices.Index(rows.Columns, t.q.Table.Longitude)
	labels := slices.DeleteFunc(slices.Clone(rows.Labels()), func(label string) bool { return slices.Contains(rows.Columns, label) })
	id, needsID := slices.Index(rows.Columns, feature.IDName), names == nil || slices.Contains(names, feature.IDName)
	var all, empty, invalid int
	var firstInvalid error
	err = rows.Each(ctx, q.Times.Intersect(q.Filter.Hints().Times), func(row table.Row) error {
		if all++; row.Cells[latitude].IsNull() || row.Cells[longitude].IsNull() {
			empty++
			return nil
		}
		point, problem := shape.Point(row.Cells[longitude].Number(), row.Cells[latitude].Number())
		if problem != nil {
			invalid, firstInvalid = invalid+1, cmp.Or(firstInvalid, problem)
			return nil
		}
		f := &feature.Feature{Time: row.Time, Timed: true, Geometry: point}
		for i, cell := range row.Cells {
			if name := rows.Columns[i]; i != latitude && i != longitude || slices.Contains(names, name) {
				f.Properties = f.Properties.Append(name, propertyOf(cell))
			}
		}
		for _, label := range labels {
			f.Properties = f.Properties.Append(label, row.Labels[label])
		}
		if id >= 0 {
			f.ID = row.Cells[id].Text()
		} else if needsID {
			f.ID = strings.TrimSpace(series.Name(row.Labels) + " " + feature.Text(f.Value(feature.TimeName)))
		}
		if !q.Matches(f) {
			return nil
		}
		return visit(f)
	})
	if empty > 0 {
		report.From(ctx).Note(fmt.Sprintf("Rows without a position are left out: %d of %d.", empty, all))
	}
	if invalid > 0 {
		report.From(ctx).Warn(fmt.Sprintf("Some positions are out of range, and are left out: %d of %d. In the first, %v.", invalid, all, firstInvalid))
	}
	return err
}

// propertyOf converts a cell. A whole number that a float64 cannot hold stays text, as in posted features.
func propertyOf(cell table.Cell) any {
	switch number := cell.Number; {
	case cell.IsNull():
		return nil
	case cell.Type.String() == "boolean":
		return number() != 0
	case cell.Type.IsComposite():
		return json.RawMessage(cell.Text())
	case !cell.Type.IsNumber(), cell.Type.IsInteger() && math.Abs(number()) >= 1<<53:
		return cell.Text()
	case math.IsNaN(number()), math.IsInf(number(), 0):
		return nil
	}
	return cell.Number()
}
