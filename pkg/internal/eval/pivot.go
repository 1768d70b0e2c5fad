package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// pivoted is the lines that differ only in one label.
type pivoted struct {
	Line                    // what they have in common
	members map[string]Line // by that label's value
}

// pivot groups lines by all labels but one. Where that would leave every line on
// its own, it passes over the datapoint's name too, which no two datapoints share.
func pivot(ctx context.Context, lines []Line, label string) ([]*pivoted, error) {
	use := labelUse{}
	var lacking []string
	for _, l := range lines {
		use.note(l)
		if _, has := l.label(label); !has {
			lacking = append(lacking, l.Name)
		}
	}
	if err := use.check("pivot", label); err != nil {
		return nil, err
	}
	if len(lacking) > 0 {
		report.From(ctx).Warn(fmt.Sprintf("Pivot leaves out %s, without the label %s.", listNames(slices.Compact(lacking)), label))
	}
	id := strings.TrimSuffix(label, series.NameSuffix)
	groups, clash := groupWithout(lines, label, id, id+series.NameSuffix)
	if clash { // two ids share a name
		groups, _ = groupWithout(lines, label)
	}
	if !slices.ContainsFunc(groups, func(g *pivoted) bool { return len(g.members) > 1 }) {
		if joined, clash := groupWithout(lines, label, id, id+series.NameSuffix, series.DatapointLabel); !clash {
			return joined, nil
		}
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
			if g.added = slices.DeleteFunc(slices.Clone(l.added), func(name string) bool { return name == label }); label == shiftLabel {
				g.shift = 0
			}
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
