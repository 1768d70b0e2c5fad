package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
)

// Latest returns the newest reading of each series: from where the Spec says
// that the writer keeps it, whatever its time, and otherwise from r.
func (s *Source) Latest(ctx context.Context, r series.Range) ([]series.Latest, error) {
	zeroRow := s.spec.ZeroRow()
	if zeroRow == "" && (s.spec.Latest == nil || s.spec.Latest.Name == "") {
		return s.nearest(ctx, r, newestFirst, s.Alert)
	}
	m, err := s.latestMapping(ctx, zeroRow)
	if err != nil {
		return nil, fmt.Errorf("latest: %w", err)
	}
	// These rows are overwritten, so they never settle, and have no Cache.
	newest := &Source{reader: reader{Filters: s.Filters, mapping: m, client: s.client, sizer: s.sizer, texts: s.texts}}
	return newest.nearest(ctx, series.Always, newestFirst, s.Alert)
}

// latestMapping maps the latest table, or the zero row, as a table without buckets.
func (s *Source) latestMapping(ctx context.Context, zeroRow string) (*mapping, error) {
	t, spec := s.Table, s.spec
	if name := spec.Latest.Name; name != "" {
		var err error
		if t, err = meta.Describe(ctx, s.client, s.scope, t.Keyspace, name); err != nil {
			return nil, err
		}
	} else if len(spec.Bucket) == 0 {
		return nil, fault.Invalid.Errorf("a zero row is a bucket of its own: name the bucket column in bucket")
	}
	absent := func(name string) bool { return t.Find(name) == nil }
	spec.Bucket, spec.Where, spec.Shards, spec.Names = nil, map[string]loose.Strings{}, maps.Clone(spec.Shards), nil
	spec.Ignore = slices.DeleteFunc(slices.Clone(spec.Ignore), absent)
	maps.DeleteFunc(spec.Shards, func(name string, _ loose.Int) bool { return absent(name) })
	for name, values := range s.spec.Where {
		// A constant of the key, such as a format's version, may well be left out there.
		if !absent(name) || len(values) != 1 || values[0] == everyValue {
			spec.Where[name] = values
		}
	}
	for name := range s.spec.Bucket {
		if !absent(name) {
			spec.Ignore = append(spec.Ignore, name)
			if zeroRow != "" {
				spec.Where[name] = loose.Strings{zeroRow}
			}
		}
	}
	m, err := newMapping(t, spec)
	if err != nil {
		return nil, err
	}
	// A series has the same labels here as in its history.
	m.names, m.constants = s.names, series.Labels{}
	for _, c := range slices.Concat(s.fixed, s.filters) {
		if absent(c.Name) && s.isLabel(c.Column) {
			m.constants[c.Name] = c.values[0].String()
		}
	}
	return m, m.parseSeries()
}
