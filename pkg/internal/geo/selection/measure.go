package selection

import (
	"context"
	"fmt"
	"slices"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// Measure is what a query computes from its items.
type Measure struct {
	Aggregates []series.Aggregate
	Property   string // empty to count the items
	By         []string
}

// OnlyCounts reports whether any value will do, and not only a number.
func (m Measure) OnlyCounts() bool {
	return !slices.ContainsFunc(m.Aggregates, func(a series.Aggregate) bool { return a.Name != "count" })
}

// Splits reports whether a sum of the property is shared out by time, among the windows that a step or a stay lies in.
func (s *Selection) Splits(property string) bool {
	if s.yieldsStays() {
		return property == Seconds
	}
	return (property == StepMetres || property == StepSeconds) && !s.Current
}

// share returns the part of an item's value that belongs to some times, if any does.
func (item Item) share(value float64, times series.Range) (float64, bool) {
	if item.Span.Empty() {
		return value, !item.Beyond
	}
	part := item.Span.Intersect(times)
	if part == item.Span {
		return value, true
	}
	return value / series.Seconds(item.Span.From, item.Span.To) * series.Seconds(part.From, part.To), !part.Empty()
}

// values takes the number out of each item, and counts those that have none.
type values struct {
	Measure
	onlyCounts             bool
	items, present, others int // the last are present, but not numbers
}

func (m Measure) values() *values { return &values{Measure: m, onlyCounts: m.OnlyCounts()} }

// uses returns the names that the measure reads. It is never nil.
func (m Measure) uses() []string {
	if m.Property == "" {
		return append([]string{}, m.By...)
	}
	return append([]string{m.Property}, m.By...)
}

func (v *values) of(item Item) (float64, bool) {
	if v.items++; v.Property == "" {
		return 1, true
	}
	value := item.Value(v.Property)
	if value == nil {
		return 0, false
	}
	v.present++
	number, ok := feature.Number(value)
	if !ok && !v.onlyCounts {
		v.others++
	}
	return number, ok || v.onlyCounts
}

// finish tells what the aggregates left out, and refuses a name in By that seems misspelt.
func (s *Selection) finish(ctx context.Context, v *values) error {
	if v.others > 0 {
		report.From(ctx).Warn(fmt.Sprintf("The value of %q is not a number in %d of %d features, which are left out.", v.Property, v.others, v.items))
	}
	if v.Property != "" && !isStep(v.Property) && v.present == 0 && (v.items > 0 || s.met.missing(v.Property)) {
		report.From(ctx).Note(NoValue(v.Property))
	}
	if i := slices.IndexFunc(v.By, s.met.missing); i >= 0 {
		return fault.Invalid.Errorf("by: %s", NoValue(v.By[i]))
	}
	return nil
}

// Tally aggregates the values of some items, in no order.
type Tally struct {
	Items        int
	whole, split series.Bag
	splits       bool
}

// Value returns an aggregate. Without values, a count is 0 and the others are null.
func (t *Tally) Value(a series.Aggregate) float64 {
	if t.splits && a.Name == "sum" {
		return t.split.Value(a)
	}
	return t.whole.Value(a)
}

// Tallies sorts the items by a key, of which it takes so many, and reports whether there were more.
// Reading goes on after that, so that the others are whole.
func Tallies[K comparable](ctx context.Context, s *Selection, m Measure, room int, keyOf func(Item) K) (tallies map[K]*Tally, full bool, err error) {
	return tallyBy(ctx, s, m, room, func(item Item) (K, error) { return keyOf(item), nil })
}

func tallyBy[K comparable](ctx context.Context, s *Selection, m Measure, room int, keyOf func(Item) (K, error)) (tallies map[K]*Tally, full bool, err error) {
	const tallyBytes, valueBytes, valuesAtOnce = 400, 16, 4096
	v, splits, ranked := m.values(), s.Splits(m.Property), slices.ContainsFunc(m.Aggregates, series.Aggregate.Ranked)
	times := series.Range{From: s.Times.From, To: s.Times.To - 1} // the range's last instant takes no time
	tallies = map[K]*Tally{}
	err = s.each(ctx, m.uses(), func(item Item) error {
		value, present := v.of(item)
		share, shares := item.share(value, times)
		if shares = shares && splits && present; item.Beyond && !shares {
			return nil
		}
		key, err := keyOf(item)
		if err != nil {
			return err
		}
		t := tallies[key]
		if t == nil && len(tallies) == room {
			full = true
			return nil
		} else if t == nil {
			t = &Tally{splits: splits}
			tallies[key], err = t, budget.Reserve(ctx, tallyBytes)
		}
		if shares {
			t.split.Add(series.Point{Time: item.Time, Value: share}, false)
		}
		if !item.Beyond {
			if t.Items++; present {
				t.whole.Add(series.Point{Time: item.Time, Value: value}, ranked)
			}
		}
		if ranked && err == nil && v.items%valuesAtOnce == 0 {
			return budget.Reserve(ctx, valuesAtOnce*valueBytes)
		}
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return tallies, full, s.finish(ctx, v)
}
