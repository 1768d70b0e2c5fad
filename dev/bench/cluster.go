package main

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"zerorow/internal/localcassandra"
)

func init() { register("cluster", measureCluster) }

// unbatchedRatio is what release 1.0.0 reached, which sent each datapoint's statements alone.
const unbatchedRatio = 0.2

// measureCluster shows that batches of several partitions pay even where a coordinator must pass them on to other nodes.
func measureCluster(b *bench) {
	cluster, err := localcassandra.Start(b.ctx, localcassandra.Options{
		Hosts: []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}, Heap: "1500m", FullJIT: true, Progress: os.Stderr,
	})
	b.must(err)
	b.cleanups = append(b.cleanups, func() { _ = cluster.Stop() })
	b.must(cluster.AwaitRing(b.ctx))
	session, err := localcassandra.Connect(cluster.Address(), func(config *gocql.ClusterConfig) { config.Consistency = gocql.LocalQuorum })
	b.must(err)
	b.cleanups = append(b.cleanups, session.Close)

	b.address = cluster.Address()
	ours := zeroRow{b.ctx, b.plugin(map[string]any{"allowWrites": true, "packAfter": "off", "replication": map[string]int{"datacenter1": 3}})}
	lines := oneReadingEach()
	write := func() error {
		return ours.write(bytes.ReplaceAll(lines, []byte("@"), fmt.Append(nil, time.Now().UnixNano())))
	}
	bare := func() error {
		var inserts errgroup.Group
		inserts.SetLimit(64)
		now := time.Now()
		for sensor := range manySensors {
			inserts.Go(func() error {
				return session.Query("INSERT INTO zerorow.readings (datapoint, bucket, ts, value) VALUES (?, 1, ?, 21.5)", fmt.Sprint("bare", sensor), now).
					WithContext(b.ctx).Exec()
			})
		}
		return inserts.Wait()
	}
	b.must(write()) // creates the store and the datapoints
	b.progress("warming three nodes")
	b.medians(write, bare)
	took := b.medians(write, bare)
	b.faster("5,000 datapoints with a reading each, on three nodes", took[0], took[1], unbatchedRatio)
}
