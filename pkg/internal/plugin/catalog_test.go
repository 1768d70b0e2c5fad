package plugin

import (
	"strings"
	"testing"

	"zerorow/internal/localcassandra"
)

// is checks the whole of a successful answer.
func (r reply) is(body string) {
	r.t.Helper()
	if got := strings.TrimSpace(r.ok().body); got != body {
		r.t.Errorf("%s:\ngot  %s\nwant %s", r.request, got, body)
	}
}

func TestCatalog(t *testing.T) {
	c := open(t)
	other := open(t, object{"storeKeyspace": c.keyspace()})

	t.Run("keeps what a PUT omits, on every server", func(t *testing.T) {
		c, other := c.in(t), other.in(t)
		c.send("PUT datapoints", `{"name": "Büro/temp", "unit": "celsius", "zone": "a/b", "min": "0", "watchdog": 900, "description": "By the door"}`).ok()
		other.send("PUT datapoints", `{"name": "Büro/temp", "type": "temperature", "description": ""}`).ok()
		c.send("GET datapoints?q=b%C3%BCRO&zone=a", "").is(`[{"name":"Büro/temp","type":"temperature","unit":"celsius","zone":"a/b","watchdog":"15m","min":0}]`)
		c.send("GET datapoints?zone=a/c", "").is(`[]`)
		c.send("PUT zones", `{"name": "a", "attributes": {"area": 120.5}}`).ok()
		other.send("GET zones", "").is(`[{"name":"a","attributes":{"area":120.5}},{"name":"a/b"}]`)
		other.send("DELETE zones?name=a", "").ok()
		c.send("GET zones", "").is(`[{"name":"a"},{"name":"a/b"}]`)
	})

	t.Run("lists by words, and shows how to get the rest", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `[{"name": "lab/temp 1"}, {"name": "lab/temp 2"}, {"name": "t3", "description": "Temp of the lab"}, {"name": "lab/co2"}]`).ok()
		first := c.send("GET datapoints?q=temp+LAB&limit=2", "")
		first.is(`[{"name":"lab/temp 1"},{"name":"lab/temp 2"}]`)
		next := strings.TrimSuffix(strings.TrimPrefix(first.header.Get("Link"), "<"), `>; rel="next"`)
		rest := c.send("GET "+next, "")
		rest.is(`[{"name":"t3","description":"Temp of the lab"}]`)
		if first.header.Get("X-Total-Count") != "3" || rest.header.Get("Link") != "" {
			t.Errorf("the headers are %v and %v", first.header, rest.header)
		}
	})

	t.Run("takes * as all types, zones and tag values", func(t *testing.T) {
		c := c.in(t)
		c.write("starred", "2025-01-01=1")
		want(t, c.query(january, april, `{"datapoints": "starred", "zone": "*", "datapointType": "*", "tags": {"room": "*"}}`), "{datapoint=starred} 2025-01-01=1")
	})

	t.Run("saves none of a list with a fault", func(t *testing.T) {
		c := c.in(t)
		for entry, phrase := range map[string]string{
			`{"unit": "x"}`:                       "name is required",
			`{"name": " "}`:                       "1 to 1024 bytes",
			`{"name": "good"}`:                    "twice",
			`{"name": "b", "visibilty": "ops"}`:   "visibilty",
			`{"name": "b", "visibility": "a&|b"}`: "visibility",
			`{"name": "b", "zone": "a//b"}`:       "empty part",
			`{"name": "b", "bucket": "week"}`:     "month or day",
			`{"name": "b", "min": 2, "max": 1}`:   "above max",
			`{"name": "b", "retention": "ever"}`:  "retention",
			`{"name": "b", "Visibility": "ops"}`:  "did you mean visibility",
			`{"name": "b", "Retention": "1y"}`:    "did you mean retention",
			`{"name": "b", "mininterval": "1m"}`:  "did you mean minInterval",
			`{"name": "b", "formula": "1"}`:       "go together",
		} {
			c.send("PUT datapoints", `[{"name": "good"}, `+entry+`]`).fails(400, phrase)
		}
		c.send("PUT zones", `{"name": "b", "Visibility": "ops"}`).fails(400, "did you mean visibility")
		c.send("GET datapoints?q=good", "").is(`[]`)
	})

	t.Run("fixes the bucket once there are readings, and forgets them with the datapoint", func(t *testing.T) {
		c, other := c.in(t), other.in(t)
		c.write("fixed", "2025-02-01=1")
		c.send("PUT datapoints", `{"name": "fixed", "bucket": "day"}`).fails(409, "has readings")
		other.send("DELETE datapoints?name=fixed&from=0&to=1", "").fails(400, `unknown parameter "from"`)
		other.send("DELETE datapoints?name=fixed", "").ok()
		other.send("DELETE datapoints?name=fixed", "").fails(404, "fixed")
		c.write("fixed", "2025-01-01=2")
		want(t, other.query(january, april, `{"datapoints": "fixed"}`), "{datapoint=fixed} 2025-01-01=2")
		want(t, other.query(january, april, `{"datapoints": "fixed", "queryType": "latest"}`), "{datapoint=fixed} 2025-01-01=2")
	})

	t.Run("keeps a counter, and states that only grow", func(t *testing.T) {
		c, other := c.in(t), other.in(t)
		c.send("PUT datapoints", `{"name": "mode", "states": ["off", "heat"], "counter": {"rollover": "100"}}`).ok()
		c.send("PUT datapoints", `{"name": "mode", "states": ["off", "heat", "cool"]}`).ok()
		for _, states := range []string{`["off", "cool", "heat"]`, `["off"]`, `null`} {
			c.send("PUT datapoints", `{"name": "mode", "states": `+states+`}`).fails(409, "only grow")
		}
		c.send("PUT datapoints", `{"name": "twice", "states": ["on", "on"]}`).fails(400, "twice")
		c.send("PUT datapoints", `{"name": "mode", "counter": {"rolover": 1}}`).fails(400, "rolover")
		other.send("GET datapoints?q=mode", "").is(`[{"name":"mode","counter":{"rollover":100},"states":["off","heat","cool"]}]`)
	})

	t.Run("keeps an Editor from hiding or expiring readings", func(t *testing.T) {
		c := c.in(t)
		c.write("guarded", "2025-01-01=1")
		editor := c.as("editor", "Editor")
		editor.send("GET permissions", "").is(`{"delete":false,"write":true}`)
		editor.send("PUT datapoints", `{"name": "guarded", "unit": "watt", "zone": "a"}`).ok()
		for _, change := range []string{`"zone": "b"`, `"retention": "1d"`, `"visibility": "ops"`} {
			editor.send("PUT datapoints", `{"name": "guarded", `+change+`}`).fails(403, "deleteRole")
		}
		editor.send("PUT zones", `{"name": "a", "visibility": "ops"}`).fails(403, "deleteRole")
		want(t, c.query(january, april, `{"datapoints": "guarded"}`), "{datapoint=guarded} 2025-01-01=1")
	})
}

