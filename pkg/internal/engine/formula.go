package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

const (
	formulaBatch = 1024
	// How often the search for a formula's last value steps back over times without one.
	maxStepsBack = 32
)

// formulaSource is a virtual datapoint. Formulas beneath it are evaluated with
// it, so that only stored readings are held. It serves one call at a time.
type formulaSource struct {
	store     *store.Store
	datapoint *store.Datapoint
	inputs    []*input // the stored datapoints beneath it, each once
	evaluate  evaluator
}

// An evaluator computes a term from its inputs' held readings. Null is no value.
type evaluator func() (float64, error)

type input struct {
	datapoint *store.Datapoint
	hold      series.Hold
	held      *series.Point
}

// heldUntil returns the first time at which the input has no value. A reading
// always speaks for its own instant.
func (in *input) heldUntil() int64 {
	if in.held == nil {
		return series.MinTime
	}
	return max(in.hold.Until(in.held.Time), in.held.Time+1)
}

func (r *run) newFormulaSource(term store.Term, maxHold time.Duration) (*formulaSource, error) {
	f := &formulaSource{store: r.Store, datapoint: term.Datapoint}
	var err error
	f.evaluate, err = f.compile(term, func(d *store.Datapoint) series.Hold {
		return series.Hold{Max: cmp.Or(maxHold, d.AllowedSilence()), Now: r.now()}
	})
	if len(f.inputs) == 0 {
		r.trace.Warn(fmt.Sprintf("The inputs of %q match no datapoint.", term.Name))
	}
	return f, err
}

func (f *formulaSource) compile(term store.Term, holdOf func(*store.Datapoint) series.Hold) (evaluator, error) {
	if !term.Virtual() {
		i := slices.IndexFunc(f.inputs, func(in *input) bool { return in.datapoint == term.Datapoint })
		if i < 0 {
			i, f.inputs = len(f.inputs), append(f.inputs, &input{datapoint: term.Datapoint, hold: holdOf(term.Datapoint)})
		}
		in := f.inputs[i]
		return func() (float64, error) { return in.held.Value, nil }, nil
	}
	compiled, err := term.Compile()
	if err != nil {
		return nil, fmt.Errorf("datapoint %q: %w", term.Name, err)
	}
	members := make([][]evaluator, len(term.Bindings))
	for i, binding := range term.Bindings {
		for _, below := range binding.Terms {
			member, err := f.compile(below, holdOf)
			if err != nil {
				return nil, err
			}
			members[i] = append(members[i], member)
		}
	}
	return bind(compiled, term.Bindings, members), nil
}

// bind returns the evaluator of a formula whose bindings have these members.
func bind(compiled *formula.Formula, bindings []store.Binding, members [][]evaluator) evaluator {
	values, lists := formula.Values{}, make([][]float64, len(bindings))
	return func() (float64, error) {
		for i, binding := range bindings {
			lists[i] = lists[i][:0]
			for _, member := range members[i] {
				value, err := member()
				if err != nil || series.IsNull(value) {
					return value, err
				}
				lists[i] = append(lists[i], value)
			}
			switch {
			case len(lists[i]) == 0:
				return series.Null(), nil
			case binding.List:
				values[binding.Name] = lists[i]
			default:
				values[binding.Name] = lists[i][0]
			}
		}
		value, err := compiled.Evaluate(values)
		if math.IsInf(value, 0) {
			value = series.Null()
		}
		return value, err
	}
}

// heldUntil returns the first time at which some input has no value.
func (f *formulaSource) heldUntil() int64 {
	until := series.MaxTime
	for _, in := range f.inputs {
		until = min(until, in.heldUntil())
	}
	return until
}

func (f *formulaSource) valueAt(t int64) (float64, error) {
	if t >= f.heldUntil() {
		return series.Null(), nil
	}
	return f.evaluate()
}

// holdLast gives every input its last reading before t.
func (f *formulaSource) holdLast(ctx context.Context, t int64) error {
	if t == series.MaxTime {
		return f.holdLatest(ctx)
	}
	return fault.Each(ctx, sideBySide, f.inputs, func(ctx context.Context, _ int, in *input) (err error) {
		in.held, err = f.store.Last(ctx, in.datapoint, series.Range{From: series.MinTime, To: t})
		return err
	})
}

