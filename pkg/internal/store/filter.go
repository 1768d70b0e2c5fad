package store

import (
	"context"
	"math"
	"time"

	"zerorow/pkg/internal/fault"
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

// filter decides which of each part's readings to write. Expired ones never are.
func (s *Store) filter(ctx context.Context, parts []part, force bool) ([]filtering, error) {
	all := make([]filtering, len(parts))
	var comparing []*filtering
	for i, p := range parts {
		f, d := &all[i], p.datapoint
		f.datapoint, f.pending = d, p.readings.Within(d.retained())
		f.refuse("retention", p.readings.Len()-f.pending.Len())
		compares := d.Deadband != nil || d.MinInterval > 0
		switch {
		case force || f.pending.Len() == 0 || !compares && d.Min == nil && d.Max == nil:
			f.kept = f.pending
		case compares && d.exists():
			comparing = append(comparing, f)
		default:
			f.judgeBefore(series.MaxTime)
		}
	}
	return all, fault.Each(ctx, datapointsSideBySide, comparing, func(ctx context.Context, _ int, f *filtering) (err error) {
		first, last := f.pending.Times[0], f.pending.Times[f.pending.Len()-1]
		if f.previous, err = s.Last(ctx, f.datapoint, series.Range{From: series.MinTime, To: first}); err != nil {
			return err
		}
		if err := s.Read(ctx, f.datapoint, series.Range{From: first, To: last + 1}, series.Reader{Sink: f}); err != nil {
			return err
		}
		f.judgeBefore(series.MaxTime)
		return nil
	})
}

func (f *filtering) refuse(reason string, count int) {
	if count == 0 {
		return
	}
	if f.refused == nil {
		f.refused = map[string]int{}
	}
	f.refused[reason] += count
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
			f.refuse(reason, 1)
		}
		// An exact repeat is written again: it may be the resending of a write
		// that reached too few replicas.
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
	case elapsed >= d.storesEvery():
		return ""
	case elapsed < time.Duration(d.MinInterval):
		return "minInterval"
	case d.Deadband != nil && within(p.Value, previous.Value, float64(*d.Deadband)/2):
		return "deadband"
	}
	return ""
}

// storesEvery returns the time after which a reading is stored however little it differs. With
// only a watchdog it is two thirds of that, so that a steady sensor does not seem silent.
func (d *Datapoint) storesEvery() time.Duration {
	switch {
	case d.SampleInterval > 0:
		return time.Duration(d.SampleInterval)
	case d.Watchdog != nil && *d.Watchdog > 0:
		return time.Duration(*d.Watchdog) / 3 * 2
	}
	return series.Forever
}

// within includes the bound as decimals do: 20.1 is within 0.1 of 20, though
// their doubles lie a hair further apart.
func within(a, b, bound float64) bool {
	const rounding = 0x1p-51
	return a == b || bound > 0 && math.Abs(a-b) <= bound+rounding*max(math.Abs(a), math.Abs(b))
}
