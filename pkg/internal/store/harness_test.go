package store

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/visibility"
)

func TestMain(m *testing.M) { localcassandra.Main(m) }

var admin = Caller{Clearance: visibility.NewClearance("ops"), MayDelete: true, Force: true}

// instance is one process's store. Its helpers panic, so that any goroutine may call them.
type instance struct {
	*Store
	t        testing.TB
	keyspace string
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// open returns a store that packs only on request. Changes adjust its connection.
func open(t testing.TB, keyspace string, changes ...func(*cassandra.Config)) instance {
	return openPacking(t, keyspace, series.Forever, changes...)
}

func openPacking(t testing.TB, keyspace string, packAfter time.Duration, changes ...func(*cassandra.Config)) instance {
	config := cassandra.Config{
		Hosts: strings.Split(localcassandra.Address(t), ","), Consistency: gocql.LocalQuorum,
		DiscoverHosts: true, Timeout: time.Minute, AllowWrites: true,
	}
	for _, change := range changes {
		change(&config)
	}
	client := cassandra.NewClient(config)
	s := New(client, schema.New(client, keyspace, nil, Tables), packAfter, nil)
	t.Cleanup(func() { s.Close(); client.Close() })
	return instance{s, t, keyspace}
}

func at(text string) int64 {
	return series.Time(must(time.Parse("2006-01-02T15:04", (text + "T00:00")[:16])))
}

func after(t int64, n int, unit time.Duration) int64 { return t + int64(n)*int64(unit) }

func one(t int64, value float64) series.Batch {
	return series.Batch{Times: []int64{t}, Values: []float64{value}}
}

// ramp returns count readings with the values 0, 1, 2 and so on.
func ramp(from int64, count int, spacing time.Duration) series.Batch {
	var readings series.Batch
	for i := range count {
		readings.Append(after(from, i, spacing), float64(i))
	}
	return readings
}

func patches(patch string) []Patch {
	var p Patch
	check(json.Unmarshal([]byte(patch), &p))
	return []Patch{p}
}

func (s instance) save(patch string) {
	must(s.SaveDatapoints(s.t.Context(), admin, patches(patch)))
}

func (s instance) own() *shared { return s.layout.(*shared) }

// settleNow settles a datapoint as its task would later. No change to it may be under way.
func (s instance) settleNow(key string) {
	d := must(s.own().catalog(s.t.Context())).entry(key)
	if d.unsettled != 0 {
		check(s.own().settle(s.t.Context(), d, cassandra.NextStamp()))
	}
}

// packNow packs what it can, without waiting for marks to close.
func (s instance) packNow(d *Datapoint) {
	days := must(s.own().readDays(s.t.Context(), d, series.Always))
	for _, p := range append(days.months(), days...) {
		if err := s.own().pack(s.t.Context(), d, p); !errors.Is(err, errChanging) {
			check(err)
		}
	}
}

func (s instance) datapoint(name string) *Datapoint { return must(s.find(s.t.Context(), admin, name)) }

func (s instance) write(name string, readings series.Batch) Written {
	return must(s.Write(s.t.Context(), admin, []Incoming{{Name: name, Readings: readings}}, WriteOptions{}))
}

// remove deletes the readings between two times, both included.
func (s instance) remove(name string, from, to int64) {
	check(s.DeleteReadings(s.t.Context(), admin, name, series.Range{From: from, To: to + 1}))
}

func (s instance) pack(name string) int { return must(s.Pack(s.t.Context(), admin, name)) }

func (s instance) latest(name string) *series.Point {
	return must(s.Latest(s.t.Context(), []*Datapoint{s.datapoint(name)}))[0]
}

// read returns all of a datapoint's readings, and how they were read.
func (s instance) read(name string) (series.Batch, report.Report) {
	var readings series.Batch
	ctx, trace := report.Start(s.t.Context())
	check(s.Read(ctx, s.datapoint(name), series.Always, series.Reader{Sink: &readings}))
	return readings, trace.Report()
}

// readByDay is read without the months' packs.
func (s instance) readByDay(name string) (series.Batch, report.Report) {
	var readings series.Batch
	ctx, trace := report.Start(s.t.Context())
	d := s.datapoint(name)
	must(s.own().readByDay(ctx, d, d.retained(), series.Reader{Sink: &readings}))
	return readings, trace.Report()
}

// rows returns a datapoint's rows as they lie in Cassandra, in these buckets.
func (s instance) rows(name string, buckets ...int) series.Batch {
	var rows series.Batch
	var ts time.Time
	var value float64
	iter := localcassandra.Session(s.t).Query("SELECT ts, value FROM "+s.keyspace+".readings WHERE datapoint = ? AND bucket IN ?", name, buckets).Iter()
	for iter.Scan(&ts, &value) {
		rows.Append(ts.UnixNano(), value)
	}
	check(iter.Close())
	return rows
}

func (s instance) count(table, name string) (n int) {
	check(localcassandra.Session(s.t).Query("SELECT count(*) FROM "+s.keyspace+"."+table+" WHERE datapoint = ? ALLOW FILTERING", name).Scan(&n))
	return n
}

func same(a, b series.Batch) bool {
	if !slices.Equal(a.Times, b.Times) {
		return false
	}
	for i := range a.Times {
		if !samePoint(new(a.At(i)), new(b.At(i))) {
			return false
		}
	}
	return true
}

// eventually waits for background work, for as long as the test may run.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}
