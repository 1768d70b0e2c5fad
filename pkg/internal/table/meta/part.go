package meta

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
	"zerorow/pkg/internal/table/slice"
)

const day = 24 * time.Hour

// A Part is a column that spells a time or a bucket, or some of one.
type Part struct {
	*Column
	bucket.Encoding
	Role Role
}

// Role is what a part adds to a time.
type Role int

// The roles, the most significant first.
const (
	Instant   Role = iota // a timestamp, a timeuuid or an epoch number
	Period                // an index of buckets
	Date                  // a CQL date
	Fields                // a pattern
	TimeOfDay             // a CQL time
	Addition              // +us and the like
)

// ParseParts reads the time or bucket of a mapping, most significant column first.
func ParseParts(t *Table, specKey string, encodings map[string]string) ([]Part, error) {
	var parts []Part
	for _, name := range slices.Sorted(maps.Keys(encodings)) {
		c, err := t.Need(specKey, name)
		if err != nil {
			return nil, err
		}
		p, err := NewPart(c, encodings[name])
		if err != nil {
			return nil, fmt.Errorf("%s: column %s: %w", specKey, name, err)
		}
		parts = append(parts, p)
	}
	SortParts(parts)
	return parts, nil
}

// ColumnsOf returns the parts' columns.
func ColumnsOf(parts []Part) []*Column {
	return slice.Map(parts, func(p Part) *Column { return p.Column })
}

// SortParts puts the most significant first.
func SortParts(parts []Part) {
	slices.SortStableFunc(parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Pattern.Finest(), b.Pattern.Finest()), cmp.Compare(b.Unit, a.Unit))
	})
}

// NewPart checks that an encoding fits a column.
func NewPart(c *Column, encoding string) (Part, error) {
	e, err := bucket.ParseEncoding(encoding)
	if err != nil {
		return Part{}, err
	}
	p, fits := Part{Column: c, Encoding: e}, c.Codec.IsText() || c.Codec.IsInteger()
	switch e.Form {
	case bucket.Native:
		p.Role, fits = nativeRoles[c.Codec.String()]
	case bucket.Epoch:
		fits = fits || c.Codec.IsNumber() && c.Type != "boolean"
	case bucket.Index:
		p.Role = Period
	case bucket.Patterned:
		p.Role, fits = Fields, c.Codec.IsText() || c.Codec.IsInteger() && e.Pattern.Numeric()
	case bucket.Added:
		p.Role, fits = Addition, c.Codec.IsInteger()
	}
	if !fits {
		return Part{}, fault.Invalid.Errorf("%s does not fit the type %s: %s", e, c.Type, encodingsFor(c))
	}
	return p, nil
}

var nativeRoles = map[string]Role{"timestamp": Instant, "timeuuid": Instant, "uuid": Instant, "date": Date, "time": TimeOfDay}

func encodingsFor(c *Column) string {
	switch _, native := nativeRoles[c.Codec.String()]; {
	case native:
		return "use native"
	case c.Codec.IsText():
		return "use a pattern such as yyyy-MM-dd, or s, ms, us or ns"
	case c.Codec.IsInteger():
		return "use s, ms, us, ns, index or a pattern of digits alone such as yyyyMM"
	case c.Codec.IsNumber():
		return "use s, ms, us or ns"
	}
	return "choose another column"
}

var timeUUID = cassandra.ParseType("timeuuid")

// instantOf reads a value of an instant part.
func (p Part) instantOf(value cassandra.Raw) (int64, error) {
	if p.Form == bucket.Epoch {
		return p.count(value)
	}
	typ := p.Codec
	if p.IsUUID() {
		if typ = timeUUID; !typ.IsNull(value) && value[6]>>4 != 1 {
			return 0, p.misfit(value)
		}
	}
	if t, ok := typ.Time(value); ok {
		return t, nil
	}
	return 0, ErrOutOfRange
}

// ErrOutOfRange marks a time that no frame can carry, and so no query asks for.
var ErrOutOfRange = fault.Invalid.Errorf("a time lies outside the years 1678 to 2261")

// count reads a number of the part's units as nanoseconds.
func (p Part) count(value cassandra.Raw) (int64, error) {
	unit := int64(p.Unit)
	if n, ok := p.Integer(value); ok {
		if n < series.MinTime/unit || n >= series.MaxTime/unit {
			return 0, ErrOutOfRange
		}
		return n * unit, nil
	}
	units := Number(p.Codec, value)
	if math.IsNaN(units) {
		return 0, p.misfit(value)
	}
	if math.Abs(units) >= float64(-series.MinTime/unit) {
		return 0, ErrOutOfRange
	}
	// A double holds today's seconds to a quarter of a microsecond; finer digits are noise.
	whole, fraction := math.Modf(units)
	return int64(whole)*unit + int64(time.Duration(fraction*float64(unit)).Round(time.Microsecond)), nil
}

// Integer reads a whole number, from text too.
func (p Part) Integer(value cassandra.Raw) (int64, bool) {
	if p.Codec.IsText() {
		raw, err := bigint.Parse(string(value))
		n, _ := bigint.Int(raw)
		return n, err == nil
	}
	return p.Codec.Int(value)
}

var bigint = cassandra.ParseType("bigint")

// scan reads a value of a fields part. A number column has lost its leading zeros.
func (p Part) scan(value cassandra.Raw, into *bucket.Parts) error {
	text := p.Codec.Text(value)
	if missing := p.Pattern.Width() - len(text); missing > 0 && !p.Codec.IsText() {
		text = strings.Repeat("0", missing) + text
	}
	if !p.Pattern.Scan(text, into) {
		return p.misfit(value)
	}
	return nil
}

func (p Part) misfit(value cassandra.Raw) error {
	return fault.Invalid.Errorf("time: column %s holds %.80q, which is not a time in the encoding %s: correct the encoding", p.Name, p.Codec.Text(value), p.Encoding)
}

// Sortable reports whether Cassandra orders the column's values by time.
func (p Part) Sortable() bool {
	if p.Role == Fields {
		return p.Pattern.Sortable(p.Codec.IsText())
	}
	return !p.Codec.IsText()
}

// KeyOf returns the value that the column holds for one of bucket.Encoding's keys.
func (p Part) KeyOf(spelled any) (Key, error) {
	start, native := spelled.(time.Time)
	switch {
	case !native:
		return p.Parse(fmt.Sprint(spelled))
	case p.Role == Date:
		return p.Parse(start.Format(time.DateOnly))
	}
	return p.Parse(fmt.Sprint(start.UnixMilli()))
}

// StartOf returns the time that one value spells by itself, taking a wall clock for UTC.
func (p Part) StartOf(value cassandra.Raw) (int64, bool) {
	if p.Role != Fields {
		t, err := p.instantOf(value)
		return t, err == nil
	}
	var spelled bucket.Parts
	err := p.scan(value, &spelled)
	return series.Time(spelled.Wall()), err == nil
}

// Finest returns the smallest field of the calendar that a part can tell.
func (p Part) Finest() bucket.Field {
	switch p.Role {
	case Fields:
		return p.Pattern.Finest()
	case Date:
		return bucket.Day
	default:
		return bucket.Fraction
	}
}
