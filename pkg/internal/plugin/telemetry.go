package plugin

import (
	"context"
	"sync"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend/log"
	"github.com/grafana/grafana-plugin-sdk-go/backend/tracing"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"zerorow/pkg/internal/ingest"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/store"
)

// The SDK serves the default registry. No label holds a caller's text, so the number of series is bounded.
var (
	durations = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "zerorow_request_duration_seconds", Help: "Time taken by queries and resource requests.",
		Buckets: []float64{.002, .01, .05, .25, 1, 5, 30},
	}, []string{"datasource", "operation"})

	errorsSeen     = counter("zerorow_errors_total", "Queries and resource requests that failed.", "operation", "cause")
	partitionsRead = counter("zerorow_partitions_read_total", "Partitions that queries read.")
	rowsRead       = counter("zerorow_rows_read_total", "Raw rows that queries read.")
	packsRead      = counter("zerorow_packs_read_total", "Packs and summaries that stood in for rows.")
	thingsStored   = counter("zerorow_stored_total", "Readings and features written.", "kind")
	thingsSkipped  = counter("zerorow_skipped_total", "Lines, fields and samples that were left out of writes.", "reason")

	backlogs = &backlogGauge{
		description: prometheus.NewDesc("zerorow_pack_backlog_days", "Finished days that wait to be packed.", []string{"datasource"}, nil),
	}
)

func init() { prometheus.MustRegister(backlogs) }

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"datasource"}, labels...))
}

// telemetry records the work of one data source.
type telemetry struct{ uid string }

func (t telemetry) stored(kind string, count int) {
	thingsStored.WithLabelValues(t.uid, kind).Add(float64(count))
}

// skipped counts what a write left out, and logs its first fault. Agents do not read the answer to a write that passed.
func (t telemetry) skipped(ctx context.Context, write ingest.Report) {
	for reason, count := range write.Skipped {
		thingsSkipped.WithLabelValues(t.uid, reason).Add(float64(count))
	}
	if write.FirstSkipped != "" {
		log.DefaultLogger.FromContext(ctx).Warn("Part of a write was skipped", "skipped", write.Skipped, "first", write.FirstSkipped)
	}
}

// measurement is a query or resource request under way.
type measurement struct {
	uid   string
	began time.Time
	span  trace.Span
}

// start leaves the naming to end, since a query's type is known only once it has been read.
func (t telemetry) start(ctx context.Context) (context.Context, measurement) {
	ctx, span := tracing.DefaultTracer().Start(ctx, "request")
	return ctx, measurement{t.uid, time.Now(), span}
}

func (m measurement) read(report report.Report) {
	partitionsRead.WithLabelValues(m.uid).Add(float64(report.Partitions))
	rowsRead.WithLabelValues(m.uid).Add(float64(report.Rows))
	packsRead.WithLabelValues(m.uid).Add(float64(report.Packs))
	m.span.SetAttributes(attribute.Int("partitions", report.Partitions), attribute.Int("rows", report.Rows), attribute.Int("packs", report.Packs))
}

func (m measurement) end(operation string, failed *failure) {
	durations.WithLabelValues(m.uid, operation).Observe(time.Since(m.began).Seconds())
	if failed != nil {
		errorsSeen.WithLabelValues(m.uid, operation, string(failed.kind)).Inc()
		m.span.SetAttributes(attribute.String("cause", string(failed.kind)))
		m.span.SetStatus(codes.Error, failed.message)
	}
	m.span.SetName(operation)
	m.span.End()
}

// backlogGauge asks the open stores at each scrape.
type backlogGauge struct {
	description *prometheus.Desc
	stores      sync.Map // *store.Store to its data source's uid
}

func (g *backlogGauge) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- g.description }

func (g *backlogGauge) Collect(metrics chan<- prometheus.Metric) {
	// A uid has two stores for a moment after its settings change, and a repeated series would fail the scrape.
	days := map[string]int{}
	for open, uid := range g.stores.Range {
		days[uid.(string)] += open.(*store.Store).Backlog()
	}
	for uid, count := range days {
		metrics <- prometheus.MustNewConstMetric(g.description, prometheus.GaugeValue, float64(count), uid)
	}
}
