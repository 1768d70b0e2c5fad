package plugin

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
)

func TestEditingTheCatalog(t *testing.T) {
	labels := object{"authorizations": object{"roles": object{"Admin": []string{"ops"}}}}
	c := open(t, labels)
	other, editor := open(t, labels, object{"storeKeyspace": c.keyspace()}), c.as("editor", "Editor")

	t.Run("a rename takes history and formulas along, and frees the name", func(t *testing.T) {
		c, other, editor := c.in(t), other.in(t), editor.in(t)
		c.send("PUT datapoints", `[{"name": "old", "unit": "watt"}, {"name": "taken"}, {"name": "secret", "visibility": "ops"},
			{"name": "twice", "formula": "x + sum(m)", "inputs": {"x": "old", "m": {"datapoints": "old"}}},
			{"name": "private", "visibility": "ops", "formula": "x", "inputs": {"x": "old"}}]`).ok()
		c.write("old", "2025-01-01=1", "2025-02-01=2")
		c.send("POST pack?datapoint=old", "").ok()

		c.as("viewer", "Viewer").send("POST datapoints/rename", `{"from": "old", "to": "new"}`).fails(403, "role")
		editor.send("POST datapoints/rename", `{"from": "old", "to": "taken"}`).fails(409, "already")
		editor.send("POST datapoints/rename", `{"from": "old", "to": "secret"}`).fails(403)
		editor.send("POST datapoints/rename", `{"from": "secret", "to": "new"}`).fails(404)
		editor.send("POST datapoints/rename", `{"from": "old", "too": "new"}`).fails(400, "too")
		editor.send("POST datapoints/rename", `{"from": "old", "to": "new*"}`).is(`{"name":"new*","unit":"watt"}`)

		other.write("old", "2025-01-01=7")
		other.write("new*", "2025-03-01=3")
		want(t, other.query(january, april, `{"datapoints": ["old", "new*", "twice", "private"]}`),
			"{datapoint=new*} 2025-01-01=1 2025-02-01=2 2025-03-01=3", "{datapoint=old} 2025-01-01=7",
			"{datapoint=private} 2025-01-01=1 2025-02-01=2 2025-03-01=3", "{datapoint=twice} 2025-01-01=2 2025-02-01=4 2025-03-01=6")
		want(t, c.query(january, april, `{"queryType": "latest", "datapoints": ["old", "new*"]}`), "{datapoint=new*} 2025-03-01=3", "{datapoint=old} 2025-01-01=7")
	})

	t.Run("a formula's input cannot be deleted", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `[{"name": "meter"}, {"name": "bill", "formula": "x", "inputs": {"x": "meter"}},
			{"name": "listed", "formula": "sum(m)", "inputs": {"m": {"datapoints": ["meter"]}}},
			{"name": "matched", "formula": "sum(m)", "inputs": {"m": {"datapoints": "met*"}}}]`).ok()
		c.send("DELETE datapoints?name=meter", "").fails(409, `first: "bill", "listed"`)
		for _, name := range []string{"bill", "listed", "meter"} {
			c.send("DELETE datapoints?name="+name, "").ok()
		}
	})

	t.Run("PATCH changes all that it chooses, or none", func(t *testing.T) {
		c, other, editor := c.in(t), other.in(t), editor.in(t)
		c.send("PUT datapoints", `[{"name": "p/1", "tags": {"room": "1", "old": "x"}}, {"name": "p/2", "max": 5}, {"name": "p/3", "visibility": "ops"}]`).ok()
		editor.send("PATCH datapoints?dryRun=true", `{"where": {"datapoints": "p/*"}, "set": {"type": "dry"}}`).is(`{"changed":2}`)
		editor.send("PATCH datapoints", `{"where": {"datapoints": "p/*"}, "set": {"unit": "watt", "tags": {"site": "a", "old": null}}}`).is(`{"changed":2}`)
		editor.send("PATCH datapoints", `{"where": {"datapoints": "p/*"}, "set": {"retention": "1y"}}`).fails(403, "deleteRole")
		editor.send("PATCH datapoints", `{"where": {"datapoints": "p/3"}, "set": {"unit": "volt"}}`).fails(404)
		for body, phrase := range map[string]string{
			`{"where": {"datapoints": "p/*"}, "set": {"min": 9}}`:      "above max",
			`{"where": {"tag": {"room": "1"}}, "set": {"unit": "x"}}`:  "tag",
			`{"set": {"unit": "x"}}`:                                   "where needs",
			`{"where": {"datapoints": "p/*"}, "set": {"name": "x"}}`:   "name",
			`{"where": {"datapoints": "none*"}, "set": {"unti": "x"}}`: "unti",
		} {
			c.send("PATCH datapoints", body).fails(400, phrase)
		}
		other.send("GET datapoints?q=p/", "").is(`[{"name":"p/1","unit":"watt","tags":{"room":"1","site":"a"}},` +
			`{"name":"p/2","unit":"watt","tags":{"site":"a"},"max":5},{"name":"p/3","visibility":"ops"}]`)
	})

	t.Run("no change ignores a parameter", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `{"name": "dry/a"}`).ok()
		c.send("PATCH datapoints?dryRun", `{"where": {"datapoints": "dry/a"}, "set": {"unit": "watt"}}`).is(`{"changed":1}`)
		for request, body := range map[string]string{
			"PUT datapoints?": `{"name": "dry/b"}`, "POST datapoints/rename?": `{"from": "dry/a", "to": "dry/b"}`, "PUT zones?": `{"name": "dry"}`,
			"PUT layers?": `{"name": "dry"}`, "POST pack?datapoint=dry/a&": "", "POST setup?": "", "DELETE cache?": "",
		} {
			c.send(request+"dryRun=true", body).fails(400, `unknown parameter "dryRun"`)
		}
		c.send("GET datapoints?q=dry/", "").is(`[{"name":"dry/a"}]`)
		for _, empty := range []string{"from", "to", "bbox"} {
			c.send("DELETE features?layer=dry&filter=true&"+empty+"=", "").fails(400, "parameter "+empty)
		}
	})

	t.Run("a definition is read in its character set, or refused", func(t *testing.T) {
		c := c.in(t)
		const latin, saved = "{\"name\": \"K\xfcche\"}", `{"name":"Küche"}`
		c.send("PUT datapoints", "[\n"+saved+",\n]").fails(400, "line 3", "not JSON")
		c.send("PUT datapoints", latin).fails(400, "UTF-8")
		c.send("PUT datapoints", latin, "Content-Type", "application/json; charset=windows-1252").is(saved)
		c.send("PUT datapoints", "\xff\xfe"+strings.Join(strings.Split(latin, ""), "\x00")+"\x00").is(saved) // UTF-16, as PowerShell saves it
	})

	t.Run("a retention below an hour takes force", func(t *testing.T) {
		c := c.in(t)
		for _, retention := range []string{`"6m"`, `30`} {
			c.send("PUT datapoints", `{"name": "brief", "retention": `+retention+`}`).fails(400, "6mo", "30d", "force")
		}
		c.send("PUT datapoints?force=true", `{"name": "brief", "retention": "6m"}`).ok()
		c.send("PUT datapoints", `{"name": "brief", "retention": "6m", "unit": "watt"}`).ok()
		c.send("PATCH datapoints", `{"where": {"datapoints": "brief"}, "set": {"retention": "5m"}}`).fails(400, "force")
	})

	t.Run("a steady sensor behind a deadband is stored before its watchdog runs out", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `{"name": "steady", "deadband": 1, "watchdog": "30m"}`).ok()
		var readings []string
		for minute := range 45 {
			readings = append(readings, at(january).Add(time.Duration(minute)*time.Minute).Format(time.RFC3339)+"=20")
		}
		c.write("steady", readings...)
		want(t, c.query(january, april, `{"datapoints": "steady"}`), "{datapoint=steady} 2025-01-01=20 2025-01-01T00:20=20 2025-01-01T00:40=20")
	})

	t.Run("newDatapoints describes what writes create, until a PUT says otherwise", func(t *testing.T) {
		c := open(t, labels, object{"storeKeyspace": c.keyspace(), "newDatapoints": []object{
			{"match": "cpu.*", "unit": "percent", "max": 100, "deadband": 1, "tags": object{"kind": "cpu"}},
			{"match": "cpu.mode", "states": []string{"idle", "busy"}},
			{"match": "cpu*", "unit": "short", "visibility": "ops"},
		}})
		c.write("cpu.load", "2025-01-01=50", "2025-01-02=500")
		c.send("POST readings", `{"datapoint": "cpu.mode", "time": "2025-01-01T00:00:00Z", "value": "busy"}`).ok()
		want(t, c.query(january, april, `{"datapoints": "cpu.load"}`), "{datapoint=cpu.load, kind=cpu} 2025-01-01=50")
		c.as("editor", "Editor").send("POST readings", `{"datapoint": "cpu.fan", "value": 1}`).fails(403, "newDatapoints")
		c.send("PUT datapoints", `{"name": "cpu.load", "max": null, "unit": "none"}`).ok()
		other.in(t).send("GET datapoints?q=cpu", "").is(`[{"name":"cpu.load","unit":"none","tags":{"kind":"cpu"},"visibility":"ops","deadband":1},` +
			`{"name":"cpu.mode","unit":"percent","tags":{"kind":"cpu"},"visibility":"ops","states":["idle","busy"],"max":100,"deadband":1}]`)

		for phrase, entry := range map[string]object{"match is required": {"unit": "x"}, "retension": {"match": "*", "retension": "1y"}, "6mo": {"match": "*", "retention": "6m"}} {
			open(t, object{"storeKeyspace": c.keyspace(), "newDatapoints": []object{entry}}).send("GET datapoints", "").fails(400, "newDatapoints", phrase)
		}
	})
}

