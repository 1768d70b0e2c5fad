package cql2

import (
	"slices"
	"strconv"
	"strings"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

// parser descends from the loosest operator to the tightest. After its first error it
// sees only the end of the filter and gives nulls, so that no rule need check for one.
type parser struct {
	filter       string
	tokens       []token
	depth, terms int
	names        []string
	err          error
}

var reserved = []string{"AND", "OR", "NOT", "LIKE", "BETWEEN", "IN", "IS", "DIV", "NULL"}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

// accept takes the next token if it is one of the choices, and returns that choice.
func (p *parser) accept(choices ...string) string {
	i := slices.IndexFunc(choices, p.peek().is)
	if i < 0 {
		return ""
	}
	p.next()
	return choices[i]
}

func (p *parser) expect(text string) {
	if p.accept(text) == "" {
		p.expected(text)
	}
}

func (p *parser) expected(what string) *node {
	t := p.peek()
	if t.kind == endToken {
		return p.fail(t.start, "expected %s, but the filter ends", what)
	}
	return p.fail(t.start, "expected %s, not %.40s", what, p.filter[t.start:t.end])
}

func (p *parser) fail(at int, format string, args ...any) *node {
	if p.err == nil {
		p.err = errorAt(p.filter, at, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return literal(property, at, nil)
}

// want fails unless n is one of the kinds.
func (p *parser) want(n *node, kinds kind) *node {
	if n.kind&kinds == 0 {
		return p.fail(n.start, "expected %v, not %v", kinds, n.kind)
	}
	return n
}

// nested applies a rule one level deeper.
func (p *parser) nested(rule func() *node) *node {
	if p.depth++; p.depth > MaxNesting {
		return p.fail(p.peek().start, "the filter nests more than %d deep", MaxNesting)
	}
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) or() *node  { return p.chain("OR", p.and) }
func (p *parser) and() *node { return p.chain("AND", p.not) }

func (p *parser) chain(op string, rule func() *node) *node {
	terms := []*node{rule()}
	for p.peek().is(op) {
		p.want(terms[0], condition)
		p.next()
		terms = append(terms, p.want(rule(), condition))
	}
	return connect(op, terms...)
}

func (p *parser) not() *node {
	if p.accept("NOT") != "" {
		return negate(p.want(p.nested(p.not), condition))
	}
	return p.predicate()
}

func (p *parser) predicate() *node {
	left := p.sum()
	if op := p.accept("=", "<>", "!=", "<", "<=", ">", ">="); op != "" {
		return p.compare(op, left, p.sum())
	}
	is, not := p.accept("IS") != "", p.accept("NOT") != ""
	var test *node
	switch {
	case is:
		p.expect("NULL")
		test = unary(condition, "IS NULL", left, func(value any) any { return value == nil })
	case p.accept("LIKE") != "":
		test = like(p.want(left, text|property), p.want(p.sum(), text|property))
	case p.accept("BETWEEN") != "":
		low := p.compare(">=", left, p.sum())
		p.expect("AND")
		test = connect("AND", low, p.compare("<=", left, p.sum()))
	case p.accept("IN") != "":
		var tests []*node
		for _, choice := range p.arguments(p.sum) {
			tests = append(tests, p.compare("=", left, choice))
		}
		test = connect("OR", tests...)
	case not:
		return p.expected("LIKE, BETWEEN or IN")
	default:
		return left
	}
	if not {
		return negate(test)
	}
	return test
}

// compare refuses a comparison that no feature could make true or false.
func (p *parser) compare(op string, a, b *node) *node {
	a, b = p.want(a, scalar), p.want(b, scalar)
	if a.name == feature.TimeName && b.kind == text && b.constant {
		b = p.instant(b)
	}
	if both := a.kind | b.kind; both&property == 0 && a.kind != b.kind && both != text|number && both != text|instant {
		p.want(b, a.kind)
	}
	return comparison(op, a, b)
}

// arguments reads a list of one or more in brackets.
func (p *parser) arguments(rule func() *node) []*node {
	p.expect("(")
	args := []*node{p.nested(rule)}
	for p.accept(",") != "" {
		args = append(args, p.nested(rule))
	}
	if p.accept(")") == "" {
		p.expected("a comma or )")
	}
	return args
}

func (p *parser) sum() *node     { return p.arithmetic(p.product, "+", "-") }
func (p *parser) product() *node { return p.arithmetic(p.signed, "*", "/", "%", "DIV") }

func (p *parser) arithmetic(rule func() *node, ops ...string) *node {
	left := rule()
	for op := p.accept(ops...); op != ""; op = p.accept(ops...) {
		left = p.calculate(op, left, rule())
	}
	return left
}

func (p *parser) calculate(op string, a, b *node) *node {
	return calculation(op, p.want(a, number|property), p.want(b, number|property))
}

func (p *parser) signed() *node {
	start := p.peek().start
	if op := p.accept("-", "+"); op != "" {
		return p.calculate(op, literal(number, start, 0.0), p.nested(p.signed))
	}
	base := p.operand()
	if p.accept("^") != "" {
		return p.calculate("^", base, p.nested(p.signed))
	}
	return base
}

func (p *parser) operand() *node {
	t := p.peek()
	if p.terms++; p.terms > MaxTerms {
		return p.fail(t.start, "the filter has more than %d names and values", MaxTerms)
	}
	switch {
	case t.is("("):
		p.next()
		inner := p.nested(p.or)
		p.expect(")")
		return inner
	case t.kind == numberToken:
		value, err := strconv.ParseFloat(p.next().text, 64)
		if err != nil {
			return p.fail(t.start, "the number %.40s is too large", t.text)
		}
		return literal(number, t.start, value)
	case t.kind == textToken:
		return literal(text, t.start, p.next().text)
	case t.is("TRUE"), t.is("FALSE"):
		return literal(condition, t.start, p.next().is("TRUE"))
	case t.is("NULL"):
		return p.fail(t.start, "expected a value: to test for null, write IS NULL")
	case t.kind != quotedToken && (t.kind != wordToken || slices.ContainsFunc(reserved, t.is)):
		return p.expected("a property, a value or (")
	case t.kind == wordToken && slices.ContainsFunc(geometryTypes, t.is) && (p.tokens[1].is("(") || p.tokens[1].is("Z")):
		return p.wellKnownText()
	case t.kind == wordToken && p.tokens[1].is("("):
		return p.call(strings.ToUpper(p.next().text), t.start)
	}
	return p.named(p.next())
}

func (p *parser) named(t token) *node {
	n := &node{kind: property, start: t.start, name: t.text, eval: func(f *feature.Feature) any { return f.Value(t.text) }}
	if t.text == feature.GeometryName {
		n.kind, n.eval = geometry, func(f *feature.Feature) any { return shape.New(f.Geometry) }
	} else if !slices.Contains(p.names, t.text) {
		p.names = append(p.names, t.text)
	}
	return n
}
