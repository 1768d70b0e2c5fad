//go:build slow

package production

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"
	"github.com/hashicorp/go-hclog"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

const password = "c0rrect-horse-battery"

// guarded is a node with logins, mutual TLS and guardrails, and the settings that reach it.
type guarded struct {
	node      *localcassandra.Node
	plugin    *host.Plugin
	source    host.DataSource
	superuser *gocql.Session
	client    *identity
}

func startGuarded(t *testing.T, plugin *host.Plugin) guarded {
	t.Helper()
	authority := newIdentity(t, nil, "authority.test")
	client := newIdentity(t, authority, "grafana.test")
	refused := []string{"QUORUM", "LOCAL_QUORUM", "LOCAL_ONE", "LOCAL_SERIAL"}
	cluster := startCluster(t, localcassandra.Options{Settings: map[string]any{
		"authenticator":             "PasswordAuthenticator",
		"authorizer":                "CassandraAuthorizer",
		"permissions_validity":      "0ms",
		"client_encryption_options": encryption(t, authority, true),

		"partition_keys_in_select_fail_threshold": 5,
		"read_consistency_levels_disallowed":      refused,
		"write_consistency_levels_disallowed":     refused,
	}})
	g := guarded{node: cluster.Nodes[0], plugin: plugin, client: client}
	g.source = writable(cluster.Address(), map[string]any{"tls": true, "serverName": "cassandra.test", "consistency": "ALL"})
	g.source.Secrets = map[string]string{
		"password": password, "tlsCACert": authority.certPEM, "tlsClientCert": client.certPEM, "tlsClientKey": client.keyPEM,
	}
	pair, err := tls.X509KeyPair([]byte(client.certPEM), []byte(client.keyPEM))
	must(t, err)
	// The superuser appears some time after the port opens.
	eventually(t, time.Minute, func() (err error) {
		g.superuser, err = localcassandra.Connect(cluster.Address(), func(config *gocql.ClusterConfig) {
			config.Authenticator = gocql.PasswordAuthenticator{Username: "cassandra", Password: "cassandra"}
			config.SslOpts = &gocql.SslOptions{Config: &tls.Config{Certificates: []tls.Certificate{pair}, InsecureSkipVerify: true}}
		})
		return err
	})
	t.Cleanup(g.superuser.Close)
	return g
}

// role creates an ordinary role, which guardrails apply to.
func (g guarded) role(t *testing.T, name string, grants ...string) {
	t.Helper()
	must(t, g.superuser.Query(fmt.Sprintf("CREATE ROLE %s WITH LOGIN = true AND PASSWORD = '%s'", name, password)).Exec())
	for _, grant := range grants {
		must(t, g.superuser.Query("GRANT "+grant+" TO "+name).Exec())
	}
}

// as returns a new data source that logs in as a role, with some settings and secrets changed.
func (g guarded) as(role string, jsonData map[string]any, secrets map[string]string) host.Caller {
	source := host.NewDataSource(g.source.URL, g.source.JSONData).With(jsonData)
	source.User, source.Secrets = role, maps.Clone(g.source.Secrets)
	maps.Copy(source.Secrets, secrets)
	return g.plugin.Admin(source)
}

