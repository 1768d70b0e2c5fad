// Package eval turns a query and its sources into a result. It knows neither
// Cassandra nor Grafana.
//
// A series query flows as a stream of Lines, one series at a time:
//
//	inputs -> readings.go or windows.go -> steps -> limits.go -> Result
//
// Only a step that joins series, and the result, hold more than a few at once.
package eval

import (
	"cmp"
	"context"
	"time"

	"zerorow/pkg/internal/series"
)

// Input is a source of series, with what is known about them.
type Input struct {
	series.Source

	// Name is set if the source has exactly one series, such as a datapoint's.
	Name, Unit string
	Zone, Type string
	Counter    series.Counter
	// Watchdog is how long a series may be silent: 0 if nobody has said, or series.Forever.
	Watchdog time.Duration
	// Missing stands for a datapoint that was named, and does not exist or cannot be read.
	Missing bool

	// Texts, if set, returns the text of each code. It may grow while the source is read.
	Texts func() []string
	// OnlyText says that the codes themselves mean nothing.
	OnlyText bool

	// Newest, if set, is a quicker Last for a range that reaches the present. It may return readings outside r.
	Newest func(ctx context.Context, r series.Range) ([]series.Latest, error)
	// Ranged says that a latest value is sought in the panel's range alone.
	Ranged bool
	// Forgets says that a series may have had readings even though none is found.
	Forgets bool
	// Chosen says that the source holds just the readings that the user asked for, so all are drawn.
	Chosen bool
	// InWindows, if set, gives the source of one aggregate, for readings that depend on the windows.
	InWindows func(ctx context.Context, a series.Aggregate, grid series.Grid, gates Gates) (series.Source, error)

	formula *formulaSource
}

// Gates gives each series the times at which while passes.
type Gates func(series.Labels) *series.Gate

// Catalog finds what a query names beside its inputs.
type Catalog interface {
	// Datapoint returns the input of this name, which may be Missing.
	Datapoint(ctx context.Context, name string) (*Input, error)
	// ZoneAttribute returns the attribute of the nearest zone, from path upwards, that has it.
	ZoneAttribute(path, name string) (text string, found bool)
}

// MissingInput returns an input without readings, for a datapoint's name.
func MissingInput(name string) *Input {
	var empty series.Memory
	empty.Add(series.Labels{series.DatapointLabel: name}, nil)
	return &Input{Source: &empty, Name: name, Missing: true}
}

// hold says how long the input's readings hold, given the query's maxHold or 0.
func (in *Input) hold(maxHold time.Duration, now int64) series.Hold {
	return series.Hold{Max: cmp.Or(maxHold, in.Watchdog, series.Forever), Now: now}
}

func (in *Input) nameOf(labels series.Labels) string { return cmp.Or(in.Name, series.Name(labels)) }

func (in *Input) texts() []string {
	if in.Texts == nil {
		return nil
	}
	return append([]string{}, in.Texts()...)
}

func (in *Input) line(labels series.Labels, points series.Batch) Line {
	return Line{Labels: labels, Name: in.nameOf(labels), Unit: in.Unit, Points: points, zone: in.Zone, kind: in.Type, missing: in.Missing}
}

// A clock may run this far ahead, and its reading still count as the latest.
const clockTolerance = 5 * time.Minute

// newest returns the newest reading of each series that does not lie in the future, by series.Key.
func (in *Input) newest(ctx context.Context, r series.Range, now int64) (map[string]series.Latest, error) {
	present := series.Shift(now, clockTolerance)
	r.To = min(r.To, present+1)
	if in.Newest == nil {
		return byKey(in.Last(ctx, r))
	}
	found, err := byKey(in.Newest(ctx, r))
	var earlier map[string]series.Latest
	for key, latest := range found {
		if latest.Time <= present || err != nil {
			continue
		}
		if earlier == nil {
			earlier, err = byKey(in.Last(ctx, r))
		}
		if found[key] = earlier[key]; found[key].Labels == nil {
			delete(found, key)
		}
	}
	return found, err
}

// before returns each series' last reading before t, by series.Key.
func (in *Input) before(ctx context.Context, t int64) (map[string]series.Latest, error) {
	return byKey(in.Last(ctx, series.Range{From: series.MinTime, To: t}))
}

func byKey(found []series.Latest, err error) (map[string]series.Latest, error) {
	keyed := make(map[string]series.Latest, len(found))
	for _, latest := range found {
		keyed[series.Key(latest.Labels)] = latest
	}
	return keyed, err
}

// feed opens each of the input's series once, and hands it its last reading before
// r and then r. A series with neither is opened if the source knows of it.
func (in *Input) feed(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	before, err := in.before(ctx, r.From)
	if err != nil {
		return err
	}
	opened := map[string]bool{}
	start := func(labels series.Labels) (series.Reader, error) {
		key := series.Key(labels)
		opened[key] = true
		reader, err := open(labels)
		if latest, found := before[key]; found && err == nil {
			err = reader.Add(batchOf(latest.Point))
		}
		return reader, err
	}
	if err := in.Read(ctx, r, start); err != nil {
		return err
	}
	known, err := in.Known(ctx)
	if err != nil {
		return err
	}
	rest := append([]series.Labels{}, known...)
	for _, latest := range sortedValues(before) {
		rest = append(rest, latest.Labels)
	}
	for _, labels := range rest {
		if !opened[series.Key(labels)] {
			if _, err := start(labels); err != nil {
				return err
			}
		}
	}
	return nil
}

func batchOf(p series.Point) series.Batch {
	return series.Batch{Times: []int64{p.Time}, Values: []float64{p.Value}}
}
