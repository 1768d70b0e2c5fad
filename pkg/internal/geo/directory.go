package geo

import (
	"context"
	"math/bits"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// partition is the partition key of a layer's table.
type partition struct {
	bin  int
	high int64
}

// entry is a row of the directory. It says that a partition has had a feature of this
// sort. Entries are written before the rows, and are never removed: one too many only
// costs a read. The label is there so that a plan gives away nothing that is hidden.
type entry struct {
	partition
	visibility string
	shapes     bool // not a point
	sizeBits   int  // the blob has fewer than 1<<sizeBits bytes
}

const (
	leastSizeBits = 10
	pageBytes     = 8 << 20
)

func sizeBits(blob []byte) int { return max(bits.Len(uint(len(blob))), leastSizeBits) }

// pageSize returns how many rows of that size fill a page.
func pageSize(sizeBits int) int { return min(max(pageBytes>>sizeBits, 1), cassandra.DefaultPageSize) }

func (s *Store) addEntries(ctx context.Context, layer *Layer, entries map[entry]bool, stamp cassandra.Stamp) error {
	cql := "INSERT INTO " + s.keyspace.Qualify(directoryTable.Name) + " (layer_table, time_bin, high_cell, visibility, shapes, size_bits) VALUES (?, ?, ?, ?, ?, ?)"
	var writes batches[string]
	for e := range entries {
		writes.add(layer.Table, len(e.visibility), cassandra.Bind(cql, layer.Table, e.bin, e.high, e.visibility, e.shapes, e.sizeBits))
	}
	return writes.send(ctx, s.client, stamp)
}

// eachEntry visits a layer's entries, in the order of their partitions.
func (s *Store) eachEntry(ctx context.Context, layer *Layer, clause string, args []any, visit func(entry) error) error {
	cql := "SELECT time_bin, high_cell, visibility, shapes, size_bits FROM " + s.keyspace.Qualify(directoryTable.Name) + " WHERE layer_table = ?" + clause
	var e entry
	return s.client.Each(report.Without(ctx), cassandra.Bind(cql, append([]any{layer.Table}, args...)...),
		func() error { return visit(e) }, &e.bin, &e.high, &e.visibility, &e.shapes, &e.sizeBits)
}

// eachEntryNear visits at least the entries for some times and, unless highs is nil, some cells.
func (s *Store) eachEntryNear(ctx context.Context, layer *Layer, times series.Range, highs []int64, visit func(entry) error) error {
	inBin := func(bin int) error {
		if highs == nil {
			return s.eachEntry(ctx, layer, " AND time_bin = ?", []any{bin}, visit)
		}
		return s.eachEntry(ctx, layer, " AND time_bin = ? AND high_cell IN ?", []any{bin, cassandra.In(highs)}, visit)
	}
	if err := inBin(timeless); err != nil || layer.TimeBin == noBins || times.Empty() {
		return err
	}
	first, last := layer.bin(times.From), layer.bin(times.To-1)
	if first == last {
		return inBin(first)
	}
	if highs == nil {
		return s.eachEntry(ctx, layer, " AND time_bin >= ? AND time_bin <= ?", []any{first, last}, visit)
	}
	return s.eachEntry(ctx, layer, " AND time_bin >= ? AND time_bin <= ? AND high_cell IN ? ALLOW FILTERING", []any{first, last, cassandra.In(highs)}, visit)
}

// used reports whether a layer has ever had a feature.
func (s *Store) used(ctx context.Context, layer *Layer) (used bool, err error) {
	err = s.eachEntry(ctx, layer, " LIMIT 1", nil, func(entry) error { used = true; return nil })
	return used, err
}
