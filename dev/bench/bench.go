package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

const (
	// Java's compiler works on a new kind of request for some seconds, and takes one of the cores meanwhile.
	warmUp = 5 * time.Second
	// Work is timed at least this often, and for so long that one pause cannot move the median of a quick one.
	rounds, leastTimed = 9, 3 * time.Second
)

// bench is what an area measures with. Like a testing.T, it ends the area at the first failure, and then cleans up.
type bench struct {
	ctx     context.Context
	session *gocql.Session // for loading data and for baselines

	area     string
	address  string
	node     *localcassandra.Node // nil on a cluster that somebody else runs
	binary   string
	results  []result
	cleanups []func()
	err      error
}

func (b *bench) run(measure func(*bench)) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		measure(b)
	}()
	<-done
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	return b.err
}

// must ends the area if err is not nil. Only the area's own goroutine may call it.
func (b *bench) must(err error) {
	if err != nil {
		b.err = fmt.Errorf("%s: %w", b.area, err)
		runtime.Goexit()
	}
}

func (b *bench) progress(format string, args ...any) {
	log.Printf("%s: %s", b.area, fmt.Sprintf(format, args...))
}

// keyspace returns the name of a keyspace that does not exist yet, and drops it when the area ends.
func (b *bench) keyspace() string {
	name := localcassandra.FreshName("bench")
	b.cleanups = append(b.cleanups, func() {
		if err := b.session.Query("DROP KEYSPACE IF EXISTS " + name).Exec(); err != nil {
			b.progress("dropping %s: %v", name, err)
		}
	})
	return name
}

// emptyKeyspace is keyspace, but creates it.
func (b *bench) emptyKeyspace() string {
	name := b.keyspace()
	b.must(b.session.Query("CREATE KEYSPACE " + name + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}").Exec())
	return name
}

// plugin starts a fresh process of the built back end, with these entries of jsonData and a long queryTimeout.
func (b *bench) plugin(jsonData map[string]any) host.Caller {
	plugin, err := host.Launch(b.ctx, host.Options{Command: []string{b.binary}})
	b.must(err)
	b.cleanups = append(b.cleanups, plugin.Close)
	return plugin.Admin(host.NewDataSource(b.address, map[string]any{"queryTimeout": "5m"}).With(jsonData))
}

// settle moves a keyspace's data from memory into compacted files, where a cluster in service has it.
func (b *bench) settle(keyspace string) {
	if b.node == nil {
		return
	}
	for _, command := range []string{"flush", "compact"} {
		_, err := b.node.Nodetool(b.ctx, command, keyspace)
		b.must(err)
	}
}

// once times one run of work.
func (b *bench) once(work func() error) time.Duration {
	b.must(b.ctx.Err())
	start := time.Now()
	b.must(work())
	return time.Since(start)
}

// median times work, after a warm-up.
func (b *bench) median(work func() error) time.Duration {
	return b.medians(work)[0]
}

// medians is median for works that are to be compared. They take turns, so that a slow spell falls on all.
func (b *bench) medians(works ...func() error) []time.Duration {
	for _, work := range works {
		for spent := time.Duration(0); spent < warmUp; {
			spent += b.once(work)
		}
	}
	times := make([][]time.Duration, len(works))
	for began := time.Now(); len(times[0]) < rounds || time.Since(began) < leastTimed; {
		for i, work := range works {
			times[i] = append(times[i], b.once(work))
		}
	}
	medians := make([]time.Duration, len(works))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][len(times[i])/2]
	}
	return medians
}

// baselineRead returns the usual way to read a range: one paged statement with an IN list, each row through MapScan.
// It fails unless it finds the given number of rows.
func (b *bench) baselineRead(rows int, statement string, values ...any) func() error {
	return func() error {
		found := 0
		iter := b.session.Query(statement, values...).WithContext(b.ctx).Iter()
		for iter.MapScan(map[string]any{}) {
			found++
		}
		if err := iter.Close(); err != nil {
			return err
		}
		if found != rows {
			return fmt.Errorf("the baseline read %d rows, want %d", found, rows)
		}
		return nil
	}
}
