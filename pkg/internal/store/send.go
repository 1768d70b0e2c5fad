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

// writeGroup is statements that go in one request, so that the death of this process cannot part them.
type writeGroup struct {
	statements []cassandra.Statement
	partitions int
	bytes      int // beyond statementBytes for each
}

// onePartition returns a group of statements that share their partition.
func onePartition(statements ...cassandra.Statement) writeGroup {
	return writeGroup{statements: statements, partitions: 1}
}

func (g writeGroup) size() int { return g.bytes + len(g.statements)*statementBytes }

// send writes groups side by side, in no order. Small ones share a batch, since a request costs Cassandra more than a row.
func send(ctx context.Context, client *cassandra.Client, stamp cassandra.Stamp, groups []writeGroup) error {
	var batches []writeGroup
	total := 0
	for _, g := range groups {
		total += len(g.statements)
		if n := len(batches); n > 0 && batches[n-1].partitions+g.partitions <= partitionsPerBatch && batches[n-1].size()+g.size() <= bytesPerBatch {
			last := batches[n-1]
			batches[n-1] = writeGroup{append(last.statements, g.statements...), last.partitions + g.partitions, last.bytes + g.bytes}
		} else {
			batches = append(batches, g)
		}
	}
	if total == 0 {
		return nil
	}
	sideBySide := max(1, min(maxBatchesInFlight, maxStatementsInFlight*len(batches)/total))
	return cassandra.Explain(fault.Each(ctx, sideBySide, batches, func(ctx context.Context, _ int, batch writeGroup) error {
		return client.Write(ctx, stamp, batch.statements...)
	}))
}
