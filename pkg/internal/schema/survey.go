package schema

import (
	"context"
	"fmt"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

// State says how much of the store exists.
type State string

// The states.
const (
	Missing    State = "missing"
	Incomplete State = "incomplete"
	Outdated   State = "outdated" // of an older format, which is read as it is
	Ready      State = "ready"
)

// survey is what one look at the cluster's schema found.
type survey struct {
	taken                     time.Time
	state                     State
	present, absent, outdated []Table
	loss                      error // set if the store holds rows, and lacks a table that it needs
}

// needed returns the names of the absent tables that readers cannot do without.
func (s *survey) needed() (names []string) {
	for _, table := range s.absent {
		if !table.Optional {
			names = append(names, table.Name)
		}
	}
	return names
}

func (k *Keyspace) recent(ctx context.Context) (*survey, error) {
	if s := k.readable.Load(); s != nil && time.Since(s.taken) < recheckAfter {
		return s, nil
	}
	return k.look(ctx)
}

// look surveys the store, and tells one that has lost a table from one that is not finished yet.
func (k *Keyspace) look(ctx context.Context) (*survey, error) {
	k.readable.Store(nil)
	s, err := k.survey(ctx, k.tables)
	if err != nil {
		return nil, err
	}
	if len(s.needed()) > 0 {
		if used, err := k.holdsRows(ctx, s.present); !used {
			return s, err
		}
		// Another server may have finished the store, and written to it, since the first survey.
		if s, err = k.survey(ctx, k.tables); err != nil {
			return nil, err
		}
	}
	if lost := s.needed(); len(lost) > 0 {
		s.loss = fault.Conflict.Errorf("the store in keyspace %s has lost its table %s: restore that from a backup, or have POST setup create it empty", k.name, strings.Join(lost, " and "))
	} else {
		k.readable.Store(s)
	}
	return s, nil
}

func (k *Keyspace) holdsRows(ctx context.Context, tables []Table) (bool, error) {
	for _, table := range tables {
		found, err := k.client.First(report.Without(ctx), cassandra.Bind("SELECT now() FROM "+k.Qualify(table.Name)+" LIMIT 1"), nil)
		// The node that answers may not have heard of a table that was made a moment ago.
		if found || err != nil && !cassandra.IsMissing(err) {
			return found, err
		}
	}
	return false, nil
}

// survey sorts tables by what the cluster has of them. It fails on one that this release must not touch.
func (k *Keyspace) survey(ctx context.Context, tables []Table) (*survey, error) {
	s := &survey{taken: time.Now(), state: Ready}
	comments := map[string]string{}
	var name, comment string
	err := k.client.Each(report.Without(ctx),
		cassandra.Bind("SELECT table_name, comment FROM system_schema.tables WHERE keyspace_name = ?", k.name),
		func() error { comments[name] = comment; return nil }, &name, &comment)
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		comment, exists := comments[table.Name]
		if !exists {
			s.absent = append(s.absent, table)
			continue
		}
		var version int
		if _, err := fmt.Sscanf(comment, commentFormat, &version); err != nil {
			return nil, fault.Conflict.Errorf("table %s.%s exists and is not part of a Zero Row store: choose another storeKeyspace", k.name, table.Name)
		}
		if version > Version {
			return nil, fault.Conflict.Errorf("table %s.%s has format %d, and this release reads up to format %d: upgrade the plugin", k.name, table.Name, version, Version)
		}
		if s.present = append(s.present, table); version < Version {
			s.outdated = append(s.outdated, table)
		}
	}
	switch {
	case len(s.present) == 0:
		s.state = Missing
	case len(s.outdated) > 0 && len(s.needed()) == 0:
		s.state = Outdated
	case len(s.absent) > 0:
		s.state = Incomplete
	}
	return s, nil
}
