package cassandra

import (
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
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
