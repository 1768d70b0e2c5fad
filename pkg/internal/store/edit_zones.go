package store

import (
	"context"

	"zerorow/pkg/internal/fault"
)

// SaveZones creates or changes zones, and returns them as they now are.
func (s *Store) SaveZones(ctx context.Context, caller Caller, patches []Patch) ([]*Zone, error) {
	e, err := s.edit(ctx, caller, "zones")
	if err != nil {
		return nil, err
	}
	changed := map[string]*Zone{}
	saved, changes, err := plan("zone", patches, func(name string, patch Patch) (*Zone, change, error) {
		if err := checkZonePath(name); err != nil {
			return nil, change{}, err
		}
		if !e.seesZone(name) {
			return nil, change{}, fault.Forbidden.Errorf("you may not use this name")
		}
		old, described := e.catalog.zones[name]
		if !described {
			old = &Zone{}
		}
		zone, cells, err := patched(old, name, patch)
		if err != nil {
			return nil, change{}, err
		}
		if zone.Visibility != old.Visibility && !caller.MayDelete && (described || e.catalog.holdsAnything(name)) {
			return nil, change{}, errNeedsDeleteRole("visibility")
		}
		changed[name] = zone
		return zone, change{key: name, set: cells}, checkVisibility(zone.Visibility)
	})
	if err != nil {
		return nil, err
	}
	after := e.catalog.withZones(changed)
	if err = e.catalog.checkRoom(len(after.zones) - len(e.catalog.zones)); err == nil && !caller.MayDelete {
		err = checkSameAudience(e.catalog, after)
	}
	if err != nil {
		return nil, err
	}
	return saved, e.layout.entries.save(ctx, zonesTable, changes...)
}

// DeleteZone removes a zone's description. Its datapoints stay where they are.
func (s *Store) DeleteZone(ctx context.Context, caller Caller, name string) error {
	e, err := s.edit(ctx, caller, "zones")
	if err != nil {
		return err
	}
	zone := e.catalog.zones[name]
	if zone == nil || !caller.mayRemove(e.catalog, func(v *View) bool { return v.seesZone(name) }) {
		return fault.NotFound.Errorf("no zone %q has been saved", name)
	}
	if zone.Visibility != "" && e.catalog.holdsAnything(name) {
		return fault.Conflict.Errorf("deleting zone %q would show what it holds to everybody: delete that first, or clear the zone's visibility, which takes its label in authorizations", name)
	}
	return e.layout.entries.save(ctx, zonesTable, change{key: name, remove: true})
}