func TestALostTable(t *testing.T) {
	c := open(t)
	c.send("PUT datapoints", `{"name": "a", "max": 5}`).ok()
	c.write("a", "2025-01-01=1")
	c.send("POST pack?datapoint=a", "").ok()
	restarted := func() client { return open(t, object{"storeKeyspace": c.keyspace()}) }

	localcassandra.Exec(t, "DROP TABLE "+c.keyspace()+".packs")
	for _, c := range []client{c, restarted()} {
		want(t, c.query(january, april, `{"datapoints": "a"}`), "{datapoint=a} 2025-01-01=1")
	}
	c.write("a", "2025-01-02=2", "2025-01-03=9")
	want(t, c.query(january, april, `{"datapoints": "a"}`), "{datapoint=a} 2025-01-01=1 2025-01-02=2")
	wantPhrases(t, c.send("GET schema", "").ok().body, `"state":"ready"`)

	localcassandra.Exec(t, "DROP TABLE "+c.keyspace()+".zones")
	c = restarted()
	c.queryFails(january, april, `{"datapoints": "a"}`, 409, "lost its table zones")
	c.send("POST readings", `{"datapoint": "a", "value": 1}`).fails(409, "lost its table zones")
	c.send("POST setup", "").ok()
	want(t, c.query(january, april, `{"datapoints": "a"}`), "{datapoint=a} 2025-01-01=1 2025-01-02=2")
}

