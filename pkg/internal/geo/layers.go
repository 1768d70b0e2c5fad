package geo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

// Layers returns every layer, by name.
func (s *Store) Layers(ctx context.Context) ([]*Layer, error) {
	layers, err := s.readLayers(ctx, "")
	slices.SortFunc(layers, func(a, b *Layer) int { return strings.Compare(a.Name, b.Name) })
	return layers, err
}

// Layer returns one layer, or an error of kind fault.NotFound. Definitions are not
// cached: one small read is cheaper than a row filed under an outdated one.
func (s *Store) Layer(ctx context.Context, name string) (*Layer, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	layers, err := s.readLayers(ctx, " WHERE name = ?", name)
	if err != nil {
		return nil, err
	}
	if len(layers) == 0 {
		return nil, fault.NotFound.Errorf("there is no layer %q", name)
	}
	return layers[0], nil
}

func (s *Store) readLayers(ctx context.Context, where string, args ...any) ([]*Layer, error) {
	if exists, err := s.keyspace.Exists(ctx); !exists {
		return nil, err
	}
	var layers []*Layer
	var name, definition string
	statement := cassandra.Bind("SELECT name, definition FROM "+s.keyspace.Qualify(layersTable.Name)+where, args...)
	err := s.client.Each(report.Without(ctx), statement, func() error {
		layer := &Layer{stored: definition}
		if err := json.Unmarshal([]byte(definition), layer); err != nil {
			return fault.Conflict.Errorf("the definition of layer %q is damaged: %w", name, err)
		}
		layers = append(layers, layer)
		return nil
	}, &name, &definition)
	return layers, err
}

// PutLayers creates or changes layers. It checks all the changes before it makes any.
func (s *Store) PutLayers(ctx context.Context, caller Caller, changes []Change) ([]Settings, error) {
	if err := s.defining.Acquire(ctx, 1); err != nil {
		return nil, cassandra.Explain(err)
	}
	defer s.defining.Release(1)

	before, after := make([]*Layer, len(changes)), make([]Settings, len(changes))
	for i, change := range changes {
		name := change.name()
		if i == maxLayers || slices.ContainsFunc(after[:i], func(s Settings) bool { return s.Name == name && name != "" }) {
			return nil, fault.Invalid.Errorf("name each layer once, and at most %d of them", maxLayers)
		}
		var err error
		if before[i], after[i], err = s.consider(ctx, caller, change); err != nil {
			return nil, fmt.Errorf("layer %.80q: %w", name, err)
		}
	}
	for i, settings := range after {
		if _, err := s.define(ctx, before[i], settings); err != nil {
			return nil, fmt.Errorf("layer %q: %w", settings.Name, err)
		}
	}
	return after, nil
}

// consider returns the layer, if it exists, and what a permitted change makes of it.
func (s *Store) consider(ctx context.Context, caller Caller, change Change) (*Layer, Settings, error) {
	layer, err := s.Layer(ctx, change.name())
	if fault.KindOf(err) == fault.NotFound {
		settings, err := change.applyTo(defaults(change.name()))
		return nil, settings, cmp.Or(err, checkRetention(settings, caller))
	} else if err != nil {
		return nil, Settings{}, err
	}
	settings, err := change.applyTo(layer.Settings)
	if err != nil {
		return nil, settings, err
	}
	if settings.TimeBin != layer.TimeBin || settings.Level != layer.Level {
		if used, err := s.used(ctx, layer); err != nil {
			return nil, settings, err
		} else if used {
			return nil, settings, fault.Conflict.Errorf("timeBin and level are fixed once a layer has had features: make a new layer")
		}
	}
	if settings.Retention == layer.Retention {
		return layer, settings, nil
	}
	if !caller.MayDelete {
		return nil, settings, fault.Forbidden.Errorf("changing a retention takes the role that may delete")
	}
	return layer, settings, cmp.Or(checkRetention(settings, caller), s.checkSeesAll(ctx, layer, caller))
}

func checkRetention(settings Settings, caller Caller) error {
	if length := time.Duration(settings.Retention); length > 0 && length < time.Hour && !caller.Force {
		return fault.Invalid.Errorf("a retention of %s is under an hour: write 6mo for six months and 30d for 30 days, or add force=true", settings.Retention)
	}
	return nil
}

// ensureLayer returns a layer, creating it with the given settings if it is missing.
func (s *Store) ensureLayer(ctx context.Context, settings Settings) (*Layer, error) {
	if layer, err := s.Layer(ctx, settings.Name); fault.KindOf(err) != fault.NotFound {
		return layer, err
	}
	if err := s.defining.Acquire(ctx, 1); err != nil {
		return nil, cassandra.Explain(err)
	}
	defer s.defining.Release(1)
	if layer, err := s.Layer(ctx, settings.Name); fault.KindOf(err) != fault.NotFound {
		return layer, err
	}
	layer, err := s.define(ctx, nil, settings)
	if errors.Is(err, errRaced) {
		return s.Layer(ctx, settings.Name)
	}
	return layer, err
}

// DeleteLayer removes a layer with all its features. The definition goes last, so a failure can be sent again.
func (s *Store) DeleteLayer(ctx context.Context, caller Caller, name string) error {
	layer, err := s.Layer(ctx, name)
	if err != nil {
		return err
	}
	if err := s.checkSeesAll(ctx, layer, caller); err != nil && !cassandra.IsMissing(err) {
		return err
	}
	if err := s.dropTable(ctx, layer); err != nil {
		return err
	}
	if err := s.dropPositions(ctx, layer.Positions); err != nil {
		return err
	}
	var leftovers batches[int]
	leftovers.add(-1, 0, cassandra.Bind("DELETE FROM "+s.keyspace.Qualify(directoryTable.Name)+" WHERE layer_table = ?", layer.Table))
	for shard := range idShards {
		leftovers.add(shard, 0, cassandra.Bind("DELETE FROM "+s.keyspace.Qualify(idsTable.Name)+" WHERE layer_table = ? AND shard = ?", layer.Table, shard))
	}
	if err := leftovers.send(ctx, s.client, cassandra.NextStamp()); err != nil {
		return err
	}
	statement := cassandra.Bind("DELETE FROM "+s.keyspace.Qualify(layersTable.Name)+" WHERE name = ? IF definition = ?", name, layer.stored)
	return s.swap(ctx, layer, statement, "")
}

// checkSeesAll refuses a change to a whole layer if only others may see some of it.
func (s *Store) checkSeesAll(ctx context.Context, layer *Layer, caller Caller) error {
	suspects := map[partition]bool{}
	err := s.eachEntry(ctx, layer, "", nil, func(e entry) error {
		if !caller.mayRemove(e.visibility) {
			suspects[e.partition] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	cql := "SELECT visibility FROM " + s.keyspace.Qualify(layer.Table) + " WHERE time_bin = ? AND high_cell = ?"
	return fault.Each(ctx, sideBySide, slices.Collect(maps.Keys(suspects)), func(ctx context.Context, _ int, p partition) error {
		var label string
		return s.client.Each(ctx, cassandra.Bind(cql, p.bin, p.high), func() error {
			if !caller.mayRemove(label) {
				return fault.Forbidden.Errorf("this takes the labels of all the layer's features")
			}
			return nil
		}, &label)
	})
}
