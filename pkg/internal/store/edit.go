package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// A request spends this long on giving rows a longer retention. Their settling does the rest.
const extendInRequestFor = 20 * time.Second

func errNeedsDeleteRole(field string) error {
	return fault.Forbidden.Errorf("changing %s takes the data source's deleteRole", field)
}

// plan checks every patch with apply, and returns what to store once all have passed.
func plan[T any](kind string, patches []Patch, apply func(name string, patch Patch) (*T, change, error)) ([]*T, []change, error) {
	entries, changes := make([]*T, len(patches)), make([]change, len(patches))
	seen := make(map[string]bool, len(patches))
	for i, patch := range patches {
		name, err := patch.name()
		if err != nil {
			return nil, nil, fmt.Errorf("%s %d: %w", kind, i+1, err)
		}
		if seen[name] {
			return nil, nil, fault.Invalid.Errorf("%s %.60q is in the list twice", kind, name)
		}
		seen[name] = true
		if entries[i], changes[i], err = apply(name, patch); err != nil {
			return nil, nil, fmt.Errorf("%s %.60q: %w", kind, name, err)
		}
	}
	return entries, changes, nil
}

// edit is one request to change the catalog.
type edit struct {
	*View
	layout *shared
	caller Caller
}

func (s *Store) edit(ctx context.Context, caller Caller, feature string) (edit, error) {
	own, err := s.shared(feature)
	if err != nil {
		return edit{}, err
	}
	view, err := s.View(ctx, caller.Clearance)
	return edit{view, own, caller}, err
}

// SaveDatapoints creates or changes datapoints, and returns them as they now are.
// If one is refused, none is saved.
func (s *Store) SaveDatapoints(ctx context.Context, caller Caller, patches []Patch) ([]*Datapoint, error) {
	e, err := s.edit(ctx, caller, "a datapoint's settings")
	if err != nil {
		return nil, err
	}
	saved, changes, err := e.planDatapoints(ctx, patches)
	if err != nil {
		return nil, err
	}
	return saved, e.saveDatapoints(ctx, saved, changes)
}

func (e edit) planDatapoints(ctx context.Context, patches []Patch) ([]*Datapoint, []change, error) {
	saved, changes, err := plan("datapoint", patches, func(name string, patch Patch) (*Datapoint, change, error) {
		old, err := e.claim(name)
		if err != nil {
			return nil, change{}, err
		}
		d, cells, err := patched(old, name, patch)
		if err == nil {
			err = d.check()
		}
		if err == nil && !e.caller.Force && (old == nil || d.Retention != old.Retention) {
			err = checkRetention(d.Retention)
		}
		if err != nil {
			return nil, change{}, err
		}
		if old == nil {
			c := e.catalog.creation(name)
			maps.Copy(c.set, cells)
			d.key = c.key
			return d, c, nil
		}
		c := change{key: old.key, set: cells}
		if d.stored = old.stored; d.keepsLongerThan(old) {
			c.stamp = lengthenedCell
		}
		return d, c, e.checkEdit(ctx, old, d)
	})
	if err != nil {
		return nil, nil, err
	}
	return saved, changes, e.checkOutcome(saved)
}

// checkEdit refuses the changes that would hide, expose or strand readings.
func (e edit) checkEdit(ctx context.Context, old, d *Datapoint) error {
	public := &View{catalog: e.catalog}
	firstPublicZone := old.Zone == "" && public.seesZone(string(d.Zone))
	switch {
	case len(d.States) < len(old.States) || !slices.Equal(d.States[:len(old.States)], old.States):
		return fault.Conflict.Errorf("states can only grow at the end, since readings hold their positions: begin with %q", old.States)
	case e.caller.MayDelete:
	case d.Visibility != old.Visibility:
		return errNeedsDeleteRole("visibility")
	case d.Retention != old.Retention:
		return errNeedsDeleteRole("retention")
	case d.Zone != old.Zone && !firstPublicZone:
		return errNeedsDeleteRole("zone")
	}
	if d.daily() == old.daily() && (old.Virtual() || !d.Virtual()) {
		return nil
	}
	days, err := e.layout.readDaysAt(ctx, newest, old, series.Always, 1)
	if len(days) > 0 {
		return fault.Conflict.Errorf("it has readings, so it cannot change its bucket or become a formula: delete it first")
	}
	return err
}

// checkOutcome refuses what is wrong only with all the changed datapoints in place.
func (e edit) checkOutcome(changed []*Datapoint) error {
	after := &View{catalog: e.catalog.with(keyed(changed)), clearance: e.clearance}
	if err := e.catalog.checkRoom(len(after.catalog.datapoints) - len(e.catalog.datapoints)); err != nil {
		return err
	}
	if !e.caller.MayDelete {
		if err := checkSameAudience(e.catalog, after.catalog); err != nil {
			return err
		}
	}
	for _, d := range changed {
		// A rename also changes formulas that the caller does not see, and errors must not name those.
		if old := e.catalog.entry(d.key); old == nil || e.sees(old) {
			if _, err := after.Expand(d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e edit) saveDatapoints(ctx context.Context, saved []*Datapoint, changes []change) error {
	l := e.layout
	var lengthened []*Datapoint
	for i, c := range changes {
		if c.stamp == lengthenedCell {
			lengthened = append(lengthened, saved[i])
		}
	}
	if err := l.keyspace.Ensure(ctx); err != nil {
		return err
	}
	err := fault.Each(ctx, datapointsSideBySide, lengthened, func(ctx context.Context, _ int, d *Datapoint) error {
		return l.coverExpired(ctx, e.catalog.entry(d.key))
	})
	if err != nil {
		return cassandra.Explain(err)
	}
	if err := l.entries.save(ctx, datapointsTable, changes...); err != nil {
		return err
	}
	after, err := l.afterSaving(ctx, saved)
	if err != nil {
		return err
	}
	for _, d := range saved {
		if holder := after.datapoint(d.Name); e.catalog.entry(d.key) == nil && holder != nil && holder.key != d.key && holder.renamed {
			return fault.Conflict.Errorf("another datapoint was renamed to %q meanwhile: send this again to change that one", d.Name)
		}
	}

	// The oldest rows may be about to expire, so this does not wait for their settling.
	ctx, cancel := context.WithTimeout(ctx, extendInRequestFor)
	defer cancel()
	_ = fault.Each(ctx, writesSideBySide, lengthened, func(ctx context.Context, _ int, d *Datapoint) error { return l.extendLives(ctx, d) })
	return nil
}

// DeleteDatapoint removes a datapoint with all its readings, unless a formula names it.
func (s *Store) DeleteDatapoint(ctx context.Context, caller Caller, name string) error {
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return err
	}
	mayRemove := func(d *Datapoint) bool {
		return caller.mayRemove(view.catalog, func(v *View) bool { return v.sees(d) })
	}
	d := view.catalog.datapoint(name)
	if d == nil || !mayRemove(d) {
		return errNoDatapoint(name)
	}
	formulas := view.catalog.formulasNaming(name)
	if len(formulas) == 0 {
		return s.layout.drop(ctx, d)
	}
	const maxNamed = 20
	var names []string
	for _, formula := range formulas {
		if len(names) < maxNamed && mayRemove(formula) {
			names = append(names, fmt.Sprintf("%q", formula.Name))
		}
	}
	if others := len(formulas) - len(names); others > 0 {
		names = append(names, fmt.Sprintf("%d not shown here", others))
	}
	return fault.Conflict.Errorf("datapoint %q is an input of formulas, which must be changed or deleted first: %s", name, strings.Join(names, ", "))
}