func TestSetup(t *testing.T) {
	var printed struct{ State, CQL string }
	c := open(t)
	c.send("GET schema", "").into(&printed)
	statements := strings.Split(strings.TrimSuffix(printed.CQL, ";\n"), ";\n")
	for _, statement := range statements[:3] {
		localcassandra.Exec(t, statement)
	}
	wantPhrases(t, c.send("GET schema", "").ok().body, `"state":"incomplete"`)
	for range 2 {
		wantPhrases(t, c.send("POST setup", "").ok().body, `"state":"ready"`)
	}
	c.write("a", "2025-01-01=1")

	for comment, phrase := range map[string]string{"Zero Row store, format 3": "upgrade the plugin", "Invoices": "not part of a Zero Row store"} {
		localcassandra.Exec(t, "ALTER TABLE "+c.keyspace()+".readings WITH comment = '"+comment+"'")
		fresh := open(t, object{"storeKeyspace": c.keyspace()})
		fresh.send("POST setup", "").fails(409, phrase)
		fresh.send("POST readings", `{"datapoint": "a", "value": 1}`).fails(409, phrase)
		if answer := fresh.try(t.Context(), january, april, `{"datapoints": "a"}`); answer.Error == nil || !strings.Contains(answer.Error.Error(), phrase) {
			t.Errorf("reading gave %v", answer.Error)
		}
	}
}
