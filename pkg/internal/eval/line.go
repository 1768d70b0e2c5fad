package eval

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"zerorow/pkg/internal/series"
)

// The labels that a query adds to keep its series apart.
const (
	aggregateLabel = "aggregate"
	shiftLabel     = "shift"
	stateLabel     = "state"
)

// Line is one series of a result.
type Line struct {
	Labels     series.Labels
	Name, Unit string
	Points     series.Batch
	Texts      []string // if set, each value is the index of its text

	zone, kind string   // a datapoint's zone and type
	added      []string // the labels that the query added, which no step merges
	shift      int      // which of the query's shifts it has
	missing    bool     // its datapoint does not exist
}

// Text returns what a value of a line with Texts stands for.
func (l Line) Text(value float64) string {
	if code := int(value); float64(code) == value && code >= 0 && code < len(l.Texts) {
		return l.Texts[code]
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// Label returns one of a series' labels. Its zone and type count as labels, unless one has that name.
func Label(labels series.Labels, zone, kind, name string) (value string, has bool) {
	if value, has = labels[name]; has {
		return value, true
	}
	switch name {
	case "zone":
		value = zone
	case "type":
		value = kind
	}
	return value, value != ""
}

func (l Line) label(name string) (string, bool) { return Label(l.Labels, l.zone, l.kind, name) }

// withLabel adds one of the query's labels. A source's label of that name gets
// the prefix exported_, as in Prometheus, so that no two series become one.
func (l Line) withLabel(name, value, legend string) Line {
	labels := make(series.Labels, len(l.Labels)+1)
	if slices.Contains(l.added, name) {
		maps.Copy(labels, l.Labels)
		value = labels[name] + " " + value
	} else {
		for key, value := range l.Labels {
			if strings.ReplaceAll(key, "exported_", "") == name {
				key = "exported_" + key
			}
			labels[key] = value
		}
		l.added = append(slices.Clip(l.added), name)
	}
	labels[name] = value
	l.Labels, l.Name = labels, strings.TrimSpace(l.Name+" "+legend)
	return l
}

// Aggregated gives a line the unit of an aggregate and, if it is one of several, its label.
func (l Line) Aggregated(a series.Aggregate, several bool) Line {
	l.Unit = a.Unit(l.Unit)
	if several {
		return l.withLabel(aggregateLabel, a.Name, a.Name)
	}
	return l
}

var placeholder = regexp.MustCompile(`\{\{.*?\}\}`)

// Legend fills the labels into an alias. An alias that comes out empty gives the line's name.
func (l Line) Legend(alias string) string {
	filled := placeholder.ReplaceAllStringFunc(alias, func(match string) string {
		value, _ := l.label(strings.TrimSpace(match[2 : len(match)-2]))
		return value
	})
	return cmp.Or(strings.TrimSpace(filled), l.Name)
}

func sortLines(lines []Line) {
	if len(lines) < 2 {
		return
	}
	keyed := make(map[string][]Line, len(lines))
	for _, l := range lines {
		key := series.Key(l.Labels)
		keyed[key] = append(keyed[key], l)
	}
	copy(lines, slices.Concat(sortedValues(keyed)...))
}

func sortedValues[V any](keyed map[string]V) []V {
	values := make([]V, 0, len(keyed))
	for _, key := range slices.Sorted(maps.Keys(keyed)) {
		values = append(values, keyed[key])
	}
	return values
}

// listNames names the first few.
func listNames(names []string) string {
	const most = 5
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(names[i])
	}
	if len(names) > most {
		return strings.Join(quoted, ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(quoted, ", ")
}
