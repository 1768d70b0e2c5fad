package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"zerorow/dev/internal/host"
)

func init() { register("ingest", measureIngest) }

const (
	bulkRows      = 250_000
	unpackedLimit = 64 << 20
)

// bulkReading returns one of a run of temperatures, ten seconds apart. They change slowly, so that 64 MiB of them pack into 8.
func bulkReading(i int) (time.Time, float64) {
	return time.Date(2020, time.January, 1, 0, 0, 10*i, 0, time.UTC), math.Round(2100+300*math.Sin(float64(i/30)/50)) / 100
}

// bodyFormat is one way to send readings.
type bodyFormat struct {
	name, contentType, header, query string
	readings                         int // in a line
	line                             func(body []byte, t time.Time, value float64) []byte
}

var bodyFormats = []bodyFormat{
	{"CSV", "text/csv", "time,value\n", "", 1, func(body []byte, t time.Time, value float64) []byte {
		return fmt.Appendf(body, "%s,%v\n", t.Format(time.RFC3339), value)
	}},
	{"CSV with three values a row", "text/csv", "time,a,b,c\n", "", 3, func(body []byte, t time.Time, value float64) []byte {
		return fmt.Appendf(body, "%s,%.1f,40.5,1013\n", t.Format(time.RFC3339), value)
	}},
	{"JSON", "application/x-ndjson", "", "", 1, func(body []byte, t time.Time, value float64) []byte {
		return fmt.Appendf(body, `{"datapoint":"a","time":%d,"value":%v}`+"\n", t.Unix(), value)
	}},
	{"JSON by paths", "application/json", "", "&time=t&series=ids.device&value=up.*", 2, func(body []byte, t time.Time, value float64) []byte {
		return fmt.Appendf(body, `{"ids":{"device":"a"},"t":%d,"up":{"c":%v,"rh":40}}`+"\n", t.Unix(), value)
	}},
	{"line protocol", "text/plain", "", "", 1, func(body []byte, t time.Time, value float64) []byte {
		return fmt.Appendf(body, "room temp=%v %d\n", value, t.Unix())
	}},
}

// upload is a body, and how many readings it holds.
type upload struct {
	query  string
	header http.Header
	body   []byte
	rows   int
}

// upload returns up to rows readings, in at most unpackedLimit bytes.
func (f bodyFormat) upload(rows int) upload {
	u := upload{query: f.query, header: http.Header{"Content-Type": {f.contentType}}, body: []byte(f.header)}
	for ; u.rows < rows; u.rows += f.readings {
		t, value := bulkReading(u.rows / f.readings)
		longer := f.line(u.body, t, value)
		if len(longer) > unpackedLimit {
			break
		}
		u.body = longer
	}
	return u
}

func (b *bench) gzipped(u upload) upload {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(u.body)
	b.must(err)
	b.must(writer.Close())
	u.body = packed.Bytes()
	u.header.Set("Content-Encoding", "gzip")
	return u
}

// send returns work that posts u, each time to new datapoints.
func (b *bench) send(caller host.Caller, u upload, dryRun bool) func() error {
	return func() error {
		target := fmt.Sprintf("readings?prefix=%d/&dryRun=%t%s", time.Now().UnixNano(), dryRun, u.query)
		body, err := caller.SendWith(b.ctx, http.MethodPost, target, u.header, u.body)
		if err != nil {
			return err
		}
		var answer struct{ Stored int }
		if err := json.Unmarshal(body, &answer); err != nil || answer.Stored != u.rows {
			return fmt.Errorf("%d readings were answered with %.200s", u.rows, body)
		}
		return nil
	}
}

// bareBatches returns the fastest plain way to write the same rows: unlogged batches of one partition each, side by side.
func (b *bench) bareBatches(keyspace string) func() error {
	const rowsPerBatch, sideBySide = 1000, 8
	insert := "INSERT INTO " + keyspace + ".readings (datapoint, bucket, ts, value) VALUES (?, ?, ?, ?)"
	return func() error {
		datapoint := fmt.Sprint("bare", time.Now().UnixNano())
		var batches errgroup.Group
		batches.SetLimit(sideBySide)
		for first := 0; first < bulkRows; first += rowsPerBatch {
			batches.Go(func() error {
				batch := b.session.NewBatch(gocql.UnloggedBatch).WithContext(b.ctx)
				for i := first; i < first+rowsPerBatch; i++ {
					t, value := bulkReading(i) // all in one month
					batch.Query(insert, datapoint, 202001, t, value)
				}
				return b.session.ExecuteBatch(batch)
			})
		}
		return batches.Wait()
	}
}

func measureIngest(b *bench) {
	keyspace := b.keyspace()
	fresh := func() host.Caller {
		return b.plugin(map[string]any{"storeKeyspace": keyspace, "allowWrites": true, "packAfter": "off"})
	}
	caller, csv := fresh(), bodyFormats[0]
	bulk, tenth := csv.upload(bulkRows), csv.upload(bulkRows/10)
	b.progress("writing %d readings at a time", bulkRows)
	took := b.medians(b.send(caller, bulk, false), b.bareBatches(keyspace), b.send(caller, bulk, true), b.send(caller, tenth, false))
	write, bare, dryRun, short := took[0], took[1], took[2], took[3]
	b.faster("A bulk CSV write, against bare batches", write, bare, 0.8)
	b.within("  receiving and parsing it (a dry run)", dryRun, write, 0.2)
	b.within("  against a tenth of the rows", write, short, 12)

	for _, format := range bodyFormats {
		b.progress("writing 64 MiB of %s", format.name)
		caller := fresh()
		b.once(b.send(caller, b.gzipped(format.upload(math.MaxInt)), false))
		b.memory("64 MiB of "+format.name, caller, 500)
	}
	measureRemoteWrite(b, fresh)
}
