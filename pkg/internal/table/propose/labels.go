package propose

import (
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// labels returns the columns of these kinds that tell series apart, by what is known so far.
func (p *proposer) labels(kinds ...cassandra.ColumnKind) []*meta.Column {
	return slice.Filter(p.Columns, func(c *meta.Column) bool { return slices.Contains(kinds, c.Kind) && p.spec.IsLabel(c.Name, c.IsKey()) })
}

// separates reports whether parting the series by a column takes away most of the variance of some other value.
func (p *proposer) separates(c *meta.Column) bool {
	others := slice.Filter(p.labels(cassandra.PartitionKey, cassandra.Clustering), func(other *meta.Column) bool { return other != c })
	return slices.ContainsFunc(p.numbers, func(value *meta.Column) bool {
		return value != c && p.variance(value, append(others, c)) < p.variance(value, others)/2
	})
}

// variance returns that of a column's numbers within the groups of rows that agree in some others.
func (p *proposer) variance(value *meta.Column, by []*meta.Column) float64 {
	var squares, freedom float64
	for _, rows := range groupBy(slice.Filter(p.rows, func(r *record) bool { return r.hasNumber(value) }), by) {
		mean := 0.0
		for _, r := range rows {
			mean += r.number(value) / float64(len(rows))
		}
		for _, r := range rows {
			squares += (r.number(value) - mean) * (r.number(value) - mean)
		}
		freedom += float64(len(rows) - 1)
	}
	return squares / freedom
}

// findTiebreakers looks for key columns that only keep rows of one time apart. As labels, they would
// cut a series into pieces. Once one makes a row unique, those after it have nothing left to tell.
func (p *proposer) findTiebreakers() {
	timed := p.clock.Columns()
	last := timed[len(timed)-1]
	hasTies := last.IsKey() && p.repeats(slices.Concat(p.OfKind(cassandra.PartitionKey), timed)...)
	var breakers []*meta.Column
	for _, c := range p.labels(cassandra.Clustering) {
		follows := slices.Index(p.Columns, c) > slices.Index(p.Columns, last)
		unique := !p.repeats(c) && len(p.rows) > len(p.partitions)
		switch {
		case follows && (len(breakers) > 0 || !c.IsUUID() && p.echoesTime(c)),
			follows && !hasTies && (unique || last.Type == "timeuuid"),
			!last.IsKey() && unique:
			breakers = append(breakers, c)
		case follows && !hasTies && c.Codec.IsInteger() && len(p.valuesOf(c)) > 1 && len(p.labels(cassandra.PartitionKey)) > 0 && !p.separates(c):
			p.doubt("Column %s is read as a label, though few sampled rows share a time. If it only breaks ties, list it under ignore.", c.Name)
		}
	}
	if len(breakers) > 0 {
		p.spec.Ignore = namesOf(breakers)
		p.doubt("Rows seem to need %s only to be unique, so they make no labels. Remove from ignore what tells series apart.", meta.Names(breakers))
	}
}

// findPlainLabels looks outside the key for what tells series apart, if nothing in the key does.
func (p *proposer) findPlainLabels() {
	if len(p.labels(cassandra.PartitionKey, cassandra.Clustering)) > 0 || len(p.numbers) == 0 {
		return
	}
	labels := slice.Filter(p.OfKind(cassandra.Regular), func(c *meta.Column) bool {
		if p.spec.Time[c.Name] != "" || len(p.valuesOf(c)) < 2 || !p.repeats(c) {
			return false
		}
		if slices.Contains(p.numbers, c) {
			// A reading that takes few values may go with another too, but is seldom the only whole number among fractions.
			wholes := slice.Filter(p.numbers, func(c *meta.Column) bool { return c.Codec.IsInteger() })
			return slices.Equal(wholes, []*meta.Column{c}) && p.separates(c)
		}
		return (c.Codec.IsText() || c.IsUUID()) && !slices.ContainsFunc(p.rows, func(r *record) bool { return !r.has(c) })
	})
	if len(labels) > 0 {
		p.spec.Labels = namesOf(labels)
		p.spec.Values = slice.Filter(p.spec.Values, func(name string) bool { return !slices.Contains(p.spec.Labels, name) })
		p.doubt("Nothing in the key tells series apart, so %s is read as a label. If its values are states of one series, remove it from labels.", meta.Names(labels))
	}
}

func namesOf(columns []*meta.Column) []string {
	return slice.Map(columns, func(c *meta.Column) string { return c.Name })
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
			p.spec.AllowScan = loose.Bool(p.hasAllKeys) // so small a table is safe to scan
			p.doubt("The time in %s is part of the partition key, and follows no bucket size. Only allowScan can read such a table, and it reads all of it each time.", c.Name)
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
	byBucket := groupBy(p.rows, buckets)
	lives := slice.Filter(slice.Map(p.valuesOf(c), func(value cassandra.Raw) []*record { return p.rowsWith(c, value) }),
		func(rows []*record) bool { return len(rows) > 1 })
	short := slice.Filter(lives, func(rows []*record) bool { return spanOf(rows) < spanOf(byBucket[rows[0].id(buckets)])/2 })
	return len(lives) > 1 && 2*len(short) >= len(lives)
}
