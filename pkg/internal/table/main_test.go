package table_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/propose"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

const day = 24 * time.Hour

// A plant is a keyspace of somebody else's tables.
type plant struct {
	client *cassandra.Client
	scope  cassandra.Scope
	cache  *table.Cache
}

type row = map[string]any

func newPlant(t *testing.T) plant {
	t.Helper()
	client := cassandra.NewClient(cassandra.Config{
		Hosts: strings.Split(localcassandra.Address(t), ","), Consistency: gocql.LocalQuorum, Timeout: time.Minute,
	})
	t.Cleanup(client.Close)
	return plant{client: client, scope: cassandra.Scope{Default: localcassandra.CreateKeyspace(t), Store: "zerorow"}}
}

func (p plant) create(t *testing.T, name, definition string, rows ...row) {
	t.Helper()
	localcassandra.Exec(t, "CREATE TABLE "+cassandra.Quote(p.scope.Default, name)+" "+definition)
	p.insert(t, name, rows...)
}

func (p plant) insert(t *testing.T, name string, rows ...row) {
	t.Helper()
	session := localcassandra.Session(t)
	for some := range slices.Chunk(rows, 100) {
		batch := session.NewBatch(gocql.UnloggedBatch)
		for _, r := range some {
			text, err := json.Marshal(r)
			must(t, err)
			batch.Query("INSERT INTO "+cassandra.Quote(p.scope.Default, name)+" JSON ? DEFAULT UNSET", string(text))
		}
		must(t, session.ExecuteBatch(batch))
	}
}

// specOf reads a table object without its braces.
func specOf(t *testing.T, name, keys string) tablespec.Spec {
	t.Helper()
	spec := tablespec.Spec{Name: name}
	must(t, loose.Decode([]byte("{"+keys+"}"), &spec))
	return spec
}

// answer is each series' readings, by its labels as in "field=value sensor=a".
type answer map[string][]series.Point

func spellLabels(labels series.Labels) string {
	return strings.Join(slice.Map(slices.Sorted(maps.Keys(labels)), func(name string) string { return name + "=" + labels[name] }), " ")
}

func (p plant) tryRead(t *testing.T, spec tablespec.Spec, r series.Range) (answer, report.Report, error) {
	ctx, trace := report.Start(t.Context())
	source, err := table.Open(ctx, p.client, p.scope, spec)
	if err != nil {
		return nil, trace.Report(), err
	}
	source.Cache = p.cache
	got, err := readAll(ctx, source, r)
	return got, trace.Report(), err
}

func readAll(ctx context.Context, source *table.Source, r series.Range) (answer, error) {
	got, opened := answer{}, map[string]bool{}
	err := source.Read(ctx, r, func(labels series.Labels) (series.Reader, error) {
		name := spellLabels(labels)
		if opened[name] {
			return series.Reader{}, fmt.Errorf("series %s was opened twice", name)
		}
		opened[name] = true
		return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error {
			for i := range b.Len() {
				got[name] = append(got[name], b.At(i))
			}
			return nil
		})}, nil
	})
	return got, err
}

// read fails on a warning too.
func (p plant) read(t *testing.T, spec tablespec.Spec, r series.Range) answer {
	t.Helper()
	got, report, err := p.tryRead(t, spec, r)
	must(t, err)
	if len(report.Warnings) > 0 || strings.Contains(report.CQL, "FILTERING") && !bool(spec.AllowScan) {
		t.Errorf("warnings %q from\n%s", report.Warnings, report.CQL)
	}
	return got
}

func (p plant) latest(t *testing.T, spec tablespec.Spec, r series.Range) (answer, report.Report) {
	t.Helper()
	ctx, trace := report.Start(t.Context())
	found, err := p.open(t, spec).Latest(ctx, r)
	must(t, err)
	return answerOf(found), trace.Report()
}

func (p plant) open(t *testing.T, spec tablespec.Spec) *table.Source {
	t.Helper()
	source, err := table.Open(t.Context(), p.client, p.scope, spec)
	must(t, err)
	source.Cache = p.cache
	return source
}

func answerOf(found []series.Latest) answer {
	got := answer{}
	for _, l := range found {
		got[spellLabels(l.Labels)] = append(got[spellLabels(l.Labels)], l.Point)
	}
	return got
}

func (p plant) propose(t *testing.T, name string) propose.Proposal {
	t.Helper()
	proposal, err := propose.Propose(t.Context(), p.client, p.scope, "", name)
	must(t, err)
	return proposal
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.1500s", what, diff)
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != fault.Invalid || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func at(text string) time.Time {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	panic("not a time: " + text)
}

func between(from, to string) series.Range {
	return series.Range{From: at(from).UnixNano(), To: at(to).UnixNano()}
}

func point(when string, value float64) series.Point {
	return series.Point{Time: at(when).UnixNano(), Value: value}
}

func within(points []series.Point, r series.Range) []series.Point {
	return slice.Filter(points, func(p series.Point) bool { return r.Contains(p.Time) })
}

func in(zone string, t time.Time) time.Time {
	location, err := time.LoadLocation(zone)
	if err != nil {
		panic(err)
	}
	return t.In(location)
}

func midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}

func monthStart(t time.Time) time.Time { return midnight(t).AddDate(0, 0, 1-t.Day()) }

func dateOf(t time.Time) string { return t.Format(time.DateOnly) }
