package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

type silence struct {
	series.Range
	datapoint, text string
}

func (r *run) silences(ctx context.Context) (data.Frames, error) {
	var model struct {
		LongerThan loose.Duration `json:"longerThan"`
		Table      any            `json:"table"`
	}
	if err := r.decode(&model); err != nil {
		return nil, err
	}
	if model.Table != nil {
		return nil, fault.Invalid.Errorf("silences reads datapoints, not a table: aggregate the table with count to find its gaps")
	}
	subjects, err := r.chosenSubjects(ctx, 0)
	if err != nil {
		return nil, err
	}
	found := make([][]silence, len(subjects))
	var count atomic.Int64
	err = fault.Each(ctx, sideBySide, subjects, func(ctx context.Context, i int, s subject) (err error) {
		limit := cmp.Or(time.Duration(model.LongerThan), s.watchdog)
		if limit == series.Forever {
			r.trace.Note(fmt.Sprintf("%q has no watchdog or sampleInterval: give it one, or set longerThan.", s.name))
			return nil
		}
		found[i], err = r.silencesOf(ctx, s, &gaps{limit: limit, count: &count, most: int64(r.MaxRows)})
		return err
	})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b silence) int { return cmp.Compare(a.From, b.From) })
	if count.Load() > int64(r.MaxRows) || len(all) > r.MaxRows {
		all, err = all[:min(len(all), r.MaxRows)], r.tooManyRows("raise longerThan or shorten the range")
	}
	return silenceTable(all), err
}

func (r *run) silencesOf(ctx context.Context, s subject, g *gaps) ([]silence, error) {
	span := r.closed().Intersect(series.Range{From: series.MinTime, To: r.now()})
	if span.Empty() {
		return nil, nil
	}
	// Whether the range ends in a silence shows only after its end.
	watched := series.Range{From: span.From, To: min(series.Shift(span.To, g.limit), r.now())}
	err := s.feed(ctx, watched, series.Reader{Sink: g, Summaries: g})
	cutShort := errors.Is(err, errEnough)
	if err != nil && !cutShort {
		return nil, err
	}
	var silences []silence
	for _, gap := range g.found {
		if gap.From < span.To-1 && gap.To > span.From {
			length := loose.Duration(time.Unix(0, gap.To).Sub(time.Unix(0, gap.From)).Round(time.Second))
			silences = append(silences, silence{gap, s.name, fmt.Sprintf("%s was silent for %s", s.name, spell(length))})
		}
	}
	end := min(r.halfOpen().To, r.now())
	switch {
	case cutShort:
	case g.last == nil:
		if ever, err := s.Last(ctx, series.Always); err != nil || len(ever) > 0 {
			return nil, err
		}
		silences = append(silences, silence{series.Range{From: span.From, To: end}, s.name, s.name + " has never reported"})
	case *g.last < end && g.exceeds(watched.To):
		silences = append(silences, silence{series.Range{From: *g.last, To: end}, s.name, s.name + " is still silent"})
	}
	return silences, nil
}

// spell writes a length as people do: 2d 3h 5m.
func spell(length loose.Duration) string {
	var text string
	rest := time.Duration(length)
	for _, unit := range []time.Duration{day, time.Hour, time.Minute, time.Second} {
		if part := rest.Truncate(unit); part > 0 {
			text, rest = text+" "+loose.Duration(part).String(), rest-part
		}
	}
	return cmp.Or(text, " less than a second")[1:]
}

// gaps is a sink that finds the gaps between readings that are longer than limit.
type gaps struct {
	limit time.Duration
	count *atomic.Int64 // of the whole query
	most  int64

	last  *int64
	found []series.Range
}

func (g *gaps) exceeds(t int64) bool { return t > series.Shift(*g.last, g.limit) }

func (g *gaps) meet(first, last int64) {
	if g.last == nil {
		g.last = new(int64)
	} else if g.exceeds(first) {
		g.found = append(g.found, series.Range{From: *g.last, To: first})
		g.count.Add(1)
	}
	*g.last = last
}

func (g *gaps) Add(b series.Batch) error {
	for _, t := range b.Times {
		g.meet(t, t)
	}
	if g.count.Load() > g.most {
		return errEnough
	}
	return nil
}

func (g *gaps) Summarisable(series.Range) bool { return true }
func (g *gaps) Accepts(hours []series.Summary) bool {
	return !slices.ContainsFunc(hours, func(s series.Summary) bool { return s.LongestGap > g.limit })
}
func (g *gaps) AddSummary(s *series.Summary) { g.meet(s.First.Time, s.Last.Time) }

func silenceTable(silences []silence) data.Frames {
	starts, ends := make([]int64, len(silences)), make([]int64, len(silences))
	datapoints, texts := make([]string, len(silences)), make([]string, len(silences))
	for i, s := range silences {
		starts[i], ends[i], datapoints[i], texts[i] = s.From, s.To, s.datapoint, s.text
	}
	return tableFrames(timeField("time", starts), timeField("timeEnd", ends),
		data.NewField(datapointLabel, nil, datapoints), data.NewField("text", nil, texts))
}
