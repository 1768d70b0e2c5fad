package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Templates give their fields to the datapoints that writes create. All that match a name apply, and the earlier one wins.
type Templates []template

type template struct {
	match  pattern
	fields Patch // but for the tags, which are merged
	tags   map[string]loose.String
}

// ParseTemplates reads entries such as {"match": "cpu.*", "retention": "30d"}.
func ParseTemplates(entries []Patch) (Templates, error) {
	templates := make(Templates, len(entries))
	for i, entry := range entries {
		var err error
		if templates[i], err = parseTemplate(maps.Clone(entry)); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return templates, nil
}

func parseTemplate(fields Patch) (template, error) {
	var match loose.String
	if fields["match"] == nil || loose.Decode(fields["match"], &match) != nil || match == "" {
		return template{}, fault.Invalid.Errorf("match is required: a name, in which * stands for any text")
	}
	if slices.ContainsFunc([]string{"name", "formula", "inputs"}, func(field string) bool { return fields[field] != nil }) {
		return template{}, fault.Invalid.Errorf("name, formula and inputs have no place here: the write gives the name and the readings")
	}
	delete(fields, "match")
	d, _, err := patched[Datapoint](nil, string(match), fields)
	if err != nil {
		return template{}, err
	}
	delete(fields, "tags")
	return template{parsePattern(string(match)), fields, d.Tags}, cmp.Or(d.check(), checkRetention(d.Retention))
}

// describe returns the datapoint that a write would create.
func (ts Templates) describe(in Incoming) (*Datapoint, error) {
	d := &Datapoint{Name: in.Name, Unit: loose.String(in.Unit), Tags: make(map[string]loose.String, len(in.Tags))}
	for key, value := range in.Tags {
		d.Tags[key] = loose.String(value)
	}
	fields := Patch{}
	for _, t := range slices.Backward(ts) {
		if t.match.matches(in.Name) {
			maps.Copy(fields, t.fields)
			maps.Copy(d.Tags, t.tags)
		}
	}
	d, _, err := patched(d, in.Name, fields)
	if err != nil {
		return nil, err
	}
	return d, d.check()
}
