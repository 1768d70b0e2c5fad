package cassandra

import (
	"context"

	"github.com/gocql/gocql"
)

// WriteIf runs a statement with an IF clause, and reports whether it applied.
// It is many times slower than Write, and is never retried.
func (c *Client) WriteIf(ctx context.Context, s Statement) (applied bool, err error) {
	err = c.change(ctx, func(session *gocql.Session) (err error) {
		applied, err = session.Query(s.CQL, s.Args...).WithContext(ctx).RetryPolicy(nil).MapScanCAS(map[string]any{})
		return err
	})
	return applied, err
}
