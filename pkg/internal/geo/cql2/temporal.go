package cql2

import (
	"math"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/geo/feature"
)

// interval is the microseconds since 1970 from start to end, both included. An instant starts where it ends.
type interval struct{ start, end int64 }

// temporal holds Allen's relations between intervals, and CQL2's two unions of them.
var temporal = map[string]func(a, b interval) bool{
	"T_BEFORE":       func(a, b interval) bool { return a.end < b.start },
	"T_AFTER":        func(a, b interval) bool { return a.start > b.end },
	"T_DISJOINT":     func(a, b interval) bool { return a.end < b.start || a.start > b.end },
	"T_INTERSECTS":   func(a, b interval) bool { return a.end >= b.start && a.start <= b.end },
	"T_EQUALS":       func(a, b interval) bool { return a == b },
	"T_DURING":       func(a, b interval) bool { return a.start > b.start && a.end < b.end },
	"T_CONTAINS":     func(a, b interval) bool { return a.start < b.start && a.end > b.end },
	"T_STARTS":       func(a, b interval) bool { return a.start == b.start && a.end < b.end },
	"T_STARTEDBY":    func(a, b interval) bool { return a.start == b.start && a.end > b.end },
	"T_FINISHES":     func(a, b interval) bool { return a.end == b.end && a.start > b.start },
	"T_FINISHEDBY":   func(a, b interval) bool { return a.end == b.end && a.start < b.start },
	"T_MEETS":        func(a, b interval) bool { return a.end == b.start },
	"T_METBY":        func(a, b interval) bool { return a.start == b.end },
	"T_OVERLAPS":     func(a, b interval) bool { return a.start < b.start && b.start < a.end && a.end < b.end },
	"T_OVERLAPPEDBY": func(a, b interval) bool { return b.start < a.start && a.start < b.end && b.end < a.end },
}

// asTime reads an ISO 8601 text, in UTC unless it has an offset, or a number of epoch milliseconds.
func asTime(value any) (time.Time, bool) {
	const year10000 = 253_402_300_800_000
	switch value := value.(type) {
	case time.Time:
		return value, true
	case float64:
		return time.UnixMilli(int64(value)), math.Abs(value) < year10000
	case string:
		return calendar.ParseISO(value)
	}
	return time.Time{}, false
}

// instant turns a text literal into a time.
func (p *parser) instant(n *node) *node {
	if n.constant {
		if t, ok := asTime(n.value()); ok {
			return literal(instant, n.start, t)
		}
	}
	return p.fail(n.start, "expected a time such as '2025-01-31' or '2025-01-31T23:30:00Z'")
}

func asInterval(n *node) *node {
	if n.kind == period {
		return n
	}
	converted := unary(period, "INTERVAL", n, func(value any) any {
		if t, ok := asTime(value); ok {
			return interval{t.UnixMicro(), t.UnixMicro()}
		}
		return nil
	})
	converted.name = n.name
	return converted
}

func (p *parser) interval() *node {
	ends := p.signature(p.sum, text|instant|property, text|instant|property)
	for i, open := range [2]int64{math.MinInt64, math.MaxInt64} {
		switch end := ends[i]; {
		case end.constant && feature.Text(end.value()) == "..":
			ends[i] = literal(period, end.start, interval{open, open})
		case end.kind == text:
			ends[i] = asInterval(p.instant(end))
		default:
			ends[i] = asInterval(end)
		}
	}
	n := binary(period, "INTERVAL", ends[0], ends[1], both(func(a, b interval) any {
		if a.start > b.end {
			return nil
		}
		return interval{a.start, b.end}
	}))
	if n.constant && n.value() == nil {
		return p.fail(n.start, "expected an interval that does not end before it starts")
	}
	return n
}
