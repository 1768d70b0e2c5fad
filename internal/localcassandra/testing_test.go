package localcassandra_test

import (
	"strings"
	"testing"

	"zerorow/internal/localcassandra"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

func TestKeyspaceIsDroppedWhenItsTestEnds(t *testing.T) {
	var name string
	found := func() (count int) {
		query := localcassandra.Session(t).Query("SELECT count(*) FROM system_schema.keyspaces WHERE keyspace_name = ?", name)
		if err := query.Scan(&count); err != nil {
			t.Fatal(err)
		}
		return count
	}
	t.Run("while it runs", func(t *testing.T) {
		name = localcassandra.CreateKeyspace(t)
		if found() != 1 {
			t.Errorf("%s was not created", name)
		}
	})
	if found() != 0 {
		t.Errorf("%s was left behind", name)
	}
}

func TestMissingJavaIsNamed(t *testing.T) {
	for _, variable := range []string{"PATH", "JAVA_HOME", "JAVA17_HOME"} {
		t.Setenv(variable, "")
	}
	_, err := localcassandra.Start(t.Context(), localcassandra.Options{})
	if err == nil || !strings.Contains(err.Error(), "needs Java 17") {
		t.Errorf("got %v, want a message that names Java 17", err)
	}
}
