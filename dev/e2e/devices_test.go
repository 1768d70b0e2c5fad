package e2e

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

// testDevices checks what the dashboard and the rule on the ThingsBoard keyspace show.
func testDevices(t *testing.T, admin visitor) {
	var d dashboard
	decodeFile(t, files(t, "provisioning/dashboards/devices.json")[0], &d)
	viewer := admin.as("Viewer")
	chosen := variables{"device": d.choose(t, viewer, d.Templating.List[0], nil), "search": {"timeout"}}
	show := func(title string, filters ...object) data.Frames {
		t.Helper()
		model := chosen.apply(d.Panels[slices.IndexFunc(d.Panels, func(p panel) bool { return p.Title == title })].Targets[0])
		model["adhocFilters"] = filters
		return viewer.query(t, "now-2d", "now", model)
	}
	expect := func(what string, got, want any) {
		t.Helper()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	last := func(frame *data.Frame) *data.Field { return frame.Fields[len(frame.Fields)-1] }
	legends := func(frames data.Frames) (names []string) {
		for _, frame := range frames {
			names = append(names, last(frame).Config.DisplayNameFromDS)
		}
		slices.Sort(names)
		return names
	}

	timeline, states := show("Status"), map[string]bool{}
	expect("the timeline's devices", legends(timeline), "[Booster pump Intake pump Sludge pump Storm pump]")
	for _, frame := range timeline {
		for row := range frame.Rows() {
			state, _ := last(frame).ConcreteAt(row)
			states[fmt.Sprint(state)] = true
		}
	}
	expect("its states", slices.Sorted(maps.Keys(states)), "[fault idle running]")

	intake, seconds := object{"key": "entity_id_name", "operator": "=", "value": "Intake pump"}, 0.0
	for _, frame := range show("Time in each state", intake) {
		held, _ := last(frame).FloatAt(0)
		seconds += held
	}
	expect("the hours in all states of one device", math.Round(seconds/3600), 48)
	expect("the filtered batteries", legends(show("Battery", intake)), "[Intake pump]")
	if level, _ := last(show("Battery", intake)[0]).FloatAt(1); level < 45 || level > 95 {
		t.Errorf("the battery out of JSON is at %v", level)
	}

	latest := show("Latest values")[0]
	_, rpm := latest.FieldByName("rpm")
	_, temperature := latest.FieldByName("temperature")
	expect("the latest table's rows, and a column for each key", []any{latest.Rows(), rpm > 0, temperature > 0}, "[4 true true]")

	logs := show("Log")[0]
	for row := range logs.Rows() {
		if body := logs.At(1, row).(string); !strings.Contains(strings.ToLower(body), "timeout") {
			t.Errorf("the search found %q", body)
		}
	}
	expect("the log", []any{logs.Meta.Type, logs.Rows() > 10}, "[log-lines true]")

	var file struct{ Groups []struct{ Rules []alertRule } }
	decodeFile(t, files(t, "provisioning/alerting/rules.yaml")[0], &file)
	rules := file.Groups[0].Rules
	rule := rules[slices.IndexFunc(rules, func(r alertRule) bool { return r.Title == "Device silent" })]
	overdue := map[string]float64{}
	for _, frame := range admin.asAlertRule().query(t, "now-600s", "now", rule.Data[0].Model) {
		overdue[last(frame).Labels["entity_id_name"]], _ = last(frame).FloatAt(0)
	}
	expect("overdue", overdue, "map[Booster pump:0 Intake pump:0 Sludge pump:0 Storm pump:1]")
}
