package meta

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
	"zerorow/pkg/internal/table/slice"
)

// A Clock reads the time of a row from one or more columns, and turns a time
// range into bounds on them.
type Clock struct {
	Parts []Part // the most significant first
	Wall  bool   // some part follows the wall clock of the scheme's zone

	scheme     calendar.Scheme
	fromBucket bool          // the first of several parts names a bucket
	reach      time.Duration // how far the other parts are taken to carry a row past the first
}

// NewClock completes a time that lacks its date, such as a time of day, with the bucket's columns.
func NewClock(parts, bucketParts []Part, scheme calendar.Scheme) (Clock, error) {
	if !slices.ContainsFunc(parts, Part.Anchors) {
		for _, b := range bucketParts {
			if !slices.ContainsFunc(parts, func(p Part) bool { return p.Column == b.Column }) {
				parts = append(parts, b)
			}
		}
		SortParts(parts)
	}
	c := Clock{Parts: parts, scheme: scheme}
	c.Wall = slices.ContainsFunc(parts, func(p Part) bool { return p.Role != Instant && p.Role != Addition })
	if err := c.check(); err != nil {
		return Clock{}, err
	}
	c.fromBucket, c.reach = len(parts) > 1 && slices.Contains(ColumnsOf(bucketParts), parts[0].Column), c.findReach()
	return c, nil
}

// Anchors reports whether the part says which year it is.
func (p Part) Anchors() bool { return p.Role <= Date || p.Pattern.Has(bucket.Year) }

func (c Clock) spells(f bucket.Field) int {
	return len(slice.Filter(c.Parts, func(p Part) bool { return p.Pattern.Has(f) }))
}

func (c Clock) check() error {
	all := Names(c.Columns())
	switch anchors := slice.Filter(c.Parts, Part.Anchors); {
	case len(anchors) == 0:
		return fault.Invalid.Errorf("time: %s cannot tell the date: add the column that holds it", all)
	case len(anchors) > 1:
		return fault.Invalid.Errorf("time: %s and %s each hold a date: keep one", anchors[0].Name, anchors[1].Name)
	case c.Parts[0].Role == Period && len(c.Parts) == 1:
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
	withinDay := c.spells(bucket.Hour) > 0 || slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Role == TimeOfDay })
	if month && !year || year && (monthDay && !month || withinDay && !monthDay && c.spells(bucket.YearDay) == 0 ||
		c.spells(bucket.Minute) > 0 && !withinDay) {
		return fault.Invalid.Errorf("time: %s leave out a part of the date: name each of year, month, day and hour down to the finest", all)
	}
	return nil
}

// Columns returns those of the parts.
func (c Clock) Columns() []*Column { return ColumnsOf(c.Parts) }

// Read returns the time of a row whose first columns are the clock's. A row with
// a null among them, such as one that holds only static columns, has ErrOutOfRange.
func (c Clock) Read(row interface{ Value(int) cassandra.Raw }) (int64, error) {
	var at, wall, added int64 // nanoseconds: an instant, the wall clock, and what is added last
	var spelled bucket.Parts
	for i := range c.Parts {
		p, value := &c.Parts[i], row.Value(i)
		if p.Codec.IsNull(value) {
			return 0, ErrOutOfRange
		}
		var n int64
		var err error
		switch p.Role {
		case Instant:
			if at, err = p.instantOf(value); c.Wall {
				wall += at + c.offset(at)
			}
		case Period:
			n, _ = p.Integer(value)
			wall += series.Time(c.scheme.Wall(n))
		case Date:
			n, err = p.instantOf(value)
			wall += n
		case Fields:
			err = p.scan(value, &spelled)
		case TimeOfDay:
			n, _ = p.Codec.Int(value)
			wall += n
		case Addition:
			n, err = p.count(value)
			added += n
		}
		if err != nil {
			return 0, err
		}
	}
	if c.Wall {
		at = c.instantAt(wall + series.Time(spelled.Wall()))
	}
	return at + added, nil
}

func (c Clock) offset(t int64) int64 { return Offset(c.scheme.Zone(), t) }

// Offset returns how far a zone's clock is ahead of UTC at time t.
func Offset(zone *time.Location, t int64) int64 {
	_, east := time.Unix(0, t).In(zone).Zone()
	return int64(east) * int64(time.Second)
}