func (f *formulaSource) holdLatest(ctx context.Context) error {
	datapoints := make([]*store.Datapoint, len(f.inputs))
	for i, in := range f.inputs {
		datapoints[i] = in.datapoint
	}
	points, err := f.store.Latest(ctx, datapoints)
	for i, point := range points {
		f.inputs[i].held = point
	}
	return err
}

func (f *formulaSource) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	for step := 0; step < maxStepsBack && !r.Empty() && len(f.inputs) > 0; step++ {
		if err := f.holdLast(ctx, r.To); err != nil {
			return nil, err
		}
		newest := series.MinTime
		for _, in := range f.inputs {
			if in.held == nil {
				return nil, nil
			}
			newest = max(newest, in.held.Time)
		}
		value, err := f.valueAt(newest)
		if err != nil || newest < r.From {
			return nil, err
		}
		if !series.IsNull(value) {
			return []series.Latest{{Labels: f.datapoint.Labels(), Point: series.Point{Time: newest, Value: value}}}, nil
		}
		r.To = min(newest, f.heldUntil())
	}
	return nil, nil
}

func (f *formulaSource) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	sink, err := open(f.datapoint.Labels())
	if err != nil {
		return err
	}
	if err := f.holdLast(ctx, r.From); err != nil {
		return err
	}
	cursors := make([]*cursor, len(f.inputs))
	for i, in := range f.inputs {
		next, stop := iter.Pull2(f.batches(ctx, in.datapoint, r))
		defer stop()
		cursors[i] = &cursor{next: next}
	}

	var out series.Batch
	given, lacking := 0, 0
	for {
		t, err := f.advance(cursors)
		if err != nil {
			return err
		}
		if t == series.MaxTime {
			break
		}
		value, err := f.valueAt(t)
		if err != nil {
			return fmt.Errorf("datapoint %q: %w", f.datapoint.Name, err)
		}
		if series.IsNull(value) {
			lacking++
		} else {
			out.Append(t, value)
		}
		if given++; given%formulaBatch == 0 {
			if err := cmp.Or(ctx.Err(), sink.Add(out)); err != nil {
				return err
			}
			out = out.Slice(0, 0)
		}
	}
	if lacking > 0 {
		report.From(ctx).Note(fmt.Sprintf("%q has no value at %d of its inputs' %d times: an input was missing or silent, or the result was not a number.", f.datapoint.Name, lacking, given))
	}
	return sink.Add(out)
}

var errEnough = errors.New("the reader has had enough")

// batches turns the store's pushing into pulling, so that inputs can be merged.
func (f *formulaSource) batches(ctx context.Context, d *store.Datapoint, r series.Range) iter.Seq2[series.Batch, error] {
	return func(yield func(series.Batch, error) bool) {
		err := f.store.Read(ctx, d, r, series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
			if !yield(b, nil) {
				return errEnough
			}
			return nil
		})})
		if err != nil && !errors.Is(err, errEnough) {
			yield(series.Batch{}, err)
		}
	}
}

// cursor is the place in one input's readings.
type cursor struct {
	next    func() (series.Batch, error, bool)
	rest    series.Batch
	current series.Point
}

// advance moves the inputs to the next time that any of them has, or returns MaxTime.
func (f *formulaSource) advance(cursors []*cursor) (int64, error) {
	t := series.MaxTime
	for _, c := range cursors {
		for more := true; more && c.rest.Len() == 0; {
			var err error
			if c.rest, err, more = c.next(); err != nil {
				return 0, err
			}
		}
		if c.rest.Len() > 0 {
			t = min(t, c.rest.Times[0])
		}
	}
	for i, c := range cursors {
		if c.rest.Len() > 0 && c.rest.Times[0] == t {
			c.current, c.rest = c.rest.At(0), c.rest.Slice(1, c.rest.Len())
			f.inputs[i].held = &c.current
		}
	}
	return t, nil
}
