package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/eval"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
	"zerorow/pkg/internal/visibility"
)

// catalog opens the store's datapoints for one query. It implements eval.Catalog.
type catalog struct {
	store     *store.Store
	clearance visibility.Clearance
	maxHold   time.Duration
	now       int64

	view     *store.View // nil until it is needed
	stored   map[*store.Datapoint]*eval.Input
	zeroRows *zeroRows
}

func (e *Engine) newCatalog(clearance visibility.Clearance, maxHold time.Duration, now int64) *catalog {
	return &catalog{
		store: e.Store, clearance: clearance, maxHold: maxHold, now: now,
		stored: map[*store.Datapoint]*eval.Input{}, zeroRows: &zeroRows{store: e.Store},
	}
}

func (c *catalog) load(ctx context.Context) (err error) {
	if c.view == nil {
		c.view, err = c.store.View(ctx, c.clearance)
	}
	return err
}

// selected returns the chosen datapoints, sorted by name, and the exact names that are unknown.
func (c *catalog) selected(ctx context.Context, s query.Selection) (chosen []*store.Datapoint, unknown []string, err error) {
	if err := c.load(ctx); err != nil {
		return nil, nil, err
	}
	if err := c.checkExpanded(s.Selector); err != nil {
		return nil, nil, err
	}
	if chosen, unknown = c.view.Select(new(store.Selector(s.Selector))); s.IgnoreUnknown {
		unknown = nil
	}
	slices.Sort(unknown)
	for _, name := range unknown {
		warnUnknown(ctx, name)
	}
	return filtered(chosen, s.Filters), slices.Compact(unknown), nil
}

func warnUnknown(ctx context.Context, name string) {
	report.From(ctx).Warn(fmt.Sprintf("There is no datapoint %q.", name))
}

func filtered(datapoints []*store.Datapoint, filters []query.Filter) []*store.Datapoint {
	for _, filter := range filters {
		datapoints = slices.DeleteFunc(datapoints, func(d *store.Datapoint) bool {
			value, _ := eval.Label(d.Labels(), string(d.Zone), string(d.Type), filter.Label)
			return !filter.Passes(value)
		})
	}
	return datapoints
}

// checkExpanded refuses a value that looks like a dashboard variable, and matches nothing.
func (c *catalog) checkExpanded(s query.Selector) (err error) {
	check := func(field string, values loose.Strings, alone func(loose.Strings) store.Selector) {
		for _, value := range values {
			if unexpanded := query.CheckExpanded(field, value); unexpanded != nil && err == nil {
				if chosen, _ := c.view.Select(new(alone(loose.Strings{value}))); len(chosen) == 0 {
					err = unexpanded
				}
			}
		}
	}
	check("datapoints", s.Datapoints, func(v loose.Strings) store.Selector { return store.Selector{Datapoints: v} })
	check("zone", s.Zone, func(v loose.Strings) store.Selector { return store.Selector{Zone: v} })
	check("datapointType", s.Type, func(v loose.Strings) store.Selector { return store.Selector{Type: v} })
	for key, values := range s.Tags {
		check("tags."+key, values, func(v loose.Strings) store.Selector { return store.Selector{Tags: map[string]loose.Strings{key: v}} })
	}
	return err
}

// choose opens the chosen datapoints. Among others, a broken formula fails alone, unless all are needed.
func (c *catalog) choose(ctx context.Context, s query.Selection, needsAll bool) ([]*eval.Input, error) {
	chosen, unknown, err := c.selected(ctx, s)
	if err != nil {
		return nil, err
	}
	var inputs []*eval.Input
	for _, d := range chosen {
		in, err := c.open(ctx, d)
		if err != nil {
			if needsAll || len(chosen) == 1 {
				return nil, err
			}
			report.From(ctx).Warn(fmt.Sprintf("%q is left out: %v.", d.Name, err))
			in = eval.MissingInput(d.Name)
		}
		inputs = append(inputs, in)
	}
	for _, name := range unknown {
		inputs = append(inputs, eval.MissingInput(name))
	}
	return inputs, nil
}

// Datapoint implements eval.Catalog.
func (c *catalog) Datapoint(ctx context.Context, name string) (*eval.Input, error) {
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	if d := c.view.Lookup(name); d != nil {
		return c.open(ctx, d)
	}
	warnUnknown(ctx, name)
	return eval.MissingInput(name), query.CheckExpanded("datapoint", name)
}

// ZoneAttribute implements eval.Catalog. Only a datapoint has a zone, so the view is there if it is needed.
func (c *catalog) ZoneAttribute(path, name string) (string, bool) {
	for path := range store.Lineage(path) {
		var text loose.String
		if zone := c.view.Zone(path); zone != nil && zone.Attributes[name] != nil && loose.Decode(zone.Attributes[name], &text) == nil && text != "" {
			return string(text), true
		}
	}
	return "", false
}

func (c *catalog) open(ctx context.Context, d *store.Datapoint) (*eval.Input, error) {
	term, err := c.view.Expand(d)
	if err != nil {
		return nil, err
	}
	return c.openTerm(ctx, term)
}

func (c *catalog) openTerm(ctx context.Context, term store.Term) (*eval.Input, error) {
	d := term.Datapoint
	if in := c.stored[d]; in != nil {
		return in, nil
	}
	in := InputOf(d)
	if !d.Virtual() {
		in.Source, in.Newest, c.stored[d] = storedSource{c.store, d}, c.zeroRows.add(d), in
		return in, nil
	}
	compiled, err := d.Compile()
	if err != nil {
		return nil, fmt.Errorf("datapoint %q: %w", d.Name, err)
	}
	definition := eval.Formula{Labels: d.Labels(), Compiled: compiled}
	for _, binding := range term.Bindings {
		bound := eval.Binding{Name: binding.Name, List: binding.List}
		for _, below := range binding.Terms {
			member, err := c.openTerm(ctx, below)
			if err != nil {
				return nil, err
			}
			bound.Inputs = append(bound.Inputs, member)
		}
		for _, name := range binding.Missing {
			bound.Inputs = append(bound.Inputs, eval.MissingInput(name))
		}
		if len(binding.Terms) == 0 || len(binding.Missing) > 0 {
			report.From(ctx).Warn(fmt.Sprintf("%q has no value, as the names in its input %s match no datapoint.", d.Name, binding.Name))
		}
		definition.Bindings = append(definition.Bindings, bound)
	}
	in.Compute(definition, c.maxHold, c.now)
	return in, nil
}

// Export returns the datapoints that have these names, and then those that a selector chooses.
func (e *Engine) Export(ctx context.Context, clearance visibility.Clearance, names []string, selector query.Selector) ([]*eval.Input, error) {
	c := e.newCatalog(clearance, 0, series.Time(time.Now()))
	chosen, unknown, err := c.selected(ctx, query.Selection{Selector: selector})
	if err != nil {
		return nil, err
	}
	var named []*store.Datapoint
	for _, name := range slices.Concat(names, unknown) {
		d, err := c.view.Find(name)
		if err != nil {
			return nil, err
		}
		named = append(named, d)
	}
	var inputs []*eval.Input
	seen := map[*store.Datapoint]bool{}
	for _, d := range slices.Concat(named, chosen) {
		if !seen[d] {
			in, err := c.open(ctx, d)
			if err != nil {
				return nil, err
			}
			inputs, seen[d] = append(inputs, in), true
		}
	}
	return inputs, nil
}
