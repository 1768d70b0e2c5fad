package query

import (
	"fmt"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

const maxConditions = 10

// Condition is one entry of while: a timetable, or a test of a held value.
type Condition struct {
	Number    int // from 1
	Not       bool
	Timetable *calendar.Timetable

	Datapoint string // whose value is tested; empty for the series' own
	Value     string // as it was written, for a series of text; empty unless the test is for equality
	Unequal   bool
	Test      func(float64) bool // nil if Value is no number
}

// Fail returns an error that names the condition.
func (c Condition) Fail(err error) error { return fmt.Errorf("while %d: %w", c.Number, err) }

type conditionFields struct {
	Datapoint loose.String  `json:"datapoint"`
	Op        string        `json:"op"`
	Value     loose.Strings `json:"value"`
	Hours     loose.Strings `json:"hours"`
	Weekdays  loose.Strings `json:"weekdays"`
	Months    loose.Strings `json:"months"`
	Not       loose.Bool    `json:"not"`
}

var comparisons = map[string]func(a, b float64) bool{
	"=":  func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

func parseConditions(given []conditionFields) ([]Condition, error) {
	if len(given) > maxConditions {
		return nil, fault.Invalid.Errorf("while has at most %d conditions", maxConditions)
	}
	conditions := make([]Condition, len(given))
	for i, f := range given {
		c := &conditions[i]
		*c = Condition{Number: i + 1, Not: bool(f.Not), Datapoint: string(f.Datapoint)}
		if err := f.parse(c); err != nil {
			return nil, c.Fail(err)
		}
	}
	return conditions, nil
}

func (f conditionFields) parse(c *Condition) error {
	switch onClock := len(f.Hours)+len(f.Weekdays)+len(f.Months) > 0; {
	case !onClock:
		return f.parseTest(c)
	case f.Datapoint != "" || f.Op != "" || f.Value != nil:
		return fault.Invalid.Errorf("a condition tests either a value or the clock: make it two")
	}
	timetable, err := calendar.ParseTimetable(f.Hours, f.Weekdays, f.Months)
	c.Timetable = &timetable
	return err
}

func (f conditionFields) parseTest(c *Condition) error {
	op, err := oneOf("op", f.Op, "=", "!=", "<", "<=", ">", ">=", "between")
	if err != nil {
		return err
	}
	if (op == "=" || op == "!=") && len(f.Value) == 1 {
		c.Value, c.Unequal = f.Value[0], op == "!="
	}
	bounds, err := parseBounds(f.Value)
	if err != nil && c.Value == "" {
		return err
	}
	switch {
	case bounds == nil: // it may be the text of a state
	case op != "between" && len(bounds) == 1:
		compare := comparisons[op]
		c.Test = func(value float64) bool { return compare(value, bounds[0]) }
	case op == "between" && len(bounds) == 2 && bounds[0] <= bounds[1]:
		c.Test = func(value float64) bool { return bounds[0] <= value && value <= bounds[1] }
	default:
		return fault.Invalid.Errorf("value is one number, or for between a list of the lowest and the highest")
	}
	return nil
}

// parseBounds reads true and false as 1 and 0, as writes do.
func parseBounds(texts []string) (_ []float64, err error) {
	bounds := make([]float64, len(texts))
	for i, text := range texts {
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
