package cassandra

import (
	"strings"
	"testing"
)

func TestContactPointsAreReadOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"db":             "db:9042",
		"db.example:914": "db.example:914",
		"127.0.0.2":      "127.0.0.2:9042",
		"::1":            "[::1]:9042",
		"[::1]":          "[::1]:9042",
		"[::1]:9142":     "[::1]:9142",
	} {
		if got, err := parseContact(text, 0); err != nil || got.address != want {
			t.Errorf("%s: got %q, %v; want %q", text, got.address, err, want)
		}
	}
	for _, text := range []string{"", ":9042", "db:", "db:0", "db:70000", "db:cql", "http://db", "http://db:9042", "db/keyspace", "me:hunter2@db:9042"} {
		_, err := parseContact(text, 0)
		if err == nil || !strings.Contains(err.Error(), "host:port") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want a refusal that shows the form and no password", text, err)
		}
	}
}
