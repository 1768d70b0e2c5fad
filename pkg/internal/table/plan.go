package table

import (
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const (
	maxPartitions = 50_000 // in one query
	maxListLength = 20     // buckets in one IN list
	// A statement covers at most jobSpan, so that a year keeps several readers busy.
	jobSpan      = 62 * day
	maxJobSlices = 64
	// Writers take the bucket and the time from two looks at the clock, or from
	// two clocks, so a bucket is read for rows this far outside its period.
	strayReach = day
)

// A group is the series that share the values of their fixed labels. It has one
// strand of partitions, or one for each shard.
type group struct {
	labels  series.Labels
	strands [][]term
}

// A slot is a bucket with the values of its columns.
type slot struct {
	series.Range
	keys []key
}

// A job reads some buckets of one group, with one statement for each strand.
type job struct {
	*group
	slots  []slot       // none if the table has no bucket
	within series.Range // the rows to take from them
}

// strandCount returns how many partitions each bucket has, or refuses too many.
func (m *mapping) strandCount() (int, error) {
	count := 1
	for _, c := range m.fixed {
		if count *= len(c.values); count > maxPartitions {
			return 0, fault.Invalid.Errorf("where and shards make more than %d partitions of %s: choose fewer values of %s", maxPartitions, m.name, c.Name)
		}
	}
	for _, c := range m.filters {
		count *= min(len(c.values), 1)
	}
	return count, nil
}

func (m *mapping) groups() []*group {
	labelled := keep(m.fixed, func(c choice) bool { return m.isLabel(c.column) })
	merged := combinations(keep(m.fixed, func(c choice) bool { return !m.isLabel(c.column) }))
	return each(combinations(labelled), func(terms []term) *group {
		g := &group{labels: series.Labels{}}
		for _, t := range terms {
			g.labels[t.Name] = t.value.String()
		}
		g.strands = each(merged, func(more []term) []term { return slices.Concat(terms, more) })
		return g
	})
}

// slots returns the buckets that r touches, oldest first, unless they are more than limit.
func (m *mapping) slots(r series.Range, limit int) ([]slot, error) {
	planned, err := bucket.Plan(m.scheme, r, limit, m.encodings()...)
	if err != nil {
		return nil, err
	}
	var slots []slot
	for _, b := range planned {
		keys, last := m.keysOf(b), len(slots)-1
		switch {
		case keys == nil: // the columns cannot hold this bucket, so it has no rows
		case last >= 0 && slices.EqualFunc(slots[last].keys, keys, key.equal):
			slots[last].To = b.To
		default:
			slots = append(slots, slot{b.Range, keys})
		}
	}
	return slots, nil
}

func (m *mapping) encodings() []bucket.Encoding {
	return each(m.buckets, func(p part) bucket.Encoding { return p.Encoding })
}

func (m *mapping) keysOf(b bucket.Bucket) []key {
	keys := make([]key, len(m.buckets))
	for i, p := range m.buckets {
		var err error
		if keys[i], err = p.keyOf(b.Key[i]); err != nil {
			return nil
		}
	}
	return keys
}

// plan returns the jobs that read r: group by group, and each in time order.
func (m *mapping) plan(r series.Range) ([]job, error) {
	strands, err := m.strandCount()
	if err != nil || strands == 0 || r.Empty() {
		return nil, err
	}
	steps := []job{{within: r}}
	if len(m.buckets) > 0 {
		slots, err := m.slots(r, maxPartitions/strands)
		if err != nil && strands > 1 {
			err = fmt.Errorf("%w, or choose fewer values in where: each bucket is %d partitions, and a query reads at most %d", err, strands, maxPartitions)
		}
		if err != nil {
			return nil, fmt.Errorf("bucket column %s: %w", m.buckets[len(m.buckets)-1].Name, err)
		}
		steps = m.lists(slots, r)
	}
	// A few groups of large partitions would leave readers idle.
	if strands < 4 && len(m.sliced) > 0 && m.sliced[0].anchors() {
		steps = slices.Concat(each(steps, job.cut)...)
	}
	var jobs []job
	for _, g := range m.groups() {
		for _, step := range steps {
			step.group = g
			jobs = append(jobs, step)
		}
	}
	return jobs, nil
}

// lists gathers buckets into the IN lists that Cassandra answers in time order.
func (m *mapping) lists(slots []slot, r series.Range) []job {
	reach, seen := strayReach, map[string]bool{}
	for _, s := range slots {
		name := fmt.Sprint(s.keys)
		if seen[name] {
			reach = 0 // a partition that is read twice must not give a row twice
		}
		seen[name] = true
	}
	// A time that counts from its bucket can be bounded only in a statement of one bucket.
	relative := len(m.sliced) > 0 && !m.sliced[0].anchors()
	var jobs []job
	for start, next := 0, 1; next <= len(slots); next++ {
		outer := next == 1 || next == len(slots)-1
		if next < len(slots) && !(relative && outer) && m.extends(slots[start:next], slots[next]) {
			continue
		}
		within := series.Range{From: series.Shift(slots[start].From, -reach), To: series.Shift(slots[next-1].To, reach)}
		jobs = append(jobs, job{slots: slots[start:next], within: within.Intersect(r)})
		start = next
	}
	return jobs
}

// extends reports whether one IN list can take another bucket. Cassandra answers
// a list in the order of its keys, which for text need not be that of time.
func (m *mapping) extends(list []slot, next slot) bool {
	last, finest := list[len(list)-1], len(m.buckets)-1
	// A list cannot be read in reverse, so each of its buckets would be held whole.
	tooLargeToReverse := m.descending && next.To-next.From > int64(day+time.Hour)
	return len(list) < maxListLength && series.Seconds(list[0].From, next.To) <= jobSpan.Seconds() && !tooLargeToReverse &&
		m.buckets[finest].Kind == cassandra.PartitionKey &&
		slices.EqualFunc(last.keys[:finest], next.keys[:finest], key.equal) && last.keys[finest].before(next.keys[finest])
}

// cut divides a job on one long partition into slices of time.
func (j job) cut() []job {
	count := series.Seconds(j.within.From, j.within.To) / jobSpan.Seconds()
	if len(j.slots) > 1 || count < 2 || count > maxJobSlices {
		return []job{j}
	}
	var cuts []job
	for rest := j.within; !rest.Empty(); rest.From = j.within.To {
		j.within = series.Range{From: rest.From, To: min(series.Shift(rest.From, jobSpan), rest.To)}
		cuts = append(cuts, j)
	}
	return cuts
}

// slotAt returns the job's bucket that holds t, or the one nearest to it.
func (j job) slotAt(t int64) slot {
	for _, s := range j.slots {
		if t < s.To {
			return s
		}
	}
	return j.slots[len(j.slots)-1]
}
