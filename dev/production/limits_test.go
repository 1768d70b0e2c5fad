//go:build slow && linux

package production

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
)

// capped starts a plugin that dies if it takes more than this much memory.
func capped(t *testing.T, mebibytes int) host.Caller {
	t.Helper()
	script := fmt.Sprintf(`ulimit -d %d && exec "$0"`, mebibytes<<10)
	caller := launch(t, host.Options{Command: []string{"/bin/sh", "-c", script, binary}}).Admin(onSharedNode(t, nil))
	must(t, mainJob(t.Context(), caller))
	return caller
}

func gzipped(t *testing.T, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	must(t, err)
	_, err = writer.Write(content)
	must(t, err)
	must(t, writer.Close())
	return packed.Bytes()
}

var gzippedCSV = http.Header{"Content-Type": {"text/csv"}, "Content-Encoding": {"gzip"}}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func TestInputPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	caller := capped(t, 600)
	point := `{"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [16, 48]}}`
	_, err := caller.Send(t.Context(), http.MethodPost, "features?layer=vans", "application/geo+json", []byte(point))
	must(t, err)
	plant := localcassandra.CreateKeyspace(t)
	localcassandra.Exec(t, "CREATE TABLE "+plant+".samples (minute bigint, time timestamp, value double, PRIMARY KEY (minute, time))")

	send := func(method, target, contentType, body string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := caller.Send(ctx, method, target, contentType, []byte(body))
			return err
		}
	}
	// Queries come from an alert, which is refused where a panel would get a coarser answer.
	alert := caller
	alert.Alert = true
	query := func(model string) func(context.Context) error {
		return func(ctx context.Context) error {
			_, err := alert.Query(ctx, year.From.AddDate(-200, 0, 0), year.To, model)
			return err
		}
	}
	const asJSON, deep = "application/json", 100_000
	for name, c := range map[string]struct {
		status  int
		request func(context.Context) error
	}{
		"a body of 9 MiB":  {413, send("POST", "readings?datapoint=a", "text/csv", strings.Repeat("1,1\n", 9<<18))},
		"a body of 40 MiB": {413, send("POST", "readings?datapoint=a", "text/csv", strings.Repeat("1,1\n", 40<<18))},
		"a gigabyte once unpacked": {413, func(ctx context.Context) error {
			body := bytes.Repeat(gzipped(t, bytes.Repeat([]byte("1,1\n"), 1<<18)), 1024)
			_, err := caller.SendWith(ctx, "POST", "readings?datapoint=a", gzippedCSV, body)
			return err
		}},
		"a long name":         {400, send("POST", "readings", asJSON, `{"value": 1, "datapoint": "`+strings.Repeat("n", 1025)+`"}`)},
		"millions of columns": {413, send("POST", "readings", "text/csv", "time"+strings.Repeat(",v", 1<<20)+"\n2024-01-01"+strings.Repeat(",1", 1<<20))},
		"nested readings":     {400, send("POST", "readings", asJSON, nested("[", "", "]", deep))},
		"a nested formula":    {400, send("PUT", "datapoints", asJSON, `{"name": "f", "inputs": {"a": "temp"}, "formula": "`+nested("(", "a", ")", deep)+`"}`)},
		"a nested label":      {400, send("PUT", "datapoints", asJSON, `{"name": "v", "visibility": "`+nested("(", "a", ")", deep)+`"}`)},
		"nested GeoJSON": {400, send("POST", "features?layer=vans", asJSON,
			nested(`{"type": "GeometryCollection", "geometries": [`, `{"type": "Point", "coordinates": [1, 1]}`, "]}", 4000))},
		"nested WKT":            {400, send("POST", "features?layer=vans", "text/csv", "id,wkt\n1,"+nested("GEOMETRYCOLLECTION(", "POINT(1 1)", ")", deep))},
		"a nested filter":       {400, query(`{"queryType": "features", "layer": "vans", "filter": "` + nested("(", "a = 1", ")", deep) + `"}`)},
		"too many windows":      {400, query(`{"datapoints": ["temp"], "aggregate": "mean", "window": "1s", "fill": "null"}`)},
		"too many macro values": {400, query(`{"queryType": "cql", "cql": "SELECT * FROM ` + plant + `.samples WHERE minute IN ($__buckets(1m, ms))"}`)},
		"too many buckets": {400, query(`{"table": {"keyspace": "` + plant + `", "name": "samples", "time": {"time": "native"},
			"bucket": {"minute": "ms"}, "every": "1m", "values": ["value"]}}`)},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			err := c.request(ctx)
			if statusOf(err) != c.status || len(err.Error()) > 2000 {
				t.Errorf("got %.2100v, want status %d and a short message", err, c.status)
			}
		})
	}
	must(t, readBack(t.Context(), caller))
}

