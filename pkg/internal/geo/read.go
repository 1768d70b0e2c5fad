package geo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/report"
)

const plainSelectors = "id, visibility, data"

// Read visits, once each and in no order, the features that match and that the caller
// may see. Calls to visit do not overlap, and it may keep what it is given.
func (s *Store) Read(ctx context.Context, caller Caller, layer *Layer, q selection.Query, visit func(*feature.Feature) error) error {
	p, err := s.plan(ctx, caller, layer, q)
	if err != nil {
		return err
	}
	q.Times = p.times
	r := &reader{store: s, caller: caller, plan: p, query: q, visit: visit, unmet: slices.Clone(q.Filter.Names())}
	trace := report.From(ctx)
	trace.Plan(p.String())
	if err := r.readAll(ctx, trace); err != nil {
		return err
	}
	if r.decoded && r.seen.Len() == 0 {
		for _, name := range r.unmet {
			trace.Note(selection.NoValue(name))
		}
	}
	return nil
}

// reader is one run of a plan.
type reader struct {
	store  *Store
	caller Caller
	plan   *plan
	query  selection.Query
	visit  func(*feature.Feature) error

	mu      sync.Mutex
	stopped error // by visit
	// seen has the ids visited. A shape has several rows, and so has a feature while it moves.
	seen    feature.IDSet
	decoded bool     // whether any feature was
	unmet   []string // the filter's names that none of those had
}

// readAll lets Cassandra help as far as it can. An index may still be building, and a
// function may be gone or too slow, so after a failure it reads again without them.
func (r *reader) readAll(ctx context.Context, trace *report.Collector) error {
	p := r.plan
	indexed, selectors, args := p.layer.indexTerms(p.hints.Comparisons), plainSelectors, []any(nil)
	if !indexed.empty() {
		trace.Plan("Cassandra's indexes narrow the rows")
	}
	if edges := p.fenceEdges(); edges != nil {
		trace.Plan("A server function withholds the points outside the polygon")
		selectors, args = "id, visibility, "+r.store.keyspace.Qualify(keepFunction)+"(data, lon, lat, ?)", []any{edges}
	}
	reads := scanReads(indexed)
	if !p.scan {
		reads = p.partitionReads(indexed, partitionsPerList)
	}
	err := r.run(ctx, selectors, args, reads)
	if err == nil || r.stopped != nil || ctx.Err() != nil || indexed.empty() && args == nil {
		return err
	}
	trace.Plan("That failed, so the rows were read again without indexes and functions: " + firstLine(err))
	return r.run(ctx, plainSelectors, nil, p.partitionReads(clause{}, partitionsPerList))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func (r *reader) run(ctx context.Context, selectors string, args []any, reads []read) error {
	return cassandra.Explain(fault.Each(ctx, sideBySide, reads, func(ctx context.Context, _ int, one read) error {
		for page, err := range r.store.client.Pages(ctx, r.store.statement(r.plan, selectors, args, one)) {
			if err == nil {
				err = r.takePage(ctx, page)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

func (r *reader) takePage(ctx context.Context, page *cassandra.Page) error {
	var id, label string
	var blob []byte
	visible := 0
	defer func() { report.From(ctx).AddRows(visible) }()
	for ; page.Scan(&id, &label, &blob); blob = nil {
		if !r.caller.Clearance.Allows(label) {
			continue
		}
		if visible++; len(blob) == 0 { // withheld, or expired a moment before its index columns
			continue
		}
		f, err := feature.FromBlob(id, label, blob)
		if err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), r.take(ctx, &f, r.query.Matches(&f))); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) take(ctx context.Context, f *feature.Feature, matches bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !matches {
		r.decoded, r.unmet = true, slices.DeleteFunc(r.unmet, func(name string) bool { return f.Value(name) != nil })
		return nil
	}
	if size := r.seen.Size(); r.stopped == nil && r.seen.Add(f.ID) {
		if r.stopped = budget.Reserve(ctx, r.seen.Size()-size); r.stopped == nil {
			r.stopped = r.visit(f)
		}
	}
	return r.stopped
}
