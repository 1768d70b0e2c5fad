package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// A mapping is a Spec that has been checked against its table. It sorts the
// columns by how they are read: the leading key columns that a statement fixes,
// the time columns that it slices, and the rest, which each row is asked for.
type mapping struct {
	*meta.Table
	spec   tablespec.Spec
	scheme calendar.Scheme
	clock  meta.Clock

	buckets   []meta.Part    // fixed to each bucket in turn, the most significant first
	fixed     []choice       // fixed to each of their values in turn
	sliced    []meta.Part    // the clustering columns after those, if they are in time order
	filters   []choice       // the rest of where, checked in each row
	varying   []*meta.Column // the labels that are not fixed
	values    []value
	names     map[string]map[string]string // by column and value
	constants series.Labels                // that a table of latest values has no column for
	margin    time.Duration                // how far outside its bucket a row is still read
	overrun   string                       // the warning for a count that goes further than statements allow for, if one can

	scan       bool // the partition key is not fixed
	ordered    bool // in one partition, each series comes in time order
	descending bool // and that order is newest first
}

func openMapping(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec) (*mapping, error) {
	t, err := meta.Describe(ctx, client, scope, spec.Keyspace, spec.Name)
	if err != nil {
		return nil, err
	}
	return newMapping(t, spec)
}

// newMapping checks everything but the values and that there is a time, which listing keys does not need.
func newMapping(t *meta.Table, spec tablespec.Spec) (*mapping, error) {
	m := &mapping{Table: t, spec: spec}
	bucketParts, err := m.parseBucket()
	if err != nil {
		return nil, err
	}
	timeParts, err := meta.ParseParts(t, "time", spec.Time)
	if err != nil {
		return nil, err
	}
	if len(timeParts) > 0 {
		if m.clock, err = meta.NewClock(timeParts, bucketParts, m.scheme); err != nil {
			return nil, err
		}
	}
	choices, err := m.parseChoices()
	if err != nil {
		return nil, err
	}
	if err := m.parseLabels(); err != nil {
		return nil, err
	}
	rest, err := m.fixKey(bucketParts, choices)
	if err != nil {
		return nil, err
	}
	m.findOrder(rest)
	m.varying = slice.Filter(t.Columns, func(c *meta.Column) bool { return m.isLabel(c) && !m.isFixed(c) })
	m.margin, m.overrun = m.findMargin(), m.overrunWarning()
	return m, nil
}

func (m *mapping) parseBucket() ([]meta.Part, error) {
	parts, err := meta.ParseParts(m.Table, "bucket", m.spec.Bucket)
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
			return nil, fault.Invalid.Errorf("bucket: column %s is not in the primary key: remove it, or choose from %s", p.Name, meta.Names(m.OfKind(cassandra.PartitionKey)))
		case p.Role >= meta.TimeOfDay || p.IsUUID():
			return nil, fault.Invalid.Errorf("bucket: column %s, as %s %s, cannot name a period: list it under time", p.Name, p.Encoding, p.Type)
		}
		if _, err := p.KeyOf(p.Key(someBucket)); err != nil {
			return nil, fmt.Errorf("bucket: %w: choose another encoding than %s", err, p.Encoding)
		}
	}
	return parts, nil
}

// fixKey fixes the longest run of key columns that it can, and returns the clustering columns that are left.
func (m *mapping) fixKey(bucketParts []meta.Part, choices map[*meta.Column]choice) ([]*meta.Column, error) {
	fixable := func(c *meta.Column) bool {
		chosen, given := choices[c]
		return given && (!chosen.all || c.Kind == cassandra.PartitionKey) || slices.ContainsFunc(bucketParts, func(p meta.Part) bool { return p.Column == c })
	}
	run, rest := m.OfKind(cassandra.PartitionKey), m.OfKind(cassandra.Clustering)
	if open := slice.Filter(run, func(c *meta.Column) bool { return !fixable(c) }); len(open) > 0 {
		if !m.spec.AllowScan {
			return nil, fault.Invalid.Errorf("the partition key of %s is left open at %s: give each such column values (or *) in where, "+
				"or list it under bucket or shards, or set allowScan to read the whole table", m.Name, meta.Names(open))
		}
		m.scan, run = true, nil
	}
	for !m.scan && len(rest) > 0 && fixable(rest[0]) {
		run, rest = append(run, rest[0]), rest[1:]
	}
	m.buckets = slice.Filter(bucketParts, func(p meta.Part) bool { return slices.Contains(run, p.Column) })
	for _, c := range m.Columns {
		switch chosen, ok := choices[c]; {
		case ok && slices.Contains(run, c):
			m.fixed = append(m.fixed, chosen)
		case ok && !chosen.all:
			m.filters = append(m.filters, chosen)
		}
	}
	return rest, nil
}

