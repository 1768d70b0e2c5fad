package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const maxSteps = 20

// Step is one thing to do to aggregated series.
type Step struct {
	Number int // in then, from 1; 0 for the query's own combine
	Do     any // one of the types below
}

// Fail returns an error that names the step.
func (s Step) Fail(err error) error {
	if s.Number == 0 {
		return err
	}
	return fmt.Errorf("step %d: %w", s.Number, err)
}

// Expr computes each window anew.
type Expr struct {
	Formula *formula.Formula
	Inputs  map[string]string // the datapoint behind a name
	Unit    string
	// Pivot is the label whose values Members names. Without it, the formula sees value.
	Pivot   string
	Members []string
}

// The names that an Expr knows by itself.
const (
	ValueName   = "value"
	SecondsName = "seconds"
)

// Rewindow aggregates windows into longer ones.
type Rewindow struct {
	Aggregates []series.Aggregate
	Size       calendar.Size // zero for the whole range
}

// Profile aggregates the windows that share their hour, weekday or month.
type Profile struct {
	Aggregates []series.Aggregate
	Per        []string
}

// Moving aggregates the windows of a span that ends with each.
type Moving struct {
	Aggregates []series.Aggregate
	Span       calendar.Size
}

// Combine makes one series of those that share the labels in By.
type Combine struct {
	series.Combination
	By []string
}

// Cumulative is the running total.
type Cumulative struct{}

// Top keeps the series with the highest or lowest aggregate.
type Top struct {
	Count  int
	Lowest bool
	Of     series.Aggregate
}

type combineFields struct {
	Combine string        `json:"combine"`
	By      loose.Strings `json:"by"`
	Partial loose.Bool    `json:"partial"`
}

func (f combineFields) parseCombine() (Combine, error) {
	combination, err := series.ParseCombination(f.Combine, bool(f.Partial))
	return Combine{combination, f.By}, err
}

type stepFields struct {
	Expr   loose.String            `json:"expr"`
	Pivot  loose.String            `json:"pivot"`
	Inputs map[string]loose.String `json:"inputs"`
	Unit   loose.String            `json:"unit"`

	Aggregate loose.Strings `json:"aggregate"`
	Window    loose.String  `json:"window"`
	Per       loose.Strings `json:"per"`
	Moving    loose.String  `json:"moving"`

	combineFields
	Cumulative loose.Bool `json:"cumulative"`

	Top    loose.Int `json:"top"`
	Bottom loose.Int `json:"bottom"`
	Of     string    `json:"of"`
}

// stepKinds has the keys of each kind of step. The first key marks the kind.
var stepKinds = []struct {
	keys  []string
	parse func(*stepFields) (any, error)
}{
	{[]string{"expr", "pivot", "inputs", "unit"}, (*stepFields).parseExpr},
	{[]string{"per", "aggregate"}, (*stepFields).parseProfile},
	{[]string{"moving", "aggregate"}, (*stepFields).parseMoving},
	{[]string{"aggregate", "window"}, (*stepFields).parseRewindow},
	{[]string{"combine", "by", "partial"}, func(f *stepFields) (any, error) { return f.parseCombine() }},
	{[]string{"cumulative"}, (*stepFields).parseCumulative},
	{[]string{"top", "of"}, (*stepFields).parseTop},
	{[]string{"bottom", "of"}, (*stepFields).parseTop},
}

func (f *seriesFields) parseSteps(s *Series) error {
	switch {
	case len(f.Then) > maxSteps:
		return fault.Invalid.Errorf("then has at most %d steps", maxSteps)
	case len(s.Aggregates) == 0 && f.Combine != "":
		return fault.Invalid.Errorf("combine needs an aggregate, since the series' readings come at different times")
	case len(s.Aggregates) == 0 && len(f.Then) > 0:
		return Step{Number: 1}.Fail(fault.Invalid.Errorf("steps work on windows, so the query needs an aggregate"))
	}
	if f.Combine != "" {
		combine, err := f.parseCombine()
		if err != nil {
			return err
		}
		s.Steps = append(s.Steps, Step{Do: combine})
	}
	for i, text := range f.Then {
		do, err := parseStep(text)
		if _, profile := do.(Profile); err == nil && profile && i < len(f.Then)-1 {
			err = fault.Invalid.Errorf("a profile has no times left, so it must be the last step")
		}
		step := Step{i + 1, do}
		if err != nil {
			return step.Fail(err)
		}
		s.Steps = append(s.Steps, step)
	}
	return nil
}

