package eval

import (
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/series"
)

// columnBuilder makes a column of the values of several lines. It is text if any
// of them is, and has a unit if all have the same.
type columnBuilder struct {
	name    string
	numbers []float64
	texts   map[int]string
	units   map[string]bool
}

func newColumnBuilder(name string, rows int) *columnBuilder {
	b := &columnBuilder{name, make([]float64, rows), map[int]string{}, map[string]bool{}}
	blank(b.numbers)
	return b
}

func (b *columnBuilder) set(row int, l Line, value float64) {
	b.numbers[row], b.units[l.Unit] = value, true
	if l.Texts != nil && !series.IsNull(value) {
		b.texts[row] = l.Text(value)
	}
}

func (b *columnBuilder) finish() Column {
	if len(b.texts) > 0 {
		texts := make([]string, len(b.numbers))
		for row, value := range b.numbers {
			if text, isText := b.texts[row]; isText {
				texts[row] = text
			} else if !series.IsNull(value) {
				texts[row] = Line{}.Text(value)
			}
		}
		return Column{Name: b.name, Values: texts}
	}
	if len(b.units) == 1 {
		return Column{b.name, slices.Collect(maps.Keys(b.units))[0], b.numbers}
	}
	return Column{Name: b.name, Values: b.numbers}
}

// stretch is a span of time of one series, as a row of a table.
type stretch struct {
	series.Range
	labels series.Labels
}

// stretchColumns returns the columns time and timeEnd, and one for each label.
func stretchColumns(ctx context.Context, rows []stretch, taken ...string) (times, labels []Column, err error) {
	starts, ends, texts := make(Times, len(rows)), make(Times, len(rows)), map[string][]string{}
	for i, row := range rows {
		starts[i], ends[i] = row.From, row.To
		for name, value := range row.labels {
			if texts[name] == nil {
				if err := budget.Reserve(ctx, 16*len(rows)); err != nil {
					return nil, nil, err
				}
				texts[name] = make([]string, len(rows))
			}
			texts[name][i] = value
		}
	}
	for _, name := range series.LabelNames(texts) {
		labels = append(labels, labelColumn(name, texts[name], append(taken, "time", "timeEnd")))
	}
	return []Column{{Name: "time", Values: starts}, {Name: "timeEnd", Values: ends}}, labels, nil
}
