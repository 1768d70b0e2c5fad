// Package report collects what one query did and what its user should know:
// statements and counts for the query inspector, and notices for the panel.
package report

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

const (
	maxStatements = 30
	maxNotices    = 20
)

// Report is what a Collector has gathered.
type Report struct {
	CQL                     string
	Partitions, Rows, Packs int
	Stats                   []Stat // beside those three
	Warnings, Notes         []string
}

// Stat is a figure for the query inspector.
type Stat struct {
	Name, Unit string
	Value      float64
}

// Collector gathers a Report. It travels in the context, and is safe for
// concurrent use. A nil Collector ignores everything.
type Collector struct {
	mu              sync.Mutex
	report          Report
	plan            []string
	statements      capped[fmt.Stringer]
	warnings, notes capped[string]
	said            map[uint64]bool
}

// capped keeps the first items, and counts the others.
type capped[T any] struct {
	items   []T
	leftOut int
}

func (c *capped[T]) add(item T, limit int) {
	if len(c.items) < limit {
		c.items = append(c.items, item)
	} else {
		c.leftOut++
	}
}

type contextKey struct{}

// Start returns a context whose work is reported to a new Collector.
func Start(ctx context.Context) (context.Context, *Collector) {
	c := &Collector{said: map[uint64]bool{}}
	return context.WithValue(ctx, contextKey{}, c), c
}

// Without returns a context for bookkeeping reads, which users should not see.
func Without(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, (*Collector)(nil))
}

// From returns the context's Collector, or nil.
func From(ctx context.Context) *Collector {
	c, _ := ctx.Value(contextKey{}).(*Collector)
	return c
}

func (c *Collector) update(change func()) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		change()
	}
}

// Show lists a statement in the inspector.
func (c *Collector) Show(statement fmt.Stringer) {
	c.update(func() { c.statements.add(statement, maxStatements) })
}

// Plan adds a line that is shown as a comment above the statements.
func (c *Collector) Plan(line string) { c.update(func() { c.plan = append(c.plan, "-- "+line) }) }

// AddRows counts rows that were read.
func (c *Collector) AddRows(n int) { c.update(func() { c.report.Rows += n }) }

// AddPartitions counts partitions that were read.
func (c *Collector) AddPartitions(n int) { c.update(func() { c.report.Partitions += n }) }

// AddPacks counts packs and summaries that stood in for rows.
func (c *Collector) AddPacks(n int) { c.update(func() { c.report.Packs += n }) }

// Sum adds to the figure of this name.
func (c *Collector) Sum(s Stat) { c.merge(s, func(a, b float64) float64 { return a + b }) }

// Max raises the figure of this name.
func (c *Collector) Max(s Stat) { c.merge(s, func(a, b float64) float64 { return max(a, b) }) }

func (c *Collector) merge(s Stat, with func(a, b float64) float64) {
	c.update(func() {
		stats := c.report.Stats
		if i := slices.IndexFunc(stats, func(known Stat) bool { return known.Name == s.Name }); i >= 0 {
			stats[i].Value = with(stats[i].Value, s.Value)
		} else {
			c.report.Stats = append(c.report.Stats, s)
		}
	})
}

// Warn adds a warning to the panel.
func (c *Collector) Warn(text string) { c.update(func() { c.addNotice(&c.warnings, text) }) }

// Note adds a notice that is only information.
func (c *Collector) Note(text string) { c.update(func() { c.addNotice(&c.notes, text) }) }

// addNotice passes over a repeat. It remembers hashes, since there may be a notice for each of many series.
func (c *Collector) addNotice(notices *capped[string], text string) {
	if hash := maphash.String(seed, text); !c.said[hash] {
		c.said[hash] = true
		notices.add(text, maxNotices)
	}
}

var seed = maphash.MakeSeed()

func listNotices(notices capped[string], kind string) []string {
	if notices.leftOut == 0 {
		return notices.items
	}
	return append(slices.Clip(notices.items), fmt.Sprintf("%d more %s are not shown.", notices.leftOut, kind))
}

// Report returns what has been collected.
func (c *Collector) Report() Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	lines := slices.Clone(c.plan)
	for _, s := range c.statements.items {
		lines = append(lines, s.String()+";")
	}
	if c.statements.leftOut > 0 {
		lines = append(lines, fmt.Sprintf("-- and %d more", c.statements.leftOut))
	}
	report := c.report
	report.CQL = strings.Join(lines, "\n")
	report.Warnings, report.Notes = listNotices(c.warnings, "warnings"), listNotices(c.notes, "notices")
	return report
}
