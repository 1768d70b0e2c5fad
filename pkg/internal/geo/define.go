package geo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
)

// define brings a layer, or a new one if old is nil, to the given settings. The
// definition is saved after what it promises exists, so a failure can be sent again.
func (s *Store) define(ctx context.Context, old *Layer, settings Settings) (*Layer, error) {
	if err := s.keyspace.Ensure(ctx); err != nil {
		return nil, err
	}
	if settings.ServerFunctions && (old == nil || !old.ServerFunctions) {
		if err := s.installFunctions(ctx); err != nil {
			return nil, fmt.Errorf("serverFunctions: %w", err)
		}
	}
	if old == nil {
		return s.create(ctx, settings)
	}
	layer := *old
	layer.Settings = settings
	layer.Renewing = old.Renewing || old.Retention != 0 && (settings.Retention == 0 || settings.Retention > old.Retention)
	if layer.Track != old.Track || layer.Renewing { // a renewal gives every fix another version
		layer.resetPositions()
	}
	if layer.compaction() != old.compaction() {
		if err := s.client.Define(ctx, "ALTER TABLE "+s.keyspace.Qualify(layer.Table)+" WITH "+layer.compaction()); err != nil {
			return nil, err
		}
	}
	if err := s.addIndexes(ctx, &layer); err != nil {
		return nil, err
	}
	if err := s.save(ctx, &layer); err != nil {
		return nil, err
	}
	if err := s.dropIndexes(ctx, &layer, old.Indexes); err != nil {
		return nil, err
	}
	if old.Positions != layer.Positions {
		if err := s.dropPositions(ctx, old.Positions); err != nil {
			return nil, err
		}
	}
	for _, finish := range []func(context.Context, *Layer) error{s.renew, s.fillIndexes, s.fillPositions} {
		if err := finish(ctx, &layer); err != nil {
			return nil, err
		}
	}
	return &layer, nil
}

// resetPositions gives the layer a key for positions that has none yet.
func (l *Layer) resetPositions() {
	if l.Positions, l.PositionsFilled = "", false; l.Track != "" {
		l.Positions = l.Table + "/" + rand.Text()
	}
}

var notInTableName = regexp.MustCompile(`[^a-z0-9]+`)

func (s *Store) create(ctx context.Context, settings Settings) (*Layer, error) {
	if layers, err := s.Layers(ctx); err != nil {
		return nil, err
	} else if len(layers) >= maxLayers {
		return nil, fault.Invalid.Errorf("a store can have at most %d layers: delete one, or use another storeKeyspace", maxLayers)
	}
	readable := notInTableName.ReplaceAllString(strings.ToLower(settings.Name), "_")
	layer := &Layer{Settings: settings, Table: fmt.Sprintf("features_%.16s_%.8s", readable, strings.ToLower(rand.Text()))}
	if err := s.keyspace.Create(ctx, layer.table()); err != nil {
		return nil, err
	}
	if err := s.addIndexes(ctx, layer); err != nil {
		return nil, errors.Join(err, s.dropTable(ctx, layer))
	}
	layer.resetPositions()
	layer.Filled, layer.PositionsFilled = layer.Indexes, layer.Track != ""
	if err := s.save(ctx, layer); !errors.Is(err, errRaced) {
		return layer, err
	}
	// What stood in the way may be this very layer: saved, its answer lost, and changed by another server since.
	winner, err := s.Layer(ctx, settings.Name)
	if err != nil || winner.Table == layer.Table {
		return winner, err
	}
	return nil, errors.Join(errRaced, s.dropTable(ctx, layer))
}

func (l *Layer) table() schema.Table {
	return schema.Table{
		Name: l.Table,
		Columns: []string{
			"time_bin int", "high_cell bigint", "low_cell bigint", "id text", "visibility text", "data blob",
			"time timestamp", "lon double", "lat double", // copies for Cassandra to filter on; a position only for points
			"PRIMARY KEY ((time_bin, high_cell), low_cell, id)",
		},
		Options: []string{l.compaction()},
	}
}

func (s Settings) compaction() string {
	if s.Compaction == leveled {
		return schema.LeveledCompaction
	}
	days := map[string]int{noBins: 7, daily: 1, weekly: 7, monthly: 30, yearly: 365}[s.TimeBin]
	return fmt.Sprintf("compaction = {'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': %d}", days)
}

var errRaced = fault.Conflict.Errorf("another request changed the layer meanwhile: send this one again")

// save stores a definition unless it has changed since it was read. Two servers that
// create one layer at once must agree on its table, which is worth a transaction.
func (s *Store) save(ctx context.Context, layer *Layer) error {
	encoded, err := json.Marshal(layer)
	if err != nil || string(encoded) == layer.stored {
		return err
	}
	table := s.keyspace.Qualify(layersTable.Name)
	statement := cassandra.Bind("UPDATE "+table+" SET definition = ? WHERE name = ? IF definition = ?", string(encoded), layer.Name, layer.stored)
	if layer.stored == "" {
		statement = cassandra.Bind("INSERT INTO "+table+" (definition, name) VALUES (?, ?) IF NOT EXISTS", string(encoded), layer.Name)
	}
	return s.swap(ctx, layer, statement, string(encoded))
}

// swap runs a conditional statement that leaves the layer with this definition, or with none.
func (s *Store) swap(ctx context.Context, layer *Layer, statement cassandra.Statement, definition string) error {
	applied, found, err := s.client.WriteIf(ctx, statement)
	if err != nil {
		return err
	}
	if current, _ := found["definition"].(string); !applied && current != definition {
		return errRaced
	}
	layer.stored = definition
	return nil
}

func (s *Store) dropTable(ctx context.Context, layer *Layer) error {
	return s.client.Define(ctx, "DROP TABLE IF EXISTS "+s.keyspace.Qualify(layer.Table))
}
