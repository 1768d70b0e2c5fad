package table

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// A mapping is a Spec that has been checked against its table. It sorts the
// columns by how they are read: the leading key columns that a statement fixes,
// the time columns that it slices, and the rest, which each row is asked for.
type mapping struct {
	*layout
	spec   Spec
	scheme calendar.Scheme
	clock  clock

	buckets []part    // fixed to each bucket in turn, the most significant first
	fixed   []choice  // fixed to each of their values in turn
	sliced  []part    // the clustering columns after those, if they are in time order
	filters []choice  // the rest of where, checked in each row
	varying []*column // the labels that are not fixed
	values  []*column

	scan       bool // the partition key is not fixed
	ordered    bool // in one partition, each series comes in time order
	descending bool // and that order is newest first
}

// newMapping checks everything but that the Spec has a time and values, which listing keys does not need.
func newMapping(l *layout, spec Spec) (*mapping, error) {
	m := &mapping{layout: l, spec: spec}
	bucketParts, err := m.parseBucket()
	if err != nil {
		return nil, err
	}
	timeParts, err := parseParts(l, "time", spec.Time)
	if err != nil {
		return nil, err
	}
	if len(timeParts) > 0 {
		if m.clock, err = newClock(timeParts, bucketParts, m.scheme); err != nil {
			return nil, err
		}
	}
	choices, err := m.parseChoices()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.parseValues(), m.checkIgnore()); err != nil {
		return nil, err
	}
	rest, err := m.fixKey(bucketParts, choices)
	if err != nil {
		return nil, err
	}
	m.findOrder(rest)
	m.varying = keep(l.columns, func(c *column) bool { return m.isLabel(c) && !m.isFixed(c) })
	return m, nil
}

func (m *mapping) parseBucket() ([]part, error) {
	parts, err := parseParts(m.layout, "bucket", m.spec.Bucket)
	if err != nil {
		return nil, err
	}
	every, origin := string(m.spec.Every), string(m.spec.Origin)
	if len(parts) == 0 {
		every, origin = "1d", "" // only the zone matters
	} else if every == "" {
		return nil, fault.Invalid.Errorf("every: give the size of the buckets in column %s, such as 1d or 1mo", parts[0].Name)
	}
	if m.scheme, err = calendar.ParseScheme(every, m.spec.Timezone, origin); err != nil {
		return nil, err
	}
	someBucket := m.scheme.At(series.Time(time.Date(2020, time.December, 31, 23, 0, 0, 0, time.UTC)))
	for _, p := range parts {
		switch {
		case !p.IsKey():
			return nil, fault.Invalid.Errorf("bucket: column %s is not in the primary key: remove it, or choose from %s", p.Name, names(m.ofKind(cassandra.PartitionKey)))
		case p.role >= timeOfDay || p.isUUID():
			return nil, fault.Invalid.Errorf("bucket: column %s, as %s %s, cannot name a period: list it under time", p.Name, p.Encoding, p.Type)
		}
		if _, err := p.keyOf(p.Key(someBucket)); err != nil {
			return nil, fmt.Errorf("bucket: %w: choose another encoding than %s", err, p.Encoding)
		}
	}
	return parts, nil
}

func (m *mapping) parseValues() error {
	for _, name := range m.spec.Values {
		c, err := m.need("values", name)
		if err != nil {
			return err
		}
		if !c.typ.IsNumber() && !c.typ.IsText() {
			return fault.Invalid.Errorf("values: column %s is a %s, not a number: choose another, or read it with a cql query", name, c.Type)
		}
		if !slices.Contains(m.values, c) {
			m.values = append(m.values, c)
		}
	}
	return nil
}

func (m *mapping) checkIgnore() error {
	for _, name := range m.spec.Ignore {
		if _, err := m.need("ignore", name); err != nil {
			return err
		}
	}
	return nil
}

