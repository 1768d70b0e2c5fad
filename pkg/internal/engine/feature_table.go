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
)

// positionTable is a selection.Source with a point for each row of a mapped table.
type positionTable struct {
	*run
	whole *table.Rows // with every column
}

func (r *run) openPositions(ctx context.Context) (*positionTable, error) {
	whole, err := r.openRows(ctx, *r.q.Table, nil)
	return &positionTable{r, whole}, err
}

// onlyLabel returns the label that tells the table's series apart, unless it has several or none.
func (t *positionTable) onlyLabel() string {
	if labels := t.whole.Labels(); len(labels) == 1 {
		return labels[0]
	}
	return ""
}

// open returns a reader of the columns and paths behind some names, or of all columns.
func (t *positionTable) open(ctx context.Context, names []string) (*positionRows, error) {
	columns, wanted := []string{t.q.Table.Latitude}, names
	if names == nil {
		columns, wanted = slices.Clone(t.whole.Columns), t.q.Features.Filter.Names()
	}
	for _, name := range wanted {
		column := strings.TrimPrefix(name, feature.Prefix)
		isColumn := slices.Contains(t.whole.Columns, column)
		if (isColumn || !feature.IsOwn(name) && !selection.IsAdded(name) && !slices.Contains(t.whole.Labels(), column)) && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	rows, err := table.OpenRows(ctx, t.Client, t.Scope, *t.q.Table, columns)
	if err != nil {
		return nil, err
	}
	rows.Filters = t.tableFilters()
	return &positionRows{
		Rows: rows, names: names,
		latitude: slices.Index(rows.Columns, t.q.Table.Latitude), longitude: slices.Index(rows.Columns, t.q.Table.Longitude), id: slices.Index(rows.Columns, feature.IDName),
		labels: slices.DeleteFunc(rows.Labels(), func(label string) bool { return slices.Contains(rows.Columns, label) }),
	}, nil
}

func (t *positionTable) Newest(ctx context.Context, track string, times series.Range, names []string) ([]*feature.Feature, bool, error) {
	rows, err := t.open(ctx, names)
	if err != nil {
		return nil, false, err
	}
	newest, known, err := rows.NewestBy(ctx, times, track, rows.hasPosition)
	fixes := make([]*feature.Feature, len(newest))
	for i, row := range newest {
		var invalid error
		if fixes[i], invalid = rows.point(row); invalid != nil {
			return nil, false, nil //nolint:nilerr // Read counts such rows, and finds the fix before
		}
	}
	return fixes, known, err
}

func (t *positionTable) Read(ctx context.Context, q selection.Query, names []string, visit func(*feature.Feature) error) error {
	rows, err := t.open(ctx, names)
	if err != nil {
		return err
	}
	var all, empty, invalid int
	var firstInvalid error
	err = rows.Each(ctx, q.Times.Intersect(q.Filter.Hints().Times), func(row table.Row) error {
		if all++; !rows.hasPosition(row) {
			empty++
			return nil
		}
		switch f, problem := rows.point(row); {
		case problem != nil:
			invalid, firstInvalid = invalid+1, cmp.Or(firstInvalid, problem)
		case q.Matches(f):
			return visit(f)
		}
		return nil
	})
	if empty > 0 {
		report.From(ctx).Note(fmt.Sprintf("Rows without a position are left out: %d of %d.", empty, all))
	}
	if invalid > 0 {
		report.From(ctx).Warn(fmt.Sprintf("Some positions are out of range, and are left out: %d of %d. In the first, %v.", invalid, all, firstInvalid))
	}
	return err
}

// positionRows reads rows, and makes points of them.
type positionRows struct {
	*table.Rows
	names                   []string // that the points need; nil for all
	labels                  []string // those that are not among the columns
	latitude, longitude, id int      // places among the columns; id is -1 if there is none
}

func (p *positionRows) hasPosition(row table.Row) bool {
	return !row.Cells[p.latitude].IsNull() && !row.Cells[p.longitude].IsNull()
}

// point fails if the row's position is out of range.
func (p *positionRows) point(row table.Row) (*feature.Feature, error) {
	point, err := shape.Point(row.Cells[p.longitude].Number(), row.Cells[p.latitude].Number())
	if err != nil {
		return nil, err
	}
	f := &feature.Feature{Time: row.Time, Timed: true, Geometry: point}
	for i, cell := range row.Cells {
		if name := p.Columns[i]; i != p.latitude && i != p.longitude || slices.Contains(p.names, name) {
			f.Properties = f.Properties.Append(name, propertyOf(cell))
		}
	}
	for _, label := range p.labels {
		f.Properties = f.Properties.Append(label, row.Labels[label])
	}
	if p.id >= 0 {
		f.ID = row.Cells[p.id].Text()
	} else if p.names == nil || slices.Contains(p.names, feature.IDName) {
		f.ID = strings.TrimSpace(series.Name(row.Labels) + " " + feature.Text(f.Value(feature.TimeName)))
	}
	return f, nil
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
