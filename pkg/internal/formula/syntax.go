package formula

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"zerorow/pkg/internal/fault"
)

func parse(text string) (ast.Node, error) {
	if len(text) > MaxLength {
		return nil, fault.Invalid.Errorf("the formula is longer than %d bytes", MaxLength)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, fault.Invalid.Errorf("formula: %w", err)
	}
	return tree.Node, nil
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// Names returns the inputs that text uses, sorted.
func Names(text string) ([]string, error) {
	tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	var names []*ast.IdentifierNode
	drop := func(other func(*ast.IdentifierNode) bool) { names = slices.DeleteFunc(names, other) }
	ast.Walk(&tree, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			names = append(names, n)
		case *ast.CallNode:
			drop(func(name *ast.IdentifierNode) bool { return name == n.Callee })
		case *ast.MemberNode:
			drop(func(name *ast.IdentifierNode) bool { return name == n.Node })
		case *ast.VariableDeclaratorNode:
			drop(func(name *ast.IdentifierNode) bool { return name.Value == n.Name })
		}
	}))
	var texts []string
	for _, name := range names {
		texts = append(texts, name.Value)
	}
	slices.Sort(texts)
	return slices.Compact(texts), nil
}

// rewrite refuses what a formula may not hold, and gives f the variables that a rewriter makes.
func (f *Formula) rewrite(tree *ast.Node, withAttributes bool) error {
	r := &rewriter{withAttributes: withAttributes, inputs: f.values}
	ast.Walk(tree, r)
	if len(r.texts) > 0 && r.refused == "" {
		r.refused = fmt.Sprintf("%.40s", r.texts[0])
	}
	if r.refused != "" {
		return fault.Invalid.Errorf("a formula is arithmetic on its inputs, and cannot hold %s", r.refused)
	}
	for _, call := range r.folds {
		f.folds[call.list] = append(f.folds[call.list], fold{call.variable(), listFunctions[call.function]})
		f.values[call.variable()] = 1.0
	}
	for _, use := range r.attributes {
		f.attributes = append(f.attributes, use.Attribute)
		f.SetAttribute(use.Attribute, "1")
	}
	return nil
}

// rewriter turns attributes and the functions of a whole list into variables. It visits children first.
type rewriter struct {
	withAttributes bool
	inputs         Values

	refused    string
	texts      []ast.Node // that nothing has accounted for yet
	folds      []listCall
	attributes []*attributeUse
}

type listCall struct{ function, list string }

func (c listCall) variable() string { return c.function + "(" + c.list + ")" }

type attributeUse struct {
	Attribute
	node *ast.IdentifierNode
}

func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		// Whole numbers would wrap round when multiplied.
		ast.Patch(node, &ast.FloatNode{Value: float64(n.Value)})
	case *ast.StringNode:
		r.texts = append(r.texts, n)
	case *ast.MemberNode:
		r.visitMember(node, n)
	case *ast.BuiltinNode:
		r.visitBuiltin(node, n)
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			r.refused = "a range"
		case "%": // expr's own takes only whole numbers
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: "mod"}, Arguments: []ast.Node{n.Left, n.Right}})
		case "==", "!=":
			r.compareAsText(n.Left, n.Right)
			r.compareAsText(n.Right, n.Left)
		}
	case *ast.PredicateNode:
		r.refused = "a loop"
	case *ast.FloatNode, *ast.BoolNode, *ast.IdentifierNode, *ast.UnaryNode, *ast.ConditionalNode, *ast.CallNode, *ast.VariableDeclaratorNode:
	default:
		r.refused = fmt.Sprintf("%.40s", n)
	}
}

// takeText reports whether node is a text, and accounts for it.
func (r *rewriter) takeText(node ast.Node) bool {
	i := slices.Index(r.texts, node)
	if i >= 0 {
		r.texts = slices.Delete(r.texts, i, i+1)
	}
	return i >= 0
}

func (r *rewriter) visitMember(node *ast.Node, n *ast.MemberNode) {
	of := n.Node.String()
	if !r.withAttributes || of != "labels" && of != "zone" || !r.takeText(n.Property) {
		r.refused = fmt.Sprintf("%.40s", n)
		return
	}
	a := Attribute{Of: of, Name: n.Property.(*ast.StringNode).Value}
	use := &attributeUse{a, &ast.IdentifierNode{Value: a.variable()}}
	r.attributes = append(r.attributes, use)
	ast.Patch(node, use.node)
}

func (r *rewriter) compareAsText(attribute, text ast.Node) {
	for _, use := range r.attributes {
		if use.node == attribute && r.takeText(text) {
			use.IsText = true
			use.node.Value = use.variable()
		}
	}
}

func (r *rewriter) visitBuiltin(node *ast.Node, n *ast.BuiltinNode) {
	if listFunctions[n.Name] == nil || len(n.Arguments) != 1 {
		return
	}
	call := listCall{n.Name, n.Arguments[0].String()}
	if _, isList := r.inputs[call.list].([]float64); isList {
		r.folds = append(r.folds, call)
		ast.Patch(node, &ast.IdentifierNode{Value: call.variable()})
	}
}
