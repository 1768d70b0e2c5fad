package store

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

func catalogOf(count int, describe func(*Datapoint)) *catalog {
	datapoints := make([]*Datapoint, count)
	for i := range datapoints {
		name := fmt.Sprint("m", i)
		datapoints[i] = &Datapoint{Name: name, stored: stored{key: name}}
		describe(datapoints[i])
	}
	return new(catalog).with(keyed(datapoints))
}

// fixedLayout has one catalog, and notes whose readings it is given.
type fixedLayout struct {
	layout
	now     *catalog
	written []string
}

func (l *fixedLayout) catalog(context.Context) (*catalog, error)       { return l.now, nil }
func (*fixedLayout) admit(context.Context, []part, []*Datapoint) error { return nil }

func (l *fixedLayout) create(_ context.Context, c *catalog, datapoints []*Datapoint) (*catalog, error) {
	var names []string
	for _, d := range datapoints {
		names = append(names, d.Name)
	}
	return withTables(c, names), nil
}

func (l *fixedLayout) write(_ context.Context, parts []part) error {
	for _, p := range parts {
		l.written = append(l.written, p.datapoint.Name)
	}
	return nil
}

func TestAFullCatalogStillTakesReadings(t *testing.T) {
	full := &fixedLayout{now: catalogOf(maxDatapoints-4, func(*Datapoint) {})}
	s := &Store{layout: full}
	var incoming []Incoming
	for i := range 10 {
		incoming = append(incoming, Incoming{Name: fmt.Sprint("new", i), Readings: one(0, 1)})
	}
	incoming = append(incoming, Incoming{Name: "m7", Readings: one(0, 1)})
	if _, err := s.Write(t.Context(), admin, incoming, WriteOptions{}); fault.KindOf(err) != fault.Invalid || full.written != nil {
		t.Errorf("a strict write gave %v, and stored %v", err, full.written)
	}
	skipped := 0
	must(s.Write(t.Context(), admin, incoming, WriteOptions{Skip: func(Incoming, error) { skipped++ }}))
	if skipped != 6 || !slices.Equal(full.written, []string{"new0", "new1", "new2", "new3", "m7"}) {
		t.Errorf("a lenient write skipped %d, and stored %v", skipped, full.written)
	}
}

func TestATotalOfThousands(t *testing.T) {
	view := &View{catalog: catalogOf(4000, func(d *Datapoint) { d.Zone = "site" })}
	term := must(view.Expand(&Datapoint{Name: "total", Formula: "sum(m) + x", Inputs: map[string]Input{
		"m": {Selector: &Selector{Zone: []string{"site"}}}, "x": {Name: "gone"},
	}}))
	if m, x := term.Bindings[0], term.Bindings[1]; len(m.Terms) != 4000 || m.Missing != nil || !slices.Equal(x.Missing, []string{"gone"}) {
		t.Errorf("it has %d meters, and misses %v and %v", len(m.Terms), m.Missing, x.Missing)
	}
}

func TestTheCopyOfTheCatalog(t *testing.T) {
	keyspace, cutter := localcassandra.Keyspace(t), &cutter{}
	writer, reader := open(t, keyspace), open(t, keyspace, func(c *cassandra.Config) { c.Dialer = cutter })
	writer.save(`{"name": "first"}`)
	must(reader.own().keyspace.Exists(t.Context()))

	// The first request gives up as soon as the load has begun.
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	cutter.setGate(func() bool { cancel(); <-left; return true })
	_, err := reader.View(ctx, nil)
	if close(left); fault.KindOf(err) != fault.Canceled {
		t.Fatalf("got %v", err)
	}
	eventually(t, "the load to end without its request", func() bool { return reader.own().entries.copy.Load() != nil })

	loaded := reader.own().entries.copy.Load().loaded
	writer.save(`{"name": "second"}`)
	must(writer.SaveZones(t.Context(), admin, patches(`{"name": "wing"}`)))
	check(writer.DeleteDatapoint(t.Context(), admin, "first"))
	view := must(reader.View(t.Context(), nil))
	if got := cellOf([]any{slices.Collect(view.All()), view.Zones()}); got != `[[{"name":"second"}],[{"name":"wing"}]]` || !reader.own().entries.copy.Load().loaded.Equal(loaded) {
		t.Errorf("it has %s, or has loaded everything again", got)
	}
}
