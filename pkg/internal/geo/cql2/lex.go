package cql2

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"zerorow/pkg/internal/fault"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	quotedToken // "a name"
	textToken   // 'a text'
	numberToken
	symbolToken
)

type token struct {
	kind       tokenKind
	text       string // without its quotes
	start, end int    // bytes into the filter
}

// is reports whether t is the given keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, text)
}

var tokenPatterns = []struct {
	kind    tokenKind
	pattern *regexp.Regexp
}{
	{numberToken, regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`)},
	{wordToken, regexp.MustCompile(`^[\pL_:][\pL\pM\pN_:.]*`)},
	{symbolToken, regexp.MustCompile(`^(?:<>|!=|<=|>=|[-+*/%^=<>(),])`)},
	{textToken, regexp.MustCompile(`^'(?:\\['\\]|\\|''|[^'\\])*'`)},
	{quotedToken, regexp.MustCompile(`^"(?:""|[^"])*"`)},
}

// A doubled backslash stays as it is, for LIKE to read.
var unescapeText = strings.NewReplacer(`''`, `'`, `\'`, `'`, `\\`, `\\`)

// lex cuts a filter into tokens, of which the last is an endToken.
func lex(filter string) ([]token, error) {
	var tokens []token
	for at := 0; ; {
		at = len(filter) - len(strings.TrimLeftFunc(filter[at:], unicode.IsSpace))
		if at == len(filter) {
			return append(tokens, token{start: at, end: at}), nil
		}
		next, ok := tokenAt(filter, at)
		if !ok {
			return nil, errorAt(filter, at, "%s", stray(filter[at:]))
		}
		tokens, at = append(tokens, next), next.end
	}
}

func tokenAt(filter string, at int) (token, bool) {
	for _, candidate := range tokenPatterns {
		text := candidate.pattern.FindString(filter[at:])
		if text == "" {
			continue
		}
		t := token{candidate.kind, text, at, at + len(text)}
		switch t.kind {
		case textToken:
			t.text = unescapeText.Replace(text[1 : len(text)-1])
		case quotedToken:
			t.text = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
		}
		return t, true
	}
	return token{}, false
}

var variable = regexp.MustCompile(`^\$\{?\w+\}?`)

// stray explains why no token starts the text.
func stray(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case first == '\'' || first == '"':
		return "expected a closing " + string(first) + " for the one here"
	case variable.MatchString(text):
		return "the variable " + variable.FindString(text) + " was not expanded"
	case strings.ContainsRune("‘’“”„", first):
		return "expected a straight quote ('), not " + string(first)
	case first == '&' || first == '|' || first == '!':
		return "expected AND, OR or NOT, not " + string(first)
	}
	return "unexpected character " + string(first)
}

// errorAt counts positions in characters, from 1.
func errorAt(filter string, at int, format string, args ...any) error {
	return fault.Invalid.Errorf("filter, position %d: "+format, append([]any{utf8.RuneCountInString(filter[:at]) + 1}, args...)...)
}
