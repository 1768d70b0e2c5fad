package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func init() { register("feature-plans", measureFeaturePlans) }

// measureFeaturePlans checks the planner's threshold between IN lists and a scan. Where it is
// right, a box on one side of it takes about as long as a box on the other.
func measureFeaturePlans(b *bench) {
	store := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": store, "allowWrites": true})
	const side, share, margin = 40.0, 0.5, 0.05 // degrees; the planner's share of partitions
	for _, c := range []struct{ level, points, perPartition int }{{8, 40_000, 3}, {6, 200_000, 200}} {
		l := mapLayer{b, caller, store, fmt.Sprint("level", c.level)}
		l.write(fmt.Sprintf(`{"name": %q, "level": %d}`, l.name, c.level), c.points, func(_ int, random *rand.Rand) (lon, lat float64) {
			return (random.Float64() - 0.5) * side, (random.Float64() - 0.5) * side
		})
		b.settle(store)
		plan := func(share float64, want string) func() error {
			fields := fmt.Sprintf(`"format": "number", "bbox": "-30,-30,%v,30"`, (share-0.5)*side)
			frame := l.frames(fields)[0]
			if !strings.Contains(frame.Meta.ExecutedQueryString, "Plan: "+want) {
				b.must(fmt.Errorf("%s has no %s as its plan: has the threshold moved?", fields, want))
			}
			return l.ask(featuresIn(frame), fields)
		}
		took := b.medians(plan(share-margin, "curve"), plan(share+margin, "scan"))
		lists, scan := took[0], took[1]
		measured := fmt.Sprintf("%s; they break even at %.0f%% of the partitions", against(scan, lists), 100*(share-margin)*float64(scan)/float64(lists))
		b.atMost(fmt.Sprintf("Map: step from IN lists to a scan, about %d rows a partition", c.perPartition), measured, float64(max(lists, scan))/float64(min(lists, scan)), 2)
	}
}
