package cassandra

import (
	"cmp"
	"context"
	"iter"

	"github.com/gocql/gocql"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
)

const (
	// DefaultPageSize suits narrow rows.
	DefaultPageSize = 5000
	// Unpaged is the PageSize of a SELECT that is known to be small.
	Unpaged        = -1
	maxKeysPerRead = 20
)

// Page is one page of a result, already in memory.
type Page struct {
	rows *gocql.Iter
	next []byte

	reserved int // until the consumer is done with it
	measures bool
	bytes    int // of the values scanned so far, if it measures
}

// Len returns the number of rows.
func (p *Page) Len() int { return p.rows.NumRows() }

// More reports whether the server has cut the result after this page.
func (p *Page) More() bool { return len(p.next) > 0 }

// Columns describes the result, even one without rows.
func (p *Page) Columns() []gocql.ColumnInfo { return p.rows.Columns() }

// Scan decodes the next row, and reports whether there was one. After a
// failure it reports false, and Err says why.
func (p *Page) Scan(dest ...any) bool {
	scanned := p.rows.Scan(dest...)
	for i := 0; scanned && p.measures && i < len(dest); i++ {
		if raw, ok := dest[i].(*Raw); ok {
			p.bytes += 4 + len(*raw) // with its length
		}
	}
	return scanned
}

// ScanAll decodes every row into the same destinations, for those that append.
func (p *Page) ScanAll(dest ...any) error {
	for range p.Len() {
		p.rows.Scan(dest...)
	}
	return p.Err()
}

// Err returns the failure that stopped Scan. Pages reports it too.
func (p *Page) Err() error { return p.rows.Close() }

// Pages runs a SELECT and yields its pages, fetching each when it is asked for.
// No read slot is held in between, so a consumer may be slow or read in turn.
func (c *Client) Pages(ctx context.Context, s Statement) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		keys, position := s.keys()
		for position < 0 || len(keys) > 0 {
			part, count := s, 1
			if position >= 0 {
				count = min(len(keys), int(c.keysPerRead.Load()))
				part = s.withArg(position, []any(keys[:count]))
			}
			first, err := c.fetch(ctx, part, nil)
			if count > 1 && IsTooManyKeys(err) {
				c.keysPerRead.Store(int64(count / 2))
				continue
			}
			if !IsTooManyKeys(err) {
				reportStatement(ctx, part, max(count, s.Partitions))
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !c.yieldFrom(ctx, part, first, yield) || position < 0 {
				return
			}
			keys = keys[count:]
		}
	}
}

// yieldFrom yields page and those after it, and reports whether it reached the end.
func (c *Client) yieldFrom(ctx context.Context, s Statement, page *Page, yield func(*Page, error) bool) bool {
	for {
		goOn := yield(page, nil)
		budget.Release(ctx, page.reserved)
		if !goOn {
			return false
		}
		s.Sizer.learn(page.Len(), page.bytes)
		err := page.Err()
		if err == nil {
			if !page.More() {
				return true
			}
			page, err = c.fetch(ctx, s, page.next)
		}
		if err != nil {
			yield(nil, err)
			return false
		}
	}
}

type everyDatacenterKey struct{}

// InEveryDatacenter returns a context whose reads see what any data centre has acknowledged.
// They are at EACH_QUORUM only where there are several, since guardrails often forbid that level.
func InEveryDatacenter(ctx context.Context) context.Context {
	return context.WithValue(ctx, everyDatacenterKey{}, true)
}

func (c *Client) fetch(ctx context.Context, s Statement, state []byte) (*Page, error) {
	size, bytes := s.Sizer.next(cmp.Or(s.PageSize, DefaultPageSize))
	if err := budget.Reserve(ctx, bytes); err != nil {
		return nil, err
	}
	page := Page{reserved: bytes, measures: s.Sizer != nil}
	err := c.send(ctx, c.reads, func(session *gocql.Session) error {
		query := session.Query(s.CQL+s.Comment, s.Args...).WithContext(ctx).Idempotent(true).PageSize(size)
		if ctx.Value(everyDatacenterKey{}) != nil && c.nodes.Load().inManyDatacenters() {
			query.Consistency(gocql.EachQuorum)
		}
		page.rows = query.PageState(state).Iter()
		// An Iter shows its error only through Close, and a failed one has no columns.
		if len(page.rows.Columns()) == 0 {
			return page.rows.Close()
		}
		return nil
	})
	if err != nil {
		budget.Release(ctx, bytes)
		return nil, err
	}
	page.next = page.rows.PageState()
	collector := report.From(ctx)
	for _, warning := range page.rows.Warnings() {
		collector.Warn("Cassandra warns: " + warning)
	}
	if !s.Derived {
		collector.AddRows(page.Len())
	}
	return &page, nil
}

// Each runs a SELECT, and calls row after scanning each row into dest.
func (c *Client) Each(ctx context.Context, s Statement, row func() error, dest ...any) error {
	for page, err := range c.Pages(ctx, s) {
		if err != nil {
			return err
		}
		for page.Scan(dest...) {
			if err := row(); err != nil {
				return err
			}
		}
	}
	return nil
}

// First scans the first row of a SELECT into dest, and reports whether there was one.
func (c *Client) First(ctx context.Context, s Statement, dest ...any) (bool, error) {
	for page, err := range c.Pages(ctx, s) {
		if err != nil {
			return false, err
		}
		if page.Scan(dest...) {
			return true, nil
		}
	}
	return false, nil
}

// Server describes the node that answered.
type Server struct {
	Version, Datacenter string
	Alone               bool // the cluster has no other node
}

// Server asks a node who it is.
func (c *Client) Server(ctx context.Context) (Server, error) {
	ctx = report.Without(ctx)
	var server Server
	found, err := c.First(ctx, Bind("SELECT release_version, data_center FROM system.local"), &server.Version, &server.Datacenter)
	if err != nil {
		return server, err
	}
	if !found {
		return server, fault.Unavailable.Errorf("the node has no row in system.local yet")
	}
	hasPeer, err := c.First(ctx, Bind("SELECT peer FROM system.peers LIMIT 1"), nil)
	server.Alone = !hasPeer
	return server, err
}

func reportStatement(ctx context.Context, s Statement, partitions int) {
	collector := report.From(ctx)
	collector.Show(s)
	if !s.Tentative {
		collector.AddPartitions(partitions)
	}
}
