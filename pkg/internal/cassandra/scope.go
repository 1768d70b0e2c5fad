package cassandra

import (
	"cmp"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
)

// StoreComment begins the comment of every table of a store, in every format.
const StoreComment = "Zero Row store"

// closedKeyspaces are those of Cassandra, ScyllaDB and DSE that show other tables' data:
// statements in flight, traces, batches, transactions and the keys of large partitions.
var closedKeyspaces = []string{
	"system", "system_views", "system_traces", "system_distributed", "system_distributed_everywhere",
	"system_accord", "system_accord_debug", "dse_audit", "dse_perf", "dse_security",
}

// nodeTables are the tables of keyspace system that only describe the nodes.
var nodeTables = []string{"local", "peers", "peers_v2"}

// Scope is the part of a cluster that CQL, mapped tables and browsing may read.
// Names are exact, as system_schema has them.
type Scope struct {
	Default string   // the keyspace of a table named without one
	Allowed []string // if any, the only keyspaces
	Store   string   // the keyspace of the data source's own store, whose rows carry visibility labels
	MOST    string   // the keyspace of its MOST store, whose rows carry none
}

// Resolve returns the keyspace to read, given the one named (or none), or says
// why it may not be read. Client.Describe then judges each table.
func (s Scope) Resolve(keyspace string) (string, error) {
	keyspace = cmp.Or(keyspace, s.Default)
	switch {
	case keyspace == "":
		return "", fault.Invalid.Errorf("name the table's keyspace, or set a default keyspace in the data source's settings")
	case keyspace == "system_auth":
		return "", fault.Forbidden.Errorf("keyspace system_auth holds credentials and is never read")
	case slices.Contains(s.Allowed, keyspace):
	case len(s.Allowed) > 0:
		return "", fault.Forbidden.Errorf("keyspace %q is not in allowedKeyspaces (%s)", keyspace, strings.Join(s.Allowed, ", "))
	case slices.Contains(closedKeyspaces, keyspace):
		return "", fault.Forbidden.Errorf("keyspace %s shows the data of other tables, so it is read only if allowedKeyspaces names it", keyspace)
	}
	return keyspace, nil
}

// ResolveFor is Resolve for reading one table.
func (s Scope) ResolveFor(keyspace, table string) (string, error) {
	if len(s.Allowed) == 0 && cmp.Or(keyspace, s.Default) == "system" && slices.Contains(nodeTables, table) {
		return "system", nil
	}
	return s.Resolve(keyspace)
}

// checkComment refuses the tables of a store, since reading them as plain tables would bypass visibility labels.
func (s Scope) checkComment(keyspace, comment string) error {
	switch {
	case !strings.HasPrefix(comment, StoreComment), keyspace == s.MOST:
		return nil
	case keyspace == s.Store:
		return fault.Forbidden.Errorf("keyspace %q holds the plugin's own store: read that with a series, latest or features query", keyspace)
	case !slices.Contains(s.Allowed, keyspace):
		return fault.Forbidden.Errorf("keyspace %q holds another data source's store, which is read as plain tables only if allowedKeyspaces names it", keyspace)
	}
	return nil
}
