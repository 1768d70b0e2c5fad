package ingest

import (
	"regexp"

	"github.com/peterstace/simplefeatures/geom"
)

var averageWord = regexp.MustCompile(`(?i)^(average|avg|mean|mittelwert):?$`)

// tally follows the coordinates of a table's rows, to know a row that sums them up.
type tally struct {
	sum  geom.XY
	rows int
}

func (t *tally) add(position geom.XY) { t.sum, t.rows = t.sum.Add(position), t.rows+1 }

// summedUpBy reports whether a row holds the total or the average. Its label alone would not do: Total sells petrol.
func (t *tally) summedUpBy(label string, position geom.XY) bool {
	const rounding = 0.01
	if t.rows < 2 || !summaryWord.MatchString(label) {
		return false
	}
	want := t.sum
	if averageWord.MatchString(label) {
		want = want.Scale(1 / float64(t.rows))
	}
	return want.Sub(position).Length() < rounding
}
