package table

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

const (
	cellsPerPage = 20_000
	minPageSize  = 200
)

// order is the order in time that a statement asks for.
type order int

const (
	oldestFirst order = iota
	newestFirst
)

// selected returns the columns that are read, each once, those of the time first.
func (m *mapping) selected() []*meta.Column {
	return slice.Distinct(slices.Concat(m.clock.Columns(), slice.Map(m.values, func(v value) *meta.Column { return v.column }),
		m.varying, slice.Map(m.filters, func(c choice) *meta.Column { return c.Column })), func(c *meta.Column) *meta.Column { return c })
}

// expiring returns the selected columns that can have a TTL.
func (m *mapping) expiring() []*meta.Column {
	return slice.Filter(m.selected(), func(c *meta.Column) bool { return !c.IsKey() && c.Type != "counter" })
}

func (m *mapping) pageSize(shards int) int {
	return max(cellsPerPage/len(m.selected())/shards, minPageSize)
}

// restrict returns the conditions that pick one shard of a job.
func (m *mapping) restrict(j job, shard []meta.Term) *meta.Where {
	where, given := &meta.Where{}, slices.Clone(shard)
	finest := len(m.buckets) - 1
	for i, p := range m.buckets {
		if i < finest || len(j.periods) == 1 {
			given = append(given, p.With(j.periods[0].keys[i].Raw))
		}
	}
	where.Equal(given...)
	if len(j.periods) > 1 {
		where.Add(m.buckets[finest].Quoted()+" IN ?", cassandra.In(slice.Map(j.periods, func(p period) meta.Key { return p.keys[finest] })))
	}
	sliced := m.sliced
	if m.scan {
		for _, f := range m.filters {
			if len(f.values) == 1 && !f.IsComposite() {
				where.Equal(f.With(f.values[0].Raw))
			}
		}
		if parts := m.clock.Parts; len(parts) > 0 && parts[0].Sortable() && m.spec.Where[parts[0].Name] == nil {
			sliced = parts[:1]
		}
	}
	where.Compare(m.clock.Bound(sliced, given, j.within.From, meta.Lower), ">=")
	where.Compare(m.clock.Bound(sliced, given, j.within.To-1, meta.Upper), "<=")
	return where
}

// canOrder reports whether a job's statements can ask for either order in time.
// Cassandra refuses to page ORDER BY beside an IN list.
func (m *mapping) canOrder(j job) bool { return m.ordered && !m.scan && len(j.periods) <= 1 }

// statement returns the SELECT of one shard of a job, in the order wanted if it can be had.
// After the selected columns come the bucket's, if the job has several, and then any TTLs.
func (m *mapping) statement(j job, shard []meta.Term, wanted order) cassandra.Statement {
	what := []string{meta.ColumnList(m.selected())}
	if len(j.periods) > 1 {
		what = append(what, m.buckets[len(m.buckets)-1].Quoted())
	}
	if j.withTTL {
		for _, c := range m.expiring() {
			what = append(what, "TTL("+c.Quoted()+")")
		}
	}
	s := m.filtering(strings.Join(what, ", "), m.restrict(j, shard))
	if m.canOrder(j) && m.descending == (wanted == oldestFirst) {
		s.CQL += m.Reversed()
	}
	return s
}

// filtering returns a SELECT that lets the server filter, but only in a scan.
func (m *mapping) filtering(what string, where *meta.Where) cassandra.Statement {
	s := m.Select(what, where)
	if m.scan && !where.Empty() {
		s.CQL += " ALLOW FILTERING"
	}
	return s
}