// numbered repeats a format, with each number below count in turn.
func numbered(format string, count int) string {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, format, i)
	}
	return string(text)
}

// filled repeats a line until the text is nearly as long as a body may be.
func filled(line string) string { return strings.Repeat(line, 63<<20/len(line)) }

// The bodies are the largest that are taken, and those that take the most memory for their size.
func TestManyLargeWritesWaitOrAreTurnedAway(t *testing.T) {
	for name, c := range map[string]struct {
		target string
		body   func() string
	}{
		"a long log": {"readings?format=csv&datapoint=a", func() string { return "time,value\n" + numbered("17%011d,21.5\n", 2_500_000) }},
		"wide rows": {"readings?format=csv", func() string {
			return "time" + numbered(",v%d", 5000) + "\n" + numbered("17%011d"+strings.Repeat(",1", 5000)+"\n", 1000)
		}},
		"a datapoint a line": {"readings?format=influx", func() string { return numbered("m,t=%d v=1\n", 90_000) }},
		"bad lines":          {"readings?format=influx", func() string { return "m v=1\n" + filled("x\n") }},
		"points":             {"features?format=csv&layer=a", func() string { return "n,lat,lon\n" + numbered("%d,1,1\n", 240_000) }},
		"one endless line": {"features?format=geojson&layer=a", func() string {
			return `{"type": "LineString", "coordinates": [` + filled("[1,1],[1,2],") + "[1,1]]}"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			caller, body := capped(t, 1500), gzipped(t, []byte(c.body()))
			caller.Source = caller.Source.With(map[string]any{"queryTimeout": "8s"}) // how long a write waits for its turn
			var group sync.WaitGroup
			var served atomic.Int64
			for range 24 {
				group.Go(func() {
					// A dry run holds as much memory as a write, and spares Cassandra the rows.
					_, err := caller.SendWith(t.Context(), "POST", c.target+"&dryRun=true", http.Header{"Content-Encoding": {"gzip"}}, body)
					switch status := statusOf(err); {
					case err == nil || status == http.StatusBadRequest:
						if served.Add(1) == 1 {
							t.Logf("%.200v", err)
						}
					case status != http.StatusTooManyRequests:
						t.Errorf("got %.200v, want an answer or 429", err)
					}
				})
			}
			group.Wait()
			if served.Load() == 0 {
				t.Error("every write was turned away")
			}
			peak, err := caller.Plugin.PeakMemory()
			must(t, err)
			t.Logf("%d of 24 were served, in at most %d MiB", served.Load(), peak>>20)
			must(t, mainJob(t.Context(), caller))
		})
	}
}

