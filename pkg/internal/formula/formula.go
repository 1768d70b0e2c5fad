// Package formula compiles and evaluates the expressions of virtual datapoints.
// It does no I/O.
//
// The language is expr-lang's, less everything that loops or builds values, so
// one evaluation costs no more than the formula's size times its inputs.
package formula

import (
	"cmp"
	"fmt"
	"math"
	"regexp"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"

	"zerorow/pkg/internal/fault"
)

// Limits of one formula.
const (
	MaxLength = 2000
	maxNodes  = 500
)

// Values gives each input its value: a float64, or a []float64 for a list.
type Values = map[string]any

// Formula is a compiled expression. It is not safe for concurrent use.
type Formula struct {
	program *vm.Program
	machine vm.VM
}

var (
	inputName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	builtins  = []string{"abs", "ceil", "floor", "round", "min", "max", "sum", "mean", "median", "len"}
	functions = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	}
)

// Compile checks text against inputs, of whose values only the types matter.
func Compile(text string, inputs Values) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fault.Invalid.Errorf("the formula is longer than %d bytes", MaxLength)
	}
	for name := range inputs {
		if !inputName.MatchString(name) {
			return nil, fault.Invalid.Errorf("input %q needs a name of letters, digits and _ that does not start with a digit", name)
		}
	}
	var arithmetic arithmeticOnly
	options := []expr.Option{expr.Env(inputs), expr.MaxNodes(maxNodes), expr.DisableAllBuiltins(), expr.Patch(&arithmetic)}
	for _, name := range builtins {
		options = append(options, expr.EnableBuiltin(name))
	}
	for name, f := range functions {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			x, err := number(args[0])
			return f(x), err
		}, new(func(any) float64)))
	}
	options = append(options, expr.Function("mod", func(args ...any) (any, error) {
		x, errX := number(args[0])
		y, errY := number(args[1])
		return math.Mod(x, y), cmp.Or(errX, errY)
	}, new(func(any, any) float64)))
	program, err := expr.Compile(text, options...)
	if arithmetic.refused != "" {
		return nil, fault.Invalid.Errorf("a formula is arithmetic on its inputs, and cannot hold %s", arithmetic.refused)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("formula: %w", err)
	}
	return &Formula{program: program}, nil
}

// Evaluate returns the formula's value. True is 1 and false is 0.
func (f *Formula) Evaluate(values Values) (float64, error) {
	result, err := f.machine.Run(f.program, values)
	if err != nil {
		return 0, fault.Invalid.Errorf("formula: %w", err)
	}
	return number(result)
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

// arithmeticOnly is a visitor that notes what a formula may not hold.
type arithmeticOnly struct{ refused string }

func (a *arithmeticOnly) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		// Whole numbers would wrap round when multiplied.
		ast.Patch(node, &ast.FloatNode{Value: float64(n.Value)})
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			a.refused = "a range"
		case "%": // expr's own takes only whole numbers
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: "mod"}, Arguments: []ast.Node{n.Left, n.Right}})
		}
	case *ast.PredicateNode:
		a.refused = "a loop"
	case *ast.FloatNode, *ast.BoolNode, *ast.IdentifierNode, *ast.UnaryNode, *ast.ConditionalNode,
		*ast.CallNode, *ast.BuiltinNode, *ast.VariableDeclaratorNode:
	default:
		a.refused = fmt.Sprintf("%.40s", n)
	}
}
