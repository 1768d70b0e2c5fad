package engine

import (
	"context"
	"slices"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

type latestModel struct {
	Show    string         `json:"show"`
	Format  string         `json:"format"`
	MaxAge  loose.Duration `json:"maxAge"`
	MaxHold loose.Duration `json:"maxHold"`
	Alias   loose.String   `json:"alias"`
}

// newest is the last reading of one series, which is nil if it never had one.
type newest struct {
	subject
	labels  series.Labels
	reading *series.Point
}

func (r *run) latest(ctx context.Context) (data.Frames, error) {
	var model latestModel
	err := r.decode(&model)
	if err != nil {
		return nil, err
	}
	if model.Show, err = oneOf("show", model.Show, "value", "age", "overdue"); err != nil {
		return nil, err
	}
	if model.Format, err = oneOf("format", model.Format, "series", "table"); err != nil {
		return nil, err
	}
	all, err := r.readNewest(ctx, &model)
	if err != nil {
		return nil, err
	}
	var lines []line
	for _, n := range all {
		if l, shown := r.show(&model, n); shown {
			lines = append(lines, l)
		}
	}

	if model.Format == "table" && !r.Alert {
		lines, err = fitRows(r, sortedLines(lines))
		return latestTable(lines, model.Show), err
	}
	c := canvas{run: r, remedy: "choose fewer series"}
	err = c.add(lines)
	if r.Alert {
		return numberFrames(c.lines, string(model.Alias)), err
	}
	return seriesFrames(c.lines, string(model.Alias)), err
}

func (r *run) readNewest(ctx context.Context, model *latestModel) ([]newest, error) {
	table, err := r.openTable(ctx)
	if err != nil {
		return nil, err
	}
	if table == nil {
		return r.readZeroRows(ctx, time.Duration(model.MaxHold))
	}
	if model.Show == "overdue" {
		return nil, fault.Invalid.Errorf("show overdue needs a datapoint's watchdog, which a table does not have: use show age")
	}
	found, err := table.Latest(ctx, r.closed())
	all := make([]newest, len(found))
	for i := range found {
		all[i] = newest{labels: found[i].Labels, reading: &found[i].Point}
	}
	return all, err
}

func (r *run) readZeroRows(ctx context.Context, maxHold time.Duration) ([]newest, error) {
	selection, err := r.readSelection(ctx)
	if err != nil {
		return nil, err
	}
	var stored, virtual []newest
	var datapoints []*store.Datapoint
	for _, d := range r.chosen(selection) {
		s, err := r.subjectOf(selection.view, d, maxHold)
		if err != nil {
			return nil, err
		}
		if n := (newest{subject: s, labels: d.Labels()}); d.Virtual() {
			virtual = append(virtual, n)
		} else {
			stored, datapoints = append(stored, n), append(datapoints, d)
		}
	}
	points, err := r.Store.Latest(ctx, datapoints)
	if err != nil {
		return nil, err
	}
	for i, point := range points {
		stored[i].reading = point
	}
	err = fault.Each(ctx, sideBySide, virtual, func(ctx context.Context, i int, n newest) error {
		found, err := n.Last(ctx, series.Always)
		if len(found) > 0 {
			virtual[i].reading = &found[0].Point
		}
		return err
	})
	return append(stored, virtual...), err
}

// show returns the line of one point that stands for n, if there is one.
func (r *run) show(model *latestModel, n newest) (line, bool) {
	if n.reading == nil {
		n.unit = ""
		return n.line(n.labels, batchOf(series.Point{Time: r.now(), Value: 1})), model.Show == "overdue"
	}
	point, age := *n.reading, r.Now.Sub(time.Unix(0, n.reading.Time))
	switch model.Show {
	case "age":
		n.unit, point.Value = "s", age.Seconds()
	case "overdue":
		n.unit, point.Value = "", 0
		if age > n.watchdog {
			point.Value = 1
		}
	}
	return n.line(n.labels, batchOf(point)), model.MaxAge == 0 || age <= time.Duration(model.MaxAge)
}

// latestTable has a row for each line: its time, a column for each label, and its value.
func latestTable(lines []line, valueName string) data.Frames {
	var points series.Batch
	columns := map[string][]string{}
	for row, l := range lines {
		points.Extend(l.points)
		for key, value := range l.labels {
			if columns[key] == nil {
				columns[key] = make([]string, len(lines))
			}
			columns[key][row] = value
		}
	}
	fields := []*data.Field{timeField("time", points.Times)}
	for _, key := range labelKeys(columns) {
		name := key
		if name == "time" || name == valueName {
			name += " (label)"
		}
		fields = append(fields, data.NewField(name, nil, columns[key]))
	}
	values := numberField(valueName, points.Values)
	if len(lines) > 0 && !slices.ContainsFunc(lines, func(l line) bool { return l.unit != lines[0].unit }) {
		values.SetConfig(&data.FieldConfig{Unit: lines[0].unit})
	}
	return tableFrames(append(fields, values)...)
}
