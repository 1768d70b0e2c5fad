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

// labels returns the columns of these kinds that tell series apart, by what is known so far.
func (p *proposer) labels(kinds ...cassandra.ColumnKind) []*meta.Column {
	return slice.Filter(p.Columns, func(c *meta.Column) bool { return slices.Contains(kinds, c.Kind) && p.spec.IsLabel(c.Name, c.IsKey()) })
}

// findShards looks for a number from 0 that deals one series' rows out over partitions.
// Sensors that are numbered alike mostly give themselves away by reporting at the same times.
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
		if len(pairs) == 0 || i < len(open)-1 || len(p.labels(cassandra.PartitionKey, cassandra.Clustering)) == 1 {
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

// findTiebreakers looks for key columns that only keep rows of one time apart. As labels, they would make each row a series.
func (p *proposer) findTiebreakers() {
	timed := p.clock.Columns()
	last := timed[len(timed)-1]
	if last.IsKey() && p.repeats(slices.Concat(p.OfKind(cassandra.PartitionKey), timed)...) {
		return
	}
	unique := slice.Filter(p.labels(cassandra.Clustering), func(c *meta.Column) bool {
		follows := slices.Index(p.Columns, c) > slices.Index(p.Columns, last)
		if follows && last.Type == "timeuuid" {
			return true
		}
		return (follows || !last.IsKey()) && !p.repeats(c) && len(p.rows) > len(p.partitions)
	})
	if len(unique) > 0 {
		p.spec.Ignore = slice.Map(unique, func(c *meta.Column) string { return c.Name })
		p.doubt("Rows seem to need %s only to be unique, so they make no labels. Remove from ignore what tells series apart.", meta.Names(unique))
	}
}

// doubtLabels points out the keys that will not give the series that a user expects.
func (p *proposer) doubtLabels() {
	for _, c := range p.labels(cassandra.PartitionKey, cassandra.Clustering) {
		if len(p.datings(c)) > 0 && !c.IsUUID() || c.Kind == cassandra.PartitionKey && p.shortLived(c) {
			p.doubt("Column %s seems to depend on time, but no bucket size fits it, so it is read as a label. If it names a period, move it to bucket.", c.Name)
		}
	}
	for _, c := range p.clock.Columns() {
		if c.Kind == cassandra.PartitionKey && p.spec.Bucket[c.Name] == "" {
			p.doubt("The time in %s is part of the partition key, and follows no bucket size. Only allowScan can read such a table.", c.Name)
		}
	}
	if len(p.OfKind(cassandra.Clustering)) == 0 && !p.clock.Parts[0].IsKey() {
		p.doubt("Each value of %s has one row, so each series has one reading. To join rows into series, move the key from where to ignore, and set allowScan.",
			meta.Names(p.OfKind(cassandra.PartitionKey)))
	}
}

// shortLived reports whether most of a column's values last less than half as long as their bucket, or as
// a table without buckets. A sensor's name lasts, and the name of a period does not.
func (p *proposer) shortLived(c *meta.Column) bool {
	buckets := slice.Filter(p.Columns, func(c *meta.Column) bool { return p.spec.Bucket[c.Name] != "" })
	byBucket := map[string][]*record{}
	for _, r := range p.rows {
		byBucket[r.id(buckets)] = append(byBucket[r.id(buckets)], r)
	}
	lives := slice.Filter(slice.Map(p.valuesOf(c), func(value cassandra.Raw) []*record { return p.rowsWith(c, value) }),
		func(rows []*record) bool { return len(rows) > 1 })
	short := slice.Filter(lives, func(rows []*record) bool { return spanOf(rows) < spanOf(byBucket[rows[0].id(buckets)])/2 })
	return len(lives) > 1 && 2*len(short) >= len(lives)
}
