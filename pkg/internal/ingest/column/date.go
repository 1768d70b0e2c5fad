package column

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

// dateShape is the part of a date's spelling that all cells of a column share.
type dateShape uint8

const (
	yearFirst  dateShape = iota // 2025-01-31
	monthNamed                  // 31 Jan 2025
	unordered                   // 31/01/2025, 1/31/25: it takes a date order
)

func (s *stamp) shape() dateShape {
	switch {
	case s.fields[0].digits == 4:
		return yearFirst
	case s.fields[0].digits == 0 || s.fields[1].digits == 0:
		return monthNamed
	}
	return unordered
}

// DateOrders are the values of TimeFormat.DateOrder.
var DateOrders = []string{"dmy", "mdy", "ymd"}

var orderPatterns = map[string]*regexp.Regexp{
	"dmy": regexp.MustCompile(`(?i)\b(dd?|tt|jj)[./-]mm?[./-](yy|jj|aa)`),
	"mdy": regexp.MustCompile(`(?i)\bmm?[./-]dd?[./-]yy`),
	"ymd": regexp.MustCompile(`(?i)yy[./-]mm?[./-]dd?\b`),
}

// OrderIn returns the date order that a header such as "Date (dd/mm/yyyy)" states, or nothing.
func OrderIn(header string) string {
	for _, order := range DateOrders {
		if orderPatterns[order].MatchString(header) {
			return order
		}
	}
	return ""
}

// wall returns what the stamp's clock showed, in milliseconds as if it were UTC.
// It reports false if there is no such day.
func (s *stamp) wall(order string) (int64, bool) {
	year, month, day := s.fields[2], s.fields[1], s.fields[0]
	switch shape := s.shape(); {
	case shape == yearFirst || order == "ymd" && year.digits == 2 && day.digits != 0:
		year, day = day, year
	case day.digits == 0 || shape == unordered && order == "mdy":
		month, day = day, month
	case shape == unordered && order == "ymd":
		return 0, false
	}
	switch {
	case year.digits < 2 || day.digits == 0 || month.value < 1 || month.value > 12:
		return 0, false
	case year.digits == 2 && year.value < 69:
		year.value += 2000
	case year.digits == 2:
		year.value += 1900
	}
	midnight := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	exists := day.value >= 1 && (day.value <= 28 || midnight.Day() == day.value)
	return midnight.UnixMilli() + s.clock.Milliseconds(), exists
}

// orderSurvey gathers what a column's dates show of their order.
type orderSurvey struct {
	first, previous     stamp
	dayFirst, dayMiddle bool // whether every date so far exists under dmy, and under mdy
	dayLast             bool // and under ymd
	// Which end changes between neighbouring rows while the other stays. In
	// readings that is the day, and not the year.
	firstSteps, lastSteps bool
}

// settleOrder returns the date order that the cells show, or nothing if they need none.
func settleOrder(cells iter.Seq[Cell], format *TimeFormat) (string, error) {
	survey := orderSurvey{dayFirst: true, dayMiddle: true, dayLast: true}
	doubt := Error{Row: -1}
	example := ""
	for cell := range cells {
		if example == "" {
			doubt.Row++
		}
		text := strings.TrimSpace(cell.Text)
		s, ok := scanStamp(text)
		if !ok || s.count == 0 || s.shape() != unordered {
			if example == "" && text != "" && !format.Mixed {
				return "", nil
			}
			continue
		}
		if example == "" {
			example, survey.first, survey.previous = text, s, s
		}
		if survey.observe(&s); !survey.dayLast && survey.dayFirst != survey.dayMiddle {
			break
		}
	}
	orders := survey.orders(format.Now)
	switch {
	case example == "":
		return "", nil
	case len(orders) == 1:
		return orders[0], nil
	case slices.Contains(orders, format.StatedOrder):
		return format.StatedOrder, nil
	}
	doubt.Err = fmt.Errorf("%.40q can be read as more than one date, and no other row tells which; add dateOrder=%s",
		example, strings.Join(orders, " or dateOrder="))
	return "", &doubt
}

func (o *orderSurvey) observe(s *stamp) {
	if o.previous.fields == s.fields && o.first != *s {
		return
	}
	_, dayFirst := s.wall("dmy")
	_, dayMiddle := s.wall("mdy")
	_, dayLast := s.wall("ymd")
	// A date that fits no order that is left settles nothing. Reading it will fail.
	if o.dayFirst && dayFirst || o.dayMiddle && dayMiddle || o.dayLast && dayLast {
		o.dayFirst, o.dayMiddle, o.dayLast = o.dayFirst && dayFirst, o.dayMiddle && dayMiddle, o.dayLast && dayLast
	}
	sameFirst, sameLast := s.fields[0] == o.previous.fields[0], s.fields[2] == o.previous.fields[2]
	o.firstSteps = o.firstSteps || sameLast && !sameFirst
	o.lastSteps = o.lastSteps || sameFirst && !sameLast
	o.previous = *s
}

// orders returns the orders that the dates leave open.
func (o *orderSurvey) orders(now int64) []string {
	if _, ok := o.first.wall("dmy"); !ok && o.dayFirst {
		return []string{"dmy"} // no date fits any order, and reading will say so
	}
	var orders []string
	if o.dayFirst {
		orders = append(orders, "dmy")
	}
	// Where dates have points and clocks have 24 hours, nobody puts the month first.
	if o.dayMiddle && (!o.dayFirst || o.first.separator != '.' || o.first.halfDay) {
		orders = append(orders, "mdy")
	}
	// 25-01-31 is rare, so it takes a sign to be considered.
	if o.dayLast && (len(orders) == 0 || !o.firstSteps && (o.lastSteps || o.first.separator == '-' || o.likelyYearFirst(now))) {
		orders = append(orders, "ymd")
	}
	return orders
}

// likelyYearFirst reports whether the year coming first would make a date as recent as files usually are.
func (o *orderSurvey) likelyYearFirst(now int64) bool {
	yearFirst, _ := o.first.wall("ymd")
	dayFirst, _ := o.first.wall("dmy")
	const decade = 3652 * dayMillis
	return yearFirst < now+dayMillis && (yearFirst > dayFirst || yearFirst > now-decade && o.first.separator != '.')
}
