package cql

import (
	"fmt"
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// An expansion writes tokens out as CQL, with markers for macros and variables.
type expansion struct {
	Input
	cql         strings.Builder
	args        []any
	values      int // in args, those in lists too
	bucketLists int
	bounds      bounds
	ranged      []string // the columns that are compared with the time range
	notes       []string
}

func (e *expansion) write(ts tokens) error {
	places := ts.places()
	for i := 0; i < len(ts); i++ {
		t, p := ts[i], places[i]
		e.cql.WriteString(t.space)
		var err error
		switch t.kind {
		case reference:
			var used int
			used, err = e.writeReference(ts[i:], p)
			i += used
		case text:
			err = e.writeString(t, p)
		case verbatim:
			e.cql.WriteString(cassandra.Literal(t.content()))
		case quoted:
			var name string
			name, err = e.quotedName(t)
			e.cql.WriteString(cassandra.Quote(name))
		default:
			e.cql.WriteString(t.source)
		}
		switch {
		case err != nil:
			return err
		case e.cql.Len() > maxLength:
			return errTooLong
		}
	}
	return nil
}

// writeReference expands ts[0], and returns how many of the tokens after it were a macro's arguments.
func (e *expansion) writeReference(ts tokens, p place) (used int, err error) {
	t := ts[0]
	name, format := parseReference(t.source)
	if _, isMacro := macros[name]; isMacro && format == "" {
		return e.writeMacro(name, ts, p)
	}
	values, known := e.Variables[name]
	switch {
	case !known && t.source[0] == '[': // a list in a list, such as [[true]]
		e.cql.WriteString(t.source)
		return 0, nil
	case format != "" && format != "raw":
		return 0, errFormat(t.source, name)
	case !known || format == "raw": // what raw has pasted is not pasted into again
		return 0, errUnknown(t.source, name)
	case p.joined() && !p.before(1).is("IN"):
		return 0, fault.Invalid.Errorf("%s cannot be bound as part of a name or a number: %s", t.source, rawHint(name))
	}
	if len(values) == 1 && values[0] == "*" {
		e.notes = append(e.notes, t.source+" is *, which CQL reads as that text. For All to mean every value, clear the variable's custom all value.")
	}
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = variable{name, value}
	}
	return 0, e.writeValues(t.source, args, p)
}

func errUnknown(source, name string) error {
	if strings.HasPrefix(name, "__") {
		return fault.Invalid.Errorf("%s is not a macro; these are: %s", source, macroNames())
	}
	return fault.Invalid.Errorf("the variable %s has no value: the dashboard does not define it, and alert rules have no variables", source)
}

func errFormat(source, name string) error {
	if _, isMacro := macros[name]; isMacro {
		return fault.Invalid.Errorf("%s: a macro takes no format; $__buckets spells dates, as in IN ($__buckets(1d, yyyy-MM-dd))", source)
	}
	return fault.Invalid.Errorf("%s: the only format is raw; a plain $%s is bound as its column's type, and needs no quotes", source, name)
}

// writeValues writes a marker for each value. There may be several, or none, only after IN.
func (e *expansion) writeValues(source string, values []any, p place) error {
	if e.values += len(values); e.values > maxValues {
		return fault.Invalid.Errorf("with %s the statement has more than %d values: select fewer, or narrow the time range", source, maxValues)
	}
	switch {
	case p.before(1).is("IN"):
		e.cql.WriteString("(")
		defer e.cql.WriteString(")")
	case p.wholeList(), p.inList && len(values) > 0:
	case len(values) == 0:
		return fault.Invalid.Errorf("%s has no value selected", source)
	case len(values) > 1:
		return fault.Invalid.Errorf("%s has %d values, where one is expected: write IN (%[1]s)", source, len(values))
	}
	e.cql.WriteString(strings.TrimSuffix(strings.Repeat("?, ", len(values)), ", "))
	e.args = append(e.args, values...)
	return nil
}

// writeString writes a string literal. With a variable of several values in it, it becomes a string for each.
func (e *expansion) writeString(t token, p place) error {
	content := t.content()
	texts, expanded, err := e.interpolate(content)
	if err != nil {
		return err
	}
	if !expanded {
		e.cql.WriteString(t.source)
		return nil
	}
	if len(texts) != 1 && !p.wholeList() && (!p.inList || len(texts) == 0) {
		return fault.Invalid.Errorf("%.80s stands for %d strings, where one is expected: write IN (%.80[1]s)", t.source, len(texts))
	}
	for i, text := range texts {
		texts[i] = cassandra.Literal(text)
	}
	e.cql.WriteString(strings.Join(texts, ", "))
	return nil
}

func (e *expansion) quotedName(t token) (string, error) {
	names, _, err := e.interpolate(t.content())
	if err != nil {
		return "", err
	}
	if len(names) != 1 {
		return "", fault.Invalid.Errorf("%.80s stands for %d names, where one is expected", t.source, len(names))
	}
	return names[0], nil
}

// interpolate returns content with its references replaced, once for each combination of their values.
func (e *expansion) interpolate(content string) (texts []string, expanded bool, err error) {
	combinations, copied, length := [][]byte{nil}, 0, 0
	for _, span := range anyReference.FindAllStringIndex(content, -1) {
		values, known, err := e.valuesInText(content[span[0]:span[1]], content)
		if err != nil {
			return nil, false, err
		}
		if !known {
			continue
		}
		between := content[copied:span[0]]
		var longer [][]byte
		for _, start := range combinations {
			for _, value := range values {
				if len(values) > 1 {
					start, length = slices.Clip(start), length+len(start)
				}
				if length += len(between) + len(value) + 1; length > maxLength {
					return nil, false, errTooLong
				}
				longer = append(longer, append(start, between+value...))
			}
		}
		combinations, copied = longer, span[1]
	}
	if len(combinations)*len(content[copied:]) > maxLength {
		return nil, false, errTooLong
	}
	for _, start := range combinations {
		texts = append(texts, string(start)+content[copied:])
	}
	return texts, copied > 0, nil
}

// valuesInText looks up a reference inside quotes. There a dollar sign may be
// meant as it is, as in '$SYS/uptime', so not every unknown name is an error.
func (e *expansion) valuesInText(source, content string) (values []string, known bool, err error) {
	name, format := parseReference(source)
	values, known = e.Variables[name]
	if m, isMacro := macros[name]; isMacro && m.text != nil && format == "" {
		return []string{m.text(e.Input)}, true, nil
	}
	switch {
	case !known && source[0] == '[':
	case format != "" && format != "raw":
		return nil, false, errFormat(source, name)
	case known:
	case source == content || source[1] == '{':
		return nil, false, fmt.Errorf("%w. To mean the text itself, put it between $$ and $$ instead of quotes", errUnknown(source, name))
	default:
		e.notes = append(e.notes, source+" is not a variable here, so it was read as text.")
	}
	return values, known, nil
}
