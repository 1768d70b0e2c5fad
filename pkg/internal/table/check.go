package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// checkBuckets looks for rows that the mapping would seek in another bucket. They
// are the only sign of a wrong zone or size, which otherwise loses rows unseen.
// It tries both ends of one partition that was read, and the place after it.
func (s *Source) checkBuckets(ctx context.Context, read progress) error {
	if !read.hasRows || len(s.buckets) == 0 || !s.timeOrdered() {
		return nil
	}
	held := read.job.slotAt(read.last)
	if _, err := s.checkEnd(ctx, read.strand, held.keys, oldestFirst); err != nil {
		return err
	}
	newest, err := s.checkEnd(ctx, read.strand, held.keys, newestFirst)
	if next := s.nextIfSmaller(held, newest); err == nil && next != nil && !slices.EqualFunc(next, held.keys, key.equal) {
		_, err = s.checkEnd(ctx, read.strand, next, oldestFirst)
	}
	return err
}

// checkEnd warns if the first row of a partition does not belong there. It returns the row's time, or MinTime.
func (s *Source) checkEnd(ctx context.Context, strand []term, keys []key, from order) (int64, error) {
	whole := job{group: &group{labels: series.Labels{}}, slots: []slot{{keys: keys}}, within: series.Always}
	statement := s.statement(whole, strand, from)
	statement.CQL += " LIMIT 1"
	t := series.MinTime
	for c, err := range s.chunks(report.Without(ctx), whole, statement) {
		if err != nil || !c.hasRows {
			return t, err
		}
		if t = c.last; !slices.EqualFunc(s.keysAt(s.scheme, t), keys, key.equal) {
			report.From(ctx).Warn(fmt.Sprintf("Rows may be missing: bucket %v of %s holds a row of %s, "+
				"which by the mapping belongs in another. Check every, timezone and origin.", keys, s.name, spell(t)))
		}
	}
	return t, nil
}

// nextIfSmaller returns the bucket that would follow held if its newest row had filled it, or nil if it has.
func (m *mapping) nextIfSmaller(held slot, newest int64) []key {
	if !held.Contains(newest) || slices.ContainsFunc(m.buckets, func(p part) bool { return p.role == period }) {
		return nil
	}
	for _, every := range slices.SortedFunc(slices.Values(usualSizes), func(a, b string) int { return cmp.Compare(sizeOf(a), sizeOf(b)) }) {
		smaller, err := calendar.ParseScheme(every, "", string(m.spec.Origin))
		if err != nil {
			continue
		}
		smaller = smaller.In(m.scheme.Zone())
		if filled := smaller.At(newest); filled.From == held.From && filled.To < held.To {
			return m.keysAt(smaller, filled.To)
		}
	}
	return nil
}

// keysAt returns the values of the bucket columns for time t in a scheme, or nil if they cannot hold them.
func (m *mapping) keysAt(scheme calendar.Scheme, t int64) []key {
	planned, err := bucket.Plan(scheme, series.Range{From: t, To: t + 1}, 1, m.encodings()...)
	if err != nil || len(planned) == 0 {
		return nil
	}
	return m.keysOf(planned[0])
}
