package cql2

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

var bus = &feature.Feature{
	ID: "b1", Time: time.Date(2025, 1, 31, 23, 30, 0, 0, time.UTC).UnixNano(), Timed: true,
	Geometry: geom.XY{X: 179, Y: 10}.AsPoint().AsGeometry(),
	Properties: feature.Properties{}.Append("speed", 12.5).Append("name", "Café 100%").Append("line", "14").Append("full", true).
		Append("driver", nil).Append("built", "2019-05-01").Append("stops", json.RawMessage(`["a", 2]`)).Append("id", 7.0).Append("it's odd", "it's"),
}

// truths holds filters by their value for the bus.
var truths = map[string][]string{
	"true": {
		"speed > 10", "10 < speed", "speed BETWEEN 12.5 AND 13", "speed * 2 - 5 = 2^2 * 5", "speed div 5 = 2", "-speed % 5 = -2.5",
		"line = 14", "line IN ('13', '14')", "line NOT IN (1, 2)", "full = true", "driver IS NULL", "absent IS NULL", "speed is not null",
		`name LIKE 'Caf_ %\%'`, "CASEI(name) LIKE casei('CAF%')", "ACCENTI(name) = 'Cafe 100%'", `"it's odd" = 'it''s'`,
		"id = 'b1'", "properties.id = 7", "driver = 'x' OR speed > 1", "true OR true AND false", "NOT speed < 1 AND TRUE",
		"built < DATE('2020-01-01')", "time = '2025-02-01T00:30:00+01:00'", "T_DURING(time, INTERVAL('2025-01-01', '..'))",
		"T_CONTAINS(INTERVAL(built, time), INTERVAL('2020-01-01', '2021-01-01'))", "A_CONTAINS(stops, ('a'))", "A_OVERLAPS(stops, (2, 3))",
		"S_INTERSECTS(geom, BBOX(170, 0, -170, 20))", "S_WITHIN(geom, POLYGON((170 0, 180 0, 180 20, 170 0)))",
		"S_TOUCHES(geom, BBOX(179, 0, 180, 20))", "S_DWITHIN(geom, POINT(-179 10), 220000)",
	},
	"false": {
		"speed <> 12.5", "name LIKE 'caf%'", "name LIKE 'Caf.%'", "driver = 'x' AND speed < 1", "line > '9'", "T_AFTER(time, time)",
		"S_INTERSECTS(geom, BBOX(-170, 0, 170, 20))", "S_WITHIN(geom, BBOX(179, 0, 180, 20))", "S_DWITHIN(geom, POINT(-179 10), 210000)",
	},
	"unknown": {
		"driver = 'x'", "driver <> 'x'", "driver LIKE '%'", "absent > 1 OR speed < 1", "absent > 1 AND speed > 1", "name > 5",
		"speed / 0 > 1", "driver NOT IN ('x')", "speed IN (1, driver)", "T_BEFORE(driver, time)", "A_CONTAINS(name, ('a'))",
	},
}

func TestThreeValuedLogic(t *testing.T) {
	passes := func(text string) bool {
		filter, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return filter.Passes(bus)
	}
	for truth, filters := range truths {
		for _, text := range filters {
			if is, isNot := passes(text), passes("NOT ("+text+")"); is != (truth == "true") || isNot != (truth == "false") {
				t.Errorf("%s passes: %v, and its negation: %v; want %s", text, is, isNot, truth)
			}
		}
	}
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	for text, want := range map[string]string{
		"speed >":                                        "position 8: expected a property, a value or (, but the filter ends",
		"größe > 1 speed":                                "position 11: expected AND, OR or the end of the filter, not speed",
		"(speed > 1":                                     "position 11: expected )",
		"name = 'a":                                      "position 8: expected a closing '",
		"name = ‘a’":                                     "position 8: expected a straight quote",
		"a > 1 && b > 1":                                 "position 7: expected AND, OR or NOT",
		"speed > $limit":                                 "position 9: the variable $limit was not expanded",
		"name = NULL":                                    "write IS NULL",
		"speed + 1":                                      "position 1: expected a condition, not a number",
		"time > 'yesterday'":                             "position 8: expected a time",
		"INSIDE(geom, POINT(1 2))":                       "position 1: expected a function such as",
		"S_WITHIN(shape, BBOX(0,0,1,1))":                 "position 10: expected a geometry: the feature's is called geom",
		"S_WITHIN(geom, POINT(48 120))":                  "position 16: latitude 120 is outside",
		"S_DWITHIN(geom, BBOX(0,0,1,1), 5)":              "position 17: expected a point",
		strings.Repeat("(", MaxNesting+1) + "a = 1":      "nests more than 100 deep",
		strings.Repeat("NOT ", MaxNesting+1) + "a = 1":   "nests more than 100 deep",
		"a IN (" + strings.Repeat("1,", MaxTerms) + "1)": "more than 20000 names and values",
		strings.Repeat(" ", MaxLength+1):                 "the limit is 262144",
	} {
		if _, err := Parse(text); fault.KindOf(err) != fault.Invalid || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s gives %v, want %q", text, err, want)
		}
	}
}

// A filter is refused as invalid, or can be evaluated; and its hints never rule out a feature that passes.
func FuzzParse(f *testing.F) {
	for _, filters := range truths {
		for _, text := range filters {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := Parse(text)
		if err != nil {
			if fault.KindOf(err) != fault.Invalid {
				t.Fatalf("%v is not marked as bad input", err)
			}
			return
		}
		hints := filter.Hints()
		misses := func(area shape.Area) bool { return !area.Meets(bus.Geometry) }
		if filter.Passes(bus) && (!hints.Times.Contains(bus.Time) || slices.ContainsFunc(hints.Areas, misses)) {
			t.Fatalf("the bus passes, but the hints are %+v", hints)
		}
	})
}
