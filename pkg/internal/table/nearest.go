package table

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
)

// Last implements series.Source.
func (s *Source) Last(ctx context.Context, r series.Range) ([]series.Latest, error) {
	return s.nearest(ctx, r, newestFirst, false)
}

// First implements series.Source.
func (s *Source) First(ctx context.Context, r series.Range) ([]series.Latest, error) {
	return s.nearest(ctx, r, oldestFirst, false)
}

// nearest searches from one end of r until it has every series. If it stops short of the other, it says so.
func (s *Source) nearest(ctx context.Context, r series.Range, from order, mustFinish bool) ([]series.Latest, error) {
	r = r.Intersect(series.Always)
	groups, err := s.groups(ctx)
	if err != nil || len(groups) == 0 || r.Empty() {
		return nil, err
	}
	view, err := s.cacheView(ctx)
	if err != nil {
		return nil, err
	}
	search, results := s.newSearch(from, len(groups), maxRowsEach), make([]*nearest, len(groups))
	err = fault.Each(ctx, searchesAtOnce, groups, func(ctx context.Context, i int, g *group) (err error) {
		if view != nil {
			results[i], err = view.findNearest(ctx, search, g, r)
		} else {
			results[i], err = search.findNearest(ctx, g, r, false)
		}
		return err
	})
	if err != nil {
		return nil, cassandra.Explain(err)
	}
	var found []series.Latest
	searched, gaveUp := r, false
	for _, n := range results {
		if !n.complete() {
			searched, gaveUp = searched.Intersect(n.searched), gaveUp || n.gaveUp
		}
		for id, reading := range n.found {
			if labels, passes := s.labelsOf(reading.columns, id.field); passes {
				found = append(found, series.Latest{Labels: labels, Point: reading.Point})
			}
		}
	}
	return found, search.explain(ctx, r, searched, gaveUp, mustFinish)
}

// explain reports a search that did not cover r.
func (s *search) explain(ctx context.Context, r, searched series.Range, gaveUp, mustFinish bool) error {
	if r.To == series.MaxTime && (s.from == newestFirst || !gaveUp) {
		searched.To = r.To // buckets well ahead of the present are taken to be empty
	}
	if searched == r {
		return nil
	}
	extent, open := "back to "+meta.Spell(searched.From), r.From == series.MinTime
	if searched.From == r.From {
		extent, open = "up to "+meta.Spell(searched.To), r.To == series.MaxTime
	}
	// Without an end, a search for series that nobody named can only ever stop somewhere.
	_, named := s.labelChoices()
	notice := fmt.Sprintf("Table %s was searched %s. A series that has readings only beyond that is treated as having none.", s.Name, extent)
	switch {
	case open && (!gaveUp || named == 0):
		report.From(ctx).Note(notice)
	case mustFinish:
		return fault.Invalid.Errorf("table %s could be searched only %s, so series may be missing: "+
			"name its table of latest values under latest, choose fewer values in where, or narrow the time range", s.Name, extent)
	default:
		report.From(ctx).Warn(notice)
	}
	return nil
}

// nearest is the goal of finding, for each series of a group, the reading that is nearest to one end of a range.
type nearest struct {
	search   *search
	merges   bool // the group has several shards
	expected int  // how many series it has, or 0 if only its rows can tell
	found    map[seriesID]candidate
	notes    notes

	searched series.Range
	gaveUp   bool
}

// A candidate is a reading, and where it lies.
type candidate struct {
	series.Point
	columns series.Labels
	bucket  int64
}

func (s *search) newNearest(g *group, r series.Range) *nearest {
	_, count := s.labelChoices()
	return &nearest{search: s, merges: len(g.shards) > 1, expected: count * s.fieldCount(), found: map[seriesID]candidate{}, searched: r}
}

// findNearest searches the table itself.
func (s *search) findNearest(ctx context.Context, g *group, r series.Range, withTTL bool) (*nearest, error) {
	n := s.newNearest(g, r)
	w, err := s.walk(ctx, g, r, withTTL, n)
	if err != nil {
		return nil, err
	}
	if n.searched, n.gaveUp = w.searched, w.gaveUp; n.gaveUp {
		maps.DeleteFunc(n.found, func(_ seriesID, reading candidate) bool { return !n.searched.Contains(reading.Time) })
	}
	return n, nil
}

func (n *nearest) complete() bool { return n.expected > 0 && len(n.found) >= n.expected }

func (n *nearest) take(ctx context.Context, j job, p page) error {
	const bytesPerSeries = 1024
	before, descends := len(n.found), n.search.ordered && n.search.descending
	if n.search.canOrder(j) {
		descends = n.search.from == newestFirst
	}
	for _, r := range p.runs {
		for field, points := range r.fields {
			for _, point := range points {
				n.offer(seriesID{r.id, field}, candidate{point, r.columns, r.bucket}, descends)
			}
		}
	}
	for _, more := range p.notes {
		n.notes.merge(more)
	}
	return budget.Reserve(ctx, (len(n.found)-before)*bytesPerSeries)
}

// offer takes a reading if it is nearer. Among those of one time, it takes the one that Read puts at the near end.
func (n *nearest) offer(id seriesID, c candidate, descending bool) {
	if series.IsNull(c.Value) {
		return
	}
	if held, known := n.found[id]; known {
		later := cmp.Or(byTime(c.Point, held.Point), cmp.Compare(c.bucket, held.bucket))
		if n.merges {
			later = byTimeAndValue(c.Point, held.Point)
		}
		backward := n.search.from == newestFirst
		if backward && later < 0 || !backward && later > 0 || later == 0 && descending == backward {
			return
		}
	}
	n.found[id] = c
}

// wanted includes the time of the farthest reading, since another partition may have one of the same time.
func (n *nearest) wanted(r series.Range) series.Range {
	if !n.complete() {
		return r
	}
	taken := series.Range{From: series.MaxTime, To: series.MinTime}
	for _, c := range n.found {
		taken = series.Range{From: min(taken.From, c.Time), To: max(taken.To, c.Time+1)}
	}
	return n.search.upTo(r, n.search.farEnd(taken))
}

func (n *nearest) passed(t int64) bool {
	wanted := n.wanted(series.Always)
	return !wanted.Contains(t) || !n.merges && t == n.search.farEnd(wanted)
}

func (n *nearest) sizes() readSizes {
	sizes := readSizes{page: n.search.pageSize(4)}
	switch labelSets := n.expected / n.search.fieldCount(); {
	case labelSets == 0:
		sizes.sparse = minPageSize
	case labelSets < minPageSize:
		sizes.likely = labelSets
	}
	return sizes
}
