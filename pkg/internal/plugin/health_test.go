package plugin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/internal/localcassandra"
)

// saveAndTest expects this status and these phrases, and returns the message.
func (c client) saveAndTest(status backend.HealthStatus, phrases ...string) string {
	c.t.Helper()
	result, err := c.source.CheckHealth(c.t.Context(), &backend.CheckHealthRequest{})
	if err != nil || result.Status != status {
		c.t.Fatalf("got %+v and %v, want the status %s", result, err, status)
	}
	wantPhrases(c.t, result.Message, phrases...)
	return result.Message
}

func TestSaveAndTestDescribesTheServerAndTheStore(t *testing.T) {
	t.Parallel()
	hostOnly := openWith(t, backend.DataSourceInstanceSettings{URL: localcassandra.Address(t)})
	hostOnly.saveAndTest(backend.HealthStatusOk, fmt.Sprintf("Connected to Cassandra %d.", localcassandra.Major(t)), "data centre")

	admin := open(t)
	reader := open(t, object{"storeKeyspace": admin.keyspace(), "allowWrites": false})
	admin.saveAndTest(backend.HealthStatusOk, "The first write will create the store in keyspace "+admin.keyspace())
	if message := reader.saveAndTest(backend.HealthStatusOk); strings.Contains(message, "store") {
		t.Errorf("a data source without a store is told: %s", message)
	}
	admin.send("POST setup", "").ok()
	reader.saveAndTest(backend.HealthStatusOk, "The store in keyspace "+admin.keyspace()+" is ready")

	localcassandra.Exec(t, "ALTER TABLE "+admin.keyspace()+".readings WITH comment = 'Zero Row store, format 99'")
	reader.saveAndTest(backend.HealthStatusError, "format 99", "upgrade the plugin")
}

func TestSaveAndTestFindsMisspeltNames(t *testing.T) {
	t.Parallel()
	open(t, object{"keyspace": "System"}).saveAndTest(backend.HealthStatusError, `keyspace: there is no keyspace "System"`)
	open(t, object{"layout": "most", "allowWrites": false}).saveAndTest(backend.HealthStatusError, "storeKeyspace: there is no keyspace")
	open(t, object{"localDatacenter": "vienna"}).saveAndTest(backend.HealthStatusError, `no data centre "vienna"`)
	open(t, object{"allowedKeyspaces": "system_views, plnat"}).saveAndTest(backend.HealthStatusError, `there is no keyspace "plnat"`, "see Allowed keyspaces")
	open(t, object{"keyspace": "system_schema", "allowedKeyspaces": "system"}).saveAndTest(backend.HealthStatusError, "not in allowedKeyspaces")
}

func TestSaveAndTestFindsMisspeltSettings(t *testing.T) {
	t.Parallel()
	for want, settings := range map[string]object{
		`"allowedKeyspace" is not a setting: write allowedKeyspaces`: {"allowedKeyspace": "plant"},
		"write allowWrites":         {"allow_writes": true},
		"write maxRows":             {"MaxRows": 5},
		"write storeKeyspace":       {"storeKeypsace": "a"},
		"write hosts":               {"host": "a"},
		"belongs in secureJsonData": {"password": "a"},
		"background, logins, roles": {"authorizations": object{"users": object{}}},
	} {
		open(t, settings).saveAndTest(backend.HealthStatusError, want)
	}
	openWith(t, backend.DataSourceInstanceSettings{
		URL: localcassandra.Address(t), DecryptedSecureJSONData: map[string]string{"pasword": "a"},
	}).saveAndTest(backend.HealthStatusError, "write password")

	// Grafana and the other Cassandra plugin save keys of their own.
	foreign := object{"pdcInjected": false, "manageAlerts": true, "timeout": 10, "useCustomTLS": false, "caPath": "", "colour": "red"}
	open(t, foreign).saveAndTest(backend.HealthStatusOk, "have no effect: colour.")
}

func TestSaveAndTestWarnsOfSharedCachesWhereAnswersDiffer(t *testing.T) {
	t.Parallel()
	labels := object{"authorizations": object{"roles": object{"Admin": "pay"}}}
	open(t, labels).saveAndTest(backend.HealthStatusOk, "disableGrafanaCache")
	if message := open(t, labels, object{"disableGrafanaCache": true}).saveAndTest(backend.HealthStatusOk); strings.Contains(message, "cache") {
		t.Errorf("got %s", message)
	}
}

func TestAWrongPortIsExplainedAndBlamedOnCassandra(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.NotFoundHandler())
	admin := openWith(t, backend.DataSourceInstanceSettings{URL: web.Listener.Addr().String()})
	admin.saveAndTest(backend.HealthStatusError, "did not answer in CQL")

	web.Close()
	admin.saveAndTest(backend.HealthStatusError, "nothing listens there")
	admin.queryFails("2025-01-01", "2025-01-02", `{"datapoints": "a"}`, http.StatusServiceUnavailable, "nothing listens there")
	admin.send("GET datapoints", "").fails(http.StatusServiceUnavailable, "nothing listens there")
}
