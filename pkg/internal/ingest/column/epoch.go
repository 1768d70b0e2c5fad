package column

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Precisions are the values of TimeFormat.Precision: the units of epoch numbers,
// and days for the serial numbers that spreadsheets keep dates as.
var Precisions = []string{"s", "ms", "us", "ns", serialDays}

const serialDays = "days"

// epochUnits holds the power of ten that turns each unit into milliseconds.
var epochUnits = []struct {
	name  string
	shift int
}{{"s", 3}, {"ms", 0}, {"us", -3}, {"ns", -6}}

// The units are a thousand times apart, so at most one puts a number in this span.
var (
	earliestGuess = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	latestGuess   = time.Date(2262, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
)

// epoch is a decimal number, kept as digits because a float64 cannot hold
// nanoseconds and would round 1700000000.123 down.
type epoch struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scanEpoch(text string) (e epoch, ok bool) {
	text, e.negative = strings.CutPrefix(text, "-")
	n := countDigits(text)
	e.whole, text = text[:n], text[n:]
	if text != "" && (text[0] == '.' || text[0] == ',') {
		n = countDigits(text[1:])
		e.fraction, text = text[1:1+n], text[1+n:]
	}
	if n = exponentLength(text); 0 < n && n <= len("e+00") {
		e.exponent, _ = strconv.Atoi(text[1:n])
		text = text[n:]
	}
	return e, e.whole != "" && text == ""
}

// scaled returns the number times ten to the shift, without its fraction, or a
// number past every time if that is too large.
func (e epoch) scaled(shift int) int64 {
	var n int64
	for i := 0; i < len(e.whole)+e.exponent+shift && n < math.MaxInt64/100; i++ {
		n *= 10
		if i < len(e.whole) {
			n += int64(e.whole[i] - '0')
		} else if j := i - len(e.whole); j < len(e.fraction) {
			n += int64(e.fraction[j] - '0')
		}
	}
	if e.negative {
		return -n
	}
	return n
}

// millis reads the number in a unit. With none given, it finds the unit that
// gives a likely time, and returns no unit if there is none.
func (e epoch) millis(precision string) (ms int64, unit string) {
	for _, u := range epochUnits {
		if precision != "" && precision != u.name {
			continue
		}
		if ms = e.scaled(u.shift); precision != "" || earliestGuess <= ms && ms < latestGuess {
			return ms, u.name
		}
	}
	return 0, ""
}

// rounded reports whether a spreadsheet has cut the number short, as in 1.73837E+12.
func (e epoch) rounded() bool {
	return e.exponent > len(e.fraction) && len(e.whole)+len(e.fraction) < len("17383662")
}

// serial reads days since the spreadsheets' epoch as a wall time. They are
// saved with few decimals, so the time is rounded to the second.
func (e epoch) serial() int64 {
	const daysTo1970 = 25569
	days := float64(e.scaled(10)) / 1e10
	return int64(math.Round((days-daysTo1970)*86400)) * 1000
}

func (e epoch) unknownUnit(text string) error {
	if days := e.scaled(0); 20_000 < days && days < 80_000 {
		return fmt.Errorf("%.40q may be a spreadsheet's serial date; if so, add precision=days", text)
	}
	return fmt.Errorf("%.40q is not between 1980 and 2262 in any epoch unit; add precision=s, ms, us or ns", text)
}
