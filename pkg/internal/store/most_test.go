package store

import (
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
)

func openMOST(t *testing.T, keyspace string, changes ...func(*cassandra.Config)) instance {
	client := open(t, keyspace, changes...).own().client
	return instance{NewMOST(client, schema.New(client, keyspace, nil, Tables), time.UTC), t, keyspace}
}

// Each operation dies after its first, second, third… statement, until it gets through. In a second
// pass, another process writes an old reading before each of those statements.
func TestMOSTLatestIsRightAfterAnyCut(t *testing.T) {
	keyspace, cutter := localcassandra.Keyspace(t), &cutter{}
	other, dying := openMOST(t, keyspace), openMOST(t, keyspace, func(c *cassandra.Config) { c.Dialer = cutter })
	must(dying.View(t.Context(), nil)) // connects
	const name, week = "tem1", 7 * 24 * time.Hour
	start := at("2013-01-10")
	stored := ramp(start, 60, week) // more months than one batch deletes
	allButFirst := series.Range{From: start + 1, To: series.MaxTime}
	write := func(readings series.Batch) error {
		_, err := dying.Write(t.Context(), admin, []Incoming{{Name: name, Readings: readings}}, WriteOptions{})
		return err
	}
	for operation, do := range map[string]func() error{
		"a delete":     func() error { return dying.DeleteReadings(t.Context(), admin, name, allButFirst) },
		"a write":      func() error { return write(ramp(after(start, 58, week), 200, 12*time.Hour)) },
		"a correction": func() error { return write(one(after(start, 59, week), -1)) },
	} {
		t.Run(operation, func(t *testing.T) {
			for _, racing := range []bool{false, true} {
				for n, whole := 1, false; !whole; n++ {
					other.write(name, stored)
					other.remove(name, after(start, 59, week)+1, after(start, 100, week))

					sent := 0
					cutter.setGate(func() bool {
						if sent++; racing && sent <= n {
							other.write(name, one(start, 0))
						}
						return sent <= n
					})
					err := do()
					cutter.setGate(nil)
					if whole = sent <= n; whole && err != nil {
						t.Fatal(err)
					}
					rows, _ := other.read(name)
					if got, want := other.latest(name), rows.At(rows.Len()-1); !samePoint(got, &want) {
						t.Fatalf("cut after %d statements (racing: %v): the latest is %v, and the newest row %v", n, racing, got, want)
					}
				}
			}
		})
	}
}
