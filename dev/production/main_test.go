//go:build slow

package production

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/dev/internal/host"
	"zerorow/internal/dist"
	"zerorow/internal/localcassandra"
)

// binary is a copy of the built back end, since the release's test empties dist/.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "zerorow-production-")
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	check(err)
	defer os.RemoveAll(dir)
	built, err := dist.Backend(context.Background())
	check(err)
	content, err := os.ReadFile(built)
	check(err)
	binary = filepath.Join(dir, dist.Executable())
	check(os.WriteFile(binary, content, 0o755))
	localcassandra.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startCluster(t *testing.T, options localcassandra.Options) *localcassandra.Cluster {
	t.Helper()
	options.Heap = "768m"
	cluster, err := localcassandra.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Stop()) })
	return cluster
}

func launch(t *testing.T, options host.Options) *host.Plugin {
	t.Helper()
	if options.Command == nil {
		options.Command = []string{binary}
	}
	if options.Log == nil {
		options.Log = t.Output()
	}
	plugin, err := host.Launch(t.Context(), options)
	must(t, err)
	t.Cleanup(plugin.Close)
	return plugin
}

// writable returns a data source with a store of its own, on a cluster that ends with the test.
func writable(address string, jsonData map[string]any) host.DataSource {
	return host.NewDataSource(address, map[string]any{"allowWrites": true, "storeKeyspace": localcassandra.FreshName("store")}).With(jsonData)
}

// onSharedNode is writable for the node that tests share.
func onSharedNode(t *testing.T, jsonData map[string]any) host.DataSource {
	t.Helper()
	return writable(localcassandra.Address(t), map[string]any{"storeKeyspace": localcassandra.Keyspace(t)}).With(jsonData)
}

// eventually repeats a check until it passes.
func eventually(t *testing.T, limit time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", limit, err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// saveAndTest returns the message of Save & test, as an error if it failed.
func saveAndTest(ctx context.Context, caller host.Caller) error {
	result, err := caller.Health(ctx)
	if err == nil && result.Status != backend.HealthStatusOk {
		return errors.New(result.Message)
	}
	return err
}

func wantMention(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want an error that mentions %q", err, phrase)
	}
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*host.RefusalError](err); ok {
		return refusal.Status
	}
	return 0
}

// reading is a time in epoch milliseconds, and a value.
type reading struct {
	Time  int64
	Value float64
}

func post(ctx context.Context, caller host.Caller, datapoint string, readings []reading) error {
	body := []byte("time,value\n")
	for _, r := range readings {
		body = fmt.Appendf(body, "%d,%g\n", r.Time, r.Value)
	}
	_, err := caller.Send(ctx, http.MethodPost, "readings?datapoint="+datapoint, "text/csv", body)
	return err
}

var year = backend.TimeRange{From: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), To: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}

// read runs a query over year, and returns the points of all its series.
func read(ctx context.Context, caller host.Caller, query string) ([]reading, error) {
	frames, err := caller.Query(ctx, year.From, year.To, query)
	if err != nil {
		return nil, err
	}
	return readingsOf(frames)
}

func readingsOf(frames data.Frames) ([]reading, error) {
	var readings []reading
	for _, frame := range frames {
		for row := range frame.Rows() {
			at, _ := frame.ConcreteAt(0, row)
			value, err := frame.FloatAt(1, row)
			if err != nil {
				return nil, err
			}
			readings = append(readings, reading{at.(time.Time).UnixMilli(), value})
		}
	}
	return readings, nil
}

// rowsReadFor returns the query inspector's count of rows, or -1 if the answer has none.
func rowsReadFor(frames data.Frames) int {
	for _, stat := range frames[0].Meta.Stats {
		if stat.DisplayName == "Rows read" {
			return int(stat.Value)
		}
	}
	return -1
}

func expect(ctx context.Context, caller host.Caller, query string, want []reading) error {
	got, err := read(ctx, caller, query)
	if err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", query, diff)
	}
	return nil
}

// monthly is a reading in each month of year.
var monthly = func() (readings []reading) {
	for month := range 12 {
		readings = append(readings, reading{year.From.AddDate(0, month, 0).UnixMilli(), float64(month)})
	}
	return readings
}()

// mainJob stores monthly, packs it, and reads it back.
func mainJob(ctx context.Context, caller host.Caller) error {
	if err := post(ctx, caller, "temp", monthly); err != nil {
		return err
	}
	if _, err := caller.Send(ctx, http.MethodPost, "pack?datapoint=temp", "", nil); err != nil {
		return err
	}
	return readBack(ctx, caller)
}

func readBack(ctx context.Context, caller host.Caller) error {
	return errors.Join(
		expect(ctx, caller, `{"datapoints": ["temp"]}`, monthly),
		expect(ctx, caller, `{"datapoints": ["temp"], "aggregate": "mean", "window": "1mo"}`, monthly),
		expect(ctx, caller, `{"queryType": "latest", "datapoints": ["temp"]}`, monthly[11:]))
}
