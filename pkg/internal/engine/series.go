package engine

import (
	"context"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// sideBySide is how many subjects one query reads at a time.
const sideBySide = 8

func (r *run) series(ctx context.Context) (data.Frames, error) {
	var s shape
	if err := r.decode(&s); err != nil {
		return nil, err
	}
	table, err := r.openTable(ctx)
	if err != nil {
		return nil, err
	}
	if table != nil {
		return r.draw(ctx, &s, subject{Source: table})
	}
	subjects, err := r.chosenSubjects(ctx, s.maxHold())
	if err != nil {
		return nil, err
	}
	return r.draw(ctx, &s, subjects...)
}

// draw reads subjects over the panel's range, and shapes them into frames.
func (r *run) draw(ctx context.Context, s *shape, subjects ...subject) (data.Frames, error) {
	if err := s.checkSpelling(); err != nil {
		return nil, err
	}
	drawLines := r.drawReadings
	switch {
	case r.TimeRange.To.Before(r.TimeRange.From):
		return nil, fault.Invalid.Errorf("the time range ends before it starts")
	case len(s.Aggregate) == 0 && s.Combine != "":
		return nil, fault.Invalid.Errorf("combine needs an aggregate, since the series' readings come at different times")
	case s.Combine != "":
		drawLines = r.drawCombined
	case len(s.Aggregate) > 0:
		drawLines = r.drawWindows
	}
	lines, err := drawLines(ctx, s, subjects)
	if err != nil {
		return nil, err
	}
	return seriesFrames(lines, string(s.Alias)), nil
}

// canvas collects an answer's lines within maxRows and maxSeries. Earlier lines
// come first, so that what is left out does not depend on which read was faster.
type canvas struct {
	*run
	remedy string // for too many rows
	lines  []line
	rows   int
	full   bool
}

func (c *canvas) add(lines []line) error {
	for _, l := range sortedLines(lines) {
		if c.full || l.points.Len() == 0 {
			continue
		}
		if len(c.lines) == c.MaxSeries {
			c.full = true
			return c.tooManySeries()
		}
		room := c.MaxRows - c.rows
		if c.full = l.points.Len() > room; c.full {
			l.points = l.points.Slice(0, room)
		}
		if l.points.Len() > 0 {
			c.lines, c.rows = append(c.lines, l), c.rows+l.points.Len()
		}
		if c.full {
			return c.tooManyRows(c.remedy)
		}
	}
	return nil
}

// fill draws a few subjects at a time, until the canvas is full.
func (c *canvas) fill(ctx context.Context, subjects []subject, draw func(context.Context, subject, *allowance) ([]line, error)) ([]line, error) {
	for some := range slices.Chunk(subjects, sideBySide) {
		drawn, allowances := make([][]line, len(some)), newAllowances(len(some), c.MaxRows-c.rows)
		err := fault.Each(ctx, sideBySide, some, func(ctx context.Context, i int, s subject) (err error) {
			drawn[i], err = draw(ctx, s, &allowances[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, lines := range drawn {
			if err := c.add(lines); err != nil || c.full {
				return c.lines, err
			}
		}
	}
	return c.lines, nil
}

// discard takes the series that no limit has room for.
var discard = series.SinkFunc(func(series.Batch) error { return nil })
