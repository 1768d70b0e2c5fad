package column

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"zerorow/pkg/internal/bucket"
)

// Pattern is a spelling of times that the sender states, in the letters of mapped tables.
type Pattern struct {
	letters bucket.Pattern
	text    string
	// widths holds how many digits each run of them has when none is left out.
	widths []int
}

// ParsePattern reads a pattern such as yyyyMMdd:HHmm.
func ParsePattern(text string) (*Pattern, error) {
	letters, err := bucket.ParsePattern(text)
	switch {
	case err != nil:
		return nil, err
	case letters.Has(bucket.WeekYear) || letters.Has(bucket.Week) || letters.Has(bucket.Quarter):
		return nil, errors.New("weeks and quarters give no time; the year is yyyy")
	case !letters.Has(bucket.Year):
		return nil, errors.New("it has no year, yyyy or yy")
	case letters.Has(bucket.Day) && !letters.Has(bucket.Month):
		return nil, errors.New("it has a day and no month; the month is MM, and the day of the year DDD")
	}
	p := &Pattern{letters: letters, text: text}
	widest := letters.Format(time.Date(2022, time.December, 22, 22, 22, 22, 0, time.UTC))
	for _, run := range strings.FieldsFunc(widest, func(r rune) bool { return r < '0' || r > '9' }) {
		p.widths = append(p.widths, len(run))
	}
	if letters.Has(bucket.Fraction) { // a zero before its digits would change it
		p.widths = p.widths[:len(p.widths)-1]
	}
	return p, nil
}

// padded puts back the zeros that a column of numbers loses, as when 0100 is saved as 100.
func (p *Pattern) padded(text string) string {
	var whole []byte
	for _, width := range p.widths {
		start := strings.IndexAny(text, "0123456789")
		if start < 0 {
			break
		}
		digits := countDigits(text[start:])
		whole = append(whole, text[:start]...)
		whole = append(whole, strings.Repeat("0", max(0, width-digits))...)
		whole, text = append(whole, text[start:start+digits]...), text[start+digits:]
	}
	return string(whole) + text
}

// Fits reports whether text is a time in this spelling.
func (p *Pattern) Fits(text string) bool {
	_, _, err := p.read(text)
	return err == nil
}

// read is as timeReader.read.
func (p *Pattern) read(text string) (ms int64, local bool, err error) {
	var parts bucket.Parts
	if !p.letters.Scan(p.padded(text), &parts) {
		return 0, false, fmt.Errorf("%.40q does not fit timeFormat=%.60s", text, p.text)
	}
	date := parts
	date[bucket.Hour], date[bucket.Minute], date[bucket.Second], date[bucket.Fraction] = 0, 0, 0, 0
	midnight, wall := date.Wall(), parts.Wall()
	// Wall turns 31 February into a day of March.
	if midnight.Year() != parts[bucket.Year] || midnight.Day() < parts[bucket.Day] || wall.Sub(midnight) > 24*time.Hour {
		return 0, false, fmt.Errorf("%.40q is not a time of the calendar", text)
	}
	return wall.UnixMilli(), !strings.HasSuffix(strings.TrimRight(p.text, "'"), "Z"), nil
}
