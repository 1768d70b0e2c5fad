package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// A run is the rows of one page that share their labels.
type run struct {
	id     string // the same for the same labels, within a group
	labels series.Labels
	fields [][]series.Point // for each value column, in the order read
}

// A chunk is one page, decoded.
type chunk struct {
	runs []*run
	rows int // read, in range or not
	// last is the time of the page's last row in range, if it has one.
	last    int64
	hasRows bool
}

// decode turns a page of a job into runs. Values take their types from the
// page itself, so a column that was just dropped and added again reads right.
func (m *mapping) decode(page *cassandra.Page, j job, trace *report.Collector) (chunk, error) {
	c := chunk{rows: page.Len()}
	row := cassandra.NewRow(page.Columns())
	firstValue := len(m.clock.parts)
	firstLabel := firstValue + len(m.values)
	firstFilter := firstLabel + len(m.varying)
	byID := map[string]*run{}
	var current *run
	var id []byte
	for page.Scan(row.Into...) {
		if !m.passes(row, firstFilter) {
			continue
		}
		t, err := m.clock.read(row)
		if errors.Is(err, errOutOfRange) || err == nil && !j.within.Contains(t) {
			continue
		}
		if err != nil {
			return c, err
		}
		id = id[:0]
		for i := firstLabel; i < firstFilter; i++ {
			id = append(binary.AppendUvarint(id, uint64(len(row.Value(i)))), row.Value(i)...)
		}
		if current == nil || current.id != string(id) {
			if current = byID[string(id)]; current == nil {
				current = m.newRun(string(id), j.labels, row, firstLabel, page.Len())
				byID[current.id], c.runs = current, append(c.runs, current)
			}
		}
		for i := range m.values {
			typ, cell := row.Types[firstValue+i], row.Value(firstValue+i)
			value := number(typ, cell)
			if series.IsNull(value) && typ.IsText() && strings.TrimSpace(string(cell)) != "" {
				trace.Warn(fmt.Sprintf("Column %s holds text that is not a number, which counts as null.", m.values[i].Name))
			}
			if !m.spec.Coalesce {
				current.fields[i] = append(current.fields[i], series.Point{Time: t, Value: value})
			} else if !series.IsNull(value) || i == len(m.values)-1 {
				current.fields[0] = append(current.fields[0], series.Point{Time: t, Value: value})
				break
			}
		}
		c.last, c.hasRows = t, true
	}
	return c, page.Err()
}

// passes reports whether a row has one of the wanted values in each filter's column.
func (m *mapping) passes(row *cassandra.Row, first int) bool {
	for i, f := range m.filters {
		if !f.has(row.Value(first + i)) {
			return false
		}
	}
	return true
}

func (m *mapping) newRun(id string, fixed series.Labels, row *cassandra.Row, firstLabel, rows int) *run {
	r := &run{id: id, labels: maps.Clone(fixed), fields: make([][]series.Point, m.fieldCount())}
	for i, c := range m.varying {
		r.labels[c.Name] = row.Types[firstLabel+i].Text(row.Value(firstLabel + i))
	}
	if len(m.varying) == 0 {
		for i := range r.fields {
			r.fields[i] = make([]series.Point, 0, rows)
		}
	}
	return r
}

// labelsOf returns the labels of one of a run's series.
func (m *mapping) labelsOf(r *run, field int) series.Labels {
	labels := maps.Clone(r.labels)
	if !m.spec.Coalesce {
		labels[m.fieldLabel()] = m.values[field].Name
	}
	return labels
}

// seriesID tells the series of one group apart.
type seriesID struct {
	run   string
	field int
}

// number reads a value column. Text that is no number is null.
func number(typ *cassandra.Type, value cassandra.Raw) float64 {
	if !typ.IsText() {
		return typ.Number(value)
	}
	parsed, err := loose.ParseFloat(strings.TrimSpace(string(value)))
	if err != nil {
		return series.Null()
	}
	return parsed
}
