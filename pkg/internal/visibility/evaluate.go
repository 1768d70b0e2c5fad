package visibility

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"zerorow/pkg/internal/fault"
)

// evaluate parses and decides in one pass. It never stops early on a known
// result, since a fault further on must still hide the thing.
func evaluate(expression string, held Clearance) (bool, error) {
	switch {
	case expression == "":
		return true, nil
	case len(expression) > MaxLength:
		return false, fault.Invalid.Errorf("visibility is %d bytes long, and the limit is %d", len(expression), MaxLength)
	case !utf8.ValidString(expression):
		return false, fault.Invalid.Errorf("visibility %.80q is not UTF-8", expression)
	}
	p := parser{text: expression, held: held}
	allowed, err := p.terms(0)
	if err == nil && p.at < len(p.text) {
		err = p.expected("& or |")
	}
	return allowed, err
}

type parser struct {
	text string
	at   int
	held Clearance
}

// next returns the next byte, or 0 at the end.
func (p *parser) next() byte {
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

// terms reads terms joined by one kind of operator.
func (p *parser) terms(depth int) (bool, error) {
	allowed, err := p.term(depth)
	operator := p.next()
	for err == nil && (p.next() == '&' || p.next() == '|') {
		if p.next() != operator {
			return false, p.refuse("& and | need parentheses to be mixed")
		}
		p.at++
		var term bool
		term, err = p.term(depth)
		if operator == '&' {
			allowed = allowed && term
		} else {
			allowed = allowed || term
		}
	}
	return allowed, err
}

func (p *parser) term(depth int) (bool, error) {
	switch p.next() {
	case '(':
		return p.group(depth + 1)
	case '"':
		return p.quoted()
	}
	start := p.at
	for isWordByte(p.next()) {
		p.at++
	}
	if p.at == start {
		return false, p.expected("a label or (")
	}
	return p.held[p.text[start:p.at]], nil
}

func (p *parser) group(depth int) (bool, error) {
	if depth > MaxDepth {
		return false, fault.Invalid.Errorf("visibility nests more than %d parentheses", MaxDepth)
	}
	p.at++
	allowed, err := p.terms(depth)
	if err != nil {
		return false, err
	}
	if p.next() != ')' {
		return false, p.expected(")")
	}
	p.at++
	return allowed, nil
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func (p *parser) quoted() (bool, error) {
	p.at++
	start, escaped := p.at, false
	for ; p.next() != '"'; p.at++ {
		switch c := p.next(); {
		case c < ' ' || c == unicode.MaxASCII:
			return false, p.expected("a closing quote")
		case c == '\\':
			p.at++
			if p.next() != '"' && p.next() != '\\' {
				return false, p.expected(`" or \ after a backslash`)
			}
			escaped = true
		}
	}
	word := p.text[start:p.at]
	if word == "" {
		return false, p.expected("a label between the quotes")
	}
	p.at++
	if escaped {
		word = unescape.Replace(word)
	}
	return p.held[word], nil
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-.:/", c) >= 0
}

func (p *parser) expected(what string) error {
	if p.at == len(p.text) {
		return p.refuse("expected " + what + ", but it ends")
	}
	found, _ := utf8.DecodeRuneInString(p.text[p.at:])
	if found == ' ' || found > unicode.MaxASCII {
		return p.refuse("spaces and letters beyond ASCII belong inside double quotes")
	}
	return p.refuse("expected " + what + ", not " + strconv.QuoteRune(found))
}

func (p *parser) refuse(why string) error {
	position := utf8.RuneCountInString(p.text[:p.at]) + 1
	return fault.Invalid.Errorf("visibility %.80q, position %d: %s", p.text, position, why)
}
