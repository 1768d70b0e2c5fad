package table

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// A clock reads the time of a row from one or more columns, and turns a time
// range into bounds on them.
type clock struct {
	parts  []part // the most significant first
	scheme calendar.Scheme
	wall   bool // some part follows the wall clock of the scheme's zone
}

// newClock completes a time that lacks its date, such as a time of day, with the bucket's columns.
func newClock(parts, bucketParts []part, scheme calendar.Scheme) (clock, error) {
	if !slices.ContainsFunc(parts, part.anchors) {
		for _, b := range bucketParts {
			if !slices.ContainsFunc(parts, func(p part) bool { return p.column == b.column }) {
				parts = append(parts, b)
			}
		}
		sortParts(parts)
	}
	c := clock{parts: parts, scheme: scheme}
	c.wall = slices.ContainsFunc(parts, func(p part) bool { return p.role != instant && p.role != addition })
	return c, c.check()
}

// anchors reports whether the part says which year it is.
func (p part) anchors() bool { return p.role <= date || p.Pattern.Has(bucket.Year) }

func (c clock) spells(f bucket.Field) int {
	return len(keep(c.parts, func(p part) bool { return p.Pattern.Has(f) }))
}

func (c clock) check() error {
	all := names(c.columns())
	switch anchors := keep(c.parts, part.anchors); {
	case len(anchors) == 0:
		return fault.Invalid.Errorf("time: %s cannot tell the date: add the column that holds it", all)
	case len(anchors) > 1:
		return fault.Invalid.Errorf("time: %s and %s each hold a date: keep one", anchors[0].Name, anchors[1].Name)
	case c.parts[0].role == period && len(c.parts) == 1:
		return fault.Invalid.Errorf("time: column %s: index counts buckets: for a time use s, ms, us or ns", all)
	case c.spells(bucket.Week)+c.spells(bucket.WeekYear)+c.spells(bucket.Quarter) > 0:
		return fault.Invalid.Errorf("time: %s: a week or a quarter can name a bucket, but not a time", all)
	}
	for f := bucket.Year; f <= bucket.Fraction; f++ {
		if c.spells(f) > 1 {
			return fault.Invalid.Errorf("time: %s spell one part of the time twice: MM is the month and mm the minute", all)
		}
	}
	year, month, monthDay := c.spells(bucket.Year) > 0, c.spells(bucket.Month) > 0, c.spells(bucket.Day) > 0
	withinDay := c.spells(bucket.Hour) > 0 || slices.ContainsFunc(c.parts, func(p part) bool { return p.role == timeOfDay })
	if month && !year || year && (monthDay && !month || withinDay && !monthDay && c.spells(bucket.YearDay) == 0 ||
		c.spells(bucket.Minute) > 0 && !withinDay) {
		return fault.Invalid.Errorf("time: %s leave out a part of the date: name each of year, month, day and hour down to the finest", all)
	}
	return nil
}

func (c clock) columns() []*column { return columnsOf(c.parts) }

// read returns the time of a row whose first columns are the clock's. A row with
// a null among them, such as one that holds only static columns, has errOutOfRange.
func (c clock) read(row interface{ Value(int) cassandra.Raw }) (int64, error) {
	var at, wall, added int64 // nanoseconds: an instant, the wall clock, and what is added last
	var spelled bucket.Parts
	for i := range c.parts {
		p, value := &c.parts[i], row.Value(i)
		if p.typ.IsNull(value) {
			return 0, errOutOfRange
		}
		var n int64
		var err error
		switch p.role {
		case instant:
			if at, err = p.instantOf(value); c.wall {
				wall += at + c.offset(at)
			}
		case period:
			n, _ = p.integer(value)
			wall += series.Time(c.scheme.Wall(n))
		case date:
			n, err = p.instantOf(value)
			wall += n
		case fields:
			err = p.scan(value, &spelled)
		case timeOfDay:
			n, _ = p.typ.Int(value)
			wall += n
		case addition:
			n, err = p.count(value)
			added += n
		}
		if err != nil {
			return 0, err
		}
	}
	if c.wall {
		at = c.instantAt(wall + series.Time(spelled.Wall()))
	}
	return at + added, nil
}

