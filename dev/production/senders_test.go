//go:build slow

package production

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	influx2 "github.com/influxdata/influxdb-client-go/v2"
	influx2http "github.com/influxdata/influxdb-client-go/v2/api/http"
	influx1 "github.com/influxdata/influxdb1-client/v2"

	"zerorow/dev/internal/host"
	"zerorow/internal/child"
)

// served puts a plugin behind Grafana's routes, and returns the URL of its resources.
func served(t *testing.T, source host.DataSource) (caller host.Caller, resources string) {
	t.Helper()
	plugin := launch(t, host.Options{})
	server, err := host.Serve(listen(t), plugin, source)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return plugin.Admin(source), host.Resources(server.URL, source.UID)
}

func TestTheClientsOfInfluxDB(t *testing.T) {
	caller, resources := served(t, onSharedNode(t, nil))
	tags, taken := map[string]string{"room": "north hall"}, year.From.Add(time.Hour)
	fields := func(value any) map[string]any { return map[string]any{"temp": value, "note": "no number"} }

	t.Run("version 1", func(t *testing.T) {
		client, err := influx1.NewHTTPClient(influx1.HTTPConfig{Addr: resources, Username: "writer", Password: "secret"})
		must(t, err)
		defer client.Close()
		_, _, err = client.Ping(time.Second)
		must(t, err)
		created, err := client.Query(influx1.NewQuery(`CREATE DATABASE "home"`, "", ""))
		must(t, err)
		must(t, created.Error())

		write := func(precision string, value any, at time.Time) error {
			batch, err := influx1.NewBatchPoints(influx1.BatchPointsConfig{Database: "home", Precision: precision})
			must(t, err)
			point, err := influx1.NewPoint("one", tags, fields(value), at)
			must(t, err)
			batch.AddPoint(point)
			return client.Write(batch)
		}
		var want []reading
		for i, precision := range []string{"", "ms", "s", "m", "h"} {
			at := taken.Add(time.Duration(i) * time.Hour)
			must(t, write(precision, i, at))
			want = append(want, reading{at.UnixMilli(), float64(i)})
		}
		wantMention(t, write("s", 1, time.Now().AddDate(1, 0, 0)), "partial write")
		must(t, expect(t.Context(), caller, `{"datapoints": ["one.*"], "tags": {"room": "north hall"}}`, want))
	})

	t.Run("version 2", func(t *testing.T) {
		client := influx2.NewClientWithOptions(resources, "token", influx2.DefaultOptions().SetUseGZip(true).SetPrecision(time.Microsecond))
		defer client.Close()
		_, pingErr := client.Ping(t.Context())
		_, healthErr := client.Health(t.Context())
		_, readyErr := client.Ready(t.Context())
		must(t, errors.Join(pingErr, healthErr, readyErr))

		writer := client.WriteAPIBlocking("org", "home")
		must(t, writer.WritePoint(t.Context(), influx2.NewPoint("two", tags, fields(21.5), taken), influx2.NewPoint("two", tags, fields(true), taken.Add(time.Second))))
		err := writer.WriteRecord(t.Context(), "two temp=")
		if refusal, ok := errors.AsType[*influx2http.Error](err); !ok || refusal.Code != "invalid" || !strings.Contains(refusal.Message, "line 1") {
			t.Errorf("a bad line gave %v", err)
		}
		must(t, expect(t.Context(), caller, `{"datapoints": ["two.*"]}`, []reading{{taken.UnixMilli(), 21.5}, {taken.UnixMilli() + 1000, 1}}))
	})
}

const prometheusConfig = `
global: {scrape_interval: 500ms}
scrape_configs:
  - job_name: shed
    static_configs: [{targets: [%q]}]
remote_write:
  - url: %s/api/v1/write
    authorization: {credentials: token}
    queue_config: {batch_send_deadline: 500ms}
    write_relabel_configs:
      - {source_labels: [__name__], regex: "shed_.*|up", action: keep}
      - {regex: instance, action: labeldrop}
`

func TestPrometheusWritesWhatItScrapes(t *testing.T) {
	program, err := exec.LookPath("prometheus")
	if err != nil {
		t.Skip("prometheus is not installed; Debian's package of that name will do")
	}
	caller, resources := served(t, onSharedNode(t, nil))
	var scrapes atomic.Int64
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := scrapes.Add(1)
		fmt.Fprintf(w, "shed_scrapes_total{side=\"a,b\"} %d\nshed_broken NaN\n", n)
		if n%2 == 0 { // Prometheus sends a stale marker each time that it is gone.
			fmt.Fprintln(w, "shed_passing 1")
		}
	}))
	defer exporter.Close()

	dir := t.TempDir()
	config := filepath.Join(dir, "prometheus.yml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, prometheusConfig, exporter.Listener.Addr().String(), resources), 0o600))
	prometheus := exec.Command(program, "--config.file="+config, "--storage.tsdb.path="+dir, "--web.listen-address=127.0.0.1:0", "--log.level=warn")
	prometheus.Stderr = t.Output()
	process, err := child.Start(prometheus)
	must(t, err)
	defer process.Kill()

	eventually(t, 2*time.Minute, func() error {
		frames, err := caller.Query(t.Context(), time.Now().Add(-time.Hour), time.Now(), `{"datapoints": ["shed_scrapes*"], "tags": {"job": "shed", "side": "a,b"}}`)
		if err != nil {
			return err
		}
		readings, err := readingsOf(frames)
		if err != nil || len(readings) < 5 {
			return errors.Join(err, fmt.Errorf("%d readings have come", len(readings)))
		}
		// A slow machine may miss a scrape, but no count may come twice, or be one that was never served.
		for i, r := range readings {
			if r.Value < 1 || r.Value > float64(scrapes.Load()) || i > 0 && r.Value <= readings[i-1].Value {
				t.Fatalf("the counter reads %v", readings)
			}
		}
		metrics, err := caller.Plugin.Metrics(t.Context())
		if err == nil && !(strings.Contains(metrics, `reason="stale"`) && strings.Contains(metrics, `reason="notFinite"`)) {
			return errors.New("no stale marker or no NaN has been counted")
		}
		return err
	})
	up, err := caller.Send(t.Context(), http.MethodGet, "readings?datapoint="+url.QueryEscape("up,job=shed"), "", nil)
	must(t, err)
	if !strings.Contains(string(up), "Z,1\n") {
		t.Errorf("up reads %s", up)
	}
}
