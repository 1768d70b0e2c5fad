package column

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"zerorow/pkg/internal/calendar"
)

// Precisions are the values of TimeFormat.Precision: the units of epoch numbers,
// and days for the serial numbers that spreadsheets keep dates as.
var Precisions = []string{"s", "ms", "us", "ns", serialDays}

const serialDays = "days"

// shifts holds the power of ten that turns each unit into milliseconds.
var shifts = map[string]int{"s": 3, "ms": 0, "us": -3, "ns": -6}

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
	for i := range len(e.whole) + e.exponent + shift {
		digit := int64(0)
		if i < len(e.whole) {
			digit = int64(e.whole[i] - '0')
		} else if j := i - len(e.whole); j < len(e.fraction) {
			digit = int64(e.fraction[j] - '0')
		}
		if n >= math.MaxInt64/10 {
			n = math.MaxInt64
			break
		}
		n = 10*n + digit
	}
	if e.negative {
		return -n
	}
	return n
}

// millis reads the number in a unit. With none given, it finds the unit that
// gives a likely time, and returns no unit if there is none.
func (e epoch) millis(precision string) (ms int64, unit string) {
	if precision == "" {
		if guess, ok := calendar.GuessEpochUnit(e.scaled(0)); ok {
			precision = guess.Name
		}
	}
	shift, known := shifts[precision]
	if !known {
		return 0, ""
	}
	return e.scaled(shift), precision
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
	return fmt.Errorf("%.40q is not between 1980 and 2262 in any epoch unit; add precision=s, ms, us or ns, or give its spelling with timeFormat", text)
}
