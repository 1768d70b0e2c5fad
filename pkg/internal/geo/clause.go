package geo

import (
	"slices"
	"strings"
)

// clause is conditions joined by AND, with the values of their markers.
type clause struct {
	terms []string
	args  []any
}

func (c clause) and(term string, args ...any) clause { return c.join(clause{[]string{term}, args}) }

func (c clause) join(o clause) clause {
	return clause{slices.Concat(c.terms, o.terms), slices.Concat(c.args, o.args)}
}

// between bounds a column, leaving out an end that lies at ±limit.
func (c clause) between(column string, low, high, limit float64) clause {
	if low > -limit {
		c = c.and(column+" >= ?", unsigned(low))
	}
	if high < limit {
		c = c.and(column+" <= ?", unsigned(high))
	}
	return c
}

func (c clause) empty() bool { return len(c.terms) == 0 }

func (c clause) String() string { return strings.Join(c.terms, " AND ") }
