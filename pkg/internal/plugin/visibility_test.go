package plugin

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Whatever a caller asks, the answer must be the same before and after hidden things are added.
func TestHiddenDatapointsChangeNoAnswer(t *testing.T) {
	c := open(t, object{"authorizations": object{
		"roles": object{"Admin": []string{"ops"}}, "logins": object{"admin": []string{"eu", "hr"}}, "background": []string{"eu"},
	}})
	c.send("PUT datapoints", `[{"name": "open", "zone": "site", "type": "power", "watchdog": "1h"},
		{"name": "total", "formula": "sum(m)", "inputs": {"m": {"datapointType": "power"}}}]`).ok()
	c.write("open", "2025-01-01=1")

	queries := []string{
		`{"datapoints": "*"}`, `{"datapoints": ["labelled", "zoned", "derived"]}`, `{"zone": "site", "carry": true}`, `{"tags": {"secret": "yes"}}`,
		`{"datapoints": "*", "aggregate": "count", "window": "range", "combine": "sum"}`,
		`{"datapoints": "open", "while": {"datapoint": "labelled", "op": ">", "value": 0}}`,
		`{"queryType": "latest", "datapoints": "*", "format": "table"}`, `{"queryType": "latest", "zone": "site", "show": "overdue"}`,
		`{"queryType": "silences", "datapoints": "*"}`, `{"queryType": "list", "of": "tagValues", "tag": "secret"}`,
	}
	for _, of := range []string{"datapoints", "zones", "types", "tagKeys"} {
		queries = append(queries, `{"queryType": "list", "of": "`+of+`"}`)
	}
	requests := []string{"GET datapoints", "GET datapoints?limit=1", "GET datapoints?zone=site/vault", "GET zones", "DELETE zones?name=site/vault"}
	for _, name := range []string{"labelled", "zoned", "derived"} {
		requests = append(requests, "GET readings?datapoint="+name, "POST pack?datapoint="+name,
			"DELETE datapoints?name="+name, "DELETE readings?from=0&to=1999999999999&datapoint="+name)
	}
	callers := []client{c.as("viewer", "Viewer"), c.as("editor", "Editor"), c.as("other", "Admin"), c.withoutUser()}
	answers := func(c client) (all []string) {
		for _, model := range queries {
			frames := c.query(january, april, model)
			all = append(all, fmt.Sprintln(model, render(frames), notices(frames), frames[0].Meta.Stats, sortedLines(frames[0].Meta.ExecutedQueryString)))
		}
		for _, request := range requests {
			answer := c.send(request, "")
			all = append(all, fmt.Sprintln(request, answer.status, answer.body))
		}
		return all
	}
	var before [][]string
	for _, caller := range callers {
		before = append(before, answers(caller))
	}

	c.send("PUT zones", `{"name": "site/vault", "visibility": "hr"}`).ok()
	c.send("PUT datapoints", `[
		{"name": "labelled", "visibility": "ops&eu", "zone": "site/annex", "type": "power", "tags": {"secret": "yes"}, "watchdog": "1h"},
		{"name": "zoned", "zone": "site/vault/safe", "type": "door", "watchdog": "1h"},
		{"name": "derived", "formula": "x", "inputs": {"x": "labelled"}},
		{"name": "twice derived", "formula": "x", "inputs": {"x": "derived"}},
		{"name": "listing", "formula": "sum(m)", "inputs": {"m": {"datapoints": ["open", "labelled"]}}},
		{"name": "vault total", "formula": "sum(m)", "inputs": {"m": {"zone": "site/vault"}}}]`).ok()
	c.write("labelled", "2025-01-01=20")
	c.write("zoned", "2025-01-01=300")

	for i, caller := range callers {
		for j, after := range answers(caller) {
			if after != before[i][j] {
				t.Errorf("for %v:\nbefore %s\nafter  %s", caller.user, before[i][j], after)
			}
		}
	}
	want(t, c.query(january, april, `{"datapoints": ["total", "zoned"]}`), "{datapoint=total} 2025-01-01=21", "{datapoint=zoned} 2025-01-01=300")

	stranger := c.as("other", "Admin")
	stranger.send("POST readings", `{"datapoint": "labelled", "value": 1}`).fails(403)
	stranger.send("PUT datapoints", `{"name": "zoned", "zone": ""}`).fails(403)
	stranger.send("PUT zones", `{"name": "site/vault", "visibility": ""}`).fails(403)
	c.send("DELETE zones?name=site/vault", "").fails(409, "everybody")
	c.send("PUT datapoints", `{"name": "labelled", "visibility": "ops|eu"}`).ok()
	want(t, c.asAlert().query(january, april, `{"queryType": "latest", "datapoints": "derived"}`), "{datapoint=derived} 20")
	want(t, c.as("viewer", "Viewer").query(january, april, `{"queryType": "latest", "datapoints": "derived"}`), "no data")
}

