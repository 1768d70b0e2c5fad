package engine

import (
	"cmp"
	"context"
	"time"

	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

// subject is a source of series, with what is known about them.
type subject struct {
	series.Source
	name, unit string
	watchdog   time.Duration // 0 or series.Forever for none
}

func (s subject) line(labels series.Labels, points series.Batch) line {
	return line{labels, cmp.Or(s.name, labelValues(labels)), s.unit, points}
}

// hold says how long the subject's readings hold, given the query's maxHold or 0.
func (r *run) hold(s subject, maxHold time.Duration) series.Hold {
	return series.Hold{Max: cmp.Or(maxHold, s.watchdog, series.Forever), Now: r.now()}
}

// before returns each series' last reading before t, by labelsKey.
func (s subject) before(ctx context.Context, t int64) (map[string]series.Latest, error) {
	found, err := s.Last(ctx, series.Range{From: series.MinTime, To: t})
	byKey := make(map[string]series.Latest, len(found))
	for _, latest := range found {
		byKey[labelsKey(latest.Labels)] = latest
	}
	return byKey, err
}

// feed hands sink the one series of a datapoint: its last reading before span, and then span.
func (s subject) feed(ctx context.Context, span series.Range, sink series.Reader) error {
	before, err := s.before(ctx, span.From)
	if err != nil {
		return err
	}
	for _, latest := range before {
		if err := sink.Add(batchOf(latest.Point)); err != nil {
			return err
		}
	}
	return s.Read(ctx, span, func(series.Labels) (series.Reader, error) { return sink, nil })
}

func batchOf(p series.Point) series.Batch {
	return series.Batch{Times: []int64{p.Time}, Values: []float64{p.Value}}
}

// subjectOf makes a subject of a datapoint, stored or virtual. MaxHold is the query's, or 0.
func (r *run) subjectOf(view *store.View, d *store.Datapoint, maxHold time.Duration) (subject, error) {
	s := subject{storedSource{r.Store, d}, d.Name, string(d.Unit), d.AllowedSilence()}
	if !d.Virtual() {
		return s, nil
	}
	term, err := view.Expand(d)
	if err != nil {
		return s, err
	}
	source, err := r.newFormulaSource(term, maxHold)
	if err != nil {
		return s, err
	}
	// A formula cannot outlast any of its inputs.
	for _, in := range source.inputs {
		s.watchdog = min(s.watchdog, in.datapoint.AllowedSilence())
	}
	s.Source = source
	return s, nil
}

// chosenSubjects returns a subject for each datapoint that the query's selectors choose.
func (r *run) chosenSubjects(ctx context.Context, maxHold time.Duration) ([]subject, error) {
	selection, err := r.readSelection(ctx)
	if err != nil {
		return nil, err
	}
	datapoints := r.chosen(selection)
	subjects := make([]subject, len(datapoints))
	for i, d := range datapoints {
		if subjects[i], err = r.subjectOf(selection.view, d, maxHold); err != nil {
			return nil, err
		}
	}
	return subjects, nil
}

// storedSource is a datapoint that has readings of its own.
type storedSource struct {
	store     *store.Store
	datapoint *store.Datapoint
}

func (s storedSource) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	sink, err := open(s.datapoint.Labels())
	if err != nil {
		return err
	}
	return s.store.Read(ctx, s.datapoint, r, sink)
}

func (s storedSource) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	point, err := s.store.Last(ctx, s.datapoint, r)
	if point == nil {
		return nil, err
	}
	return []series.Latest{{Labels: s.datapoint.Labels(), Point: *point}}, nil
}
