package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"testing"
)

type dashboard struct {
	Time        struct{ From, To string }
	Panels      []panel
	Templating  struct{ List []variable }
	Annotations struct {
		List []struct {
			Name   string
			Target object
		}
	}
}

type panel struct {
	Title, Type, TimeFrom string
	Targets               []object
	Panels                []panel // of a collapsed row
}

type variable struct {
	Name, Type string
	Query      any
	Current    struct{ Value any }
}

func testDashboards(t *testing.T, viewer visitor) {
	for _, path := range files(t, "provisioning/dashboards/*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var d dashboard
			decodeFile(t, path, &d)
			chosen := variables{}
			for _, v := range d.Templating.List {
				chosen[v.Name] = d.choose(t, viewer, v, chosen)
			}
			expect := func(name, from string, target object) {
				t.Run(name, func(t *testing.T) {
					model := chosen.apply(target)
					wantData(t, model, viewer.query(t, from, d.Time.To, model))
				})
			}
			for _, annotation := range d.Annotations.List {
				expect(annotation.Name, d.Time.From, annotation.Target)
			}
			for panels := d.Panels; len(panels) > 0; panels = append(panels[1:], panels[0].Panels...) {
				p, from := panels[0], d.Time.From
				if p.TimeFrom != "" {
					from = "now-" + p.TimeFrom
				}
				if len(p.Targets) == 0 && p.Type != "row" && p.Type != "text" {
					t.Errorf("the panel %q has no query", p.Title)
				}
				for _, target := range p.Targets {
					expect(p.Title, from, target)
				}
			}
		})
	}
}

// choose returns what a variable stands for when its dashboard opens, having checked that it offers that.
func (d dashboard) choose(t *testing.T, viewer visitor, v variable, earlier variables) []any {
	t.Helper()
	current, isList := v.Current.Value.([]any)
	if !isList {
		current = []any{v.Current.Value}
	}
	if v.Type != "query" {
		return current
	}
	model := earlier.apply(v.Query.(object))
	frames := viewer.query(t, d.Time.From, d.Time.To, model)
	wantData(t, model, frames)
	var all []any
	offered := map[any]bool{}
	for row := range frames[0].Rows() {
		value, _ := frames[0].ConcreteAt(0, row)
		all, offered[fmt.Sprint(value)] = append(all, fmt.Sprint(value)), true
	}
	for _, value := range current {
		if value == "$__all" {
			return all
		}
		if !offered[value] {
			t.Errorf("the variable %s starts at %v, which is not among %v", v.Name, value, all)
		}
	}
	return current
}

// variables stands in for the front end, which fills them into a query.
type variables map[string][]any

var reference = regexp.MustCompile(`\$\{(\w+)\}|\$(\w+)`)

func (vs variables) apply(target object) object {
	model := maps.Clone(target)
	if model["queryType"] == "cql" {
		model["variables"] = vs
		return model
	}
	return vs.fill(model).(object)
}

func (vs variables) fill(value any) any {
	switch value := value.(type) {
	case object:
		filled := object{}
		for key, entry := range value {
			filled[key] = vs.fill(entry)
		}
		return filled
	case []any:
		filled := []any{}
		for _, entry := range value {
			filled = append(filled, vs.spread(entry)...)
		}
		return filled
	case string:
		texts := vs.spread(value)
		if len(texts) == 1 {
			return texts[0]
		}
		return texts
	}
	return value
}

// spread returns a text once for each value of the variables in it.
func (vs variables) spread(value any) (spread []any) {
	text, isText := value.(string)
	if !isText {
		return []any{vs.fill(value)}
	}
	at := reference.FindStringIndex(text)
	if at == nil {
		return []any{text}
	}
	match := reference.FindStringSubmatch(text)
	values, known := vs[cmp.Or(match[1], match[2])]
	if !known {
		return []any{text}
	}
	for _, chosen := range values {
		for _, rest := range vs.spread(text[at[1]:]) {
			spread = append(spread, fmt.Sprintf("%s%v%v", text[:at[0]], chosen, rest))
		}
	}
	return spread
}

type alertRule struct {
	Title, Condition string
	Data             []struct {
		RefID string                 `yaml:"refId"`
		UID   string                 `yaml:"datasourceUid"`
		Range struct{ From, To int } `yaml:"relativeTimeRange"`
		Model object
	}
}

func testAlertRules(t *testing.T, evaluator visitor) {
	for _, path := range files(t, "provisioning/alerting/*.yaml") {
		var file struct{ Groups []struct{ Rules []alertRule } }
		decodeFile(t, path, &file)
		if len(file.Groups) == 0 {
			t.Errorf("%s has no rules", path)
		}
		for _, group := range file.Groups {
			for _, rule := range group.Rules {
				t.Run(rule.Title, func(t *testing.T) { rule.test(t, evaluator) })
			}
		}
	}
}

// test runs the rule's queries. Its expressions are for Grafana to evaluate.
func (r alertRule) test(t *testing.T, evaluator visitor) {
	queried, hasCondition := false, false
	for _, step := range r.Data {
		hasCondition = hasCondition || step.RefID == r.Condition
		if step.UID == sourceUID {
			queried = true
			step.Model["maxDataPoints"], step.Model["intervalMs"] = 43200, 1000 // Grafana's defaults
			from, to := fmt.Sprintf("now-%ds", step.Range.From), fmt.Sprintf("now-%ds", step.Range.To)
			wantData(t, step.Model, evaluator.query(t, from, to, step.Model))
		}
	}
	if !queried || !hasCondition {
		t.Errorf("the rule needs a query of %s, and a step named %q", sourceUID, r.Condition)
	}
}
