package store

import (
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const (
	datapointsSideBySide = 16
	// A write creates a datapoint again if it is deleted or renamed at that very moment.
	maxCreations = 5
)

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

// part is one datapoint's readings in a write. They ascend without repeats.
type part struct {
	datapoint *Datapoint
	readings  series.Batch
}

// Write stores readings, and creates their datapoints. Whatever it refuses, it
// refuses before storing any reading; after any other failure it is safe to repeat.
func (s *Store) Write(ctx context.Context, caller Caller, incoming []Incoming, options WriteOptions) (Written, error) {
	written := Written{Filtered: map[string]int{}}
	parts, err := s.prepare(ctx, caller, incoming, options)
	if err != nil {
		return written, err
	}
	filterings, err := s.filter(ctx, parts, options.Force)
	if err != nil {
		return written, err
	}
	for i, f := range filterings {
		written.Stored += parts[i].readings.Len()
		for reason, count := range f.refused {
			written.Filtered[reason] += count
			written.Stored -= count
		}
		parts[i].readings = f.kept
	}
	if parts = slices.DeleteFunc(parts, func(p part) bool { return p.readings.Len() == 0 }); options.DryRun || len(parts) == 0 {
		return written, nil
	}
	return written, s.layout.write(ctx, parts)
}

// prepare finds or creates each part's datapoint. After creating any it looks again, for what a racing PUT has saved.
func (s *Store) prepare(ctx context.Context, caller Caller, incoming []Incoming, options WriteOptions) ([]part, error) {
	catalog, err := awaitRenames(ctx, s.layout, incoming, func(in Incoming) string { return in.Name })
	if err != nil {
		return nil, err
	}
	view := &View{catalog, caller.Clearance, s.templates}
	for range maxCreations {
		var parts []part
		var created []*Datapoint
		accepted := make([]Incoming, 0, len(incoming))
		for _, in := range incoming {
			d, err := view.claimForWrite(in, len(created))
			switch {
			case err != nil && options.Skip == nil:
				return nil, err
			case err != nil:
				options.Skip(in, err)
			case in.Readings.Len() > 0:
				if accepted, parts = append(accepted, in), append(parts, part{d, in.Readings}); !d.exists() {
					created = append(created, d)
				}
			}
		}
		if err := s.layout.admit(ctx, parts, created); err != nil || len(created) == 0 || options.DryRun {
			return parts, err
		}
		if view.catalog, err = s.layout.create(ctx, view.catalog, created); err != nil {
			return nil, err
		}
		incoming = accepted
	}
	return nil, fault.Busy.Errorf("other requests keep deleting or renaming the datapoints of this write: send it again")
}

// claimForWrite returns the datapoint that in is for. That may be one to create, after as many others as created.
func (v *View) claimForWrite(in Incoming, created int) (*Datapoint, error) {
	d, err := v.claim(in.Name)
	switch {
	case err != nil:
		return nil, err
	case d != nil && d.Virtual():
		return nil, d.errVirtual()
	case d != nil:
		return d, nil
	}
	if d, err = v.templates.describe(in); err != nil {
		return nil, fmt.Errorf("datapoint %.60q: %w", in.Name, err)
	}
	if len(v.templates) > 0 && !v.sees(d) {
		return nil, fault.Forbidden.Errorf("newDatapoints would hide %.60q from you, so you could not write to it", in.Name)
	}
	if in.Readings.Len() == 0 {
		return d, nil
	}
	return d, v.catalog.checkRoom(created + 1)
}
