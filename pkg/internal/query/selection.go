package query

import (
	"cmp"
	"regexp"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/tablespec"
)

// Selection says which series to read: those of a table if there is one, and else datapoints.
type Selection struct {
	Selector Selector
	Table    *tablespec.Spec
	Filters  []Filter
	// IgnoreUnknown says that the names are combinations of variables, of which many never existed.
	IgnoreUnknown bool
}

// Selector chooses datapoints. A nil list is absent, and an empty one matches nothing.
type Selector struct {
	Datapoints loose.Strings            `json:"datapoints"`
	Zone       loose.Strings            `json:"zone"`
	Type       loose.Strings            `json:"datapointType"`
	Tags       map[string]loose.Strings `json:"tags"`
}

// Filter is one of a dashboard's ad hoc filters. A label that is missing is empty.
type Filter struct {
	Label  string
	Passes func(value string) bool
}

type selectionFields struct {
	Selector
	Table         *tablespec.Spec `json:"table"`
	Filters       []filterFields  `json:"adhocFilters"`
	IgnoreUnknown loose.Bool      `json:"ignoreUnknown"`
}

func (f *selectionFields) parse(q *Query) error {
	q.Selector, q.Table, q.IgnoreUnknown = f.Selector, f.Table, bool(f.IgnoreUnknown)
	for _, given := range f.Filters {
		passes, err := given.compile()
		if err != nil {
			return err
		}
		q.Filters = append(q.Filters, Filter{given.Key, passes})
	}
	return nil
}

type filterFields struct {
	Key      string        `json:"key"`
	Operator string        `json:"operator"`
	Value    loose.String  `json:"value"`
	Values   loose.Strings `json:"values"`
}

// UnmarshalJSON ignores other keys: the object is Grafana's, which adds to it.
func (f *filterFields) UnmarshalJSON(data []byte) error {
	type plain filterFields
	return loose.Decode(data, (*plain)(f))
}

func (f filterFields) compile() (func(string) bool, error) {
	var matches func(string) bool
	switch f.Operator {
	case "=", "!=":
		matches = func(value string) bool { return value == string(f.Value) }
	case "=|", "!=|":
		matches = func(value string) bool { return slices.Contains(f.Values, value) }
	case "=~", "!~":
		pattern, err := regexp.Compile("^(?:" + string(f.Value) + ")$")
		if err != nil {
			return nil, fault.Invalid.Errorf("the filter on %s: %w", f.Key, err)
		}
		matches = pattern.MatchString
	case "<", "<=", ">", ">=":
		matches = ordered(comparisons[f.Operator], string(f.Value))
	default:
		return nil, fault.Invalid.Errorf("unknown operator %q in the filter on %s: use =, !=, <, <=, >, >=, =~, !~, =| or !=|", f.Operator, f.Key)
	}
	negated := f.Operator[0] == '!'
	return func(value string) bool { return matches(value) != negated }, nil
}

// ordered compares numbers if the bound is one, so that floor 10 lies above floor 9, and else text.
func ordered(compare func(a, b float64) bool, bound string) func(string) bool {
	number, err := loose.ParseFloat(bound)
	if err != nil {
		return func(value string) bool { return value != "" && compare(float64(cmp.Compare(value, bound)), 0) }
	}
	return func(value string) bool {
		n, err := loose.ParseFloat(value)
		return err == nil && compare(n, number)
	}
}
