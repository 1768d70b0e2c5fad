package cassandra

import (
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gocql/gocql"
	"github.com/google/uuid"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// IsNull reports whether value is null. So is the empty value that Cassandra
// allows in a column of any type, unless the type is text or blob.
func (t *Type) IsNull(value []byte) bool {
	if t.scalar != nil && t.scalar.size > 0 {
		return len(value) != t.scalar.size
	}
	return value == nil || len(value) == 0 && (t.scalar == nil || !t.scalar.isText && !t.scalar.isBlob)
}

// Number returns the nearest float64, or NaN for null and for a type that is no
// number. It allocates only for a varint or decimal of more than 18 digits.
func (t *Type) Number(value []byte) float64 {
	if !t.IsNumber() || t.IsNull(value) {
		return series.Null()
	}
	return t.scalar.number(value)
}

// Int returns a whole number, a timestamp's milliseconds, a date's days since
// 1970 or a time of day's nanoseconds. It is false for null, for other types
// and for a varint past 64 bits.
func (t *Type) Int(value []byte) (int64, bool) {
	if t.scalar == nil || t.scalar.integer == nil || t.IsNull(value) {
		return 0, false
	}
	return t.scalar.integer(value)
}

// Time returns nanoseconds since 1970. It is false for null, for a type that is
// no time, and for a time outside series.Always, which would wrap round.
func (t *Type) Time(value []byte) (int64, bool) {
	if !t.IsTime() || t.IsNull(value) {
		return 0, false
	}
	return t.scalar.time(value)
}

// Text spells a value exactly, in a form that Parse takes back: a scalar as CQL
// would without quotes, anything else as JSON. Null is empty.
func (t *Type) Text(value []byte) string {
	switch {
	case t.IsNull(value):
		return ""
	case t.scalar == nil:
		return string(t.appendJSON(nil, value))
	}
	return t.scalar.text(value)
}

// Parse returns the value that a user's text stands for.
func (t *Type) Parse(text string) (Raw, error) {
	if t.scalar == nil {
		return t.parseComposite(text)
	}
	if !t.IsText() {
		text = strings.TrimSpace(text)
	}
	value, ok := t.scalar.parse(text)
	if !ok {
		return nil, fault.Invalid.Errorf("%.80q does not fit the type %s, which takes values such as %s", text, t, t.scalar.example)
	}
	return value, nil
}

// Raw is a value as it is on the wire; nil is null. As a destination it points
// into the page that was read, so clone what is kept. It binds as it is.
type Raw []byte

// UnmarshalCQL implements gocql.Unmarshaler.
func (r *Raw) UnmarshalCQL(_ gocql.TypeInfo, value []byte) error {
	*r = value
	return nil
}

// MarshalCQL implements gocql.Marshaler.
func (r Raw) MarshalCQL(gocql.TypeInfo) ([]byte, error) { return r, nil }

func plainText(value []byte) string { return string(value) }

func parseText(text string) ([]byte, bool) { return []byte(text), utf8.ValidString(text) }

func parseASCII(text string) ([]byte, bool) {
	return []byte(text), !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func blobText(value []byte) string { return "0x" + hex.EncodeToString(value) }

func parseBlob(text string) ([]byte, bool) {
	digits, prefixed := strings.CutPrefix(strings.ToLower(text), "0x")
	value, err := hex.DecodeString(digits)
	return value, prefixed && err == nil
}

func booleanText(value []byte) string { return strconv.FormatBool(value[0] != 0) }

func booleanNumber(value []byte) float64 { return float64(min(value[0], 1)) }

func parseBoolean(text string) ([]byte, bool) {
	truth, err := strconv.ParseBool(text)
	if truth {
		return []byte{1}, true
	}
	return []byte{0}, err == nil
}

func uuidText(value []byte) string { return uuid.UUID(value).String() }

func parseUUID(text string) ([]byte, bool) {
	id, err := uuid.Parse(text)
	return id[:], err == nil
}

func parseTimeUUID(text string) ([]byte, bool) {
	id, err := uuid.Parse(text)
	return id[:], err == nil && id.Version() == 1
}

func inetText(value []byte) string {
	address, _ := netip.AddrFromSlice(value)
	return address.String()
}

func parseInet(text string) ([]byte, bool) {
	address, err := netip.ParseAddr(text)
	return address.AsSlice(), err == nil
}
