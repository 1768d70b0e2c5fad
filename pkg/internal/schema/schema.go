// Package schema creates and recognises the plugin's own tables.
//
// Each table's comment says that it is ours and gives its format version. So a
// role with only SELECT can check both, a stranger's table of the same name is
// never adopted, and there is no version row that could disagree with the tables.
package schema

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

// Version is the format of the tables that this release creates and reads.
const Version = 1

const (
	commentFormat = "Zero Row store, format %d"
	recheckAfter  = 30 * time.Second
)

// State says how much of the store exists.
type State string

// The states.
const (
	Missing    State = "missing"
	Incomplete State = "incomplete"
	Ready      State = "ready"
)

// Keyspace is the home of the plugin's tables.
type Keyspace struct {
	client      *cassandra.Client
	name        string
	replication map[string]int
	tables      []Table

	creating   *semaphore.Weighted
	readyUntil atomic.Int64 // Unix nanoseconds
}

// New describes a keyspace that holds tables. Replication gives the copies per
// data centre; without it, only a one-node cluster gets a new keyspace.
func New(client *cassandra.Client, name string, replication map[string]int, tables []Table) *Keyspace {
	return &Keyspace{client: client, name: name, replication: replication, tables: tables, creating: semaphore.NewWeighted(1)}
}

// Name returns the keyspace's name.
func (k *Keyspace) Name() string { return k.name }

// Qualify returns a table's quoted, qualified name.
func (k *Keyspace) Qualify(table string) string { return cassandra.Quote(k.name, table) }

// Exists reports whether there is a store to read. It fails on one that this
// release must not touch. A yes is remembered for a short while.
func (k *Keyspace) Exists(ctx context.Context) (bool, error) {
	if time.Now().UnixNano() < k.readyUntil.Load() {
		return true, nil
	}
	state, err := k.State(ctx)
	return state == Ready, err
}

// State looks at the cluster's schema.
func (k *Keyspace) State(ctx context.Context) (State, error) {
	k.readyUntil.Store(0)
	exists, err := k.keyspaceExists(ctx)
	if err != nil || !exists {
		return Missing, err
	}
	absent, err := k.absent(ctx, k.tables)
	switch {
	case err != nil:
		return Missing, err
	case len(absent) == 0:
		k.readyUntil.Store(time.Now().Add(recheckAfter).UnixNano())
		return Ready, nil
	case len(absent) == len(k.tables):
		return Missing, nil
	}
	return Incomplete, nil
}

func (k *Keyspace) keyspaceExists(ctx context.Context) (bool, error) {
	return k.client.First(report.Without(ctx),
		cassandra.Bind("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", k.name), nil)
}

// absent returns those of tables that do not exist, having checked those that do.
func (k *Keyspace) absent(ctx context.Context, tables []Table) ([]Table, error) {
	comments := map[string]string{}
	var name, comment string
	err := k.client.Each(report.Without(ctx),
		cassandra.Bind("SELECT table_name, comment FROM system_schema.tables WHERE keyspace_name = ?", k.name),
		func() error { comments[name] = comment; return nil }, &name, &comment)
	if err != nil {
		return nil, err
	}
	var absent []Table
	for _, table := range tables {
		comment, exists := comments[table.Name]
		if !exists {
			absent = append(absent, table)
			continue
		}
		var version int
		if _, err := fmt.Sscanf(comment, commentFormat, &version); err != nil {
			return nil, fault.Conflict.Errorf("table %s.%s exists and is not part of a Zero Row store: choose another storeKeyspace", k.name, table.Name)
		}
		if version > Version {
			return nil, fault.Conflict.Errorf("table %s.%s has format %d, and this release reads up to format %d: upgrade the plugin", k.name, table.Name, version, Version)
		}
	}
	return absent, nil
}

// Ensure creates what is missing, unless the store was seen whole a moment ago.
func (k *Keyspace) Ensure(ctx context.Context) error {
	if exists, err := k.Exists(ctx); exists || err != nil {
		return err
	}
	return k.Create(ctx, k.tables...)
}

// Create makes the keyspace and these tables, where they are missing.
func (k *Keyspace) Create(ctx context.Context, tables ...Table) error {
	if err := k.creating.Acquire(ctx, 1); err != nil {
		return cassandra.Explain(err)
	}
	defer k.creating.Release(1)

	absent, err := k.absent(ctx, tables)
	if err != nil {
		return err
	}
	if err := k.createKeyspace(ctx); err != nil {
		return err
	}
	for _, table := range absent {
		if err := k.client.Define(ctx, k.createTableCQL(table)); err != nil {
			return fmt.Errorf("creating table %s.%s: %w", k.name, table.Name, err)
		}
	}
	return nil
}

func (k *Keyspace) createKeyspace(ctx context.Context) error {
	if exists, err := k.keyspaceExists(ctx); exists || err != nil {
		return err
	}
	server, err := k.client.Server(ctx)
	if err != nil {
		return err
	}
	if len(k.replication) == 0 && !server.Alone {
		return fault.Conflict.Errorf(`keyspace %s does not exist, and the cluster has several nodes: set replication, such as {%q: 3}, or create it with the CQL from GET schema`, k.name, server.Datacenter)
	}
	if err := k.client.Define(ctx, k.createKeyspaceCQL(server)); err != nil {
		return fmt.Errorf("creating keyspace %s: %w", k.name, err)
	}
	return nil
}

// CQL returns the statements that create the store, for an administrator to run.
func (k *Keyspace) CQL(ctx context.Context) (string, error) {
	server, err := k.client.Server(ctx)
	if err != nil {
		return "", err
	}
	statements := []string{k.createKeyspaceCQL(server)}
	for _, table := range k.tables {
		statements = append(statements, k.createTableCQL(table))
	}
	return strings.Join(statements, ";\n\n") + ";\n", nil
}
