// Bench measures the built plugin on a real Cassandra node, and prints each figure beside its target.
// Speeds are ratios to a baseline taken in the same run, so that they carry over between machines.
//
// An area is a file that calls register from its init function.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"zerorow/internal/dist"
	"zerorow/internal/localcassandra"
)

var areas = map[string]func(*bench){}

func register(name string, measure func(*bench)) { areas[name] = measure }

func main() {
	log.SetFlags(log.Ltime)
	all := slices.Sorted(maps.Keys(areas))
	chosen := flag.String("area", strings.Join(all, ","), "the areas to measure, separated by commas")
	flag.Parse()
	names := strings.Split(*chosen, ",")
	for _, name := range names {
		if areas[name] == nil {
			log.Fatalf("there is no area %q; choose from %s", name, strings.Join(all, ", "))
		}
	}
	if err := run(names); err != nil {
		log.Fatal(err)
	}
}

func run(names []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	shared := bench{ctx: ctx, address: os.Getenv(localcassandra.Variable)}
	if shared.binary, err = dist.Backend(ctx); err != nil {
		return err
	}
	if shared.address == "" {
		cluster, startErr := localcassandra.Start(ctx, localcassandra.Options{Heap: "4g", FullJIT: true, Progress: os.Stderr})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, cluster.Stop()) }()
		shared.node, shared.address = cluster.Nodes[0], cluster.Address()
	}
	if shared.session, err = localcassandra.Connect(shared.address); err != nil {
		return err
	}
	defer shared.session.Close()
	var release string
	if err := shared.session.Query("SELECT release_version FROM system.local").Scan(&release); err != nil {
		return err
	}

	var results []result
	for _, name := range names {
		b := shared
		b.area = name
		err = errors.Join(err, b.run(areas[name]))
		results = append(results, b.results...)
	}
	fmt.Printf("\nCassandra %s, %s, %s/%s, %d cores; times are medians of at least %d\n\n",
		release, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
	return errors.Join(err, report(os.Stdout, results))
}
