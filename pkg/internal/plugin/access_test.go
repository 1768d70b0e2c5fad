package plugin

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestGrafanasOwnIdentitiesGetTheBackgroundLabelsAndCannotWrite(t *testing.T) {
	t.Parallel()
	c := open(t, object{"authorizations": object{
		"roles": object{"Admin": "pay"}, "logins": object{"admin": "ops"}, "background": "ops",
	}})
	c.send("PUT datapoints", `[{"name": "pay", "visibility": "pay"}, {"name": "pump", "visibility": "ops"}]`).ok()
	c.write("pay", "2025-01-01=1")
	c.write("pump", "2025-01-01=2")

	const all = `{"datapoints": "*"}`
	for _, login := range []string{"grafana_scheduler", "service"} {
		server := c.as(login, "Admin")
		want(t, server.query("2025-01-01", "2025-01-02", all), "{datapoint=pump} 2025-01-01=2")
		server.send("POST readings", `{"datapoint": "new", "value": 1}`).fails(http.StatusForbidden, "login")
		server.send("DELETE datapoints?name=pump", "").fails(http.StatusForbidden, "login")
		// Taking such a login gains a user nothing.
		want(t, c.as(login, "Viewer").query("2025-01-01", "2025-01-02", all), "no data")
	}
}

func TestEveryRouteThatChangesSomethingTakesItsRole(t *testing.T) {
	t.Parallel()
	c, readOnly := open(t), open(t, object{"allowWrites": false})
	for _, r := range c.source.routes() {
		request := strings.Replace(r.pattern, " /", " ", 1)
		// InfluxDB's clients post their queries, and the cache has a role of its own.
		if strings.HasPrefix(request, "GET") || slices.Contains([]string{"/", "POST query", "DELETE cache"}, request) {
			continue
		}
		for _, role := range []string{"Viewer", "None", "Unknown"} {
			c.as("someone", role).send(request, "{}", "X-Grafana-User", "admin", "FromAlert", "true").fails(http.StatusForbidden, "role")
		}
		for _, nobody := range []client{c.withoutUser(), c.as("", "Admin"), c.as("service", "Admin")} {
			nobody.send(request, "{}").fails(http.StatusForbidden, "login")
		}
		readOnly.send(request, "{}").fails(http.StatusForbidden, "allowWrites")
		if strings.HasPrefix(request, "DELETE") || request == "POST setup" {
			c.as("editor", "Editor").send(request, "").fails(http.StatusForbidden, "deleteRole")
		}
	}
	for _, refused := range []client{c.withoutUser(), c.as("service", "Admin"), c.as("viewer", "Viewer")} {
		refused.send("DELETE cache", "").fails(http.StatusForbidden, "Editor")
	}
	readOnly.as("editor", "Editor").send("DELETE cache", "").ok()
}
