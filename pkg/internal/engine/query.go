// Package query answers Grafana's queries: it reads the query model, chooses
// the series, keeps to the limits and returns frames.
package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
	"zerorow/pkg/internal/visibility"
)

// Engine answers the queries of one data source.
type Engine struct {
	Client   *cassandra.Client
	Scope    cassandra.Scope
	Store    *store.Store
	Features *geo.Store // nil for a MOST store

	MaxRows, MaxSeries int
}

// Request is one query, with who asks and when.
type Request struct {
	backend.DataQuery
	Clearance visibility.Clearance
	Now       time.Time
	// Alert only shapes the answer. Any client can claim it, so it must never authorise.
	Alert bool
}

// Answer is the result of one query. Type and Report are set after a failure too.
type Answer struct {
	Frames data.Frames
	Type   string // empty unless it is a known one
	Report report.Report
}

// run is one query on its way to an answer.
type run struct {
	*Engine
	Request
	trace  *report.Collector
	origin legacy.Origin
}

var queryTypes = map[string]func(*run, context.Context) (data.Frames, error){
	"series":   (*run).series,
	"latest":   (*run).latest,
	"silences": (*run).silences,
	"list":     (*run).list,
	"cql":      (*run).cql,
	"features": (*run).features,
}

// Run answers one query.
func (e *Engine) Run(ctx context.Context, request Request) (Answer, error) {
	ctx, trace := report.Start(ctx)
	r := &run{Engine: e, Request: request, trace: trace}
	queryType, err := r.readType()
	if err != nil {
		return Answer{}, err
	}
	frames, err := queryTypes[queryType](r, ctx)
	answer := Answer{Type: queryType, Report: trace.Report()}
	if err == nil {
		answer.Frames = frames
		describe(frames[0], answer.Report)
	}
	return answer, err
}

// readType also brings the model into this plugin's own terms.
func (r *run) readType() (string, error) {
	var err error
	if len(r.JSON) == 0 {
		r.JSON = []byte("{}")
	}
	if r.JSON, r.origin, err = legacy.Query(r.JSON, r.TimeRange.From, r.TimeRange.To); err != nil {
		return "", err
	}
	r.Alert = r.Alert || r.origin == legacy.Rule
	var model struct {
		Type string `json:"queryType"`
	}
	if err := r.decode(&model); err != nil {
		return "", err
	}
	queryType := cmp.Or(model.Type, r.QueryType, "series")
	if queryTypes[queryType] == nil {
		return "", fault.Invalid.Errorf("unknown queryType %q: use series, latest, silences, list, cql or features", queryType)
	}
	return queryType, nil
}

// decode fills each model with its own fields of the query, and ignores the others.
func (r *run) decode(models ...any) error {
	for _, model := range models {
		if err := loose.Decode(r.JSON, model); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) now() int64 { return series.Time(r.Now) }

// halfOpen is the panel's range without its end, as aggregates take it.
func (r *run) halfOpen() series.Range {
	return series.Range{From: series.Time(r.TimeRange.From), To: series.Time(r.TimeRange.To)}
}

// closed is the panel's range with both its ends.
func (r *run) closed() series.Range {
	span := r.halfOpen()
	span.To = series.Shift(span.To, 1)
	return span
}

// overflow reports an answer that a limit cuts short. A panel shows what fits,
// but an alert rule must not judge by a part.
func (r *run) overflow(limit int, things, setting, remedy string) error {
	err := fault.Invalid.Errorf("the answer has more than %d %s (%s): %s", limit, things, setting, remedy)
	if r.Alert {
		return err
	}
	r.trace.Warn("Only a part is shown, as " + err.Error() + ".")
	return nil
}

func (r *run) tooManyRows(remedy string) error {
	return r.overflow(r.MaxRows, "rows", "maxRows", remedy)
}

func (r *run) tooManySeries() error {
	return r.overflow(r.MaxSeries, "series", "maxSeries", "choose fewer, or combine them")
}

// fitRows cuts the rows of a table to maxRows.
func fitRows[T any](r *run, rows []T) ([]T, error) {
	if len(rows) <= r.MaxRows {
		return rows, nil
	}
	return rows[:r.MaxRows], r.tooManyRows("narrow the query")
}

// oneOf checks a field against its choices, of which the first is the default.
func oneOf(field, value string, choices ...string) (string, error) {
	for _, choice := range choices {
		if value == choice || value == "" {
			return choice, nil
		}
	}
	last := len(choices) - 1
	return "", fault.Invalid.Errorf("unknown %s %q: use %s or %s", field, value, strings.Join(choices[:last], ", "), choices[last])
}
