package engine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const (
	datapointLabel = "datapoint"
	aggregateLabel = "aggregate"
)

// line is one series of an answer.
type line struct {
	labels series.Labels
	name   string // the legend, unless there is an alias
	unit   string
	points series.Batch
}

// labelKeys returns the keys of labels in the order in which they sort and show.
func labelKeys[V any](labels map[string]V) []string {
	keys := slices.Sorted(maps.Keys(labels))
	if i := slices.Index(keys, datapointLabel); i > 0 {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, datapointLabel)
	}
	return keys
}

// labelsKey is equal for equal labels alone, and sorts them.
func labelsKey(labels series.Labels) string {
	var key strings.Builder
	for _, name := range labelKeys(labels) {
		for _, text := range []string{name, labels[name]} {
			key.WriteString(strings.ReplaceAll(text, "\x00", "\x00\x01"))
			key.WriteString("\x00\x00")
		}
	}
	return key.String()
}

func sortedLines(lines []line) []line {
	byKey := make(map[string]line, len(lines))
	for _, l := range lines {
		byKey[labelsKey(l.labels)] = l
	}
	return sortedValues(byKey)
}

func sortedValues[V any](byKey map[string]V) []V {
	values := make([]V, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		values = append(values, byKey[key])
	}
	return values
}

// labelValues names a series that has no name of its own.
func labelValues(labels series.Labels) string {
	var values []string
	for _, key := range labelKeys(labels) {
		values = append(values, labels[key])
	}
	return strings.Join(values, " ")
}

var placeholder = regexp.MustCompile(`\{\{.*?\}\}`)

func (l line) legend(alias string) string {
	filled := placeholder.ReplaceAllStringFunc(alias, func(match string) string {
		return l.labels[strings.TrimSpace(match[2:len(match)-2])]
	})
	return cmp.Or(strings.TrimSpace(filled), l.name)
}

func (l line) valueField(alias string) *data.Field {
	field := numberField("value", l.points.Values)
	field.Labels = l.labels
	return field.SetConfig(&data.FieldConfig{DisplayNameFromDS: l.legend(alias), Unit: l.unit})
}

// numberField turns nulls into Grafana's. It keeps values.
func numberField(name string, values []float64) *data.Field {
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

func timeField(name string, times []int64) *data.Field {
	converted := make([]time.Time, len(times))
	for i, t := range times {
		converted[i] = time.Unix(0, t).UTC()
	}
	return data.NewField(name, nil, converted)
}

// seriesFrames returns a frame for each line, in the shape that graphs and alert rules take.
func seriesFrames(lines []line, alias string) data.Frames {
	return typedFrames(data.FrameTypeTimeSeriesMulti, lines, func(l line) []*data.Field {
		return []*data.Field{timeField("time", l.points.Times), l.valueField(alias)}
	})
}

// numberFrames is for lines of one value each, whose time does not matter.
func numberFrames(lines []line, alias string) data.Frames {
	return typedFrames(data.FrameTypeNumericMulti, lines, func(l line) []*data.Field {
		return []*data.Field{l.valueField(alias)}
	})
}

// typedFrames says "no data" as Grafana expects it: with one frame without fields.
func typedFrames(kind data.FrameType, lines []line, fields func(line) []*data.Field) data.Frames {
	frame := func(fields ...*data.Field) *data.Frame {
		return data.NewFrame("", fields...).SetMeta(&data.FrameMeta{Type: kind, TypeVersion: data.FrameTypeVersion{0, 1}})
	}
	if len(lines) == 0 {
		return data.Frames{frame()}
	}
	var frames data.Frames
	for _, l := range sortedLines(lines) {
		frames = append(frames, frame(fields(l)...))
	}
	return frames
}

func tableFrames(fields ...*data.Field) data.Frames {
	return data.Frames{data.NewFrame("", fields...).SetMeta(&data.FrameMeta{PreferredVisualization: data.VisTypeTable})}
}

// describe tells the query inspector what was done, and the panel what to know.
func describe(frame *data.Frame, done report.Report) {
	if frame.Meta == nil {
		frame.Meta = &data.FrameMeta{}
	}
	// Text that is not UTF-8 would fail every query of the request.
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	stat := func(name string, value int) data.QueryStat {
		return data.QueryStat{FieldConfig: data.FieldConfig{DisplayName: name}, Value: float64(value)}
	}
	frame.Meta.ExecutedQueryString = valid(done.CQL)
	frame.Meta.Stats = []data.QueryStat{stat("Partitions read", done.Partitions), stat("Rows read", done.Rows), stat("Packs read", done.Packs)}
	for _, text := range done.Warnings {
		frame.AppendNotices(data.Notice{Severity: data.NoticeSeverityWarning, Text: valid(text)})
	}
	for _, text := range done.Notes {
		frame.AppendNotices(data.Notice{Severity: data.NoticeSeverityInfo, Text: valid(text)})
	}
}