func TestLoginsAndMutualTLS(t *testing.T) {
	t.Parallel()
	var logged bytes.Buffer
	plugin := launch(t, host.Options{Log: &logged, LogLevel: hclog.Trace})
	g := startGuarded(t, plugin)
	store := fmt.Sprint(g.source.JSONData["storeKeyspace"])
	var messages []string

	g.role(t, "owner", "CREATE ON ALL KEYSPACES")
	must(t, mainJob(t.Context(), g.as("owner", nil, nil)))

	t.Run("each mistake has a message of its own", func(t *testing.T) {
		stranger := newIdentity(t, nil, "stranger.test")
		wrongPort := g.as("owner", nil, nil)
		wrongPort.Source.URL = closedPort(t)
		for _, c := range []struct {
			want   string
			caller host.Caller
		}{
			{"check user and password", g.as("owner", nil, map[string]string{"password": password + "x"})},
			{"needs a login", g.as("", nil, nil)},
			{"unknown authority; put", g.as("owner", nil, map[string]string{"tlsCACert": stranger.certPEM})},
			{"set serverName", g.as("owner", map[string]any{"serverName": ""}, nil)},
			{"set serverName", g.as("owner", map[string]any{"serverName": "other.test"}, nil)},
			{"tlsClientCert", g.as("owner", nil, map[string]string{"tlsClientCert": "", "tlsClientKey": ""})},
			{"tlsClientCert", g.as("owner", nil, map[string]string{"tlsClientCert": stranger.certPEM, "tlsClientKey": stranger.keyPEM})},
			{"tlsClientKey", g.as("owner", nil, map[string]string{"tlsClientCert": stranger.certPEM})},
			{"tlsCACert", g.as("owner", nil, map[string]string{"tlsCACert": g.client.keyPEM})},
			{"needs tls", g.as("owner", map[string]any{"tls": false}, nil)},
			{"nothing listens there", wrongPort},
			{"org.apache.cassandra.auth.PasswordAuthenticator", g.as("owner", map[string]any{"allowedAuthenticators": "com.example.LDAP"}, nil)},
			{"QUORUM", g.as("owner", map[string]any{"consistency": "QUORUM"}, nil)},
		} {
			err := saveAndTest(t.Context(), c.caller)
			wantMention(t, err, c.want)
			messages = append(messages, fmt.Sprint(err), fmt.Sprint(readBack(t.Context(), c.caller)))
		}
	})

	t.Run("an authenticator that is listed is accepted", func(t *testing.T) {
		allowed := map[string]any{"allowedAuthenticators": "com.example.LDAP;org.apache.cassandra.auth.PasswordAuthenticator"}
		must(t, saveAndTest(t.Context(), g.as("owner", allowed, nil)))
	})

	t.Run("SELECT is enough to read", func(t *testing.T) {
		g.role(t, "reader", "SELECT ON KEYSPACE "+store)
		reader := g.as("reader", map[string]any{"allowWrites": false}, nil)
		must(t, saveAndTest(t.Context(), reader))
		must(t, readBack(t.Context(), reader))

		hopeful := g.as("reader", nil, nil)
		must(t, readBack(t.Context(), hopeful))
		err := post(t.Context(), hopeful, "temp", monthly)
		wantMention(t, err, "no MODIFY permission")
		if statusOf(err) != http.StatusForbidden {
			t.Errorf("a write without MODIFY: got %v, want 403", err)
		}
	})

	t.Run("SELECT and MODIFY are enough to write, once an administrator has run the schema", func(t *testing.T) {
		prepared := map[string]any{"storeKeyspace": "prepared"}
		answer, err := g.as("owner", prepared, nil).Send(t.Context(), http.MethodGet, "schema", "", nil)
		must(t, err)
		var schema struct{ CQL string }
		must(t, json.Unmarshal(answer, &schema))
		for statement := range strings.SplitSeq(schema.CQL, ";\n") {
			if strings.TrimSpace(statement) != "" {
				must(t, g.superuser.Query(statement).Exec())
			}
		}
		g.role(t, "writer", "SELECT ON KEYSPACE prepared", "MODIFY ON KEYSPACE prepared")
		writer := g.as("writer", prepared, nil)
		must(t, mainJob(t.Context(), writer))
		_, err = writer.Send(t.Context(), http.MethodDelete, "datapoints?name=temp", "", nil)
		must(t, err)
	})

	t.Run("a layer also takes CREATE on the store's keyspace", func(t *testing.T) {
		writer := g.as("writer", map[string]any{"storeKeyspace": "prepared"}, nil)
		postPoint := func() error {
			_, err := writer.Send(t.Context(), http.MethodPost, "features?layer=depots", "text/csv", []byte("lat,lon\n48,16\n"))
			return err
		}
		wantMention(t, postPoint(), "no CREATE permission")
		must(t, g.superuser.Query("GRANT CREATE ON KEYSPACE prepared TO writer").Exec())
		must(t, postPoint())

		must(t, g.superuser.Query("GRANT CREATE ON ALL FUNCTIONS IN KEYSPACE prepared TO writer").Exec())
		for _, c := range []host.Caller{writer, g.as("owner", nil, nil)} {
			_, err := c.Send(t.Context(), http.MethodPut, "layers", "application/json", []byte(`{"name": "depots", "serverFunctions": true}`))
			must(t, err)
		}
		_, err := writer.Send(t.Context(), http.MethodDelete, "layers?name=depots", "", nil)
		must(t, err)
	})

	t.Run("a limit on IN lists is obeyed", func(t *testing.T) { testGuardrail(t, g) })

	t.Run("a server that allows only local levels takes the defaults", func(t *testing.T) {
		for _, guardrail := range []string{"read_consistency_levels_disallowed", "write_consistency_levels_disallowed"} {
			_, err := g.node.Nodetool(t.Context(), "setguardrailsconfig", guardrail, "ALL,QUORUM,EACH_QUORUM,SERIAL")
			must(t, err)
		}
		must(t, mainJob(t.Context(), g.as("owner", map[string]any{"consistency": ""}, nil)))
	})

	plugin.Close()
	keyLine := strings.Split(g.client.keyPEM, "\n")[2]
	for _, text := range append(messages, logged.String()) {
		if strings.Contains(text, password) || strings.Contains(text, keyLine) {
			t.Errorf("a secret is shown in: %s", text)
		}
	}
}

