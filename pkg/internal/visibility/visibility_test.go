package visibility

import (
	"strings"
	"testing"

	"zerorow/pkg/internal/fault"
)

func TestAllows(t *testing.T) {
	held := NewClearance("ops", "eu", "site:a/b-1.x_y", "north america", `say "hi" \o/`, "é")
	for expression, want := range map[string]bool{
		``:                       true,
		`ops`:                    true,
		`OPS`:                    false,
		`"ops"`:                  true,
		`ops&eu`:                 true,
		`ops&eu&us`:              false,
		`us|asia|eu`:             true,
		`us|asia`:                false,
		`ops&(us|eu)`:            true,
		`(ops&us)|(eu&asia)`:     false,
		`((ops))`:                true,
		`site:a/b-1.x_y`:         true,
		`"north america"&"é"`:    true,
		`"say \"hi\" \\o/"`:      true,
		`"ops|eu"`:               false,
		nested(MaxDepth, "ops"):  true,
		nested(MaxDepth, "asia"): false,
	} {
		if err := Check(expression); err != nil {
			t.Errorf("Check(%s) = %v", expression, err)
		}
		if got := held.Allows(expression); got != want {
			t.Errorf("Allows(%s) = %v, want %v", expression, got, want)
		}
		if got := Clearance(nil).Allows(expression); got != (expression == "") {
			t.Errorf("without a clearance, Allows(%s) = %v", expression, got)
		}
	}
}

func TestMalformedIsRefusedAndHidden(t *testing.T) {
	held := NewClearance("a", "b", "c", "")
	for expression, want := range map[string]string{
		`a&b|c`:                               "position 4: & and | need parentheses",
		`a|`:                                  "position 3: expected a label or (, but it ends",
		`a&&b`:                                "position 3: expected a label or (, not '&'",
		`!a`:                                  "position 1: expected a label",
		`a | b`:                               "position 2: spaces",
		` `:                                   "position 1: spaces",
		`(a`:                                  "position 3: expected )",
		`a)`:                                  "position 2: expected & or |",
		`()`:                                  "position 2: expected a label",
		`""`:                                  "a label between the quotes",
		`"é`:                                  "position 3: expected a closing quote",
		`"a\b"`:                               "after a backslash",
		`"a\`:                                 "after a backslash",
		"a\x00":                               "expected & or |",
		"\"\xff\"":                            "not UTF-8",
		nested(MaxDepth+1, "a"):               "more than 32",
		strings.Repeat("a|", MaxLength) + "a": "the limit is 4096",
	} {
		err := Check(expression)
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%.40q) = %v, want %q", expression, err, want)
		}
		if held.Allows(expression) {
			t.Errorf("%.40q is malformed, yet allowed", expression)
		}
	}
}

func nested(depth int, word string) string {
	return strings.Repeat("(", depth) + word + strings.Repeat(")", depth)
}

func FuzzAllows(f *testing.F) {
	for _, seed := range []string{"a", "a&(b|c)", `"a\\"|b`, "a|b&c", "((a"} {
		f.Add(seed)
	}
	less, more := NewClearance("a"), NewClearance("a", "b")
	f.Fuzz(func(t *testing.T, expression string) {
		err := Check(expression)
		switch {
		case err != nil && more.Allows(expression):
			t.Error("a malformed expression is allowed")
		case expression != "" && NewClearance().Allows(expression):
			t.Error("an expression is allowed to a caller who holds nothing")
		case less.Allows(expression) && !more.Allows(expression):
			t.Error("holding more shows less")
		}
	})
}
