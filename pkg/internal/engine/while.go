package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// condition is a query's while: a test of another datapoint's held value.
type condition struct {
	Datapoint loose.String    `json:"datapoint"`
	Op        string          `json:"op"`
	Value     json.RawMessage `json:"value"`
}

var comparisons = map[string]func(a, b float64) bool{
	"=":  func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

func (c *condition) test() (func(float64) bool, error) {
	op, err := oneOf("op", c.Op, "=", "!=", "<", "<=", ">", ">=", "between")
	if err != nil {
		return nil, err
	}
	bounds, err := c.bounds()
	switch {
	case err != nil:
		return nil, err
	case op != "between" && len(bounds) == 1:
		compare := comparisons[op]
		return func(value float64) bool { return compare(value, bounds[0]) }, nil
	case op == "between" && len(bounds) == 2 && bounds[0] <= bounds[1]:
		return func(value float64) bool { return bounds[0] <= value && value <= bounds[1] }, nil
	}
	return nil, fault.Invalid.Errorf("value is one number, or for between a list of the lowest and the highest")
}

// bounds reads true and false as 1 and 0, as writes do.
func (c *condition) bounds() ([]float64, error) {
	var texts loose.Strings
	if c.Value != nil {
		if err := loose.Decode(c.Value, &texts); err != nil {
			return nil, err
		}
	}
	bounds := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		switch text {
		case "true":
			bounds[i] = 1
		case "false":
		default:
			if bounds[i], err = loose.ParseFloat(text); err != nil {
				return nil, err
			}
		}
	}
	return bounds, nil
}

// gate returns the times in span at which the query's while passes, or nil if it has none.
func (r *run) gate(ctx context.Context, s *shape, span series.Range) (*series.Gate, error) {
	if s.While == nil {
		return nil, nil
	}
	name := string(s.While.Datapoint)
	if name == "" {
		return nil, fault.Invalid.Errorf("while needs a datapoint")
	}
	test, err := s.While.test()
	if err != nil {
		return nil, fmt.Errorf("while: %w", err)
	}
	view, err := r.Store.View(ctx, r.Clearance)
	if err != nil {
		return nil, err
	}
	d := view.Lookup(name)
	if d == nil {
		r.warnUnknown(name)
		return series.NewGate(test, series.Hold{}), checkExpanded("while.datapoint", name)
	}
	subject, err := r.subjectOf(view, d, s.maxHold())
	if err != nil {
		return nil, err
	}
	gate := series.NewGate(test, r.hold(subject, s.maxHold()))
	return gate, subject.feed(ctx, span, series.Reader{Sink: gate})
}
