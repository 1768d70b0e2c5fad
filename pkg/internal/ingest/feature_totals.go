package ingest

import (
	"regexp"

	"github.com/peterstace/simplefeatures/geom"
)

var averageWord = regexp.MustCompile(`(?i)^(average|avg|mean|mittelwert):?$`)

// positionSum adds up the coordinates of a table's rows, to know a row that holds their total.
type positionSum struct {
	sum  geom.XY
	rows int
}

func (s *positionSum) add(position geom.XY) { s.sum, s.rows = s.sum.Add(position), s.rows+1 }

// summedUpBy reports whether a row holds the total or the average. Its label alone would not do: a filling station may be called Total.
func (s *positionSum) summedUpBy(label string, position geom.XY) bool {
	const rounding = 0.01
	if s.rows < 2 || !summaryWord.MatchString(label) {
		return false
	}
	want := s.sum
	if averageWord.MatchString(label) {
		want = want.Scale(1 / float64(s.rows))
	}
	return want.Sub(position).Length() < rounding
}
