package engine

import (
	"context"
	"sync"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

// InputOf returns what a datapoint's settings say about its series.
func InputOf(d *store.Datapoint) *eval.Input {
	in := &eval.Input{Name: d.Name, Unit: string(d.Unit), Zone: string(d.Zone), Type: string(d.Type), Forgets: d.Retention != 0}
	if allowed := d.AllowedSilence(); allowed != series.Forever || d.Watchdog != nil {
		in.Watchdog = allowed
	}
	if d.Counter != nil {
		in.Counter = *d.Counter
	}
	if len(d.States) > 0 {
		in.Texts = func() []string { return d.States }
	}
	return in
}

// storedSource is a datapoint that has readings of its own. It implements series.Source.
type storedSource struct {
	store     *store.Store
	datapoint *store.Datapoint
}

func (s storedSource) Known(context.Context) ([]series.Labels, error) {
	return []series.Labels{s.datapoint.Labels()}, nil
}

func (s storedSource) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	reader, err := open(s.datapoint.Labels())
	if err != nil {
		return err
	}
	return s.store.Read(ctx, s.datapoint, r, reader)
}

func (s storedSource) First(ctx context.Context, r series.Range) ([]series.Latest, error) {
	point, err := s.store.First(ctx, s.datapoint, r)
	return labelled(s.datapoint, point), err
}

func (s storedSource) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	point, err := s.store.Last(ctx, s.datapoint, r)
	return labelled(s.datapoint, point), err
}

func labelled(d *store.Datapoint, point *series.Point) []series.Latest {
	if point == nil {
		return nil
	}
	return []series.Latest{{Labels: d.Labels(), Point: *point}}
}

// zeroRows reads the newest readings of a query's datapoints together, as soon as one is asked for.
type zeroRows struct {
	store *store.Store

	mu         sync.Mutex
	datapoints []*store.Datapoint
	points     []*series.Point // of the datapoints that have been read
}

// add returns the eval.Input.Newest of a datapoint.
func (z *zeroRows) add(d *store.Datapoint) func(context.Context, series.Range) ([]series.Latest, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	i := len(z.datapoints)
	z.datapoints = append(z.datapoints, d)
	return func(ctx context.Context, _ series.Range) ([]series.Latest, error) {
		z.mu.Lock()
		defer z.mu.Unlock()
		if i >= len(z.points) {
			more, err := z.store.Latest(ctx, z.datapoints[len(z.points):])
			if err != nil {
				return nil, err
			}
			z.points = append(z.points, more...)
		}
		return labelled(d, z.points[i]), nil
	}
}
