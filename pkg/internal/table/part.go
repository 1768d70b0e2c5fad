package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

const day = 24 * time.Hour

// A part is a column that spells a time or a bucket, or some of one.
type part struct {
	*column
	bucket.Encoding
	role role
}

// role is what a part adds to a time.
type role int

const (
	instant   role = iota // a timestamp, a timeuuid or an epoch number
	period                // an index of buckets
	date                  // a CQL date
	fields                // a pattern
	timeOfDay             // a CQL time
	addition              // +us and the like
)

// parseParts reads the time or bucket of a Spec, most significant column first.
func parseParts(l *layout, specKey string, encodings map[string]string) ([]part, error) {
	var parts []part
	for _, name := range slices.Sorted(maps.Keys(encodings)) {
		c, err := l.need(specKey, name)
		if err != nil {
			return nil, err
		}
		p, err := newPart(c, encodings[name])
		if err != nil {
			return nil, fmt.Errorf("%s: column %s: %w", specKey, name, err)
		}
		parts = append(parts, p)
	}
	sortParts(parts)
	return parts, nil
}

func columnsOf(parts []part) []*column { return each(parts, func(p part) *column { return p.column }) }

func sortParts(parts []part) {
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.Pattern.Finest(), b.Pattern.Finest()), cmp.Compare(b.Unit, a.Unit))
	})
}

func newPart(c *column, encoding string) (part, error) {
	e, err := bucket.ParseEncoding(encoding)
	if err != nil {
		return part{}, err
	}
	p, fits := part{column: c, Encoding: e}, c.typ.IsText() || c.typ.IsInteger()
	switch e.Form {
	case bucket.Native:
		p.role, fits = nativeRoles[c.typ.String()]
	case bucket.Epoch:
		fits = fits || c.typ.IsNumber() && c.Type != "boolean"
	case bucket.Index:
		p.role = period
	case bucket.Patterned:
		p.role, fits = fields, c.typ.IsText() || c.typ.IsInteger() && e.Pattern.Numeric()
	case bucket.Added:
		p.role, fits = addition, c.typ.IsInteger()
	}
	if !fits {
		return part{}, fault.Invalid.Errorf("%s does not fit the type %s: %s", e, c.Type, encodingsFor(c))
	}
	return p, nil
}

var nativeRoles = map[string]role{"timestamp": instant, "timeuuid": instant, "uuid": instant, "date": date, "time": timeOfDay}

func encodingsFor(c *column) string {
	switch _, native := nativeRoles[c.typ.String()]; {
	case native:
		return "use native"
	case c.typ.IsText():
		return "use a pattern such as yyyy-MM-dd, or s, ms, us or ns"
	case c.typ.IsInteger():
		return "use s, ms, us, ns, index or a pattern of digits alone such as yyyyMM"
	case c.typ.IsNumber():
		return "use s, ms, us or ns"
	}
	return "choose another column"
}

var timeUUID = cassandra.ParseType("timeuuid")

// instantOf reads a value of an instant part.
func (p part) instantOf(value cassandra.Raw) (int64, error) {
	if p.Form == bucket.Epoch {
		return p.count(value)
	}
	typ := p.typ
	if p.isUUID() {
		if typ = timeUUID; value[6]>>4 != 1 {
			return 0, p.misfit(value)
		}
	}
	if t, ok := typ.Time(value); ok {
		return t, nil
	}
	return 0, errOutOfRange
}

// errOutOfRange marks a time that no frame can carry, and so no query asks for.
var errOutOfRange = fault.Invalid.Errorf("a time lies outside the years 1678 to 2261")

// count reads a number of the part's units as nanoseconds.
func (p part) count(value cassandra.Raw) (int64, error) {
	unit := int64(p.Unit)
	if n, ok := p.integer(value); ok {
		if n < series.MinTime/unit || n >= series.MaxTime/unit {
			return 0, errOutOfRange
		}
		return n * unit, nil
	}
	units := number(p.typ, value)
	if math.IsNaN(units) {
		return 0, p.misfit(value)
	}
	if math.Abs(units) >= float64(-series.MinTime/unit) {
		return 0, errOutOfRange
	}
	// A double holds today's seconds to a quarter of a microsecond; finer digits are noise.
	whole, fraction := math.Modf(units)
	return int64(whole)*unit + int64(time.Duration(fraction*float64(unit)).Round(time.Microsecond)), nil
}

func (p part) integer(value cassandra.Raw) (int64, bool) {
	if p.typ.IsText() {
		raw, err := bigint.Parse(string(value))
		n, _ := bigint.Int(raw)
		return n, err == nil
	}
	return p.typ.Int(value)
}

var bigint = cassandra.ParseType("bigint")

// scan reads a value of a fields part. A number column has lost its leading zeros.
func (p part) scan(value cassandra.Raw, into *bucket.Parts) error {
	text := p.typ.Text(value)
	if missing := p.Pattern.Width() - len(text); missing > 0 && !p.typ.IsText() {
		text = strings.Repeat("0", missing) + text
	}
	if !p.Pattern.Scan(text, into) {
		return p.misfit(value)
	}
	return nil
}

func (p part) misfit(value cassandra.Raw) error {
	return fault.Invalid.Errorf("time: column %s holds %.80q, which is not a time in the encoding %s: correct the encoding", p.Name, p.typ.Text(value), p.Encoding)
}

// sortable reports whether Cassandra orders the column's values by time.
func (p part) sortable() bool {
	if p.role == fields {
		return p.Pattern.Sortable(p.typ.IsText())
	}
	return !p.typ.IsText()
}

// keyOf returns the value that the column holds for one of bucket.Encoding's keys.
func (p part) keyOf(spelled any) (key, error) {
	start, native := spelled.(time.Time)
	switch {
	case !native:
		return p.parse(fmt.Sprint(spelled))
	case p.role == date:
		return p.parse(start.Format(time.DateOnly))
	}
	return p.parse(fmt.Sprint(start.UnixMilli()))
}
