package table

import (
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/slice"
)

const (
	maxPartitions = 50_000 // in one query, beside the neighbours
	maxListLength = 20     // buckets in one IN list
	// A statement covers at most jobSpan, so that a year keeps several readers busy.
	jobSpan      = 62 * day
	maxJobSlices = 64
)

// A job reads some buckets of one group, with one statement for each shard.
type job struct {
	*group
	periods []period     // none if the table has no bucket
	within  series.Range // the rows to take from them
	span    int          // which of a read's spans it belongs to
	rest    int64        // neither it nor a later job of the span has an older row
	withTTL bool         // it also asks when the rows expire
}

// plan returns the jobs that read r, in time order and without their group. Shards counts those of all groups.
func (m *mapping) plan(r series.Range, shards int) ([]job, error) {
	jobs := []job{{within: r}}
	if len(m.buckets) > 0 {
		periods, err := m.periods(r)
		if err != nil {
			return nil, err
		}
		jobs = m.lists(periods, r)
	}
	// A few groups of large partitions would leave readers idle.
	if shards < 4 && len(m.sliced) > 0 && m.sliced[0].Anchors() {
		jobs = slices.Concat(slice.Map(jobs, job.cut)...)
	}
	return jobs, nil
}

// planFill is plan for days that are to be kept. They enter the cache job by job, so the jobs are short.
// Long buckets are read singly, since the key that tells their rows apart costs as much as the TTLs do.
func (m *mapping) planFill(r series.Range) ([]job, error) {
	jobs, err := m.plan(r, 1)
	if len(m.buckets) > 0 && m.bucketSize() > jobSpan/4 {
		jobs = slices.Concat(slice.Map(jobs, func(j job) []job { return j.singly(oldestFirst) })...)
	}
	rest := series.MaxTime
	for i := range slices.Backward(jobs) {
		rest = min(rest, jobs[i].within.From)
		jobs[i].rest, jobs[i].withTTL = rest, true
	}
	return jobs, err
}

// planGroups returns the jobs that read r: group by group, and each in time order.
func (m *mapping) planGroups(groups []*group, r series.Range) ([]job, error) {
	if err := m.checkSize(r, shardCount(groups)); err != nil || len(groups) == 0 || r.Empty() {
		return nil, err
	}
	planned, err := m.plan(r, shardCount(groups))
	var jobs []job
	for _, g := range groups {
		for _, j := range planned {
			j.group = g
			jobs = append(jobs, j)
		}
	}
	return jobs, err
}

// lists gathers buckets into the IN lists that Cassandra answers in time order.
func (m *mapping) lists(periods []period, r series.Range) []job {
	// A time that counts from its bucket can be bounded only in a statement of one bucket.
	relative := len(m.sliced) > 0 && !m.sliced[0].Anchors()
	alone := func(p period) bool { return relative && p.Intersect(r) != p.Range }
	var jobs []job
	for start, next := 0, 1; next <= len(periods); next++ {
		if next < len(periods) && !alone(periods[start]) && !alone(periods[next]) && m.extends(periods[start:next], periods[next]) {
			continue
		}
		if j, needed := (job{periods: periods[start:next], within: r}).narrowed(r); needed {
			jobs = append(jobs, j)
		}
		start = next
	}
	return jobs
}

// extends reports whether one IN list can take another bucket. Cassandra answers
// a list in the order of its keys, which for text need not be that of time.
func (m *mapping) extends(list []period, next period) bool {
	last, finest := list[len(list)-1], len(m.buckets)-1
	// A list cannot be read in reverse, so each of its buckets would be held whole.
	tooLargeToReverse := m.descending && next.To-next.From > int64(day+time.Hour)
	return len(list) < maxListLength && series.Seconds(list[0].From, next.To) <= jobSpan.Seconds() && !tooLargeToReverse &&
		m.buckets[finest].Kind == cassandra.PartitionKey &&
		sameKeys(last.keys[:finest], next.keys[:finest]) && last.keys[finest].Before(next.keys[finest])
}

// narrowed returns the part of the job that reads r, and whether there is one.
func (j job) narrowed(r series.Range) (job, bool) {
	if j.within = j.within.Intersect(r); len(j.periods) == 0 || j.within.Empty() {
		return j, !j.within.Empty()
	}
	j.periods = slice.Filter(j.periods, func(p period) bool { return overlaps(p.takes, j.within) })
	taken := series.Range{From: series.MaxTime, To: series.MinTime}
	for _, p := range j.periods {
		taken = series.Range{From: min(taken.From, p.takes.From), To: max(taken.To, p.takes.To)}
	}
	j.within = j.within.Intersect(taken)
	return j, !j.within.Empty()
}

// cut divides a job on one long partition into slices of time.
func (j job) cut() []job {
	count := series.Seconds(j.within.From, j.within.To) / jobSpan.Seconds()
	if len(j.periods) > 1 || count < 2 || count > maxJobSlices {
		return []job{j}
	}
	var cuts []job
	for rest := j.within; !rest.Empty(); rest.From = j.within.To {
		j.within = series.Range{From: rest.From, To: min(series.Shift(rest.From, jobSpan), rest.To)}
		cuts = append(cuts, j)
	}
	return cuts
}

// singly returns a job for each of j's buckets, in the order wanted.
func (j job) singly(wanted order) []job {
	if len(j.periods) <= 1 {
		return []job{j}
	}
	jobs := slice.Map(j.periods, func(p period) job {
		single := j
		single.periods, single.within = []period{p}, j.within.Intersect(p.takes)
		return single
	})
	if wanted == newestFirst {
		slices.Reverse(jobs)
	}
	return jobs
}