func (c clock) offset(t int64) int64 {
	_, east := time.Unix(0, t).In(c.scheme.Zone()).Zone()
	return int64(east) * int64(time.Second)
}

// instantAt returns the first instant at which the wall clock shows this time.
func (c clock) instantAt(wall int64) int64 {
	before, after := c.offset(wall-int64(day)), c.offset(wall+int64(day))
	if before != after && c.offset(wall-before) != before && c.offset(wall-after) == after {
		return wall - after
	}
	return wall - before
}

// reach is how far the other parts may carry a row past its instant.
func (c clock) reach() time.Duration {
	switch {
	case len(c.parts) == 1:
		return 0
	case c.spells(bucket.YearDay) > 0:
		return 367 * day
	case c.spells(bucket.Day) > 0:
		return 32 * day
	case !c.wall && c.parts[1].Unit < time.Millisecond:
		return time.Second
	}
	return day + time.Hour
}

// An end is one side of a time range.
type end int

const (
	lower end = -1
	upper end = 1
)

// bound returns values of the sliced parts such that no row from t on (lower),
// or up to t (upper), lies beyond them. The parts before them are among given.
// A bound only saves reading, since every row's time is checked, so there may be none.
func (c clock) bound(sliced []part, given []term, t int64, side end) []term {
	if len(sliced) == 0 || t <= series.MinTime || t >= series.MaxTime-1 {
		return nil
	}
	first := sliced[0]
	above := c.parts[:slices.IndexFunc(c.parts, func(p part) bool { return p.column == first.column })]
	valueOf := func(p part) key {
		if i := slices.IndexFunc(given, func(g term) bool { return g.column == p.column }); i >= 0 {
			return given[i].value
		}
		return key{}
	}
	switch {
	case first.role == instant && side == lower:
		return first.term(first.spellInstant(series.Shift(t, -c.reach()), side))
	case first.role == instant:
		return first.term(first.spellInstant(t, side))
	case first.role == addition:
		if len(c.parts) != 2 || c.wall || valueOf(above[0]).Raw == nil {
			return nil
		}
		base, err := above[0].instantOf(valueOf(above[0]).Raw)
		if err != nil {
			return nil
		}
		return first.term(fmt.Sprint(int64(time.Unix(0, t).Sub(time.Unix(0, base))/first.Unit) + int64(side)))
	}

	// Near a clock change, take the offset that widens the range.
	const near = int64(3 * time.Hour)
	offset := max(int64(side)*c.offset(t-near), int64(side)*c.offset(t+near)) * int64(side)
	wall := time.Unix(0, t+offset).UTC()
	for _, p := range above {
		if spelled := p.term(p.spellWall(wall)); spelled == nil || !spelled[0].value.equal(valueOf(p)) {
			return nil
		}
	}
	var terms []term
	for _, p := range sliced {
		spelled := p.term(p.spellWall(wall))
		if spelled == nil {
			break
		}
		terms = append(terms, spelled...)
	}
	return terms
}

// term returns the part with this value, or nothing if the column cannot hold it.
func (p part) term(text string) []term {
	value, err := p.parse(text)
	if err != nil || text == "" {
		return nil
	}
	return []term{{p.column, value}}
}

// spellInstant rounds outwards wherever the column can hold a fraction of its unit.
func (p part) spellInstant(t int64, side end) string {
	switch {
	case p.isUUID() && side == lower:
		return gocql.MinTimeUUID(time.Unix(0, t-100)).String()
	case p.isUUID():
		return gocql.MaxTimeUUID(time.Unix(0, t+100)).String()
	case p.Form == bucket.Native:
		return fmt.Sprint(series.Floor(t, time.Millisecond) / int64(time.Millisecond))
	case p.typ.IsInteger():
		return fmt.Sprint(series.Floor(t, p.Unit) / int64(p.Unit))
	}
	return fmt.Sprintf("%.0f", math.Round(float64(t)/float64(p.Unit))+float64(side))
}

func (p part) spellWall(wall time.Time) string {
	switch p.role {
	case date:
		return wall.Format(time.DateOnly)
	case timeOfDay:
		return wall.Format("15:04:05.999999999")
	case fields:
		return p.Pattern.Format(wall)
	default:
		return ""
	}
}
