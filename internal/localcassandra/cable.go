package localcassandra

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
)

// Cable is a driver's dialer that breaks a connection between a request and its answer.
type Cable struct {
	// Trigger is text in the requests whose answers are lost, as long as Breaks is above zero.
	Trigger string
	Breaks  atomic.Int32
	// Linger, if set, holds up the closing of a broken connection until it is closed itself.
	Linger <-chan struct{}
	// Meanwhile, if set, runs once the server has answered, before the driver hears of the break.
	Meanwhile func()
}

// DialContext implements gocql.Dialer.
func (c *Cable) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &cableConn{Conn: conn, cable: c}, nil
}

type cableConn struct {
	net.Conn
	cable  *Cable
	broken atomic.Bool
}

func (c *cableConn) Write(request []byte) (int, error) {
	if bytes.Contains(request, []byte(c.cable.Trigger)) && c.cable.Breaks.Add(-1) >= 0 {
		c.broken.Store(true)
	}
	return c.Conn.Write(request)
}

func (c *cableConn) Read(answer []byte) (int, error) {
	count, err := c.Conn.Read(answer)
	if !c.broken.Load() {
		return count, err
	}
	if c.cable.Meanwhile != nil {
		c.cable.Meanwhile()
	}
	return 0, io.EOF
}

func (c *cableConn) Close() error {
	if c.broken.Load() && c.cable.Linger != nil {
		<-c.cable.Linger
	}
	return c.Conn.Close()
}
