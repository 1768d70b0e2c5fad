package geo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/report"
)

// A function's name has its version, so that releases can share a cluster.
const (
	keepFunction  = "zerorow_keep_1"
	stepFunction  = "zerorow_fold_step_1"
	finalFunction = "zerorow_fold_final_1"
	foldAggregate = "zerorow_fold_1"

	// maxFenceEdges keeps a call short: by default a node shuts down over one that takes 1.5 s.
	maxFenceEdges = 1000
	// maxFolds bounds a fold's statements, which take one partition each.
	maxFolds = 256
)

// locateInJava sets where to 1 if lon and lat are inside the edges, and to -1 if outside.
// It leaves 0 for a shape, and for a point so near an edge that Go must decide.
const locateInJava = `
  int where = 0;
  if (lon != null && lat != null) {
    where = edges == null || edges.isEmpty() ? 1 : -1;
    for (int i = 0; edges != null && i < edges.size() && where != 0; i += 4) {
      double x1 = edges.get(i), y1 = edges.get(i + 1), x2 = edges.get(i + 2), y2 = edges.get(i + 3);
      if (lat < Math.min(y1, y2) || lat > Math.max(y1, y2) || lon > Math.max(x1, x2)) continue;
      double left = (x2 - x1) * (lat - y1), right = (y2 - y1) * (lon - x1);
      if (lon >= Math.min(x1, x2) && Math.abs(left - right) <= 1e-12 * (Math.abs(left) + Math.abs(right))) where = 0;
      else if ((y1 > lat) != (y2 > lat) && (lon < Math.min(x1, x2) || (left > right) == (y2 > lat))) where = -where;
    }
  }`

// The fold keeps a tally for each label, so Go still decides which of them the caller sees.
const (
	foldState  = "map<text, frozen<list<double>>>"
	foldInJava = locateInJava + `
  Map<String, List<Double>> next = new HashMap<String, List<Double>>();
  if (state != null) next.putAll(state);
  if (where < 0 || label == null || at != null && (at.getTime() < since.getTime() || at.getTime() >= until.getTime())) return next;
  List<Double> t = next.get(label);
  double unsure = 0, count = 0, sum = 0, low = Double.POSITIVE_INFINITY, high = Double.NEGATIVE_INFINITY;
  if (t != null) { unsure = t.get(0); count = t.get(1); sum = t.get(2); low = t.get(3); high = t.get(4); }
  if (where == 0) unsure++;
  else if (number != null) { count++; sum += number; low = Math.min(low, number); high = Math.max(high, number); }
  next.put(label, Arrays.asList(unsure, count, sum, low, high));
  return next;`
)

func (s *Store) installFunctions(ctx context.Context) error {
	const function = "CREATE FUNCTION IF NOT EXISTS %s (%s) CALLED ON NULL INPUT RETURNS %s LANGUAGE java AS $$%s$$"
	name := s.keyspace.Qualify
	for _, cql := range []string{
		fmt.Sprintf(function, name(keepFunction), "data blob, lon double, lat double, edges list<double>", "blob",
			locateInJava+"\n  return where < 0 ? null : data;"),
		fmt.Sprintf(function, name(stepFunction), "state "+foldState+
			", label text, number double, at timestamp, since timestamp, until timestamp, lon double, lat double, edges list<double>", foldState, foldInJava),
		// It does nothing, but gocql panics on reading the schema of an aggregate without one.
		fmt.Sprintf(function, name(finalFunction), "state "+foldState, foldState, "return state;"),
		fmt.Sprintf("CREATE AGGREGATE IF NOT EXISTS %s (text, double, timestamp, timestamp, timestamp, double, double, list<double>) SFUNC %s STYPE %s FINALFUNC %s INITCOND {}",
			name(foldAggregate), stepFunction, foldState, finalFunction),
	} {
		if err := s.client.Define(ctx, cql); err != nil {
			return err
		}
	}
	return nil
}

// edgeList is the edges of polygons, as an argument of a function.
type edgeList []float64

// Literal shortens the list for the query inspector.
func (e edgeList) Literal() string { return fmt.Sprintf("[/* %d edges */]", len(e)/4) }

// fenceEdges returns the filter's polygon, if the layer's functions should test it.
func (p *plan) fenceEdges() edgeList {
	if !p.layer.ServerFunctions || p.hints.Fence == nil {
		return nil
	}
	if edges := p.hints.Fence.Edges(); len(edges) <= 4*maxFenceEdges {
		return edges
	}
	return nil
}

// Tally sums up some numbers.
type Tally struct{ Count, Sum, Min, Max float64 }

// Fold has Cassandra tally a property of the matching features, or count them if property
// is empty. It returns nil where the answer might not be the one that Read would give.
func (s *Store) Fold(ctx context.Context, caller Caller, layer *Layer, q selection.Query, property string) (*Tally, error) {
	column := "lon" // which every point has
	if property != "" {
		column, _ = columnsOf(property)
	}
	if !layer.ServerFunctions || !q.Filter.Hints().OnlyFence || len(q.Area) > 1 || property != "" && !slices.Contains(layer.Filled, property) {
		return nil, nil
	}
	p, err := s.plan(ctx, caller, layer, q)
	if err != nil {
		return nil, err
	}
	edges, reads := p.fenceEdges(), p.partitionReads(clause{}, 1)
	if edges == nil && p.hints.Fence != nil || len(reads) > maxFolds || slices.ContainsFunc(p.needs, func(n need) bool { return n.shapes }) {
		return nil, nil
	}

	trace := report.From(ctx)
	trace.Plan("Plan: a server function folds the rows of each partition")
	from, to := p.times.Millis()
	selectors := s.keyspace.Qualify(foldAggregate) + "(visibility, " + column + ", time, ?, ?, lon, lat, ?)"
	args := []any{cassandra.Millis(from), cassandra.Millis(to), append(edgeList{}, edges...)}
	total, unsure := Tally{Min: math.Inf(1), Max: math.Inf(-1)}, 0.0
	var mu sync.Mutex
	err = fault.Each(ctx, sideBySide, reads, func(ctx context.Context, _ int, one read) error {
		var byLabel map[string][]float64
		_, err := s.client.First(ctx, s.statement(p, selectors, args, one), &byLabel)
		mu.Lock()
		defer mu.Unlock()
		for label, t := range byLabel {
			if caller.Clearance.Allows(label) {
				unsure += t[0]
				total = Tally{total.Count + t[1], total.Sum + t[2], min(total.Min, t[3]), max(total.Max, t[4])}
			}
		}
		return err
	})
	switch {
	case ctx.Err() != nil:
		return nil, cassandra.Explain(ctx.Err())
	case err != nil:
		trace.Plan("That failed: " + firstLine(err))
	case unsure > 0:
		trace.Plan("That met a point on the polygon's edge, which Go must judge")
	default:
		return &total, nil
	}
	return nil, nil
}
