package bucket

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Field is one part of a date or a time of day.
type Field int

// The fields, from the coarsest to the finest. Weeks are those of ISO 8601.
const (
	literal Field = iota
	Year
	WeekYear
	Quarter
	Month
	Week
	YearDay
	Day
	Hour
	Minute
	Second
	Fraction
	fieldCount
)

// The letters are Java's, as most of Cassandra's writers are.
var letters = map[byte]struct {
	field  Field
	widths []int
}{
	'y': {Year, []int{2, 4}}, 'Y': {WeekYear, []int{2, 4}}, 'Q': {Quarter, []int{1}}, 'M': {Month, []int{1, 2, 3}},
	'w': {Week, []int{1, 2}}, 'D': {YearDay, []int{1, 2, 3}}, 'd': {Day, []int{1, 2}}, 'H': {Hour, []int{1, 2}},
	'm': {Minute, []int{1, 2}}, 's': {Second, []int{1, 2}}, 'S': {Fraction, []int{1, 2, 3, 4, 5, 6, 7, 8, 9}},
}

const monthNames = "JanFebMarAprMayJunJulAugSepOctNovDec"

type token struct {
	field Field
	width int
	text  string // of a literal
}

func (t token) named() bool { return t.field == Month && t.width == 3 }

// A Pattern spells parts of the wall clock, such as yyyy-MM-dd.
type Pattern []token

// ParsePattern reads a pattern of Java's letters.
func ParsePattern(text string) (Pattern, error) {
	var p Pattern
	for text != "" {
		c, length := text[0], 1
		switch letter, known := letters[c]; {
		case known:
			length = len(text) - len(strings.TrimLeft(text, text[:1]))
			if !slices.Contains(letter.widths, length) {
				return nil, fmt.Errorf("%s has no meaning", text[:length])
			}
			p = append(p, token{field: letter.field, width: length})
		case c == '\'':
			quoted, _, closed := strings.Cut(text[1:], "'")
			if !closed {
				return nil, errors.New("a quote is not closed")
			}
			p, length = append(p, token{text: quoted}), len(quoted)+2
		case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' && !strings.ContainsAny(text[:1], "TWZ"):
			return nil, fmt.Errorf("%c has no meaning", c)
		default:
			p = append(p, token{text: text[:1]})
		}
		text = text[length:]
	}
	p.acceptJavaScript()
	return p, p.check()
}

// acceptJavaScript reads YYYY-MM-DD as it is meant: beside a month, the year of
// the week and the day of the year make no sense.
func (p Pattern) acceptJavaScript() {
	if !p.Has(Month) {
		return
	}
	for i, t := range p {
		switch t.field {
		case WeekYear:
			p[i].field = Year
		case YearDay:
			p[i].field = Day
		default:
		}
	}
}

func (p Pattern) check() error {
	for i, t := range p {
		if t.field != literal && p[:i].Has(t.field) {
			return errors.New("it names one part twice; MM is the month and mm the minute")
		}
	}
	if p.Finest() == literal {
		return errors.New("it names no part of a date")
	}
	if p.Has(Minute) && !p.Has(Hour) && (p.Has(Year) || p.Has(WeekYear) || p.Has(Day)) {
		return errors.New("mm is the minute; the month is MM")
	}
	return nil
}

// Has reports whether the pattern spells f.
func (p Pattern) Has(f Field) bool {
	return slices.ContainsFunc(p, func(t token) bool { return t.field == f })
}

// Finest returns the smallest part that the pattern spells.
func (p Pattern) Finest() Field {
	finest := literal
	for _, t := range p {
		finest = max(finest, t.field)
	}
	return finest
}

// Numeric reports whether the pattern spells digits alone, which a number column can hold.
func (p Pattern) Numeric() bool {
	return !slices.ContainsFunc(p, func(t token) bool { return t.named() || strings.Trim(t.text, "0123456789") != "" })
}

