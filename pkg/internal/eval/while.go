package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// openingSize is about what one opening of a gate takes, with the room that its list grows by.
const openingSize = 32

// sharedGate returns the times in span at which the conditions that all series share pass.
func (e evaluation) sharedGate(ctx context.Context, span series.Range) (gate *series.Gate, err error) {
	for _, c := range e.While {
		var one *series.Gate
		switch {
		case c.Timetable != nil:
			one, err = e.clockGate(ctx, c, span)
		case c.Datapoint != "":
			one, err = e.datapointGate(ctx, c, span)
		}
		if err != nil {
			return nil, c.Fail(err)
		}
		gate = gate.And(one)
	}
	return gate, nil
}

func (e evaluation) clockGate(ctx context.Context, c query.Condition, span series.Range) (*series.Gate, error) {
	// A gate that is open at the range's start must show whether it has only just opened.
	span.From = series.Shift(span.From, -time.Minute)
	if err := budget.Reserve(ctx, openingSize*c.Timetable.MostSpans(span)); err != nil {
		return nil, err
	}
	gate := series.GateOf(c.Timetable.Spans(span, e.Windows.Zone))
	if c.Not {
		return gate.Not(span), nil
	}
	return gate, nil
}

// named returns a datapoint that the query depends on. An alert rule cannot do without it.
func (e evaluation) named(ctx context.Context, name string) (*Input, error) {
	in, err := e.catalog.Datapoint(ctx, name)
	if err == nil && in.Missing && e.Alert {
		return nil, fault.Invalid.Errorf("there is no datapoint %q to read", name)
	}
	return in, err
}

func (e evaluation) datapointGate(ctx context.Context, c query.Condition, span series.Range) (*series.Gate, error) {
	in, err := e.named(ctx, c.Datapoint)
	if err != nil {
		return nil, err
	}
	if in.Missing {
		return series.GateOf(nil), nil
	}
	test, err := testOf(c, in)
	if err != nil {
		return nil, err
	}
	hold := in.hold(e.MaxHold, e.Now)
	gate, held := series.NewGate(test, hold), series.NewGate(func(float64) bool { return true }, hold)
	if err := in.feed(ctx, span, func(series.Labels) (series.Reader, error) { return gateReader(ctx, gate, held), nil }); err != nil {
		return nil, err
	}
	past := span.Intersect(series.Range{From: series.MinTime, To: e.Now})
	var silent float64
	for _, gap := range held.Not(past).Open(past) {
		silent += series.Seconds(gap.From, gap.To)
	}
	if silent >= 1 {
		report.From(ctx).Warn(fmt.Sprintf("%q, which while tests, had no value for %s of the range. That time is left out.", in.Name, spellLength(silent)))
	}
	return gate, nil
}

// gates adds the conditions on each series' own value to the shared gate. They take a read of their own.
func (e evaluation) gates(ctx context.Context, in *Input, span series.Range, shared *series.Gate) (Gates, error) {
	var tests []func(float64) bool
	for _, c := range e.While {
		if c.Timetable == nil && c.Datapoint == "" {
			test, err := testOf(c, in)
			if err != nil {
				return nil, c.Fail(err)
			}
			tests = append(tests, test)
		}
	}
	if len(tests) == 0 {
		return func(series.Labels) *series.Gate { return shared }, nil
	}
	passesAll := func(value float64) bool {
		return !slices.ContainsFunc(tests, func(test func(float64) bool) bool { return !test(value) })
	}
	own := map[string]*series.Gate{}
	err := in.feed(ctx, span, func(labels series.Labels) (series.Reader, error) {
		gate := series.NewGate(passesAll, in.hold(e.MaxHold, e.Now))
		own[series.Key(labels)] = gate
		return gateReader(ctx, gate), budget.Reserve(ctx, lineSize)
	})
	for key, gate := range own {
		if err == nil && shared != nil {
			own[key] = gate.And(shared)
			err = budget.Reserve(ctx, openingSize*len(own[key].Open(series.Always)))
		}
	}
	return func(labels series.Labels) *series.Gate {
		if gate := own[series.Key(labels)]; gate != nil {
			return gate
		}
		return series.GateOf(nil)
	}, err
}

// gateReader feeds gates, and reserves memory for their openings.
func gateReader(ctx context.Context, gates ...*series.Gate) series.Reader {
	return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
		grown := 0
		for _, gate := range gates {
			grown -= len(gate.Open(series.Always))
			if err := gate.Add(b); err != nil {
				return err
			}
			grown += len(gate.Open(series.Always))
		}
		return budget.Reserve(ctx, openingSize*grown)
	})}
}

// testOf returns a condition's test for the values of an input. A state's code is a number too.
func testOf(c query.Condition, in *Input) (func(float64) bool, error) {
	test := c.Test
	switch {
	case c.Value != "" && (in.OnlyText || in.Texts != nil && slices.Contains(in.Texts(), c.Value)):
		test = func(code float64) bool { return (Line{Texts: in.Texts()}.Text(code) == c.Value) != c.Unequal }
	case in.OnlyText:
		return nil, fault.Invalid.Errorf("text can only be tested with = and !=")
	case test == nil && in.Texts != nil:
		return nil, fault.Invalid.Errorf("%.40q is no state of %q, which has %s", c.Value, in.Name, listNames(in.Texts()))
	case test == nil:
		return nil, fault.Invalid.Errorf("%.40q is not a number", c.Value)
	}
	return func(value float64) bool { return test(value) != c.Not }, nil
}
