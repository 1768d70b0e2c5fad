package meta

import (
	"context"
	"slices"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

// Partitions visits the keys of at most limit partitions, in the order of their
// tokens, and reports whether those were all. The visitor may keep a key.
func (t *Table) Partitions(ctx context.Context, client *cassandra.Client, limit int, visit func(key []Term)) (all bool, err error) {
	key, count := t.OfKind(cassandra.PartitionKey), 0
	for page, err := range client.Pages(ctx, Limited(t.Select("DISTINCT "+ColumnList(key), &Where{}), limit)) {
		// Cosmos DB and Amazon Keyspaces have no DISTINCT.
		if fault.KindOf(err) == fault.Invalid && count == 0 {
			return t.partitionsByToken(ctx, client, limit, visit)
		}
		if err != nil {
			return false, err
		}
		for row := cassandra.NewRow(page.Columns()); page.Scan(row.Into...); count++ {
			visit(termsOf(key, row))
		}
	}
	return count < limit, nil
}

// partitionsByToken reads a few rows at a time, and jumps over the rest of the last one's partition.
func (t *Table) partitionsByToken(ctx context.Context, client *cassandra.Client, limit int, visit func(key []Term)) (all bool, err error) {
	const stride = 100
	key := t.OfKind(cassandra.PartitionKey)
	token := "token(" + ColumnList(key) + ")"
	var last cassandra.Raw
	for count, rows := 0, stride; rows == stride; {
		var after Where
		if last != nil {
			after.Add(token+" > ?", last)
		}
		rows = 0
		for page, err := range client.Pages(ctx, Limited(t.Select(ColumnList(key)+", "+token, &after), stride)) {
			if err != nil {
				return false, err
			}
			for row := cassandra.NewRow(page.Columns()); page.Scan(row.Into...); rows++ {
				if slices.Equal(row.Value(len(key)), last) {
					continue
				}
				visit(termsOf(key, row))
				if last, count = row.Value(len(key)), count+1; count == limit {
					return false, nil
				}
			}
		}
	}
	return true, nil
}

func termsOf(columns []*Column, row *cassandra.Row) []Term {
	terms := make([]Term, len(columns))
	for i, c := range columns {
		terms[i] = c.With(slices.Clone(row.Value(i)))
	}
	return terms
}
