package store

import (
	"context"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
)

// blackHole is a network that drops every packet.
type blackHole struct{ dials atomic.Int32 }

func (b *blackHole) DialContext(context.Context, string, string) (net.Conn, error) {
	b.dials.Add(1)
	time.Sleep(5 * time.Second)
	return nil, os.ErrDeadlineExceeded
}

func TestWaitingRequestsShareOneFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &blackHole{}
		client := cassandra.NewClient(cassandra.Config{Hosts: []string{"127.0.0.1"}, Dialer: network})
		defer client.Close()
		s := New(client, schema.New(client, "unreachable", nil, Tables), series.Forever, nil)
		defer s.Close()
		dialsFor := func(requests int) int32 {
			var running sync.WaitGroup
			for range requests {
				running.Go(func() {
					if _, err := s.View(t.Context(), admin.Clearance); fault.KindOf(err) != fault.Unavailable {
						t.Errorf("got %v", err)
					}
				})
			}
			running.Wait()
			return network.dials.Swap(0)
		}
		if alone, together := dialsFor(1), dialsFor(20); alone == 0 || together != alone {
			t.Errorf("one request dialled %d times, and 20 at once %d times", alone, together)
		}
	})
}