// fixKey fixes the longest run of key columns that it can, and returns the clustering columns that are left.
func (m *mapping) fixKey(bucketParts []part, choices map[*column]choice) ([]*column, error) {
	fixable := func(c *column) bool {
		_, chosen := choices[c]
		return chosen || slices.ContainsFunc(bucketParts, func(p part) bool { return p.column == c })
	}
	run, rest := m.ofKind(cassandra.PartitionKey), m.ofKind(cassandra.Clustering)
	if open := keep(run, func(c *column) bool { return !fixable(c) }); len(open) > 0 {
		if !m.spec.AllowScan {
			return nil, fault.Invalid.Errorf("the partition key of %s is left open at %s: give each such column values in where, "+
				"or list it under bucket or shards, or set allowScan to read the whole table", m.name, names(open))
		}
		m.scan, run = true, nil
	}
	for !m.scan && len(rest) > 0 && fixable(rest[0]) {
		run, rest = append(run, rest[0]), rest[1:]
	}
	m.buckets = keep(bucketParts, func(p part) bool { return slices.Contains(run, p.column) })
	for _, c := range m.columns {
		switch chosen, ok := choices[c]; {
		case ok && slices.Contains(run, c):
			m.fixed = append(m.fixed, chosen)
		case ok:
			m.filters = append(m.filters, chosen)
		}
	}
	return rest, nil
}

// findOrder works out what the clustering columns that are not fixed say of time.
func (m *mapping) findOrder(rest []*column) {
	pending := keep(m.clock.parts, func(p part) bool { return !m.isFixed(p.column) })
	first := slices.IndexFunc(rest, func(c *column) bool { return !m.isLabel(c) })
	if first < 0 || len(pending) == 0 {
		return
	}
	count := 0
	for count < len(pending) && first+count < len(rest) && rest[first+count] == pending[count].column && pending[count].sortable() {
		count++
	}
	if first == 0 && !m.scan {
		m.sliced = pending[:count]
	}
	m.descending = rest[first].Descending
	m.ordered = count == len(pending) && !slices.ContainsFunc(pending, func(p part) bool { return p.Descending != m.descending }) &&
		(!m.scan || !slices.ContainsFunc(m.ofKind(cassandra.PartitionKey), func(c *column) bool { return !m.isLabel(c) }))
}

// timeOrdered reports whether a partition's rows come in time order, whatever their series.
func (m *mapping) timeOrdered() bool { return m.ordered && len(m.sliced) > 0 }

func (m *mapping) isFixed(c *column) bool {
	return slices.ContainsFunc(m.fixed, func(f choice) bool { return f.column == c }) ||
		slices.ContainsFunc(m.buckets, func(p part) bool { return p.column == c })
}

// isLabel reports whether a column tells series apart.
func (m *mapping) isLabel(c *column) bool {
	_, isTime := m.spec.Time[c.Name]
	_, isBucket := m.spec.Bucket[c.Name]
	_, isShard := m.spec.Shards[c.Name]
	if isTime || isBucket || isShard || slices.Contains(m.spec.Ignore, c.Name) {
		return false
	}
	return m.spec.Where[c.Name] != nil || c.IsKey() && !slices.Contains(m.values, c)
}

// checkSeries checks what only reading series needs.
func (m *mapping) checkSeries() error {
	if len(m.clock.parts) == 0 {
		return fault.Invalid.Errorf(`time: name the column of %s that holds the time, as in {"ts": "native"}: choose from %s`, m.name, names(m.columns))
	}
	if len(m.values) == 0 {
		numbers := keep(m.columns, func(c *column) bool { return c.typ.IsNumber() && !c.IsKey() })
		return fault.Invalid.Errorf("values: name the columns of %s to draw; its numbers are %s", m.name, cmp.Or(names(numbers), "none"))
	}
	return nil
}

// fieldCount returns the number of series in each row.
func (m *mapping) fieldCount() int {
	if m.spec.Coalesce {
		return 1
	}
	return len(m.values)
}

// fieldLabel returns the label that names the value column, which gives way to a key column called field.
func (m *mapping) fieldLabel() string {
	if c := m.find("field"); c != nil && m.isLabel(c) {
		return "value_field"
	}
	return "field"
}
