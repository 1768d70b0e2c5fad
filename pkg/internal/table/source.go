package table

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/tablespec"
)

// Source is a mapped table. It implements series.Source. Set its exported fields before the first read.
type Source struct {
	reader
	// Cache is where settled days are kept, if the Spec has settledAfter.
	Cache *Cache
	// Alert makes Latest fail where it would give up with a warning.
	Alert bool

	scope cassandra.Scope
	view  *cacheView // once it is known
}

// Open checks spec against the table as it is now.
func Open(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec) (*Source, error) {
	m, err := openMapping(ctx, client, scope, spec)
	if err != nil {
		return nil, err
	}
	s := &Source{reader: newReader(m, client), scope: scope}
	if spec.Text {
		s.texts = newDictionary()
	}
	return s, m.parseSeries()
}

// Texts returns the text of each code that has been read so far, or nil if the values are numbers.
func (s *Source) Texts() []string {
	if s.texts == nil {
		return nil
	}
	return s.texts.all()
}

// Read implements series.Source.
func (s *Source) Read(ctx context.Context, r series.Range, open func(series.Labels) (series.Reader, error)) error {
	r = r.Intersect(series.Always)
	groups, err := s.groups(ctx)
	if err != nil || len(groups) == 0 || r.Empty() {
		return err
	}
	if err := s.checkSize(r, shardCount(groups)); err != nil {
		return err
	}
	view, err := s.cacheView(ctx)
	if err != nil {
		return err
	}
	if s.scan {
		report.From(ctx).Plan("allowScan: the whole table is read")
	}
	spans, err := view.divide(ctx, groups, r)
	if err != nil {
		return err
	}
	defer view.abandon(spans)
	read := &rangeRead{Source: s, within: r, open: open, shards: shardCount(groups)}
	if err := read.readSpans(ctx, spans); err != nil {
		return err
	}
	if !read.hasRows {
		return s.hintAtBuckets(ctx, r)
	}
	return nil
}