func TestLabelsAndDeleteRole(t *testing.T) {
	c := open(t, object{"authorizations": object{"roles": object{"Editor": []string{"ops"}}}})
	editor := c.as("editor", "Editor")

	t.Run("an Editor cannot hide a formula by way of its inputs", func(t *testing.T) {
		c, editor := c.in(t), editor.in(t)
		editor.send("PUT datapoints", `[{"name": "open"}, {"name": "secret", "visibility": "ops"},
			{"name": "f", "formula": "x + y + sum(m)", "inputs": {"x": "open", "y": "later", "m": {"zone": "wing"}}}]`).ok()
		editor.send("PUT datapoints", `{"name": "f", "formula": "x", "inputs": {"x": "secret"}}`).fails(403, "deleteRole")
		editor.send("PUT datapoints", `{"name": "open", "formula": "x", "inputs": {"x": "secret"}}`).fails(403, "deleteRole")
		editor.send("PUT datapoints", `{"name": "later", "visibility": "ops"}`).fails(403, "deleteRole")
		editor.send("PUT zones", `{"name": "wing", "visibility": "ops"}`).fails(403, "deleteRole")
		editor.send("PUT datapoints", `{"name": "f", "formula": "x", "inputs": {"x": "open"}}`).ok()
		c.send("GET datapoints?q=f", "").is(`[{"name":"f","formula":"x","inputs":{"x":"open"}}]`)
	})

	t.Run("a caller can ask whether a label would lock them out", func(t *testing.T) {
		c, editor := c.in(t), editor.in(t)
		editor.send("GET permissions?visibility=ops%7Ceu", "").is(`{"delete":false,"write":true,"sees":true}`)
		c.send("GET permissions?visibility=ops", "").is(`{"delete":true,"write":true,"sees":false}`)
		c.send("GET permissions?visibility=ops%7C", "").fails(400, "visibility")
	})

	t.Run("what nobody may see can be removed unseen", func(t *testing.T) {
		c, editor := c.in(t), editor.in(t)
		c.send("PUT datapoints", `[{"name": "typo", "visibility": "opz"}, {"name": "inside", "zone": "lost"}, {"name": "held", "visibility": "ops"}]`).ok()
		c.send("PUT zones", `{"name": "lost", "visibility": "opz"}`).ok()
		editor.send("DELETE datapoints?name=typo", "").fails(403, "deleteRole")
		c.send("DELETE datapoints?name=held", "").fails(404)
		c.send("DELETE zones?name=lost", "").fails(409, "everybody")
		for _, request := range []string{"DELETE datapoints?name=typo", "DELETE datapoints?name=inside", "DELETE zones?name=lost"} {
			c.send(request, "").ok()
		}
		c.send("PUT datapoints", `{"name": "typo", "zone": "lost"}`).is(`{"name":"typo","zone":"lost"}`)
	})
}

// sortedLines evens out the order of statements that ran side by side.
func sortedLines(text string) []string {
	return slices.Sorted(strings.SplitSeq(text, "\n"))
}