// Width returns the least length of the pattern's text.
func (p Pattern) Width() int {
	width := 0
	for _, t := range p {
		width += t.width + len(t.text)
	}
	return width
}

// Sortable reports whether later times are spelled as greater values, in a text
// column or in a number column, where a lone field needs no padding.
func (p Pattern) Sortable(text bool) bool {
	previous := literal
	for _, t := range p {
		if t.field == literal {
			continue
		}
		padded := t.width > 1 || t.field == Fraction
		if t.field < previous || t.named() || t.field == Year && t.width == 2 || !padded && (text || len(p) > 1) {
			return false
		}
		previous = t.field
	}
	return true
}

// Format spells a wall-clock time.
func (p Pattern) Format(wall time.Time) string {
	weekYear, week := wall.ISOWeek()
	values := [fieldCount]int{
		Year: wall.Year(), WeekYear: weekYear, Quarter: (int(wall.Month()) + 2) / 3, Month: int(wall.Month()), Week: week,
		YearDay: wall.YearDay(), Day: wall.Day(), Hour: wall.Hour(), Minute: wall.Minute(), Second: wall.Second(),
	}
	var text []byte
	for _, t := range p {
		value := values[t.field]
		switch {
		case t.field == literal:
			text = append(text, t.text...)
			continue
		case t.named():
			text = append(text, monthNames[3*value-3:3*value]...)
			continue
		case t.field == Fraction:
			value = wall.Nanosecond() / fractionUnit(t.width)
		case t.field <= WeekYear && t.width == 2:
			value %= 100
		}
		text = fmt.Appendf(text, "%0*d", t.width, value)
	}
	return string(text)
}

// fractionUnit is the nanoseconds in the last of so many decimal places.
func fractionUnit(places int) int {
	unit := int(time.Second)
	for range places {
		unit /= 10
	}
	return unit
}

// Parts collects a wall-clock time from one or more columns.
type Parts [fieldCount]int

var greatest = Parts{
	Year: 9999, WeekYear: 9999, Quarter: 4, Month: 12, Week: 53, YearDay: 366, Day: 31,
	Hour: 24, Minute: 59, Second: 60, Fraction: 999_999_999,
}

// Scan reads text into parts, and reports whether it fits the pattern.
func (p Pattern) Scan(text string, parts *Parts) bool {
	for _, t := range p {
		length := t.width + len(t.text)
		if t.field != literal && t.field != Fraction && !t.named() {
			for length < t.longest() && length < len(text) && '0' <= text[length] && text[length] <= '9' {
				length++
			}
		}
		if length > len(text) || !t.scan(text[:length], parts) {
			return false
		}
		text = text[length:]
	}
	return text == ""
}

// longest is the most digits that the token spells.
func (t token) longest() int {
	switch {
	case t.field == YearDay:
		return 3
	case t.field > Quarter:
		return 2
	}
	return t.width
}

func (t token) scan(text string, parts *Parts) bool {
	if t.field == literal {
		return text == t.text
	}
	if t.named() {
		at := strings.Index(monthNames, text)
		parts[Month] = at/3 + 1
		return at%3 == 0
	}
	number, err := strconv.ParseUint(text, 10, 31)
	value := int(number)
	switch {
	case t.field == Fraction:
		value *= fractionUnit(t.width)
	case t.field <= WeekYear && t.width == 2:
		value = 1970 + (value+30)%100
	}
	parts[t.field] = value
	return err == nil && value <= greatest[t.field] && (value > 0 || t.field >= Hour)
}

// Wall returns the wall-clock time, written as if in UTC. Absent parts are those
// of 1970-01-01T00:00, and weeks and quarters count for nothing.
func (p *Parts) Wall() time.Time {
	year := p[Year]
	if year == 0 {
		year = 1970
	}
	month, day := max(p[Month], 1), max(p[Day], 1)
	if p[YearDay] > 0 {
		month, day = 1, p[YearDay]
	}
	return time.Date(year, time.Month(month), day, p[Hour], p[Minute], p[Second], p[Fraction], time.UTC)
}
