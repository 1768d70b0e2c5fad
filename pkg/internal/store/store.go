// Package store keeps datapoints, zones and readings in Cassandra.
//
// Readings lie in monthly (or daily) partitions, with the newest repeated in
// partition 0, the zero row. Finished days and months are also kept as packs
// and summaries, which are only ever a faster way to the same answer. docs/storage.md has the
// protocols and their reasons.
package store

import (
	"context"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/schema"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/visibility"
)

// Store is one data source's readings. Any number of them may share a keyspace.
type Store struct {
	layout    layout
	templates Templates
}

// A layout is one way of arranging readings in tables. Its ranges are already
// cut to the datapoint's retention, and its datapoints are never virtual.
type layout interface {
	// catalog returns what exists now; an absent store has nothing.
	catalog(ctx context.Context) (*catalog, error)
	// admit refuses a write that the layout has no place for, and changes nothing.
	admit(ctx context.Context, parts []part, created []*Datapoint) error
	// create adds the datapoints that a write names for the first time, and returns the catalog that follows c.
	create(ctx context.Context, c *catalog, datapoints []*Datapoint) (*catalog, error)
	// drop removes a datapoint with all its readings.
	drop(ctx context.Context, d *Datapoint) error

	read(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) error
	// at returns the reading at one end of r, or nil.
	at(ctx context.Context, e end, d *Datapoint, r series.Range) (*series.Point, error)
	// latest returns each datapoint's newest reading, or nil.
	latest(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error)
	// write stores readings and their zero rows. No part is empty.
	write(ctx context.Context, parts []part) error
	delete(ctx context.Context, d *Datapoint, r series.Range) error

	close()
}

// New returns the store in the plugin's own tables. Days are packed once they
// have been quiet for packAfter; with series.Forever, only on request.
func New(client *cassandra.Client, keyspace *schema.Keyspace, packAfter time.Duration, templates Templates) *Store {
	return &Store{newShared(client, keyspace, packAfter), templates}
}

// Close stops the background work.
func (s *Store) Close() { s.layout.close() }

// shared returns the plugin's own layout, for something that only it can do.
func (s *Store) shared(feature string) (*shared, error) {
	if own, ok := s.layout.(*shared); ok {
		return own, nil
	}
	return nil, fault.Conflict.Errorf("a MOST keyspace has no place for %s: that takes a data source with layout shared", feature)
}

// Caller is who asks for a change.
type Caller struct {
	Clearance visibility.Clearance
	// MayDelete also allows changes that hide, expose or expire readings.
	MayDelete bool
	// Force confirms a retention of less than an hour.
	Force bool
	// Others are the clearances that anybody can have. What none of them sees may be removed unseen.
	Others []visibility.Clearance
}

// mayRemove reports whether the caller sees something, or nobody does. A mistyped label would otherwise keep it for ever.
func (caller Caller) mayRemove(c *catalog, sees func(*View) bool) bool {
	seenWith := func(clearance visibility.Clearance) bool { return sees(&View{catalog: c, clearance: clearance}) }
	return seenWith(caller.Clearance) || !slices.ContainsFunc(caller.Others, seenWith)
}

// View returns the datapoints and zones as they are now, to one with this clearance.
func (s *Store) View(ctx context.Context, clearance visibility.Clearance) (*View, error) {
	catalog, err := s.layout.catalog(report.Without(ctx))
	if err != nil {
		return nil, err
	}
	return &View{catalog, clearance, s.templates}, nil
}

// Read feeds a reader the readings of r.
func (s *Store) Read(ctx context.Context, d *Datapoint, r series.Range, to series.Reader) error {
	if r = r.Intersect(d.retained()); r.Empty() {
		return nil
	}
	return s.layout.read(ctx, d, r, to)
}

// Last returns the newest reading in r, or nil.
func (s *Store) Last(ctx context.Context, d *Datapoint, r series.Range) (*series.Point, error) {
	if r = r.Intersect(d.retained()); r.Empty() {
		return nil, nil
	}
	return s.layout.at(ctx, newest, d, r)
}

// First returns the oldest reading in r, or nil.
func (s *Store) First(ctx context.Context, d *Datapoint, r series.Range) (*series.Point, error) {
	if r = r.Intersect(d.retained()); r.Empty() {
		return nil, nil
	}
	return s.layout.at(ctx, oldest, d, r)
}

// A reading further ahead than this is a forecast or a wrong clock, and not yet the latest.
const maxLead = 5 * time.Minute

// Latest returns each datapoint's newest reading that is not more than five minutes ahead, or nil.
func (s *Store) Latest(ctx context.Context, datapoints []*Datapoint) ([]*series.Point, error) {
	points, err := s.layout.latest(ctx, datapoints)
	if err != nil {
		return nil, err
	}
	for i, point := range points {
		if point != nil && !datapoints[i].retained().Contains(point.Time) {
			points[i] = nil
		}
	}
	due := series.Range{From: series.MinTime, To: fromNow(maxLead) + 1}
	return points, fromRows(ctx, s.layout, datapoints, points, due, func(i int) bool { return points[i] != nil && points[i].Time >= due.To })
}

// DeleteReadings removes the readings of r.
func (s *Store) DeleteReadings(ctx context.Context, caller Caller, name string, r series.Range) error {
	d, err := s.findStored(ctx, caller, name)
	if err != nil || r.Empty() {
		return err
	}
	return s.layout.delete(ctx, d, r)
}

// Pack rebuilds a datapoint's packs, and returns the number of days packed.
func (s *Store) Pack(ctx context.Context, caller Caller, name string) (int, error) {
	own, err := s.shared("packs")
	if err != nil {
		return 0, err
	}
	d, err := s.findStored(ctx, caller, name)
	if err != nil {
		return 0, err
	}
	return own.packAll(ctx, d)
}

func (s *Store) find(ctx context.Context, caller Caller, name string) (*Datapoint, error) {
	view, err := s.View(ctx, caller.Clearance)
	if err != nil {
		return nil, err
	}
	return view.Find(name)
}

func (s *Store) findStored(ctx context.Context, caller Caller, name string) (*Datapoint, error) {
	d, err := s.find(ctx, caller, name)
	if err == nil && d.Virtual() {
		return nil, d.errVirtual()
	}
	return d, err
}
