// Package propose works out a table's mapping from its schema and a sample of its rows.
// Each file settles one part of it, and says what it had to guess.
package propose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

const day = 24 * time.Hour

// A Proposal is a mapping for a user to confirm.
type Proposal struct {
	Table     tablespec.Spec `json:"table"`
	Doubts    []string       `json:"doubts"` // what the sample could not settle
	Suggested Suggestion     `json:"suggested"`
}

type proposer struct {
	*sample
	spec    tablespec.Spec
	clock   meta.Clock
	doubts  []string
	numbers []*meta.Column // of the values
}

// Propose works out a mapping from a table's schema and a bounded sample of its rows.
func Propose(ctx context.Context, client *cassandra.Client, scope cassandra.Scope, keyspace, name string) (Proposal, error) {
	t, err := meta.Describe(ctx, client, scope, keyspace, name)
	if err != nil {
		return Proposal{}, err
	}
	s, err := takeSample(ctx, client, t)
	if err != nil {
		return Proposal{}, err
	}
	p := &proposer{sample: s, spec: tablespec.Spec{Keyspace: t.Keyspace, Name: t.Name}, doubts: []string{}}
	hasTime := p.findTime()
	p.findValues()
	p.findPosition()
	suggested := Suggestion{Evidence: "The sample has no rows with a time."}
	if len(p.rows) == 0 {
		p.doubt("The table has no rows to learn from. If a column of its partition key (%s) names a period, list it under bucket and set every.",
			meta.Names(t.OfKind(cassandra.PartitionKey)))
	} else if hasTime {
		p.doubtArrival()
		p.findBucket()
		p.findShards()
		p.findTiebreakers()
		p.findPlainLabels()
		p.doubtLabels()
		p.chooseExample()
		suggested = p.suggest()
		err = p.findLatestTable(ctx, client, scope)
	}
	return Proposal{p.spec, p.doubts, suggested}, err
}

func (p *proposer) doubt(format string, args ...any) {
	p.doubts = append(p.doubts, fmt.Sprintf(format, args...))
}

// echoesTime reports whether a column is a second time of its row, such as when it was written.
func (p *proposer) echoesTime(c *meta.Column) bool {
	return slices.ContainsFunc(p.datings(c), func(dating meta.Part) bool {
		return dating.Role == meta.Instant && !slices.ContainsFunc(p.rows, func(r *record) bool {
			t, ok := dating.StartOf(r.cells[c])
			return ok && series.Seconds(min(t, r.time), max(t, r.time)) > (31*day).Seconds()
		})
	})
}

// doubtArrival looks for an earlier time outside the key, which makes the key's the time of arrival.
func (p *proposer) doubtArrival() {
	for _, c := range p.OfKind(cassandra.Regular) {
		datings := p.datings(c)
		if p.clock.Parts[0].IsKey() && p.echoesTime(c) && !slices.ContainsFunc(p.rows, func(r *record) bool {
			t, ok := datings[0].StartOf(r.cells[c])
			return !ok || t >= r.time
		}) {
			p.doubt("Column %s holds an earlier time than %s. If that is when a reading was taken, name it under time.", c.Name, meta.Names(p.clock.Columns()))
		}
	}
}

// chooseExample fills where from the newest sampled row that has a number, so that the proposal draws something as it is.
func (p *proposer) chooseExample() {
	drawn := slice.Filter(p.rows, func(r *record) bool { return slices.ContainsFunc(p.numbers, r.hasNumber) })
	if len(drawn) == 0 {
		drawn = p.rows
	}
	newest := slices.MaxFunc(drawn, byTime)
	p.spec.Where = map[string]loose.Strings{}
	for _, c := range p.labels(cassandra.PartitionKey) {
		p.spec.Where[c.Name] = loose.Strings{newest.text(c)}
	}
	// A time takes its date from the bucket unasked.
	short := maps.Clone(p.spec.Time)
	maps.DeleteFunc(short, func(name, encoding string) bool { return p.spec.Bucket[name] == encoding })
	if len(short) > 0 && p.spec.Bucket[p.clock.Parts[0].Name] != "" && len(p.spec.Time)-len(short) == len(p.spec.Bucket) {
		p.spec.Time = short
	}
}
