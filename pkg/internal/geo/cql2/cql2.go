// Package cql2 is the filter language for map features: the text form of OGC's Common
// Query Language (OGC 21-065), plus S_DWITHIN. It has nothing to do with Cassandra's CQL.
//
// Logic has three values, as in SQL: a comparison with null, or of things that cannot be
// compared, is unknown, and a feature passes only if the whole filter is true.
package cql2

import (
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

// The limits of a filter.
const (
	MaxLength  = 256 << 10 // bytes; room for a fence of some thousands of vertices
	MaxNesting = 100
	MaxTerms   = 20_000 // names and values; a geometry counts as one
)

// Filter is a parsed filter. It is safe for concurrent use. The zero Filter passes everything.
type Filter struct {
	root  *node
	names []string
}

// Parse reads a filter. Its errors give the position and what was expected there.
func Parse(text string) (Filter, error) {
	if len(text) > MaxLength {
		return Filter{}, fault.Invalid.Errorf("the filter has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	if strings.TrimSpace(text) == "" {
		return Filter{}, nil
	}
	tokens, err := lex(text)
	if err != nil {
		return Filter{}, err
	}
	p := parser{filter: text, tokens: tokens}
	root := p.want(p.or(), condition)
	if p.peek().kind != endToken {
		p.expected("AND, OR or the end of the filter")
	}
	if p.err != nil {
		return Filter{}, p.err
	}
	return Filter{root, p.names}, nil
}

// Passes reports whether the filter is true of f.
func (c Filter) Passes(f *feature.Feature) bool { return c.root == nil || c.root.eval(f) == true }

// Names lists the properties that the filter reads.
func (c Filter) Names() []string { return c.names }

// kind is what an expression is known to give before any feature is seen. A set of kinds is their sum.
type kind int

const (
	condition kind = 1 << iota
	number
	text
	instant
	period
	geometry
	list
	property // anything but a geometry; only the feature can tell

	scalar = condition | number | text | instant | property
)

func (k kind) String() string {
	var names []string
	for i, name := range []string{"a condition", "a number", "a text", "a time", "an interval", "a geometry", "a list", "a property"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// node is an expression. Its value is nil (null or unknown), a bool, a float64, a string,
// a time.Time, an interval, a *shape.Shape, a []any or a json.RawMessage.
type node struct {
	kind  kind
	start int // bytes into the filter
	eval  func(*feature.Feature) any

	// What follows is for planning.
	constant bool
	name     string // of a property, or of the feature's geometry
	op       string // an operator or function, in upper case
	args     []*node
	area     shape.Area // that holds a geometry literal, or the circle of S_DWITHIN
}

// value returns the value of a constant.
func (n *node) value() any { return n.eval(nil) }

func literal(k kind, start int, value any) *node {
	return &node{kind: k, start: start, constant: true, eval: func(*feature.Feature) any { return value }}
}

// operation returns a node that is worked out once, if all its arguments are constant.
func operation(k kind, op string, args []*node, eval func(*feature.Feature) any) *node {
	for _, arg := range args {
		if !arg.constant {
			return &node{kind: k, start: args[0].start, eval: eval, op: op, args: args}
		}
	}
	return literal(k, args[0].start, eval(nil))
}

func unary(k kind, op string, a *node, do func(a any) any) *node {
	return operation(k, op, []*node{a}, func(f *feature.Feature) any { return do(a.eval(f)) })
}

func binary(k kind, op string, a, b *node, do func(a, b any) any) *node {
	return operation(k, op, []*node{a, b}, func(f *feature.Feature) any { return do(a.eval(f), b.eval(f)) })
}
