package meta

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

func TestPartitionsAreListedWithoutDistinct(t *testing.T) {
	client := cassandra.NewClient(cassandra.Config{Hosts: strings.Split(localcassandra.Address(t), ","), Consistency: gocql.LocalQuorum, Timeout: time.Minute})
	defer client.Close()
	keyspace, session := localcassandra.CreateKeyspace(t), localcassandra.Session(t)
	localcassandra.Exec(t, "CREATE TABLE "+keyspace+".t (a int, b text, c int, PRIMARY KEY ((a, b), c))")
	for a := range 12 {
		batch := session.NewBatch(gocql.UnloggedBatch)
		for c := range 1 + a*a*2 {
			batch.Query("INSERT INTO "+keyspace+".t (a, b, c) VALUES (?, 'x', ?)", a, c)
		}
		if err := session.ExecuteBatch(batch); err != nil {
			t.Fatal(err)
		}
	}
	table, err := Describe(t.Context(), client, cassandra.Scope{}, keyspace, "t")
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range []int{5, 100} {
		var want, got []string
		wantAll, err := table.Partitions(t.Context(), client, limit, func(key []Term) { want = append(want, key[0].Value.String()) })
		if err != nil {
			t.Fatal(err)
		}
		all, err := table.partitionsByToken(t.Context(), client, limit, func(key []Term) { got = append(got, key[0].Value.String()) })
		if err != nil || all != wantAll || !slices.Equal(got, want) || len(got) != min(limit, 12) {
			t.Errorf("with a limit of %d: got %v, %t and %v, want %v and %t", limit, got, all, err, want, wantAll)
		}
	}
}
