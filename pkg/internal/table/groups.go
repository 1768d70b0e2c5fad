package table

import (
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// maxListed bounds the partitions or rows that are read to list keys.
const maxListed = 200_000

// A group is the series that share the values of their fixed labels.
type group struct {
	labels series.Labels
	// shards has the values of all fixed columns but the bucket's, for each of the
	// partitions that are merged. Most groups have one.
	shards [][]meta.Term
}

func shardCount(groups []*group) (count int) {
	for _, g := range groups {
		count += len(g.shards)
	}
	return count
}

// termsID is the same for the same values.
func termsID(terms []meta.Term) string {
	return fmt.Sprintf("%x", slice.Map(terms, func(t meta.Term) []byte { return t.Value.Raw }))
}

// groups returns those that where and the filters choose.
func (r *reader) groups(ctx context.Context) ([]*group, error) {
	if r.chosen != nil {
		return r.chosen, nil
	}
	existing, all, err := r.existing(ctx)
	if err != nil {
		return nil, err
	}
	if !all {
		return nil, fault.Invalid.Errorf("table %s has more than %d partitions, too many to list for * in where: name the values, or set allowScan and leave the column out", r.Name, maxListed)
	}
	r.chosen, err = r.groupsOf(existing)
	return r.chosen, err
}

// existing returns the combinations that the table has of the partition key's
// columns for which where says *, sorted, and whether it could list them all.
func (r *reader) existing(ctx context.Context) (combinations [][]meta.Term, all bool, err error) {
	if !slices.ContainsFunc(r.fixed, func(c choice) bool { return c.all }) {
		return [][]meta.Term{nil}, true, nil
	}
	seen := map[string]bool{}
	all, err = r.Partitions(ctx, r.client, maxListed, func(key []meta.Term) {
		var open []meta.Term
		for _, t := range key {
			switch i := slices.IndexFunc(r.fixed, func(c choice) bool { return c.Column == t.Column }); {
			case i < 0:
			case r.fixed[i].all:
				open = append(open, t)
			case !r.fixed[i].has(t.Value.Raw):
				return
			}
		}
		if id := termsID(open); !seen[id] {
			seen[id], combinations = true, append(combinations, open)
		}
	})
	slices.SortFunc(combinations, func(a, b []meta.Term) int {
		return slices.CompareFunc(a, b, func(x, y meta.Term) int { return x.Compare(x.Value.Raw, y.Value.Raw) })
	})
	return combinations, all, err
}

func (r *reader) groupsOf(existing [][]meta.Term) ([]*group, error) {
	groups := []*group{}
	if slices.ContainsFunc(r.filters, func(c choice) bool { return len(c.values) == 0 }) {
		return groups, nil
	}
	named, count := slice.Filter(r.fixed, func(c choice) bool { return !c.all }), len(existing)
	for _, c := range r.fixed {
		if !c.all {
			count *= len(c.values)
		}
		if count > maxPartitions {
			return nil, fault.Invalid.Errorf("where and shards make more than %d partitions of %s: choose fewer values of %s", maxPartitions, r.Name, c.Name)
		}
	}
	byID := map[string]*group{}
	for _, given := range combinations(named) {
		for _, found := range existing {
			shard := slices.Concat(given, found)
			labelled := slice.Filter(shard, func(t meta.Term) bool { return r.isLabel(t.Column) })
			g := byID[termsID(labelled)]
			if g == nil {
				g = &group{labels: series.Labels{}}
				for _, t := range labelled {
					g.labels[t.Name] = t.Value.String()
				}
				byID[termsID(labelled)], groups = g, append(groups, g)
			}
			g.shards = append(g.shards, shard)
		}
	}
	return slice.Filter(groups, func(g *group) bool { return r.mayPass(r.named(g.labels)) }), nil
}

// mayPass reports whether some labels pass the filters that are about them.
func (r *reader) mayPass(labels series.Labels) bool {
	return !slices.ContainsFunc(r.Filters, func(f Filter) bool {
		value, given := labels[f.Label]
		return given && !f.Passes(value)
	})
}
