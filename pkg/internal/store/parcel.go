package store

import (
	"context"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

const (
	// Cassandra warns of a batch past 10 partitions or 5 KiB, unless it has only one partition.
	partitionsPerBatch = 10
	bytesPerBatch      = 4500
	// What Cassandra counts for a statement on one small row.
	statementBytes = 70

	maxBatchesInFlight    = 64
	maxStatementsInFlight = writesSideBySide * rowsPerBatch
)

// parcel is statements that go in one request, so that the death of this process cannot part them.
type parcel struct {
	statements []cassandra.Statement
	partitions int
	bytes      int // beyond statementBytes for each
}

// onePartition returns a parcel of statements that share their partition.
func onePartition(statements ...cassandra.Statement) parcel {
	return parcel{statements: statements, partitions: 1}
}

func (p parcel) size() int { return p.bytes + len(p.statements)*statementBytes }

// send writes parcels side by side, in no order. Small ones share a batch, since a request costs Cassandra more than a row.
func send(ctx context.Context, client *cassandra.Client, stamp cassandra.Stamp, parcels []parcel) error {
	var batches []parcel
	total := 0
	for _, p := range parcels {
		total += len(p.statements)
		if n := len(batches); n > 0 && batches[n-1].partitions+p.partitions <= partitionsPerBatch && batches[n-1].size()+p.size() <= bytesPerBatch {
			last := batches[n-1]
			batches[n-1] = parcel{append(last.statements, p.statements...), last.partitions + p.partitions, last.bytes + p.bytes}
		} else {
			batches = append(batches, p)
		}
	}
	if total == 0 {
		return nil
	}
	sideBySide := max(1, min(maxBatchesInFlight, maxStatementsInFlight*len(batches)/total))
	return cassandra.Explain(fault.Each(ctx, sideBySide, batches, func(ctx context.Context, _ int, batch parcel) error {
		return client.Write(ctx, stamp, batch.statements...)
	}))
}
