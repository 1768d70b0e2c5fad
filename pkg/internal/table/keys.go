package table

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// maxListedGroups bounds the keys of the table itself whose partitions are read to list another column.
const maxListedGroups = 2000

// Keys lists the values of one column among the rows that spec chooses, sorted
// and each once. A column of the partition key is listed from all partitions,
// whatever their time. Any other is listed from the buckets that r touches, or
// from all partitions if spec names no bucket. The spec may be unfinished, as in an editor.
func Keys(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec tablespec.Spec, name string, r series.Range) ([]string, error) {
	t, err := meta.Describe(ctx, client, scope, spec.Keyspace, spec.Name)
	if err != nil {
		return nil, err
	}
	c, err := t.Need("column", name)
	if err != nil {
		return nil, err
	}
	m, err := newMapping(t, listingSpec(t, spec, c))
	if err != nil {
		return nil, err
	}
	k := &keyLister{reader: newReader(m, client), column: c, found: map[string]float64{}}
	if c.Kind == cassandra.PartitionKey {
		err = k.fromPartitions(ctx)
	} else {
		err = k.fromRows(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	if k.cutShort || k.rows >= maxListed {
		report.From(ctx).Warn(fmt.Sprintf("The list may be incomplete: it comes from only some rows or partitions of %s. "+
			"Narrow it with where, or keep the values of %s in a table of their own and list that.", t.Name, c.Name))
	}
	return slices.SortedFunc(maps.Keys(k.found), func(a, b string) int {
		return cmp.Or(cmp.Compare(k.found[a], k.found[b]), cmp.Compare(a, b))
	}), nil
}

// listingSpec keeps what chooses rows, and takes every value of a partition key column that is left open.
func listingSpec(t *meta.Table, spec tablespec.Spec, listed *meta.Column) tablespec.Spec {
	if listed.Kind == cassandra.PartitionKey {
		return tablespec.Spec{Where: spec.Where, AllowScan: true}
	}
	where := map[string]loose.Strings{}
	maps.Copy(where, spec.Where)
	for _, c := range t.OfKind(cassandra.PartitionKey) {
		if where[c.Name] == nil && !spec.PlacesRows(c.Name) && !bool(spec.AllowScan) {
			where[c.Name] = loose.Strings{everyValue}
		}
	}
	spec.Where, spec.Values, spec.Labels, spec.Names = where, nil, nil, nil
	return spec
}

type keyLister struct {
	reader
	column     *meta.Column
	found      map[string]float64 // each value as text, and as a number to sort by if it is one
	unreserved int                // bytes of those
	rows       int
	cutShort   bool
}

// fromPartitions reads no rows, so only the partition key's part of where narrows it.
func (k *keyLister) fromPartitions(ctx context.Context) error {
	choices := slice.Filter(slices.Concat(k.fixed, k.filters), func(c choice) bool { return c.Kind == cassandra.PartitionKey && !c.all })
	all, err := k.Partitions(ctx, k.client, maxListed, func(key []meta.Term) {
		if !slices.ContainsFunc(choices, func(c choice) bool { return !c.has(key[c.Position].Value.Raw) }) {
			k.add(k.column.Codec, key[k.column.Position].Value.Raw)
		}
	})
	if k.cutShort = !all; err != nil {
		return err
	}
	return k.reserve(ctx)
}

func (k *keyLister) add(typ *cassandra.Type, value cassandra.Raw) {
	const bytesPerValue = 80 // beside its text
	text := typ.Text(value)
	if _, known := k.found[text]; !known && !typ.IsNull(value) {
		k.found[text], k.unreserved = typ.Number(value), k.unreserved+bytesPerValue+len(text)
	}
}

// reserve accounts for the values that were added since its last call.
func (k *keyLister) reserve(ctx context.Context) error {
	bytes := k.unreserved
	k.unreserved = 0
	return budget.Reserve(ctx, bytes)
}

func (k *keyLister) fromRows(ctx context.Context, r series.Range) error {
	if len(k.buckets) == 0 {
		r = series.Always
	}
	existing, all, err := k.existing(ctx)
	if err != nil {
		return err
	}
	// The greatest keys and newest buckets come first, since a list that is cut short should have what is current.
	k.cutShort = !all || len(existing) > maxListedGroups
	groups, err := k.groupsOf(existing[max(0, len(existing)-maxListedGroups):])
	if err != nil {
		return err
	}
	if len(k.sliced) == 0 {
		k.margin = 0 // a neighbour's keys would all be listed, whatever their time
	}
	jobs, err := k.planGroups(groups, r)
	columns := append(slice.Map(k.filters, func(c choice) *meta.Column { return c.Column }), k.column)
	open := slice.Filter(k.OfKind(cassandra.Clustering), func(c *meta.Column) bool { return !k.isFixed(c) })
	leads := len(open) > 0 && open[0] == k.column && len(k.sliced) == 0 && !k.scan &&
		!slices.ContainsFunc(k.filters, func(f choice) bool { return f.Column != k.column })
	for _, j := range slices.Backward(jobs) {
		for _, shard := range j.shards {
			if leads {
				err = k.skipThrough(ctx, j, shard, columns)
			} else {
				_, err = k.collect(ctx, k.filtering(meta.ColumnList(columns), k.restrict(j, shard)))
			}
			if err != nil || k.rows >= maxListed {
				return err
			}
		}
	}
	return err
}

// skipThrough lists the first open clustering column by jumping over the rest of each value's rows.
func (k *keyLister) skipThrough(ctx context.Context, list job, shard []meta.Term, columns []*meta.Column) error {
	const stride = 100
	beyond := ">"
	if k.column.Descending {
		beyond = "<"
	}
	for _, j := range list.singly(newestFirst) {
		for after := []meta.Term(nil); k.rows < maxListed; {
			where, before := k.restrict(j, shard), k.rows
			where.Compare(after, beyond)
			last, err := k.collect(ctx, meta.Limited(k.Select(meta.ColumnList(columns), where), stride))
			if err != nil {
				return err
			}
			if k.rows-before < stride {
				break
			}
			after = []meta.Term{k.column.With(last)}
		}
	}
	return nil
}

// collect adds the values of a statement that selects the filters' columns and then the listed one. It returns the last that it read.
func (k *keyLister) collect(ctx context.Context, s cassandra.Statement) (last cassandra.Raw, err error) {
	listed := len(k.filters)
	for p, err := range k.client.Pages(ctx, s) {
		if err != nil {
			return nil, err
		}
		for row := cassandra.NewRow(p.Columns()); p.Scan(row.Into...); {
			passes := true
			for i, f := range k.filters {
				passes = passes && f.has(row.Value(i))
			}
			if last = row.Value(listed); passes {
				k.add(row.Types[listed], last)
			}
		}
		if err := k.reserve(ctx); err != nil {
			return nil, err
		}
		if k.rows += p.Len(); k.rows >= maxListed {
			return last, p.Err()
		}
	}
	return last, nil
}
