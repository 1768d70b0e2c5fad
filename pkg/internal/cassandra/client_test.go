package cassandra

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/fault"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

// The driver hands out a broken connection until it has finished closing it.
func TestARequestGetsPastConnectionsThatAreStillClosing(t *testing.T) {
	cable := &localcassandra.Cable{Trigger: "system_auth", Linger: t.Context().Done()}
	client := NewClient(Config{
		Hosts: strings.Split(localcassandra.Address(t), ",")[:1], Consistency: gocql.One, Dialer: cable, Timeout: time.Minute,
	})
	t.Cleanup(client.Close)
	for _, breaks := range []int32{0, 1, 2, 2} { // a node has two connections
		cable.Breaks.Store(breaks)
		var name string
		_, err := client.First(t.Context(), Bind("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", cable.Trigger), &name)
		if err != nil || name != cable.Trigger || cable.Breaks.Load() > 0 {
			t.Errorf("after %d breaks: got %q, %v, with %d breaks left", breaks, name, err, cable.Breaks.Load())
		}
	}
}

type overloadedError struct{}

func (overloadedError) Code() int       { return gocql.ErrCodeOverloaded }
func (overloadedError) Message() string { return "overloaded" }
func (overloadedError) Error() string   { return "overloaded" }

// failWith sends a request that always fails with err, and returns the pause before each retry.
func failWith(t *testing.T, err error) (pauses []time.Duration, result error) {
	client, session := NewClient(Config{}), &gocql.Session{}
	client.current.Store(session)
	var last time.Time
	result = client.send(t.Context(), client.reads, func(*gocql.Session) error {
		if !last.IsZero() {
			pauses = append(pauses, time.Since(last))
		}
		last = time.Now()
		return err
	})
	if client.current.Load() != session {
		t.Error("the session was given up")
	}
	return pauses, result
}

func TestAnOverloadedServerGetsLongerAndLongerPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses, err := failWith(t, overloadedError{})
		if len(pauses) != 3 || pauses[0] < 100*time.Millisecond || !slices.IsSorted(pauses) || fault.KindOf(err) != fault.Unavailable {
			t.Errorf("got the pauses %v and %v", pauses, err)
		}
	})
}

func TestAnUnknownErrorFailsOnlyItsRequest(t *testing.T) {
	unknown := errors.New("gocql: expected 2 values send got 1")
	if pauses, err := failWith(t, unknown); len(pauses) > 0 || !errors.Is(err, unknown) || fault.KindOf(err) != fault.Internal {
		t.Errorf("got %d retries and %v, which is %s", len(pauses), err, fault.KindOf(err))
	}
}

// stuckDialer makes connections whose Close hangs until the test ends.
type stuckDialer struct{ t *testing.T }

type stuckConn struct {
	net.Conn
	stuckDialer
}

func (d stuckDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	return stuckConn{conn, d}, err
}

func (c stuckConn) Close() error {
	<-c.t.Context().Done()
	return c.Conn.Close()
}

func TestNobodyWaitsForASessionToClose(t *testing.T) {
	client := NewClient(Config{
		Hosts: strings.Split(localcassandra.Address(t), ",")[:1], Consistency: gocql.One, Dialer: stuckDialer{t}, Timeout: time.Minute,
	})
	done := make(chan error, 1)
	go func() {
		var first *gocql.Session
		err := client.send(t.Context(), client.reads, func(session *gocql.Session) error {
			if first = cmp.Or(first, session); session == first {
				return gocql.ErrNoConnections
			}
			return session.Query("SELECT key FROM system.local").Exec()
		})
		client.Close()
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the request or Close still waits")
	}
}
