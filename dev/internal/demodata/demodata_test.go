package demodata

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"testing"
	"time"
)

var now = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

// recorder is a dataSet that keeps its times in memory.
type recorder struct {
	times []time.Time
	fault error
}

func (r *recorder) prepare(context.Context) (newest time.Time, err error) {
	if len(r.times) > 0 {
		newest = r.times[len(r.times)-1]
	}
	return newest, nil
}

func (r *recorder) write(_ context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	if r.fault == nil {
		r.times = slices.AppendSeq(r.times, times)
	}
	return r.fault
}

func start(t *testing.T, r *recorder, at time.Time) *Writer {
	t.Helper()
	w := &Writer{[]*feed{{dataSet: r, history: 30 * day, step: time.Hour, live: Pace, part: day}}}
	if err := w.Load(t.Context(), at, io.Discard); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestASecondStartGoesOnFromTheLastPart(t *testing.T) {
	r := &recorder{}
	start(t, r, now)
	loaded := len(r.times)
	if first, last := r.times[0], r.times[loaded-1]; first != now.Add(-30*day+time.Hour) || last != now {
		t.Errorf("the first start wrote from %v to %v", first, last)
	}
	start(t, r, now.Add(2*day))
	if first, last := r.times[loaded], r.times[len(r.times)-1]; first != now.Add(-day+time.Hour) || last != now.Add(2*day) {
		t.Errorf("the second start wrote from %v to %v", first, last)
	}
}

func TestTheNextTurnMakesUpForOneThatFailed(t *testing.T) {
	r := &recorder{}
	w := start(t, r, now)
	r.times, r.fault = nil, errors.New("down")
	if err := w.Advance(t.Context(), now.Add(Pace)); !errors.Is(err, r.fault) {
		t.Fatalf("got %v", err)
	}
	r.fault = nil
	if err := w.Advance(t.Context(), now.Add(2*Pace)); err != nil || !slices.Equal(r.times, []time.Time{now.Add(Pace), now.Add(2 * Pace)}) {
		t.Errorf("wrote %v, with error %v", r.times, err)
	}
}

func TestSoundMetersNeverRunBackwards(t *testing.T) {
	for at := range ticks(now, now.Add(2*year), time.Hour) {
		for i, register := range []func(time.Time) float64{meter, gasMeter, submeter(60, 1)} {
			if register(at.Add(time.Minute)) <= register(at) {
				t.Fatalf("meter %d does at %v", i, at)
			}
		}
	}
}

// The provisioned rule for the fence looks back ten minutes, and its test expects data.
func TestAVanPassesTheDepotEveryTenMinutes(t *testing.T) {
	passed := now
	for at := range ticks(now, now.Add(day), 30*time.Second) {
		for van := range drivingVans {
			if p := vanAt(van, at); math.Hypot(p.east, p.north) < 0.8 {
				passed = at
			}
		}
		if at.Sub(passed) >= 10*time.Minute {
			t.Fatalf("none did from %v to %v", passed, at)
		}
	}
}
