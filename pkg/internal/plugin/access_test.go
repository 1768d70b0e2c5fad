package plugin

import (
	"net/http"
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
	c := open(t)
	for _, r := range c.source.routes() {
		method, path, _ := strings.Cut(r.pattern, " /")
		if method == http.MethodGet || path == "query" || r.pattern == "/" {
			continue
		}
		refused := []client{c.withoutUser(), c.as("", "Admin"), c.as("service", "Admin"), c.as("viewer", "Viewer"), c.as("stranger", "Owner")}
		if method == http.MethodDelete && path != "cache" || path == "setup" {
			refused = append(refused, c.as("editor", "Editor"))
		}
		for _, caller := range refused {
			caller.send(method+" "+path, "").fails(http.StatusForbidden)
		}
	}
}
