package store

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/visibility"
)

// catalog is a store's datapoints and zones at one moment. It is never changed.
type catalog struct {
	datapoints []*Datapoint // sorted by name
	zones      map[string]*Zone
}

func byName(a, b *Datapoint) int { return strings.Compare(a.Name, b.Name) }

func (c *catalog) search(name string) (int, bool) {
	return slices.BinarySearchFunc(c.datapoints, name, func(d *Datapoint, name string) int {
		return strings.Compare(d.Name, name)
	})
}

// datapoint returns the one of this name, whoever may see it, or nil.
func (c *catalog) datapoint(name string) *Datapoint {
	if i, found := c.search(name); found {
		return c.datapoints[i]
	}
	return nil
}

// with returns a catalog in which the datapoints of these names are replaced by
// current, or gone if current lacks them.
func (c *catalog) with(names []string, current []*Datapoint) *catalog {
	datapoints := slices.Clone(c.datapoints)
	for _, name := range names {
		if i, found := c.search(name); found {
			datapoints[i] = nil
		}
	}
	datapoints = append(slices.DeleteFunc(datapoints, func(d *Datapoint) bool { return d == nil }), current...)
	slices.SortFunc(datapoints, byName)
	return &catalog{datapoints, c.zones}
}

// View is a catalog as one caller may see it. It is the only way to a
// Datapoint, and so the one place that decides who sees what.
type View struct {
	catalog   *catalog
	clearance visibility.Clearance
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
		for d := range v.All() {
			named := s.Datapoints == nil || slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(d.Name) })
			if named && s.admits(d) {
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
	if d := v.Lookup(name); d != nil {
		return d.States
	}
	return nil
}
