package column

import (
	"math"
	"strings"
)

var truth = map[string]float64{"true": 1, "on": 1, "yes": 1, "false": 0, "off": 0, "no": 0}

// Word reads the words for true and false as 1 and 0, and empty text or a word for no value as NaN.
func Word(cell string) (value float64, ok bool) {
	cell = strings.TrimSpace(cell)
	switch kind := wordKind(cell); {
	case kind == boolean:
		return truth[strings.ToLower(cell)], true
	case kind == missing || cell == "":
		return math.NaN(), true
	}
	return 0, false
}

func wordKind(cell string) numberKind {
	for kind, words := range wordsByKind {
		for _, word := range words {
			if len(word) == len(cell) && strings.EqualFold(word, cell) {
				return numberKind(kind)
			}
		}
	}
	return text
}

var wordsByKind = [...][]string{
	missing:   {"-", "--", "---", "–", "—", "na", "n/a", "#n/a", "null", "none", `\N`, "unknown", "unavailable", "nan", "-nan"},
	boolean:   {"true", "false", "on", "off", "yes", "no"},
	notFinite: {"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞"},
}