// instantAt returns the first instant at which the wall clock shows this time.
func (c Clock) instantAt(wall int64) int64 {
	before, after := c.offset(wall-int64(day)), c.offset(wall+int64(day))
	if before != after && c.offset(wall-before) != before && c.offset(wall-after) == after {
		return wall - after
	}
	return wall - before
}

// maxSteps is how far an added count of minutes or more is taken to go. It is more than a week's minutes.
const maxSteps = 20_000

func (c Clock) findReach() time.Duration {
	switch {
	case len(c.Parts) == 1:
		return 0
	case c.Parts[0].Role == Date:
		return day + time.Hour
	case c.spells(bucket.YearDay) > 0:
		return 367 * day
	case c.spells(bucket.Day) > 0:
		return 32 * day
	case !c.Wall && c.Parts[1].Unit < time.Millisecond:
		return time.Second
	case c.Parts[1].Unit > time.Second:
		return min(c.Parts[1].Unit, day) * maxSteps
	}
	return day + time.Hour
}

// MayOverrun reports whether the second part is a count whose end no bucket size tells. Bound then has to assume one.
func (c Clock) MayOverrun() bool {
	return len(c.Parts) > 1 && c.Parts[0].Role <= Date && c.Parts[1].Role == Addition && !c.fromBucket
}

// Overruns reports whether a value of that part is more than Bound assumes.
func (c Clock) Overruns(count cassandra.Raw) bool {
	added, _ := c.Parts[1].count(count)
	return added > int64(c.reach)
}

// An End is one side of a time range.
type End int

// The ends.
const (
	Lower End = -1
	Upper End = 1
)

// Bound returns values of the sliced parts such that no row from t on (Lower),
// or up to t (Upper), lies beyond them. The parts before them are among given.
// A bound only saves reading, since every row's time is checked, so there may be none.
func (c Clock) Bound(sliced []Part, given []Term, t int64, side End) []Term {
	if len(sliced) == 0 || t <= series.MinTime || t >= series.MaxTime-1 {
		return nil
	}
	first := sliced[0]
	above := c.Parts[:slices.IndexFunc(c.Parts, func(p Part) bool { return p.Column == first.Column })]
	valueOf := func(p Part) Key {
		if i := slices.IndexFunc(given, func(g Term) bool { return g.Column == p.Column }); i >= 0 {
			return given[i].Value
		}
		return Key{}
	}
	if side == Lower && c.fromBucket && len(above) == 0 { // as in a scan
		t = c.scheme.At(series.Shift(t, -day)).From
	}
	switch {
	case first.Role == Instant && side == Lower:
		return first.term(first.spellInstant(series.Shift(t, -c.reach), side))
	case first.Role == Instant:
		return first.term(first.spellInstant(t, side))
	case first.Role == Addition:
		if len(c.Parts) != 2 || c.Wall || valueOf(above[0]).Raw == nil {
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
	// The day before may hold a day's first hour, as its hour 24 or its 96th quarter.
	if side == Lower && wall.Hour() == 0 && (c.spells(bucket.Hour) > 0 || c.Parts[len(c.Parts)-1].Role == Addition) {
		wall = wall.Add(-time.Hour)
	}
	for _, p := range above {
		if spelled := p.term(p.spellWall(wall)); spelled == nil || !spelled[0].Value.Equal(valueOf(p)) {
			return nil
		}
	}
	var terms []Term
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
func (p Part) term(text string) []Term {
	value, err := p.Parse(text)
	if err != nil || text == "" {
		return nil
	}
	return []Term{{p.Column, value}}
}

// spellInstant rounds outwards wherever the column can hold a fraction of its unit.
func (p Part) spellInstant(t int64, side End) string {
	switch {
	case p.IsUUID() && side == Lower:
		return gocql.MinTimeUUID(time.Unix(0, t-100)).String()
	case p.IsUUID():
		return gocql.MaxTimeUUID(time.Unix(0, t+100)).String()
	case p.Form == bucket.Native:
		return fmt.Sprint(series.Floor(t, time.Millisecond) / int64(time.Millisecond))
	case p.Codec.IsInteger():
		return fmt.Sprint(series.Floor(t, p.Unit) / int64(p.Unit))
	}
	return fmt.Sprintf("%.0f", math.Round(float64(t)/float64(p.Unit))+float64(side))
}

func (p Part) spellWall(wall time.Time) string {
	switch p.Role {
	case Date:
		return wall.Format(time.DateOnly)
	case TimeOfDay:
		return wall.Format("15:04:05.999999999")
	case Fields:
		return p.Pattern.Format(wall)
	default:
		return ""
	}
}
