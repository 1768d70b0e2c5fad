package store

import (
	"encoding/json"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Limits of a virtual datapoint, counted through all the formulas beneath it.
const (
	maxFormulaDepth  = 8
	maxFormulaInputs = 20_000
)

// Input is one datapoint by its exact name, or the list that a selector gives.
type Input struct {
	Name     string
	Selector *Selector
}

// UnmarshalJSON implements json.Unmarshaler.
func (in *Input) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return loose.DecodeStrictly(data, &in.Selector)
	}
	return json.Unmarshal(data, (*loose.String)(&in.Name))
}

// MarshalJSON implements json.Marshaler.
func (in Input) MarshalJSON() ([]byte, error) {
	if in.Selector != nil {
		return json.Marshal(in.Selector)
	}
	return json.Marshal(in.Name)
}

// names returns the datapoints that the input names in full.
func (in Input) names() []string {
	if in.Selector == nil {
		return []string{in.Name}
	}
	var names []string
	for _, text := range in.Selector.Datapoints {
		if p := parsePattern(text); len(p) == 1 {
			names = append(names, p[0])
		}
	}
	return names
}

func (in Input) zones() []string {
	if in.Selector == nil {
		return nil
	}
	return in.Selector.Zone
}

// Term is a datapoint with, if it is virtual, the terms that it is computed from.
type Term struct {
	*Datapoint
	Bindings []Binding // sorted by name
}

// Binding is what one input of a formula stands for. It may match nothing.
type Binding struct {
	Name  string
	List  bool
	Terms []Term
	// Missing are the datapoints that the input names in full, and that do not exist.
	Missing []string
}

// Expand resolves the inputs of d, and theirs, among what the caller sees.
func (v *View) Expand(d *Datapoint) (Term, error) {
	inputs := 0
	var expand func(d *Datapoint, above []*Datapoint) (Term, error)
	expand = func(d *Datapoint, above []*Datapoint) (Term, error) {
		term := Term{Datapoint: d}
		switch {
		case !d.Virtual():
			return term, nil
		case slices.Contains(above, d):
			return term, fault.Invalid.Errorf("the formula of %q depends on itself", d.Name)
		case len(above) == maxFormulaDepth:
			return term, fault.Invalid.Errorf("the formulas beneath %q nest deeper than %d", above[0].Name, maxFormulaDepth)
		}
		above = append(slices.Clip(above), d)
		for _, name := range slices.Sorted(maps.Keys(d.Inputs)) {
			members, missing := v.members(d, d.Inputs[name])
			binding := Binding{Name: name, List: d.Inputs[name].Selector != nil, Missing: missing}
			for _, member := range members {
				if inputs++; inputs > maxFormulaInputs {
					return term, fault.Invalid.Errorf("the formula of %q has more than %d inputs: use combine on a series query", above[0].Name, maxFormulaInputs)
				}
				below, err := expand(member, above)
				if err != nil {
					return term, err
				}
				binding.Terms = append(binding.Terms, below)
			}
			term.Bindings = append(term.Bindings, binding)
		}
		return term, nil
	}
	return expand(d, nil)
}

// members returns the datapoints of one input. A selector skips the formula's
// own datapoint, so that a zone's total can lie in that zone.
func (v *View) members(of *Datapoint, input Input) (found []*Datapoint, missing []string) {
	if input.Selector != nil {
		found, missing = v.Select(input.Selector)
		return slices.DeleteFunc(found, func(d *Datapoint) bool { return d == of }), missing
	}
	if d := v.Lookup(input.Name); d != nil {
		return []*Datapoint{d}, nil
	}
	return nil, []string{input.Name}
}