func TestLargeQueriesWaitOrAreTurnedAway(t *testing.T) {
	caller := capped(t, 1500)
	_, err := caller.Send(t.Context(), "POST", "readings?format=influx&precision=s", "", []byte(numbered("m,n=%d value=1 1704067200\n", 16)))
	must(t, err)
	minutes := func(datapoints, aggregates string) string {
		return `{"datapoints": "` + datapoints + `", "window": "1m", "fill": 0, "aggregate": [` + aggregates + `"mean"]}`
	}
	query := func(models ...string) func() error {
		return func() error {
			var queries []json.RawMessage
			for i, model := range models {
				queries = append(queries, fmt.Appendf(nil, `{"refId": "%d", %s`, i, model[1:]))
			}
			response, err := caller.QueryData(t.Context(), year.From, year.To, queries...)
			if err != nil {
				return err
			}
			for _, answer := range response.Responses {
				if answer.Error != nil {
					return &host.RefusalError{Status: int(answer.Status), Message: answer.Error.Error()}
				}
			}
			return nil
		}
	}
	objects := gzipped(t, []byte("["+filled("{},")+"{}]"))
	for name, c := range map[string]struct {
		atOnce  int
		request func() error
	}{
		"40 aggregates":          {4, query(minutes("m*", numbered(`"p%d",`, 39)))},
		"1,000 percentiles":      {4, query(minutes("m*", numbered(`"p1.%d",`, 1000)))},
		"40 queries in one":      {2, query(slices.Repeat([]string{minutes("m*", "")}, 40)...)},
		"30 panels of a million": {30, query(minutes("m*", ""))},
		"63 MiB of datapoints": {4, func() error {
			_, err := caller.SendWith(t.Context(), "PUT", "datapoints", http.Header{"Content-Encoding": {"gzip"}}, objects)
			return err
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var group sync.WaitGroup
			for range c.atOnce {
				group.Go(func() {
					if err := c.request(); err != nil && !slices.Contains([]int{400, 413, 429}, statusOf(err)) {
						t.Errorf("got %.200v, want an answer or a refusal", err)
					}
				})
			}
			must(t, readBack(t.Context(), caller)) // small panels pass meanwhile
			group.Wait()
			must(t, query(minutes("m*", ""))()) // and all memory has come back
			peak, err := caller.Plugin.PeakMemory()
			must(t, err)
			t.Logf("at most %d MiB so far", peak>>20)
		})
	}
}

// Pages counted in rows alone would each hold all 300 MiB of this table.
func TestWideRowsAreReadInShortPages(t *testing.T) {
	const rows = 300
	caller, plant := capped(t, 1500), localcassandra.CreateKeyspace(t)
	caller.Source = caller.Source.With(map[string]any{"queryTimeout": "3m"}) // so that a slow machine passes too
	localcassandra.Exec(t, "CREATE TABLE "+plant+".wide (k int, time timestamp, doc text, PRIMARY KEY (k, time))")
	for i := range rows {
		doc := fmt.Sprintf(`{"n": %d, "rest": "%s"}`, i, strings.Repeat("x", 1<<20))
		localcassandra.Exec(t, "INSERT INTO "+plant+".wide (k, time, doc) VALUES (0, ?, ?)", year.From.Add(time.Duration(i)*time.Minute), doc)
	}
	table := `"table": {"keyspace": "` + plant + `", "name": "wide", "time": {"time": "native"}, "where": {"k": 0}, "values": "doc.n"}`
	for name, c := range map[string]struct {
		model  string
		atOnce int
		rows   int // 0 if the answer is too large
	}{
		"a mapped table":   {`{` + table + `}`, 1, rows},
		"a part of rows":   {`{"queryType": "rows", "columns": "doc.n", ` + table + `}`, 1, rows},
		"whole rows":       {`{"queryType": "rows", ` + table + `}`, 6, 0},
		"a whole CQL read": {`{"queryType": "cql", "cql": "SELECT * FROM ` + plant + `.wide WHERE k = 0"}`, 6, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var group sync.WaitGroup
			for range c.atOnce {
				group.Go(func() {
					frames, err := caller.Query(t.Context(), year.From, year.To, c.model)
					refused := err != nil && strings.Contains(err.Error(), "memory") && slices.Contains([]int{400, 429}, statusOf(err))
					if c.rows == 0 && !refused || c.rows > 0 && (err != nil || frames[0].Rows() != c.rows) {
						t.Errorf("got %d frames and %.200v, want %d rows", len(frames), err, c.rows)
					}
				})
			}
			group.Wait()
			must(t, readBack(t.Context(), caller))
			peak, err := caller.Plugin.PeakMemory()
			must(t, err)
			t.Logf("at most %d MiB so far", peak>>20)
		})
	}
}
