package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// Bounds on the walk back to each series' newest reading.
const (
	// From a range without a start, as for a value that is carried in.
	maxBucketsBack = 2000
	maxTimeBack    = 3653 * day
	// Rows pass by when a column is null, or when more series may yet turn up.
	maxRowsBack      = 200_000
	maxRowsBackInAll = 2_000_000
	walksAtOnce      = 16
)

// Latest returns the newest reading of each series: from where the Spec says
// that the writer keeps it, whatever its time, and otherwise from r.
func (s *Source) Latest(ctx context.Context, r series.Range) ([]series.Latest, error) {
	zeroRow := s.spec.zeroRow()
	if zeroRow == "" && (s.spec.Latest == nil || s.spec.Latest.Name == "") {
		return s.Last(ctx, r)
	}
	m, err := s.latestMapping(ctx, zeroRow)
	if err != nil {
		return nil, fmt.Errorf("latest: %w", err)
	}
	return (&Source{m, s.client, s.scope}).Last(ctx, series.Always)
}

// latestMapping maps the latest table, or the zero row, as a table without buckets.
func (s *Source) latestMapping(ctx context.Context, zeroRow string) (*mapping, error) {
	l, spec := s.layout, s.spec
	if name := spec.Latest.Name; name != "" {
		var err error
		if l, err = describe(ctx, s.client, s.scope, l.keyspace, name); err != nil {
			return nil, err
		}
	} else if len(spec.Bucket) == 0 {
		return nil, fault.Invalid.Errorf("a zero row is a bucket of its own: name the bucket column in bucket")
	}
	absent := func(name string) bool { return l.find(name) == nil }
	spec.Bucket, spec.Where, spec.Shards = nil, map[string]loose.Strings{}, maps.Clone(spec.Shards)
	spec.Ignore = slices.DeleteFunc(slices.Clone(spec.Ignore), absent)
	maps.DeleteFunc(spec.Shards, func(name string, _ loose.Int) bool { return absent(name) })
	for name, values := range s.spec.Where {
		// A constant of the key, such as a format's version, may well be left out there.
		if !absent(name) || len(values) != 1 {
			spec.Where[name] = values
		}
	}
	for name := range s.spec.Bucket {
		if !absent(name) {
			spec.Ignore = append(spec.Ignore, name)
			if zeroRow != "" {
				spec.Where[name] = loose.Strings{zeroRow}
			}
		}
	}
	return newMapping(l, spec)
}

// Last implements series.Source. It walks back from the end of r until every
// series has been found. If it gives up before the start of r, a notice says so.
func (s *Source) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	r = r.Intersect(series.Always)
	strands, err := s.strandCount()
	if err != nil || strands == 0 || r.Empty() {
		return nil, err
	}
	steps, reach, err := s.stepsBack(r, maxPartitions/strands)
	if err != nil {
		return nil, err
	}
	groups := s.groups()
	walks := each(groups, func(g *group) *walk {
		return &walk{Source: s, group: g, found: map[seriesID]series.Latest{}, horizon: series.MinTime,
			rowsLeft: min(maxRowsBack, maxRowsBackInAll/len(groups))}
	})
	if err := fault.Each(ctx, walksAtOnce, walks, func(ctx context.Context, _ int, w *walk) error { return w.run(ctx, steps, reach) }); err != nil {
		return nil, cassandra.Explain(err)
	}
	var newest []series.Latest
	horizon := series.MinTime
	for _, w := range walks {
		horizon = max(horizon, w.horizon)
		for _, found := range w.found {
			if found.Time >= w.horizon {
				newest = append(newest, found)
			}
		}
	}
	if horizon > r.From {
		notice := fmt.Sprintf("Table %s was searched back to %s. A series whose last reading is older is treated as having none.", s.name, spell(horizon))
		if r.From == series.MinTime {
			report.From(ctx).Note(notice)
		} else {
			report.From(ctx).Warn(notice)
		}
	}
	return newest, nil
}

