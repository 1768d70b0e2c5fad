package aggregate

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/meter"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// notices has the text for each kind of judgement, around a series' name and a
// list of cases. Those that may leave a total far from right are warnings.
var notices = [meter.Kinds]struct {
	text  string
	warns bool
}{
	meter.Dip:       {"%s fell and came back, so these readings were left out as glitches: %s.", false},
	meter.Spike:     {"%s leapt and came back, so these readings were left out as spikes: %s.", false},
	meter.Restart:   {"%s is taken to have restarted from zero: %s.", false},
	meter.Rollover:  {"%s is taken to have rolled over: %s.", false},
	meter.Exchange:  {"%s fell and stayed down, as if it were another meter, so these steps count nothing: %s.", false},
	meter.TooFast:   {"%s rose faster than its counter.maxRate, so these steps count nothing: %s.", false},
	meter.FromZero:  {"%s leapt from zero to what looks like its whole total, so these steps count nothing: %s.", true},
	meter.LargeRise: {"%s rose far more than usual, and that was counted: %s. If it cannot count so fast, set counter.maxRate.", true},
}

// notify reports what was assumed of one series, with a notice for each kind.
func notify(ctx context.Context, plan series.Plan, labels series.Labels, assumed series.Assumptions) {
	when := func(t int64) string {
		return time.Unix(0, t).In(cmp.Or(plan.Zone, time.UTC)).Format("2006-01-02 15:04:05 MST")
	}
	for kind, judgements := range assumed.Judgements {
		if judgements.Count == 0 {
			continue
		}
		cases := list(judgements, func(j meter.Judgement) string { return values(j) + " at " + when(j.Time) })
		text := fmt.Sprintf(notices[kind].text, name(plan, labels), cases)
		if notices[kind].warns {
			report.From(ctx).Warn(text)
		} else {
			report.From(ctx).Note(text)
		}
	}
	if assumed.Gaps.Count > 0 {
		gaps := list(assumed.Gaps, func(r series.Range) string { return "from " + when(r.From) + " to " + when(r.To) })
		report.From(ctx).Note(fmt.Sprintf("%s has no good reading %s, so the windows in that time are estimates.", name(plan, labels), gaps))
	}
}

func name(plan series.Plan, labels series.Labels) string {
	if text := cmp.Or(plan.Name, series.Name(labels)); text != "" {
		return strconv.Quote(text)
	}
	return "The series"
}

func list[T any](sample series.Sample[T], describe func(T) string) string {
	var parts []string
	for _, item := range sample.First {
		parts = append(parts, describe(item))
	}
	if more := sample.Count - len(sample.First); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}

func values(j meter.Judgement) string {
	switch j.Kind {
	case meter.Dip, meter.Spike:
		return fmt.Sprintf("%.12g", j.Value)
	case meter.LargeRise:
		return fmt.Sprintf("by %.9g", j.Value)
	default:
		return fmt.Sprintf("from %.12g to %.12g", j.Before, j.Value)
	}
}
