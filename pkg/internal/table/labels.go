package table

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
)

const nameSuffix = "_name"

// Filter is one of a dashboard's ad hoc filters. A missing label is empty.
type Filter struct {
	Label  string
	Passes func(value string) bool
}

func (m *mapping) isLabel(c *meta.Column) bool { return m.spec.IsLabel(c.Name, c.IsKey()) }

// parseLabels checks ignore and labels, and reads names.
func (m *mapping) parseLabels() error {
	for _, name := range m.spec.Ignore {
		if _, err := m.Need("ignore", name); err != nil {
			return err
		}
	}
	for _, name := range m.spec.Labels {
		c, err := m.Need("labels", name)
		if err != nil {
			return err
		}
		if !m.isLabel(c) {
			return fault.Invalid.Errorf("labels: column %s is also in time, bucket, shards or ignore: keep one", name)
		}
	}
	m.names = map[string]map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.spec.Names)) {
		c, err := m.Need("names", name)
		if err != nil {
			return err
		}
		if !m.isLabel(c) {
			return fault.Invalid.Errorf("names: column %s is no label: list it under labels", name)
		}
		if taken := m.Find(name + nameSuffix); taken != nil && m.isLabel(taken) {
			return fault.Invalid.Errorf("names: column %s is a label already: remove %s from names", taken.Name, name)
		}
		m.names[name] = map[string]string{}
		for text, given := range m.spec.Names[name] {
			// A label spells its value in one way, such as a uuid in lower case.
			if key, err := c.Parse(text); err == nil {
				m.names[name][key.String()] = string(given)
			}
		}
	}
	return nil
}

// nameOf returns a value's name, or the value if it has none.
func (m *mapping) nameOf(column, value string) string { return cmp.Or(m.names[column][value], value) }

// named returns a copy of some columns' labels, with their names.
func (m *mapping) named(columns series.Labels) series.Labels {
	labels := maps.Clone(columns)
	maps.Copy(labels, m.constants)
	for column := range m.names {
		if value, given := labels[column]; given {
			labels[column+nameSuffix] = m.nameOf(column, value)
		}
	}
	return labels
}

// fieldLabel returns the label that names the value, which gives way to a column called field.
func (m *mapping) fieldLabel() string {
	if c := m.Find("field"); c != nil && m.isLabel(c) {
		return "value_field"
	}
	return "field"
}

// labelNames returns the labels of a row, sorted.
func (m *mapping) labelNames() []string {
	columns := series.Labels{}
	for _, c := range m.Columns {
		if m.isLabel(c) {
			columns[c.Name] = ""
		}
	}
	return slices.Sorted(maps.Keys(m.named(columns)))
}

// labelsOf returns the labels of one series of the rows with these columns, and whether it passes the filters.
func (s *Source) labelsOf(columns series.Labels, field int) (series.Labels, bool) {
	labels := s.named(columns)
	if !s.spec.Coalesce {
		labels[s.fieldLabel()] = s.values[field].name
	}
	return labels, !slices.ContainsFunc(s.Filters, func(f Filter) bool { return !f.Passes(labels[f.Label]) })
}

// labelChoices returns the values that where gives each label that varies within
// a group, and their combinations' count. That is 0 if only the rows can tell.
func (m *mapping) labelChoices() (choices []choice, count int) {
	count = 1
	for _, c := range m.varying {
		i := slices.IndexFunc(m.filters, func(f choice) bool { return f.Column == c })
		if i < 0 || count > maxPartitions {
			return nil, 0
		}
		choices, count = append(choices, m.filters[i]), count*len(m.filters[i].values)
	}
	return choices, count
}

// Known implements series.Source. It lists the series that where names in full.
func (s *Source) Known(ctx context.Context) ([]series.Labels, error) {
	choices, count := s.labelChoices()
	if count == 0 || slices.ContainsFunc(s.fixed, func(c choice) bool { return c.all }) {
		return nil, nil
	}
	groups, err := s.groups(ctx)
	if err != nil {
		return nil, err
	}
	if count*len(groups) > maxPartitions {
		return nil, fault.Invalid.Errorf("where names more than %d series of %s: choose fewer values", maxPartitions, s.Name)
	}
	var known []series.Labels
	for _, terms := range combinations(choices) {
		for _, g := range groups {
			columns := maps.Clone(g.labels)
			for _, t := range terms {
				columns[t.Name] = t.Value.String()
			}
			for field := range s.fieldCount() {
				if labels, passes := s.labelsOf(columns, field); passes {
					known = append(known, labels)
				}
			}
		}
	}
	return known, nil
}
