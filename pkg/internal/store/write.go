package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const datapointsSideBySide = 16

// Incoming is one datapoint's part of a write.
type Incoming struct {
	Name string
	// Tags and Unit describe the datapoint if this write creates it.
	Tags map[string]string
	Unit string
	// Readings ascend in whole milliseconds, without repeats, and are finite.
	Readings series.Batch
}

// WriteOptions change what a write does.
type WriteOptions struct {
	Force  bool // skip the write filter
	DryRun bool // only count
	// Skip, if set, is told of each part whose datapoint is refused, and the others are stored.
	Skip func(Incoming, error)
}

// Written counts what became of a write's readings.
type Written struct {
	Stored   int
	Filtered map[string]int // by reason
}

// Write stores readings, and creates their datapoints. Whatever it refuses, it
// refuses before storing anything; after any other failure it is safe to repeat.
func (s *Store) Write(ctx context.Context, caller Caller, incoming []Incoming, options WriteOptions) (Written, error) {
	written := Written{Filtered: map[string]int{}}
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return written, err
	}
	if options.Skip != nil {
		incoming = slices.DeleteFunc(slices.Clone(incoming), func(in Incoming) bool {
			_, _, err := view.claimAll([]Incoming{in})
			if err != nil {
				options.Skip(in, err)
			}
			return err != nil
		})
	}
	datapoints, created, err := view.claimAll(incoming)
	if err == nil {
		err = s.layout.admit(ctx, incoming, created)
	}
	if err != nil {
		return written, err
	}
	if len(created) > 0 && !options.DryRun {
		if err := s.layout.create(ctx, created); err != nil {
			return written, err
		}
	}

	var counting sync.Mutex
	err = fault.Each(ctx, datapointsSideBySide, datapoints, func(ctx context.Context, i int, d *Datapoint) error {
		f, err := s.filter(ctx, d, incoming[i].Readings, options.Force)
		if err != nil {
			return err
		}
		counting.Lock()
		written.Stored += incoming[i].Readings.Len()
		for reason, count := range f.refused {
			written.Filtered[reason] += count
			written.Stored -= count
		}
		counting.Unlock()
		if options.DryRun || f.kept.Len() == 0 {
			return nil
		}
		return s.layout.write(ctx, d, f.kept)
	})
	return written, err
}

// claimAll returns the datapoint of each part of a write, and those that are new.
func (v *View) claimAll(incoming []Incoming) (datapoints, created []*Datapoint, err error) {
	for _, in := range incoming {
		d, err := v.claim(in.Name)
		switch {
		case err != nil:
			return nil, nil, err
		case d == nil:
			d = &Datapoint{Name: in.Name, Unit: loose.String(in.Unit), Tags: map[string]loose.String{}}
			for key, value := range in.Tags {
				d.Tags[key] = loose.String(value)
			}
			if err := d.check(); err != nil {
				return nil, nil, fmt.Errorf("datapoint %.60q: %w", d.Name, err)
			}
			if in.Readings.Len() > 0 {
				created = append(created, d)
			}
		case d.Virtual():
			return nil, nil, d.errVirtual()
		}
		datapoints = append(datapoints, d)
	}
	return datapoints, created, v.catalog.checkRoom(len(created))
}
