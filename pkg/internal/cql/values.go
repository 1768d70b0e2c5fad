package cql

import (
	"fmt"
	"strconv"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
)

// The values of a statement learn their types only when Cassandra has prepared it.

// A variable is one value of a dashboard variable.
type variable struct{ name, text string }

// MarshalCQL implements gocql.Marshaler.
func (v variable) MarshalCQL(info gocql.TypeInfo) ([]byte, error) {
	value, err := cassandra.TypeOf(info).Parse(v.text)
	if err != nil {
		return nil, fmt.Errorf("variable $%s: %w", v.name, err)
	}
	return value, nil
}

// Literal is for the query inspector.
func (v variable) Literal() string { return cassandra.Literal(v.text) }

// An instant is one end of the time range.
type instant struct {
	at       int64
	unit     time.Duration // in which a number column counts
	greatest bool          // among the timeuuids of its millisecond
}

// MarshalCQL implements gocql.Marshaler.
func (i instant) MarshalCQL(info gocql.TypeInfo) ([]byte, error) {
	t, at := cassandra.TypeOf(info), series.Floor(i.at, time.Millisecond)
	switch info.Type() {
	case gocql.TypeTimestamp:
		return cassandra.Millis(at / int64(time.Millisecond)).MarshalCQL(info)
	case gocql.TypeDate:
		return t.Parse(time.Unix(0, at).UTC().Format(time.DateOnly))
	case gocql.TypeTimeUUID, gocql.TypeUUID:
		if i.greatest {
			at += int64(time.Millisecond) - 1
		}
		return cassandra.TimeUUID(at, i.greatest), nil
	}
	value, err := t.Parse(i.Literal())
	if err != nil || !t.IsNumber() {
		return nil, fault.Invalid.Errorf("the time %s does not fit a column of type %s: $__timeFilter, $__timeFrom and $__timeTo suit timestamp, "+
			"timeuuid, date and milliseconds; $__unixEpochFrom and $__unixEpochTo suit seconds", i.Literal(), t)
	}
	return value, nil
}

// Literal spells the instant as a count since 1970.
func (i instant) Literal() string {
	return strconv.FormatInt(series.Floor(i.at, i.unit)/int64(i.unit), 10)
}

// A bucketKey holds what bucket.Encoding.Key returns.
type bucketKey struct{ key any }

// MarshalCQL implements gocql.Marshaler.
func (b bucketKey) MarshalCQL(info gocql.TypeInfo) ([]byte, error) {
	t := cassandra.TypeOf(info)
	start, native := b.key.(time.Time)
	switch {
	case native && info.Type() == gocql.TypeTimestamp:
		return cassandra.Millis(start.UnixMilli()).MarshalCQL(info)
	case native && info.Type() == gocql.TypeDate:
		return t.Parse(start.Format(time.DateOnly))
	case native:
		return nil, fault.Invalid.Errorf("$__buckets: a column of type %s needs an encoding, as in $__buckets(1mo, yyyyMM) or $__buckets(1d, ms)", t)
	}
	value, err := t.Parse(fmt.Sprint(b.key))
	if err != nil {
		return nil, fmt.Errorf("$__buckets: %w: choose another encoding", err)
	}
	return value, nil
}

// Literal is for the query inspector.
func (b bucketKey) Literal() string {
	if start, native := b.key.(time.Time); native {
		return cassandra.Literal(start.Format(time.RFC3339))
	}
	return cassandra.Literal(b.key)
}
