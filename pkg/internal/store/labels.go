package store

import (
	"maps"
	"slices"
	"strings"
)

// zoneLabels calls visit with the visibility of a zone and of those above it, and reports whether all passed.
func (c *catalog) zoneLabels(path string, visit func(label string) bool) bool {
	for name := range Lineage(path) {
		if zone := c.zones[name]; zone != nil && !visit(string(zone.Visibility)) {
			return false
		}
	}
	return true
}

func (c *catalog) ownLabels(d *Datapoint, visit func(label string) bool) bool {
	return visit(string(d.Visibility)) && c.zoneLabels(string(d.Zone), visit)
}

// labels calls visit with each visibility that guards d, and reports whether all passed. A formula's
// definition shows the datapoints and zones that it names, so their labels guard it too, at any depth.
func (c *catalog) labels(d *Datapoint, visit func(label string) bool) bool {
	if !d.Virtual() {
		return c.ownLabels(d, visit)
	}
	seen := map[*Datapoint]bool{d: true}
	for queue := []*Datapoint{d}; len(queue) > 0; queue = queue[1:] {
		if !c.ownLabels(queue[0], visit) {
			return false
		}
		for _, input := range queue[0].Inputs {
			for _, zone := range input.zones() {
				if !c.zoneLabels(strings.Trim(zone, "/"), visit) {
					return false
				}
			}
			for _, name := range input.names() {
				if named := c.datapoint(name); named != nil && !seen[named] {
					seen[named], queue = true, append(queue, named)
				}
			}
		}
	}
	return true
}

func (c *catalog) labelSet(d *Datapoint) map[string]bool {
	set := map[string]bool{}
	c.labels(d, func(label string) bool {
		set[label] = true
		return true
	})
	delete(set, "")
	return set
}

// checkSameAudience refuses a change that hides or shows an existing formula by way of what it names.
func checkSameAudience(before, after *catalog) error {
	for _, formula := range slices.Concat(before.datapoints, after.datapoints) {
		if !formula.Virtual() {
			continue
		}
		if old := before.entry(formula.key); old != nil && !maps.Equal(before.labelSet(old), after.labelSet(after.entry(formula.key))) {
			return errNeedsDeleteRole("who may see a formula, by way of its inputs,")
		}
	}
	return nil
}
