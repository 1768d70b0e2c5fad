// Package column reads numbers and times as loggers and spreadsheets spell them.
//
// One cell often cannot say what it means: 1,234 and 01/02/2025 each have two
// readings. So a spelling is settled once, from the whole column, and every cell
// is held to it. Where the column cannot tell either, the error names the
// parameter that does.
package column

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Mark is a set of decimal marks.
type Mark uint8

// The decimal marks. Whichever is not the decimal mark may group thousands.
const (
	Point Mark = 1 << iota
	Comma
	Either = Point | Comma
)

// String returns the mark as the parameter decimal spells it.
func (m Mark) String() string {
	if m == Comma {
		return "comma"
	}
	return "point"
}

func (m Mark) sign() string {
	if m == Comma {
		return ","
	}
	return "."
}

// NumberFormat is how one column spells its numbers.
type NumberFormat struct {
	Decimal Mark
	Unit    string // what may follow a number, as in 21.5 °C
}

// Parse reads a cell. One that says that there is no value gives NaN.
func (f NumberFormat) Parse(cell string) (float64, error) {
	n := scanNumber(cell)
	switch {
	case n.kind == missing:
		return math.NaN(), nil
	case n.kind == boolean:
		return truth[strings.ToLower(n.digits)], nil
	case n.kind == notFinite:
		return 0, fmt.Errorf("%.40q is not a finite number; leave the cell empty if there is no value", cell)
	case n.kind == text:
		return 0, fmt.Errorf("%.40q is not a number", cell)
	case n.marks&f.Decimal == 0:
		return 0, fmt.Errorf("%.40q does not fit the column's decimal mark, a %s; the parameter decimal sets it", cell, f.Decimal)
	case n.unit != f.Unit && (n.unit != "" || n.digits != "0"): // 0.45 among percentages may be 45
		return 0, fmt.Errorf("%.40q is not in %s, as other cells of the column are", cell, f.Unit)
	}
	value, err := n.value(f.Decimal)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%.40q is too large for a 64-bit number", cell)
	}
	return value, err
}

// Numbers gathers what a column's cells show of their spelling.
type Numbers struct {
	Count    int    // cells that are numbers
	Booleans int    // cells that are such as true, off or yes
	Texts    int    // cells that are neither, and not empty
	Shown    Mark   // the mark of the first cell that fits only one
	Doubt    string // the first cell whose value depends on the mark
	Unit     string // the first unit that follows a number
}

// Observe takes note of one cell.
func (c *Numbers) Observe(cell string) {
	switch n := scanNumber(cell); n.kind {
	case missing:
	case text:
		c.Texts++
	case boolean:
		c.Booleans++
	case notFinite:
		c.Count++
	case number:
		c.Count++
		if c.Unit == "" {
			c.Unit = n.unit
		}
		if c.Shown == 0 && n.marks != Either {
			c.Shown = n.marks
		}
		if c.Doubt == "" && n.marks == Either && strings.ContainsAny(n.digits, ".,") {
			c.Doubt = cell
		}
	}
}

type numberKind uint8

const (
	text numberKind = iota
	missing
	boolean
	notFinite
	number
)

// spelledNumber is a cell taken apart, before its decimal mark is known.
type spelledNumber struct {
	kind     numberKind
	negative bool
	marks    Mark   // the decimal marks under which it is well formed
	digits   string // with marks and exponent
	unit     string
}

