package sheet

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTextWithoutQuotesIsSplitAsEncodingCSVSplitsIt(t *testing.T) {
	spell := func(rows iter.Seq2[Row, error]) string {
		var text strings.Builder
		for row, err := range rows {
			fmt.Fprintf(&text, "%d %q %v\n", row.Line, row.Cells, err)
		}
		return text.String()
	}
	parts := []string{"a", "1.5", "ü", " ", "#", ",", ";", "\t", "|", "\n", "\r", "\r\n"}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := Sheet{Delimiter: rune(Delimiters[random.IntN(len(Delimiters))])}
		for range random.IntN(20) {
			s.text = append(s.text, parts[random.IntN(len(parts))]...)
		}
		if got, want := spell(s.plainRows()), spell(s.quotedRows()); got != want {
			t.Fatalf("seed %d: %q gave\n%swant\n%s", seed, s.text, got, want)
		}
	}
}
