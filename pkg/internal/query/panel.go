package query

import (
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// Limits bound an answer.
type Limits struct{ MaxRows, MaxSeries int }

// Panel is what a panel or an alert rule asks of any query.
type Panel struct {
	Range     series.Range // without its end, as aggregates take it
	Now       int64
	Interval  time.Duration
	MaxPoints int // how wide the panel is
	Alert     bool
	Limits
}

const (
	day              = 24 * time.Hour
	longestInterval  = 100 * 365 * day
	defaultMaxPoints = 1000
)

func panelOf(r Request) (Panel, error) {
	p := Panel{
		Range: series.Range{From: series.Time(r.From), To: series.Time(r.To)}, Now: series.Time(r.Now),
		Interval: min(r.Interval, longestInterval), MaxPoints: int(min(r.MaxDataPoints, int64(r.MaxRows))), Alert: r.Alert, Limits: r.Limits,
	}
	if r.To.Before(r.From) {
		return p, fault.Invalid.Errorf("the time range ends before it starts")
	}
	if p.MaxPoints <= 0 {
		p.MaxPoints = defaultMaxPoints
	}
	if p.Interval < time.Millisecond {
		p.Interval = p.RoundInterval(p.MaxPoints)
	}
	return p, nil
}

// Closed returns the range with both its ends.
func (p Panel) Closed() series.Range {
	return series.Range{From: p.Range.From, To: series.Shift(p.Range.To, 1)}
}

var roundIntervals = []time.Duration{
	time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	day, 2 * day, 7 * day, 30 * day, 365 * day, 3650 * day,
}

// RoundInterval returns the shortest round interval of which the range has at most count.
func (p Panel) RoundInterval(count int) time.Duration {
	for _, size := range roundIntervals {
		if calendar.Fixed(size).Count(p.Range) <= count {
			return size
		}
	}
	return longestInterval
}
