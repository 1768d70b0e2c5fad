package frames

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
)

// maxExact is the greatest whole number up to which a float64, and so a browser, holds them all.
const maxExact = 1 << 53

// Fields returns each column of a Cassandra result as a nullable field of a fitting type.
// It warns where a field differs from what is stored.
func Fields(ctx context.Context, rows *cassandra.Rows) ([]*data.Field, error) {
	const fieldSize, cellSize = 256, 24
	// A value is held in its field, and again in each of its encodings.
	if err := budget.Reserve(ctx, len(rows.Names)*(fieldSize+cellSize*rows.Len())+3*rows.Size()); err != nil {
		return nil, err
	}
	fields := make([]*data.Field, len(rows.Names))
	for i, name := range rows.Names {
		fields[i] = column{rows, i, rows.Types[i], report.From(ctx)}.field()
		fields[i].Name = name
	}
	return fields, nil
}

type column struct {
	rows    *cassandra.Rows
	index   int
	of      *cassandra.Type
	notices *report.Collector
}

func (c column) field() *data.Field {
	switch t, name := c.of, c.of.String(); {
	case t.IsComposite():
		return nullable(c, func(value []byte) json.RawMessage { return json.RawMessage(t.Text(value)) })
	case name == "boolean":
		return nullable(c, func(value []byte) bool { return t.Number(value) != 0 })
	case name == "double", name == "float":
		return nullable(c, t.Number)
	case name == "varint", name == "decimal":
		c.warnOfRounding()
		return nullable(c, t.Number)
	case t.IsInteger():
		c.warnOfRounding()
		return nullable(c, func(value []byte) int64 { n, _ := t.Int(value); return n })
	case t.IsTime() && name != "timeuuid" && c.timesFit():
		return nullable(c, func(value []byte) time.Time { at, _ := t.Time(value); return time.Unix(0, at).UTC() })
	}
	return nullable(c, c.of.Text)
}

func nullable[T any](c column, convert func([]byte) T) *data.Field {
	values, cells := make([]T, c.rows.Len()), make([]*T, c.rows.Len())
	for row, value := range c.rows.Column(c.index) {
		if !c.of.IsNull(value) {
			values[row], cells[row] = convert(value), &values[row]
		}
	}
	return data.NewField("", nil, cells)
}

func (c column) warnOfRounding() {
	for _, value := range c.rows.Column(c.index) {
		if math.Abs(c.of.Number(value)) >= maxExact {
			c.notices.Warn(fmt.Sprintf("Column %s has numbers too long for a browser, which rounds them. CAST(%[1]s AS text) shows every digit.", c.rows.Names[c.index]))
			return
		}
	}
}

// timesFit reports whether a time field can hold the column, and warns if not. It would show the year 9999 as 1815.
func (c column) timesFit() bool {
	for _, value := range c.rows.Column(c.index) {
		if _, fits := c.of.Time(value); !fits && !c.of.IsNull(value) {
			c.notices.Warn(fmt.Sprintf("Column %s is shown as text, because it has times outside the years 1678 to 2261.", c.rows.Names[c.index]))
			return false
		}
	}
	return true
}
