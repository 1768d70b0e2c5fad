package cql

import "slices"

// A place is where in the statement a token stands.
type place struct {
	ts     tokens
	first  int
	last   int  // after first if the token is a macro with arguments
	inList bool // directly between the brackets of IN (...)
}

// places returns the place of each token.
func (ts tokens) places() []place {
	places := make([]place, len(ts))
	var lists []bool // for each open bracket, whether it follows IN
	for i, t := range ts {
		places[i] = place{ts, i, i, len(lists) > 0 && lists[len(lists)-1]}
		switch {
		case t.is("("):
			lists = append(lists, ts.at(i-1).is("IN"))
		case t.is(")") && len(lists) > 0:
			lists = lists[:len(lists)-1]
		}
	}
	return places
}

// before returns the token n places back.
func (p place) before(n int) token { return p.ts.at(p.first - n) }

func (p place) after() token { return p.ts.at(p.last + 1) }

func (p place) wholeList() bool { return p.inList && p.before(2).is("IN") && p.after().is(")") }

// joined reports whether the token runs into a name or a number, as in readings_$year.
func (p place) joined() bool {
	touches := func(other token, space string) bool {
		return space == "" && (other.kind == word || other.kind == reference)
	}
	return touches(p.before(1), p.before(0).space) || touches(p.after(), p.after().space)
}

// compared reports whether the place is all of one side of a comparison, so that a column gives it its type.
func (p place) compared() bool {
	return slices.ContainsFunc([]string{"=", "<", ">"}, p.before(1).is) &&
		!slices.ContainsFunc([]string{"+", "-", "*", "/", "%"}, p.after().is)
}

// column returns the name on the other side of the comparison.
func (p place) column() string {
	if p.before(2).kind == symbol {
		return p.before(3).content()
	}
	return p.before(2).content()
}

// marker reports whether the token starts a bind marker, ? or :name. In a map, a key comes before the colon.
func (p place) marker() bool {
	return p.before(0).is("?") ||
		p.before(0).is(":") && slices.ContainsFunc([]string{"=", "<", ">", "(", ",", "IN", "LIMIT", "CONTAINS", "LIKE"}, p.before(1).is)
}
