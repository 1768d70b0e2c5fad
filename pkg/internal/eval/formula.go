package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// maxStepsBack is how often the search for a formula's last value steps back over times without one.
const maxStepsBack = 32

// Formula defines a computed series.
type Formula struct {
	Labels   series.Labels
	Compiled *formula.Formula
	Bindings []Binding
}

// Binding is what one of a formula's names stands for. Each input has one series.
type Binding struct {
	Name   string
	List   bool
	Inputs []*Input
}

// formulaSource is a Formula as a source. Formulas beneath it are evaluated with
// it, so that only stored readings are read.
type formulaSource struct {
	Formula
	name    string
	maxHold time.Duration
	now     int64

	leaves []*Input // the stored inputs beneath it, each once
	// If it only adds and scales its leaves, it equals terms plus offset.
	terms  []weighted
	offset float64

	// Of the times that reads have given a value for: how many, and at how many each leaf had a reading.
	given   int
	readsAt []int
}

type weighted struct {
	*Input
	weight float64
}

// Compute makes in the series that a formula defines. MaxHold is the query's, or 0.
func (in *Input) Compute(definition Formula, maxHold time.Duration, now int64) {
	f := &formulaSource{Formula: definition, name: in.Name, maxHold: maxHold, now: now}
	seen := map[*Input]bool{}
	for _, binding := range f.Bindings {
		for _, member := range binding.Inputs {
			leaves := []*Input{member}
			if member.formula != nil {
				leaves = member.formula.leaves
			}
			for _, leaf := range leaves {
				if !seen[leaf] {
					seen[leaf], f.leaves = true, append(f.leaves, leaf)
				}
			}
		}
	}
	f.readsAt = make([]int, len(f.leaves))
	f.findTerms()
	in.Source, in.Newest, in.formula = f, f.newest, f
	for _, leaf := range f.leaves {
		in.Forgets = in.Forgets || leaf.Forgets
		// A formula cannot outlast any of its inputs.
		if leaf.Watchdog != 0 && leaf.Watchdog != series.Forever && (in.Watchdog == 0 || leaf.Watchdog < in.Watchdog) {
			in.Watchdog = leaf.Watchdog
		}
	}
}

func (f *formulaSource) findTerms() {
	sizes := map[string]int{}
	for _, binding := range f.Bindings {
		if len(binding.Inputs) == 0 {
			return
		}
		if sizes[binding.Name] = 0; binding.List {
			sizes[binding.Name] = len(binding.Inputs)
		}
	}
	factors, offset, linear := f.Compiled.Weights(sizes)
	if !linear {
		return
	}
	weights := map[*Input]float64{}
	for _, binding := range f.Bindings {
		for _, member := range binding.Inputs {
			factor, below := factors[binding.Name], member.formula
			if below == nil {
				weights[member] += factor
				continue
			}
			if below.terms == nil {
				return
			}
			offset += factor * below.offset
			for _, term := range below.terms {
				weights[term.Input] += factor * term.weight
			}
		}
	}
	for _, leaf := range f.leaves {
		f.terms = append(f.terms, weighted{leaf, weights[leaf]})
	}
	f.offset = offset
}

// appliesToInputs reports whether an aggregate of the formula is the formula of its inputs' aggregates.
// A constant that is added drops out of a change, but not out of a sum.
func (f *formulaSource) appliesToInputs(a series.Aggregate) bool {
	return f.terms != nil && a.Additive() && (f.offset == 0 || a.Name != "sum")
}

// checkSum refuses a sum of what has been read if that counted readings twice.
func (f *formulaSource) checkSum() error {
	if f.given == 0 || slices.Contains(f.readsAt, f.given) {
		return nil
	}
	return fault.Invalid.Errorf("%q has a value whenever any of its inputs reports, so a sum would count readings twice: sum the inputs, and compute with a step of then", f.name)
}

// Known implements series.Source.
func (f *formulaSource) Known(context.Context) ([]series.Labels, error) {
	return []series.Labels{f.Labels}, nil
}

// holdEach gives every leaf the reading that find returns for it.
func (f *formulaSource) holdEach(ctx context.Context, g *graph, find func(context.Context, *Input) (map[string]series.Latest, error)) (newest int64, err error) {
	held := make([]series.Point, len(f.leaves))
	err = fault.Each(ctx, sideBySide, f.leaves, func(ctx context.Context, i int, leaf *Input) error {
		found, err := find(ctx, leaf)
		held[i] = series.Point{Time: series.MinTime, Value: series.Null()}
		for _, latest := range found {
			held[i] = latest.Point
		}
		return err
	})
	newest = series.MinTime
	for i, p := range held {
		g.hold(i, p)
		newest = max(newest, p.Time)
	}
	return newest, err
}

func (f *formulaSource) holdBefore(ctx context.Context, g *graph, t int64) (newest int64, err error) {
	return f.holdEach(ctx, g, func(ctx context.Context, leaf *Input) (map[string]series.Latest, error) { return leaf.before(ctx, t) })
}

// Last implements series.Source.
func (f *formulaSource) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	g := f.newGraph()
	newest, err := f.holdBefore(ctx, g, r.To)
	return f.stepBack(ctx, g, r, newest, err)
}

// newest starts from the leaves' newest readings, which are quicker to find.
func (f *formulaSource) newest(ctx context.Context, r series.Range) ([]series.Latest, error) {
	g := f.newGraph()
	newest, err := f.holdEach(ctx, g, func(ctx context.Context, leaf *Input) (map[string]series.Latest, error) {
		return leaf.newest(ctx, series.Always, f.now)
	})
	return f.stepBack(ctx, g, r, newest, err)
}

// stepBack looks for the last value from the graph's held readings, of which newest is the latest.
func (f *formulaSource) stepBack(ctx context.Context, g *graph, r series.Range, newest int64, err error) ([]series.Latest, error) {
	for step := 0; err == nil && newest >= r.From && newest > series.MinTime; step++ {
		if step == maxStepsBack {
			report.From(ctx).Warn(fmt.Sprintf("%q had no value at its inputs' last %d times, and the search for one ended there.", f.name, maxStepsBack))
			break
		}
		value, until, failed := g.valueAt(newest)
		if failed != nil {
			return nil, failed
		}
		if !series.IsNull(value) {
			return []series.Latest{{Labels: f.Labels, Point: series.Point{Time: newest, Value: value}}}, nil
		}
		if until == series.MinTime { // an input has nothing earlier
			break
		}
		newest, err = f.holdBefore(ctx, g, min(newest, until))
	}
	return nil, err
}

// First implements series.Source.
func (f *formulaSource) First(ctx context.Context, r series.Range) (found []series.Latest, err error) {
	err = f.Read(report.Without(ctx), r, func(series.Labels) (series.Reader, error) {
		return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
			if b.Len() == 0 {
				return nil
			}
			found = []series.Latest{{Labels: f.Labels, Point: b.At(0)}}
			return errEnough
		})}, nil
	})
	return found, unlessEnough(err)
}
