package table

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

const (
	// maxDaysAtOnce bounds the days, times the groups, that one read looks up.
	maxDaysAtOnce = 250_000
	// The bytes of each: its key, its dayLoad and, if it is not in the cache, its entryBuilder.
	bytesPerDay = 300 + entryOverhead
)

// A cacheView is the part of a Cache that one query on one mapping sees. A nil one keeps nothing.
type cacheView struct {
	*Cache
	source  *Source
	owner   uint64
	mapping []byte // all that decides what a group's readings are, but for the group
	now     time.Time
	settled int64 // the UTC midnight before which rows no longer change
}

// cacheView returns nil unless the user has said that the rows settle.
func (s *Source) cacheView(ctx context.Context) (*cacheView, error) {
	if s.view != nil || s.Cache == nil || s.spec.SettledAfter == 0 {
		return s.view, nil
	}
	if ok, err := s.tellsTTLs(ctx); !ok {
		s.Cache = nil
		return nil, err
	}
	version, err := s.Version(ctx, s.client)
	if err != nil {
		return nil, err
	}
	// Names and the values of fixed labels do not change a group's readings, so panels that differ in them share days.
	spec := s.spec
	spec.Keyspace, spec.Names, spec.Latest, spec.Where = s.Keyspace, nil, nil, maps.Clone(spec.Where)
	for _, c := range s.fixed {
		delete(spec.Where, c.Name)
	}
	mapping, err := json.Marshal([]any{version, spec, slice.Map(s.fixed, func(c choice) string { return c.Name })})
	now := time.Now()
	s.view = &cacheView{Cache: s.Cache, source: s, owner: s.Cache.owner.Load(), mapping: mapping, now: now,
		settled: series.Floor(series.Time(now.Add(-time.Duration(s.spec.SettledAfter))), day)}
	return s.view, err
}

// tellsTTLs reports whether the server says when the values expire. It does not for
// the columns of a key, nor in Cassandra 4.0 for a collection or user type that is not frozen.
func (s *Source) tellsTTLs(ctx context.Context) (bool, error) {
	if !slices.ContainsFunc(s.selected(), func(c *meta.Column) bool { return !c.IsKey() }) {
		report.From(ctx).Note("Nothing is kept in memory, since all the columns are in the primary key, and Cassandra cannot tell when those expire.")
		return false, nil
	}
	for _, c := range slice.Filter(s.expiring(), (*meta.Column).IsComposite) {
		_, err := s.client.First(report.Without(ctx), meta.Limited(s.Select("TTL("+c.Quoted()+")", &meta.Where{}), 1), nil)
		if fault.KindOf(err) == fault.Invalid {
			report.From(ctx).Note(fmt.Sprintf("Nothing is kept in memory, since this server cannot tell when column %s expires.", c.Name))
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// keyOf returns a group's key, without a range.
func (v *cacheView) keyOf(g *group) cacheKey {
	hash := sha256.New()
	hash.Write(v.mapping)
	for _, shard := range g.shards {
		hash.Write([]byte(termsID(slices.SortedFunc(slices.Values(shard), func(a, b meta.Term) int { return strings.Compare(a.Name, b.Name) }))))
	}
	return cacheKey{owner: v.owner, group: [16]byte(hash.Sum(nil))}
}

func dayOf(t int64) series.Range {
	start := series.Floor(t, day)
	return series.Range{From: start, To: start + int64(day)}
}

// divide cuts a read into spans, and claims the settled days that are not in the cache. The caller must abandon them in the end.
func (v *cacheView) divide(ctx context.Context, groups []*group, r series.Range) ([]span, error) {
	whole := slice.Map(groups, func(g *group) span { return span{group: g, within: r} })
	if v == nil || r.From >= v.settled {
		return whole, nil
	}
	settled := series.Range{From: dayOf(r.From).From, To: min(dayOf(r.To-1).To, v.settled)}
	days := int(calendar.Daily.Count(settled))
	// An open start is days by the hundred thousand, nearly all empty.
	tooMany := days*len(groups) > maxDaysAtOnce || r.From == series.MinTime || v.source.checkSize(settled, shardCount(groups)) != nil
	if tooMany {
		report.From(ctx).Plan("settledAfter: too many days of too many series to keep")
		return whole, nil
	}
	if err := budget.Reserve(ctx, days*len(groups)*bytesPerDay); err != nil {
		return nil, err
	}
	keys := make([]cacheKey, 0, days*len(groups))
	for _, g := range groups {
		key := v.keyOf(g)
		for key.within = dayOf(settled.From); key.within.From < settled.To; key.within = dayOf(key.within.To) {
			keys = append(keys, key)
		}
	}
	loads, own := v.claim(keys)
	var spans []span
	for i, g := range groups {
		spans = append(spans, spansOf(g, loads[i*days:(i+1)*days], own[i*days:])...)
		if r.To > v.settled {
			spans = append(spans, span{group: g, within: series.Range{From: v.settled, To: r.To}})
		}
	}
	return spans, nil
}

// spansOf joins a group's consecutive days that are read in the same way.
func spansOf(g *group, loads []*dayLoad, own []bool) []span {
	var spans []span
	for i, f := range loads {
		if i == 0 || own[i] != own[i-1] {
			spans = append(spans, span{group: g, within: f.key.within})
		}
		last := &spans[len(spans)-1]
		if last.within.To = f.key.within.To; own[i] {
			last.fills = append(last.fills, f)
		} else {
			last.kept = append(last.kept, f)
		}
	}
	return spans
}

// abandon ends the loads that a read did not complete, so that the queries which wait for them read those days themselves.
func (v *cacheView) abandon(spans []span) {
	for _, s := range spans {
		for _, f := range s.fills {
			if f != nil {
				v.complete(f, nil)
			}
		}
	}
}

func (f *dayLoad) wait(ctx context.Context) (*entry, error) {
	if f.done != nil {
		select {
		case <-f.done:
		case <-ctx.Done():
			return nil, cassandra.Explain(ctx.Err())
		}
	}
	return f.entry, nil
}

// report tells the inspector that an entry was used, and repeats the warnings that its rows gave.
func (e *entry) report(ctx context.Context, what string) {
	collector := report.From(ctx)
	collector.Sum(report.Stat{Name: what + " from memory", Value: 1})
	collector.Max(report.Stat{Name: "Age of the oldest in memory", Unit: "s", Value: time.Since(e.read).Round(time.Second).Seconds()})
	for _, text := range e.warnings {
		collector.Warn(text)
	}
}
