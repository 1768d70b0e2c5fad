package ingest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"zerorow/pkg/internal/ingest/column"
)

// states are the texts that a datapoint takes for 0, 1, 2 and so on. Most have none.
type states []string

// value reads a text: as a state if it is one, and else with parse.
func (s states) value(text string, parse func(string) (float64, error)) (float64, error) {
	if len(s) == 0 {
		return parse(text)
	}
	code := s.code(text)
	if truth, isWord := column.Word(text); code < 0 && isWord && !math.IsNaN(truth) {
		code = s.codeOfTruth(truth)
	} else if code < 0 {
		if value, err := parse(text); err == nil {
			return value, nil
		}
	}
	if code < 0 {
		return 0, fmt.Errorf("%.40q is not one of the datapoint's states, %.200s", text, strings.Join(s, ", "))
	}
	return float64(code), nil
}

// code returns the place of a text among the states, in any case, or -1.
func (s states) code(text string) int {
	text = textIn(text, stateNeedsGuard)
	if exact := slices.Index(s, text); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(s, func(state string) bool { return strings.EqualFold(state, text) })
}

// codeOfTruth returns the state that true or false stands for, or -1. Among off, heat and cool, "on" must not turn into heat.
func (s states) codeOfTruth(truth float64) int {
	for code, state := range s {
		switch meaning, isWord := column.Word(state); {
		case !isWord || math.IsNaN(meaning):
		case meaning == truth:
			return code
		case len(s) == 2:
			return 1 - code
		}
	}
	if len(s) == 2 {
		return int(truth)
	}
	return -1
}

// text returns the state that a value stands for, or nothing.
func (s states) text(value float64) string {
	if code := int(value); float64(code) == value && 0 <= code && code < len(s) {
		return s[code]
	}
	return ""
}
