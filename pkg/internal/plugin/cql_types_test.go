package plugin

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/internal/localcassandra"
)

// A sampleValue is a value in CQL, and the cell that it should become.
type sampleValue struct {
	cqlType, literal string
	field            data.FieldType
	cell             string
}

func sampleValues(t *testing.T) []sampleValue {
	const (
		whole, number = data.FieldTypeNullableInt64, data.FieldTypeNullableFloat64
		text, json    = data.FieldTypeNullableString, jsonField
		id            = "50554d6e-29bb-11e5-b345-feff819cdc9f"
	)
	samples := []sampleValue{
		{"tinyint", "-128", whole, "-128"},
		{"smallint", "-300", whole, "-300"},
		{"int", "0", whole, "0"},
		{"bigint", "-5000000000", whole, "-5000000000"},
		{"varint", "-129", number, "-129"},
		{"decimal", "21.50", number, "21.5"},
		{"float", "21.1", number, "21.1"},
		{"double", "-Infinity", number, "-Inf"},
		{"boolean", "false", data.FieldTypeNullableBool, "false"},
		{"timestamp", "0", data.FieldTypeNullableTime, "1970-01-01"},
		{"date", "'1969-12-31'", data.FieldTypeNullableTime, "1969-12-31"},
		{"time", "'23:30:00.000000001'", text, "23:30:00.000000001"},
		{"duration", "-1y2mo3d4h5ms", text, "-1y2mo3d4h5ms"},
		{"uuid", id, text, id},
		{"timeuuid", id, text, id},
		{"text", "'größer <b>'", text, "größer <b>"},
		{"varchar", "''", text, ""},
		{"ascii", "'it''s'", text, "it's"},
		{"blob", "0x00ff", text, "0x00ff"},
		{"inet", "'2001:db8::1'", text, "2001:db8::1"},
		{"list<double>", "[1.5, NaN]", json, `[1.5,"NaN"]`},
		{"set<text>", `{'b', 'a"'}`, json, `["a\"","b"]`},
		{"map<int, timestamp>", "{1: 0}", json, `{"1":"1970-01-01T00:00:00Z"}`},
		{"frozen<list<int>>", "[]", json, "[]"},
		{"frozen<map<frozen<list<int>>, decimal>>", "{[1, 2]: 0.10}", json, `{"[1,2]":0.10}`},
		{"frozen<tuple<int, text, tuple<varint, boolean>>>", "(1, null, (123456789012345678901234567890, true))", json, `[1,null,[123456789012345678901234567890,true]]`},
		{"place", "{name: 'yard', at: (48.2, 16.4)}", json, `{"name":"yard","at":[48.2,16.4],"floor":null}`},
		{"frozen<list<frozen<place>>>", "[{floor: 2}]", json, `[{"name":null,"at":null,"floor":2}]`},
	}
	if localcassandra.Major(t) < 5 {
		return samples
	}
	return append(samples,
		sampleValue{"vector<float, 3>", "[0.1, -2, 3]", json, "[0.1,-2,3]"},
		sampleValue{"vector<text, 2>", "['a', 'bc']", json, `["a","bc"]`},
		sampleValue{"vector<smallint, 2>", "[1, -1]", json, "[1,-1]"},
		sampleValue{"vector<frozen<place>, 1>", "[{floor: 2}]", json, `[{"name":null,"at":null,"floor":2}]`},
		sampleValue{"frozen<list<vector<double, 2>>>", "[[1, 2]]", json, "[[1,2]]"})
}

