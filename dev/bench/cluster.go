package main

import (
	"os"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
)

func init() { register("cluster", measureCluster) }

// unbatchedRatio is what release 1.0.0 reaches in this area, rounded up. It sent each datapoint's statements alone.
const unbatchedRatio = 0.24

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
	caller := b.plugin(map[string]any{"allowWrites": true, "packAfter": "off", "replication": map[string]int{"datacenter1": 3}})
	b.progress("warming three nodes")
	ours, bare := b.timeManySensors(caller, session, "zerorow")
	b.faster("5,000 datapoints with a reading each, on three nodes", ours, bare, unbatchedRatio)
}
