package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
)

type silence struct {
	stretch
	text string
}

const silenceSize = 256

// Silences answers a query that has Silences.
func Silences(ctx context.Context, q *query.Query, inputs []*Input) (Result, error) {
	const remedy = "raise longerThan or shorten the range"
	found := make([][]silence, len(inputs))
	var count atomic.Int64
	note := func() error {
		if count.Add(1) > int64(q.MaxRows) {
			return cmp.Or(TooManyRows(ctx, q.Panel, remedy), errEnough)
		}
		return budget.Reserve(ctx, silenceSize)
	}
	err := fault.Each(ctx, sideBySide, inputs, func(ctx context.Context, i int, in *Input) (err error) {
		limit := q.Silences.LongerThan
		if !q.Silences.Given {
			limit = cmp.Or(in.Watchdog, limit)
		}
		if in.Watchdog != series.Forever && !in.Missing {
			found[i], err = silencesOf(ctx, q.Panel, in, limit, note)
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b silence) int { return cmp.Compare(a.From, b.From) })
	if all, err = FitRows(ctx, q.Panel, all, remedy); err != nil {
		return Result{}, err
	}
	rows, texts := make([]stretch, len(all)), make([]string, len(all))
	for i, s := range all {
		rows[i], texts[i] = s.stretch, s.text
	}
	times, labels, err := stretchColumns(ctx, rows, "text")
	if len(all) == 0 && q.Table == nil {
		labels = []Column{{Name: series.DatapointLabel, Values: []string{}}}
	}
	return Result{Columns: slices.Concat(times, labels, []Column{{Name: "text", Values: texts}})}, err
}

func silencesOf(ctx context.Context, p query.Panel, in *Input, limit time.Duration, note func() error) ([]silence, error) {
	span := p.Closed().Intersect(series.Range{From: series.MinTime, To: p.Now})
	if span.Empty() {
		return nil, nil
	}
	finders := map[string]*gapFinder{}
	err := in.feed(ctx, span, func(labels series.Labels) (series.Reader, error) {
		g := &gapFinder{labels: labels, limit: limit, note: note}
		finders[series.Key(labels)] = g
		return series.Reader{Sink: g, Summaries: g}, nil
	})
	// How long a gap at the range's end lasted shows only after it.
	whole, end := err == nil, min(p.Range.To, p.Now)
	var after map[string]series.Latest
	if whole {
		after, err = byKey(in.First(ctx, series.Range{From: span.To, To: series.Shift(p.Now, clockTolerance)}))
	}
	if err := unlessEnough(err); err != nil {
		return nil, err
	}

	var silences []silence
	for _, g := range sortedValues(finders) {
		name, labels := in.nameOf(g.labels), g.labels
		if in.Name != "" {
			labels = series.Labels{series.DatapointLabel: in.Name}
		}
		add := func(r series.Range, text string) {
			silences = append(silences, silence{stretch{r, labels}, name + text})
		}
		switch next, resumes := after[series.Key(g.labels)]; {
		case !whole:
		case resumes:
			g.meet(next.Time, next.Time)
		case !g.met && in.Forgets:
			add(series.Range{From: span.From, To: end}, " is still silent")
		case !g.met:
			add(series.Range{From: span.From, To: end}, " has never reported")
		case g.last < end && g.exceeds(p.Now):
			add(series.Range{From: g.last, To: end}, " is still silent")
		}
		for _, gap := range g.gaps {
			if gap.From < end && gap.To > span.From {
				add(gap, " was silent for "+spellLength(series.Seconds(gap.From, gap.To)))
			}
		}
	}
	return silences, nil
}

// spellLength writes seconds as people do: 2d 3h 5m.
func spellLength(seconds float64) string {
	var parts []string
	rest := int64(math.Round(seconds))
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}} {
		if rest >= unit.seconds {
			parts, rest = append(parts, fmt.Sprint(rest/unit.seconds, unit.name)), rest%unit.seconds
		}
	}
	return cmp.Or(strings.Join(parts, " "), "less than a second")
}

// gapFinder is a sink that finds the gaps between readings that are longer than limit.
type gapFinder struct {
	labels series.Labels
	limit  time.Duration
	note   func() error // is told of each gap

	met  bool
	last int64
	gaps []series.Range
	err  error
}

func (g *gapFinder) exceeds(t int64) bool { return t > series.Shift(g.last, g.limit) }

func (g *gapFinder) meet(first, last int64) {
	if g.met && g.exceeds(first) {
		g.gaps, g.err = append(g.gaps, series.Range{From: g.last, To: first}), cmp.Or(g.err, g.note())
	}
	g.met, g.last = true, last
}

func (g *gapFinder) Add(b series.Batch) error {
	for i, t := range b.Times {
		if !series.IsNull(b.Values[i]) {
			g.meet(t, t)
		}
	}
	return g.err
}

func (g *gapFinder) Summarisable(series.Range) bool { return true }

func (g *gapFinder) Accepts(hours []series.Summary) bool {
	return g.err == nil && !slices.ContainsFunc(hours, func(s series.Summary) bool { return s.LongestGap > g.limit })
}

func (g *gapFinder) AddSummary(s *series.Summary) { g.meet(s.First.Time, s.Last.Time) }
