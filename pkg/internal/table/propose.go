package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// A Proposal is a mapping for a user to confirm.
type Proposal struct {
	Table  Spec     `json:"table"`
	Doubts []string `json:"doubts"` // what the sample could not settle
}

type proposer struct {
	*sample
	spec   Spec
	clock  clock
	doubts []string
}

// Propose works out a mapping from a table's schema and a bounded sample of its rows.
func Propose(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, keyspace, name string) (Proposal, error) {
	l, err := describe(ctx, client, scope, keyspace, name)
	if err != nil {
		return Proposal{}, err
	}
	s, err := takeSample(ctx, client, l)
	if err != nil {
		return Proposal{}, err
	}
	p := &proposer{sample: s, spec: Spec{Keyspace: l.keyspace, Name: l.name}, doubts: []string{}}
	hasTime := p.findTime()
	p.findValues()
	if len(p.rows) == 0 {
		p.doubt("The table has no rows to learn from. If a column of its partition key (%s) names a period, list it under bucket and set every.",
			names(l.ofKind(cassandra.PartitionKey)))
	} else if hasTime {
		p.findBucket()
		p.findShards()
		p.findTiebreakers()
		p.doubtLabels()
		p.chooseExample()
		err = p.findLatestTable(ctx, client, scope)
	}
	return Proposal{p.spec, p.doubts}, err
}

func (p *proposer) doubt(format string, args ...any) {
	p.doubts = append(p.doubts, fmt.Sprintf(format, args...))
}

// labels returns the columns of one kind that tell series apart, by what is known so far.
func (p *proposer) labels(kinds ...cassandra.ColumnKind) []*column {
	m := mapping{spec: p.spec}
	return keep(p.columns, func(c *column) bool { return slices.Contains(kinds, c.Kind) && m.isLabel(c) })
}

func (p *proposer) findValues() {
	free := keep(p.ofKind(cassandra.Regular), func(c *column) bool { return p.spec.Time[c.Name] == "" })
	numbers := keep(free, func(c *column) bool { return c.typ.IsNumber() && !p.echoesTime(c) })
	if len(numbers) == 0 {
		numbers = keep(free, func(c *column) bool {
			values := p.valuesOf(c)
			return c.typ.IsText() && len(values) > 0 &&
				!slices.ContainsFunc(values, func(value cassandra.Raw) bool { return series.IsNull(number(c.typ, value)) })
		})
	}
	filled := keep(numbers, func(c *column) bool { return len(p.valuesOf(c)) > 0 })
	onePerType := len(numbers) > 1 && len(distinct(numbers, func(c *column) string { return c.Type })) == len(numbers)
	switch {
	case len(numbers) == 0:
		p.doubt("No column outside the key holds numbers. Name the columns to draw under values, or read the table with a cql query.")
	case onePerType && len(filled) > 0 && !slices.ContainsFunc(p.rows, func(r *record) bool { return len(keep(numbers, r.has)) > 1 }):
		p.spec.Coalesce = true
		p.doubt("No sampled row fills more than one of %s, so they are read as one series. Turn coalesce off if they measure different things.", names(numbers))
	case len(filled) > 0 && len(filled) < len(numbers):
		p.doubt("The sample has no value in %s. Add them to values if other rows do.",
			names(keep(numbers, func(c *column) bool { return !slices.Contains(filled, c) })))
		numbers = filled
	}
	p.spec.Values = each(numbers, func(c *column) string { return c.Name })
}

// echoesTime reports whether a number is a second time of its row, such as when it was written.
func (p *proposer) echoesTime(c *column) bool {
	return slices.ContainsFunc(p.datings(c), func(dating part) bool {
		return dating.role == instant && !slices.ContainsFunc(p.rows, func(r *record) bool {
			t, ok := dating.startOf(r.cells[c])
			return ok && series.Seconds(min(t, r.time), max(t, r.time)) > (31*day).Seconds()
		})
	})
}

// siblings returns the pairs of sampled partitions that differ in c, and in no other of these columns.
func (p *proposer) siblings(c *column, columns []*column) (pairs [][2][]*record) {
	others := keep(columns, func(other *column) bool { return other != c })
	for i, a := range p.partitions {
		for _, b := range p.partitions[:i] {
			if a[0].id(others) == b[0].id(others) && a[0].text(c) != b[0].text(c) {
				pairs = append(pairs, [2][]*record{a, b})
			}
		}
	}
	return pairs
}

