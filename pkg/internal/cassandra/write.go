package cassandra

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/fault"
)

// Stamp is a write timestamp, in microseconds since 1970.
type Stamp int64

var lastStamp atomic.Int64

// NextStamp returns a stamp above every earlier one of this process. At equal
// stamps Cassandra would keep the greater value, not the later one.
func NextStamp() Stamp {
	for {
		last := lastStamp.Load()
		next := max(last+1, time.Now().UnixMicro())
		if lastStamp.CompareAndSwap(last, next) {
			return Stamp(next)
		}
	}
}

// Age returns how long ago the stamp was taken.
func (s Stamp) Age() time.Duration { return time.Since(time.UnixMicro(int64(s))) }

// ErrReadOnly refuses a write on a data source that does not allow them.
var ErrReadOnly = fault.Forbidden.Errorf("this data source is read-only: turn on allowWrites in its settings")

// schemaLag is how long a node may take to hear of a keyspace or table that was made through another.
// It is asked again after each schemaPause.
const schemaLag, schemaPause = 10 * time.Second, 200 * time.Millisecond

// AwaitTable repeats a request for as long as a table that was seen a moment ago may seem missing.
// Its absence is then no fault of the request, which must be safe to send again.
func AwaitTable(ctx context.Context, request func() error) error {
	patience, cancel := context.WithTimeout(ctx, schemaLag)
	defer cancel()
	for {
		err := request()
		if !IsMissing(err) {
			return err
		}
		select {
		case <-patience.Done():
			return fault.Unavailable.Errorf("the table was just dropped, or the nodes disagree on the schema: %w", err)
		case <-time.After(schemaPause):
		}
	}
}

// change sends a request that writes. The plugin writes only to tables that it has seen.
func (c *Client) change(ctx context.Context, request func(*gocql.Session) error) error {
	if !c.config.AllowWrites {
		return ErrReadOnly
	}
	return AwaitTable(ctx, func() error { return c.send(ctx, c.writes, request) })
}

// Write applies statements at one stamp, which makes them safe to retry.
// Several go as an unlogged batch, which is atomic within each partition, and should keep to very few.
func (c *Client) Write(ctx context.Context, stamp Stamp, statements ...Statement) error {
	if len(statements) == 0 {
		return nil
	}
	return c.change(ctx, func(session *gocql.Session) error {
		if len(statements) == 1 {
			s := statements[0]
			return session.Query(s.CQL, s.Args...).WithContext(ctx).WithTimestamp(int64(stamp)).Idempotent(true).Exec()
		}
		batch := session.NewBatch(gocql.UnloggedBatch).WithContext(ctx).WithTimestamp(int64(stamp))
		batch.Entries = make([]gocql.BatchEntry, len(statements))
		for i, s := range statements {
			batch.Entries[i] = gocql.BatchEntry{Stmt: s.CQL, Args: s.Args, Idempotent: true}
		}
		return session.ExecuteBatch(batch)
	})
}

// Define changes the schema. The driver waits for the nodes to agree.
func (c *Client) Define(ctx context.Context, cql string) error {
	return c.change(ctx, func(session *gocql.Session) error {
		return session.Query(cql).WithContext(ctx).Exec()
	})
}
