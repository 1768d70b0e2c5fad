//go:build slow && unix

package production

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

// TestThreeNodes is one sequence of steps, since a cluster takes long to start. It does not run beside
// other tests, whose load would look like a fault.
func TestThreeNodes(t *testing.T) {
	cluster := startCluster(t, localcassandra.Options{
		Hosts: []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}, Durable: true,
		Settings: map[string]any{"read_request_timeout": "5s", "range_request_timeout": "10s", "write_request_timeout": "5s"},
	})
	must(t, cluster.AwaitRing(t.Context()))
	source := writable(cluster.Address(), map[string]any{"replication": map[string]int{"datacenter1": 3}, "packAfter": "1s"})
	load := newWorkload(
		launch(t, host.Options{}).Admin(source),
		launch(t, host.Options{}).Admin(source.With(map[string]any{"discoverHosts": false})))
	step := func(name string, test func(t *testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}

	step("without replication no store is made", func(t *testing.T) {
		undecided := load.caller(0).Plugin.Admin(writable(cluster.Address(), nil))
		wantMention(t, post(t.Context(), undecided, "temp", monthly), "set replication")
		if result, err := undecided.Health(t.Context()); err != nil || !strings.Contains(result.Message, "set replication") {
			t.Errorf("Save & test: got %v and %v, want it to ask for replication", result, err)
		}
	})

	step("two processes run setup at once", func(t *testing.T) {
		var both errgroup.Group
		for i := range 2 {
			both.Go(func() error {
				_, err := load.caller(i).Send(t.Context(), http.MethodPost, "setup", "", nil)
				return err
			})
		}
		must(t, both.Wait())
		must(t, mainJob(t.Context(), load.caller(0)))
		must(t, readBack(t.Context(), load.caller(1)))
		wantOneSchema(t, cluster, source.JSONData["storeKeyspace"])
	})

	step("two processes create a layer at once", func(t *testing.T) { moveVans(t, load, 10) })

	step("no request fails while a node is killed and returns", func(t *testing.T) {
		failures := load.during(t, func() {
			cluster.Nodes[2].Process().Kill()
			load.awaitProgress(t)
			moveVans(t, load, 20)
			must(t, cluster.Nodes[2].Start(t.Context()))
			must(t, cluster.AwaitRing(t.Context()))
		})
		must(t, errors.Join(failures...))
		load.verify(t)
	})

	survivors := []*host.Plugin{launch(t, host.Options{}), launch(t, host.Options{}), launch(t, host.Options{})}
	step("nothing is lost when a plugin process is killed while it writes", func(t *testing.T) {
		failures := load.during(t, func() {
			for _, next := range survivors {
				must(t, load.caller(0).Plugin.Process().Kill())
				load.replace(0, next.Admin(source))
				load.awaitProgress(t)
			}
		})
		if len(failures) == 0 {
			t.Error("no request was under way when the process was killed")
		}
		load.verify(t)
	})

	step("a node that hangs costs a pause and no goroutines", func(t *testing.T) {
		before := goroutines(t, load.caller(0))
		hung := cluster.Nodes[1].Process()
		failures := load.during(t, func() {
			must(t, hung.Signal(syscall.SIGSTOP))
			time.Sleep(20 * time.Second)
			load.awaitProgress(t)
		})
		must(t, errors.Join(failures...))
		eventually(t, 30*time.Second, func() error {
			if now := goroutines(t, load.caller(0)); now > before+10 {
				return fmt.Errorf("%d goroutines, after %d before", now, before)
			}
			return nil
		})
		load.verify(t)
	})

	step("with two nodes down the error says why", func(t *testing.T) {
		cluster.Nodes[1].Process().Kill()
		cluster.Nodes[2].Process().Kill()
		ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second) // less than queryTimeout
		defer cancel()
		var all errgroup.Group
		for i := range 2 {
			all.Go(func() error { return wantTooFewReplicas(post(ctx, load.caller(i), "temp", monthly)) })
			for _, query := range []string{`{"datapoints": ["temp"]}`, `{"queryType": "latest", "datapoints": ["temp"]}`} {
				all.Go(func() error { return wantTooFewReplicas(expect(ctx, load.caller(i), query, nil)) })
			}
		}
		must(t, all.Wait())
	})
}

// moveVans has each process put a van of its own at this longitude, and then find both there and nowhere else.
func moveVans(t *testing.T, load *workload, longitude int) {
	t.Helper()
	var both errgroup.Group
	for i := range 2 {
		both.Go(func() error {
			van := fmt.Appendf(nil, "name,lat,lon\nvan-%d,48,%d\n", i, longitude)
			_, err := load.caller(i).Send(t.Context(), http.MethodPost, "features?layer=vans&id=name", "text/csv", van)
			return err
		})
	}
	must(t, both.Wait())
	for i, bbox := range []string{"", fmt.Sprintf("%d,47,%d,49", longitude-1, longitude+1)} {
		frames, err := load.caller(i).Query(t.Context(), year.From, year.To, `{"queryType": "features", "layer": "vans", "bbox": "`+bbox+`"}`)
		must(t, err)
		if frames[0].Rows() != 2 {
			t.Errorf("bbox %q holds %d vans, want 2", bbox, frames[0].Rows())
		}
	}
}

func wantTooFewReplicas(err error) error {
	if statusOf(err) != http.StatusServiceUnavailable || !strings.Contains(err.Error(), "LOCAL_QUORUM needs 2") {
		return fmt.Errorf("got %s, want 503 and how many replicas are needed", fmt.Sprint(err))
	}
	return nil
}

// wantOneSchema checks that each table was only ever given one id. A node names a table's directory after it.
func wantOneSchema(t *testing.T, cluster *localcassandra.Cluster, keyspace any) {
	t.Helper()
	ids := map[string]string{}
	for _, node := range cluster.Nodes {
		tables, err := os.ReadDir(filepath.Join(node.DataDir(), fmt.Sprint(keyspace)))
		must(t, err)
		for _, table := range tables {
			name, id, _ := strings.Cut(table.Name(), "-")
			if other, seen := ids[name]; seen && other != id {
				t.Errorf("table %s has the ids %s and %s", name, other, id)
			}
			ids[name] = id
		}
	}
	if ids["readings"] == "" {
		t.Errorf("no readings table among %v", ids)
	}
}

func goroutines(t *testing.T, caller host.Caller) (count int) {
	t.Helper()
	metrics, err := caller.Plugin.Metrics(t.Context())
	must(t, err)
	_, line, _ := strings.Cut(metrics, "\ngo_goroutines ")
	_, err = fmt.Sscan(line, &count)
	must(t, err)
	return count
}
