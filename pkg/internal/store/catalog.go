package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
)

const maxDatapoints = 200_000

// catalog is a store's datapoints and zones at one moment. It is never changed.
type catalog struct {
	datapoints []*Datapoint // one for each name, sorted by it
	byKey      []*Datapoint // all that there have been, sorted by storage key
	// reserving are those that a rename is under way for. Displaced are those that were
	// created just as a rename took their name; they are empty, and about to be dropped.
	reserving, displaced []*Datapoint
	zones                map[string]*Zone
}

func nameOf(d *Datapoint) string { return d.Name }
func keyOf(d *Datapoint) string  { return d.key }

func byName(a, b *Datapoint) int { return strings.Compare(a.Name, b.Name) }

// search finds id in a list that is sorted by idOf.
func search(list []*Datapoint, idOf func(*Datapoint) string, id string) (int, bool) {
	return slices.BinarySearchFunc(list, id, func(d *Datapoint, id string) int { return strings.Compare(idOf(d), id) })
}

// datapoint returns the one of this name, whoever may see it, or nil.
func (c *catalog) datapoint(name string) *Datapoint {
	if i, found := search(c.datapoints, nameOf, name); found {
		return c.datapoints[i]
	}
	return nil
}

// entry returns the datapoint of this storage key, even if it was dropped, or nil.
func (c *catalog) entry(key string) *Datapoint {
	if i, found := search(c.byKey, keyOf, key); found {
		return c.byKey[i]
	}
	return nil
}

// nextKey returns the storage key for a new datapoint. It depends on the catalog
// alone, so two servers that create a name at once write to the same datapoint.
func (c *catalog) nextKey(name string) string {
	key := name
	for n := 2; c.entry(key) != nil; n++ {
		key = fmt.Sprintf("%s#%d", name, n)
	}
	return key
}

// reserved reports whether a rename to this name is under way, for another datapoint than that of key.
func (c *catalog) reserved(name, key string) bool {
	return slices.ContainsFunc(c.reserving, func(d *Datapoint) bool {
		return d.reserves == name && d.key != key && d.reservation.openAt(time.Now())
	})
}

func (c *catalog) checkRoom(more int) error {
	if more > 0 && len(c.datapoints)+len(c.zones)+more > maxDatapoints {
		return fault.Invalid.Errorf("a store holds at most %d datapoints and zones: use a second storeKeyspace", maxDatapoints)
	}
	return nil
}

func keyed(datapoints []*Datapoint) map[string]*Datapoint {
	byKey := make(map[string]*Datapoint, len(datapoints))
	for _, d := range datapoints {
		byKey[d.key] = d
	}
	return byKey
}

// with returns a catalog that has these datapoints for their keys. Nil removes one.
func (c *catalog) with(changed map[string]*Datapoint) *catalog {
	if len(changed) == 0 {
		return c
	}
	unchanged := func(list []*Datapoint) []*Datapoint {
		return slices.DeleteFunc(slices.Clone(list), func(d *Datapoint) bool {
			_, replaced := changed[d.key]
			return replaced
		})
	}
	next := &catalog{zones: c.zones, byKey: spliced(c.byKey, keyOf, changed), reserving: unchanged(c.reserving)}
	holders, claimants := map[string]*Datapoint{}, unchanged(c.displaced) // of the names that change hands
	for key, d := range changed {
		if old := c.entry(key); old != nil && c.datapoint(old.Name) == old {
			holders[old.Name] = nil
		}
		if d == nil || d.dropped {
			continue
		}
		if claimants = append(claimants, d); d.reserves != "" {
			next.reserving = append(next.reserving, d)
		}
	}
	for _, d := range claimants {
		other, known := holders[d.Name]
		if !known {
			other = c.datapoint(d.Name)
		}
		if other != nil {
			if other.outranks(d) {
				d, other = other, d
			}
			next.displaced = append(next.displaced, other)
		}
		holders[d.Name] = d
	}
	next.datapoints = spliced(c.datapoints, nameOf, holders)
	return next
}

// outranks decides which of two datapoints holds their name. A rename has made sure that it came first.
func (d *Datapoint) outranks(other *Datapoint) bool {
	if d.renamed != other.renamed {
		return d.renamed
	}
	return d.key < other.key
}

// spliced returns a sorted list with some places filled anew, or emptied by nil. It
// copies the rest without looking at it, so one change among 100,000 is quick.
func spliced(list []*Datapoint, idOf func(*Datapoint) string, places map[string]*Datapoint) []*Datapoint {
	result := make([]*Datapoint, 0, len(list)+len(places))
	for _, id := range slices.Sorted(maps.Keys(places)) {
		i, found := search(list, idOf, id)
		if result, list = append(result, list[:i]...), list[i:]; found {
			list = list[1:]
		}
		if d := places[id]; d != nil {
			result = append(result, d)
		}
	}
	return append(result, list...)
}

// withZones returns a catalog that has these zones for their names. Nil removes one.
func (c *catalog) withZones(changed map[string]*Zone) *catalog {
	if len(changed) == 0 {
		return c
	}
	next := *c
	next.zones = make(map[string]*Zone, len(c.zones)+len(changed))
	maps.Copy(next.zones, c.zones)
	maps.Copy(next.zones, changed)
	maps.DeleteFunc(next.zones, func(_ string, zone *Zone) bool { return zone == nil })
	return &next
}

// holdsAnything reports whether a datapoint or another zone lies in zone.
func (c *catalog) holdsAnything(zone string) bool {
	return slices.ContainsFunc(c.datapoints, func(d *Datapoint) bool { return inZone(string(d.Zone), zone) }) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(c.zones)), func(name string) bool { return name != zone && inZone(name, zone) })
}

// formulasNaming returns the formulas that name a datapoint in full.
func (c *catalog) formulasNaming(name string) (formulas []*Datapoint) {
	for _, d := range c.datapoints {
		for _, input := range d.Inputs {
			if slices.Contains(input.names(), name) {
				formulas = append(formulas, d)
				break
			}
		}
	}
	return formulas
}
