package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
)

// cutter is a dialer that asks its gate before each statement. In place of
// one that may not pass, Cassandra gets nonsense, and so refuses it at once.
type cutter struct {
	mu   sync.Mutex
	gate func() (passes bool)
}

func (c *cutter) setGate(gate func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gate = gate
}

func (c *cutter) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return cutConn{conn, c, make(chan struct{}, 1)}, nil
}

type cutConn struct {
	net.Conn
	cutter   *cutter
	answered chan struct{}
}

func (c cutConn) Read(answer []byte) (int, error) {
	n, err := c.Conn.Read(answer)
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return n, err
}

// Write gets one whole frame of the native protocol. Behind a gate it waits for the answer, so nothing lands after a cut.
func (c cutConn) Write(frame []byte) (int, error) {
	const opcodeAt, query, execute, batch = 4, 0x07, 0x0a, 0x0d
	c.cutter.mu.Lock()
	defer c.cutter.mu.Unlock()
	if c.cutter.gate == nil {
		return c.Conn.Write(frame)
	}
	sent := frame
	if slices.Contains([]byte{query, execute, batch}, frame[opcodeAt]) && !c.cutter.gate() {
		const body = "\x00\x00\x00\x03CUT\x00\x01\x00"
		sent = append(binary.BigEndian.AppendUint32([]byte{frame[0], 0, frame[2], frame[3], query}, uint32(len(body))), body...)
	}
	select {
	case <-c.answered:
	default:
	}
	_, err := c.Conn.Write(sent)
	if err == nil {
		<-c.answered
	}
	return len(frame), err
}

// cutStart is the first of the two days on which the cut operations work.
var cutStart = at("2025-01-31")

// wantAgreement checks that every way to read a datapoint gives its rows.
func wantAgreement(t *testing.T, s instance, name string) series.Batch {
	t.Helper()
	rows := s.rows(s.datapoint(name).key, 202501, 202502)
	byMonth, _ := s.read(name)
	byDay, _ := s.readByDay(name)
	if sum, _ := total(s, name); !same(byMonth, rows) || !same(byDay, rows) || rows.Len() > 0 && sum != sumOf(rows) {
		t.Fatalf("%s: %d rows add up to %v, but months give %d (%v), days %d (%v) and summaries %v",
			name, rows.Len(), sumOf(rows), byMonth.Len(), sumOf(byMonth), byDay.Len(), sumOf(byDay), sum)
	}
	var last *series.Point
	if rows.Len() > 0 {
		last = new(rows.At(rows.Len() - 1))
	}
	wantLatest(t, s, name, last)
	return rows
}

// Each operation is cut after its first, second, third… statement, until it gets through. Nothing is sent again,
// and another process packs at some step before the cut and again after it.
func TestOperationsCutAfterEachStatement(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	observer, cutter := open(t, keyspace), &cutter{}
	client := open(t, keyspace, func(c *cassandra.Config) { c.Dialer = cutter }).own().client
	packed := ramp(cutStart, 192, 15*time.Minute)
	write := func(readings series.Batch) func(context.Context, *Store, string) error {
		return func(ctx context.Context, s *Store, name string) error {
			_, err := s.Write(ctx, admin, []Incoming{{Name: name, Readings: readings}}, WriteOptions{})
			return err
		}
	}
	operations := []struct {
		name string
		do   func(ctx context.Context, s *Store, name string) error
	}{
		{"write", write(ramp(after(cutStart, 10, time.Hour), 200, 13*time.Minute))},
		{"correction", write(series.Batch{Times: packed.Times, Values: make([]float64, packed.Len())})},
		{"delete", func(ctx context.Context, s *Store, name string) error {
			return s.DeleteReadings(ctx, admin, name, series.Range{From: after(cutStart, 10, time.Hour), To: series.MaxTime})
		}},
		{"drop", func(ctx context.Context, s *Store, name string) error { return s.DeleteDatapoint(ctx, admin, name) }},
		{"packing", func(ctx context.Context, s *Store, name string) error {
			d, l := observer.datapoint(name), s.layout.(*shared)
			observer.write(name, one(cutStart, -1))
			observer.own().closeMarks(ctx, 0, d.key)
			if err := l.pack(ctx, d, dayAt(cutStart)); err != nil {
				return err
			}
			return l.pack(ctx, d, monthAt(cutStart))
		}},
		{"edit", func(ctx context.Context, s *Store, name string) error {
			_, err := s.SaveDatapoints(ctx, admin, patches(fmt.Sprintf(`{"name": %q, "visibility": "ops"}`, name)))
			return err
		}},
	}
	random := rand.New(rand.NewPCG(1, 2))
	// try reports whether the operation got through all the same.
	try := func(name string, do func(context.Context, *Store, string) error, n int, dies bool) (whole bool) {
		observer.write(name, packed)
		d := observer.datapoint(name)
		observer.packNow(d)
		process := New(client, schema.New(client, keyspace, nil, Tables), series.Forever, nil)
		defer process.Close()
		must(process.View(t.Context(), nil))

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		sent, packAt := 0, 1+random.IntN(n)
		cutter.setGate(func() bool {
			if sent++; sent == packAt {
				observer.packNow(d)
			}
			if !dies && sent == n {
				cancel()
			}
			return sent <= n || !dies
		})
		err := do(ctx, process, name)
		if dies {
			process.Close()
		}
		cutter.setGate(nil)
		if whole = sent <= n; whole && dies && err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		checkAfterCut(t, observer, d)
		// Left open, its mark would have every later check reread its last change.
		check(process.layout.(*shared).entries.save(t.Context(), zonesTable, change{key: "none", remove: true}))
		return whole
	}
	for _, operation := range operations {
		n := 1
		for ; !try(fmt.Sprintf("%s killed after %d", operation.name, n), operation.do, n, true); n++ {
			if random.IntN(3) == 0 {
				try(fmt.Sprintf("%s cancelled after %d", operation.name, n), operation.do, n, false)
			}
		}
		if t.Logf("%s: %d statements", operation.name, n); n < 4 {
			t.Errorf("%s was hardly cut", operation.name)
		}
	}
}

func checkAfterCut(t *testing.T, observer instance, d *Datapoint) {
	t.Helper()
	now := must(observer.View(t.Context(), admin.Clearance)).Lookup(d.Name)
	loaded := must(observer.own().entries.reread(t.Context(), &catalog{}, map[string][]string{datapointsTable: {d.key}})).datapoint(d.Name)
	if cellOf(now) != cellOf(loaded) {
		t.Fatalf("%s: another process sees %v, and the table has %v", d.Name, now, loaded)
	}
	if now != nil {
		wantAgreement(t, observer, d.Name)
		observer.packNow(now)
		observer.settleNow(d.key)
		wantAgreement(t, observer, d.Name)
		return
	}
	observer.write(d.Name, one(cutStart, 5))
	if rows := wantAgreement(t, observer, d.Name); rows.Len() != 1 {
		t.Fatalf("%s: a new datapoint of the name has %d readings", d.Name, rows.Len())
	}
	observer.settleNow(d.key)
	for _, table := range []string{readingsTable, daysTable, packsTable, summariesTable} {
		if left := observer.count(table, d.key); left != 0 {
			t.Fatalf("%s: %d rows are left in %s", d.Name, left, table)
		}
	}
}
