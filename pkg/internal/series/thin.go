package series

import (
	"slices"
	"time"
)

// Thinner is a Sink that keeps every reading up to a limit, and past it the
// first, lowest, highest and last of each interval, which draw the same line.
type Thinner struct {
	limit    int
	interval time.Duration

	count      int
	all        Batch // while count is within limit
	summarised bool

	kept    Batch
	start   int64
	current Summary
	gap     *Point // the interval's first null
}

// NewThinner returns a Thinner whose intervals count from 1970, in UTC.
func NewThinner(limit int, interval time.Duration) *Thinner {
	return &Thinner{limit: limit, interval: interval}
}

// Add implements Sink.
func (t *Thinner) Add(b Batch) error {
	if t.count += b.Len(); t.count <= t.limit {
		t.all.Extend(b)
	}
	for b.Len() > 0 {
		t.enter(b.Times[0])
		n := max(1, b.Search(Shift(t.start, t.interval)))
		t.current.extend(b.Slice(0, n), 0, Forever)
		if t.current.Count == 0 && t.gap == nil {
			t.gap = new(b.At(0))
		}
		b = b.Slice(n, b.Len())
	}
	return nil
}

// Summarisable implements SummarySink.
func (t *Thinner) Summarisable(Range) bool { return t.interval%time.Hour == 0 }

// Accepts implements SummarySink.
func (t *Thinner) Accepts([]Summary) bool { return true }

// AddSummary implements SummarySink.
func (t *Thinner) AddSummary(s *Summary) {
	t.count += int(s.Count)
	t.summarised = true
	t.enter(s.First.Time)
	t.current.absorb(s)
}

func (t *Thinner) enter(at int64) {
	if start := Floor(at, t.interval); start != t.start {
		t.flush()
		t.start = start
	}
}

func (t *Thinner) flush() {
	if s := &t.current; s.Count > 0 {
		points := []Point{s.First, s.Lowest, s.Highest, s.Last}
		if s.Highest.Time < s.Lowest.Time {
			points[1], points[2] = s.Highest, s.Lowest
		}
		for _, p := range slices.Compact(points) {
			t.kept.Append(p.Time, p.Value)
		}
	} else if t.gap != nil {
		t.kept.Append(t.gap.Time, t.gap.Value)
	}
	t.current, t.gap = Summary{}, nil
}

// Thinned reports whether there were more readings than the limit.
func (t *Thinner) Thinned() bool { return t.count > t.limit }

// NeedsReadings reports whether the readings turned out to fit, but some came
// as summaries. The series must then be read again, without them.
func (t *Thinner) NeedsReadings() bool { return t.summarised && !t.Thinned() }

// Len returns about how many points Finish would give now.
func (t *Thinner) Len() int {
	if t.Thinned() {
		return t.kept.Len()
	}
	return t.all.Len()
}

// Finish returns the points to draw.
func (t *Thinner) Finish() Batch {
	if !t.Thinned() {
		return t.all
	}
	t.flush()
	return t.kept
}