// stepsBack returns the jobs of a walk, newest first and without their group,
// and the time that they stop short at, or MinTime.
func (m *mapping) stepsBack(r series.Range, limit int) (steps []job, reach int64, err error) {
	if len(m.buckets) == 0 {
		return []job{{within: r}}, series.MinTime, nil
	}
	reached := r
	if r.From == series.MinTime {
		limit, reached.From = min(limit, maxBucketsBack), series.Shift(r.To, -maxTimeBack)
	}
	if m.scheme.Count(reached) > int64(limit) {
		for period := range m.scheme.Backward(reached) {
			if limit--; limit == 0 {
				reached.From = period.From
				break
			}
		}
	}
	slots, err := m.slots(reached, 2*maxPartitions)
	steps = m.lists(slots, reached)
	slices.Reverse(steps)
	if reached.From == r.From {
		return steps, series.MinTime, err
	}
	return steps, reached.From, err
}

// A walk looks for the newest readings of one group.
type walk struct {
	*Source
	group    *group
	found    map[seriesID]series.Latest
	rowsLeft int
	horizon  int64 // where it gave up: an older reading may not be its series' newest
}

func (w *walk) run(ctx context.Context, steps []job, reach int64) error {
	for i, list := range steps {
		list.group = w.group
		// The newest bucket mostly settles it. After that, one statement passes over many empty ones.
		if i > 0 && len(list.slots) > 1 {
			occupied, err := w.occupied(ctx, list)
			if err != nil {
				return err
			}
			if !occupied {
				continue
			}
		}
		for _, j := range list.singly() {
			for _, strand := range j.strands {
				if err := w.read(ctx, j, strand); err != nil {
					return err
				}
			}
			if len(j.slots) == 0 || w.horizon > series.MinTime || w.complete(series.MinTime) {
				return nil
			}
			if w.rowsLeft <= 0 {
				w.horizon = j.slots[0].From
				return nil
			}
		}
	}
	w.horizon = reach
	return nil
}

// singly returns a job for each of j's buckets, newest first.
func (j job) singly() []job {
	if len(j.slots) == 0 {
		return []job{j}
	}
	jobs := each(j.slots, func(s slot) job { return job{j.group, []slot{s}, j.within} })
	slices.Reverse(jobs)
	return jobs
}

func (w *walk) occupied(ctx context.Context, j job) (bool, error) {
	for _, strand := range j.strands {
		statement := w.restrict(j, strand).statement(w.buckets[0].quoted(), w.layout)
		statement.CQL += " LIMIT 1"
		if found, err := w.client.First(ctx, statement, nil); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// read looks through one partition. Where it comes newest first, a row for each
// series is tried before whole pages are.
func (w *walk) read(ctx context.Context, j job, strand []term) error {
	statement := w.statement(j, strand, newestFirst)
	if expected := w.expected(); w.timeOrdered() && expected > 0 && expected < minPageSize {
		brief := statement
		brief.CQL += fmt.Sprintf(" LIMIT %d", expected)
		for c, err := range w.chunks(ctx, j, brief) {
			if w.take(c); err != nil || c.rows < expected || c.hasRows && w.complete(c.last) {
				return err
			}
		}
	}
	statement.PageSize = w.pageSize(4)
	for c, err := range w.chunks(ctx, j, statement) {
		if err != nil {
			return err
		}
		if w.take(c); !w.timeOrdered() || !c.hasRows {
			continue
		}
		if w.complete(c.last) {
			break
		}
		if w.rowsLeft <= 0 && c.rows == statement.PageSize {
			w.horizon = max(w.horizon, c.last)
			break
		}
	}
	return nil
}

func (w *walk) take(c chunk) {
	w.rowsLeft -= c.rows
	for _, r := range c.runs {
		for field, points := range r.fields {
			newest, known := w.found[seriesID{r.id, field}]
			for _, p := range points {
				if !series.IsNull(p.Value) && (!known || p.Time > newest.Time) {
					newest.Point, known = p, true
				}
			}
			if known && newest.Labels == nil {
				newest.Labels = w.labelsOf(r, field)
			}
			if known {
				w.found[seriesID{r.id, field}] = newest
			}
		}
	}
}

// expected returns how many sets of labels a group has, or 0 if only its rows can tell.
func (m *mapping) expected() int {
	count := 1
	for _, c := range m.varying {
		i := slices.IndexFunc(m.filters, func(f choice) bool { return f.column == c })
		if i < 0 || count > maxPartitions {
			return 0
		}
		count *= len(m.filters[i].values)
	}
	return count
}

// complete reports whether every series has a reading, of time t or later.
func (w *walk) complete(t int64) bool {
	if expected := w.expected(); expected == 0 || len(w.found) < expected*w.fieldCount() {
		return false
	}
	for _, found := range w.found {
		if found.Time < t {
			return false
		}
	}
	return true
}
