package framecheck

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

func frameOf(kind data.FrameType, fields ...*data.Field) *data.Frame {
	return data.NewFrame("", fields...).SetMeta(&data.FrameMeta{Type: kind, TypeVersion: data.FrameTypeVersion{0, 1}})
}

func times(years ...int) *data.Field {
	field := data.NewField("time", nil, []time.Time{})
	for _, year := range years {
		field.Append(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	return field
}

func values(name string, numbers ...float64) *data.Field {
	return data.NewField("value", data.Labels{"datapoint": name}, numbers)
}

func TestVerdicts(t *testing.T) {
	const multi, numeric = data.FrameTypeTimeSeriesMulti, data.FrameTypeNumericMulti
	one := frameOf(multi, times(2024, 2025), values("a", 1, 2))
	text := func(cells ...string) *data.Field { return data.NewField("site", nil, cells) }
	for name, c := range map[string]struct {
		frames       data.Frames
		panel, alert string
	}{
		"series":        {frames: data.Frames{one, frameOf(multi, times(), values("b"))}},
		"numbers":       {frames: data.Frames{frameOf(numeric, values("a", 1)), frameOf(numeric, values("b", 1))}},
		"no data":       {frames: data.Frames{frameOf(multi)}},
		"number table":  {frames: data.Frames{data.NewFrame("", text("a", "b"), values("", 1, 2))}},
		"nothing":       {panel: "no frame"},
		"data and none": {frames: data.Frames{one, frameOf(multi)}, panel: "no fields"},
		"same labels":   {frames: data.Frames{one, one}, panel: "same labels"},
		"mixed types":   {frames: data.Frames{one, frameOf(numeric, values("b", 1))}, panel: "first frame's"},
		"long":          {frames: data.Frames{frameOf(data.FrameTypeTimeSeriesLong)}, panel: "multi types"},
		"no version":    {frames: data.Frames{{Meta: &data.FrameMeta{Type: multi}}}, panel: "version"},
		"repeated time": {frames: data.Frames{frameOf(multi, times(2024, 2024), values("a", 1, 2))}, panel: "come after"},
		"ragged":        {frames: data.Frames{frameOf(multi, times(2024), values("a", 1, 2))}, panel: "has 2 rows"},
		"text series":   {frames: data.Frames{frameOf(multi, times(2024), text("a"))}, panel: "number field"},
		"two numbers":   {frames: data.Frames{frameOf(numeric, values("a", 1, 2))}, panel: "one row"},
		"year 9999":     {frames: data.Frames{data.NewFrame("", times(9999))}, panel: "wrap"},
		"bad label":     {frames: data.Frames{frameOf(numeric, values("\xff", 1))}, panel: "UTF-8"},
		"bad cell":      {frames: data.Frames{data.NewFrame("", text("\xff"))}, panel: "UTF-8"},
		"timed table":   {frames: data.Frames{data.NewFrame("", times(2024), text("a"), values("", 1))}, alert: "only text"},
		"like rows":     {frames: data.Frames{data.NewFrame("", text("a", "a"), values("", 1, 2))}, alert: "earlier row"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, wellFormed(c.frames), c.panel)
			expect(t, Alertable(c.frames), c.panel+c.alert)
		})
	}
}

func expect(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
