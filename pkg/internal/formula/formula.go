// Package formula compiles and evaluates the expressions of virtual datapoints
// and of a query's steps. It does no I/O.
//
// The language is expr-lang's, less everything that loops or builds values, so
// one evaluation costs no more than the formula's size times its inputs.
package formula

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Limits of one formula.
const (
	MaxLength = 2000
	maxNodes  = 500
)

// Values gives each input its value: a float64, or a []float64 for a list.
type Values = map[string]any

// Formula is a compiled expression with the present values of its inputs. It is
// not safe for concurrent use.
type Formula struct {
	program    *vm.Program
	machine    vm.VM
	values     Values
	folds      map[string][]fold // of each list, those that the formula uses
	attributes []Attribute
}

// List is the value of an input that has several. Its owner keeps the totals,
// so that one changed value need not cost a pass over all.
type List struct {
	Values        []float64
	Sum, Min, Max float64
}

// fold is a function of one list, which the program reads as a variable.
type fold struct {
	variable string
	of       func(List) float64
}

var listFunctions = map[string]func(List) float64{
	"sum":  func(l List) float64 { return l.Sum },
	"mean": func(l List) float64 { return l.Sum / float64(len(l.Values)) },
	"min":  func(l List) float64 { return l.Min },
	"max":  func(l List) float64 { return l.Max },
	"len":  func(l List) float64 { return float64(len(l.Values)) },
}

// Attribute is a name such as labels.room or zone.area.
type Attribute struct {
	Of, Name string
	IsText   bool // it is compared with text; else it is a number
}

func (a Attribute) String() string { return a.Of + "." + a.Name }

func (a Attribute) variable() string { return fmt.Sprint(a, a.IsText) }

var (
	inputName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	builtins  = []string{"abs", "ceil", "floor", "round", "min", "max", "sum", "mean", "median", "len"}
	functions = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	}
)

// Compile checks text against inputs, of whose values only the types matter.
func Compile(text string, inputs Values) (*Formula, error) { return compile(text, inputs, false) }

// CompileWithAttributes is Compile for inputs that are all numbers, and also admits an Attribute.
func CompileWithAttributes(text string, names []string) (*Formula, error) {
	inputs := Values{}
	for _, name := range names {
		inputs[name] = 1.0
	}
	return compile(text, inputs, true)
}

func compile(text string, inputs Values, withAttributes bool) (*Formula, error) {
	for name := range inputs {
		if !inputName.MatchString(name) {
			return nil, fault.Invalid.Errorf("input %q needs a name of letters, digits and _ that does not start with a digit", name)
		}
	}
	f := &Formula{values: maps.Clone(inputs), folds: map[string][]fold{}}
	// The first pass finds the variables that the second needs to know.
	tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	if err := f.rewrite(&tree, withAttributes); err != nil {
		return nil, err
	}
	options := []expr.Option{expr.Env(f.values), expr.Patch(&rewriter{withAttributes: withAttributes, inputs: inputs}), expr.Optimize(false)}
	if f.program, err = expr.Compile(text, append(options, language()...)...); err != nil {
		return nil, fault.Invalid.Errorf("formula: %w", err)
	}
	// Some results are known to be no number only once they are computed.
	_, err = f.Evaluate(inputs)
	return f, err
}

func language() []expr.Option {
	options := []expr.Option{expr.MaxNodes(maxNodes), expr.DisableAllBuiltins()}
	for _, name := range builtins {
		options = append(options, expr.EnableBuiltin(name))
	}
	for name, f := range functions {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			x, err := number(args[0])
			return f(x), err
		}, new(func(any) float64)))
	}
	return append(options, expr.Function("mod", func(args ...any) (any, error) {
		x, errX := number(args[0])
		y, errY := number(args[1])
		return math.Mod(x, y), cmp.Or(errX, errY)
	}, new(func(any, any) float64)))
}

// Attributes returns those that the formula uses.
func (f *Formula) Attributes() []Attribute { return f.attributes }

// Set gives an input its value.
func (f *Formula) Set(name string, value float64) { f.values[name] = value }

// SetList gives a list its values, of which there is at least one.
func (f *Formula) SetList(name string, list List) {
	f.values[name] = list.Values
	for _, fold := range f.folds[name] {
		f.values[fold.variable] = fold.of(list)
	}
}

// SetAttribute reports false if the formula needs a number, and text is none.
func (f *Formula) SetAttribute(a Attribute, text string) bool {
	if a.IsText {
		f.values[a.variable()] = text
		return true
	}
	value, err := loose.ParseFloat(text)
	f.values[a.variable()] = value
	return err == nil
}

// Value computes the formula. True is 1 and false is 0.
func (f *Formula) Value() (float64, error) {
	result, err := f.machine.Run(f.program, f.values)
	if err != nil {
		return 0, fault.Invalid.Errorf("formula: %w", err)
	}
	return number(result)
}

// Evaluate sets these inputs, and computes the formula.
func (f *Formula) Evaluate(values Values) (float64, error) {
	for name, value := range values {
		switch value := value.(type) {
		case float64:
			f.Set(name, value)
		case []float64:
			list := List{Values: value, Min: math.Inf(1), Max: math.Inf(-1)}
			for _, v := range value {
				list.Sum, list.Min, list.Max = list.Sum+v, min(list.Min, v), max(list.Max, v)
			}
			f.SetList(name, list)
		}
	}
	return f.Value()
}

func number(value any) (float64, error) {
	switch v := value.(type) {
	case float64:
		return v, nil
	case int:
		return float64(v), nil
	case bool:
		if v {
			return 1, nil
		}
		return 0, nil
	}
	return 0, fault.Invalid.Errorf("the formula gives %.40s, not one number: reduce a list with sum, mean, min or max", fmt.Sprint(value))
}
