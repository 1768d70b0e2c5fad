package plugin

import (
	"context"
	"fmt"
	"strings"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
)

// CheckHealth is the settings page's Save & test.
func (d *DataSource) CheckHealth(ctx context.Context, _ *backend.CheckHealthRequest) (*backend.CheckHealthResult, error) {
	var message string
	failed := d.use(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, d.settings.connection.Timeout)
		defer cancel()
		if message, err = d.health(ctx); err != nil {
			return fmt.Errorf("%w%s", err, fieldsOnScreen(err.Error()))
		}
		return nil
	})
	// A misspelt name comes first, since it may be the cause of another failure.
	if misspelt := d.settings.names.misspelt; misspelt != nil {
		failed = failureOf(ctx, misspelt)
	}
	if failed != nil {
		return &backend.CheckHealthResult{Status: backend.HealthStatusError, Message: failed.message}, nil
	}
	return &backend.CheckHealthResult{Status: backend.HealthStatusOk, Message: message}, nil
}

func (d *DataSource) health(ctx context.Context) (string, error) {
	server, err := d.engine.Client.Server(ctx)
	if err != nil {
		return "", err
	}
	if err := d.checkKeyspaces(ctx); err != nil {
		return "", err
	}
	advice, err := d.storeAdvice(ctx, server)
	return fmt.Sprintf("Connected to Cassandra %s in data centre %s.%s%s", server.Version, server.Datacenter, advice, d.settings.advice()), err
}

// checkKeyspaces finds now what would otherwise fail or empty every panel.
func (d *DataSource) checkKeyspaces(ctx context.Context) error {
	s, client := &d.settings, d.engine.Client
	for _, keyspace := range s.scope.Allowed {
		if keyspace == s.storeKeyspace { // the first write may create it
			continue
		}
		if err := client.RequireKeyspace(ctx, keyspace); err != nil {
			return fmt.Errorf("allowedKeyspaces: %w", err)
		}
	}
	if s.scope.Default != "" {
		if _, err := client.ReadableTables(ctx, s.scope, s.scope.Default); err != nil {
			return fmt.Errorf("keyspace: %w", err)
		}
	}
	if s.layout == mostLayout && !s.connection.AllowWrites {
		if err := client.RequireKeyspace(ctx, s.storeKeyspace); err != nil {
			return fmt.Errorf("storeKeyspace: %w", err)
		}
	}
	return nil
}

// advice tells of settings that work, but may not do what was meant.
func (s *settings) advice() (text string) {
	if len(s.names.unknown) > 0 {
		text += fmt.Sprintf(" These are not settings of this plugin, and have no effect: %s.", strings.Join(s.names.unknown, ", "))
	}
	if labels := s.access.Authorizations; len(labels.Roles)+len(labels.Logins)+len(labels.Background) > 0 && !s.access.NoCache {
		text += " Answers differ between users: on Grafana Enterprise or Cloud, set disableGrafanaCache, since their caches are shared."
	}
	return text
}

// storeAdvice says nothing to those who only read their own tables.
func (d *DataSource) storeAdvice(ctx context.Context, server cassandra.Server) (string, error) {
	s := &d.settings
	if s.layout != sharedLayout {
		return "", nil
	}
	state, err := d.keyspace.State(ctx)
	if err == nil && state == schema.Incomplete {
		_, err = d.keyspace.Exists(ctx) // names a table that was lost
	}
	switch {
	case state == schema.Outdated && s.connection.AllowWrites:
		return fmt.Sprintf(" The store in keyspace %s has an earlier format. It can be read, and the first write or the set-up upgrades it.", s.storeKeyspace), err
	case state == schema.Ready, state == schema.Outdated:
		return fmt.Sprintf(" The store in keyspace %s is ready.", s.storeKeyspace), nil
	case !s.connection.AllowWrites:
		return "", err
	case state == schema.Missing && len(s.replication) == 0 && !server.Alone:
		return fmt.Sprintf(" There is no store yet, and the cluster has several nodes: set replication, or create keyspace %s yourself.", s.storeKeyspace), err
	}
	return fmt.Sprintf(" The first write will create the store in keyspace %s.", s.storeKeyspace), err
}
