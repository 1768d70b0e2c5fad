package main

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"zerorow/dev/internal/host"
)

// noTarget marks a time that is only published.
const noTarget = 0

// result is one line of the table.
type result struct {
	area, work, measured, figure, target string
	met                                  bool
}

func (b *bench) record(r result) {
	r.area = b.area
	b.results = append(b.results, r)
	b.progress("%s: %s (%s)", r.work, r.figure, r.measured)
}

// faster records work that must reach target times the speed of a baseline.
func (b *bench) faster(work string, took, baseline time.Duration, target float64) {
	b.atLeast(work, against(took, baseline), float64(baseline)/float64(took), target)
}

// within records work that may take at most target times as long as a reference.
func (b *bench) within(work string, took, reference time.Duration, target float64) {
	b.atMost(work, against(took, reference), float64(took)/float64(reference), target)
}

// atLeast records a ratio that must reach target; measured says what it is the ratio of.
func (b *bench) atLeast(work, measured string, ratio, target float64) {
	b.record(result{work: work, measured: measured, figure: times(ratio), target: fmt.Sprintf("at least %gx", target), met: ratio >= target})
}

// atMost records a ratio that must not pass target.
func (b *bench) atMost(work, measured string, ratio, target float64) {
	if target == noTarget {
		b.record(result{work: work, measured: measured, figure: times(ratio)})
		return
	}
	b.record(result{work: work, measured: measured, figure: times(ratio), target: fmt.Sprintf("at most %gx", target), met: ratio <= target})
}

// memory records the peak resident memory of a plugin process over its whole life, so give each work a fresh one.
func (b *bench) memory(work string, caller host.Caller, limitMB int64) {
	peak, err := caller.Plugin.PeakMemory()
	b.must(err)
	b.record(result{
		work: work, measured: "peak resident memory", figure: fmt.Sprintf("%d MB", peak/1e6),
		target: fmt.Sprintf("under %d MB", limitMB), met: peak < limitMB*1e6,
	})
}

func against(took, other time.Duration) string {
	return fmt.Sprintf("%.1f ms against %.1f ms", took.Seconds()*1000, other.Seconds()*1000)
}

func times(ratio float64) string {
	if ratio >= 100 {
		return fmt.Sprintf("%.0fx", ratio)
	}
	return fmt.Sprintf("%.3gx", ratio)
}

// report prints the table, and fails if a target was missed.
func report(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Area\tWork\tMeasured\tResult\tTarget\t")
	missed := 0
	for _, r := range results {
		verdict := ""
		switch {
		case r.met:
			verdict = "ok"
		case r.target != "":
			verdict = "MISSED"
			missed++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.area, r.work, r.measured, r.figure, r.target, verdict)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if missed > 0 {
		return fmt.Errorf("%d targets were missed", missed)
	}
	return nil
}
