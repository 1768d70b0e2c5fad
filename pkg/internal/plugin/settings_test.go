package plugin

import (
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
)

func wantSettings(t *testing.T, instance backend.DataSourceInstanceSettings, want settings) {
	t.Helper()
	got, err := readSettings(t.Context(), instance)
	if err != nil {
		t.Fatalf("%s: %v", instance.JSONData, err)
	}
	diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(tls.Config{}),
		cmpopts.IgnoreFields(settings{}, "cache", "access.clearances"), cmp.Transformer("name", (*time.Location).String))
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", instance.JSONData, diff)
	}
}

func TestAbsentAndClearedSettingsTakeTheirDefaults(t *testing.T) {
	defaults := settings{
		connection: cassandra.Config{Hosts: []string{"db"}, Consistency: gocql.LocalQuorum, DiscoverHosts: true, Timeout: 30 * time.Second},
		scope:      cassandra.Scope{Store: "zerorow"}, maxRows: 1_000_000, maxSeries: 2000,
		storeSettings: storeSettings{storeKeyspace: "zerorow", layout: "shared", layoutZone: time.UTC, packAfter: time.Minute},
		access:        access{WriteRole: "Editor", DeleteRole: "Admin"},
	}
	empty, null := object{}, object{}
	for name := range strings.FieldsSeq(`hosts user allowedAuthenticators consistency localDatacenter discoverHosts tls tlsSkipVerify serverName
		enableSecureSocksProxy queryTimeout maxRows maxSeries keyspace allowedKeyspaces storeKeyspace layout layoutTimezone allowWrites
		writeRole deleteRole packAfter`) {
		empty[name], null[name] = "", nil
	}
	for _, jsonData := range []string{"", "null", "{}", toJSON(t, empty), toJSON(t, null)} {
		wantSettings(t, backend.DataSourceInstanceSettings{URL: "db", JSONData: []byte(jsonData)}, defaults)
	}
}

func TestSettingsMeanTheSameHoweverProvisioningSpellsThem(t *testing.T) {
	want := settings{
		connection: cassandra.Config{
			Hosts: []string{"a", "b:9142", "c"}, User: "1234", Password: " pass word ", Consistency: gocql.Quorum, LocalDatacenter: "1",
			TLS: &tls.Config{InsecureSkipVerify: true, ServerName: "db.example"}, Timeout: 90 * time.Second, AllowWrites: true,
		},
		scope: cassandra.Scope{Default: "2024", Allowed: []string{"2024", "plant"}, Store: "store"}, maxRows: 500, maxSeries: 7,
		storeSettings: storeSettings{storeKeyspace: "store", layout: "shared", layoutZone: time.UTC, replication: map[string]int{"1": 3}, packAfter: series.Forever},
		access:        access{AllowWrites: true, WriteRole: "Editor", DeleteRole: "Admin"},
	}
	for _, jsonData := range []string{
		`{"user": "1234", "consistency": "QUORUM", "localDatacenter": "1", "discoverHosts": false, "tls": true, "tlsSkipVerify": true,
		  "serverName": "db.example", "queryTimeout": "90s", "allowWrites": true, "keyspace": "2024", "allowedKeyspaces": ["2024", "plant"],
		  "storeKeyspace": "store", "maxRows": 500, "maxSeries": 7, "replication": {"1": 3}, "packAfter": "off"}`,
		`{"user": 1234, "consistency": " quorum", "localDatacenter": 1, "discoverHosts": "false", "tls": "true", "tlsSkipVerify": "True",
		  "serverName": "db.example ", "queryTimeout": 90, "allowWrites": "true", "keyspace": 2024, "allowedKeyspaces": "2024; plant",
		  "storeKeyspace": " store ", "maxRows": "500", "maxSeries": " 7 ", "replication": {"1": "3"}, "packAfter": false}`,
	} {
		wantSettings(t, backend.DataSourceInstanceSettings{
			URL: " a, b:9142;c,", JSONData: []byte(jsonData), DecryptedSecureJSONData: map[string]string{"password": " pass word "},
		}, want)
	}
}

func TestHostsComeBeforeTheURL(t *testing.T) {
	for jsonData, want := range map[string]string{
		`{"hosts": ["a:9042", " b:9042"]}`: "a:9042 b:9042", `{"hosts": "a:9042, b:9042"}`: "a:9042 b:9042", `{"hosts": []}`: "old",
	} {
		s, err := readSettings(t.Context(), backend.DataSourceInstanceSettings{URL: "old", JSONData: []byte(jsonData)})
		if got := strings.Join(s.connection.Hosts, " "); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", jsonData, got, err, want)
		}
	}
}

func TestASenselessSettingIsNamedByEveryKindOfRequest(t *testing.T) {
	const secret = "hunter2hunter2"
	notACertificate := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte(secret)})) + secret
	for _, c := range []struct{ url, jsonData, secretName, want string }{
		{" , ", `{}`, "", "url"},
		{"me:" + secret + "@localhost", `{}`, "", "url"},
		{"localhost", `{"consistency": "MOST"}`, "", `consistency "MOST"`},
		{"localhost", `{"consistency": "ANY"}`, "", `consistency "ANY"`},
		{"localhost", `{"tls": "maybe"}`, "", "tls: expected true or false"},
		{"localhost", `{"queryTimeout": "soon"}`, "", "queryTimeout: expected a duration"},
		{"localhost", `{"maxRows": 0}`, "", "see Row limit and Series limit"},
		{"localhost", `{"queryTimeout": 0}`, "", "queryTimeout"},
		{"localhost", `{"maxRows": "1,000"}`, "", "maxRows: expected a whole number"},
		{"localhost", `{"maxSeries": 0}`, "", "maxSeries"},
		{"localhost", `{"storeKeyspace": "a-b"}`, "", "storeKeyspace"},
		{"localhost", `{"layout": "wide"}`, "", `layout "wide"`},
		{"localhost", `{"layoutTimezone": "Mars/Olympus"}`, "", "layoutTimezone"},
		{"localhost", `{"replication": 3}`, "", "replication: expected an object"},
		{"localhost", `{"replication": {"dc1": 0}}`, "", "replication"},
		{"localhost", `{"packAfter": "never"}`, "", "packAfter"},
		{"localhost", `{"writeRole": "Root"}`, "", "writeRole"},
		{"localhost", `{"enableSecureSocksProxy": "true"}`, "", "enableSecureSocksProxy"},
		{"localhost", `{"tls": true}`, "tlsCACert", "tlsCACert"},
		{"localhost", `{"tls": true}`, "tlsClientKey", "tlsClientKey"},
		{"localhost", `{"tls": true}`, "tlsClientCert", "tlsClientCert"},
	} {
		t.Run(c.want, func(t *testing.T) {
			admin := openWith(t, backend.DataSourceInstanceSettings{
				URL: c.url, JSONData: []byte(c.jsonData),
				DecryptedSecureJSONData: map[string]string{"password": secret, c.secretName: notACertificate},
			})
			message := admin.saveAndTest(backend.HealthStatusError, c.want)
			if strings.Contains(message, secret) {
				t.Errorf("a secret is shown in: %s", message)
			}
			admin.queryFails("2025-01-01", "2025-01-02", `{"datapoints": "a"}`, http.StatusBadRequest, message)
			admin.send("GET datapoints", "").fails(http.StatusBadRequest, message)
		})
	}
}
