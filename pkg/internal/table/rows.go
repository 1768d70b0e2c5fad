package table

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// Row is one row of a mapped table.
type Row struct {
	Time   int64
	Labels series.Labels // shared with other rows
	Cells  []Cell        // one for each of Rows.Columns
}

// Rows reads a mapped table row by row. Set its exported fields before the first read.
// A filter may be about any column, not only a label.
type Rows struct {
	reader
	Columns []string
	// Search is text that a row must have in one of the table's text columns, in any case.
	Search string
}

// OpenRows checks spec, which needs no values, against the table. Columns are names
// or paths; without any, they are all but those of the time, the bucket and the shards.
// The latitude and longitude are always among them.
func OpenRows(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec, columns []string) (*Rows, error) {
	m, err := openMapping(ctx, client, scope, spec)
	if err != nil {
		return nil, err
	}
	if err := m.checkTime(); err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		for _, c := range slice.Filter(m.Columns, func(c *meta.Column) bool { return !spec.PlacesRows(c.Name) }) {
			if columns = append(columns, c.Name); m.names[c.Name] != nil {
				columns = append(columns, c.Name+nameSuffix)
			}
		}
	}
	rows := &Rows{reader: newReader(m, client)}
	return rows, cmp.Or(rows.addColumns("columns", columns...), rows.addColumns("latitude", spec.Latitude), rows.addColumns("longitude", spec.Longitude))
}

func (r *Rows) addColumns(specKey string, names ...string) error {
	err := r.addValues(specKey, names...)
	r.Columns = slice.Map(r.values, func(v value) string { return v.name })
	return err
}

// Labels returns the names of each row's labels.
func (r *Rows) Labels() []string { return r.labelNames() }

// Gather returns the cells of rows, column by column. A path that leads to values of several types gives text.
func (r *Rows) Gather(ctx context.Context, rows []Row) (*cassandra.Rows, error) {
	types, mixed := make([]*cassandra.Type, len(r.Columns)), make([]bool, len(r.Columns))
	for i := range types {
		types[i] = textType
		if v := r.values[i]; v.paths == nil && !v.named {
			types[i] = v.column.Codec
		}
		seen := false
		for _, row := range rows {
			if cell := row.Cells[i]; !cell.IsNull() {
				mixed[i] = mixed[i] || seen && r.values[i].paths != nil && cell.Type != types[i]
				types[i], seen = cell.Type, true
			}
		}
		if mixed[i] {
			types[i] = textType
		}
	}
	gathered := cassandra.NewRows(slices.Clone(r.Columns), types)
	for _, row := range rows {
		err := gathered.Add(ctx, func(i int) cassandra.Raw {
			if cell := row.Cells[i]; mixed[i] && !cell.IsNull() {
				return []byte(cell.Text())
			}
			return row.Cells[i].Value
		})
		if err != nil {
			return nil, err
		}
	}
	return gathered, nil
}

// prepare adds the columns that only Search and the filters need, and returns the groups to read.
func (r *Rows) prepare(ctx context.Context) ([]*group, error) {
	placeOf := func(c *meta.Column) int {
		if r.valueIndex(c.Name) < 0 {
			r.values = append(r.values, value{column: c, name: c.Name})
		}
		return r.valueIndex(c.Name)
	}
	var searched []int
	if r.Search != "" {
		searched = slice.Map(slice.Filter(r.mapping.Columns, func(c *meta.Column) bool { return c.Codec.IsText() && !r.spec.PlacesRows(c.Name) }), placeOf)
	}
	filtered := map[string]int{}
	for _, f := range r.Filters {
		if c := r.Find(f.Label); c != nil && !slices.Contains(r.Labels(), f.Label) {
			filtered[f.Label] = placeOf(c)
		}
	}
	sought := bytes.ToLower([]byte(r.Search))
	r.wantsRow = func(row *Row) bool {
		cells := row.Cells
		row.Cells = cells[:len(r.Columns)]
		fails := func(f Filter) bool {
			if i, isCell := filtered[f.Label]; isCell {
				return !f.Passes(cells[i].Text())
			}
			return !f.Passes(row.Labels[f.Label])
		}
		return !slices.ContainsFunc(r.Filters, fails) &&
			(r.Search == "" || slices.ContainsFunc(searched, func(i int) bool { return bytes.Contains(bytes.ToLower(cells[i].Value), sought) }))
	}
	return r.groups(ctx)
}

// Each visits the rows of a range, in no order of time. Their cells point into whole pages, so visit should copy what it keeps.
func (r *Rows) Each(ctx context.Context, within series.Range, visit func(Row) error) error {
	within = within.Intersect(series.Always)
	groups, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	jobs, err := r.planGroups(groups, within)
	if err != nil || len(jobs) == 0 {
		return err
	}
	hasRows := false
	err = cassandra.InOrder(ctx, jobs, r.readJob, func(p progress) error {
		hasRows = hasRows || p.hasRows
		for _, row := range p.rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || hasRows {
		return err
	}
	return r.hintAtBuckets(ctx, within)
}
