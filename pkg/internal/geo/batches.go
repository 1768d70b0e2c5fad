package geo

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

const (
	rowsPerBatch  = 500
	bytesPerBatch = 1 << 20
)

// batches gathers writes into batches that each stay within a partition, named by a K.
type batches[K comparable] struct {
	open map[K]*batch
	all  []*batch
}

type batch struct {
	statements []cassandra.Statement
	bytes      int
}

// add keeps the statements in one batch, so that they apply together.
func (b *batches[K]) add(partition K, bytes int, statements ...cassandra.Statement) {
	current := b.open[partition]
	if current == nil || len(current.statements) >= rowsPerBatch || current.bytes+bytes > bytesPerBatch {
		if b.open == nil {
			b.open = map[K]*batch{}
		}
		current = &batch{}
		b.open[partition], b.all = current, append(b.all, current)
	}
	current.statements, current.bytes = append(current.statements, statements...), current.bytes+bytes
}

func (b *batches[K]) send(ctx context.Context, client *cassandra.Client, stamp cassandra.Stamp) error {
	return cassandra.Explain(fault.Each(ctx, 2*sideBySide, b.all, func(ctx context.Context, _ int, batch *batch) error {
		return client.Write(ctx, stamp, batch.statements...)
	}))
}
