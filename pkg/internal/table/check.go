package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// checkBuckets looks for rows that the mapping would never read. They are the
// only sign of a wrong size or origin, which otherwise loses rows unseen.
// It tries both ends of one partition that was read, and the place after it.
func (r *reader) checkBuckets(ctx context.Context, read progress, found *notes) error {
	if len(r.buckets) == 0 || !r.timeOrdered() {
		return nil
	}
	check := func(keys []meta.Key, from order) (int64, error) {
		t, exists, err := r.timeAtEnd(ctx, read.shard, keys, from)
		if exists && !r.finds(keys, t) {
			found.warn(r.strayWarning(keys, t))
		}
		return t, err
	}
	held := read.job.periods[read.period]
	if _, err := check(held.keys, oldestFirst); err != nil {
		return err
	}
	newest, err := check(held.keys, newestFirst)
	if next := r.nextIfSmaller(held, newest); err == nil && next != nil && !sameKeys(next, held.keys) {
		_, err = check(next, oldestFirst)
	}
	return err
}

func (m *mapping) strayWarning(keys []meta.Key, t int64) string {
	return fmt.Sprintf("Rows may be missing: bucket %s of %s holds a row of %s, which by the mapping belongs in %s. Check every, timezone and origin.",
		spellKeys(keys), m.Name, meta.Spell(t), spellKeys(m.keysAt(m.scheme, t)))
}

// overrunWarning is empty unless statements bound a column to which a count is added.
func (m *mapping) overrunWarning() string {
	boundsFirst := m.scan || len(m.sliced) > 0 && m.sliced[0].Anchors()
	if !boundsFirst || !m.clock.MayOverrun() {
		return ""
	}
	return fmt.Sprintf("Rows may be missing at the start of the range, since column %s counts far past %s. List %[2]s under bucket too, and give its size in every.",
		m.clock.Parts[1].Name, m.clock.Parts[0].Name)
}

func spellKeys(keys []meta.Key) string { return strings.Join(slice.Map(keys, meta.Key.String), ", ") }

// timeAtEnd returns the time of a partition's first row in this order, if it has one.
func (r *reader) timeAtEnd(ctx context.Context, fixed []meta.Term, keys []meta.Key, from order) (t int64, exists bool, err error) {
	whole := job{periods: []period{{keys: keys}}, within: series.Always}
	for p, err := range r.client.Pages(report.Without(ctx), meta.Limited(r.statement(whole, fixed, from), 1)) {
		if err != nil {
			return 0, false, err
		}
		if row := cassandra.NewRow(p.Columns()); p.Scan(row.Into...) {
			t, unreadable := r.clock.Read(row)
			return t, unreadable == nil, nil
		}
	}
	return 0, false, nil
}

// nextIfSmaller returns the bucket that would follow held if its newest row had filled it, or nil if it has.
func (m *mapping) nextIfSmaller(held period, newest int64) []meta.Key {
	if !held.Contains(newest) || slices.ContainsFunc(m.buckets, func(p meta.Part) bool { return p.Role == meta.Period }) {
		return nil
	}
	var shortest *calendar.Scheme
	for _, every := range bucket.UsualSizes {
		smaller, err := calendar.ParseScheme(every, m.spec.Timezone, string(m.spec.Origin))
		if err != nil {
			continue
		}
		if filled := smaller.At(newest); filled.From == held.From && filled.To < held.To {
			shortest, held.To = &smaller, filled.To
		}
	}
	if shortest == nil {
		return nil
	}
	return m.keysAt(*shortest, held.To)
}

// hintAtBuckets follows a read that found nothing. If the mapping would not find
// the rows of the table's first few partitions either, it shows one of them.
func (r *reader) hintAtBuckets(ctx context.Context, asked series.Range) error {
	const sampled = 4
	if len(r.buckets) == 0 || slices.ContainsFunc(r.buckets, func(p meta.Part) bool { return p.Kind != cassandra.PartitionKey }) {
		return nil
	}
	var partitions [][]meta.Term
	// A hint is not worth a failure, as on a cluster that lacks some other partition's replicas.
	_, _ = r.Partitions(report.Without(ctx), r.client, sampled, func(key []meta.Term) { partitions = append(partitions, key) })
	var missed [][]meta.Key
	for _, key := range partitions {
		keys := slice.Map(r.buckets, func(p meta.Part) meta.Key {
			return key[slices.IndexFunc(key, func(t meta.Term) bool { return t.Column == p.Column })].Value
		})
		others := slice.Filter(key, func(t meta.Term) bool { _, isBucket := r.spec.Bucket[t.Name]; return !isBucket })
		if !r.isZeroRow(keys) && r.missesRows(ctx, others, keys) {
			missed = append(missed, keys)
		}
	}
	if 2*len(missed) > len(partitions) {
		report.From(ctx).Warn(fmt.Sprintf("Table %s has no rows in the buckets that were asked for, such as %s, but has others, such as %s. Check the bucket's encoding, every and origin.",
			r.Name, spellKeys(r.keysAt(r.scheme, asked.To-1)), spellKeys(missed[0])))
	}
	return cassandra.Explain(ctx.Err())
}

func (m *mapping) isZeroRow(keys []meta.Key) bool {
	zero, err := m.buckets[0].Parse(m.spec.ZeroRow())
	return err == nil && zero.Equal(keys[0])
}

// missesRows reports whether a partition has a row at either end that the mapping would not read.
func (r *reader) missesRows(ctx context.Context, fixed []meta.Term, keys []meta.Key) bool {
	// Only the partition key is fixed, so no order but that of the first clustering column can be asked for.
	whole := r.restrict(job{periods: []period{{keys: keys}}, within: series.Always}, fixed)
	ends := []string{""}
	if len(r.OfKind(cassandra.Clustering)) > 0 {
		ends = append(ends, r.Reversed())
	}
	return slices.ContainsFunc(ends, func(end string) bool {
		statement := r.Select(meta.ColumnList(r.clock.Columns()), whole)
		statement.CQL += end
		for p, err := range r.client.Pages(report.Without(ctx), meta.Limited(statement, 1)) {
			if err != nil {
				break
			}
			if row := cassandra.NewRow(p.Columns()); p.Scan(row.Into...) && row.Value(len(row.Types)-1) != nil {
				t, err := r.clock.Read(row)
				return err != nil || !r.finds(keys, t)
			}
		}
		return false
	})
}
