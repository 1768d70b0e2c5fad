package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// readingsQuery draws the readings themselves, thinned or not, for one of the query's shifts.
type readingsQuery struct {
	evaluation
	shiftIndex int
	span       series.Range
	gate       *series.Gate
	interval   time.Duration // for thinning; 0 for none
}

const fewerReadings = "turn on thin, choose an aggregate or shorten the range"

func (e evaluation) readings(ctx context.Context, inputs []*Input, a *answer) error {
	a.remedy = fewerReadings
	r, limit := readingsQuery{evaluation: e}, 4 // each input may hold a whole answer
	if e.Thin {
		// Grafana's rounding gives up to seven intervals for each point. More is not a panel's interval.
		if r.interval, limit = e.Interval, sideBySide; calendar.Fixed(r.interval).Count(e.Range) > 10*e.MaxPoints {
			r.interval = e.RoundInterval(e.MaxPoints)
		}
	}
	var err error
	for i := 0; i < len(e.Shifts) && err == nil; i++ {
		r.shiftIndex, r.span = i, e.shift(i).back(e.Closed())
		if r.gate, err = e.sharedGate(ctx, r.span); err == nil {
			err = inOrder(inputs, limit, r.linesOf)(ctx, func(l Line) error { return a.add(ctx, l) })
		}
	}
	return unlessEnough(err)
}

func (r readingsQuery) linesOf(ctx context.Context, in *Input) ([]Line, error) {
	gates, err := r.gates(ctx, in, r.span, r.gate)
	if err != nil {
		return nil, err
	}
	kept, err := r.read(ctx, in, gates, true)
	if err == nil && slices.ContainsFunc(kept, (*keptReadings).needsReadings) {
		kept, err = r.read(ctx, in, gates, false)
	}
	if err != nil {
		return nil, err
	}
	lines := make([]Line, len(kept))
	for i, k := range kept {
		lines[i] = in.line(k.labels, k.finish())
		if k.thinner != nil && k.thinner.Thinned() {
			report.From(ctx).Note(fmt.Sprintf("Thinned to the first, lowest, highest and last reading of every %s. Zoom in to see them all.", loose.Duration(r.interval)))
		}
		if k.repeats {
			report.From(ctx).Warn("Some series have several values for one time, of which the last is shown. An aggregate counts them all.")
		}
	}
	if r.Carry {
		lines, err = r.carry(ctx, in, gates, lines)
	}
	texts := r.shownTexts(in)
	for i, l := range lines {
		l.Points, l.Texts = r.shift(r.shiftIndex).forward(l.Points), texts
		lines[i] = r.labelled(l, r.shiftIndex)
	}
	return lines, err
}

// read stops once the input alone has more points than an answer may.
func (r readingsQuery) read(ctx context.Context, in *Input, gates Gates, summaries bool) (kept []*keptReadings, err error) {
	span, points := r.span, 0
	if in.Chosen && len(r.Shifts) == 1 && r.Shifts[0].IsZero() {
		span = series.Always
	}
	grow := func(more int) error {
		if points += more; points > r.MaxRows {
			// A shift may drop some of them, so the answer cannot tell by its size.
			return cmp.Or(TooManyRows(ctx, r.Panel, fewerReadings), errEnough)
		}
		return budget.Reserve(ctx, 2*pointSize*more) // with the room that a list grows by
	}
	err = in.Read(ctx, span, func(labels series.Labels) (series.Reader, error) {
		k, gate := &keptReadings{labels: labels, grow: grow, onlyChanges: r.Thin && in.Texts != nil}, gates(labels)
		kept = append(kept, k)
		if !r.Thin || k.onlyChanges {
			return series.Reader{Sink: gate.Filter(k)}, budget.Reserve(ctx, lineSize)
		}
		k.thinner = series.NewThinner(r.MaxPoints, r.interval)
		reader := series.Reader{Sink: gate.Filter(series.SinkFunc(func(b series.Batch) error {
			had := k.thinner.Len()
			return cmp.Or(k.thinner.Add(b), budget.Reserve(ctx, 2*pointSize*(k.thinner.Len()-had)))
		}))}
		if summaries && gate == nil {
			reader.Summaries = k.thinner
		}
		return reader, budget.Reserve(ctx, lineSize)
	})
	return kept, unlessEnough(err)
}

// carry starts each line with the value that is held at the range's start.
func (r readingsQuery) carry(ctx context.Context, in *Input, gates Gates, lines []Line) ([]Line, error) {
	start := r.span.From
	before, err := in.before(ctx, start)
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	for i, l := range lines {
		places[series.Key(l.Labels)] = i
	}
	for key, latest := range before {
		if in.hold(r.MaxHold, r.Now).Until(latest.Time) <= start || !gates(latest.Labels).Passes(start) {
			continue
		}
		carried := batchOf(series.Point{Time: start, Value: latest.Value})
		i, read := places[key]
		if !read {
			lines = append(lines, in.line(latest.Labels, carried))
			continue
		}
		switch points := lines[i].Points; {
		case points.Len() == 0 || points.Times[0] > start:
			carried.Extend(points)
			lines[i].Points = carried
		case points.Times[0] == start && series.IsNull(points.Values[0]):
			points.Values[0] = latest.Value
		}
	}
	return lines, nil
}

// keptReadings keeps one series' readings: through its thinner, or else all of them.
type keptReadings struct {
	labels      series.Labels
	thinner     *series.Thinner
	onlyChanges bool // and the last reading, which is how text is thinned
	grow        func(points int) error

	points  series.Batch
	repeats bool
}

// Add keeps the last value of each time, since a frame's times must rise.
func (k *keptReadings) Add(b series.Batch) error {
	had := k.points.Len()
	for i, t := range b.Times {
		value, values, last := b.Values[i], k.points.Values, k.points.Len()-1
		switch {
		case last >= 0 && k.points.Times[last] == t:
			if !series.IsNull(value) {
				k.repeats, values[last] = k.repeats || !series.IsNull(values[last]), value
			}
		case k.onlyChanges && last >= 1 && values[last] == values[last-1]:
			k.points.Times[last], values[last] = t, value
		default:
			k.points.Append(t, value)
		}
	}
	return k.grow(k.points.Len() - had)
}

func (k *keptReadings) needsReadings() bool { return k.thinner != nil && k.thinner.NeedsReadings() }

func (k *keptReadings) finish() series.Batch {
	if k.thinner != nil {
		k.grow = func(int) error { return nil } // the thinner's points are reserved
		_ = k.Add(k.thinner.Finish())
	}
	return k.points
}
