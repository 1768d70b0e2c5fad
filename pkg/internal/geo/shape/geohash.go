package shape

import "github.com/peterstace/simplefeatures/geom"

// MaxPrecision is the most characters that a geohash has here.
const MaxPrecision = 12

// Geohash is a cell of the geohash grid.
type Geohash struct {
	column, row uint32
	precision   int
}

// grid returns how many columns and rows divide the world. Longitude gets the odd bit.
func grid(precision int) (columns, rows float64) {
	return float64(uint64(1) << ((5*precision + 1) / 2)), float64(uint64(1) << (5 * precision / 2))
}

// GeohashOf returns the cell of the given precision that holds p.
func GeohashOf(p geom.XY, precision int) Geohash {
	columns, rows := grid(precision)
	return Geohash{uint32(min((p.X+180)/360*columns, columns-1)), uint32(min((p.Y+90)/180*rows, rows-1)), precision}
}

// Precision returns the finest precision that divides a into at most the given number of cells.
func (a Area) Precision(cells int) int {
	for precision := 1; precision < MaxPrecision; precision++ {
		if columns, rows := grid(precision + 1); a.Size()/(360*180)*columns*rows > float64(cells) {
			return precision
		}
	}
	return MaxPrecision
}

// Centre returns the middle of the cell.
func (g Geohash) Centre() geom.XY {
	columns, rows := grid(g.precision)
	return geom.XY{X: (float64(g.column)+0.5)/columns*360 - 180, Y: (float64(g.row)+0.5)/rows*180 - 90}
}

// String spells the cell, taking its bits from the column and the row in turn.
func (g Geohash) String() string {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	bits := 5 * g.precision
	sources, left := [2]uint32{g.column, g.row}, [2]int{(bits + 1) / 2, bits / 2}
	text := make([]byte, g.precision)
	for bit := range bits {
		left[bit%2]--
		text[bit/5] = text[bit/5]<<1 | byte(sources[bit%2]>>left[bit%2]&1)
	}
	for i, digit := range text {
		text[i] = alphabet[digit]
	}
	return string(text)
}
