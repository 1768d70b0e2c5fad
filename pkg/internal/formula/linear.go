package formula

import (
	"maps"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// How a part of a formula depends on the inputs.
type degree int

const (
	constant degree = iota
	linear
	other
)

// Weights returns the factor of each input, if the formula only adds, subtracts and
// scales them. Sizes has each input's number of values, or 0 for one that is no list.
// A list's factor is that of each member. Offset is what the formula adds besides.
func (f *Formula) Weights(sizes map[string]int) (weights map[string]float64, offset float64, ok bool) {
	if degreeOf(f.program.Node(), map[string]degree{}) == other {
		return nil, 0, false
	}
	// A power of two scales exactly, and one this large leaves the offset no digits to round away.
	const probe = 1 << 100
	at := func(probed string) float64 {
		values := Values{}
		for name, size := range sizes {
			first := 0.0
			if name == probed {
				first = probe
			}
			if values[name] = first; size > 0 {
				values[name] = append([]float64{first}, make([]float64, size-1)...)
			}
		}
		value, _ := f.Evaluate(values) // Compile has tried it
		return value
	}
	weights, offset = map[string]float64{}, at("")
	for name := range sizes {
		weights[name] = (at(name) - offset) / probe
	}
	return weights, offset, true
}

func degreeOf(node ast.Node, variables map[string]degree) degree {
	of := func(node ast.Node) degree { return degreeOf(node, variables) }
	onlyConstants := func(nodes ...ast.Node) degree {
		for _, node := range nodes {
			if of(node) != constant {
				return other
			}
		}
		return constant
	}
	switch n := node.(type) {
	case *ast.FloatNode, *ast.BoolNode:
		return constant
	case *ast.IdentifierNode:
		return degreeOfName(n.Value, variables)
	case *ast.VariableDeclaratorNode:
		inner := maps.Clone(variables)
		inner[n.Name] = of(n.Value)
		return degreeOf(n.Expr, inner)
	case *ast.CallNode:
		return onlyConstants(n.Arguments...)
	case *ast.BuiltinNode:
		return onlyConstants(n.Arguments...)
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			return of(n.Node)
		}
	case *ast.BinaryNode:
		switch left, right := of(n.Left), of(n.Right); {
		case n.Operator == "+", n.Operator == "-":
			return max(left, right)
		case n.Operator == "*", n.Operator == "/" && right == constant:
			return min(left+right, other)
		case left == constant && right == constant:
			return constant
		}
	}
	return other
}

func degreeOfName(name string, variables map[string]degree) degree {
	if d, declared := variables[name]; declared {
		return d
	}
	switch function, _, folded := strings.Cut(name, "("); {
	case !folded, function == "sum", function == "mean":
		return linear
	case function == "len":
		return constant
	}
	return other
}
