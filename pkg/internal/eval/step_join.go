package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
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

// labelUse notes which labels the lines of a stream have.
type labelUse map[string]bool

func (u labelUse) note(l Line) {
	u[""] = true
	for name := range l.Labels {
		u[name] = true
	}
	for _, name := range []string{"zone", "type"} {
		if _, has := l.label(name); has {
			u[name] = true
		}
	}
}

// check refuses a label that no line has, since ignoring it would merge series that were meant to stay apart.
func (u labelUse) check(field string, names ...string) error {
	known := slices.Sorted(maps.Keys(u))
	for _, name := range names {
		if len(known) > 0 && (!u[name] || name == "") {
			if meant := loose.Nearest(name, known); meant != "" {
				return fault.Invalid.Errorf("%s: no series has the label %.40q: did you mean %s?", field, name, meant)
			}
			return fault.Invalid.Errorf("%s: no series has the label %.40q: they have %s", field, name, cmp.Or(listNames(known[1:]), "none"))
		}
	}
	return nil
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

// top holds only the best lines so far. Of equals, the earlier one stays.
// Lines that differ in an added label, such as aggregate, are ranked like any others.
func top(do query.Top, first int, grid series.Grid, lines stream) stream {
	type ranked struct {
		Line
		score float64
	}
	return func(ctx context.Context, emit func(Line) error) error {
		ctx, release := budget.Scope(ctx)
		defer release()
		var best []ranked
		err := lines(ctx, func(l Line) error {
			score := reduce(do.Of, grid, l.Points.Values, first, len(grid.Starts))
			if do.Lowest {
				score = -score
			}
			place := sort.Search(len(best), func(i int) bool { return best[i].score < score })
			if series.IsNull(score) || place == do.Count {
				return nil
			}
			if len(best) == do.Count {
				best = best[:do.Count-1]
			} else if err := budget.Reserve(ctx, lineSize+8*l.Points.Len()); err != nil {
				return err
			}
			best = slices.Insert(best, place, ranked{l, score})
			return nil
		})
		for i := 0; i < len(best) && err == nil; i++ {
			err = emit(best[i].Line)
		}
		return err
	}
}

// pivoted is the lines that differ only in one label.
type pivoted struct {
	Line                    // what they have in common
	members map[string]Line // by that label's value
}

// pivot groups lines by all labels but one. The datapoint's name counts only if
// nothing else tells two lines apart, since no two datapoints share it.
func pivot(lines []Line, label string) ([]*pivoted, error) {
	use := labelUse{}
	for _, l := range lines {
		use.note(l)
	}
	if err := use.check("pivot", label); err != nil {
		return nil, err
	}
	id := strings.TrimSuffix(label, series.NameSuffix)
	groups, clash := groupWithout(lines, label, id, id+series.NameSuffix, series.DatapointLabel)
	if clash {
		groups, _ = groupWithout(lines, label)
	}
	return groups, nil
}

func groupWithout(lines []Line, label string, others ...string) (groups []*pivoted, clash bool) {
	found := map[string]*pivoted{}
	for _, l := range lines {
		value, has := l.label(label)
		if !has {
			continue
		}
		labels := maps.Clone(l.Labels)
		maps.DeleteFunc(labels, func(name, _ string) bool { return name == label || slices.Contains(others, name) })
		key := series.Key(labels)
		if found[key] == nil {
			g := &pivoted{l, map[string]Line{}}
			g.Labels, g.Name = labels, series.Name(labels)
			found[key], groups = g, append(groups, g)
		}
		g := found[key]
		if _, taken := g.members[value]; taken {
			return nil, true
		}
		g.Line, g.members[value] = g.merged(l), l
	}
	return groups, false
}
