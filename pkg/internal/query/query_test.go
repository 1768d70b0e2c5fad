package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"zerorow/pkg/internal/fault"
)

func parse(text string, alert bool) (*Query, error) {
	from := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	return Parse(Request{JSON: []byte(text), From: from, To: from.AddDate(0, 1, 0), Alert: alert, Limits: Limits{1000, 10}})
}

func TestMistakesAreNamed(t *testing.T) {
	then := func(steps string) string { return `{"aggregate": "sum", "then": [` + steps + `]}` }
	for text, message := range map[string]string{
		`{"tag": {"room": "lab"}}`:                           "tag is a field of queryType list, not of series: did you mean tags?",
		`{"agregate": "sum"}`:                                "did you mean aggregate?",
		`{"Window": "1h"}`:                                   "did you mean window?",
		`{"querytype": "latest"}`:                            "did you mean queryType?",
		`{"maxage": "1h"}`:                                   "did you mean maxAge, a field of queryType latest?",
		`{"queryType": "latest", "aggregate": "sum"}`:        "aggregate is a field of queryType series, cql or features, not of latest",
		`{"table": {"name": "t", "wehre": {}}}`:              `table: unknown field "wehre": did you mean where?`,
		`{"table": {"latest": {"table": "t"}}}`:              `table: latest: unknown field "table"`,
		`{"counter": {"rollOver": 1}}`:                       "did you mean rollover?",
		`{"while": [{"hours": "1-2"}, {"datapiont": "a"}]}`:  "did you mean datapoint?",
		`{"while": [{"hours": "1-2"}, {"hours": "25-26"}]}`:  `while 2: hours "25-26"`,
		`{"while": {"weekdays": "mo-fr"}}`:                   "while 1: weekdays",
		`{"while": {"hours": "1-2", "value": 1}}`:            "either a value or the clock",
		`{"while": {"op": ">", "value": "hot"}}`:             `"hot" is not a number`,
		`{"while": {"datapoint": "a"}}`:                      "value is one number",
		`{"format": "periods"}`:                              "needs while",
		`{"pivot": "room"}`:                                  "pivot needs format table",
		`{"shift": "yesterday"}`:                             `shift "yesterday"`,
		`{"origin": "6:00"}`:                                 `origin "6:00"`,
		`{"timezone": "$__timezone"}`:                        "choose a zone by its name",
		`{"then": {"cumulative": true}}`:                     "step 1: steps work on windows",
		`{"queryType": "latest", "show": ["age", "value"]}`:  "need format table",
		`{"queryType": "cql", "while": {"value": 1}}`:        "while needs format series",
		`{"queryType": "features", "combine": "sum"}`:        "combine needs format series",
		`{"adhocFilters": [{"key": "a", "operator": "<>"}]}`: `operator "<>"`,

		then(`{"expr": "value"}, {"expr": "valeu * 2"}`):            "step 2: unknown name valeu",
		then(`{"expr": "value", "top": 1}`):                         "step 1: top does not go with expr",
		then(`{"expr": "value +"}`):                                 "step 1: formula",
		then(`{"expr": "value + 'a'"}`):                             "step 1: a formula is arithmetic",
		then(`{"expr": "tags.room"}`):                               "step 1: a formula is arithmetic",
		then(`{"aggregate": "mean", "per": "hour"}, {"top": 1}`):    "step 1: a profile has no times left",
		then(`{"aggregate": "increase", "window": "1d"}`):           "step 1: increase follows readings",
		then(`{"aggregate": "mean", "per": "day"}`):                 `step 1: unknown per "day"`,
		then(`{"moving": "7d"}`):                                    "step 1: it needs aggregate",
		then(`{"top": 0}`):                                          "step 1: top and bottom take a number",
		then(`{"culumative": true}`):                                "step 1: unknown field",
		then(`{}`):                                                  "step 1: a step needs",
		then(strings.Repeat(`{"top": 1},`, maxSteps) + `{"top":1}`): "at most 20 steps",

		`{"aggregate": [` + strings.Repeat(`"p1",`, 1000) + `"p2"]}`:            "at most 50",
		`{"while": [` + strings.Repeat(`{"value": 1},`, maxConditions) + `{}]}`: "at most 10 conditions",
	} {
		if _, err := parse(text, false); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), message) {
			t.Errorf("%.200s:\ngot  %v\nwant %s", text, err, message)
		}
	}
}

