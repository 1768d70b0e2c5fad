package bucket

import (
	"regexp"
	"slices"
	"strings"
)

// The orders in which writers spell fields, the more usual first. A text may stop short of the end of one.
var fieldOrders = []string{"yMdHmsS", "dMyHmsS", "MdyHmsS", "My", "Yw", "wY", "yD", "yQ", "Qy", "HmsS", "m", "w", "D", "Q"}

var textPieces = regexp.MustCompile(`\d+|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|\D`)

const maxGuessedLength = 64

// GuessPatterns returns the patterns that may have spelled text, the likelier first.
func GuessPatterns(text string) []Encoding {
	if len(text) > maxGuessedLength {
		return nil
	}
	var guesses []Encoding
	pieces := textPieces.FindAllString(text, -1)
	for _, yearWidth := range []int{4, 2} {
		for _, padded := range []bool{true, false} {
			for _, order := range fieldOrders {
				e, err := ParseEncoding(patternOf(pieces, order, yearWidth, padded))
				known := slices.ContainsFunc(guesses, func(guess Encoding) bool { return guess.text == e.text })
				if err == nil && e.Form == Patterned && !known && e.Pattern.Scan(text, &Parts{}) {
					guesses = append(guesses, e)
				}
			}
		}
	}
	return guesses
}

// patternOf deals the letters of order out over the digits and month names of a text.
// Digits that are left over, as in an offset of +00:00, stand for themselves.
func patternOf(pieces []string, order string, yearWidth int, padded bool) string {
	var pattern strings.Builder
	for _, piece := range pieces {
		switch first := piece[0]; {
		case len(piece) == 3 && strings.Contains(monthNames, piece) && strings.HasPrefix(order, "M"):
			pattern.WriteString("MMM")
			order = order[1:]
		case '0' <= first && first <= '9':
			for alone := true; piece != "" && order != "" && !strings.HasSuffix(pattern.String(), "+"); alone = false {
				width := min(digitsOf(order[0], yearWidth), len(piece))
				written := width
				if !padded && alone && width == len(piece) && !strings.ContainsAny(order[:1], "yYS") {
					written = 1
				}
				pattern.WriteString(strings.Repeat(order[:1], written))
				piece, order = piece[width:], order[1:]
			}
			if strings.Trim(piece, "0") != "" {
				return ""
			}
			pattern.WriteString(piece)
		case 'a' <= first|0x20 && first|0x20 <= 'z':
			pattern.WriteString("'" + piece + "'")
		default:
			pattern.WriteString(piece)
		}
	}
	return strings.ReplaceAll(pattern.String(), "''", "")
}

func digitsOf(letter byte, yearWidth int) int {
	if letter == 'y' || letter == 'Y' {
		return yearWidth
	}
	if letter == 'M' {
		return 2
	}
	return slices.Max(letters[letter].widths)
}

// UsualSizes are the sizes of buckets that writers choose, the likelier first.
var UsualSizes = strings.Fields("1mo 1d 1y 1h 7d 10m 1m 5m 15m 30m 20m 2h 3h 4h 6h 8h 12h 2d 3d 5d 10d 14d 28d 30d 2mo 3mo 4mo 6mo")
