package selection

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/track"
)

// grouping finds the groups of items that share their values for some names.
type grouping struct {
	by     []string
	groups map[string]*group
	key    []byte
}

type group struct{ labels series.Labels }

func newGrouping(by []string) *grouping {
	g := &grouping{by: by, groups: map[string]*group{}}
	if len(by) == 0 { // a count of nothing is 0
		g.groups[""] = &group{series.Labels{}}
	}
	return g
}

func (g *grouping) of(ctx context.Context, item Item) (*group, error) {
	const groupBytes = 500
	g.key = g.key[:0]
	for _, name := range g.by {
		g.key = append(append(g.key, feature.Text(item.Value(name))...), 0, 0xff) // which no text has
	}
	if known := g.groups[string(g.key)]; known != nil {
		return known, nil
	} else if len(g.groups) == track.MaxTracks {
		return nil, fault.Invalid.Errorf("there are more than %d groups: choose fewer properties in by", track.MaxTracks)
	}
	added := &group{series.Labels{}}
	for _, name := range g.by {
		added.labels[name] = feature.Text(item.Value(name))
	}
	g.groups[string(g.key)] = added
	return added, budget.Reserve(ctx, groupBytes+2*len(g.key))
}

func (g *grouping) sorted() (groups []*group) {
	for _, key := range slices.Sorted(maps.Keys(g.groups)) {
		groups = append(groups, g.groups[key])
	}
	return groups
}

// Group is the items that share their values for By.
type Group struct {
	Labels series.Labels
	*Tally
}

// Groups tallies each group.
func (s *Selection) Groups(ctx context.Context, m Measure) (groups []Group, err error) {
	all := newGrouping(m.By)
	tallies, _, err := tallyBy(ctx, s, m, track.MaxTracks, func(item Item) (*group, error) { return all.of(ctx, item) })
	for _, g := range all.sorted() {
		groups = append(groups, Group{g.labels, cmp.Or(tallies[g], &Tally{})})
	}
	return groups, err
}
