package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
)

const maxDatapoints = 200_000

func (c *catalog) checkRoom(more int) error {
	if more > 0 && len(c.datapoints)+len(c.zones)+more > maxDatapoints {
		return fault.Invalid.Errorf("a store holds at most %d datapoints and zones: use a second storeKeyspace", maxDatapoints)
	}
	return nil
}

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

// SaveDatapoints creates or changes datapoints, and returns them as they now are.
// If one is refused, none is saved.
func (s *Store) SaveDatapoints(ctx context.Context, caller Caller, patches []Patch) ([]*Datapoint, error) {
	own, err := s.shared("a datapoint's settings")
	if err != nil {
		return nil, err
	}
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return nil, err
	}
	saved, changes, err := plan("datapoint", patches, func(name string, patch Patch) (*Datapoint, change, error) {
		old, err := view.claim(name)
		if err != nil {
			return nil, change{}, err
		}
		d, c, err := patched(old, name, patch)
		if err == nil {
			err = d.check()
		}
		if err == nil && old != nil {
			err = own.checkEdit(ctx, caller, view.catalog, old, d)
		}
		return d, c, err
	})
	if err != nil {
		return nil, err
	}

	after := &View{view.catalog.with(namesOf(changes), saved), caller.Clearance}
	if err := view.catalog.checkRoom(len(after.catalog.datapoints) - len(view.catalog.datapoints)); err != nil {
		return nil, err
	}
	if !caller.MayDelete {
		if err := checkSameAudience(view.catalog, after.catalog); err != nil {
			return nil, err
		}
	}
	for _, d := range saved {
		if _, err := after.Expand(d); err != nil {
			return nil, err
		}
	}
	return saved, own.entries.save(ctx, datapointsTable, changes)
}

// checkEdit refuses the changes that would hide, expose or strand readings.
func (l *shared) checkEdit(ctx context.Context, caller Caller, c *catalog, old, d *Datapoint) error {
	public := &View{catalog: c}
	firstPublicZone := old.Zone == "" && public.seesZone(string(d.Zone))
	switch {
	case len(d.States) < len(old.States) || !slices.Equal(d.States[:len(old.States)], old.States):
		return fault.Conflict.Errorf("states can only grow at the end, since readings hold their positions: begin with %q", old.States)
	case caller.MayDelete:
	case d.Visibility != old.Visibility:
		return errNeedsDeleteRole("visibility")
	case d.Retention != old.Retention:
		return errNeedsDeleteRole("retention")
	case d.Zone != old.Zone && !firstPublicZone:
		return errNeedsDeleteRole("zone")
	}
	if d.daily() == old.daily() && d.Virtual() == old.Virtual() {
		return nil
	}
	hasReadings, err := l.hasDays(ctx, old)
	if err == nil && hasReadings {
		return fault.Conflict.Errorf("it has readings, so it cannot change its bucket or become a formula: delete it first")
	}
	return err
}

// SaveZones creates or changes zones, and returns them as they now are.
func (s *Store) SaveZones(ctx context.Context, caller Caller, patches []Patch) ([]*Zone, error) {
	own, err := s.shared("zones")
	if err != nil {
		return nil, err
	}
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return nil, err
	}
	added := 0
	saved, changes, err := plan("zone", patches, func(name string, patch Patch) (*Zone, change, error) {
		if err := checkZonePath(name); err != nil {
			return nil, change{}, err
		}
		if !view.seesZone(name) {
			return nil, change{}, fault.Forbidden.Errorf("you may not use this name")
		}
		old, described := view.catalog.zones[name]
		if !described {
			old = &Zone{}
			added++
		}
		zone, c, err := patched(old, name, patch)
		if err != nil {
			return nil, c, err
		}
		if zone.Visibility != old.Visibility && !caller.MayDelete && (described || view.catalog.holdsAnything(name)) {
			return nil, c, errNeedsDeleteRole("visibility")
		}
		return zone, c, checkVisibility(zone.Visibility)
	})
	if err == nil {
		err = view.catalog.checkRoom(added)
	}
	if err == nil && !caller.MayDelete {
		after := &catalog{view.catalog.datapoints, map[string]*Zone{}}
		maps.Copy(after.zones, view.catalog.zones)
		for _, zone := range saved {
			after.zones[zone.Name] = zone
		}
		err = checkSameAudience(view.catalog, after)
	}
	if err != nil {
		return nil, err
	}
	return saved, own.entries.save(ctx, zonesTable, changes)
}

// DeleteZone removes a zone's description. Its datapoints stay where they are.
func (s *Store) DeleteZone(ctx context.Context, caller Caller, name string) error {
	own, err := s.shared("zones")
	if err != nil {
		return err
	}
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return err
	}
	zone := view.catalog.zones[name]
	if zone == nil || !caller.mayRemove(view.catalog, func(v *View) bool { return v.seesZone(name) }) {
		return fault.NotFound.Errorf("no zone %q has been saved", name)
	}
	if zone.Visibility != "" && view.catalog.holdsAnything(name) {
		return fault.Conflict.Errorf("deleting zone %q would show what it holds to everybody: delete that first, or clear the zone's visibility, which takes its label in authorizations", name)
	}
	return own.entries.remove(ctx, zonesTable, name)
}

// holdsAnything reports whether a datapoint or another zone lies in zone.
func (c *catalog) holdsAnything(zone string) bool {
	return slices.ContainsFunc(c.datapoints, func(d *Datapoint) bool { return inZone(string(d.Zone), zone) }) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(c.zones)), func(name string) bool { return name != zone && inZone(name, zone) })
}
