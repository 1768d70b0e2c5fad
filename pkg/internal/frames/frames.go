// Package frames turns results and tables into Grafana's frames.
package frames

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// About how many bytes a frame takes until it is sent, and each of its cells: as a
// field, and again in each of its encodings.
const (
	frameSize = 4096
	cellSize  = 48
)

// Of returns the frames of a result: one for a table, or one for each line. Alias names the lines.
func Of(ctx context.Context, result eval.Result, alias string) (data.Frames, error) {
	if err := budget.Reserve(ctx, sizeOf(result)); err != nil {
		return nil, err
	}
	if result.Columns != nil {
		fields := make([]*data.Field, len(result.Columns))
		for i, column := range result.Columns {
			fields[i] = fieldOf(column)
		}
		return Table(fields...), nil
	}
	meta := data.FrameMeta{Type: data.FrameTypeTimeSeriesMulti, TypeVersion: data.FrameTypeVersion{0, 1}}
	switch {
	case slices.ContainsFunc(result.Lines, func(l eval.Line) bool { return l.Texts != nil }):
		meta = data.FrameMeta{} // Grafana's types hold only numbers
	case result.Numbers:
		meta.Type = data.FrameTypeNumericMulti
	}
	var frames data.Frames
	for _, l := range result.Lines {
		fields := []*data.Field{valueField(l, alias)}
		if !result.Numbers {
			fields = []*data.Field{Times("time", l.Points.Times), fields[0]}
		}
		frames = append(frames, data.NewFrame("", fields...).SetMeta(new(meta)))
	}
	if frames == nil { // "no data", as Grafana expects it
		frames = data.Frames{data.NewFrame("").SetMeta(&meta)}
	}
	return frames, nil
}

func sizeOf(result eval.Result) (bytes int) {
	textSize := func(text string) int { return cellSize + 3*len(text) }
	for _, l := range result.Lines {
		bytes += frameSize + 2*cellSize*l.Points.Len()
		for i := 0; l.Texts != nil && i < l.Points.Len(); i++ {
			bytes += textSize(l.Text(l.Points.Values[i]))
		}
	}
	for _, column := range result.Columns {
		switch values := column.Values.(type) {
		case eval.Times:
			bytes += cellSize * len(values)
		case []float64:
			bytes += cellSize * len(values)
		case []string:
			for _, text := range values {
				bytes += textSize(text)
			}
		}
	}
	return bytes
}

func valueField(l eval.Line, alias string) *data.Field {
	var field *data.Field
	if l.Texts == nil {
		field = Numbers("value", l.Points.Values)
	} else {
		texts := make([]*string, l.Points.Len())
		for i, value := range l.Points.Values {
			if !series.IsNull(value) {
				texts[i] = new(l.Text(value))
			}
		}
		field = data.NewField("value", nil, texts)
	}
	field.Labels = l.Labels
	return field.SetConfig(&data.FieldConfig{DisplayNameFromDS: l.Legend(alias), Unit: l.Unit})
}

func fieldOf(column eval.Column) *data.Field {
	switch values := column.Values.(type) {
	case eval.Times:
		return Times(column.Name, values)
	case []float64:
		return Numbers(column.Name, values).SetConfig(&data.FieldConfig{Unit: column.Unit})
	}
	return data.NewField(column.Name, nil, column.Values)
}

// Numbers returns a field with Grafana's nulls. It keeps values.
func Numbers(name string, values []float64) *data.Field {
	if !slices.ContainsFunc(values, series.IsNull) {
		return data.NewField(name, nil, values)
	}
	nullable := make([]*float64, len(values))
	for i := range values {
		if !series.IsNull(values[i]) {
			nullable[i] = &values[i]
		}
	}
	return data.NewField(name, nil, nullable)
}

// Times returns a field of times that are given in nanoseconds since 1970.
func Times(name string, times []int64) *data.Field {
	converted := make([]time.Time, len(times))
	for i, t := range times {
		converted[i] = time.Unix(0, t).UTC()
	}
	return data.NewField(name, nil, converted)
}

// Table returns one frame of these fields.
func Table(fields ...*data.Field) data.Frames {
	return data.Frames{data.NewFrame("", fields...).SetMeta(&data.FrameMeta{PreferredVisualization: data.VisTypeTable})}
}

// Describe tells the query inspector what was done, and the panel what to know.
func Describe(frame *data.Frame, done report.Report) {
	if frame.Meta == nil {
		frame.Meta = &data.FrameMeta{}
	}
	// Text that is not UTF-8 would fail every query of the request.
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	frame.Meta.ExecutedQueryString = valid(done.CQL)
	reads := []report.Stat{
		{Name: "Partitions read", Value: float64(done.Partitions)},
		{Name: "Rows read", Value: float64(done.Rows)},
		{Name: "Packs read", Value: float64(done.Packs)},
	}
	for _, stat := range append(reads, done.Stats...) {
		frame.Meta.Stats = append(frame.Meta.Stats, data.QueryStat{FieldConfig: data.FieldConfig{DisplayName: stat.Name, Unit: stat.Unit}, Value: stat.Value})
	}
	for _, text := range done.Warnings {
		frame.AppendNotices(data.Notice{Severity: data.NoticeSeverityWarning, Text: valid(text)})
	}
	for _, text := range done.Notes {
		frame.AppendNotices(data.Notice{Severity: data.NoticeSeverityInfo, Text: valid(text)})
	}
}
