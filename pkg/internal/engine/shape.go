package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// shape is the part of a query that says how to draw series, wherever they come from.
type shape struct {
	Thin    loose.Bool     `json:"thin"`
	Carry   loose.Bool     `json:"carry"`
	MaxHold loose.Duration `json:"maxHold"`
	While   *condition     `json:"while"`
	Alias   loose.String   `json:"alias"`

	Aggregate loose.Strings `json:"aggregate"`
	Window    loose.String  `json:"window"`
	Timezone  loose.String  `json:"timezone"`
	Edges     string        `json:"edges"`
	Fill      loose.String  `json:"fill"`

	Combine string        `json:"combine"`
	By      loose.Strings `json:"by"`
	Partial loose.Bool    `json:"partial"`
}

func (s *shape) maxHold() time.Duration { return time.Duration(s.MaxHold) }

// aggregates returns each of those named, once.
func (s *shape) aggregates() (aggregates []series.Aggregate, err error) {
	for i, name := range s.Aggregate {
		aggregate, err := series.ParseAggregate(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(s.Aggregate[:i], name) {
			aggregates = append(aggregates, aggregate)
		}
	}
	return aggregates, nil
}

// checkSpelling refuses unknown values even in fields that only an aggregate would use.
func (s *shape) checkSpelling() error {
	var badWindow error
	if size := string(s.Window); size != "range" && !slices.Contains(autoWindows, size) {
		_, badWindow = series.ParseWindow(size)
	}
	_, badFill := series.ParseFill(cmp.Or(string(s.Fill), "null"))
	_, badZone := loose.ParseTimezone(string(s.Timezone))
	_, badEdges := s.edges()
	return cmp.Or(badWindow, badFill, badZone, badEdges)
}

func (s *shape) edges() (series.Edges, error) {
	edges, err := oneOf("edges", s.Edges, string(series.Clip), string(series.Whole), string(series.Drop))
	return series.Edges(edges), err
}

// plan reads the fields of an aggregate, for an answer of about this many subjects.
// It leaves Hold and Gate to the caller.
func (r *run) plan(s *shape, subjects int) (series.Plan, error) {
	aggregates, err := s.aggregates()
	plan := series.Plan{Aggregates: aggregates}
	if err != nil {
		return plan, err
	}
	defaultFill := "null"
	if r.Alert {
		defaultFill = "none"
	}
	if plan.Fill, err = series.ParseFill(cmp.Or(string(s.Fill), defaultFill)); err != nil {
		return plan, err
	}
	plan.Grid, err = r.grid(s, max(1, subjects*len(plan.Aggregates)))
	return plan, err
}

// grid lays out the windows for an answer of this many series.
func (r *run) grid(s *shape, lines int) (series.Grid, error) {
	zone, err := loose.ParseTimezone(string(s.Timezone))
	if err != nil {
		return series.Grid{}, err
	}
	edges, err := s.edges()
	if err != nil {
		return series.Grid{}, err
	}
	window, err := r.window(string(s.Window), lines)
	if err != nil {
		return series.Grid{}, err
	}
	return window.Grid(r.halfOpen(), zone, edges), nil
}

var autoWindows = []string{"", "auto", "$__interval"}

func (r *run) window(size string, lines int) (series.Window, error) {
	switch {
	case size == "range", size == "" && r.Alert:
		return series.Window{}, nil
	case slices.Contains(autoWindows, size):
		return r.autoWindow(lines), nil
	}
	window, err := series.ParseWindow(size)
	if count := window.Count(r.halfOpen()); err == nil && count > r.MaxRows {
		err = fault.Invalid.Errorf("window %s cuts the range into %d windows, more than maxRows (%d): choose a longer window or a shorter range", size, count, r.MaxRows)
	}
	return window, err
}

// autoWindow is the panel's interval, or a longer one if that would pass maxRows.
func (r *run) autoWindow(lines int) series.Window {
	// The range's ends can cut through one more window than it has lengths.
	room := max(1, r.MaxRows/lines-1)
	if window := series.Every(r.interval()); window.Count(r.halfOpen()) <= room {
		return window
	}
	size := r.roundInterval(min(room, r.maxDataPoints()))
	r.trace.Note(fmt.Sprintf("The windows were lengthened to %s, to stay within maxRows (%d).", loose.Duration(size), r.MaxRows))
	return series.Every(size)
}

const (
	day                  = 24 * time.Hour
	longestInterval      = 100 * 365 * day
	defaultMaxDataPoints = 1000
)

var roundIntervals = []time.Duration{
	time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	day, 2 * day, 7 * day, 30 * day, 365 * day, 3650 * day, longestInterval,
}

func (r *run) maxDataPoints() int {
	if r.MaxDataPoints <= 0 {
		return defaultMaxDataPoints
	}
	return int(min(r.MaxDataPoints, int64(r.MaxRows)))
}

// interval is the panel's, or one that suits its width if it sent none.
func (r *run) interval() time.Duration {
	if r.Interval < time.Millisecond {
		return r.roundInterval(r.maxDataPoints())
	}
	return min(r.Interval, longestInterval)
}

// roundInterval returns the shortest round interval of which the range has at most count.
func (r *run) roundInterval(count int) time.Duration {
	for _, size := range roundIntervals {
		if series.Every(size).Count(r.halfOpen()) <= count {
			return size
		}
	}
	return longestInterval
}
