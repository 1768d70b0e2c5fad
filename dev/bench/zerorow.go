package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"zerorow/internal/checkout"
	"zerorow/internal/localcassandra"
)

func init() {
	register("zerorow", func(b *bench) {
		measureLatest(b)
		measureSingleWrites(b)
	})
}

func measureLatest(b *bench) {
	const datapoints = 1000
	keyspace := b.keyspace()
	settings := map[string]any{"storeKeyspace": keyspace, "allowWrites": true, "packAfter": "off"}
	writer := b.plugin(settings)
	for minute := range 5 {
		var body bytes.Buffer
		for i := range datapoints {
			fmt.Fprintf(&body, `{"datapoint": "sensor%d", "time": %d, "value": %d}`+"\n", i, storeFrom.Unix()+int64(60*minute), i)
		}
		_, err := writer.Send(b.ctx, http.MethodPost, "readings", "application/x-ndjson", body.Bytes())
		b.must(err)
	}
	b.settle(keyspace)

	caller := b.plugin(settings)
	table := func() error {
		frames, err := caller.Query(b.ctx, storeFrom, storeTo, `{"queryType": "latest", "datapoints": "*", "format": "table"}`)
		if err == nil && frames[0].Rows() != datapoints {
			err = fmt.Errorf("the table has %d rows", frames[0].Rows())
		}
		return err
	}
	singles := func() error {
		var reads errgroup.Group
		reads.SetLimit(32)
		for i := range datapoints {
			reads.Go(func() error {
				return b.session.Query("SELECT ts, value FROM "+keyspace+".readings WHERE datapoint = ? AND bucket = 0 ORDER BY ts DESC LIMIT 1",
					fmt.Sprint("sensor", i)).Scan(new(time.Time), new(float64))
			})
		}
		return reads.Wait()
	}
	times := b.medians(table, singles)
	b.faster("Latest values of 1,000 datapoints", times[0], times[1], 1.5)
	b.memory("  alone", caller, 150)
}

// measureSingleWrites runs a Go benchmark, since the store's package is internal to the plugin.
func measureSingleWrites(b *bench) {
	root, err := checkout.Root()
	b.must(err)
	command := exec.CommandContext(b.ctx, "go", "test", "-run=^$", "-bench=SingleWrites", fmt.Sprintf("-benchtime=%dx", rounds), "./pkg/internal/store")
	command.Dir, command.Env = root, append(os.Environ(), localcassandra.Variable+"="+b.address)
	output, err := command.CombinedOutput()
	rate := func(unit string) float64 {
		found := regexp.MustCompile(`([\d.]+) ` + unit).FindSubmatch(output)
		if err != nil || found == nil {
			b.must(fmt.Errorf("the store's benchmark failed:\n%s", output))
		}
		perSecond, err := strconv.ParseFloat(string(found[1]), 64)
		b.must(err)
		return perSecond
	}
	stored, bare := rate("stored/s"), rate("bare/s")
	b.atLeast("One reading a request, 64 clients", fmt.Sprintf("%.0f against %.0f a second", stored, bare), stored/bare, 0.2)
}
