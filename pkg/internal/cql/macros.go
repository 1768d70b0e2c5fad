package cql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// A macro without text takes arguments.
type macro struct {
	text func(Input) string
	// value is bound instead of the text where a column gives it a type. The
	// statement then stays the same from one refresh to the next, and is prepared once.
	value  func(Input) instant
	bounds bounds
}

var macros = map[string]macro{
	"__timeFilter":    {bounds: bounds{from: true, to: true}},
	"__buckets":       {},
	"__timeFrom":      rangeStart(time.Millisecond),
	"__timeTo":        rangeEnd(time.Millisecond),
	"__from":          rangeStart(time.Millisecond),
	"__to":            rangeEnd(time.Millisecond),
	"__unixEpochFrom": rangeStart(time.Second),
	"__unixEpochTo":   rangeEnd(time.Second),
	"__interval":      {text: func(in Input) string { return intervalMillis(in) + "ms" }},
	"__interval_ms":   {text: intervalMillis},
}

func macroNames() string { return "$" + strings.Join(slices.Sorted(maps.Keys(macros)), ", $") }

func first(in Input) int64 { return in.Range.From }

func last(in Input) int64 { return in.Range.To - 1 }

func rangeStart(unit time.Duration) macro { return timeMacro(first, unit, bounds{from: true}) }

func rangeEnd(unit time.Duration) macro { return timeMacro(last, unit, bounds{to: true}) }

func timeMacro(which func(Input) int64, unit time.Duration, b bounds) macro {
	value := func(in Input) instant { return instant{at: which(in), unit: unit} }
	return macro{value: value, bounds: b, text: func(in Input) string { return value(in).Literal() }}
}

func intervalMillis(in Input) string {
	return strconv.FormatInt(max(1, in.Interval.Milliseconds()), 10)
}

// writeMacro expands ts[0], and returns how many of the tokens after it were its arguments.
func (e *expansion) writeMacro(name string, ts tokens, p place) (used int, err error) {
	args, used, err := arguments(ts)
	if err != nil {
		return 0, err
	}
	p.last += used
	switch m := macros[name]; {
	case name == "__timeFilter":
		err = e.writeTimeFilter(args)
	case name == "__buckets":
		err = e.writeBuckets(args, p)
	case len(args) > 0:
		err = fault.Invalid.Errorf("$%s takes no arguments", name)
	case m.value != nil && p.compared() && !p.joined():
		value := m.value(e.Input)
		// Many timeuuids share an instant: <= and > need the greatest, >= and < the least.
		value.greatest = p.before(1).is(">") || p.before(2).is("<")
		e.ranged = append(e.ranged, p.column())
		err = e.writeValues(ts[0].source, []any{value}, p)
	case p.before(1).is("-"): // a time before 1970 must not make a comment of it
		e.cql.WriteString(" " + m.text(e.Input))
	default:
		e.cql.WriteString(m.text(e.Input))
	}
	return used, err
}

// arguments reads the brackets after the macro ts[0], if there are any, and counts their tokens.
func arguments(ts tokens) (args []tokens, used int, err error) {
	if !ts.at(1).is("(") {
		return nil, 0, nil
	}
	start := 2
	for i := start; i < len(ts) && !ts[i].is("("); i++ {
		if ts[i].is(",") || ts[i].is(")") && i > 2 {
			args, start = append(args, ts[start:i]), i+1
		}
		if ts[i].is(")") {
			return args, i, nil
		}
	}
	return nil, 0, fault.Invalid.Errorf("%s: expected plain arguments and a closing bracket", ts[0].source)
}

func (e *expansion) writeTimeFilter(args []tokens) error {
	if len(args) != 1 || len(args[0]) != 1 || args[0][0].kind != word && args[0][0].kind != quoted {
		return fault.Invalid.Errorf("$__timeFilter takes one column, as in $__timeFilter(ts)")
	}
	column, err := e.namePart(args[0])
	if err != nil {
		return err
	}
	e.ranged = append(e.ranged, column)
	fmt.Fprintf(&e.cql, "%s >= ? AND %[1]s <= ?", cassandra.Quote(column))
	e.args = append(e.args, instant{first(e.Input), time.Millisecond, false}, instant{last(e.Input), time.Millisecond, true})
	return nil
}

// argumentText returns an argument as it was written, with or without quotes around it.
func (e *expansion) argumentText(arg tokens) (string, error) {
	var written strings.Builder
	for _, t := range arg {
		written.WriteString(t.space + t.source)
	}
	content := written.String()
	if len(arg) == 1 && arg[0].kind != word && arg[0].kind != reference {
		content = arg[0].content()
	}
	texts, _, err := e.interpolate(strings.TrimSpace(content))
	if err != nil {
		return "", err
	}
	if len(texts) != 1 {
		return "", fault.Invalid.Errorf("%.80s has %d values, where one is expected", content, len(texts))
	}
	return texts[0], nil
}
