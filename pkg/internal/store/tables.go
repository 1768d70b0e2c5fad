package store

import "zerorow/pkg/internal/schema"

const (
	readingsTable   = "readings"
	daysTable       = "days"
	packsTable      = "packs"
	summariesTable  = "summaries"
	datapointsTable = "datapoints"
	zonesTable      = "zones"
	changesTable    = "changes"
)

var (
	entryColumns = []string{"name text", "fields map<text, text>", "PRIMARY KEY (name)"}
	blobColumns  = []string{"datapoint text", "bucket int", "start timestamp", "data blob", "PRIMARY KEY ((datapoint, bucket), start)"}
	leveled      = []string{schema.LeveledCompaction}
)

// Tables are the store's tables.
var Tables = []schema.Table{
	{Name: readingsTable, Columns: []string{
		"datapoint text", "bucket int", "ts timestamp", "value double", "PRIMARY KEY ((datapoint, bucket), ts)",
	}},
	{Name: daysTable, Options: leveled, Columns: []string{
		"datapoint text", "day int", "marks map<bigint, bigint>", "PRIMARY KEY (datapoint, day)",
	}},
	{Name: packsTable, Options: leveled, Columns: blobColumns},
	{Name: summariesTable, Options: leveled, Columns: blobColumns},
	{Name: datapointsTable, Options: leveled, Columns: entryColumns},
	{Name: zonesTable, Options: leveled, Columns: entryColumns},
	// A mark only has to outlive the copies that it outdates.
	{Name: changesTable, Options: []string{schema.LeveledCompaction, "default_time_to_live = 86400"}, Columns: []string{
		"scope text", "process bigint", "mark bigint", "PRIMARY KEY (scope, process)",
	}},
}