func scanNumber(cell string) spelledNumber {
	// Most cells are digits with one point, which can group thousands only if three digits follow.
	if whole := countDigits(cell); 0 < whole && whole < len(cell) && cell[whole] == '.' {
		if decimals := countDigits(cell[whole+1:]); decimals != 3 && whole+1+decimals == len(cell) {
			return spelledNumber{kind: number, marks: Point, digits: cell}
		}
	}
	cell = strings.TrimSpace(cell)
	var n spelledNumber
	rest := cell
	switch {
	case cell == "":
		return spelledNumber{kind: missing}
	case isDigit(cell[0]) && cell[len(cell)-1] != '-':
	case cell[0] == '+':
		rest = cell[1:]
	default:
		rest, n.negative = cutMinus(cell)
	}
	end := digitsEnd(rest)
	if end == 0 {
		return spelledNumber{kind: wordKind(cell), digits: cell}
	}
	if rest[end:] == "." { // as Fortran and NumPy print whole numbers
		end++
	}
	n.digits = rest[:end+exponentLength(rest[end:])]
	n.unit = strings.TrimSpace(rest[len(n.digits):])
	if n.marks = marksOf(rest[:end], len(n.digits) > end); n.marks != 0 && (n.unit == "" || followsNumber(rest[len(n.digits):])) {
		n.kind = number
	}
	return n
}

// cutMinus takes off a minus sign, also as typographers and accountants write it.
func cutMinus(cell string) (rest string, negative bool) {
	for _, sign := range [][2]string{{"-", ""}, {"−", ""}, {"–", ""}, {"(", ")"}, {"", "-"}} {
		if len(cell) > 1 && strings.HasPrefix(cell, sign[0]) && strings.HasSuffix(cell, sign[1]) {
			return cell[len(sign[0]) : len(cell)-len(sign[1])], true
		}
	}
	return cell, false
}

// digitsEnd returns where the leading run of digits and marks has its last digit.
func digitsEnd(s string) int {
	end := 0
	for i, r := range s {
		switch {
		case '0' <= r && r <= '9':
			end = i + 1
		case i > end || r != '.' && r != ',' && !isGroupMark(r):
			return end
		}
	}
	return end
}

func isGroupMark(r rune) bool {
	return r == ' ' || r == '\'' || r == '’' || r == '\u00a0' || r == '\u202f' || r == '\u2009'
}

func exponentLength(s string) int {
	if len(s) < 2 || s[0] != 'e' && s[0] != 'E' {
		return 0
	}
	start := 1
	if s[1] == '+' || s[1] == '-' {
		start++
	}
	if n := countDigits(s[start:]); n > 0 {
		return start + n
	}
	return 0
}

// marksOf returns the decimal marks under which digits are well formed.
func marksOf(digits string, exponent bool) Mark {
	if countDigits(digits) == len(digits) {
		return Either
	}
	var marks Mark
	for _, mark := range [...]Mark{Point, Comma} {
		whole, fraction, _ := strings.Cut(digits, mark.sign())
		if countDigits(fraction) == len(fraction) && (countDigits(whole) == len(whole) || !exponent && grouped(whole)) {
			marks |= mark
		}
	}
	return marks
}

// grouped reports whether whole is in thousands, 1,234,567, or in lakhs, 12,34,567.
func grouped(whole string) bool {
	lead := countDigits(whole)
	if lead == 0 || lead > 3 || whole[0] == '0' {
		return false
	}
	_, width := utf8.DecodeRuneInString(whole[lead:])
	mark, size := whole[lead:lead+width], 0
	for rest := whole[lead:]; rest != ""; rest = rest[size:] {
		var found bool
		rest, found = strings.CutPrefix(rest, mark)
		if size = countDigits(rest); !found || size != 3 && (size != 2 || mark != ",") {
			return false
		}
	}
	return size == 3
}

func (n spelledNumber) value(decimal Mark) (float64, error) {
	if decimal == Point && n.marks == Point && !n.negative {
		if value, err := strconv.ParseFloat(n.digits, 64); err == nil {
			return value, nil
		}
	}
	plain := make([]byte, 0, 32)
	if n.negative {
		plain = append(plain, '-')
	}
	mark := decimal.sign()[0]
	for _, c := range []byte(n.digits) {
		switch {
		case isDigit(c) || c == 'e' || c == 'E' || c == '-':
			plain = append(plain, c)
		case c == mark:
			plain = append(plain, '.')
		}
	}
	return strconv.ParseFloat(string(plain), 64)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// countDigits returns how many digits s starts with.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}