func parseStep(text []byte) (any, error) {
	var f stepFields
	var given map[string]any
	if err := cmp.Or(loose.DecodeStrictly(text, &f), loose.Decode(text, &given)); err != nil {
		return nil, err
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil || value == "" })
	for _, kind := range stepKinds {
		if given[kind.keys[0]] == nil {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if !slices.Contains(kind.keys, key) {
				return nil, fault.Invalid.Errorf("%s does not go with %s: each step does one thing", key, kind.keys[0])
			}
		}
		return kind.parse(&f)
	}
	return nil, fault.Invalid.Errorf("a step needs expr, aggregate, combine, cumulative, top or bottom")
}

func (f *stepFields) parseExpr() (any, error) {
	e := Expr{Inputs: map[string]string{}, Unit: string(f.Unit), Pivot: string(f.Pivot)}
	for name, datapoint := range f.Inputs {
		if e.Inputs[name] = string(datapoint); name == ValueName || name == SecondsName || datapoint == "" {
			return nil, fault.Invalid.Errorf("input %.40q needs a datapoint, and a name other than value and seconds", name)
		}
	}
	known := append(slices.Sorted(maps.Keys(e.Inputs)), SecondsName)
	used, err := formula.Names(string(f.Expr))
	if err != nil {
		return nil, err
	}
	e.Members = slices.DeleteFunc(used, func(name string) bool { return slices.Contains(known, name) })
	if e.Pivot == "" {
		if i := slices.IndexFunc(e.Members, func(name string) bool { return name != ValueName }); i >= 0 {
			return nil, fault.Invalid.Errorf("unknown name %s: there are value, %s, labels.x and zone.x", e.Members[i], strings.Join(known, ", "))
		}
	} else if len(e.Members) == 0 {
		return nil, fault.Invalid.Errorf("expr names no value of the label %s", e.Pivot)
	}
	e.Formula, err = formula.CompileWithAttributes(string(f.Expr), append(known, e.Members...))
	return e, err
}

// windowAggregates reads aggregates of windows, which are a set of values and no series of readings.
func windowAggregates(names []string) ([]series.Aggregate, error) {
	if len(names) == 0 {
		return nil, fault.Invalid.Errorf("it needs aggregate")
	}
	aggregates, err := parseAggregates(names)
	if i := slices.IndexFunc(aggregates, series.Aggregate.NeedsOrder); i >= 0 {
		return nil, fault.Invalid.Errorf("%s follows readings through time, so it must be the query's own aggregate: here, use sum or mean", aggregates[i].Name)
	}
	return aggregates, err
}

func (f *stepFields) parseRewindow() (any, error) {
	aggregates, err := windowAggregates(f.Aggregate)
	size, badSize := parseWindow(string(f.Window), "range")
	return Rewindow{aggregates, size}, cmp.Or(err, badSize)
}

func (f *stepFields) parseProfile() (any, error) {
	if len(f.Per) == 0 || slices.Contains(f.Per, "") {
		return nil, fault.Invalid.Errorf("per needs hour, weekday or month")
	}
	for i, part := range f.Per {
		if _, err := oneOf("per", part, "hour", "weekday", "month"); err != nil {
			return nil, err
		}
		if slices.Contains(f.Per[:i], part) {
			return nil, fault.Invalid.Errorf("per has %s twice", part)
		}
	}
	aggregates, err := windowAggregates(f.Aggregate)
	return Profile{aggregates, f.Per}, err
}

func (f *stepFields) parseMoving() (any, error) {
	span, ok := calendar.ParseSize(string(f.Moving))
	if !ok {
		return nil, fault.Invalid.Errorf("moving %.40q is not a size such as 6h, 7d or 1y", f.Moving)
	}
	aggregates, err := windowAggregates(f.Aggregate)
	return Moving{aggregates, span}, err
}

func (f *stepFields) parseCumulative() (any, error) {
	if !f.Cumulative {
		return nil, fault.Invalid.Errorf("cumulative can only be true: leave the step out")
	}
	return Cumulative{}, nil
}

func (f *stepFields) parseTop() (any, error) {
	count := int(cmp.Or(f.Top, f.Bottom))
	if count < 1 {
		return nil, fault.Invalid.Errorf("top and bottom take a number of series, from 1")
	}
	of, err := windowAggregates([]string{cmp.Or(f.Of, "mean")})
	if err != nil {
		return nil, err
	}
	return Top{count, f.Top == 0, of[0]}, nil
}
