package store

import (
	"context"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// load reads all entries. Those that are as known has them are not decoded again.
func (e *entries) load(ctx context.Context, known *catalog) (*snapshot, error) {
	began := time.Now()
	marks, err := e.readMarks(ctx)
	if err != nil {
		return nil, err
	}
	datapoints, err := readEntries(ctx, e, datapointsTable, nil, e.decoder(known))
	if err != nil {
		return nil, err
	}
	zones, err := readEntries(ctx, e, zonesTable, nil, (*cells).zone)
	return &snapshot{new(catalog).with(datapoints).withZones(zones), marks, began, began}, err
}

// reread returns a catalog with the entries of these keys, by table, as they are now.
func (e *entries) reread(ctx context.Context, c *catalog, keys map[string][]string) (*catalog, error) {
	if some := keys[datapointsTable]; len(some) > 0 {
		datapoints, err := readEntries(ctx, e, datapointsTable, some, e.decoder(c))
		if err != nil {
			return nil, err
		}
		c = c.with(datapoints)
	}
	if some := keys[zonesTable]; len(some) > 0 {
		zones, err := readEntries(ctx, e, zonesTable, some, (*cells).zone)
		if err != nil {
			return nil, err
		}
		c = c.withZones(zones)
	}
	return c, nil
}

func (e *entries) decoder(known *catalog) func(*cells, string) (*Datapoint, error) {
	return func(row *cells, key string) (d *Datapoint, err error) {
		if d = known.entry(key); d == nil || d.hash != row.hash() {
			d, err = row.datapoint(key)
		}
		if d.unsettled != 0 {
			e.onUnsettled(d)
		}
		return d, err
	}
}

// readEntries returns the entries of these keys, with nil for those that are gone. Without keys it returns all.
func readEntries[T any](ctx context.Context, e *entries, table string, keys []string, decode func(*cells, string) (*T, error)) (map[string]*T, error) {
	s := cassandra.Bind("SELECT name, fields FROM " + e.keyspace.Qualify(table))
	if keys != nil {
		s = cassandra.Bind(s.CQL+" WHERE name IN ?", cassandra.In(keys))
	}
	found := make(map[string]*T, len(keys))
	for _, key := range keys {
		found[key] = nil
	}
	var key string
	var row cells
	err := e.client.Each(ctx, s, func() (err error) {
		if found[key], err = decode(&row, key); err != nil {
			// It cannot be skipped: a zone's visibility would go with it.
			return fault.Conflict.Errorf("a row of the store's %s table is damaged: %w", table, err)
		}
		return nil
	}, &key, &row)
	return found, err
}
