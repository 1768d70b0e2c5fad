package localcassandra

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gocql/gocql"
)

// Connect opens a plain driver session, for preparing data and checking it behind the plugin's back.
// Each of changes adjusts the driver's configuration first.
func Connect(address string, changes ...func(*gocql.ClusterConfig)) (*gocql.Session, error) {
	config := gocql.NewCluster(strings.Split(address, ",")...)
	config.ProtoVersion = 4
	config.Timeout = time.Minute
	config.ConnectTimeout = 30 * time.Second
	config.WriteCoalesceWaitTime = 0
	config.DisableSkipMetadata = true // or a table that was altered is decoded by its old columns
	for _, change := range changes {
		change(config)
	}
	return config.CreateSession()
}

// shared is the node of a test binary. It starts on first use, so that tests which need none run at once.
var shared struct {
	underMain bool
	once      sync.Once
	address   string
	session   *gocql.Session
	stop      func() error
	err       error
}

// Main runs a package's tests, and then stops the node if they started one. Call it from TestMain.
func Main(m *testing.M) {
	shared.underMain = true
	m.Run()
	if shared.session != nil {
		shared.session.Close()
	}
	if shared.stop != nil {
		if err := shared.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping Cassandra:", err)
		}
	}
}

// Address returns the contact points of the tests' cluster: the one named in Variable, or a node of their own.
func Address(t testing.TB) string {
	t.Helper()
	if !shared.underMain {
		t.Fatal("this package needs: func TestMain(m *testing.M) { localcassandra.Main(m) }")
	}
	shared.once.Do(func() {
		shared.address, shared.stop, shared.err = Use(context.Background(), Options{Progress: os.Stderr})
		if shared.err == nil {
			shared.session, shared.err = Connect(shared.address)
		}
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.address
}

// Session returns a session on the tests' cluster. All tests share it, so none may close it.
func Session(t testing.TB) *gocql.Session {
	t.Helper()
	Address(t)
	return shared.session
}

// Exec runs a statement on the tests' cluster, and ends the test if it fails.
func Exec(t testing.TB, statement string, values ...any) {
	t.Helper()
	if err := Session(t).Query(statement, values...).Exec(); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// FreshName returns a keyspace name that nobody else uses.
func FreshName(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:12])
}

// Keyspace returns the name of a keyspace that does not exist yet, and drops it when the test ends.
func Keyspace(t testing.TB) string {
	t.Helper()
	Address(t)
	name := FreshName("test")
	t.Cleanup(func() { Exec(t, "DROP KEYSPACE IF EXISTS "+name) })
	return name
}

// CreateKeyspace creates an empty keyspace with one replica, and drops it when the test ends.
func CreateKeyspace(t testing.TB) string {
	t.Helper()
	name := Keyspace(t)
	Exec(t, "CREATE KEYSPACE "+name+" WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
	return name
}

// Release returns the version of the tests' cluster, such as 4.1.10.
func Release(t testing.TB) (release string) {
	t.Helper()
	if err := Session(t).Query("SELECT release_version FROM system.local").Scan(&release); err != nil {
		t.Fatal(err)
	}
	return release
}

// Major returns the major version of the tests' cluster, for the few features that 4.1 lacks.
func Major(t testing.TB) int {
	t.Helper()
	release := Release(t)
	var major int
	if _, err := fmt.Sscanf(release, "%d.", &major); err != nil {
		t.Fatalf("release %q: %v", release, err)
	}
	return major
}
