package propose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

const maxLatestCandidates = 100

// findLatestTable looks in the keyspace for a table with one row per series that is up to date.
func (p *proposer) findLatestTable(ctx context.Context, client *cassandra.Client, scope cassandra.Scope) error {
	if p.spec.Latest != nil || len(p.spec.Values) == 0 || !p.clock.Parts[0].IsKey() {
		return nil
	}
	tables, err := client.ReadableTables(ctx, scope, p.Keyspace)
	if err != nil {
		return err
	}
	slices.SortStableFunc(tables, func(a, b string) int { return p.likeness(b) - p.likeness(a) })
	tables = tables[:min(len(tables), maxLatestCandidates)]
	current := make([]bool, len(tables))
	err = fault.Each(ctx, samplesAtOnce, tables, func(ctx context.Context, i int, name string) error {
		// A table that does not fit, is being changed or may not be read is simply not the one.
		holds, err := p.holdsLatest(ctx, client, scope, name)
		current[i] = holds && err == nil
		return ctx.Err()
	})
	if i := slices.Index(current, true); i >= 0 {
		p.spec.Latest = &tablespec.Latest{Name: tables[i]}
		p.doubt("Table %s has a row for each series, and is taken to hold its newest reading. If it holds something else, remove latest.", tables[i])
	}
	return cassandra.Explain(err)
}

// likeness counts the words of the sampled table's name in another.
func (p *proposer) likeness(name string) int {
	return len(slice.Filter(strings.Split(p.Name, "_"), func(word string) bool { return strings.Contains(name, word) }))
}

func (p *proposer) holdsLatest(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, name string) (bool, error) {
	other, err := meta.Describe(ctx, client, scope, p.Keyspace, name)
	if err != nil {
		return false, err
	}
	labels := p.labels(cassandra.PartitionKey, cassandra.Clustering)
	varied := slice.Filter(labels, func(c *meta.Column) bool { return len(p.valuesOf(c)) > 1 })
	if slices.ContainsFunc(other.Columns, func(c *meta.Column) bool { return c.IsKey() && !slices.Contains(labels, p.Find(c.Name)) }) ||
		slices.ContainsFunc(varied, func(c *meta.Column) bool { return other.Find(c.Name) == nil || !other.Find(c.Name).IsKey() }) {
		return false, nil
	}
	spec := p.spec
	spec.Latest = &tablespec.Latest{Name: name}
	source, err := table.Open(ctx, client, scope, spec)
	if err != nil {
		return false, err
	}
	found, err := source.Latest(ctx, series.Always)
	if err != nil || len(found) == 0 {
		return false, err
	}
	// Another table of the same columns may be about something else, so its reading must be in this one too.
	newest := slices.MaxFunc(found, func(a, b series.Latest) int { return cmp.Compare(a.Time, b.Time) })
	history, err := source.Last(ctx, series.Range{From: newest.Time, To: newest.Time + 1})
	return newest.Time >= slices.MaxFunc(p.rows, byTime).time &&
		slices.ContainsFunc(history, func(l series.Latest) bool { return l.Point == newest.Point }), err
}
