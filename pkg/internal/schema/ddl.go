package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"zerorow/pkg/internal/cassandra"
)

// Table is one of the plugin's own tables.
type Table struct {
	Name    string
	Columns []string // as in CREATE TABLE, the primary key last
	Options []string // what follows WITH, joined by AND
	// Optional is for a table that its readers can do without: one that is newer than
	// the first release, or is rebuilt from others. The next write creates it.
	Optional bool
}

const commentFormat = cassandra.StoreComment + ", format %d"

// LeveledCompaction suits tables whose rows are overwritten and read back often.
const LeveledCompaction = "compaction = {'class': 'LeveledCompactionStrategy'}"

func (k *Keyspace) createKeyspaceCQL(server cassandra.Server) string {
	replication := k.replication
	if len(replication) == 0 {
		replication = map[string]int{server.Datacenter: 3}
		if server.Alone {
			replication[server.Datacenter] = 1
		}
	}
	entries := []string{"'class': 'NetworkTopologyStrategy'"}
	for _, datacenter := range slices.Sorted(maps.Keys(replication)) {
		entries = append(entries, fmt.Sprintf("%s: %d", cassandra.Literal(datacenter), replication[datacenter]))
	}
	return fmt.Sprintf("CREATE KEYSPACE IF NOT EXISTS %s WITH replication = {%s}", cassandra.Quote(k.name), strings.Join(entries, ", "))
}

// createTableCQL derives the table's id from its name. Two nodes that create a
// table at once would otherwise each invent one, and one's rows would be lost.
func (k *Keyspace) createTableCQL(table Table) string {
	name := k.Qualify(table.Name)
	options := append(slices.Clone(table.Options),
		commentOption(),
		"ID = "+uuid.NewSHA1(uuid.NameSpaceURL, []byte("zerorow:"+name)).String())
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n  %s\n) WITH %s",
		name, strings.Join(table.Columns, ",\n  "), strings.Join(options, "\n  AND "))
}

func (k *Keyspace) upgradeTableCQL(table Table) string {
	return "ALTER TABLE " + k.Qualify(table.Name) + " WITH " + commentOption()
}

func commentOption() string {
	return "comment = " + cassandra.Literal(fmt.Sprintf(commentFormat, Version))
}
