package propose

import (
	"fmt"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// findShards looks for a number from 0 that deals one series' rows out over partitions.
// Sensors that are numbered alike report at the same times, or each at a steady pace, or values of their own.
func (p *proposer) findShards() {
	open := p.labels(cassandra.PartitionKey)
	for i, c := range open {
		keys := slice.Distinct(p.keys, func(r record) string { return r.text(c) })
		least, greatest, ok := p.spread(c)
		if !ok || least != 0 || greatest == 0 || greatest >= table.MaxShards || int64(len(keys)) <= greatest/2 || p.shortLived(c) {
			continue
		}
		pairs := p.siblings(c)
		if slices.ContainsFunc(pairs, p.collide) {
			continue
		}
		if len(pairs) == 0 || i < len(open)-1 || len(p.labels(cassandra.PartitionKey, cassandra.Clustering)) == 1 || p.steady() || p.separates(c) {
			p.doubt("Column %s counts from 0 to %d, and is read as a label. If it only spreads the load, move it from where to shards.", c.Name, greatest)
			continue
		}
		p.spec.Shards = map[string]loose.Int{c.Name: loose.Int(greatest + 1)}
		p.doubt("Column %s counts from 0 to %d, and is read as shards of one series. Check the count; if it tells series apart, move it to where.", c.Name, greatest)
	}
}

// siblings returns the rows of each two sampled partitions that differ in c alone.
func (p *proposer) siblings(c *meta.Column) (pairs [][]*record) {
	others := slice.Filter(p.OfKind(cassandra.PartitionKey), func(other *meta.Column) bool { return other != c })
	for i, a := range p.partitions {
		for _, b := range p.partitions[:i] {
			if a[0].id(others) == b[0].id(others) {
				pairs = append(pairs, slices.Concat(a, b))
			}
		}
	}
	return pairs
}

// collide reports whether merging these rows would give a series two values at one time.
func (p *proposer) collide(rows []*record) bool {
	labels := p.labels(cassandra.Clustering)
	return len(slice.Distinct(rows, func(r *record) string { return fmt.Sprint(r.time, r.id(labels)) })) < len(rows)
}

// steady reports whether the rows of most partitions come at about even intervals.
func (p *proposer) steady() bool {
	even, all := 0, 0
	for _, rows := range p.partitions {
		times := slices.Compact(slices.Sorted(slices.Values(slice.Map(rows, func(r *record) int64 { return r.time }))))
		var gaps []int64
		for i := 1; i < len(times); i++ {
			gaps = append(gaps, times[i]-times[i-1])
		}
		if slices.Sort(gaps); len(gaps) < 5 {
			continue
		}
		usual := gaps[len(gaps)/2]
		even, all = even+len(slice.Filter(gaps, func(gap int64) bool { return usual/2 <= gap && gap <= usual+usual/2 })), all+len(gaps)
	}
	return 3*even > 2*all
}
