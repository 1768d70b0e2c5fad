package ingest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// A body of tiny cells holds far more readings than its size suggests, so they have limits of their own.
const (
	maxReadings = 6_000_000
	maxSeries   = 100_000
	maxName     = 1024 // bytes, as in the store
)

// intake gathers the readings of one body, whatever its format.
type intake struct {
	*params
	now    int64
	report Report
	byName map[string]*Series
	count  int
}

// series returns the series of a name, without the prefix, and starts it if it is new.
func (in *intake) series(name string) (*Series, error) {
	s := in.byName[name]
	if s == nil {
		if len(in.byName) == maxSeries {
			return nil, fault.TooLarge.Errorf("the body has over %d datapoints; send it in parts", maxSeries)
		}
		s = &Series{Name: strings.Clone(name)} // or it would keep its whole column in memory
		in.byName[s.Name] = s
	}
	return s, nil
}

// add takes one reading. NaN stands for an empty cell.
func (in *intake) add(s *Series, t int64, value float64) error {
	if math.IsNaN(value) {
		in.report.Empty++
		return nil
	}
	if in.count++; in.count > maxReadings {
		return fault.TooLarge.Errorf("the body has over %d readings; send it in parts", maxReadings)
	}
	s.Readings.Append(t, value)
	return nil
}

func (in *intake) finish() (*Body, error) {
	names := slices.Sorted(maps.Keys(in.byName))
	if in.datapoint != "" && len(names) > 1 {
		return nil, fault.Invalid.Errorf("datapoint names a body's only series, but this one has %d, such as %.60q and %.60q; "+
			"use prefix instead, or choose one CSV column with value", len(names), names[0], names[1])
	}
	body := &Body{Force: in.force, DryRun: in.dryRun, Report: in.report}
	for _, name := range names {
		s := in.byName[name]
		if count := s.Readings.Len(); count > 0 {
			s.Name, s.Readings = in.prefix+cmp.Or(in.datapoint, name), ascending(s.Readings)
			body.Replaced += count - s.Readings.Len()
			body.Series = append(body.Series, *s)
		}
	}
	return body, nil
}

// ascending sorts readings by time, and keeps the last of those that share one.
func ascending(b series.Batch) series.Batch {
	if !slices.IsSorted(b.Times) {
		order := make([]int32, b.Len())
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortFunc(order, func(i, j int32) int { return cmp.Or(cmp.Compare(b.Times[i], b.Times[j]), int(i-j)) })
		sorted := series.Batch{Times: make([]int64, b.Len()), Values: make([]float64, b.Len())}
		for to, from := range order {
			sorted.Times[to], sorted.Values[to] = b.Times[from], b.Values[from]
		}
		b = sorted
	}
	kept := b.Slice(0, 0)
	for i, t := range b.Times {
		if i+1 == b.Len() || b.Times[i+1] != t {
			kept.Append(t, b.Values[i])
		}
	}
	return kept
}
