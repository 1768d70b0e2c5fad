package store

import (
	"iter"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/visibility"
)

// View is a catalog as one caller may see it. It is the only way to a
// Datapoint, and so the one place that decides who sees what.
type View struct {
	catalog   *catalog
	clearance visibility.Clearance
	templates Templates
}

func (v *View) seesZone(path string) bool {
	return v.catalog.zoneLabels(path, v.clearance.Allows)
}

func (v *View) sees(d *Datapoint) bool { return v.catalog.labels(d, v.clearance.Allows) }

// All yields the datapoints, sorted by name.
func (v *View) All() iter.Seq[*Datapoint] {
	return func(yield func(*Datapoint) bool) {
		for _, d := range v.catalog.datapoints {
			if v.sees(d) && !yield(d) {
				return
			}
		}
	}
}

// Lookup returns the datapoint of this exact name, or nil.
func (v *View) Lookup(name string) *Datapoint {
	if d := v.catalog.datapoint(name); d != nil && v.sees(d) {
		return d
	}
	return nil
}

// Find is Lookup with an error for an unknown name.
func (v *View) Find(name string) (*Datapoint, error) {
	if d := v.Lookup(name); d != nil {
		return d, nil
	}
	return nil, errNoDatapoint(name)
}

func errNoDatapoint(name string) error {
	return fault.NotFound.Errorf("there is no datapoint %q", name)
}

// claim returns the datapoint that a change to name would touch, or nil for a new one.
func (v *View) claim(name string) (*Datapoint, error) {
	d := v.catalog.datapoint(name)
	if d != nil && !v.sees(d) {
		return nil, fault.Forbidden.Errorf("you may not use the name %q", name)
	}
	return d, checkName(name)
}

// Select returns what s chooses, sorted by name, and its exact names that are unknown.
func (v *View) Select(s *Selector) (chosen []*Datapoint, unknown []string) {
	if !s.Given() {
		return nil, nil
	}
	var patterns []pattern
	for _, text := range s.Datapoints {
		if p := parsePattern(text); len(p) > 1 {
			patterns = append(patterns, p)
		} else if d := v.Lookup(p[0]); d == nil {
			unknown = append(unknown, p[0])
		} else if s.admits(d) {
			chosen = append(chosen, d)
		}
	}
	if s.Datapoints == nil || len(patterns) > 0 {
		for _, d := range v.catalog.datapoints {
			named := s.Datapoints == nil || slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(d.Name) })
			if named && s.admits(d) && v.sees(d) {
				chosen = append(chosen, d)
			}
		}
	}
	slices.SortFunc(chosen, byName)
	return slices.Compact(chosen), unknown
}

// Zone returns the description of a zone, or nil if it has none or is hidden.
func (v *View) Zone(path string) *Zone {
	if !v.seesZone(path) {
		return nil
	}
	return v.catalog.zones[path]
}

// Zones returns those that are described or hold a datapoint, and those above
// them, sorted by name.
func (v *View) Zones() []*Zone {
	paths := map[string]bool{}
	add := func(path string) {
		for name := range Lineage(path) {
			paths[name] = true
		}
	}
	for name := range v.catalog.zones {
		if v.seesZone(name) {
			add(name)
		}
	}
	for d := range v.All() {
		add(string(d.Zone))
	}
	zones := make([]*Zone, 0, len(paths))
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		zone := v.catalog.zones[name]
		if zone == nil {
			zone = &Zone{Name: name}
		}
		zones = append(zones, zone)
	}
	return zones
}

// StatesOf returns the texts that a write to this name may send in place of 0, 1, 2 and so on.
func (v *View) StatesOf(name string) []string {
	d, err := v.claim(name)
	if d == nil && err == nil && len(v.templates) > 0 {
		d, err = v.templates.describe(Incoming{Name: name})
	}
	if d == nil || err != nil {
		return nil
	}
	return d.States
}
