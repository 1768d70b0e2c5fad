package geo

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// idShards spreads a layer's ids over partitions few enough to write in batches. Stored rows depend on it.
const idShards = 256

func shardOf(id string) int { return int(crc32.ChecksumIEEE([]byte(id)) % idShards) }

// version records where one write put a feature.
//
// A writer records its version, writes its rows, reads the id's versions, and retires all
// but the newest. Of two writers that race, at least one sees the other. Rows are deleted at
// their own stamp, so a deletion also beats a row that is still on its way, and never a newer one.
type version struct {
	stamp      cassandra.Stamp
	visibility string
	rowKeys    []int64 // time bin, high cell and low cell of each row
}

// versions returns the versions of each id that has any, oldest first.
func (s *Store) versions(ctx context.Context, layer *Layer, ids []string) (map[string][]version, error) {
	byShard := map[int][]string{}
	for _, id := range ids {
		byShard[shardOf(id)] = append(byShard[shardOf(id)], id)
	}
	cql := "SELECT id, version, visibility, row_keys FROM " + s.keyspace.Qualify(idsTable.Name) + " WHERE layer_table = ? AND shard = ? AND id IN ?"
	found := make(map[string][]version, len(ids))
	var mu sync.Mutex
	err := fault.Each(ctx, 2*sideBySide, slices.Collect(maps.Keys(byShard)), func(ctx context.Context, _ int, shard int) error {
		var id string
		var v version
		return s.client.Each(ctx, cassandra.Bind(cql, layer.Table, shard, cassandra.In(byShard[shard])), func() error {
			mu.Lock()
			defer mu.Unlock()
			found[id] = append(found[id], v)
			return nil
		}, &id, (*int64)(&v.stamp), &v.visibility, &v.rowKeys)
	})
	return found, cassandra.Explain(err)
}

// retire deletes the rows of some versions, and only then forgets them.
func (s *Store) retire(ctx context.Context, layer *Layer, obsolete map[string][]version) error {
	deleteRow := "DELETE FROM " + s.keyspace.Qualify(layer.Table) + " USING TIMESTAMP ? WHERE time_bin = ? AND high_cell = ? AND low_cell = ? AND id = ?"
	// Each range covers the last, so a feature that keeps moving has one tombstone here, not one a move.
	forget := "DELETE FROM " + s.keyspace.Qualify(idsTable.Name) + " USING TIMESTAMP ? WHERE layer_table = ? AND shard = ? AND id = ? AND version <= ?"
	var rows batches[partition]
	var records batches[int]
	for id, versions := range obsolete {
		var newest int64
		for _, v := range versions {
			newest = max(newest, int64(v.stamp))
			for key := range slices.Chunk(v.rowKeys, 3) {
				rows.add(partition{int(key[0]), key[1]}, len(id), cassandra.Bind(deleteRow, int64(v.stamp), key[0], key[1], key[2], id))
			}
		}
		records.add(shardOf(id), len(id), cassandra.Bind(forget, newest, layer.Table, shardOf(id), id, newest))
	}
	if err := rows.send(ctx, s.client, cassandra.NextStamp()); err != nil {
		return err
	}
	return records.send(ctx, s.client, cassandra.NextStamp())
}

// after returns the stamp for a write that replaces a version, even one from a server whose clock runs ahead.
func after(stamp cassandra.Stamp) cassandra.Stamp {
	return max(cassandra.NextStamp(), renewed(stamp)+1)
}
