package plugin

import (
	"encoding/binary"
	"net/http"
	"strings"
	"testing"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/klauspost/compress/snappy"

	"zerorow/internal/localcassandra"
	"zerorow/internal/remotewrite"
	"zerorow/pkg/internal/budget"
)

// TestAgents shares one store. Each part keeps to names of its own.
func TestAgents(t *testing.T) {
	uid := localcassandra.Keyspace(t)
	jsonData := object{"storeKeyspace": uid, "allowWrites": true, "packAfter": "off", "queryTimeout": "2m"}
	c := openWith(t, backend.DataSourceInstanceSettings{UID: uid, URL: localcassandra.Address(t), JSONData: []byte(toJSON(t, jsonData))})
	for name, test := range map[string]func(*testing.T, client){
		"InfluxDB": testInfluxWrites, "probes": testInfluxProbes, "Prometheus": testRemoteWrites, "states": testWrittenStates, "busy": testBusyAgents,
	} {
		t.Run(name, func(t *testing.T) { test(t, c.in(t)) })
	}
	metrics := scrape(t, uid)
	for reason, want := range map[string]float64{"syntax": 2, "text": 2, "stale": 1, "future": 1} {
		if got := metrics["zerorow_skipped_total "+reason]; got != want {
			t.Errorf("%v were counted as skipped for %s, want %v", got, reason, want)
		}
	}
}

func (r reply) taken() reply {
	r.t.Helper()
	if r.status != http.StatusNoContent || r.body != "" {
		r.t.Fatalf("%s: status %d: %s", r.request, r.status, r.body)
	}
	return r
}

func testInfluxWrites(t *testing.T, c client) {
	for name, route := range map[string]string{"v1": "POST write?db=home&rp=&consistency=all", "v2": "POST api/v2/write?org=o&bucket=b"} {
		route += "&prefix=" + name + "/"
		c.send(route, "").taken()
		c.send(route, `m v=1,note="text is no fault" 1738366200000000000`).taken()
		c.send(route+"&precision=s", gzipped(t, "m v=2 1738366260"), "Content-Encoding", "gzip").taken()
		partial := c.send(route+"&precision=s", "m v=\nm v=3 1738366320")
		partial.fails(400, "partial write: line 1", "1 readings were stored")
		if hasCode := strings.Contains(partial.body, `"code":"invalid"`); hasCode != (name == "v2") {
			t.Errorf("%s answered %s", name, partial.body)
		}
		c.send(route+"&precision=d", "m v=4 1").fails(400, "precision")
		c.send(route+"&precison=s", "m v=4 1").fails(400, "precison")
		c.as("v", "Viewer").send(route, "m v=4").fails(403)
		c.wantStored(name+"/m.v", "2025-01-31T23:30:00Z,1", "2025-01-31T23:31:00Z,2", "2025-01-31T23:32:00Z,3")
	}
}

func testInfluxProbes(t *testing.T, c client) {
	for _, probe := range []string{"GET ping", "HEAD ping", "GET ping?wait_for_leader=1s"} {
		wantPhrases(t, c.send(probe, "").taken().header.Get("X-Influxdb-Version"), influxVersion)
	}
	wantPhrases(t, c.send("GET ping?verbose=true", "").ok().body, influxVersion)
	wantPhrases(t, c.send("GET health", "").ok().body, `"status":"pass"`)
	wantPhrases(t, c.send("POST query", "q=CREATE+DATABASE+%22telegraf%22").ok().body, `{"results":[{"statement_id":0}]}`)
	wantPhrases(t, c.send("GET query?db=home&q=show+databases%3B", "").ok().body, `"values":[["home"]]`)
	c.send("GET query?q=DROP+DATABASE+home", "").fails(400, "only CREATE DATABASE")
}

func packedSamples(name string, samples ...remotewrite.Sample) string {
	return string(snappy.Encode(nil, remotewrite.Append(nil, map[string]string{"__name__": name, "job": "a"}, samples...)))
}

