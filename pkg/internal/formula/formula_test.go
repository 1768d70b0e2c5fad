package formula

import (
	"strings"
	"testing"

	"zerorow/pkg/internal/fault"
)

var inputs = Values{"a": 7.0, "b": 2.0, "m": []float64{1000, 500, 3000}, "größe": 1.5}

func evaluate(text string) (float64, error) {
	f, err := Compile(text, inputs)
	if err != nil {
		return 0, err
	}
	return f.Evaluate(inputs)
}

func TestEvaluate(t *testing.T) {
	for text, want := range map[string]float64{
		"a / b":                           3.5,
		"1 / 2":                           0.5,
		"a % b":                           1,
		"7.5 % 2":                         1.5,
		"b ^ 3 + b ** 2":                  12,
		"sum(m) / 1000":                   4.5,
		"mean(m) + median(m)":             2500,
		"max(m) - min(m) + len(m)":        2503,
		"max(a, b, 9)":                    9,
		"sqrt(len(m) + 1)":                2,
		"abs(b - a) + round(größe)":       7,
		"a > b":                           1,
		"a > b && not (b == 2)":           0,
		"a > 5 ? a : 0":                   7,
		"let d = a - b; d * d":            25,
		"4000000000 * 4000000000 * b":     3.2e19,
		"log10(1000 * größe / 1.5) > 2.9": 1,
	} {
		if got, err := evaluate(text); err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, phrase := range map[string]string{
		"a +":                           "formula",
		"a + c":                         "unknown name c",
		"m":                             "reduce a list",
		"sum(1..999999999)":             "a range",
		"sum(m, # * 2)":                 "a loop",
		"map(m, # * 2)":                 "",
		`"text"`:                        "cannot hold",
		"[a, b]":                        "cannot hold",
		"now()":                         "now",
		"sqrt(m)":                       "",
		strings.Repeat("a+", 400) + "a": "nodes",
		strings.Repeat(" ", 3000) + "a": "longer than",
	} {
		if _, err := evaluate(text); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.30s: got %v, want a refusal with %q", text, err, phrase)
		}
	}
}
