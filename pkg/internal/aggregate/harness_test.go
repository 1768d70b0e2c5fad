package aggregate_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"zerorow/pkg/internal/aggregate"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

const day = 24 * time.Hour

var origin = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC).UnixNano()

func at(d time.Duration) int64 { return origin + int64(d) }

func span(from, to time.Duration) series.Range { return series.Range{From: at(from), To: at(to)} }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func every(spacing time.Duration, values ...float64) []series.Point {
	points := make([]series.Point, len(values))
	for i, value := range values {
		points[i] = series.Point{Time: at(time.Duration(i) * spacing), Value: value}
	}
	return points
}

func planOf(window time.Duration, r series.Range, aggregates ...string) series.Plan {
	plan := series.Plan{Hold: series.Hold{Max: series.Forever, Now: series.MaxTime}, Grid: series.Grid{Starts: []int64{r.From}, Range: r}}
	if window > 0 {
		plan.Grid = calendar.Windows{Size: calendar.Fixed(window), Zone: time.UTC}.Grid(r)
	}
	for _, name := range aggregates {
		plan.Aggregates = append(plan.Aggregates, must(series.ParseAggregate(name)))
	}
	return plan
}

// source is series in memory. If packed, it offers whole days as summaries, as the store does.
type source struct {
	series.Memory
	packed                     bool
	reads, readings, summaries int
}

// sourceOf names its series a, b, c and so on.
func sourceOf(all ...[]series.Point) *source {
	s := &source{}
	for i, points := range all {
		s.Add(series.Labels{"name": string(rune('a' + i))}, points)
	}
	return s
}

func (s *source) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	s.reads++
	var labels []series.Labels
	var batches []*series.Batch
	err := s.Memory.Read(ctx, r, func(l series.Labels) (series.Reader, error) {
		labels, batches = append(labels, l), append(batches, &series.Batch{})
		return series.Reader{Sink: batches[len(batches)-1]}, nil
	})
	for i := 0; err == nil && i < len(batches); i++ {
		if batches[i].Len() == 0 {
			continue // as a table does
		}
		var reader series.Reader
		if reader, err = open(labels[i]); err == nil {
			err = s.feed(*batches[i], r, reader)
		}
	}
	return err
}

func (s *source) feed(rest series.Batch, r series.Range, reader series.Reader) error {
	for rest.Len() > 0 {
		today := series.Range{From: series.Floor(rest.Times[0], day)}
		today.To = today.From + int64(day)
		some := rest.Within(today)
		rest = rest.Slice(some.Len(), rest.Len())
		if sink := reader.Summaries; s.packed && sink != nil && today.Intersect(r) == today && sink.Summarisable(today) {
			if hours := series.Summarise(nil, some); sink.Accepts(hours) {
				for i := range hours {
					sink.AddSummary(&hours[i])
				}
				s.summaries++
				continue
			}
		}
		s.readings += some.Len()
		if err := reader.Add(some); err != nil {
			return err
		}
	}
	return nil
}

// run returns the columns of each series by its name, and the notices.
func run(t *testing.T, s *source, plan series.Plan) (map[string][][]float64, []string) {
	t.Helper()
	ctx, collector := report.Start(t.Context())
	all := map[string][][]float64{}
	err := aggregate.Source(ctx, s, plan, nil, func(labels series.Labels, columns [][]float64) error {
		all[labels["name"]] = columns
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all, append(collector.Report().Warnings, collector.Report().Notes...)
}

// column returns the first column of the first series.
func column(t *testing.T, s *source, plan series.Plan) []float64 {
	t.Helper()
	all, _ := run(t, s, plan)
	return all["a"][0]
}
