package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"zerorow/dev/internal/host"
	"zerorow/internal/checkout"
	"zerorow/internal/localcassandra"
)

func init() {
	register("zerorow", func(b *bench) {
		measureLatest(b)
		measureSingleWrites(b)
		measureManySensors(b)
		measureCatalogChange(b)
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

func measureManySensors(b *bench) {
	keyspace := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": keyspace, "allowWrites": true})
	ours, bare := b.timeManySensors(caller, b.session, keyspace)
	b.faster("5,000 datapoints with a reading each, against bare INSERTs", ours, bare, 0.8)
}

// timeManySensors times a request with a reading for each of manySensors, and as many bare INSERTs.
func (b *bench) timeManySensors(caller host.Caller, session *gocql.Session, keyspace string) (ours, bare time.Duration) {
	lines := oneReadingEach()
	write := func() error {
		return zeroRow{b.ctx, caller}.write(bytes.ReplaceAll(lines, []byte("@"), fmt.Append(nil, time.Now().UnixNano())))
	}
	insert := func() error { return b.bareInserts(session, keyspace) }
	b.must(write()) // creates the store and the datapoints
	took := b.medians(write, insert)
	return took[0], took[1]
}

// bareInserts writes a row for each of manySensors, 64 at a time.
func (b *bench) bareInserts(session *gocql.Session, keyspace string) error {
	var inserts errgroup.Group
	inserts.SetLimit(64)
	now, insert := time.Now(), "INSERT INTO "+keyspace+".readings (datapoint, bucket, ts, value) VALUES (?, 1, ?, 21.5)"
	for sensor := range manySensors {
		inserts.Go(func() error { return session.Query(insert, fmt.Sprint("bare", sensor), now).WithContext(b.ctx).Exec() })
	}
	return inserts.Wait()
}

// measureCatalogChange times a panel on one server just after another has created a datapoint, and again at once.
func measureCatalogChange(b *bench) {
	const datapoints, changes = 100_000, 10 * rounds
	settings := map[string]any{"storeKeyspace": b.keyspace(), "allowWrites": true, "packAfter": "off"}
	writer, reader := b.plugin(settings), b.plugin(settings)
	b.progress("creating %d datapoints", datapoints)
	described := make([]map[string]any, datapoints)
	for i := range described {
		described[i] = map[string]any{"name": fmt.Sprint("sensor", i), "unit": "celsius", "tags": map[string]int{"room": i % 500}}
	}
	body, err := json.Marshal(described)
	b.must(err)
	_, err = writer.Send(b.ctx, http.MethodPut, "datapoints", "application/json", body)
	b.must(err)
	post := func(name string) {
		_, err := writer.Send(b.ctx, http.MethodPost, "readings", "application/json", fmt.Appendf(nil, `{"datapoint": %q, "value": 1}`, name))
		b.must(err)
	}
	stat := func(name string) func() error {
		return func() error {
			frames, err := reader.Query(b.ctx, storeFrom, storeTo, fmt.Sprintf(`{"queryType": "latest", "datapoints": %q}`, name))
			if err == nil && frames[0].Rows() != 1 {
				err = fmt.Errorf("%s has no latest value", name)
			}
			return err
		}
	}
	post("sensor7")
	b.median(stat("sensor7"))
	var changed, usual []time.Duration
	for i := range changes {
		name := fmt.Sprint("new", i)
		post(name)
		changed, usual = append(changed, b.once(stat(name))), append(usual, b.once(stat(name)))
	}
	slices.Sort(changed)
	slices.Sort(usual)
	b.within("A stat panel after one new datapoint, among 100,000", changed[changes/2], usual[changes/2], 3)
}
