package cassandra

import (
	"context"

	"github.com/gocql/gocql"
)

// WriteIf runs a statement with an IF clause, which is many times slower than Write. If it does
// not apply, found holds the columns that stood in its way. They may be its own work, since it
// is sent again when its answer is lost.
func (c *Client) WriteIf(ctx context.Context, s Statement) (applied bool, found map[string]any, err error) {
	err = c.change(ctx, func(session *gocql.Session) (err error) {
		found = map[string]any{}
		applied, err = session.Query(s.CQL, s.Args...).WithContext(ctx).MapScanCAS(found)
		return err
	})
	return applied, found, err
}
