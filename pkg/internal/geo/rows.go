package geo

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/geo/feature"
)

// row is a row of a layer's table, as upkeep needs it.
type row struct {
	stamped
	partition
	low int64
	ttl int // 0 for none
}

// eachPage visits all of a layer's rows, whatever their labels.
func (s *Store) eachPage(ctx context.Context, layer *Layer, visit func([]row) error) error {
	largest := leastSizeBits
	if err := s.eachEntry(ctx, layer, "", nil, func(e entry) error { largest = max(largest, e.sizeBits); return nil }); err != nil {
		return err
	}
	return s.readRows(ctx, layer, cassandra.Statement{PageSize: pageSize(largest)}, visit)
}

// readRows completes a statement that has only its WHERE clause, and visits each page.
func (s *Store) readRows(ctx context.Context, layer *Layer, where cassandra.Statement, visit func([]row) error) error {
	where.CQL = "SELECT time_bin, high_cell, low_cell, id, visibility, data, writetime(data), ttl(data) FROM " + s.keyspace.Qualify(layer.Table) + where.CQL
	for page, err := range s.client.Pages(ctx, where) {
		if err != nil {
			return err
		}
		rows := make([]row, 0, page.Len())
		var r row
		var id, label string
		var blob []byte
		for ; page.Scan(&r.bin, &r.high, &r.low, &id, &label, &blob, (*int64)(&r.stamp), &r.ttl); blob = nil {
			if len(blob) == 0 { // expired a moment before its index columns
				continue
			}
			f, err := feature.FromBlob(id, label, blob)
			if err != nil {
				return err
			}
			r.Feature = &f
			rows = append(rows, r)
		}
		if err := visit(rows); err != nil {
			return err
		}
	}
	return nil
}

// current returns the feature as the newest of an id's versions stored it, or nil if that has no rows.
func (s *Store) current(ctx context.Context, layer *Layer, id string, versions []version) (found *stamped, err error) {
	if len(versions) == 0 || len(versions[len(versions)-1].rowKeys) == 0 {
		return nil, nil
	}
	v := versions[len(versions)-1]
	where := cassandra.Bind(" WHERE time_bin = ? AND high_cell = ? AND low_cell = ? AND id = ?", v.rowKeys[0], v.rowKeys[1], v.rowKeys[2], id)
	err = s.readRows(ctx, layer, where, func(rows []row) error {
		if len(rows) > 0 && rows[0].stamp == v.stamp {
			found = &rows[0].stamped
		}
		return nil
	})
	return found, err
}
