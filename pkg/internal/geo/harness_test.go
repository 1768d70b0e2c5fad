package geo

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/visibility"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

var (
	now      = time.Now().Truncate(time.Second)
	admin    = Caller{Clearance: visibility.NewClearance("ops", "eu"), MayDelete: true, Now: now}
	operator = Caller{Clearance: visibility.NewClearance("ops"), Now: now}
	stranger = Caller{Now: now}
)

// newStore returns a store in a keyspace that does not exist yet.
func newStore(t *testing.T) *Store { return storeIn(t, localcassandra.Keyspace(t)) }

func storeIn(t *testing.T, keyspace string) *Store { return storeThrough(t, keyspace, nil) }

func storeThrough(t *testing.T, keyspace string, dialer gocql.Dialer) *Store {
	client := cassandra.NewClient(cassandra.Config{
		Hosts: []string{localcassandra.Address(t)}, Consistency: gocql.LocalQuorum, DiscoverHosts: true, Timeout: time.Minute, AllowWrites: true,
		Dialer: dialer,
	})
	t.Cleanup(client.Close)
	return New(client, schema.New(client, keyspace, nil, Tables))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func tryPut(t *testing.T, s *Store, caller Caller, definition string) error {
	t.Helper()
	var change Change
	if err := json.Unmarshal([]byte(definition), &change); err != nil {
		t.Fatal(err)
	}
	_, err := s.PutLayers(t.Context(), caller, []Change{change})
	return err
}

func put(t *testing.T, s *Store, definition string) {
	t.Helper()
	if err := tryPut(t, s, admin, definition); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, s *Store, layer string, features ...feature.Feature) {
	t.Helper()
	must(s.Write(t.Context(), admin, layer, features))(t)
}

// at returns a feature. Its properties are names and values in turn.
func at(t *testing.T, id, wkt string, properties ...any) feature.Feature {
	t.Helper()
	f := feature.Feature{ID: id, Geometry: must(shape.ParseWKT(wkt))(t)}
	for pair := range slices.Chunk(properties, 2) {
		f.Properties = f.Properties.Append(pair[0].(string), pair[1])
	}
	return f
}

func timed(f feature.Feature, when time.Time) feature.Feature {
	f.Time, f.Timed = when.UnixNano(), true
	return f
}

func labelled(f feature.Feature, label string) feature.Feature {
	f.Visibility = label
	return f
}

func where(t *testing.T, bbox, filter string) selection.Query {
	t.Helper()
	return must(selection.ParseQuery(bbox, filter))(t)
}

// find returns the sorted ids that a query visits, and what the inspector would show.
func find(t *testing.T, s *Store, caller Caller, layer string, q selection.Query) ([]string, report.Report) {
	t.Helper()
	ctx, trace := report.Start(context.Background())
	var ids []string
	err := s.Read(ctx, caller, must(s.Layer(ctx, layer))(t), q, func(f *feature.Feature) error {
		ids = append(ids, f.ID)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(ids)
	return ids, trace.Report()
}

func expect(t *testing.T, s *Store, caller Caller, layer string, q selection.Query, want ...string) {
	t.Helper()
	if got, report := find(t, s, caller, layer, q); !slices.Equal(got, want) {
		t.Errorf("found %q, want %q\n%s", got, want, report.CQL)
	}
}

// rowsIn counts the rows of a table behind the store's back.
func rowsIn(t *testing.T, s *Store, table, clause string, values ...any) (rows int) {
	t.Helper()
	if err := localcassandra.Session(t).Query("SELECT count(*) FROM "+s.keyspace.Qualify(table)+clause, values...).Scan(&rows); err != nil {
		t.Fatal(err)
	}
	return rows
}
