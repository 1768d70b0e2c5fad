package store

import (
	"context"
	"math"
	"time"

	"zerorow/pkg/internal/series"
)

// filtering is one datapoint's readings on their way through its write filter.
type filtering struct {
	datapoint *Datapoint
	pending   series.Batch
	previous  *series.Point // the newest reading, stored or kept, up to the next pending one
	kept      series.Batch
	refused   map[string]int
}

// filter decides which readings to write. Expired ones never are.
func (s *Store) filter(ctx context.Context, d *Datapoint, readings series.Batch, force bool) (*filtering, error) {
	f := &filtering{datapoint: d, pending: readings.Within(d.retained()), refused: map[string]int{}}
	if expired := readings.Len() - f.pending.Len(); expired > 0 {
		f.refused["retention"] = expired
	}
	compares := d.Deadband != nil || d.MinInterval > 0
	if force || f.pending.Len() == 0 || !compares && d.Min == nil && d.Max == nil {
		f.kept = f.pending
		return f, nil
	}
	if compares {
		first, last := f.pending.Times[0], f.pending.Times[f.pending.Len()-1]
		var err error
		if f.previous, err = s.Last(ctx, d, series.Range{From: series.MinTime, To: first}); err != nil {
			return nil, err
		}
		if err := s.Read(ctx, d, series.Range{From: first, To: last + 1}, series.Reader{Sink: f}); err != nil {
			return nil, err
		}
	}
	f.judgeBefore(series.MaxTime)
	return f, nil
}

// Add takes the stored readings among the pending ones, which count as their predecessors too.
func (f *filtering) Add(stored series.Batch) error {
	for i, t := range stored.Times {
		f.judgeBefore(t)
		f.previous = new(stored.At(i))
	}
	return nil
}

func (f *filtering) judgeBefore(t int64) {
	for ; f.pending.Len() > 0 && f.pending.Times[0] < t; f.pending = f.pending.Slice(1, f.pending.Len()) {
		p := f.pending.At(0)
		reason := f.datapoint.refusal(p, f.previous)
		if reason != "" {
			f.refused[reason]++
		}
		// An exact repeat is written again: it may be the resending of a write
		// that failed before its marks or its zero row.
		if reason == "" || samePoint(&p, f.previous) {
			f.kept.Append(p.Time, p.Value)
			f.previous = &p
		}
	}
}

// refusal applies MOST's rules in their order, and names the one that refuses p, if any.
func (d *Datapoint) refusal(p series.Point, previous *series.Point) string {
	switch {
	case d.Min != nil && p.Value < float64(*d.Min):
		return "min"
	case d.Max != nil && p.Value > float64(*d.Max):
		return "max"
	case previous == nil:
		return ""
	}
	switch elapsed := time.Unix(0, p.Time).Sub(time.Unix(0, previous.Time)); {
	case d.SampleInterval > 0 && elapsed >= time.Duration(d.SampleInterval):
		return ""
	case elapsed < time.Duration(d.MinInterval):
		return "minInterval"
	case d.Deadband != nil && within(p.Value, previous.Value, float64(*d.Deadband)/2):
		return "deadband"
	}
	return ""
}

// within includes the bound as decimals do: 20.1 is within 0.1 of 20, though
// their doubles lie a hair further apart.
func within(a, b, bound float64) bool {
	const rounding = 0x1p-51
	return a == b || bound > 0 && math.Abs(a-b) <= bound+rounding*max(math.Abs(a), math.Abs(b))
}
