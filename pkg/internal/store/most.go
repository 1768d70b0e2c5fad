package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/schema"
)

const (
	maxMOSTName = 100
	// Each table costs every node a schema change and about 2 MiB of heap.
	maxNewTables = 50
)

// mostColumns are a MOST table's, as system_schema lists them: by name.
var mostColumns = []string{"day timestamp partition_key none", "ts timestamp clustering asc", "value double regular none"}

// most is the layout of TU Wien's MOST toolkit: a table for each datapoint,
// partitioned by the month's first midnight in a zone that is recorded nowhere.
// MOST may be writing beside us, so nothing is remembered between requests.
type most struct {
	client   *cassandra.Client
	keyspace *schema.Keyspace
	months   calendar.Scheme // cuts the months that a table does not have yet
	defining *semaphore.Weighted
}

// NewMOST returns the store in a MOST keyspace. A month that a table lacks is begun at midnight in zone.
func NewMOST(client *cassandra.Client, keyspace *schema.Keyspace, zone *time.Location) *Store {
	return &Store{layout: &most{client, keyspace, calendar.Monthly.In(zone), semaphore.NewWeighted(1)}}
}

func (*most) close() {}

// tables tells, for each table of the keyspace, whether it has MOST's columns and no others.
func (l *most) tables(ctx context.Context) (map[string]bool, error) {
	columns := map[string][]string{}
	var table, name, dataType, kind, order string
	err := l.client.Each(report.Without(ctx), cassandra.Bind(
		"SELECT table_name, column_name, type, kind, clustering_order FROM system_schema.columns WHERE keyspace_name = ?", l.keyspace.Name()),
		func() error {
			columns[table] = append(columns[table], strings.Join([]string{name, dataType, kind, order}, " "))
			return nil
		}, &table, &name, &dataType, &kind, &order)
	isMOST := make(map[string]bool, len(columns))
	for table, found := range columns {
		isMOST[table] = slices.Equal(found, mostColumns)
	}
	return isMOST, err
}

func (l *most) catalog(ctx context.Context) (*catalog, error) {
	tables, err := l.tables(ctx)
	var names []string
	for name, isMOST := range tables {
		if isMOST {
			names = append(names, name)
		}
	}
	return withTables(&catalog{}, names), err
}

func withTables(c *catalog, names []string) *catalog {
	datapoints := make(map[string]*Datapoint, len(names))
	for _, name := range names {
		datapoints[name] = &Datapoint{Name: name, stored: stored{key: name}}
	}
	return c.with(datapoints)
}

func (l *most) admit(ctx context.Context, parts []part, created []*Datapoint) error {
	for _, p := range parts {
		if month := l.months.At(0); month.From == zeroBucket && p.readings.Within(month.Range).Len() > 0 {
			return fault.Invalid.Errorf("datapoint %.60q: a MOST table cannot hold January 1970, whose key is that of the zero row", p.datapoint.Name)
		}
	}
	if len(created) == 0 {
		return nil
	}
	tables, err := l.tables(ctx)
	if err != nil {
		return err
	}
	for _, d := range created {
		if isMOST, exists := tables[d.Name]; exists && !isMOST {
			return fault.Conflict.Errorf("table %s.%s exists, and does not have MOST's columns: choose another name", l.keyspace.Name(), d.Name)
		}
		if err := checkMOSTName(d.Name); err != nil {
			return err
		}
	}
	if len(created) > maxNewTables {
		return fault.Invalid.Errorf("this write would create %d tables in a MOST keyspace, and the limit is %d: send fewer new datapoints at once", len(created), maxNewTables)
	}
	return nil
}

var droppedByMOST = regexp.MustCompile(`[^A-Za-z0-9]`)

// checkMOSTName takes only the names that MOST leaves as they are. It would
// store any other in one table with all those that fold to the same.
func checkMOSTName(name string) error {
	folded := strings.ToLower(droppedByMOST.ReplaceAllString(name, ""))
	switch {
	case folded == "" || folded[0] <= '9' || len(folded) > maxMOSTName:
		return fault.Invalid.Errorf("%.60q cannot name a MOST table: use up to %d of a-z and 0-9, starting with a letter", name, maxMOSTName)
	case folded != name:
		return fault.Invalid.Errorf("MOST would fold %.60q into the table %s, along with other names: write to %[2]q, or to another name of a-z and 0-9", name, folded)
	}
	return nil
}

// create does not derive a table's id from its name, as package schema does:
// a table that is dropped and made again would get its old rows back from hints.
func (l *most) create(ctx context.Context, c *catalog, datapoints []*Datapoint) (*catalog, error) {
	if err := l.keyspace.Create(ctx); err != nil {
		return nil, err
	}
	var names []string
	for _, d := range datapoints {
		if err := l.define(ctx, "CREATE TABLE IF NOT EXISTS "+l.rows(d).table+" (day timestamp, ts timestamp, value double, PRIMARY KEY (day, ts))"); err != nil {
			return nil, fmt.Errorf("creating table %s.%s: %w", l.keyspace.Name(), d.Name, err)
		}
		names = append(names, d.Name)
	}
	return withTables(c, names), nil
}

func (l *most) drop(ctx context.Context, d *Datapoint) error {
	return l.define(ctx, "DROP TABLE IF EXISTS "+l.rows(d).table)
}

// define makes one schema change at a time, since two nodes that create a table at once give it two ids.
func (l *most) define(ctx context.Context, cql string) error {
	if err := l.defining.Acquire(ctx, 1); err != nil {
		return cassandra.Explain(err)
	}
	defer l.defining.Release(1)
	return l.client.Define(ctx, cql)
}

func (l *most) rows(d *Datapoint) rows {
	return rows{client: l.client, table: l.keyspace.Qualify(d.Name), bucketColumn: "day"}
}