// findShards looks for a number from 0 that deals one series' rows out over partitions.
// Sensors that are numbered alike mostly give themselves away by reporting at the same times.
func (p *proposer) findShards() {
	open := p.labels(cassandra.PartitionKey)
	for i, c := range open {
		keys := distinct(p.keys, func(r record) string { return r.text(c) })
		least, greatest, ok := p.spread(c)
		if !ok || least != 0 || greatest == 0 || greatest >= maxShards || int64(len(keys)) <= greatest/2 {
			continue
		}
		pairs := p.siblings(c, p.ofKind(cassandra.PartitionKey))
		if slices.ContainsFunc(pairs, func(pair [2][]*record) bool {
			rows := slices.Concat(pair[0], pair[1])
			labels := p.labels(cassandra.Clustering)
			return len(distinct(rows, func(r *record) string { return fmt.Sprint(r.time, r.id(labels)) })) < len(rows)
		}) {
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

// findTiebreakers looks for key columns that only keep rows of one time apart. As labels, they would make each row a series.
func (p *proposer) findTiebreakers() {
	timed := p.clock.columns()
	last := timed[len(timed)-1]
	if last.IsKey() && p.repeats(slices.Concat(p.ofKind(cassandra.PartitionKey), timed)...) {
		return
	}
	unique := keep(p.labels(cassandra.Clustering), func(c *column) bool {
		follows := slices.Index(p.columns, c) > slices.Index(p.columns, last)
		if follows && last.Type == "timeuuid" {
			return true
		}
		return (follows || !last.IsKey()) && !p.repeats(append(p.ofKind(cassandra.PartitionKey), c)...) &&
			(!p.repeats(c) || c.typ.IsInteger() && follows) && len(p.rows) > len(p.partitions)
	})
	if len(unique) > 0 {
		p.spec.Ignore = each(unique, func(c *column) string { return c.Name })
		p.doubt("Rows seem to need %s only to be unique, so they make no labels. Remove from ignore what tells series apart.", names(unique))
	}
}

// doubtLabels points out the labels that behave like buckets, though no scheme fits them.
func (p *proposer) doubtLabels() {
	for _, c := range p.labels(cassandra.PartitionKey, cassandra.Clustering) {
		pairs := p.siblings(c, p.labels(cassandra.PartitionKey))
		takesTurns := c.Kind == cassandra.PartitionKey && len(pairs) > 0 && !slices.ContainsFunc(pairs, func(pair [2][]*record) bool {
			return !spanOf(pair[0]).Intersect(spanOf(pair[1])).Empty()
		})
		dates := len(p.datings(c)) > 0 && !(c.Type == "timeuuid" || c.Type == "uuid")
		if dates || takesTurns {
			p.doubt("Column %s seems to depend on time, but no bucket size fits it, so it is read as a label. If it names a period, move it to bucket.", c.Name)
		}
	}
	for _, c := range p.clock.columns() {
		if c.Kind == cassandra.PartitionKey && p.spec.Bucket[c.Name] == "" {
			p.doubt("The time in %s is part of the partition key, and follows no bucket size. Only allowScan can read such a table.", c.Name)
		}
	}
}

// chooseExample fills where from the newest sampled row, so that the proposal draws something as it is.
func (p *proposer) chooseExample() {
	newest := slices.MaxFunc(p.rows, byTime)
	p.spec.Where = map[string]loose.Strings{}
	for _, c := range p.labels(cassandra.PartitionKey) {
		p.spec.Where[c.Name] = loose.Strings{newest.text(c)}
	}
	// A time takes its date from the bucket unasked.
	short := maps.Clone(p.spec.Time)
	maps.DeleteFunc(short, func(name, encoding string) bool { return p.spec.Bucket[name] == encoding })
	if len(short) > 0 && p.spec.Bucket[p.clock.parts[0].Name] != "" && len(p.spec.Time)-len(short) == len(p.spec.Bucket) {
		p.spec.Time = short
	}
}
