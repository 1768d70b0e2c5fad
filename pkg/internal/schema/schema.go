// Package schema creates, recognises and upgrades the plugin's own tables.
//
// Each table's comment says that it is ours and gives its format version. So a
// role with only SELECT can check both, a stranger's table of the same name is
// never adopted, and there is no version row that could disagree with the tables.
//
// A new format only adds tables and new meanings, so an older store is read as
// it is. Its upgrade creates what is absent and then raises the comments, which
// shuts older releases out. Every step can be repeated, by any number of servers.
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

// Version is the format that this release writes. Raise it when an older
// release would misread a store; adding an Optional table does not need that.
const Version = 2

const recheckAfter = 30 * time.Second

// Keyspace is the home of the plugin's tables.
type Keyspace struct {
	client      *cassandra.Client
	name        string
	replication map[string]int
	tables      []Table

	defining *semaphore.Weighted
	readable atomic.Pointer[survey] // the last one, if it found a store to read
}

// New describes a keyspace that holds tables. Replication gives the copies per
// data centre; without it, only a one-node cluster gets a new keyspace.
func New(client *cassandra.Client, name string, replication map[string]int, tables []Table) *Keyspace {
	return &Keyspace{client: client, name: name, replication: replication, tables: tables, defining: semaphore.NewWeighted(1)}
}

// Name returns the keyspace's name.
func (k *Keyspace) Name() string { return k.name }

// Qualify returns a table's quoted, qualified name.
func (k *Keyspace) Qualify(table string) string { return cassandra.Quote(k.name, table) }

// Exists reports whether there is a store to read. It fails on one that has lost
// a table, or that this release must not touch. A yes is remembered for a short while.
func (k *Keyspace) Exists(ctx context.Context) (bool, error) {
	s, err := k.recent(ctx)
	if err != nil {
		return false, err
	}
	return len(s.needed()) == 0, s.loss
}

// Current reports whether the store can be written to as it is.
func (k *Keyspace) Current(ctx context.Context) (bool, error) {
	s, err := k.recent(ctx)
	return err == nil && s.state == Ready, err
}

// State looks at the cluster's schema afresh.
func (k *Keyspace) State(ctx context.Context) (State, error) {
	s, err := k.look(ctx)
	if err != nil {
		return Missing, err
	}
	return s.state, nil
}

// Ensure comes before every write. It creates or upgrades the store, unless that was seen ready a moment ago.
// It does not replace a lost table, since an empty one would hide readings or drop their labels.
func (k *Keyspace) Ensure(ctx context.Context) error {
	s, err := k.recent(ctx)
	switch {
	case err != nil || s.state == Ready:
		return err
	case s.loss != nil:
		return s.loss
	}
	return k.Setup(ctx)
}

// Setup creates or upgrades the store, and puts an empty table in place of a lost one.
func (k *Keyspace) Setup(ctx context.Context) error {
	if err := k.Create(ctx, k.tables...); err != nil {
		return err
	}
	_, err := k.look(ctx)
	return err
}

// Create makes the keyspace and these tables where they are absent, and raises older ones to this format.
func (k *Keyspace) Create(ctx context.Context, tables ...Table) error {
	if err := k.defining.Acquire(ctx, 1); err != nil {
		return cassandra.Explain(err)
	}
	defer k.defining.Release(1)

	s, err := k.survey(ctx, tables)
	if err != nil {
		return err
	}
	err = k.complete(ctx, s)
	if fault.KindOf(err) == fault.Forbidden && len(s.outdated) > 0 {
		return fmt.Errorf("the store must be upgraded to format %d before it is written to, which this Cassandra role may not do: have an administrator run the CQL from GET schema: %w", Version, err)
	}
	return err
}

func (k *Keyspace) complete(ctx context.Context, s *survey) error {
	if err := k.createKeyspace(ctx); err != nil {
		return err
	}
	for _, table := range s.absent {
		if err := k.client.Define(ctx, k.createTableCQL(table)); err != nil {
			return fmt.Errorf("creating table %s.%s: %w", k.name, table.Name, err)
		}
	}
	for _, table := range s.outdated {
		if err := k.client.Define(ctx, k.upgradeTableCQL(table)); err != nil {
			return fmt.Errorf("upgrading table %s.%s: %w", k.name, table.Name, err)
		}
	}
	return nil
}

func (k *Keyspace) createKeyspace(ctx context.Context) error {
	if err := k.client.RequireKeyspace(report.Without(ctx), k.name); fault.KindOf(err) != fault.NotFound {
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

// CQL returns the statements that create or upgrade the store, for an administrator to run.
func (k *Keyspace) CQL(ctx context.Context) (string, error) {
	server, err := k.client.Server(ctx)
	if err != nil {
		return "", err
	}
	s, err := k.survey(ctx, k.tables)
	if err != nil {
		return "", err
	}
	statements := []string{k.createKeyspaceCQL(server)}
	for _, table := range k.tables {
		statements = append(statements, k.createTableCQL(table))
	}
	for _, table := range s.outdated {
		statements = append(statements, k.upgradeTableCQL(table))
	}
	return strings.Join(statements, ";\n\n") + ";\n", nil
}