func testRemoteWrites(t *testing.T, c client) {
	const route, millis = "POST api/v1/write", 1738366200000
	c.send(route, packedSamples("up", remotewrite.Sample{Millis: millis, Value: 1}, remotewrite.Sample{Millis: millis + 1, Value: remotewrite.Stale})).taken()
	ahead := packedSamples("up", remotewrite.Sample{Millis: millis + 60_000}, remotewrite.Sample{Millis: 4 * millis})
	c.send(route, ahead, "Content-Encoding", "snappy").fails(400, "partial write", "more than a day ahead")
	want(t, c.query("2025-01-01", "2025-02-01", `{"tags": {"job": "a"}, "datapoints": "up*"}`), "{datapoint=up,job=a, job=a} 2025-01-31T23:30=1 2025-01-31T23:31=0")

	claiming := func(size uint64) string { return string(binary.AppendUvarint(nil, size)) + "\x00a" }
	c.send(route, claiming(1<<30)).fails(413, "64 MiB")
	c.send(route, claiming(60<<20)).fails(400, "snappy")
	c.send(route, claiming(2)).fails(400, "snappy")
	c.send(route, string(snappy.Encode(nil, []byte("up")))).fails(400, "WriteRequest")
	c.send(route, ahead, "Content-Type", "application/x-protobuf;proto=io.prometheus.write.v2.Request").fails(415, "remote write 1.0")
	c.as("v", "Viewer").send(route, ahead).fails(403)
}

func testWrittenStates(t *testing.T, c client) {
	c.send("PUT datapoints", `{"name": "hall.mode", "states": ["heat", "cool", "off"]}`).ok()
	wantPhrases(t, c.send("POST readings?dryRun", `{"datapoint": "hall.mode", "value": "cool"}`).ok().body, `"value":1,"state":"cool"`)
	c.send("POST readings", `{"datapoint": "hall.mode", "time": "2025-01-01", "value": "off"}`).ok()
	c.send("POST readings?time=t&series=id", `{"id": "hall", "t": "2025-01-02", "mode": "heat"}`).ok()
	c.postAs("text/csv", "prefix=hall.", "time,mode\n2025-01-03,cool\n").ok()
	c.send("POST write?precision=s", `hall mode="off" 1735948800`).taken()
	c.send("POST readings", `{"datapoint": "hall.mode", "value": "dry"}`).fails(400, "heat, cool, off")
	want(t, c.query("2025-01-01", "2025-02-01", `{"datapoints": "hall.mode"}`), "{datapoint=hall.mode} 2025-01-01=off 2025-01-02=heat 2025-01-03=cool 2025-01-04=off")
}

// testBusyAgents takes the memory for imports, which the whole process shares, so it runs beside no other test.
func testBusyAgents(t *testing.T, c client) {
	ctx, account := budget.Process.Open(t.Context())
	defer account.Close()
	for room := true; room; {
		room = importShare.TryReserve(ctx, importSize)
	}
	c.send("POST write", "busy v=1").taken()
	hasty, large := open(t, object{"storeKeyspace": c.keyspace(), "queryTimeout": "100ms"}), strings.Repeat("\n", importSize+1)
	hasty.postAs("text/plain", "", large).fails(429)
	for _, route := range []string{"POST write", "POST api/v2/write", "POST api/v1/write"} {
		answer := hasty.send(route, gzipped(t, large), "Content-Encoding", "gzip")
		answer.fails(503, "again")
		wantPhrases(t, answer.header.Get("Retry-After"), "5")
	}
}

func TestAgentsResendWhileTheSettingsAreWrong(t *testing.T) {
	t.Parallel()
	c := open(t, object{"packAfter": "soon"})
	for _, route := range []string{"write", "api/v2/write", "api/v1/write"} {
		c.send("POST "+route, "m v=1").fails(503, "packAfter")
	}
	c.send("POST readings", `{"datapoint": "a", "value": 1}`).fails(400, "packAfter")
}
