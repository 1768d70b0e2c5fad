package store

import (
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
)

// Limits of a virtual datapoint, counted through all the formulas beneath it.
const (
	maxFormulaDepth  = 8
	maxFormulaInputs = 500
)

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
}

// Expand resolves the inputs of d, and theirs, among what the caller sees.
func (v *View) Expand(d *Datapoint) (Term, error) {
	inputs := 0
	var expand func(d *Datapoint, above []*Datapoint) (Term, error)
	expand = func(d *Datapoint, above []*Datapoint) (Term, error) {
		term := Term{Datapoint: d}
		switch {
		case slices.Contains(above, d):
			return term, fault.Invalid.Errorf("the formula of %q depends on itself", d.Name)
		case d.Virtual() && len(above) == maxFormulaDepth:
			return term, fault.Invalid.Errorf("the formulas beneath %q nest deeper than %d", above[0].Name, maxFormulaDepth)
		}
		above = append(slices.Clip(above), d)
		for _, name := range slices.Sorted(maps.Keys(d.Inputs)) {
			binding := Binding{Name: name, List: d.Inputs[name].Selector != nil}
			for _, member := range v.members(d, d.Inputs[name]) {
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
func (v *View) members(of *Datapoint, input Input) []*Datapoint {
	if input.Selector != nil {
		chosen, _ := v.Select(input.Selector)
		return slices.DeleteFunc(chosen, func(d *Datapoint) bool { return d == of })
	}
	if d := v.Lookup(input.Name); d != nil {
		return []*Datapoint{d}
	}
	return nil
}
