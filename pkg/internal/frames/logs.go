package frames

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/table"
)

// grafanaLevels has Grafana's word for the levels of syslog, by number, and of loggers whose own it does not know.
var grafanaLevels = map[string]string{
	"0": "critical", "1": "critical", "2": "critical", "3": "error", "4": "warning", "5": "info", "6": "info", "7": "debug",
	"emergency": "critical", "panic": "critical", "severe": "error", "config": "debug", "fine": "debug", "finer": "trace", "finest": "trace", "verbose": "trace",
}

// Logs returns a frame of log lines, as Grafana's data plane defines them.
func Logs(ctx context.Context, lines []table.Line) (data.Frames, error) {
	size, hasLevels := frameSize, false
	for _, line := range lines {
		size, hasLevels = size+5*cellSize+3*len(line.Body), hasLevels || line.Level != ""
		for name, value := range line.Labels {
			size += 3 * (len(name) + len(value) + 6)
		}
	}
	if err := budget.Reserve(ctx, size); err != nil {
		return nil, err
	}
	n := len(lines)
	times, bodies, levels, ids, labels := make([]int64, n), make([]string, n), make([]string, n), make([]string, n), make([]json.RawMessage, n)
	repeats := map[string]int{}
	for i, line := range lines {
		times[i], bodies[i], levels[i] = line.Time, line.Body, strings.ToLower(strings.TrimSpace(line.Level))
		if level := grafanaLevels[levels[i]]; level != "" {
			levels[i] = level
		}
		labels[i], _ = json.Marshal(line.Labels) // texts cannot fail

		// Explore takes lines of one id for the same line, from one query to the next.
		hash := fnv.New64a()
		hash.Write(append([]byte(line.Level+line.Body), labels[i]...))
		id := fmt.Sprintf("%d_%x", line.Time, hash.Sum64())
		ids[i] = fmt.Sprintf("%s_%d", id, repeats[id])
		repeats[id]++
	}
	frame := data.NewFrame("", Times("timestamp", times), data.NewField("body", nil, bodies))
	// Without the field, Grafana looks for a level in the body.
	if hasLevels {
		frame.Fields = append(frame.Fields, data.NewField("severity", nil, levels))
	}
	frame.Fields = append(frame.Fields, data.NewField("id", nil, ids), data.NewField("labels", nil, labels))
	return data.Frames{frame.SetMeta(&data.FrameMeta{Type: data.FrameTypeLogLines, PreferredVisualization: data.VisTypeLogs})}, nil
}