func TestCQLTypes(t *testing.T) {
	t.Parallel()
	samples := sampleValues(t)
	var names, definitions, literals, cells []string
	for i, s := range samples {
		names, definitions = append(names, fmt.Sprint("c", i)), append(definitions, fmt.Sprint("c", i, " ", s.cqlType))
		literals, cells = append(literals, s.literal), append(cells, s.cell)
	}
	columns := strings.Join(names, ", ")
	p := openPlant(t,
		"CREATE TYPE KS.place (name text, at tuple<double, double>, floor int)",
		"CREATE TABLE KS.every (k int, id int, "+strings.Join(definitions, ", ")+", PRIMARY KEY (k, id))",
		"INSERT INTO KS.every (k, id, "+columns+") VALUES (0, 1, "+strings.Join(literals, ", ")+")",
		"INSERT INTO KS.every (k, id) VALUES (0, 2)")

	p.run("each arrives as a fitting field, and null as null", func(t *testing.T, p plant) {
		frames := p.cql("SELECT " + columns + " FROM every WHERE k = 0")
		want(t, frames, strings.Join(names, "|"), strings.Join(cells, "|"), strings.Join(slices.Repeat([]string{"null"}, len(names)), "|"))
		wantPhrases(t, notices(frames), "none")
		for i, field := range frames[0].Fields {
			if field.Type() != samples[i].field {
				t.Errorf("%s became a %s, want a %s", samples[i].cqlType, field.Type(), samples[i].field)
			}
		}
	})

	p.run("each finds its row again as a variable", func(t *testing.T, p plant) {
		for i, s := range samples {
			choice := withVariables(object{"v": []any{p.cql("SELECT "+names[i]+" FROM every WHERE k = 0", object{"format": "list"})[0].At(0, 0)}})
			statement := "SELECT id AS " + names[i] + " FROM every WHERE k = 0 AND " + names[i] + " = $v ALLOW FILTERING"
			switch {
			case strings.HasPrefix(s.cqlType, "frozen<tuple"):
				p.refuses(statement, choice, "whole tuple", "($x, $y)")
				elements := withVariables(object{"x": 1, "y": "123456789012345678901234567890"})
				want(t, p.cql(strings.Replace(statement, "$v", "($x, null, ($y, true))", 1), elements), names[i], "1")
			case s.field != jsonField, strings.HasPrefix(s.cqlType, "frozen"), strings.HasPrefix(s.cqlType, "vector"):
				want(t, p.cql(statement, choice), names[i], "1")
			default: // Cassandra compares only what is frozen as a whole
				p.refuses(statement, choice, "refused by Cassandra")
			}
		}
	})

	p.run("numbers of every kind make series", func(t *testing.T, p plant) {
		p.exec("CREATE TABLE KS.counts (ts timestamp PRIMARY KEY, n counter)", "UPDATE KS.counts SET n = n + 42 WHERE ts = 0")
		series := object{"format": "series"}
		want(t, p.cql("SELECT n FROM counts"), "n", "42")
		want(t, p.cql("SELECT * FROM counts", series), "{field=n} 1970-01-01=42")
		frames := p.cql("SELECT c9, c3, c4, c5, c6 FROM every", series)
		want(t, frames, "{field=c3} 1970-01-01=-5e+09", "{field=c4} 1970-01-01=-129", "{field=c5} 1970-01-01=21.5", "{field=c6} 1970-01-01=21.1")
		wantPhrases(t, notices(frames), "Rows left out because c9 is null")
		want(t, p.cql("SELECT c9, c8 FROM every", series), "{field=c8} 1970-01-01=0")
	})

	p.run("what a frame cannot carry is not changed unseen", func(t *testing.T, p plant) {
		p.insert("every (k, id, c3, c9, c10)", "1, 1, 1, '2025-01-31T23:30Z', '2025-01-31'", "1, 2, 9007199254740993, '9999-12-31T00:00Z', '1500-01-01'")
		frames := p.cql("SELECT c3, c9, c10 FROM every WHERE k = 1")
		want(t, frames, "c3|c9|c10", "1|2025-01-31T23:30:00Z|2025-01-31", "9007199254740993|9999-12-31T00:00:00Z|1500-01-01")
		wantPhrases(t, notices(frames), "CAST(c3 AS text)", "c9 is shown as text", "c10 is shown as text")

		frames = p.cql("SELECT c9, id FROM every WHERE k = 1", object{"format": "series"})
		want(t, frames, "{field=id} 2025-01-31T23:30=1")
		wantPhrases(t, notices(frames), "outside the years 1678 to 2261: 1")
	})
}

const jsonField = data.FieldTypeNullableJSON //nolint:staticcheck // The plain JSON type cannot mark a cell as null.