func TestOtherFieldsDoNotFailAQuery(t *testing.T) {
	q, err := parse(`{"refId": "A", "datasource": {"uid": "x"}, "datasourceId": 1, "intervalMs": 5, "maxDataPoints": 9, "hide": false, "key": "Q-1",
		"maxAge": null, "legendFormat": "x", "layer": "vans", "adhocFilters": [{"key": "a", "operator": "=", "value": 1, "keyLabel": "A"}]}`, false)
	if err != nil || len(q.Warnings) != 1 || !strings.Contains(q.Warnings[0], "legendFormat") || len(q.Notes) != 1 || !strings.Contains(q.Notes[0], "layer") {
		t.Errorf("got %v, the warnings %q and the notes %q", err, q.Warnings, q.Notes)
	}
}

func TestAFieldThatDoesNothingGetsAWarning(t *testing.T) {
	for text, want := range map[string]string{
		`{"aggregate": "sum", "by": "floor"}`:   "The field by is ignored without combine.",
		`{"aggregate": "sum", "partial": true}`: "The field partial is ignored without combine.",
		`{"window": "1d"}`:                      "The field window is ignored without aggregate.",
		`{"origin": "1970-01-04"}`:              "The field origin is ignored without aggregate.",
		`{"edges": "drop"}`:                     "The field edges is ignored without aggregate.",
		`{"queryType": "cql", "fill": 0}`:       "The field fill is ignored without aggregate.",
		`{"aggregate": "sum", "window": "1d", "combine": "sum", "by": "floor"}`: "",
		`{"queryType": "features", "format": "series", "by": "line"}`:           "",
	} {
		if q, err := parse(text, false); err != nil || strings.Join(q.Warnings, " ") != want {
			t.Errorf("%s: got %v and %q, want %q", text, err, q.Warnings, want)
		}
	}
}

func TestAnAlertHasItsOwnDefaults(t *testing.T) {
	const text = `{"aggregate": "mean", "thin": true, "format": "table"}`
	panel, _ := parse(text, false)
	rule, _ := parse(text, true)
	if s := panel.Series; !s.Auto || !s.Thin || s.Format != AsTable {
		t.Errorf("a panel has %+v", s)
	}
	if s := rule.Series; s.Auto || !s.Windows.Size.IsZero() || s.Thin || s.Format != AsSeries || s.Fill == panel.Series.Fill {
		t.Errorf("a rule has %+v", s)
	}
}

func TestFiltersCompare(t *testing.T) {
	for filter, want := range map[string]string{
		`"operator": ">", "value": "9"`:  "10",
		`"operator": "<=", "value": 9`:   "2 9",
		`"operator": ">=", "value": "b"`: "b",
		`"operator": "<", "value": "b"`:  "2 9 10 a",
	} {
		q, err := parse(`{"adhocFilters": [{"key": "floor", `+filter+`}]}`, false)
		if err != nil {
			t.Fatal(err)
		}
		passed := slices.DeleteFunc([]string{"", "2", "9", "10", "a", "b"}, func(value string) bool { return !q.Filters[0].Passes(value) })
		if got := strings.Join(passed, " "); got != want {
			t.Errorf("%s: got %q, want %q", filter, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"aggregate": "sum", "while": [{"hours": "22-6"}], "then": [{"pivot": "k", "expr": "a * zone.x"}, {"top": 1}]}`)
	f.Add(`{"queryType": "latest", "table": {"where": {"a": 1}}, "show": ["age"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text, false); err != nil && fault.KindOf(err) != fault.Invalid {
			t.Errorf("%s: %v", text, err)
		}
	})
}
