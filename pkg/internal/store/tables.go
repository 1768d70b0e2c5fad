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
	changeLogTable  = "change_log"
)

var (
	entryColumns = []string{"name text", "fields map<text, text>", "PRIMARY KEY (name)"}
	blobColumns  = []string{"datapoint text", "bucket int", "start timestamp", "data blob", "PRIMARY KEY ((datapoint, bucket), start)"}
	leveled      = []string{schema.LeveledCompaction}
	// A change only has to outlive the copies of the catalog that it outdates.
	keptForADay = []string{schema.LeveledCompaction, "default_time_to_live = 86400"}
)

// Tables are the store's tables. Wherever they hold a datapoint, it is by its storage key.
var Tables = []schema.Table{
	{Name: readingsTable, Columns: []string{
		"datapoint text", "bucket int", "ts timestamp", "value double", "PRIMARY KEY ((datapoint, bucket), ts)",
	}},
	{Name: daysTable, Options: leveled, Columns: []string{
		"datapoint text", "day int", "marks map<bigint, bigint>", "PRIMARY KEY (datapoint, day)",
	}},
	{Name: packsTable, Options: leveled, Columns: blobColumns, Optional: true},
	{Name: summariesTable, Options: leveled, Columns: blobColumns, Optional: true},
	{Name: datapointsTable, Options: leveled, Columns: entryColumns},
	{Name: zonesTable, Options: leveled, Columns: entryColumns},
	{Name: changesTable, Options: keptForADay, Columns: []string{
		"scope text", "process bigint", "mark bigint", "PRIMARY KEY (scope, process)",
	}},
	{Name: changeLogTable, Options: keptForADay, Optional: true, Columns: []string{
		"process bigint", "stamp bigint", "entry_table text", "entry_keys frozen<list<text>>", "PRIMARY KEY (process, stamp)",
	}},
}
