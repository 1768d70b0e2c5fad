package cql2

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"time"

	"zerorow/pkg/internal/geo/feature"
)

// connect joins terms with AND or OR. One deciding term outweighs any that are unknown.
func connect(op string, terms ...*node) *node {
	if len(terms) == 1 {
		return terms[0]
	}
	deciding := op == "OR"
	return operation(condition, op, terms, func(f *feature.Feature) any {
		var result any = !deciding
		for _, term := range terms {
			switch term.eval(f) {
			case deciding:
				return deciding
			case nil:
				result = nil
			}
		}
		return result
	})
}

func negate(n *node) *node {
	return unary(condition, "NOT", n, func(value any) any {
		if truth, known := value.(bool); known {
			return !truth
		}
		return nil
	})
}

// outcomes says, for less, equal and greater, whether an operator is true.
var outcomes = map[string][3]bool{
	"=": {false, true, false}, "<>": {true, false, true}, "!=": {true, false, true},
	"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true},
}

func comparison(op string, a, b *node) *node {
	outcome := outcomes[op]
	return binary(condition, op, a, b, func(a, b any) any {
		if sign, known := order(a, b); known {
			return outcome[sign+1]
		}
		return nil
	})
}

// Same reports whether a = b is true in a filter.
func Same(a, b any) bool {
	sign, known := order(a, b)
	return known && sign == 0
}

// order compares two values. GeoJSON has no times and CSV no types, so a text is read
// as a time or a number when the other side is one.
func order(a, b any) (sign int, known bool) {
	switch {
	case is[string](a) && is[string](b):
		return strings.Compare(feature.Text(a), feature.Text(b)), true
	case is[time.Time](a) || is[time.Time](b):
		first, okA := asTime(a)
		second, okB := asTime(b)
		return first.Compare(second), okA && okB
	}
	first, okA := feature.Number(a)
	second, okB := feature.Number(b)
	return cmp.Compare(first, second), okA && okB
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

var calculations = map[string]func(a, b float64) float64{
	"+":   func(a, b float64) float64 { return a + b },
	"-":   func(a, b float64) float64 { return a - b },
	"*":   func(a, b float64) float64 { return a * b },
	"/":   func(a, b float64) float64 { return a / b },
	"DIV": func(a, b float64) float64 { return math.Trunc(a / b) },
	"%":   math.Mod,
	"^":   math.Pow,
}

// calculation is null where arithmetic has no finite answer.
func calculation(op string, a, b *node) *node {
	calculate := calculations[op]
	return binary(number, op, a, b, func(a, b any) any {
		first, okA := feature.Number(a)
		second, okB := feature.Number(b)
		if result := calculate(first, second); okA && okB && !math.IsNaN(result) && !math.IsInf(result, 0) {
			return result
		}
		return nil
	})
}

func like(subject, pattern *node) *node {
	compiled := unary(text, "PATTERN", pattern, func(value any) any {
		if value == nil {
			return nil
		}
		expression, err := regexp.Compile(`(?s)^` + likePieces.ReplaceAllStringFunc(feature.Text(value), likePiece) + `$`)
		if err != nil {
			return nil
		}
		return expression
	})
	return binary(condition, "LIKE", subject, compiled, func(value, pattern any) any {
		if expression, ok := pattern.(*regexp.Regexp); ok && value != nil {
			return expression.MatchString(feature.Text(value))
		}
		return nil
	})
}

var likePieces = regexp.MustCompile(`(?s)\\[%_\\]|%+|.`)

func likePiece(piece string) string {
	switch {
	case piece[0] == '%':
		return ".*"
	case piece == "_":
		return "."
	case piece[0] == '\\':
		piece = piece[len(piece)-1:]
	}
	return regexp.QuoteMeta(piece)
}
