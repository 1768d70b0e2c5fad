package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// Rename gives a datapoint another name, and has the formulas that name it follow. Its
// storage key stays, so no reading moves. After a failure it is safe to repeat.
func (s *Store) Rename(ctx context.Context, caller Caller, from, to string) (*Datapoint, error) {
	e, err := s.edit(ctx, caller, "a second name")
	if err != nil {
		return nil, err
	}
	old, err := e.Find(from)
	if err != nil {
		return nil, err
	}
	errTaken := fault.Conflict.Errorf("there is a datapoint %q already", to)
	if taken, err := e.claim(to); err != nil {
		return nil, err
	} else if taken != nil {
		return nil, errTaken
	}

	renamed, formulas := *old, e.catalog.formulasNaming(from)
	renamed.Name, renamed.renamed = to, true
	followers := make([]*Datapoint, len(formulas))
	for i, formula := range formulas {
		followers[i] = formula.following(from, to)
	}
	if err := e.checkOutcome(append(slices.Clone(followers), &renamed)); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	if free, err := e.layout.reserve(ctx, old, to); !free {
		return nil, cmp.Or(err, errTaken)
	}
	return &renamed, e.layout.saveName(ctx, &renamed, followers)
}

// reserve announces a rename, and then looks whether its name is still free. Whoever
// creates that name looks after doing so too, so at least one of them sees the other.
func (l *shared) reserve(ctx context.Context, d *Datapoint, name string) (free bool, err error) {
	err = l.entries.save(ctx, datapointsTable, change{key: d.key, set: map[string]string{reservesCell: cellOf(name)}, stamp: reservedAtCell})
	if err != nil {
		return false, err
	}
	c, err := l.catalog(ctx)
	if err != nil || c.datapoint(name) == nil && !c.reserved(name, d.key) {
		return err == nil, err
	}
	return false, l.entries.save(ctx, datapointsTable, change{key: d.key, set: map[string]string{reservesCell: ""}})
}

// saveName saves a datapoint's name and the inputs of formulas. The name goes last,
// in one batch with as many formulas as fit, so a rename that is cut off can be sent again.
func (l *shared) saveName(ctx context.Context, d *Datapoint, formulas []*Datapoint) error {
	var changes []change
	for _, formula := range formulas {
		changes = append(changes, change{key: formula.key, set: map[string]string{"inputs": cellOf(formula.Inputs)}})
	}
	changes = append(changes, change{key: d.key, set: map[string]string{renamedCell: cellOf(d.Name), reservesCell: ""}})
	last := max(0, len(changes)-partitionsPerBatch)
	if err := l.entries.save(ctx, datapointsTable, changes[:last]...); err != nil {
		return err
	}
	return l.entries.save(ctx, datapointsTable, changes[last:]...)
}

// awaitRenames returns the layout's catalog, once no rename is under way to the name of any of items.
func awaitRenames[T any](ctx context.Context, l layout, items []T, nameOf func(T) string) (*catalog, error) {
	const pause, patience = 20 * time.Millisecond, 3 * time.Second
	for began := time.Now(); ; time.Sleep(pause) {
		c, err := l.catalog(report.Without(ctx))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(items, func(item T) bool { return c.reserved(nameOf(item), "") })
		if i < 0 {
			return c, nil
		}
		if time.Since(began) > patience {
			return nil, fault.Busy.Errorf("a datapoint is being renamed to %q: send this again", nameOf(items[i]))
		}
	}
}

// afterSaving returns the catalog once the names of datapoints are decided, and drops what a racing rename has displaced.
func (l *shared) afterSaving(ctx context.Context, datapoints []*Datapoint) (*catalog, error) {
	c, err := awaitRenames(ctx, l, datapoints, nameOf)
	if err != nil {
		return nil, err
	}
	for _, d := range c.displaced {
		// Below a quorum, its writers may have missed the rename.
		days, err := l.readDaysAt(ctx, newest, d, series.Always, 1)
		if err == nil && len(days) == 0 {
			err = l.drop(ctx, d)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// following returns a copy of a formula that names to wherever it named from.
func (d *Datapoint) following(from, to string) *Datapoint {
	follower := *d
	follower.Inputs = make(map[string]Input, len(d.Inputs))
	for name, input := range d.Inputs {
		if input.Selector != nil {
			selector := *input.Selector
			selector.Datapoints = slices.Clone(selector.Datapoints)
			for i, text := range selector.Datapoints {
				if slices.Equal(parsePattern(text), pattern{from}) {
					selector.Datapoints[i] = exactly(to)
				}
			}
			input.Selector = &selector
		} else if input.Name == from {
			input.Name = to
		}
		follower.Inputs[name] = input
	}
	return &follower
}
