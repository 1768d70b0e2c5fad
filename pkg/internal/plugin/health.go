package plugin

import (
	"context"
	"fmt"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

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
		advice, err := d.storeAdvice(ctx)
		message = fmt.Sprintf("Connected to Cassandra %s in data centre %s.%s", server.Version, server.Datacenter, advice)
		return err
	})
	if failed != nil {
		return &backend.CheckHealthResult{Status: backend.HealthStatusError, Message: failed.message}, nil
	}
	return &backend.CheckHealthResult{Status: backend.HealthStatusOk, Message: message}, nil
}

// storeAdvice says nothing to those who only read their own tables.
func (d *DataSource) storeAdvice(ctx context.Context) (string, error) {
	if d.settings.layout != sharedLayout {
		return "", nil
	}
	state, err := d.keyspace.State(ctx)
	switch {
	case state == schema.Ready:
		return fmt.Sprintf(" The store in keyspace %s is ready.", d.keyspace.Name()), nil
	case bool(d.settings.access.AllowWrites):
		return fmt.Sprintf(" The first write will create the store in keyspace %s.", d.keyspace.Name()), err
	}
	return "", err
}
