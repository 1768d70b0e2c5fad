package cql

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"zerorow/pkg/internal/fault"
)

type kind int

const (
	end       kind = iota // what lies beyond the first and the last token
	word                  // a keyword, a plain name or a number
	quoted                // a name in double quotes
	text                  // a string in single quotes
	verbatim              // a string between $$ and $$, in which nothing is expanded
	reference             // a macro or a variable
	symbol                // any other character
)

// A token is a piece of a statement. Lexing follows Cassandra's rules wherever
// they decide what is a comment or a string, and so what is code.
type token struct {
	kind   kind
	source string // as written
	// space stands for the blanks and comments before the token. It keeps their
	// line breaks, so that Cassandra's messages give the line that the user sees.
	space  string
	offset int
}

// is reports whether t is this keyword or symbol.
func (t token) is(spelling string) bool {
	return (t.kind == word || t.kind == symbol) && strings.EqualFold(t.source, spelling)
}

// content returns a string or a name as Cassandra reads it.
func (t token) content() string {
	switch t.kind {
	case text, quoted:
		quote := t.source[:1]
		return strings.ReplaceAll(t.source[1:len(t.source)-1], quote+quote, quote)
	case verbatim:
		return t.source[2 : len(t.source)-2]
	}
	return strings.ToLower(t.source)
}

type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// has reports whether any token is this keyword or symbol.
func (ts tokens) has(spelling string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(spelling) })
}

const referenceSyntax = `\$([A-Za-z_]\w*)|\$\{(\w[\w.]*)(?::([^{}]*))?\}|\[\[([A-Za-z_]\w*)(?::(\w+))?\]\]`

var (
	anyReference     = regexp.MustCompile(referenceSyntax)
	leadingReference = regexp.MustCompile(`^(?:` + referenceSyntax + `)`)
)

// parseReference takes apart $name, ${name:format} or [[name:format]].
func parseReference(source string) (name, format string) {
	parts := leadingReference.FindStringSubmatch(source)
	return parts[1] + parts[2] + parts[4], parts[3] + parts[5]
}

func lex(source string) (tokens, error) {
	var all tokens
	for offset, spaceFrom := 0, 0; offset < len(source); {
		k, length, unclosed := scan(source[offset:])
		if unclosed != "" {
			return nil, fault.Invalid.Errorf("line %d: %s is not closed", 1+strings.Count(source[:offset], "\n"), unclosed)
		}
		if k != end {
			all = append(all, token{k, source[offset : offset+length], blank(source[spaceFrom:offset]), offset})
			spaceFrom = offset + length
		}
		offset += length
	}
	return all, nil
}

func blank(skipped string) string {
	if breaks := strings.Count(skipped, "\n"); breaks > 0 || skipped == "" {
		return strings.Repeat("\n", breaks)
	}
	return " "
}

// scan measures the token that s starts with. Blanks and comments have the kind end.
func scan(s string) (k kind, length int, unclosed string) {
	first, size := utf8.DecodeRuneInString(s)
	switch {
	// Text copied from a web page or a file brings no-break spaces and byte order marks.
	case unicode.IsSpace(first), first == '\ufeff', first == '\u200b':
		return end, size, ""
	case strings.HasPrefix(s, "--"), strings.HasPrefix(s, "//"):
		return end, lengthUntil(s, func(r rune) bool { return r == '\n' || r == '\r' }), ""
	case strings.HasPrefix(s, "/*"):
		return enclosed(s, end, "*/", "a comment")
	case strings.HasPrefix(s, "$$"):
		return enclosed(s, verbatim, "$$", "a $$ string")
	case first == '\'':
		return inQuotes(s, text, "a string")
	case first == '"':
		return inQuotes(s, quoted, "a quoted name")
	case isWordPart(first):
		return word, lengthUntil(s, func(r rune) bool { return !isWordPart(r) }), ""
	case first == '$', first == '[':
		if found := leadingReference.FindString(s); found != "" {
			return reference, len(found), ""
		}
	}
	return symbol, size, ""
}

func isWordPart(r rune) bool {
	return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func lengthUntil(s string, stop func(rune) bool) int {
	if i := strings.IndexFunc(s, stop); i >= 0 {
		return i
	}
	return len(s)
}

func enclosed(s string, k kind, closing, what string) (kind, int, string) {
	inside, _, closed := strings.Cut(s[2:], closing)
	if !closed {
		return k, 0, what
	}
	return k, len(inside) + 4, ""
}

// inQuotes measures up to the closing quote. A doubled one stands for itself.
func inQuotes(s string, k kind, what string) (kind, int, string) {
	for length := 0; ; {
		inside := strings.IndexByte(s[length+1:], s[0])
		if inside < 0 {
			return k, 0, what
		}
		if length += inside + 2; length == len(s) || s[length] != s[0] {
			return k, length, ""
		}
	}
}
