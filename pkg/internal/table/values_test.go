package table_test

import (
	"slices"
	"testing"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

func TestValuesAndLabels(t *testing.T) {
	t.Parallel()
	p, may := newPlant(t), between("2025-05-01", "2025-06-01")
	localcassandra.Exec(t, "CREATE TYPE "+p.scope.Default+".power (volts double, ok boolean)")
	p.create(t, "devices", `(site text, id int, ts timestamp, room text, state text, j text, "j.battery" int, m map<text, double>, u frozen<power>,
		PRIMARY KEY ((site, id), ts))`,
		row{"site": "a", "id": 1, "ts": "2025-05-01", "room": "hall", "state": "on", "j": `{"battery": 80, "sim": 8943012345678901234, "radio": {"rssi": ["-70"]}}`, "j.battery": 5,
			"m": row{"cpu.load": 0.5}, "u": row{"volts": 230, "ok": true}},
		row{"site": "a", "id": 1, "ts": "2025-05-02", "room": "roof", "state": "off", "j": `{"radio": {"rssi": [-7`},
		row{"site": "a", "id": 1, "ts": "2025-05-03", "room": "roof"},
		row{"site": "a", "id": 2, "ts": "2025-05-01", "state": "on", "j.battery": 6},
		row{"site": "b", "id": 3, "ts": "2025-05-01", "state": "", "j.battery": 7})
	of := func(keys string) tablespec.Spec { return specOf(t, "devices", byTS+", "+keys) }
	const one = `"where": {"site": "a", "id": 1}`

	t.Run("paths", func(t *testing.T) {
		for path, want := range map[string]float64{"j.battery": 5, "j.radio.rssi.0": -70, "m.cpu.load": 0.5, "u.volts": 230, "u.ok": 1, "j.radio.*": series.Null()} {
			got := p.read(t, of(one+`, "values": "`+path+`"`), between("2025-05-01", "2025-05-02"))
			same(t, path, got, answer{"field=" + path + " id=1 site=a": {point("2025-05-01", want)}})
		}
		got, report, err := p.tryRead(t, of(one+`, "values": "j.radio.rssi.0"`), between("2025-05-02", "2025-05-03"))
		must(t, err)
		same(t, "JSON that was cut short", got["field=j.radio.rssi.0 id=1 site=a"], []series.Point{point("2025-05-02", series.Null())})
		same(t, "warnings", report.Warnings, []string{"Column j holds text that is not JSON, which counts as null."})
		_, _, err = p.tryRead(t, of(one+`, "values": "id.x"`), may)
		refused(t, err, "column id is a int", "path")
		_, _, err = p.tryRead(t, of(one+`, "values": "m"`), may)
		refused(t, err, "such as m.key")
	})
	t.Run("text", func(t *testing.T) {
		source := p.open(t, of(one+`, "values": "state", "text": true`))
		last, err := source.Last(t.Context(), may)
		must(t, err)
		got, err := readAll(t.Context(), source, may)
		must(t, err)
		same(t, "texts", source.Texts(), []string{"off", "on"})
		same(t, "the last that is not null", last[0].Point, point("2025-05-02", 0))
		same(t, "codes", got["field=state id=1 site=a"], []series.Point{point("2025-05-01", 1), point("2025-05-02", 0), point("2025-05-03", series.Null())})
	})
	t.Run("a long id in JSON keeps its digits", func(t *testing.T) {
		source := p.open(t, of(one+`, "values": "j.sim", "text": true`))
		_, err := source.Last(t.Context(), may)
		must(t, err)
		same(t, "texts", source.Texts(), []string{"8943012345678901234"})
	})
	t.Run("a name is no value", func(t *testing.T) {
		_, _, err := p.tryRead(t, of(one+`, "values": "id_name", "text": true, "names": {"id": {"1": "Pump"}}`), may)
		refused(t, err, "id_name is a label")
	})
	t.Run("labels, names and All", func(t *testing.T) {
		spec := of(`"values": "j.battery", "coalesce": true, "labels": "room", "names": {"id": {"01": "Pump", "$__all": "All"}}, "where": {"site": "a", "id": "*"}`)
		same(t, "series", p.read(t, spec, between("2025-05-01", "2025-05-03")), answer{
			"id=1 id_name=Pump room=hall site=a": {point("2025-05-01", 5)},
			"id=1 id_name=Pump room=roof site=a": {point("2025-05-02", series.Null())},
			"id=2 id_name=2 room= site=a":        {point("2025-05-01", 6)},
		})
	})
	t.Run("filters", func(t *testing.T) {
		source := p.open(t, of(`"values": "j.battery", "coalesce": true, "labels": "room", "names": {"id": {"2": "Fan"}}, "where": {"site": "*", "id": "*"}`))
		source.Filters = []table.Filter{
			{Label: "id_name", Passes: func(name string) bool { return name != "Fan" }},
			{Label: "room", Passes: func(room string) bool { return room != "roof" }},
		}
		got, err := readAll(t.Context(), source, may)
		must(t, err)
		same(t, "series", got, answer{"id=1 id_name=1 room=hall site=a": {point("2025-05-01", 5)}, "id=3 id_name=3 room= site=b": {point("2025-05-01", 7)}})
	})
	t.Run("known", func(t *testing.T) {
		for keys, want := range map[string][]string{
			`"where": {"site": "a", "id": [1, 9]}`:                     {"field=state id=1 site=a", "field=state id=9 site=a"},
			`"where": {"site": "a", "id": 1, "room": ["hall", "gym"]}`: {"field=state id=1 room=gym site=a", "field=state id=1 room=hall site=a"},
			one + `, "labels": "room"`:                                 nil,
			`"where": {"site": "a", "id": "*"}`:                        nil,
		} {
			known, err := p.open(t, of(keys+`, "values": "state"`)).Known(t.Context())
			must(t, err)
			same(t, keys, slices.Sorted(slices.Values(slice.Map(known, spellLabels))), want)
		}
	})
}
