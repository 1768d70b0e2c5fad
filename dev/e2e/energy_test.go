package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"
)

// cells is an answer's numbers, each by its series and its place in that.
type cells map[string]float64

func cell(parts ...any) string {
	for i, part := range parts {
		if t, isTime := part.(time.Time); isTime {
			parts[i] = t.UTC().Format(time.RFC3339)
		}
	}
	return strings.TrimSpace(fmt.Sprintln(parts...))
}

// cellsOf names each value of a series by its legend and time, and each of a
// table by its row's keys and its column.
func cellsOf(frames data.Frames) cells {
	found := cells{}
	for _, frame := range frames {
		for row := range frame.Rows() {
			var keys []any
			values := cells{}
			for _, field := range frame.Fields {
				value, present := field.ConcreteAt(row)
				switch name := field.Name; {
				case !present:
				case slices.Contains([]string{"time", "datapoint", "weekday", "hour"}, strings.ToLower(name)):
					keys = append(keys, value)
				case field.Type().Time():
					values[name] = float64(value.(time.Time).UnixMilli())
				case field.Type().Numeric():
					if field.Config != nil && field.Config.DisplayNameFromDS != "" {
						name = field.Config.DisplayNameFromDS
					}
					values[name], _ = field.FloatAt(row)
				}
			}
			for name, value := range values {
				found[cell(append(slices.Clone(keys), name)...)] = value
			}
		}
	}
	return found
}

// energyQueries returns the Energy dashboard's queries by their panel's title and their refId.
func energyQueries(t *testing.T) map[string]object {
	var d dashboard
	decodeFile(t, files(t, "provisioning/dashboards/energy.json")[0], &d)
	queries := map[string]object{}
	for _, p := range d.Panels {
		for _, target := range p.Targets {
			queries[cell(p.Title, target["refId"])] = target
		}
	}
	for _, annotation := range d.Annotations.List {
		queries[annotation.Name] = annotation.Target
	}
	return queries
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }

// testEnergy holds every query of the Energy dashboard against values that are worked out from the bare readings.
func testEnergy(t *testing.T, viewer visitor) {
	reports := workOutReports(t, viewer)
	for name, model := range energyQueries(t) {
		t.Run(name, func(t *testing.T) {
			want, found := reports[name]
			if !found || len(want.cells) == 0 {
				t.Fatal("no values were worked out for it")
			}
			got := cellsOf(viewer.query(t, millis(want.from), millis(want.to), model))
			if len(got) != len(want.cells) {
				t.Errorf("got %d values, want %d", len(got), len(want.cells))
			}
			for _, key := range slices.Sorted(maps.Keys(want.cells)) {
				if value, found := got[key]; !found || !(math.Abs(value-want.cells[key]) < 1e-5) {
					keys := slices.Sorted(maps.Keys(got))
					t.Fatalf("%q is %v, want %v; the answer begins with %q", key, value, want.cells[key], keys[:min(4, len(keys))])
				}
			}
		})
	}
	t.Run("the faults get notices", func(t *testing.T) {
		var notices []string
		for _, frame := range viewer.query(t, "now-1y", "now", energyQueries(t)["Electricity by building A"]) {
			for _, notice := range frame.Meta.Notices {
				notices = append(notices, notice.Text)
			}
		}
		for _, want := range []string{`lights" fell and came back`, `kitchen" fell and stayed down`, `machines" has no good reading`} {
			if !strings.Contains(strings.Join(notices, "\n"), want) {
				t.Errorf("none of %q says %q", notices, want)
			}
		}
	})
}

// So the values of the manual's recipes are checked too.
func TestTheRecipesAreTheEnergyDashboardsQueries(t *testing.T) {
	queries := slices.Collect(maps.Values(energyQueries(t)))
	for _, query := range queries {
		maps.DeleteFunc(query, func(key string, _ any) bool { return key == "refId" || key == "queryType" || key == "alias" })
	}
	page, err := os.ReadFile(files(t, "docs/meters.md")[0])
	must(t, err)
	recipes := example.FindAllSubmatch(page, -1)
	if len(recipes) == 0 {
		t.Error("the page has no recipes")
	}
	for _, recipe := range recipes {
		var model object
		must(t, json.Unmarshal(recipe[2], &model))
		if !slices.ContainsFunc(queries, func(query object) bool { return reflect.DeepEqual(query, model) }) {
			t.Errorf("the dashboard lacks %s", recipe[2])
		}
	}
}
