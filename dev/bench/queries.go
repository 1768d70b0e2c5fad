package main

import (
	"fmt"
	"math"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/dev/internal/host"
)

var (
	storeFrom = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	storeTo   = storeFrom.AddDate(1, 0, 0)
)

// panel is a query of the year, with how it must be answered.
type panel struct {
	name, model string
	fromRows    bool
	points      int // at least
}

func means(name, datapoint, window string, fromRows bool, points int) panel {
	return panel{name, fmt.Sprintf(`{"datapoints": %q, "aggregate": "mean", "window": %q}`, datapoint, window), fromRows, points}
}

func thinned(name, datapoint string, fromRows bool) panel {
	return panel{name, fmt.Sprintf(`{"datapoints": %q, "thin": true, "intervalMs": 43200000}`, datapoint), fromRows, 2 * 730}
}

func (b *bench) draw(caller host.Caller, p panel) func() error {
	return func() error {
		frames, err := caller.Query(b.ctx, storeFrom, storeTo, p.model)
		if err != nil {
			return err
		}
		if rows := statOf(frames[0], "Rows read"); math.IsNaN(rows) || (rows > 0) != p.fromRows || frames[0].Rows() < p.points {
			return fmt.Errorf("%s: %d points, from %v rows", p.name, frames[0].Rows(), rows)
		}
		return nil
	}
}

// statOf returns one of the inspector's figures, or NaN.
func statOf(frame *data.Frame, name string) float64 {
	for _, stat := range frame.Meta.Stats {
		if stat.DisplayName == name {
			return stat.Value
		}
	}
	return math.NaN()
}

// totalOf adds up the values of series or numbers, or the rows of a table.
func totalOf(frames data.Frames) (total float64) {
	for _, frame := range frames {
		if len(frame.Fields) == 0 || len(frame.Fields) > 2 {
			total += float64(frame.Rows())
			continue
		}
		for row := range frame.Rows() {
			if value, _ := frame.Fields[len(frame.Fields)-1].FloatAt(row); !math.IsNaN(value) {
				total += value
			}
		}
	}
	return total
}
