package table

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
)

// order is the order in time that a statement asks for.
type order int

const (
	asStored order = iota
	oldestFirst
	newestFirst
)

// selection builds one SELECT.
type selection struct {
	conditions []string
	args       []any
}

func (s *selection) add(condition string, args ...any) {
	s.conditions, s.args = append(s.conditions, condition), append(s.args, args...)
}

func (s *selection) equal(terms []term) {
	for _, t := range terms {
		s.add(t.quoted()+" = ?", t.value)
	}
}

// compare adds a comparison of one column, or of several as a tuple.
func (s *selection) compare(terms []term, operator string) {
	if len(terms) == 0 {
		return
	}
	columns := strings.Join(each(terms, func(t term) string { return t.quoted() }), ", ")
	markers := strings.Repeat(", ?", len(terms))[2:]
	if len(terms) > 1 {
		columns, markers = "("+columns+")", "("+markers+")"
	}
	s.add(columns+" "+operator+" "+markers, each(terms, func(t term) any { return t.value })...)
}

func (s *selection) statement(what string, from *layout) cassandra.Statement {
	cql := "SELECT " + what + " FROM " + from.quoted()
	if len(s.conditions) > 0 {
		cql += " WHERE " + strings.Join(s.conditions, " AND ")
	}
	return cassandra.Bind(cql, s.args...)
}

func columnList(columns []*column) string { return strings.Join(each(columns, (*column).quoted), ", ") }

// selected returns the columns that are read, in the order that a decoder expects.
func (m *mapping) selected() []*column {
	return slices.Concat(m.clock.columns(), m.values, m.varying, each(m.filters, func(c choice) *column { return c.column }))
}

// restrict returns the conditions that pick one strand of a job.
func (m *mapping) restrict(j job, strand []term) *selection {
	s := &selection{}
	given := slices.Clone(strand)
	for i, p := range m.buckets {
		if i < len(m.buckets)-1 || len(j.slots) == 1 {
			given = append(given, term{p.column, j.slots[0].keys[i]})
		}
	}
	s.equal(given)
	if finest := len(m.buckets) - 1; len(j.slots) > 1 {
		s.add(m.buckets[finest].quoted()+" IN ?", cassandra.In(each(j.slots, func(s slot) key { return s.keys[finest] })))
	}
	sliced := m.sliced
	if m.scan {
		for _, f := range m.filters {
			if len(f.values) == 1 && !strings.ContainsRune(f.Type, '<') {
				s.equal([]term{{f.column, f.values[0]}})
			}
		}
		if parts := m.clock.parts; len(parts) > 0 && parts[0].sortable() && m.spec.Where[parts[0].Name] == nil {
			sliced = parts[:1]
		}
	}
	s.compare(m.clock.bound(sliced, given, j.within.From, lower), ">=")
	s.compare(m.clock.bound(sliced, given, j.within.To-1, upper), "<=")
	return s
}

// canOrder reports whether a job's statements can ask for either order in time.
// Cassandra refuses to page ORDER BY beside an IN list.
func (m *mapping) canOrder(j job) bool { return m.ordered && !m.scan && len(j.slots) <= 1 }

// statement returns the SELECT of one strand of a job, in the order wanted if it can be had.
func (m *mapping) statement(j job, strand []term, wanted order) cassandra.Statement {
	s := m.filtering(m.restrict(j, strand), m.selected())
	if wanted != asStored && m.canOrder(j) && m.descending == (wanted == oldestFirst) {
		s.CQL += m.reversed()
	}
	return s
}

// filtering returns the SELECT of these columns, which only in a scan lets the server filter.
func (m *mapping) filtering(restricted *selection, columns []*column) cassandra.Statement {
	s := restricted.statement(columnList(columns), m.layout)
	if m.scan && len(restricted.conditions) > 0 {
		s.CQL += " ALLOW FILTERING"
	}
	return s
}

// reversed returns the clause that reads a partition from its far end.
func (l *layout) reversed() string {
	first := l.ofKind(cassandra.Clustering)[0]
	if first.Descending {
		return " ORDER BY " + first.quoted() + " ASC"
	}
	return " ORDER BY " + first.quoted() + " DESC"
}
