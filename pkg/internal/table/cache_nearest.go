package table

import (
	"context"
	"maps"

	"zerorow/pkg/internal/series"
)

// findNearest searches like search.findNearest, but takes from the cache what it can: whole
// days that a read left there, and what the same search of settled time found before.
func (v *cacheView) findNearest(ctx context.Context, s *search, g *group, r series.Range) (*nearest, error) {
	all, key := s.newNearest(g, r), v.keyOf(g)
	var u unpacker
	for rest := r; !rest.Empty() && !all.complete(); {
		part, found, err := v.findInPart(ctx, s, g, key, rest, &u)
		if err != nil {
			return nil, err
		}
		maps.Copy(found.found, all.found) // those came from nearer parts
		all.found = found.found
		if s.from == newestFirst && found.searched.From > part.From || s.from == oldestFirst && found.searched.To < part.To {
			all.searched, all.gaveUp = s.upTo(r, s.farEnd(found.searched)), found.gaveUp
			break
		}
		if s.from == newestFirst {
			rest.To = part.From
		} else {
			rest.From = part.To
		}
	}
	return all, nil
}

// findInPart searches as much of the near end of rest as one source can answer for.
func (v *cacheView) findInPart(ctx context.Context, s *search, g *group, key cacheKey, rest series.Range, u *unpacker) (part series.Range, found *nearest, err error) {
	if s.nearEnd(rest) >= v.settled {
		part = rest.Intersect(series.Range{From: v.settled, To: series.MaxTime})
		found, err = s.findNearest(ctx, g, part, false)
		return part, found, err
	}
	searchKey, dayKey := key, key
	searchKey.within, searchKey.kind, dayKey.within = rest, firstReadings, dayOf(s.nearEnd(rest))
	if s.from == newestFirst {
		searchKey.kind = lastReadings
	}
	if e := v.get(searchKey); e != nil {
		found, err = v.nearestIn(ctx, s.newNearest(g, rest), e, u)
		found.searched, found.gaveUp = e.searched, e.gaveUp
		return rest, found, err
	}
	if e := v.get(dayKey); e != nil {
		part = rest.Intersect(dayKey.within)
		found, err = v.nearestIn(ctx, s.newNearest(g, part), e, u)
		return part, found, err
	}
	if found, err = s.findNearest(ctx, g, rest, true); err == nil {
		v.keepNearest(searchKey, found)
	}
	return rest, found, err
}

func (v *cacheView) nearestIn(ctx context.Context, n *nearest, e *entry, u *unpacker) (*nearest, error) {
	e.report(ctx, "Look-ups")
	for _, s := range e.series {
		err := u.unpack(e, s, v.source.texts, func(b series.Batch) error {
			b = b.Within(n.searched)
			for i := range b.Len() {
				n.offer(s.id, candidate{Point: b.At(i), columns: s.columns}, false)
			}
			return nil
		})
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

// keepNearest keeps the result of a search that only settled rows decided, unless another try might do better.
func (v *cacheView) keepNearest(key cacheKey, n *nearest) {
	if n.wanted(n.searched).To >= v.settled && key.within.To > v.settled || n.gaveUp && n.expected > 0 {
		return
	}
	b := newEntryBuilder(v.now)
	b.searched, b.gaveUp, b.notes = n.searched, n.gaveUp, n.notes
	for id, reading := range n.found {
		b.add(id, reading.columns, series.Batch{Times: []int64{reading.Time}, Values: []float64{reading.Value}}, v.source.Texts())
	}
	v.put(key, b.finish())
}
