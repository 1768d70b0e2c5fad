// Demo runs Cassandra, the built plugin and the preview page, loads generated data, and keeps writing.
// With -grafana it only writes the data, through a Grafana server that has the provisioned data source.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

// cassandraPort is fixed, so that a second demo cannot open the first one's files.
const cassandraPort = 9043

var (
	port      = flag.Int("port", 3000, "the page's port on 127.0.0.1; 0 takes a free one")
	temporary = flag.Bool("temporary", false, "use a fresh store, and drop it at the end")
	grafana   = flag.String("grafana", "", "write to the Grafana at this URL, whose cluster "+localcassandra.Variable+" names and whose admin has the password in GRAFANA_PASSWORD")
	tokenFile = flag.String("token", "zerorow-demo.token", "with -grafana, the file that keeps the token of the demo's service account")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var err error
	if *grafana != "" {
		err = feedGrafana(ctx)
	} else {
		err = preview(ctx)
	}
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func feedGrafana(ctx context.Context) error {
	address := os.Getenv(localcassandra.Variable)
	if address == "" {
		return fmt.Errorf("-grafana needs Cassandra's address in %s", localcassandra.Variable)
	}
	writerURL, err := withToken(ctx, *grafana, os.Getenv("GRAFANA_PASSWORD"), *tokenFile)
	if err != nil {
		return err
	}
	return feed(ctx, writerURL, address, "The demo's data is loaded")
}

func preview(ctx context.Context) (err error) {
	listener, err := host.Listen(*port)
	if err != nil {
		return fmt.Errorf("%w; choose another port with -port", err)
	}
	defer listener.Close()

	options := localcassandra.Options{Heap: "2g", FullJIT: true, Progress: os.Stderr}
	if !*temporary {
		cache, err := localcassandra.CacheDir()
		if err != nil {
			return err
		}
		options.Dir, options.Durable, options.Port = filepath.Join(cache, "demo"), true, cassandraPort
	}
	address, stopCassandra, err := localcassandra.Use(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopCassandra()) }()

	source, err := host.Provisioned(address)
	if err != nil {
		return err
	}
	if *temporary {
		keyspace := localcassandra.FreshName("demo")
		source = source.With(map[string]any{"storeKeyspace": keyspace})
		defer func() { err = errors.Join(err, drop(address, keyspace)) }()
	}

	fmt.Fprintln(os.Stderr, "Starting the plugin, with Cassandra at", address)
	plugin, err := host.Launch(ctx, host.Options{})
	if err != nil {
		return err
	}
	defer plugin.Close()
	server, err := host.Serve(listener, plugin, source)
	if err != nil {
		return err
	}
	defer server.Close()
	return feed(ctx, server.URL, address, "Ready: "+server.URL)
}

func drop(address, keyspace string) error {
	session, err := localcassandra.Connect(address)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Query("DROP KEYSPACE IF EXISTS " + keyspace).Exec()
}
