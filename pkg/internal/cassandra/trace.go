package cassandra

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

const (
	maxTracedStatements = 30
	maxNotices          = 20
)

// Trace collects what one query did, for the query inspector. It travels in
// the context. A nil Trace ignores everything.
type Trace struct {
	mu         sync.Mutex
	plan       []string
	statements []Statement
	omitted    int
	report     Report
}

// Report is a finished Trace.
type Report struct {
	CQL                     string
	Partitions, Rows, Packs int
	Warnings, Notes         []string
}

type traceKey struct{}

// WithTrace returns a context whose reads go into a new Trace.
func WithTrace(ctx context.Context) (context.Context, *Trace) {
	trace := &Trace{}
	return context.WithValue(ctx, traceKey{}, trace), trace
}

// Untraced returns a context for bookkeeping reads, which users should not see.
func Untraced(ctx context.Context) context.Context {
	return context.WithValue(ctx, traceKey{}, (*Trace)(nil))
}

// TraceOf returns the context's Trace, or nil.
func TraceOf(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

func (t *Trace) update(change func()) {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		change()
	}
}

func (t *Trace) statement(s Statement, partitions int) {
	t.update(func() {
		if !s.Tentative {
			t.report.Partitions += partitions
		}
		if len(t.statements) < maxTracedStatements {
			t.statements = append(t.statements, s)
		} else {
			t.omitted++
		}
	})
}

// Show lists a bookkeeping statement that would otherwise leave the inspector empty.
func (t *Trace) Show(s Statement) { t.statement(s, 0) }

// AddRows counts rows that a Derived statement left out.
func (t *Trace) AddRows(n int) { t.update(func() { t.report.Rows += n }) }

// AddPartitions counts those in which a Tentative statement found something.
func (t *Trace) AddPartitions(n int) { t.update(func() { t.report.Partitions += n }) }

// AddPacks counts packs and summaries that stood in for rows.
func (t *Trace) AddPacks(n int) { t.update(func() { t.report.Packs += n }) }

// Plan adds a line that is shown as a comment above the statements.
func (t *Trace) Plan(line string) { t.update(func() { t.plan = append(t.plan, "-- "+line) }) }

// Warn adds a warning to the panel.
func (t *Trace) Warn(text string) {
	t.update(func() { t.report.Warnings = addNotice(t.report.Warnings, text) })
}

// Note adds a notice that is only information.
func (t *Trace) Note(text string) {
	t.update(func() { t.report.Notes = addNotice(t.report.Notes, text) })
}

func addNotice(notices []string, text string) []string {
	if len(notices) == maxNotices || slices.Contains(notices, text) {
		return notices
	}
	return append(notices, text)
}

// Report returns what has been collected.
func (t *Trace) Report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := slices.Clone(t.plan)
	for _, s := range t.statements {
		lines = append(lines, s.String()+";")
	}
	if t.omitted > 0 {
		lines = append(lines, fmt.Sprintf("-- and %d more", t.omitted))
	}
	report := t.report
	report.CQL = strings.Join(lines, "\n")
	return report
}
