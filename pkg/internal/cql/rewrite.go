package cql

import (
	"strings"

	"zerorow/pkg/internal/loose"
)

// A Reference is a macro or a variable, as in $name, ${name:format} or [[name:format]].
type Reference struct {
	Source, Name, Format string
	// Quote is the kind of quotes that it stands in, if any.
	Quote string
	// Bindable is set where it is a whole value in a comparison or an IN list.
	Bindable bool
}

// IsMacro reports whether $name is a macro.
func IsMacro(name string) bool {
	_, is := macros[name]
	return is
}

// Rewrite replaces each reference in source, outside comments, with what replace returns for it.
func Rewrite(source string, replace func(Reference) (string, error)) (string, error) {
	if len(source) > maxLength {
		return "", errTooLong
	}
	ts, err := lex(source)
	if err != nil {
		return "", err
	}
	var rewritten strings.Builder
	copied := 0
	for i, p := range ts.places() {
		t := ts[i]
		for _, span := range anyReference.FindAllStringIndex(t.source, -1) {
			r := Reference{Source: t.source[span[0]:span[1]]}
			r.Name, r.Format = parseReference(r.Source)
			switch t.kind {
			case text, quoted:
				r.Quote = t.source[:1]
			case reference:
				r.Bindable = p.before(1).is("IN") || !p.joined() && (p.inList || p.compared() || p.before(1).is("CONTAINS"))
			default:
				continue
			}
			replacement, err := replace(r)
			if err != nil {
				return "", err
			}
			rewritten.WriteString(source[copied:t.offset+span[0]] + replacement)
			if copied = t.offset + span[1]; rewritten.Len() > maxLength {
				return "", errTooLong
			}
		}
	}
	return rewritten.String() + source[copied:], nil
}

// Interpolate returns text with its variables replaced, once for each combination of their values.
func Interpolate(text string, variables map[string]loose.Strings) ([]string, error) {
	e := expansion{Input: Input{Variables: variables}}
	texts, _, err := e.interpolate(text)
	return texts, err
}
