package cql

import (
	"slices"
	"strings"
	"testing"
)

// FuzzLex checks that dropping comments, as Prepare does, never changes what is code and what is text.
func FuzzLex(f *testing.F) {
	for _, source := range []string{
		"SELECT a-/**/-b, 'it''s -- here', \"x\"\"\" FROM t -- end\r;",
		"$$ ' $$ $a ${b:raw} [[c:csv]] $ /* $$ */ $ [ [d]]",
		"\ufeffa\u00a0/\n*b // c\n'open",
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		ts, err := lex(source)
		if err != nil {
			return
		}
		var written strings.Builder
		end := 0
		for _, token := range ts {
			if token.source == "" || token.offset < end || !strings.HasPrefix(source[token.offset:], token.source) {
				t.Fatalf("%+v is not the next piece of the source", token)
			}
			end = token.offset + len(token.source)
			written.WriteString(token.space + token.source)
		}
		again, err := lex(written.String())
		same := func(a, b token) bool { return a.kind == b.kind && a.source == b.source && a.content() == b.content() }
		if err != nil || !slices.EqualFunc(ts, again, same) {
			t.Fatalf("written as %q, it reads as %+v, %v; want %+v", written.String(), again, err, ts)
		}
	})
}
