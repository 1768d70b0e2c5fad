package engine

import (
	"context"
	"maps"
	"strings"
	"sync"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// maxOpenWindows bounds the memory of a source that has all its series open at
// once, such as a table. A higher maxRows raises it.
const maxOpenWindows = 4_000_000

// aggregation computes the same windows for every subject.
type aggregation struct {
	*run
	*shape
	plan series.Plan
}

func (r *run) newAggregation(ctx context.Context, s *shape, subjects int) (aggregation, error) {
	plan, err := r.plan(s, subjects)
	if err == nil {
		plan.Gate, err = r.gate(ctx, s, plan.Grid.Range)
	}
	return aggregation{r, s, plan}, err
}

func (r *run) drawWindows(ctx context.Context, s *shape, subjects []subject) ([]line, error) {
	a, err := r.newAggregation(ctx, s, min(len(subjects), r.MaxSeries))
	if err != nil {
		return nil, err
	}
	c := canvas{run: r, remedy: "choose a longer window or fewer series"}
	return c.fill(ctx, subjects, func(ctx context.Context, s subject, _ *allowance) ([]line, error) {
		lines, err := a.columns(ctx, s)
		return a.filled(lines), err
	})
}

// columns returns a line for each of the subject's series and each aggregate, with every window.
func (a aggregation) columns(ctx context.Context, s subject) ([]line, error) {
	plan := a.plan
	plan.Hold = a.hold(s, a.maxHold())
	if len(plan.Grid.Starts) == 0 {
		return nil, nil
	}
	var before map[string]series.Latest
	if plan.LooksBack() {
		var err error
		if before, err = s.before(ctx, plan.Grid.Range.From); err != nil {
			return nil, err
		}
	}

	var labels []series.Labels
	var aggregators []*series.Aggregator
	room := max(1, max(maxOpenWindows, a.MaxRows)/(len(plan.Grid.Starts)*len(plan.Aggregates)))
	open := func(l series.Labels) (series.Reader, error) {
		var previous *series.Point
		if latest, found := before[labelsKey(l)]; found {
			previous = &latest.Point
			delete(before, labelsKey(l))
		}
		if len(aggregators) == room {
			return series.Reader{Sink: discard}, a.noRoom(room)
		}
		labels, aggregators = append(labels, l), append(aggregators, series.NewAggregator(plan, previous))
		last := aggregators[len(aggregators)-1]
		return series.Reader{Sink: last, Summaries: last}, nil
	}
	if err := s.Read(ctx, plan.Grid.Range, open); err != nil {
		return nil, err
	}
	// What is left had no reading in the range, but may hold a value in it.
	for _, latest := range sortedValues(before) {
		if _, err := open(latest.Labels); err != nil {
			return nil, err
		}
	}

	var lines []line
	for i, aggregator := range aggregators {
		for j, column := range aggregator.Finish() {
			lines = append(lines, a.named(s.line(labels[i], series.Batch{Times: plan.Grid.Starts, Values: column}), plan.Aggregates[j]))
		}
	}
	return lines, nil
}

func (a aggregation) noRoom(room int) error {
	if a.Combine != "" {
		return fault.Invalid.Errorf("more than %d series of %d windows cannot be combined: choose a longer window or fewer series", room, len(a.plan.Grid.Starts))
	}
	return a.tooManyRows("choose a longer window or fewer series")
}

// named gives a line the unit, label and legend of its aggregate.
func (a aggregation) named(l line, aggregate series.Aggregate) line {
	if !aggregate.KeepsUnit() {
		l.unit = ""
	}
	if len(a.plan.Aggregates) > 1 {
		labels := series.Labels{}
		maps.Copy(labels, l.labels)
		labels[aggregateLabel] = aggregate.Name
		l.labels, l.name = labels, strings.TrimSpace(l.name+" "+aggregate.Name)
	}
	return l
}

// filled leaves out the windows that the fill does not want.
func (a aggregation) filled(lines []line) []line {
	for i := range lines {
		lines[i].points = a.plan.Points(lines[i].points.Values)
	}
	return lines
}

// group is the series that combine makes one of.
type group struct {
	line
	*series.Combiner
}

// drawCombined folds each series in as soon as it is finished, so any number of them may take part.
func (r *run) drawCombined(ctx context.Context, s *shape, subjects []subject) ([]line, error) {
	combination, err := series.ParseCombination(s.Combine, bool(s.Partial))
	if err != nil {
		return nil, err
	}
	expected := 1
	if len(s.By) > 0 {
		expected = min(len(subjects), r.MaxSeries)
	}
	a, err := r.newAggregation(ctx, s, expected)
	if err != nil {
		return nil, err
	}
	windows := len(a.plan.Grid.Starts)

	var folding sync.Mutex
	groups := map[string]*group{}
	err = fault.Each(ctx, sideBySide, subjects, func(ctx context.Context, _ int, subject subject) error {
		lines, err := a.columns(ctx, subject)
		folding.Lock()
		defer folding.Unlock()
		for _, l := range lines {
			labels := a.groupLabels(l.labels)
			g := groups[labelsKey(labels)]
			if g == nil {
				if len(groups)*windows >= max(maxOpenWindows, r.MaxRows) {
					return a.noRoom(len(groups))
				}
				g = &group{line{labels: labels, name: strings.TrimSpace(s.Combine + " " + labelValues(labels)), unit: l.unit}, combination.Start(windows)}
				groups[labelsKey(labels)] = g
			}
			if g.unit != l.unit {
				g.unit = ""
			}
			g.Add(l.points.Values)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var lines []line
	for _, g := range groups {
		g.points.Values = g.Finish()
		lines = append(lines, g.line)
	}
	c := canvas{run: r, remedy: "choose a longer window or fewer labels in by"}
	err = c.add(a.filled(lines))
	return c.lines, err
}

// groupLabels returns the labels that survive combine. Different aggregates are never mixed.
func (a aggregation) groupLabels(labels series.Labels) series.Labels {
	kept := series.Labels{}
	for _, key := range a.By {
		if value, has := labels[key]; has {
			kept[key] = value
		}
	}
	if len(a.plan.Aggregates) > 1 {
		kept[aggregateLabel] = labels[aggregateLabel]
	}
	return kept
}
