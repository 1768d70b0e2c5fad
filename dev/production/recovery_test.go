//go:build slow

package production

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

func TestTheOnlyNodeIsKilledAndReturns(t *testing.T) {
	t.Parallel()
	authority := newIdentity(t, nil, "authority.test")
	cluster := startCluster(t, localcassandra.Options{
		Durable: true, Settings: map[string]any{"client_encryption_options": encryption(t, authority, false)},
	})
	node, plugin := cluster.Nodes[0], launch(t, host.Options{})
	byName := strings.Replace(node.Address, "127.0.0.1", "localhost", 1)
	caller := func(address string, jsonData map[string]any) host.Caller {
		source := writable(address, map[string]any{"tls": true, "storeKeyspace": "store"}).With(jsonData)
		source.Secrets = map[string]string{"tlsCACert": authority.certPEM}
		return plugin.Admin(source)
	}
	busy := []host.Caller{
		caller(node.Address, map[string]any{"serverName": "cassandra.test"}),
		caller(node.Address, map[string]any{"tlsSkipVerify": true, "discoverHosts": false}),
		caller(byName, nil),
		caller(byName, map[string]any{"discoverHosts": false}),
	}
	var idle []host.Caller // asked nothing during the outage
	for _, c := range busy {
		idle = append(idle, caller(c.Source.URL, c.Source.JSONData))
	}
	everyone := slices.Concat(idle, busy)
	for _, c := range everyone {
		must(t, mainJob(t.Context(), c))
	}
	// One node has no other copy of what its commit log has yet to sync.
	_, err := node.Nodetool(t.Context(), "flush")
	must(t, err)

	node.Process().Kill()
	for _, c := range append(busy, caller(node.Address, nil)) {
		_, err := read(t.Context(), c, `{"datapoints": ["temp"]}`)
		wantMention(t, err, "nothing listens there")
		if refusal, ok := errors.AsType[*host.RefusalError](err); !ok || !refusal.Downstream {
			t.Errorf("%v is not marked as downstream", err)
		}
		if err := post(t.Context(), c, "temp", monthly); statusOf(err) != http.StatusServiceUnavailable {
			t.Errorf("a write: got %v, want 503", err)
		}
	}

	must(t, node.Start(t.Context()))
	for _, c := range everyone {
		must(t, readBack(t.Context(), c))
	}
	time.Sleep(3 * time.Second) // the driver rereads the ring after it has reconnected
	for _, c := range everyone {
		must(t, mainJob(t.Context(), c))
	}
}

func TestRequestsStayInOneDatacenter(t *testing.T) {
	t.Parallel()
	// This snitch names a data centre after the address's second number.
	cluster := startCluster(t, localcassandra.Options{
		Hosts: []string{"127.0.0.1", "127.1.0.1"}, Settings: map[string]any{"endpoint_snitch": "RackInferringSnitch"},
	})
	must(t, cluster.AwaitRing(t.Context()))
	plugin, near, far := launch(t, host.Options{}), cluster.Nodes[0], cluster.Nodes[1]
	coordinator := func(c host.Caller) (any, error) {
		frames, err := c.Query(t.Context(), year.From, year.To, `{"queryType": "cql", "cql": "SELECT data_center FROM system.local"}`)
		if err != nil {
			return nil, err
		}
		name, _ := frames[0].ConcreteAt(0, 0)
		return name, nil
	}
	caller := func(datacenter string) host.Caller {
		return plugin.Admin(host.NewDataSource(near.Address, map[string]any{"localDatacenter": datacenter}))
	}
	inferred, remote := caller(""), caller("1")
	for want, c := range map[string]host.Caller{"0": inferred, "1": remote} {
		for range 10 {
			if got, err := coordinator(c); got != want {
				t.Fatalf("answered by data centre %v (%v), want %s", got, err, want)
			}
		}
	}
	wantMention(t, saveAndTest(t.Context(), caller("vienna")), `no data centre "vienna", only 0, 1`)

	store := plugin.Admin(writable(near.Address, map[string]any{"replication": map[string]int{"0": 1, "1": 1}, "packAfter": "off"}))
	must(t, mainJob(t.Context(), store))

	far.Process().Kill()
	_, err := coordinator(remote)
	wantMention(t, err, far.Address)

	// The other data centre may have acknowledged rows that this one lacks, so nothing is packed without it.
	must(t, post(t.Context(), store, "temp", monthly))
	_, err = store.Send(t.Context(), http.MethodPost, "pack?datapoint=temp", "", nil)
	wantMention(t, err, "EACH_QUORUM")
	must(t, readBack(t.Context(), store))
}

func TestAnotherApplicationsAggregateIsHarmless(t *testing.T) {
	t.Parallel()
	source := onSharedNode(t, nil)
	caller := launch(t, host.Options{}).Admin(source)
	must(t, mainJob(t.Context(), caller))

	// The driver panics when it reads the metadata of an aggregate without FINALFUNC.
	other := localcassandra.CreateKeyspace(t)
	for _, keyspace := range []any{other, source.JSONData["storeKeyspace"]} {
		for _, statement := range []string{
			"CREATE FUNCTION %s.plus (a int, b int) CALLED ON NULL INPUT RETURNS int LANGUAGE java AS 'return a + b;'",
			"CREATE AGGREGATE %s.total (int) SFUNC plus STYPE int INITCOND 0",
			"ALTER KEYSPACE %s WITH durable_writes = false",
		} {
			localcassandra.Exec(t, fmt.Sprintf(statement, keyspace))
		}
	}
	localcassandra.Exec(t, "CREATE TABLE "+other+".counts (id int PRIMARY KEY, n int)")
	time.Sleep(2 * time.Second) // the driver gathers schema events for a second

	for _, c := range []host.Caller{caller, caller.Plugin.Admin(host.NewDataSource(source.URL, source.JSONData))} {
		must(t, mainJob(t.Context(), c))
		_, err := c.Send(t.Context(), http.MethodGet, "columns?table=counts&keyspace="+other, "", nil)
		must(t, err)
		_, err = c.Query(t.Context(), year.From, year.To, `{"queryType": "cql", "cql": "SELECT total(n) FROM `+other+`.counts"}`)
		must(t, err)
	}
}
