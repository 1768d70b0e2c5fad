package series_test

import (
	"fmt"
	"testing"

	"zerorow/pkg/internal/series"
)

func TestCombine(t *testing.T) {
	null := series.Null()
	for _, example := range []struct {
		name    string
		partial bool
		want    string
	}{
		{"sum", false, "[9 NaN NaN 1]"},
		{"sum", true, "[9 4 NaN 1]"},
		{"mean", false, "[3 2 NaN 0.3333333333333333]"},
		{"min", false, "[1 -1 NaN -1e+17]"},
		{"max", false, "[6 5 NaN 1e+17]"},
	} {
		combiner := must(series.ParseCombination(example.name, example.partial)).Start(4)
		combiner.Add("", []float64{1, null, null, 1e17})
		combiner.Add("", []float64{2, 5, null, 1})
		combiner.Add("", []float64{6, -1, null, -1e17})
		if got := fmt.Sprint(combiner.Finish()); got != example.want {
			t.Errorf("%s, partial %v: got %s, want %s", example.name, example.partial, got, example.want)
		}
	}
}