// testGuardrail reads 20 sensors for 12 months from a server that takes five partitions at a time.
// Each query has a new data source, which has yet to learn the limit.
func testGuardrail(t *testing.T, g guarded) {
	for _, statement := range []string{
		"CREATE KEYSPACE plant WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
		"CREATE TABLE plant.samples (sensor text, month int, time timestamp, value double, PRIMARY KEY ((sensor, month), time))",
		"CREATE TABLE plant.days (sensor text, day date, time timestamp, value double, PRIMARY KEY ((sensor, day), time))",
		"GRANT SELECT ON KEYSPACE plant TO owner",
	} {
		must(t, g.superuser.Query(statement).Exec())
	}
	writer := g.as("owner", map[string]any{"packAfter": "off"}, nil)
	var names []string
	var all, newest []reading
	for i := range 20 {
		name := fmt.Sprintf("s%02d", i)
		must(t, post(t.Context(), writer, name, monthly))
		for month, r := range monthly {
			must(t, g.superuser.Query("INSERT INTO plant.samples (sensor, month, time, value) VALUES (?, ?, ?, ?)", name, 202401+month, r.Time, r.Value).Exec())
			must(t, g.superuser.Query("INSERT INTO plant.days (sensor, day, time, value) VALUES (?, ?, ?, ?)", name, time.UnixMilli(r.Time), r.Time, r.Value).Exec())
		}
		names, all, newest = append(names, `"`+name+`"`), append(all, monthly...), append(newest, monthly[11])
	}
	table := `{"table": {"keyspace": "plant", "name": "samples", "time": {"time": "native"}, "bucket": {"month": "yyyyMM"},
		"every": "1mo", "values": ["value"], "where": {"sensor": [` + strings.Join(names, ",") + `]}}}`
	cql := `{"queryType": "cql", "format": "series", "variables": {"sensor": [` + strings.Join(names, ",") + `]},
		"cql": "SELECT sensor, time, value FROM plant.samples WHERE sensor IN ($sensor) AND month IN ($__buckets(1mo, yyyyMM))"}`
	days := strings.NewReplacer("samples", "days", `"month": "yyyyMM"`, `"day": "native"`, "1mo", "1d").Replace(table)
	for query, want := range map[string][]reading{
		`{"datapoints": ["s*"]}`: all,
		`{"datapoints": ["s*"], "aggregate": "max", "window": "1mo"}`: all,
		`{"queryType": "latest", "datapoints": ["s*"]}`:               newest,
		table:                                 all,
		days:                                  all,
		`{"queryType": "latest", ` + days[1:]: newest,
		cql:                                   all,
	} {
		must(t, expect(t.Context(), g.as("owner", map[string]any{"packAfter": "off"}, nil), query, want))
	}
}
