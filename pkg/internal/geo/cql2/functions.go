package cql2

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/peterstace/simplefeatures/geom"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

var geometryTypes = []string{"POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"}

var spatial = map[string]func(shape.Relation) bool{
	"S_INTERSECTS": shape.Relation.Intersects,
	"S_DISJOINT":   shape.Relation.Disjoint,
	"S_EQUALS":     shape.Relation.Equals,
	"S_WITHIN":     shape.Relation.Within,
	"S_CONTAINS":   shape.Relation.Contains,
	"S_TOUCHES":    shape.Relation.Touches,
	"S_OVERLAPS":   shape.Relation.Overlaps,
	"S_CROSSES":    shape.Relation.Crosses,
}

var textual = map[string]func(string) string{
	"CASEI": func(s string) string { return cases.Fold().String(s) },
	"ACCENTI": func(s string) string {
		return norm.NFC.String(strings.Map(func(r rune) rune {
			// The standard keeps the Japanese voicing marks, which make other letters.
			if unicode.Is(unicode.Mn, r) && r != '\u3099' && r != '\u309a' {
				return -1
			}
			return r
		}, norm.NFD.String(s)))
	},
}

var setwise = map[string]func(a, b []any) bool{
	"A_CONTAINS":    holdsAll,
	"A_CONTAINEDBY": func(a, b []any) bool { return holdsAll(b, a) },
	"A_EQUALS":      func(a, b []any) bool { return holdsAll(a, b) && holdsAll(b, a) },
	"A_OVERLAPS":    func(a, b []any) bool { return slices.ContainsFunc(b, func(item any) bool { return holds(a, item) }) },
}

// call reads the arguments of the function whose name has just been read.
func (p *parser) call(name string, start int) *node {
	var n *node
	switch {
	case spatial[name] != nil:
		args := p.signature(p.sum, geometry, geometry)
		n = binary(condition, name, args[0], args[1], both(func(a, b *shape.Shape) any { return spatial[name](shape.Relate(a, b)) }))
	case temporal[name] != nil:
		args := p.signature(p.sum, instant|period|property, instant|period|property)
		n = binary(condition, name, asInterval(args[0]), asInterval(args[1]), both(func(a, b interval) any { return temporal[name](a, b) }))
	case setwise[name] != nil:
		args := p.signature(p.list, list, list)
		n = binary(condition, name, args[0], args[1], both(func(a, b []any) any { return setwise[name](a, b) }))
	case textual[name] != nil:
		n = unary(text, name, p.signature(p.sum, text|property)[0], func(value any) any {
			if value == nil {
				return nil
			}
			return textual[name](feature.Text(value))
		})
	case name == "DATE", name == "TIMESTAMP":
		n = p.instant(p.signature(p.sum, text)[0])
	case name == "INTERVAL":
		n = p.interval()
	case name == "BBOX":
		n = p.box()
	case name == "S_DWITHIN":
		n = p.withinDistance()
	default:
		return p.fail(start, "expected a function such as S_INTERSECTS, S_DWITHIN, T_DURING or CASEI, not %.40s", name)
	}
	n.start = start
	return n
}

// signature reads one argument of each of the given kinds.
func (p *parser) signature(rule func() *node, kinds ...kind) []*node {
	args := make([]*node, len(kinds))
	separator := "("
	for i, k := range kinds {
		p.expect(separator)
		arg := p.nested(rule)
		if k == geometry && arg.kind == property {
			p.fail(arg.start, "expected a geometry: the feature's is called %s", feature.GeometryName)
		}
		args[i], separator = p.want(arg, k), ","
	}
	p.expect(")")
	return args
}

// both makes a function that is unknown unless both its arguments are a T.
func both[T any](do func(a, b T) any) func(a, b any) any {
	return func(a, b any) any {
		first, okA := a.(T)
		second, okB := b.(T)
		if !okA || !okB {
			return nil
		}
		return do(first, second)
	}
}

func (p *parser) wellKnownText() *node {
	start := p.next().start
	p.accept("Z")
	last := p.peek()
	p.expect("(")
	for depth := 1; depth > 0; {
		switch last = p.next(); {
		case last.is("("):
			depth++
		case last.is(")"):
			depth--
		case last.kind == endToken:
			return p.expected(")")
		}
	}
	g, err := shape.ParseWKT(p.filter[start:last.end])
	if err != nil {
		return p.fail(start, "%w", err)
	}
	return geometryLiteral(start, g)
}

func geometryLiteral(start int, g geom.Geometry) *node {
	n := literal(geometry, start, shape.New(g))
	n.area = shape.AreaOf(g)
	return n
}

func (p *parser) box() *node {
	start := p.peek().start
	var edges []float64
	for _, arg := range p.arguments(p.sum) {
		edges = append(edges, p.fixedNumber(arg))
	}
	if len(edges) == 6 { // with the lowest and highest elevation, which play no part
		edges = []float64{edges[0], edges[1], edges[3], edges[4]}
	}
	if len(edges) != 4 {
		return p.fail(start, "expected four numbers: BBOX(west, south, east, north)")
	}
	area, err := shape.NewArea(edges[0], edges[1], edges[2], edges[3])
	if err != nil {
		return p.fail(start, "%w", err)
	}
	return geometryLiteral(start, area.Geometry())
}

func (p *parser) fixedNumber(n *node) float64 {
	if n.constant {
		if value, ok := n.value().(float64); ok {
			return value
		}
	}
	p.fail(n.start, "expected a number")
	return 0
}

func (p *parser) withinDistance() *node {
	args := p.signature(p.sum, geometry, geometry, number)
	subject, centre, metres := args[0], args[1], p.fixedNumber(args[2])
	if !centre.constant {
		subject, centre = centre, subject
	}
	if len(centre.area) != 1 || centre.area[0].West != centre.area[0].East || centre.area[0].South != centre.area[0].North {
		return p.fail(centre.start, "expected a point: S_DWITHIN(geom, POINT(longitude latitude), metres)")
	}
	if metres < 0 {
		return p.fail(args[2].start, "expected a distance of 0 metres or more")
	}
	circle := shape.Circle{Centre: geom.XY{X: centre.area[0].West, Y: centre.area[0].South}, Metres: metres}
	n := unary(condition, "S_DWITHIN", subject, func(value any) any {
		s, ok := value.(*shape.Shape)
		return ok && circle.Meets(s)
	})
	n.area = circle.Area()
	return n
}

// list reads a list in brackets, or a property that holds one.
func (p *parser) list() *node {
	start := p.peek().start
	if !p.peek().is("(") {
		return unary(list, "LIST", p.want(p.sum(), property), func(value any) any {
			var items []any
			if raw, ok := value.(json.RawMessage); !ok || json.Unmarshal(raw, &items) != nil {
				return nil
			}
			return items
		})
	}
	if p.tokens[1].is(")") {
		p.tokens = p.tokens[2:]
		return literal(list, start, []any{})
	}
	args := p.arguments(func() *node { return p.want(p.sum(), scalar) })
	return operation(list, "LIST", args, func(f *feature.Feature) any {
		items := make([]any, len(args))
		for i, arg := range args {
			items[i] = arg.eval(f)
		}
		return items
	})
}

func holds(items []any, wanted any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return Same(item, wanted) || reflect.DeepEqual(item, wanted) })
}

func holdsAll(items, wanted []any) bool {
	return !slices.ContainsFunc(wanted, func(item any) bool { return !holds(items, item) })
}
