package table

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// maxKeyRows bounds the partitions or rows that are read to list a column.
const maxKeyRows = 200_000

// Keys lists the values of one column among the rows that spec chooses, sorted
// and each once. A column of the partition key is listed from all partitions,
// whatever their time. Any other is listed from the buckets that r touches.
func Keys(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, spec Spec, name string, r series.Range) ([]string, error) {
	l, err := describe(ctx, client, scope, spec.Keyspace, spec.Name)
	if err != nil {
		return nil, err
	}
	c, err := l.need("column", name)
	if err != nil {
		return nil, err
	}
	spec.Values = nil
	if c.Kind == cassandra.PartitionKey {
		spec = Spec{Where: spec.Where, AllowScan: true} // the rest may be unfinished, as in an editor
	}
	m, err := newMapping(l, spec)
	if err != nil {
		return nil, err
	}
	lister := &keyLister{mapping: m, client: client, column: c, found: map[string]float64{}}
	if c.Kind == cassandra.PartitionKey {
		err = lister.fromPartitions(ctx)
	} else {
		err = lister.fromRows(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	if lister.full() {
		report.From(ctx).Warn(fmt.Sprintf("The list may be incomplete: it comes from the first %d rows or partitions of %s. "+
			"Keep the values of %s in a table of their own, and list that.", maxKeyRows, l.name, c.Name))
	}
	return slices.SortedFunc(maps.Keys(lister.found), func(a, b string) int {
		return cmp.Or(cmp.Compare(lister.found[a], lister.found[b]), cmp.Compare(a, b))
	}), nil
}

type keyLister struct {
	*mapping
	client *cassandra.Client
	column *column
	found  map[string]float64 // each value as text, and as a number to sort by if it is one
	rows   int
}

func (k *keyLister) full() bool { return k.rows >= maxKeyRows }

// fromPartitions reads no rows, so only the partition key's part of where narrows it.
func (k *keyLister) fromPartitions(ctx context.Context) error {
	partitionKey := k.ofKind(cassandra.PartitionKey)
	filters := keep(slices.Concat(k.fixed, k.filters), func(c choice) bool { return c.Kind == cassandra.PartitionKey })
	_, err := k.collect(ctx, (&selection{}).statement("DISTINCT "+columnList(partitionKey), k.layout), partitionKey, filters)
	return err
}

func (k *keyLister) fromRows(ctx context.Context, r series.Range) error {
	if len(k.buckets) == 0 {
		r = series.Always
	}
	jobs, err := k.plan(r)
	if err != nil {
		return err
	}
	columns := append(each(k.filters, func(c choice) *column { return c.column }), k.column)
	open := keep(k.ofKind(cassandra.Clustering), func(c *column) bool { return !k.isFixed(c) })
	leads := len(open) > 0 && open[0] == k.column && len(k.sliced) == 0 && !k.scan &&
		!slices.ContainsFunc(k.filters, func(f choice) bool { return f.column != k.column })
	// Newest first, since a list that is cut short should have what is current.
	for _, j := range slices.Backward(jobs) {
		for _, strand := range j.strands {
			if leads {
				err = k.skipThrough(ctx, j, strand, columns)
			} else {
				_, err = k.collect(ctx, k.filtering(k.restrict(j, strand), columns), columns, k.filters)
			}
			if err != nil || k.full() {
				return err
			}
		}
	}
	return nil
}

// skipThrough lists the first open clustering column by jumping over the rest of each value's rows.
func (k *keyLister) skipThrough(ctx context.Context, list job, strand []term, columns []*column) error {
	const stride = 100
	beyond := ">"
	if k.column.Descending {
		beyond = "<"
	}
	for _, j := range list.singly() {
		for after := []term(nil); !k.full(); {
			restricted, before := k.restrict(j, strand), k.rows
			restricted.compare(after, beyond)
			statement := k.filtering(restricted, columns)
			statement.CQL += fmt.Sprintf(" LIMIT %d", stride)
			last, err := k.collect(ctx, statement, columns, k.filters)
			if err != nil {
				return err
			}
			if k.rows-before < stride {
				break
			}
			after = []term{{k.column, key{last, k.column.typ}}}
		}
	}
	return nil
}

// collect adds the values that a statement of these columns gives, and returns the last that it read.
func (k *keyLister) collect(ctx context.Context, s cassandra.Statement, columns []*column, filters []choice) (last cassandra.Raw, err error) {
	listed := slices.Index(columns, k.column)
	for page, err := range k.client.Pages(ctx, s) {
		if err != nil {
			return nil, err
		}
		row := cassandra.NewRow(page.Columns())
		typ := row.Types[listed]
		unwanted := func(f choice) bool { return !f.has(row.Value(slices.Index(columns, f.column))) }
		for page.Scan(row.Into...) {
			if last = row.Value(listed); !typ.IsNull(last) && !slices.ContainsFunc(filters, unwanted) {
				k.found[typ.Text(last)] = typ.Number(last)
			}
		}
		if k.rows += page.Len(); k.full() {
			return last, page.Err()
		}
	}
	return last, nil
}
