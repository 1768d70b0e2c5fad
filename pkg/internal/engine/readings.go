package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// allowance stops one of several reads as soon as it and those before it fill the canvas.
type allowance struct {
	room    int
	used    atomic.Int64
	earlier []allowance
}

func newAllowances(count, room int) []allowance {
	allowances := make([]allowance, count)
	for i := range allowances {
		allowances[i].room, allowances[i].earlier = room, allowances[:i]
	}
	return allowances
}

func (a *allowance) use(rows int) error {
	total := a.used.Add(int64(rows))
	for i := range a.earlier {
		total += a.earlier[i].used.Load()
	}
	if total > int64(a.room) {
		return errEnough
	}
	return nil
}

// sketch draws the readings themselves, thinned or not.
type sketch struct {
	*run
	*shape
	gate     *series.Gate
	interval time.Duration // for thinning; 0 for none
}

func (r *run) drawReadings(ctx context.Context, s *shape, subjects []subject) ([]line, error) {
	gate, err := r.gate(ctx, s, r.closed())
	if err != nil {
		return nil, err
	}
	k := sketch{run: r, shape: s, gate: gate}
	if bool(s.Thin) && !r.Alert {
		// Grafana's rounding gives up to seven intervals for each point. More is not a panel's interval.
		if k.interval = r.interval(); series.Every(k.interval).Count(r.halfOpen()) > 10*r.maxDataPoints() {
			k.interval = r.roundInterval(r.maxDataPoints())
		}
	}
	c := canvas{run: r, remedy: "turn on thin, choose an aggregate or shorten the range"}
	return c.fill(ctx, subjects, k.draw)
}

func (k sketch) draw(ctx context.Context, s subject, allowed *allowance) ([]line, error) {
	pens, err := k.read(ctx, s, allowed, true)
	if err == nil && slices.ContainsFunc(pens, (*pen).needsReadings) {
		pens, err = k.read(ctx, s, allowed, false)
	}
	if err != nil {
		return nil, err
	}
	lines := make([]line, len(pens))
	for i, p := range pens {
		lines[i] = s.line(p.labels, p.finish())
		if p.thinner != nil && p.thinner.Thinned() {
			k.trace.Note(fmt.Sprintf("Thinned to the first, lowest, highest and last reading of every %s. Zoom in to see them all.", loose.Duration(k.interval)))
		}
		if p.repeats {
			k.trace.Warn("Some series have several values for one time, of which the last is shown. An aggregate counts them all.")
		}
	}
	if !k.Carry {
		return lines, nil
	}
	return k.carry(ctx, s, lines)
}

func (k sketch) read(ctx context.Context, s subject, allowed *allowance, summaries bool) ([]*pen, error) {
	var pens []*pen
	err := s.Read(ctx, k.closed(), func(labels series.Labels) (series.Reader, error) {
		// One too many tells the canvas that there are more.
		if len(pens) > k.MaxSeries {
			return series.Reader{Sink: discard}, nil
		}
		p := &pen{labels: labels, allowed: allowed}
		pens = append(pens, p)
		if k.interval == 0 {
			return series.Reader{Sink: k.gate.Filter(p)}, nil
		}
		if p.thinner = series.NewThinner(k.maxDataPoints(), k.interval); summaries && k.gate == nil {
			return series.Reader{Sink: p.thinner, Summaries: p.thinner}, nil
		}
		return series.Reader{Sink: k.gate.Filter(p.thinner)}, nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return pens, err
}

// carry starts each line with the value that is held at the range's start.
func (k sketch) carry(ctx context.Context, s subject, lines []line) ([]line, error) {
	start := k.closed().From
	before, err := s.before(ctx, start)
	if err != nil || !k.gate.Passes(start) {
		return lines, err
	}
	places := map[string]int{}
	for i, l := range lines {
		places[labelsKey(l.labels)] = i
	}
	for key, latest := range before {
		if k.hold(s, k.maxHold()).Until(latest.Time) <= start {
			continue
		}
		carried := batchOf(series.Point{Time: start, Value: latest.Value})
		i, read := places[key]
		if !read {
			lines = append(lines, s.line(latest.Labels, carried))
		} else if points := lines[i].points; points.Len() == 0 || points.Times[0] > start {
			carried.Extend(points)
			lines[i].points = carried
		}
	}
	return lines, nil
}

// pen keeps one series' readings: through its thinner, or else all of them.
type pen struct {
	labels  series.Labels
	thinner *series.Thinner
	allowed *allowance
	points  series.Batch
	repeats bool
}

// Add keeps the last value of each time, since a frame's times must rise.
func (p *pen) Add(b series.Batch) error {
	had := p.points.Len()
	for i, t := range b.Times {
		last := p.points.Len() - 1
		if last < 0 || p.points.Times[last] != t {
			p.points.Append(t, b.Values[i])
		} else if value := b.Values[i]; !series.IsNull(value) {
			p.repeats = p.repeats || !series.IsNull(p.points.Values[last])
			p.points.Values[last] = value
		}
	}
	return p.allowed.use(p.points.Len() - had)
}

func (p *pen) needsReadings() bool { return p.thinner != nil && p.thinner.NeedsReadings() }

func (p *pen) finish() series.Batch {
	if p.thinner != nil {
		_ = p.Add(p.thinner.Finish()) // nothing is left to stop
	}
	return p.points
}
