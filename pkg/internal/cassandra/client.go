// Package cassandra is the plugin's one way to a cluster: a lazy connection,
// bounded and ordered reads, writes, CQL types and the schema tables. Every
// error that leaves it has a fault.Kind.
package cassandra

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"zerorow/pkg/internal/fault"
)

// These spare Cassandra, however many queries share the data source.
const (
	maxReadsInFlight  = 32
	maxWritesInFlight = 64
)

// reconnectPauses are what the driver gets to replace a broken connection, before its whole session is replaced.
var reconnectPauses = [...]time.Duration{10 * time.Millisecond, 40 * time.Millisecond, 160 * time.Millisecond}

// overloadPauses are the least waits before each retry of a request that Cassandra refused as overloaded.
var overloadPauses = [...]time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 900 * time.Millisecond}

// stuckAfter is when an attempt to connect stops holding up new ones. The driver closes
// a session that failed to open, which can hang.
const stuckAfter = time.Minute

// Client is a connection to one cluster. It connects on first use.
type Client struct {
	config     Config
	current    atomic.Pointer[gocql.Session]
	nodes      atomic.Pointer[nodes] // as the newest session sees them
	connecting singleflight.Group
	closed     atomic.Bool

	reads, writes *semaphore.Weighted
	keysPerRead   atomic.Int64 // the longest IN list that the server is thought to take
}

// NewClient returns a client without connecting.
func NewClient(config Config) *Client {
	c := &Client{
		config: config,
		reads:  semaphore.NewWeighted(maxReadsInFlight),
		writes: semaphore.NewWeighted(maxWritesInFlight),
	}
	c.keysPerRead.Store(maxKeysPerRead)
	return c
}

// Consistency returns the level of every statement.
func (c *Client) Consistency() gocql.Consistency { return c.config.Consistency }

// Writable reports whether the data source allows writes.
func (c *Client) Writable() bool { return c.config.AllowWrites }

// Close ends the connection for good.
func (c *Client) Close() {
	c.closed.Store(true)
	if session := c.current.Swap(nil); session != nil {
		discard(session)
	}
}

// discard closes a session without waiting, since the driver's Close can hang for ever (CASSGO-41).
func discard(session *gocql.Session) { go session.Close() }

// session connects if need be. Callers share one attempt, and may leave it early.
func (c *Client) session(ctx context.Context) (*gocql.Session, error) {
	if session := c.current.Load(); session != nil {
		return session, nil
	}
	attempt := c.connecting.DoChan("", func() (any, error) { return nil, fault.Guard(c.connect) })
	select {
	case <-ctx.Done():
		return nil, Explain(ctx.Err())
	case result := <-attempt:
		if result.Err != nil {
			return nil, result.Err
		}
		return c.session(ctx)
	}
}

func (c *Client) connect() error {
	if c.closed.Load() {
		return fault.Unavailable.Errorf("the data source's settings changed; send the request again")
	}
	if c.current.Load() != nil {
		return nil
	}
	defer time.AfterFunc(stuckAfter, func() { c.connecting.Forget("") }).Stop()
	nodes, err := newNodes(c.config)
	if err != nil {
		return err
	}
	session, err := c.config.open(nodes)
	if err != nil {
		return err
	}
	c.nodes.Store(nodes)
	if !c.current.CompareAndSwap(nil, session) {
		discard(session)
	}
	if c.closed.Load() {
		c.Close()
	}
	return nil
}

// send makes one request while holding one of slots. Every request is safe to repeat, and
// goes to the next node if a connection breaks or replicas do not answer.
func (c *Client) send(ctx context.Context, slots *semaphore.Weighted, request func(*gocql.Session) error) error {
	if err := slots.Acquire(ctx, 1); err != nil {
		return Explain(err)
	}
	defer slots.Release(1)
	for attempt := 1; ; attempt++ {
		session, err := c.session(ctx)
		if err != nil {
			return err
		}
		err = request(session)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return Explain(ctx.Err())
		case errors.Is(err, context.Canceled):
			err = gocql.ErrSessionClosed // the context that ended was the session's
		}
		if attempt >= attemptsFor(err) {
			return Explain(err)
		}
		select {
		case <-time.After(c.prepareRetry(session, attempt, err)):
		case <-ctx.Done():
			return Explain(ctx.Err())
		}
	}
}

// prepareRetry follows a failed attempt, and returns the pause before the next.
// The request keeps its slot meanwhile, which slows the others down too.
func (c *Client) prepareRetry(session *gocql.Session, attempt int, err error) time.Duration {
	switch {
	case isOverloaded(err):
		pause := overloadPauses[attempt-1]
		return pause + rand.N(pause) // so that refused requests do not all return at once
	case isBehindOnSchema(err):
		return schemaPause
	case !isConnectionLost(err):
	case attempt <= len(reconnectPauses) && !errors.Is(err, gocql.ErrNoConnections):
		// The driver hands out a broken connection until it has closed it.
		return reconnectPauses[attempt-1]
	case c.current.CompareAndSwap(session, nil):
		// A new session looks the names up again, and if it fails too, it can say why.
		discard(session)
	}
	return 0
}
