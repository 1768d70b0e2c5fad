// Package plugin is the Grafana edge: settings, roles, routes and health. It
// decides who may do what, and leaves the work to the packages beneath it.
package plugin

import (
	"context"
	"sync"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/instancemgmt"
	"github.com/grafana/grafana-plugin-sdk-go/backend/resource/httpadapter"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/engine"
	"zerorow/pkg/internal/schema"
)

// DataSource is one data source with one version of its settings.
type DataSource struct {
	settings settings
	// invalid is what is wrong with the settings, in which case nothing below resources is set.
	// Every request answers with it, since Grafana would show no reason for a failure of New.
	invalid   error
	resources backend.CallResourceHandler
	telemetry telemetry

	keyspace *schema.Keyspace
	engine   *engine.Engine
	// Requests hold this for reading, so that Dispose waits for them.
	inUse sync.RWMutex
}

var (
	_ backend.QueryDataHandler      = (*DataSource)(nil)
	_ backend.CallResourceHandler   = (*DataSource)(nil)
	_ backend.CheckHealthHandler    = (*DataSource)(nil)
	_ instancemgmt.InstanceDisposer = (*DataSource)(nil)
)

// New returns a data source without connecting. It never fails.
func New(ctx context.Context, instance backend.DataSourceInstanceSettings) (instancemgmt.Instance, error) {
	d := &DataSource{telemetry: telemetry{instance.UID}}
	d.resources = httpadapter.New(d.router())
	d.invalid = d.configure(ctx, instance)
	return d, nil
}

func (d *DataSource) configure(ctx context.Context, instance backend.DataSourceInstanceSettings) error {
	var err error
	if d.settings, err = readSettings(ctx, instance); err != nil {
		return err
	}
	s := &d.settings
	client := cassandra.NewClient(s.connection)
	d.engine = &engine.Engine{
		Client: client, Scope: s.scope, Cache: s.cache,
		MaxRows: s.maxRows, MaxSeries: s.maxSeries,
	}
	d.openStore(client)
	backlogs.stores.Store(d.engine.Store, instance.UID)
	return nil
}

// Dispose closes the connection once the requests in flight are answered. The
// SDK calls it a few seconds after the settings change, whatever is running.
func (d *DataSource) Dispose() {
	d.inUse.Lock()
	defer d.inUse.Unlock()
	if d.invalid == nil {
		backlogs.stores.Delete(d.engine.Store)
		d.engine.Store.Close()
		d.engine.Cache.Forget()
		d.engine.Client.Close()
	}
}

// use runs work on a data source that is valid and stays open meanwhile. Its
// error, a panic included, is ready to be shown.
func (d *DataSource) use(ctx context.Context, work func() error) *failure {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	if d.invalid != nil {
		return failureOf(ctx, d.invalid)
	}
	return attempt(ctx, work)
}
