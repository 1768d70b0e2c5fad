package plugin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/tracing"
	"github.com/prometheus/client_golang/prometheus"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"zerorow/internal/localcassandra"
)

// scrape returns a data source's metrics by name and other labels. A histogram gives its count.
func scrape(t *testing.T, uid string) map[string]float64 {
	t.Helper()
	families, err := prometheus.DefaultGatherer.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			words := []string{family.GetName()}
			for _, label := range metric.GetLabel() {
				words = append(words, label.GetValue())
			}
			if before, after, own := strings.Cut(strings.Join(words, " "), " "+uid); own {
				values[before+after] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue() + float64(metric.GetHistogram().GetSampleCount())
			}
		}
	}
	return values
}

// This test replaces the process's tracer, so it runs beside no other.
func TestWorkShowsInMetricsAndSpans(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	defer tracing.InitDefaultTracer(tracing.DefaultTracer())
	tracing.InitDefaultTracer(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("test"))

	uid := localcassandra.Keyspace(t)
	settings := backend.DataSourceInstanceSettings{
		UID: uid, URL: localcassandra.Address(t), JSONData: []byte(toJSON(t, object{"storeKeyspace": uid, "allowWrites": true, "packAfter": "1h"})),
	}
	admin := openWith(t, settings)
	openWith(t, settings) // as for a moment after the settings change

	admin.write("a", "2025-01-31T10:00=1", "2025-01-31T11:00=2", "2025-02-01T10:00=3")
	admin.send("POST readings?dryRun=true", `{"datapoint": "a", "value": 1}`).ok()
	admin.as("visitor", "Viewer").send("POST readings", "").fails(http.StatusForbidden)
	admin.send("GET no/such/route", "").fails(http.StatusNotFound)
	admin.queryFails("2025-01-01", "2025-03-01", `{"queryType": "graph"}`, http.StatusBadRequest)
	admin.query("2025-01-01", "2025-03-01", `{"datapoints": "a"}`)

	if diff := cmp.Diff(map[string]float64{
		"zerorow_request_duration_seconds POST /readings": 3,
		"zerorow_request_duration_seconds /":              1,
		"zerorow_request_duration_seconds unknown":        1,
		"zerorow_request_duration_seconds series":         1,
		"zerorow_errors_total forbidden POST /readings":   1,
		"zerorow_errors_total not_found /":                1,
		"zerorow_errors_total invalid unknown":            1,
		"zerorow_stored_total readings":                   3,
		"zerorow_partitions_read_total":                   2, // January and February
		"zerorow_rows_read_total":                         3,
		"zerorow_packs_read_total":                        0,
		"zerorow_pack_backlog_days":                       2,
	}, scrape(t, uid)); diff != "" {
		t.Errorf("metrics (-want +got):\n%s", diff)
	}

	var got []string
	for _, span := range spans.Ended() {
		words := []string{span.Name(), span.Status().Code.String()}
		for _, attribute := range span.Attributes() {
			words = append(words, fmt.Sprintf("%s=%v", attribute.Key, attribute.Value.AsInterface()))
		}
		got = append(got, strings.Join(words, " "))
	}
	if diff := cmp.Diff([]string{
		"POST /readings Unset", "POST /readings Unset", "POST /readings Error cause=forbidden", "/ Error cause=not_found",
		"unknown Error partitions=0 rows=0 packs=0 cause=invalid", "series Unset partitions=2 rows=3 packs=0",
	}, got); diff != "" {
		t.Errorf("spans (-want +got):\n%s", diff)
	}

	admin.send("POST pack?datapoint=a", "").ok()
	admin.query("2025-01-01", "2025-03-01", `{"datapoints": "a"}`)
	if after := scrape(t, uid); after["zerorow_packs_read_total"] != 2 || after["zerorow_rows_read_total"] != 3 {
		t.Errorf("after packing: got %v, want two packs and no further rows", after)
	}
}
