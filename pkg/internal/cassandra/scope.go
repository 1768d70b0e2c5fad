package cassandra

import (
	"cmp"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
)

// Scope is the part of a cluster that CQL, mapped tables and browsing may read.
type Scope struct {
	Default string   // the keyspace of a table named without one
	Allowed []string // if any, the only keyspaces
	Store   string   // the plugin's own keyspace, whose rows carry visibility labels
}

// Resolve returns the keyspace to read, given the one named (or none), or says
// why it may not be read. Names are exact, as system_schema has them.
func (s Scope) Resolve(keyspace string) (string, error) {
	keyspace = cmp.Or(keyspace, s.Default)
	switch {
	case keyspace == "":
		return "", fault.Invalid.Errorf("name the table's keyspace, or set a default keyspace in the data source's settings")
	case keyspace == s.Store:
		return "", fault.Forbidden.Errorf("keyspace %q is the plugin's own store: read it with a series, latest or features query", keyspace)
	case keyspace == "system_auth":
		return "", fault.Forbidden.Errorf("keyspace system_auth holds credentials and is never read")
	case len(s.Allowed) > 0 && !slices.Contains(s.Allowed, keyspace):
		return "", fault.Forbidden.Errorf("keyspace %q is not in allowedKeyspaces (%s)", keyspace, strings.Join(s.Allowed, ", "))
	}
	return keyspace, nil
}
