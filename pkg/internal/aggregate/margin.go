package aggregate

import (
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/meter"
	"zerorow/pkg/internal/series"
)

// margin is one series' readings on one side of the range, as far as they matter.
type margin struct {
	forward  bool         // whether it lies after the range
	readings series.Batch // ascending, without nulls
	full     bool         // whether more could change nothing
}

// Add implements series.Sink. It leaves out what no judgement can depend on, so
// that a margin stays small however much is read.
func (m *margin) Add(b series.Batch) error {
	if m.forward && m.full {
		return nil
	}
	kept := &m.readings
	for i, value := range b.Values {
		if series.IsNull(value) {
			continue
		}
		// Of a level, only its ends and whether it has enough readings to last matter.
		if n := kept.Len(); n >= meter.LastingReadings && allEqual(kept.Values[n-meter.LastingReadings:], value) {
			kept.Times[n-1] = b.Times[i]
		} else {
			kept.Append(b.Times[i], value)
		}
	}
	m.trim()
	return nil
}

func allEqual(values []float64, to float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value != to })
}

// trim drops the readings beyond the last level that matters, if there is one yet.
func (m *margin) trim() {
	b, n := m.readings, m.readings.Len()
	// nth returns the index of the nth reading, counting from the range.
	nth := func(i int) int {
		if m.forward {
			return i
		}
		return n - 1 - i
	}
	for start, end, levels := 0, 0, 1; start < n; start, levels = end, levels+1 {
		for end < n && b.Values[nth(end)] == b.Values[nth(start)] {
			end++
		}
		near, far := b.Times[nth(start)], b.Times[nth(end-1)]
		if levels > meter.Neighbours || meter.Lasts(b.Values[nth(start)], end-start, min(near, far), max(near, far)) {
			b = b.Slice(min(nth(0), nth(end-1)), max(nth(0), nth(end-1))+1)
			m.readings, m.full = series.Batch{Times: slices.Clone(b.Times), Values: slices.Clone(b.Values)}, true
			return
		}
	}
}

// join adds readings that lie farther from the range.
func (m *margin) join(farther *margin) {
	if m.forward {
		_ = m.Add(farther.readings)
		return
	}
	_ = farther.Add(m.readings)
	*m = *farther
}

// side is the search for all series' margins on one side of the range.
type side struct {
	*job
	forward bool
	unread  series.Range
}

func (s *side) of(m *member) *margin {
	if s.forward {
		return &m.after
	}
	return &m.before
}

// nearest returns each series' reading in s.unread that is nearest to the range.
func (s *side) nearest(ctx context.Context) ([]series.Latest, error) {
	switch {
	case s.unread.Empty():
		return nil, nil
	case s.forward:
		return s.source.First(ctx, s.unread)
	}
	return s.source.Last(ctx, s.unread)
}

// readMargins finds each series' reading next to the range, or of meters all
// readings that matter.
func (j *job) readMargins(ctx context.Context, forward bool) error {
	s := &side{j, forward, series.Range{From: series.MinTime, To: j.plan.Grid.Range.From}}
	if forward {
		s.unread = series.Range{From: j.plan.Grid.Range.To, To: series.MaxTime}
	}
	found, err := s.nearest(ctx)
	if err != nil {
		return err
	}
	wanted := map[*member]series.Point{}
	for _, reading := range found {
		m, err := j.member(ctx, reading.Labels)
		if err != nil {
			return err
		}
		// No step of a series that begins after the range reaches into it.
		if j.plan.Judges() && (!forward || m.opened || m.before.readings.Len() > 0) {
			wanted[m] = reading.Point
		} else {
			s.of(m).readings.Append(reading.Time, reading.Value)
		}
	}
	return s.widen(ctx, wanted)
}

// widen reads ever farther from the range until no series wants more. Wanted has
// each one's nearest unread reading, so that silences are skipped, not read.
func (s *side) widen(ctx context.Context, wanted map[*member]series.Point) error {
	r := s.plan.Grid.Range
	least, most := min(series.Seconds(r.From, r.To)/16, time.Hour.Seconds()), (48 * time.Hour).Seconds()
	for round := 0; len(wanted) > 0; round++ {
		if round == 1 && !s.forward {
			if err := s.dropEnded(ctx, wanted); err != nil || len(wanted) == 0 {
				return err
			}
		}
		next, spacing := s.next(wanted)
		seconds := min(max(least, 1.5*meter.Neighbours*spacing), most)
		if err := s.read(ctx, wanted, next, seconds); err != nil || len(wanted) == 0 {
			return err
		}
		least, most = 4*seconds, 16*max(seconds, most/16)

		found, err := s.nearest(ctx)
		if err != nil {
			return err
		}
		still := map[*member]series.Point{}
		for _, reading := range found {
			m := s.byKey[series.Key(reading.Labels)]
			if _, wants := wanted[m]; wants {
				still[m] = reading.Point
			}
		}
		wanted = still
	}
	return nil
}

// dropEnded stops the search for series that ended before the range. Old tables
// have many, and each would take a round of its own.
func (s *side) dropEnded(ctx context.Context, wanted map[*member]series.Point) error {
	found, err := s.source.First(ctx, series.Range{From: s.plan.Grid.Range.From, To: series.MaxTime})
	goesOn := map[*member]bool{}
	for _, reading := range found {
		goesOn[s.byKey[series.Key(reading.Labels)]] = true
	}
	for m, p := range wanted {
		if goesOn[m] {
			continue
		}
		if delete(wanted, m); m.before.readings.Len() == 0 {
			m.before.readings.Append(p.Time, p.Value) // it may still be held
		}
	}
	return err
}

// next returns the time of the nearest wanted reading, and a guess of the seconds
// between its series' readings.
func (s *side) next(wanted map[*member]series.Point) (next int64, spacing float64) {
	first := true
	for m, p := range wanted {
		if !first && p.Time != next && (p.Time < next) != s.forward {
			continue
		}
		var gap float64
		switch times := s.of(m).readings.Times; {
		case s.forward && len(times) > 0:
			gap = series.Seconds(times[len(times)-1], p.Time)
		case s.forward:
			gap = series.Seconds(s.unread.From, p.Time)
		case len(times) > 0:
			gap = series.Seconds(p.Time, times[0])
		default:
			gap = series.Seconds(p.Time, s.unread.To)
		}
		if first || p.Time != next || gap > spacing {
			next, spacing, first = p.Time, gap, false
		}
	}
	return next, spacing
}

// read adds the readings of some seconds, from next on, to the wanted margins.
// It deletes those from wanted that are full then.
func (s *side) read(ctx context.Context, wanted map[*member]series.Point, next int64, seconds float64) error {
	const century = 100 * 365 * 24 * time.Hour
	length := max(time.Second, time.Duration(min(seconds, century.Seconds()))*time.Second)
	var r series.Range
	if s.forward {
		r = series.Range{From: next, To: series.Shift(next, length)}
		s.unread.From = r.To
	} else {
		r = series.Range{From: series.Shift(next, -length), To: next + 1}
		s.unread.To = r.From
	}
	parts := map[*member]*margin{}
	err := s.source.Read(ctx, r, func(labels series.Labels) (series.Reader, error) {
		m := s.byKey[series.Key(labels)]
		if _, wants := wanted[m]; !wants {
			return series.Reader{Sink: discard{}, Summaries: discard{}}, nil
		}
		parts[m] = &margin{forward: s.forward}
		return series.Reader{Sink: parts[m]}, nil
	})
	for m, part := range parts {
		if s.of(m).join(part); s.of(m).full {
			delete(wanted, m)
		}
	}
	return err
}