// findOrder works out what the clustering columns that are not fixed say of time.
func (m *mapping) findOrder(rest []*meta.Column) {
	pending := slice.Filter(m.clock.Parts, func(p meta.Part) bool { return !m.isFixed(p.Column) })
	first := slices.IndexFunc(rest, func(c *meta.Column) bool { return !m.isLabel(c) })
	if first < 0 || len(pending) == 0 {
		return
	}
	count := 0
	for count < len(pending) && first+count < len(rest) && rest[first+count] == pending[count].Column && pending[count].Sortable() {
		count++
	}
	if first == 0 && !m.scan {
		m.sliced = pending[:count]
	}
	m.descending = rest[first].Descending
	m.ordered = count == len(pending) && !slices.ContainsFunc(pending, func(p meta.Part) bool { return p.Descending != m.descending }) &&
		(!m.scan || !slices.ContainsFunc(m.OfKind(cassandra.PartitionKey), func(c *meta.Column) bool { return !m.isLabel(c) }))
}

// timeOrdered reports whether a partition's rows come in time order, whatever their series.
func (m *mapping) timeOrdered() bool { return m.ordered && len(m.sliced) > 0 }

func (m *mapping) isFixed(c *meta.Column) bool {
	return slices.ContainsFunc(m.fixed, func(f choice) bool { return f.Column == c }) ||
		slices.ContainsFunc(m.buckets, func(p meta.Part) bool { return p.Column == c })
}

func (m *mapping) checkTime() error {
	if len(m.clock.Parts) == 0 {
		return fault.Invalid.Errorf(`time: name the column of %s that holds the time, as in {"ts": "native"}: choose from %s`, m.Name, meta.Names(m.Columns))
	}
	return nil
}

// valueIndex returns the place of a column or path among those that are read, or -1.
func (m *mapping) valueIndex(name string) int {
	return slices.IndexFunc(m.values, func(v value) bool { return v.name == name })
}

// addValues adds columns or paths to those that are read, each once.
func (m *mapping) addValues(specKey string, names ...string) error {
	for _, name := range names {
		if name == "" || m.valueIndex(name) >= 0 {
			continue
		}
		v, err := m.parseValue(specKey, name)
		if err != nil {
			return err
		}
		m.values = append(m.values, v)
	}
	return nil
}

// parseSeries reads and checks what only reading series needs.
func (m *mapping) parseSeries() error {
	if err := cmp.Or(m.addValues("values", m.spec.Values...), m.checkTime()); err != nil {
		return err
	}
	for _, v := range m.values {
		switch c := v.column; {
		case v.named:
			return fault.Invalid.Errorf("values: %s is a label from names, and not a column: draw %s", v.name, c.Name)
		case v.paths != nil || bool(m.spec.Text) || c.Codec.IsNumber() || c.Codec.IsText():
		case c.IsComposite():
			return fault.Invalid.Errorf("values: column %s is a %s, not a number: name a path into it, such as %[1]s.key, or set text", c.Name, c.Type)
		default:
			return fault.Invalid.Errorf("values: column %s is a %s, not a number: choose another, set text, or read it with a rows or cql query", c.Name, c.Type)
		}
	}
	if len(m.values) == 0 {
		numbers := slice.Filter(m.Columns, func(c *meta.Column) bool { return c.Codec.IsNumber() && !c.IsKey() })
		return fault.Invalid.Errorf("values: name the columns of %s to draw; its numbers are %s", m.Name, cmp.Or(meta.Names(numbers), "none"))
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
