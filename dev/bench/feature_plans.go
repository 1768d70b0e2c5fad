package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func init() { register("feature-plans", measureFeaturePlans) }

// measureFeaturePlans checks the planner's threshold between IN lists and a scan, by timing a box on
// either side of it. It must lie above the share of partitions from which a scan pays where they are
// nearly empty, and below that where they are full.
func measureFeaturePlans(b *bench) {
	store := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": store, "allowWrites": true})
	const side, share, margin = 40.0, 0.4, 0.04 // degrees; the planner's share of partitions
	for _, c := range []struct {
		name          string
		level, points int
		full          bool
	}{{"3-row", 8, 40_000, false}, {"200-row", 6, 200_000, true}} {
		l := mapLayer{b, caller, store, c.name}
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
		breakEven := (share - margin) * float64(took[1]) / float64(took[0])
		record := b.atLeast
		if c.full {
			record = b.atMost
		}
		record(fmt.Sprintf("Map: scan threshold over its break-even, %s partitions", l.name),
			fmt.Sprintf("%s; a scan pays from %.0f%%", against(took[1], took[0]), 100*breakEven), share/breakEven, 1)
	}
}
