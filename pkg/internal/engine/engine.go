// Package engine answers Grafana's queries. It opens the sources that a query
// names, and wires the other packages together:
//
//	JSON -> query.Parse -> sources -> eval -> frames
package engine

import (
	"context"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/frames"
	"zerorow/pkg/internal/geo"
	"zerorow/pkg/internal/legacy"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/store"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/visibility"
)

// Engine answers the queries of one data source.
type Engine struct {
	Client   *cassandra.Client
	Scope    cassandra.Scope
	Store    *store.Store
	Features *geo.Store   // nil for a MOST store
	Cache    *table.Cache // of mapped tables; nil for none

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
	q         *query.Query
	clearance visibility.Clearance
	catalog   *catalog
	// lasting is where to reserve the frames' memory, which must outlast that of the work.
	lasting context.Context
}

// Run answers one query. The memory of its frames stays reserved in ctx.
func (e *Engine) Run(ctx context.Context, request Request) (Answer, error) {
	q, err := e.parse(request)
	if err != nil {
		return Answer{Type: q.Type}, err
	}
	ctx, collector := report.Start(ctx)
	for _, text := range q.Warnings {
		collector.Warn(text)
	}
	for _, text := range q.Notes {
		collector.Note(text)
	}
	r := &run{e, q, request.Clearance, e.newCatalog(request.Clearance, q.MaxHold(), q.Now), ctx}
	ctx, release := budget.Scope(ctx)
	defer release()
	result, err := r.answer(ctx)
	answer := Answer{Type: q.Type, Report: collector.Report()}
	if err == nil {
		answer.Frames = result
		frames.Describe(result[0], answer.Report)
	}
	return answer, err
}

func (e *Engine) parse(request Request) (*query.Query, error) {
	if len(request.JSON) == 0 {
		request.JSON = []byte("{}")
	}
	from, to := request.TimeRange.From, request.TimeRange.To
	text, origin, err := legacy.Query(request.JSON, from, to)
	if err != nil {
		return &query.Query{}, err
	}
	return query.Parse(query.Request{
		JSON: text, Type: request.QueryType, Translated: origin != legacy.Own, From: from, To: to, Now: request.Now,
		Interval: request.Interval, MaxDataPoints: request.MaxDataPoints, Alert: request.Alert || origin == legacy.Rule,
		Limits: query.Limits{MaxRows: e.MaxRows, MaxSeries: e.MaxSeries},
	})
}

func (r *run) answer(ctx context.Context) (data.Frames, error) {
	switch q := r.q; {
	case q.List != nil:
		return r.list(ctx)
	case q.CQL != nil:
		return r.cql(ctx)
	case q.Features != nil:
		return r.features(ctx)
	case q.Rows != nil:
		return r.rows(ctx)
	}
	inputs, err := r.inputs(ctx)
	switch {
	case err != nil:
		return nil, err
	case r.q.Latest != nil:
		return r.frames(eval.Latest(ctx, r.q, inputs))
	case r.q.Silences != nil:
		return r.frames(eval.Silences(ctx, r.q, inputs))
	}
	return r.series(ctx, inputs...)
}

// inputs opens the query's table, or else its datapoints.
func (r *run) inputs(ctx context.Context) ([]*eval.Input, error) {
	if r.q.Table == nil {
		return r.catalog.choose(ctx, r.q.Selection, r.q.Alert)
	}
	in, err := r.openTable(ctx)
	return []*eval.Input{in}, err
}

func (r *run) series(ctx context.Context, inputs ...*eval.Input) (data.Frames, error) {
	return r.frames(eval.Series(ctx, r.q, r.catalog, inputs))
}

func (r *run) frames(result eval.Result, err error) (data.Frames, error) {
	if err != nil {
		return nil, err
	}
	return frames.Of(r.lasting, result, r.q.Alias)
}
