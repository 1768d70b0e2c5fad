package seriestest

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/series"
)

// CheckSource holds a source of one series, with these readings, to the rules of series.Source.
func CheckSource(t *testing.T, source series.Source, readings []series.Point) {
	t.Helper()
	known, err := source.Known(t.Context())
	if err != nil || len(known) != 1 {
		t.Fatalf("it knows %v: %v", known, err)
	}
	c := sourceCheck{t, source, known[0]}
	random := rand.New(rand.NewPCG(1, 1))
	start := time.Date(2024, time.November, 1, 0, 0, 0, 0, time.UTC).UnixNano()
	someTime := func() int64 {
		if len(readings) > 0 && random.IntN(2) == 0 { // at a reading, or just beside it
			return readings[random.IntN(len(readings))].Time + random.Int64N(3) - 1
		}
		return start + random.Int64N(int64(200*24*time.Hour))
	}
	for range 12 {
		cuts := []int64{someTime(), someTime(), someTime()}
		slices.Sort(cuts)
		within := func(r series.Range) []series.Point {
			return slices.DeleteFunc(slices.Clone(readings), func(p series.Point) bool { return !r.Contains(p.Time) })
		}
		early, late, both := series.Range{From: cuts[0], To: cuts[1]}, series.Range{From: cuts[1], To: cuts[2]}, series.Range{From: cuts[0], To: cuts[2]}
		if got, parts := c.read(both), append(c.read(early), c.read(late)...); !slices.Equal(got, within(both)) || !slices.Equal(parts, got) {
			t.Fatalf("%v: read %v, and in two parts %v; want %v", both, got, parts, within(both))
		}
		for _, r := range []series.Range{both, {From: series.MinTime, To: cuts[1]}, {From: cuts[1], To: series.MaxTime}} {
			all := within(r)
			first, last := c.points(source.First(t.Context(), r)), c.points(source.Last(t.Context(), r))
			if !slices.Equal(first, all[:min(1, len(all))]) || !slices.Equal(last, all[max(0, len(all)-1):]) {
				t.Fatalf("%v: the first is %v and the last %v, of %v", r, first, last, all)
			}
		}
	}
	if len(readings) > 0 {
		enough := errors.New("enough")
		err := source.Read(t.Context(), series.Range{From: readings[0].Time, To: readings[len(readings)-1].Time}, func(series.Labels) (series.Reader, error) {
			return series.Reader{Sink: series.SinkFunc(func(series.Batch) error { return enough })}, nil
		})
		if !errors.Is(err, enough) {
			t.Errorf("a reader's error came back as %v", err)
		}
	}
}

type sourceCheck struct {
	*testing.T
	source series.Source
	labels series.Labels
}

func (c sourceCheck) sameLabels(labels series.Labels) {
	if !maps.Equal(labels, c.labels) {
		c.Errorf("the labels are now %v, and were %v", labels, c.labels)
	}
}

func (c sourceCheck) read(r series.Range) (points []series.Point) {
	var batch series.Batch
	opened := 0
	err := c.source.Read(c.Context(), r, func(labels series.Labels) (series.Reader, error) {
		c.sameLabels(labels)
		opened++
		return series.Reader{Sink: &batch}, nil
	})
	if err != nil || opened > 1 {
		c.Fatalf("%v: opened %d times: %v", r, opened, err)
	}
	for i := range batch.Len() {
		points = append(points, batch.At(i))
	}
	return points
}

func (c sourceCheck) points(found []series.Latest, err error) (points []series.Point) {
	if err != nil {
		c.Fatal(err)
	}
	for _, latest := range found {
		c.sameLabels(latest.Labels)
		points = append(points, latest.Point)
	}
	return points
}
