package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/store"
)

// selection is the part of a query that chooses datapoints.
type selection struct {
	view     *store.View
	selector store.Selector
	filters  []func(*store.Datapoint) bool
}

func (r *run) readSelection(ctx context.Context) (*selection, error) {
	var s selection
	var model struct {
		Filters []adhocFilter `json:"adhocFilters"`
	}
	err := r.decode(&s.selector, &model)
	if err != nil {
		return nil, err
	}
	for _, filter := range model.Filters {
		test, err := filter.compile()
		if err != nil {
			return nil, err
		}
		s.filters = append(s.filters, test)
	}
	if s.view, err = r.Store.View(ctx, r.Clearance); err != nil {
		return nil, err
	}
	return &s, s.checkExpanded()
}

// chosen returns the datapoints, sorted by name, with a notice for each unknown name.
func (r *run) chosen(s *selection) []*store.Datapoint {
	chosen, unknown := s.view.Select(&s.selector)
	for _, name := range unknown {
		r.warnUnknown(name)
	}
	return s.filter(chosen)
}

func (r *run) warnUnknown(name string) { r.trace.Warn(fmt.Sprintf("There is no datapoint %q.", name)) }

func (s *selection) filter(datapoints []*store.Datapoint) []*store.Datapoint {
	for _, passes := range s.filters {
		datapoints = slices.DeleteFunc(datapoints, func(d *store.Datapoint) bool { return !passes(d) })
	}
	return datapoints
}

var variableReference = regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[^}]+\}|\[\[\w[^\]]*\]\]`)

// checkExpanded refuses a value that still holds a dashboard variable. Call it
// only for one that matches nothing, since a name such as $SYS/load is a name too.
func checkExpanded(field, value string) error {
	if reference := variableReference.FindString(value); reference != "" {
		return fault.Invalid.Errorf("%s holds the variable %s, which was not expanded: alert rules and shared dashboards have no variables", field, reference)
	}
	return nil
}

func (s *selection) checkExpanded() error {
	var err error
	check := func(field string, values loose.Strings, alone func(loose.Strings) store.Selector) {
		for _, value := range values {
			if unexpanded := checkExpanded(field, value); unexpanded != nil && err == nil {
				if chosen, _ := s.view.Select(new(alone(loose.Strings{value}))); len(chosen) == 0 {
					err = unexpanded
				}
			}
		}
	}
	check("datapoints", s.selector.Datapoints, func(v loose.Strings) store.Selector { return store.Selector{Datapoints: v} })
	check("zone", s.selector.Zone, func(v loose.Strings) store.Selector { return store.Selector{Zone: v} })
	check("datapointType", s.selector.Type, func(v loose.Strings) store.Selector { return store.Selector{Type: v} })
	for key, values := range s.selector.Tags {
		check("tags."+key, values, func(v loose.Strings) store.Selector { return store.Selector{Tags: map[string]loose.Strings{key: v}} })
	}
	return err
}

// adhocFilter is one of a dashboard's filters. It tests a label; a missing one is empty.
type adhocFilter struct {
	Key      string        `json:"key"`
	Operator string        `json:"operator"`
	Value    loose.String  `json:"value"`
	Values   loose.Strings `json:"values"`
}

func (f adhocFilter) compile() (func(*store.Datapoint) bool, error) {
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
	default:
		return nil, fault.Invalid.Errorf("unknown operator %q in the filter on %s: use =, !=, =~, !~, =| or !=|", f.Operator, f.Key)
	}
	negated := f.Operator[0] == '!'
	return func(d *store.Datapoint) bool { return matches(d.Labels()[f.Key]) != negated }, nil
}