// The fixture is what the first release stored, with a layer. Never change it: every later release must read it.
func TestUpgradeWithLayers(t *testing.T) {
	keyspace := localcassandra.CreateKeyspace(t)
	script, err := os.ReadFile("testdata/format1.cql")
	if err != nil {
		t.Fatal(err)
	}
	for statement := range strings.Lines(strings.ReplaceAll(string(script), " store.", " "+keyspace+".")) {
		localcassandra.Exec(t, statement)
	}
	settings := object{"storeKeyspace": keyspace, "authorizations": object{"roles": object{"Admin": []string{"ops"}}}}
	reader, writer := open(t, settings, object{"allowWrites": false}), open(t, settings)
	wantAll := func(state string, ids ...string) {
		t.Helper()
		wantPhrases(t, reader.send("GET schema", "").ok().body, `"state":"`+state+`"`)
		want(t, reader.query(january, april, `{"datapoints": "temp"}`), "{datapoint=temp} 2025-01-31T23:30=21.5 2025-02-01=22")
		for caller, hidden := range map[client]string{reader: "", reader.as("viewer", "Viewer"): "b"} {
			var answer struct{ Features []struct{ ID string } }
			caller.send("GET features?layer=vans", "").into(&answer)
			var got []string
			for _, feature := range answer.Features {
				got = append(got, feature.ID)
			}
			slices.Sort(got)
			if wanted := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == hidden }); !slices.Equal(got, wanted) {
				t.Errorf("%s sees %v in the %s store, want %v", caller.user.Login, got, state, wanted)
			}
		}
	}
	wantAll("outdated", "a", "b", "depot")
	wantPhrases(t, reader.send("GET schema", "").ok().body, "ALTER TABLE")
	writer.send("POST features?layer=vans", `{"type": "Feature", "id": "c", "geometry": {"type": "Point", "coordinates": [16, 48]}}`).ok()
	writer.send("DELETE features?layer=vans&id=a", "").ok()
	wantAll("ready", "b", "c", "depot")
}
