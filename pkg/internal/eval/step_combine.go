package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// merged returns what two lines that become one have in common.
func (l Line) merged(other Line) Line {
	if l.Unit != other.Unit {
		l.Unit = ""
	}
	if l.kind != other.kind {
		l.kind = ""
	}
	for l.zone != "" && !strings.HasPrefix(other.zone+"/", l.zone+"/") {
		l.zone = l.zone[:max(0, strings.LastIndexByte(l.zone, '/'))]
	}
	return l
}

// combine folds each line in as it comes, so any number of them may take part.
func combine(step query.Step, do query.Combine, grid series.Grid, lines stream) stream {
	type group struct {
		Line
		*series.Combiner
	}
	return func(ctx context.Context, emit func(Line) error) error {
		ctx, release := budget.Scope(ctx)
		defer release()
		groups, use := map[string]*group{}, labelUse{}
		err := lines(ctx, func(l Line) error {
			if l.missing && len(do.By) > 0 { // nobody can tell which group lacks it
				return nil
			}
			use.note(l)
			labels := series.Labels{}
			for _, name := range slices.Concat(do.By, l.added) {
				if value, has := l.label(name); has {
					labels[name] = value
				}
			}
			key := series.Key(labels)
			if groups[key] == nil {
				if err := budget.Reserve(ctx, lineSize+series.CombinerSize*len(grid.Starts)); err != nil {
					return err
				}
				first := l
				first.Labels, first.Name = labels, strings.TrimSpace(do.Name()+" "+series.Name(labels))
				groups[key] = &group{first, do.Start(len(grid.Starts))}
			}
			g := groups[key]
			g.Line = g.merged(l)
			g.Add(l.Name, l.Points.Values)
			return budget.Reserve(ctx, len(grid.Starts)/8) // for noting where it has no value
		})
		if err != nil {
			return err
		}
		if err := use.check("by", do.By...); err != nil {
			return step.Fail(err)
		}
		for _, g := range sortedValues(groups) {
			g.Points.Values, g.missing = g.Finish(), false
			if lacking := g.Lacking(); len(lacking) > 0 {
				report.From(ctx).Warn(fmt.Sprintf("The sum is null in the windows in which %s had no value. With partial, it adds up the others.", listNames(lacking)))
			}
			if err := emit(g.Line); err != nil {
				return err
			}
		}
		return nil
	}
}
