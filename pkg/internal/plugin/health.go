package plugin

import (
	"context"
	"fmt"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
)

// CheckHealth is the settings page's Save & test.
func (d *DataSource) CheckHealth(ctx context.Context, _ *backend.CheckHealthRequest) (*backend.CheckHealthResult, error) {
	var message string
	failed := d.use(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, d.settings.connection.Timeout)
		defer cancel()
		server, err := d.engine.Client.Server(ctx)
		if err != nil {
			return err
		}
		if err := d.checkKeyspaces(ctx); err != nil {
			return err
		}
		advice, err := d.storeAdvice(ctx, server)
		message = fmt.Sprintf("Connected to Cassandra %s in data centre %s.%s", server.Version, server.Datacenter, advice)
		return err
	})
	if failed != nil {
		return &backend.CheckHealthResult{Status: backend.HealthStatusError, Message: failed.message}, nil
	}
	return &backend.CheckHealthResult{Status: backend.HealthStatusOk, Message: message}, nil
}

// checkKeyspaces finds a misspelt name now, which would otherwise fail or empty every panel.
func (d *DataSource) checkKeyspaces(ctx context.Context) error {
	s := &d.settings
	if s.scope.Default != "" {
		if _, err := d.engine.Client.Tables(ctx, s.scope.Default); err != nil {
			return fmt.Errorf("keyspace: %w", err)
		}
	}
	if s.layout == mostLayout && !s.connection.AllowWrites {
		if _, err := d.engine.Client.Tables(ctx, s.storeKeyspace); err != nil {
			return fmt.Errorf("storeKeyspace: %w", err)
		}
	}
	return nil
}

// storeAdvice says nothing to those who only read their own tables.
func (d *DataSource) storeAdvice(ctx context.Context, server cassandra.Server) (string, error) {
	s := &d.settings
	if s.layout != sharedLayout {
		return "", nil
	}
	state, err := d.keyspace.State(ctx)
	switch {
	case state == schema.Ready:
		return fmt.Sprintf(" The store in keyspace %s is ready.", s.storeKeyspace), nil
	case !s.connection.AllowWrites:
		return "", err
	case state == schema.Missing && len(s.replication) == 0 && !server.Alone:
		return fmt.Sprintf(" There is no store yet, and the cluster has several nodes: set replication, or create keyspace %s yourself.", s.storeKeyspace), err
	}
	return fmt.Sprintf(" The first write will create the store in keyspace %s.", s.storeKeyspace), err
}
