package geo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/geo/cql2"
	"zerorow/pkg/internal/geo/curve"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/series"
)

const (
	// A scan takes over from this many partitions, if they are at least scanShare of the layer's.
	// The benchmark finds that it pays from a fifth where partitions are nearly empty, and from
	// four fifths where they are full. The directory cannot tell which, so the share lies between.
	scanFrom  = 256
	scanShare = 0.4
	// indexScanFrom is lower, because an index cannot be asked with an IN list.
	indexScanFrom = 16
	tokenRanges   = 16

	partitionsPerList = 10
	cellsPerLookup    = 20 // an area with more is sought among all the directory's cells
)

// plan is what a query needs of a layer.
type plan struct {
	layer  *Layer
	hints  cql2.Hints
	times  series.Range
	bounds shape.Box // holds every point that matches
	needs  []need
	scan   bool
	// sizeBits is that of the largest blob that may come.
	sizeBits int
}

// need is what is wanted of one occupied partition.
type need struct {
	partition
	curve.Part
	shapes bool // whether it has any that the caller may see
}

// read is the WHERE clause of one statement.
type read struct {
	keys    clause
	filters clause // on other columns
}

func (s *Store) plan(ctx context.Context, caller Caller, layer *Layer, q selection.Query) (*plan, error) {
	p := &plan{layer: layer, hints: q.Filter.Hints(), bounds: shape.World}
	p.times = q.Times.Intersect(p.hints.Times).Intersect(layer.retained(caller.Now))
	areas := append([]shape.Area{q.Area}, p.hints.Areas...)
	for _, area := range areas {
		p.bounds = p.bounds.Intersect(area.Bounds())
	}
	cover := curve.NewCover(shape.Smallest(areas), layer.Level)
	err := s.eachEntryNear(ctx, layer, p.times, cover.Partitions(cellsPerLookup), func(e entry) error {
		p.add(e, cover.Part(e.high), caller.Clearance.Allows(e.visibility))
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(p.needs) >= scanFrom || len(p.needs) >= indexScanFrom && !layer.indexTerms(p.hints.Comparisons).empty() {
		err = s.considerScan(ctx, caller, p)
	}
	return p, err
}

func (p *plan) add(e entry, part curve.Part, visible bool) {
	if !part.Whole && len(part.Spans) == 0 {
		return
	}
	p.sizeBits = max(p.sizeBits, e.sizeBits)
	if !visible || p.bounds.Empty() && !e.shapes {
		return
	}
	if last := len(p.needs) - 1; last >= 0 && p.needs[last].partition == e.partition {
		p.needs[last].shapes = p.needs[last].shapes || e.shapes
	} else {
		p.needs = append(p.needs, need{e.partition, part, e.shapes})
	}
}

var errTooMany = errors.New("too many partitions for a scan")

// considerScan counts the layer's partitions, for as long as a scan could pay.
func (s *Store) considerScan(ctx context.Context, caller Caller, p *plan) error {
	var last partition
	count, largest := 0, 0
	err := s.eachEntry(ctx, p.layer, "", nil, func(e entry) error {
		largest = max(largest, e.sizeBits)
		if e.partition != last && caller.Clearance.Allows(e.visibility) {
			last, count = e.partition, count+1
		}
		if scanShare*float64(count) > float64(len(p.needs)) {
			return errTooMany
		}
		return nil
	})
	if errors.Is(err, errTooMany) {
		return nil
	}
	p.scan, p.sizeBits = true, largest
	return err
}

// scanReads divide the ring. Apart from indexes they filter nothing: a page that takes long to fill times out.
func scanReads(indexed clause) []read {
	const token, step = "token(time_bin, high_cell)", math.MaxUint64/tokenRanges + 1
	reads := make([]read, tokenRanges)
	first := int64(math.MinInt64)
	for i := range reads {
		reads[i] = read{clause{}.and(token+" >= ?", first).and(token+" <= ?", first+(step-1)), indexed}
		first += step
	}
	return reads
}

// partitionReads take whole partitions by IN lists of up to perList, and the others by clustering range.
func (p *plan) partitionReads(indexed clause, perList int) []read {
	if !indexed.empty() {
		perList = 1
	}
	type group struct {
		bin    int
		shapes bool
	}
	var reads []read
	var groups []group
	whole := map[group][]int64{}
	for _, n := range p.needs {
		keys := clause{}.and("time_bin = ?", n.bin).and("high_cell = ?", n.high)
		filters := p.filters(n.bin, n.shapes)
		if g := (group{n.bin, n.shapes}); n.Whole && perList > 1 {
			if whole[g] = append(whole[g], n.high); len(whole[g]) == 1 {
				groups = append(groups, g)
			}
		} else if n.Whole {
			reads = append(reads, read{keys, filters.join(indexed)})
		}
		for _, span := range n.Spans {
			reads = append(reads, read{keys.and("low_cell >= ?", span.First).and("low_cell <= ?", span.Last), filters.join(indexed)})
		}
		if n.shapes && len(n.Above) > 0 {
			reads = append(reads, read{keys.and("low_cell IN ?", cassandra.In(n.Above)), filters})
		}
	}
	for _, g := range groups {
		for highs := range slices.Chunk(whole[g], perList) {
			reads = append(reads, read{clause{}.and("time_bin = ?", g.bin).and("high_cell IN ?", cassandra.In(highs)), p.filters(g.bin, g.shapes)})
		}
	}
	return reads
}

// filters are the ranges of time and position that Cassandra can apply to a partition.
// They pass no row that lacks the column, so each needs a partition where all have it.
func (p *plan) filters(bin int, shapes bool) (filters clause) {
	if from, to := p.times.Millis(); bin != timeless {
		if p.times.From > series.MinTime && p.layer.bin(p.times.From-1) == bin {
			filters = filters.and("time >= ?", cassandra.Millis(from))
		}
		if p.times.To < series.MaxTime && p.layer.bin(p.times.To) == bin {
			filters = filters.and("time < ?", cassandra.Millis(to))
		}
	}
	if shapes {
		return filters
	}
	return filters.between("lon", p.bounds.West, p.bounds.East, 180).between("lat", p.bounds.South, p.bounds.North, 90)
}

// statement completes a read. The selectors' values come first among the markers.
func (s *Store) statement(p *plan, selectors string, args []any, r read) cassandra.Statement {
	where := r.keys.join(r.filters)
	cql := "SELECT " + selectors + " FROM " + s.keyspace.Qualify(p.layer.Table) + " WHERE " + where.String()
	if !r.filters.empty() {
		cql += " ALLOW FILTERING"
	}
	// Derived, because a count of all rows would tell of hidden ones.
	return cassandra.Statement{CQL: cql, Args: slices.Concat(args, where.args), PageSize: pageSize(p.sizeBits), Derived: true}
}

// String describes the plan for the query inspector.
func (p *plan) String() string {
	if p.scan {
		return fmt.Sprintf("Plan: scan of %d token ranges, since %d partitions are wanted", tokenRanges, len(p.needs))
	}
	whole := 0
	for _, n := range p.needs {
		if n.Whole {
			whole++
		}
	}
	return fmt.Sprintf("Plan: curve at level %d; partitions read whole: %d, by clustering range: %d", p.layer.Level, whole, len(p.needs)-whole)
}
