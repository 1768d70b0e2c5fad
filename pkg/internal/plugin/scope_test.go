package plugin

import (
	"net/http"
	"slices"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
)

// refusesTable checks that no kind of plain read reaches a table, and that no list offers it.
func (p plant) refusesTable(keyspace, table, phrase string) {
	p.t.Helper()
	mapped := object{"table": object{"keyspace": keyspace, "name": table, "time": object{"ts": "native"}, "values": "value"}}
	keys := object{"queryType": "list", "of": "keys", "column": "id", "table": mapped["table"]}
	for _, model := range []string{p.model("SELECT * FROM " + keyspace + "." + table), toJSON(p.t, mapped), toJSON(p.t, keys)} {
		p.queryFails(plantFrom, plantTo, model, http.StatusForbidden, phrase)
	}
	for _, route := range []string{"columns", "mapping"} {
		p.send("GET "+route+"?keyspace="+keyspace+"&table="+table, "").fails(http.StatusForbidden, phrase)
	}
	if answer := p.send("GET tables?keyspace="+keyspace, ""); answer.status != http.StatusForbidden && slices.Contains(p.names("tables?keyspace="+keyspace), table) {
		p.t.Errorf("%s is listed", table)
	}
}

func (p plant) names(route string) (names []string) {
	p.t.Helper()
	p.send("GET "+route, "").into(&names)
	return names
}

func TestStoresAndSystemKeyspacesAreClosedToPlainReads(t *testing.T) {
	t.Parallel()
	const columns = " (id text, ts timestamp, value double, PRIMARY KEY (id, ts))"
	p := openPlant(t, "CREATE TABLE KS.later"+columns+" WITH comment = 'Zero Row store, format 99'")
	owner := p.with(object{"storeKeyspace": p.name, "allowWrites": true, "allowedKeyspaces": p.name})
	owner.write("pay", "2025-02-01=1")

	p.run("a keyspace of nothing but a store is not offered", func(t *testing.T, p plant) {
		for _, closed := range []string{p.name, "system", "system_traces"} {
			if slices.Contains(p.names("keyspaces"), closed) {
				t.Errorf("%s is listed", closed)
			}
			p.send("GET tables?keyspace="+closed, "").fails(http.StatusForbidden, "allowedKeyspaces")
		}
		p.refusesTable("system", "batches", "allowedKeyspaces")
		p.refusesTable("system_traces", "events", "allowedKeyspaces")
		owner.in(t).saveAndTest(backend.HealthStatusError, "own store", "Default keyspace")
	})

	p.exec("CREATE TABLE KS.mine"+columns, "INSERT INTO KS.mine (id, ts, value) VALUES ('a', '2025-02-01T00:00Z', 5)")
	p.run("another data source's store, of any format", func(t *testing.T, p plant) {
		p.refusesTable(p.name, "datapoints", "another data source's store")
		p.refusesTable(p.name, "later", "another data source's store")
		want(t, p.with(object{"allowedKeyspaces": p.name}).cql("SELECT count(*) FROM later"), "count", "0")
	})
	p.run("the own store, among the user's tables", func(t *testing.T, _ plant) {
		own := plant{owner.in(t), p.name}
		own.refusesTable(p.name, "datapoints", "own store")
		want(t, own.cql("SELECT value FROM mine"), "value", "5")
		if got := own.names("tables"); !slices.Equal(got, []string{"mine"}) || !slices.Contains(own.names("keyspaces"), p.name) {
			t.Errorf("got the tables %q of the keyspaces %q", got, own.names("keyspaces"))
		}
		own.saveAndTest(backend.HealthStatusOk)
	})
	p.run("a MOST store has no labels to bypass", func(t *testing.T, p plant) {
		want(t, p.with(object{"storeKeyspace": p.name, "layout": "most"}).cql("SELECT count(*) FROM later"), "count", "0")
	})
}
