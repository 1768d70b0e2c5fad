package cql

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// bounds say at which ends of the range a statement bounds the time.
type bounds struct{ from, to bool }

// boundsOf looks for the macros of the range's ends, within quotes too.
func boundsOf(ts tokens) (b bounds) {
	for _, t := range ts {
		if t.kind == verbatim {
			continue
		}
		for _, source := range anyReference.FindAllString(t.source, -1) {
			name, _ := parseReference(source)
			b.from, b.to = b.from || macros[name].bounds.from, b.to || macros[name].bounds.to
		}
	}
	return b
}

func (e *expansion) writeBuckets(args []tokens, p place) error {
	var texts [4]string // every, encoding, timezone, origin
	if len(args) == 0 || len(args) > len(texts) || !p.inList && !p.before(1).is("IN") {
		return fault.Invalid.Errorf("$__buckets gives a list, and takes a size, an encoding, a timezone and an origin, as in month IN ($__buckets(1mo, yyyy-MM, Europe/Vienna))")
	}
	if e.bucketLists++; e.bucketLists > maxBucketLists {
		return fault.Invalid.Errorf("a statement may use $__buckets %d times", maxBucketLists)
	}
	for i, arg := range args {
		var err error
		if texts[i], err = e.argumentText(arg); err != nil {
			return err
		}
	}
	keys, err := e.bucketKeys(texts[0], texts[1], texts[2], texts[3])
	if err != nil {
		return fmt.Errorf("$__buckets: %w", err)
	}
	return e.writeValues("$__buckets", keys, p)
}

func (e *expansion) bucketKeys(every, encodingName, timezone, origin string) ([]any, error) {
	scheme, err := calendar.ParseScheme(every, timezone, origin)
	if err != nil {
		return nil, err
	}
	encoding, err := bucket.ParseEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	r := e.Range
	if timezone == "" {
		r = e.inAnyZone(scheme, encoding)
	}
	buckets, err := bucket.Plan(scheme, r, maxValues, encoding)
	var keys []any
	seen := map[bucketKey]bool{} // a pattern such as MM comes round again
	for _, b := range buckets {
		if key := (bucketKey{b.Key[0]}); !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys, err
}

// inAnyZone returns the range whose buckets hold the rows, whichever zone the writer cut them in.
// It widens only the ends at which the statement itself keeps other rows out.
func (e *expansion) inAnyZone(scheme calendar.Scheme, encoding bucket.Encoding) series.Range {
	const west, east = 12 * time.Hour, 14 * time.Hour // the zones' offsets from UTC
	// A key that is an instant, and not a date or a time on the clock, has no neighbour in another zone.
	if encoding.Form == bucket.Epoch || encoding.Form != bucket.Patterned && scheme.WithinDay() {
		return e.Range
	}
	wider := e.Range
	if e.bounds.from {
		wider.From = series.Shift(wider.From, -west)
	}
	if e.bounds.to {
		wider.To = series.Shift(wider.To, east)
	}
	if scheme.Count(wider) > maxValues { // buckets of seconds
		return e.Range
	}
	return wider
}

// warnOfLimit tells of a LIMIT that keeps the oldest bucket's rows, where the table's order promises the newest.
func (s *Select) warnOfLimit(ctx context.Context, columns []cassandra.Column) {
	first := slices.IndexFunc(columns, func(c cassandra.Column) bool { return c.Kind == cassandra.Clustering })
	if !s.limited || first < 0 || !columns[first].Descending {
		return
	}
	for _, list := range inLists(s.statement) {
		if len(list.items) > 1 && isPartitionKey(columns, list.column) && (list.ofBuckets() || isTime(columns, list.column)) {
			report.From(ctx).Warn(fmt.Sprintf("Cassandra reads the buckets of %s oldest first, so LIMIT may leave out the newest rows. "+
				"For the newest rows of the range, use a rows query.", list.column))
		}
	}
}

func (l inList) ofBuckets() bool {
	return slices.ContainsFunc(l.items, func(item cassandra.Statement) bool {
		return slices.ContainsFunc(item.Args, func(arg any) bool { _, is := arg.(bucketKey); return is })
	})
}

func isPartitionKey(columns []cassandra.Column, name string) bool {
	return slices.ContainsFunc(columns, func(c cassandra.Column) bool { return c.Name == name && c.Kind == cassandra.PartitionKey })
}

func isTime(columns []cassandra.Column, name string) bool {
	return slices.ContainsFunc(columns, func(c cassandra.Column) bool { return c.Name == name && cassandra.ParseType(c.Type).IsTime() })
}
