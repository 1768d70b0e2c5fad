// Package geo stores map features in Cassandra under a space-filling-curve index, and
// finds them again.
//
// A layer has a table of its own, since compaction and indexes belong to a table. Its
// partitions are a time bin and the high bits of a cell's id; the low bits and the
// feature's id order the rows. Four shared tables hold the layers' definitions, a
// directory of occupied partitions, where each id's rows are, and each track's newest fix.
//
// Cassandra only narrows what is read. Go decides what matches and who may see it.
package geo

import (
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/visibility"
)

// sideBySide is how many statements one request has in flight.
const sideBySide = 6

var (
	layersTable = schema.Table{
		Name:    "layers",
		Columns: []string{"name text", "definition text", "PRIMARY KEY (name)"},
	}
	directoryTable = schema.Table{
		Name: "feature_partitions",
		Columns: []string{
			"layer_table text", "time_bin int", "high_cell bigint", "visibility text", "shapes boolean", "size_bits int",
			"PRIMARY KEY (layer_table, time_bin, high_cell, visibility, shapes, size_bits)",
		},
		Options: []string{schema.LeveledCompaction},
	}
	idsTable = schema.Table{
		Name: "feature_ids",
		Columns: []string{
			"layer_table text", "shard int", "id text", "version bigint", "visibility text", "row_keys frozen<list<bigint>>",
			"PRIMARY KEY ((layer_table, shard), id, version)",
		},
		Options: []string{schema.LeveledCompaction},
	}
	positionsTable = schema.Table{
		Name: "feature_positions",
		Columns: []string{
			"positions text", "shard int", "track text", "visibility text", "fix blob", "doubted boolean",
			"PRIMARY KEY ((positions, shard), track, visibility)",
		},
		Optional: true, // no layer has a track before it exists
		Options:  []string{schema.LeveledCompaction},
	}

	// Tables are the tables that all layers share.
	Tables = []schema.Table{layersTable, directoryTable, idsTable, positionsTable}
)

// Store is the layers of one keyspace.
type Store struct {
	client   *cassandra.Client
	keyspace *schema.Keyspace
	defining *semaphore.Weighted // one change to a layer's definition at a time
}

// New returns the store in a keyspace that includes Tables.
func New(client *cassandra.Client, keyspace *schema.Keyspace) *Store {
	return &Store{client: client, keyspace: keyspace, defining: semaphore.NewWeighted(1)}
}

// Caller is who asks, and when.
type Caller struct {
	Clearance visibility.Clearance
	// MayDelete also lets them change a feature's label or a layer's retention.
	MayDelete bool
	// Others are the clearances that anybody can have. What none of them sees may be removed unseen.
	Others []visibility.Clearance
	// Force allows a retention so short that it is more likely a slip.
	Force bool
	Now   time.Time
}

// mayRemove reports whether the caller sees a label, or nobody does. A mistyped one would otherwise stay for ever.
func (c Caller) mayRemove(label string) bool {
	return c.Clearance.Allows(label) || c.MayDelete && !slices.ContainsFunc(c.Others, func(other visibility.Clearance) bool { return other.Allows(label) })
}
