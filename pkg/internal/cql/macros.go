package cql

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// A macro without text takes arguments.
type macro struct {
	text func(Input) string
	// value is bound instead of the text where a column gives it a type. The
	// statement then stays the same from one refresh to the next, and is prepared once.
	value func(Input) instant
}

var macros = map[string]macro{
	"__timeFilter":    {},
	"__buckets":       {},
	"__timeFrom":      rangeEnd(first, time.Millisecond),
	"__timeTo":        rangeEnd(last, time.Millisecond),
	"__from":          rangeEnd(first, time.Millisecond),
	"__to":            rangeEnd(last, time.Millisecond),
	"__unixEpochFrom": rangeEnd(first, time.Second),
	"__unixEpochTo":   rangeEnd(last, time.Second),
	"__interval":      {text: func(in Input) string { return intervalMillis(in) + "ms" }},
	"__interval_ms":   {text: intervalMillis},
}

func macroNames() string { return "$" + strings.Join(slices.Sorted(maps.Keys(macros)), ", $") }

func first(in Input) int64 { return in.Range.From }

func last(in Input) int64 { return in.Range.To - 1 }

func rangeEnd(which func(Input) int64, unit time.Duration) macro {
	value := func(in Input) instant { return instant{at: which(in), unit: unit} }
	return macro{value: value, text: func(in Input) string { return value(in).Literal() }}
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

func (e *expansion) writeBuckets(args []tokens, p place) error {
	var texts [4]string // every, encoding, timezone, origin
	if len(args) == 0 || len(args) > len(texts) || !p.inList && !p.before(1).is("IN") {
		return fault.Invalid.Errorf("$__buckets gives a list, and takes a size, an encoding, a timezone and an origin, as in month IN ($__buckets(1mo, yyyy-MM, Europe/Vienna))")
	}
	if e.bucketLists++; e.bucketLists > maxBucketLists {
		return fault.Invalid.Errorf("a statement may use $__buckets %d times", maxBucketLists)
	}
	for i, arg := range args {
		var err error
		if texts[i], err = e.argumentText(arg); err != nil {
			return err
		}
	}
	keys, err := e.bucketKeys(texts[0], texts[1], texts[2], texts[3])
	if err != nil {
		return fmt.Errorf("$__buckets: %w", err)
	}
	return e.writeValues("$__buckets", keys, p)
}

func (e *expansion) bucketKeys(every, encodingName, timezone, origin string) ([]any, error) {
	scheme, err := calendar.ParseScheme(every, timezone, origin)
	if err != nil {
		return nil, err
	}
	encoding, err := bucket.ParseEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	buckets, err := bucket.Plan(scheme, e.Range, maxValues, encoding)
	var keys []any
	seen := map[bucketKey]bool{} // a pattern such as MM comes round again
	for _, b := range buckets {
		if key := (bucketKey{b.Key[0]}); !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys, err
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
