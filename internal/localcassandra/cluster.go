// Package localcassandra runs real Apache Cassandra nodes on loopback, for tests, benchmarks and the demo.
// The server comes from Maven Central and is cached outside the checkout.
package localcassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Variable names an existing cluster, as host:port, to use instead of starting a node.
const Variable = "ZEROROW_CASSANDRA"

// Options describe a cluster. The zero value is one disposable node that starts and changes schema quickly.
type Options struct {
	Version  string         // default Version5
	Hosts    []string       // a loopback address for each node; default: 127.0.0.1 alone
	Port     int            // for CQL; default: a free one
	Heap     string         // of each node; default "1g"
	Dir      string         // where data is kept between runs; default: a temporary directory that Stop removes
	Durable  bool           // the schema survives a killed node, and changes five times more slowly
	FullJIT  bool           // Java optimises as in production, and starts more slowly
	Settings map[string]any // entries of cassandra.yaml to add or replace
	Progress io.Writer      // told of slow steps
}

// Cluster is a set of running nodes.
type Cluster struct {
	Nodes     []*Node
	temporary string
}

// Start downloads the release if need be, and returns once every node accepts connections.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	options.Version = cmp.Or(options.Version, Version5)
	options.Heap = cmp.Or(options.Heap, "1g")
	if options.Hosts == nil {
		options.Hosts = []string{"127.0.0.1"}
	}
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	release, err := install(ctx, options.Version, options.Progress)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{}
	if options.Dir == "" {
		if options.Dir, err = os.MkdirTemp("", "zerorow-cassandra-"); err != nil {
			return nil, err
		}
		cluster.temporary = options.Dir
	}
	fmt.Fprintf(options.Progress, "Starting Cassandra %s\n", options.Version)
	if err := cluster.start(ctx, release, options); err != nil {
		return nil, errors.Join(err, cluster.Stop())
	}
	return cluster, nil
}

// Use returns the address of the cluster named in Variable, or else starts one. Call stop when done with either.
func Use(ctx context.Context, options Options) (address string, stop func() error, err error) {
	if address := os.Getenv(Variable); address != "" {
		return address, func() error { return nil }, nil
	}
	cluster, err := Start(ctx, options)
	if err != nil {
		return "", nil, err
	}
	return cluster.Address(), cluster.Stop, nil
}

func (c *Cluster) start(ctx context.Context, release installation, options Options) error {
	ports, err := freePorts(2 + len(options.Hosts))
	if err != nil {
		return err
	}
	cqlPort, gossipPort, jmxPorts := cmp.Or(options.Port, ports[0]), ports[1], ports[2:]
	for i, host := range options.Hosts {
		node := &Node{
			Address: net.JoinHostPort(host, strconv.Itoa(cqlPort)),
			dir:     filepath.Join(options.Dir, fmt.Sprintf("node%d", i+1)),
			release: release,
			jmxPort: jmxPorts[i],
			durable: options.Durable && c.temporary == "",
		}
		settings := nodeSettings(host, options.Hosts[0], cqlPort, gossipPort)
		settings["initial_token"] = strconv.FormatInt(int64(uint64(i)*(math.MaxUint64/uint64(len(options.Hosts)))), 10)
		if !options.FullJIT {
			settings["key_cache_size"] = "0MiB" // every DROP TABLE scans it while holding the schema's lock
		}
		maps.Copy(settings, options.Settings)
		if options.Version == Version40 {
			spellAsVersion40(settings)
		}
		if err := node.configure(settings, options); err != nil {
			return err
		}
		c.Nodes = append(c.Nodes, node)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, node := range c.Nodes {
		group.Go(func() error { return node.Start(ctx) })
	}
	return group.Wait()
}

func nodeSettings(host, seed string, cqlPort, gossipPort int) map[string]any {
	return map[string]any{
		"cluster_name":          "Zero Row",
		"partitioner":           "org.apache.cassandra.dht.Murmur3Partitioner",
		"endpoint_snitch":       "SimpleSnitch",
		"num_tokens":            1,
		"auto_bootstrap":        false,
		"auto_snapshot":         false,
		"commitlog_sync":        "periodic",
		"commitlog_sync_period": "10000ms",
		"listen_address":        host,
		"rpc_address":           host,
		"native_transport_port": cqlPort,
		"storage_port":          gossipPort,
		"seed_provider": []map[string]any{{
			"class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
			"parameters": []map[string]string{{"seeds": net.JoinHostPort(seed, strconv.Itoa(gossipPort))}},
		}},

		"user_defined_functions_enabled": true,
		"sasi_indexes_enabled":           true,

		// The node shares its cores with compilers and browsers, so a pause is no sign of a fault.
		"user_function_timeout_policy":        "ignore",
		"user_defined_functions_warn_timeout": "10s",
		"user_defined_functions_fail_timeout": "20s",
		"read_request_timeout":                "20s",
		"range_request_timeout":               "20s",
		"write_request_timeout":               "20s",
		"counter_write_request_timeout":       "20s",
		"request_timeout":                     "20s",
	}
}

// namesIn40 are what Cassandra 4.0 calls the settings that 4.1 renamed. Its durations and sizes are bare numbers.
var namesIn40 = map[string]string{
	"user_defined_functions_enabled":      "enable_user_defined_functions",
	"key_cache_size":                      "key_cache_size_in_mb",
	"sasi_indexes_enabled":                "enable_sasi_indexes",
	"user_defined_functions_warn_timeout": "user_defined_function_warn_timeout",
	"user_defined_functions_fail_timeout": "user_defined_function_fail_timeout",
}

func spellAsVersion40(settings map[string]any) {
	for name, value := range maps.Clone(settings) {
		oldName := namesIn40[name]
		if duration, err := time.ParseDuration(fmt.Sprint(value)); err == nil && duration > 0 {
			oldName, value = cmp.Or(oldName, name+"_in_ms"), duration.Milliseconds()
		}
		if size, ok := strings.CutSuffix(fmt.Sprint(value), "MiB"); ok {
			value, _ = strconv.Atoi(size)
		}
		if oldName != "" {
			delete(settings, name)
			settings[oldName] = value
		}
	}
}

// freePorts returns different ports that nothing listens on.
func freePorts(count int) ([]int, error) {
	var ports []int
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// Address returns the contact points, separated by commas.
func (c *Cluster) Address() string {
	var addresses []string
	for _, node := range c.Nodes {
		addresses = append(addresses, node.Address)
	}
	return strings.Join(addresses, ",")
}

// AwaitRing returns once every node sees all nodes as up.
func (c *Cluster) AwaitRing(ctx context.Context) error {
	deadline := time.Now().Add(startTimeout)
	for _, node := range c.Nodes {
		for {
			status, err := node.Nodetool(ctx, "status")
			if err == nil && strings.Count(status, "\nUN ") == len(c.Nodes) {
				break
			}
			if ctx.Err() != nil || time.Now().After(deadline) {
				return errors.Join(fmt.Errorf("%s does not see every node:\n%s", node.Address, status), err)
			}
			time.Sleep(200 * time.Millisecond)
		}
	}
	return nil
}

// Stop ends every node, and removes the data unless Options.Dir was given.
func (c *Cluster) Stop() error {
	for _, node := range c.Nodes {
		node.stop()
	}
	return os.RemoveAll(c.temporary)
}
