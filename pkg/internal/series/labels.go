package series

import (
	"maps"
	"slices"
	"strings"
)

// Labels tell one series from the others.
type Labels = map[string]string

// DatapointLabel holds a datapoint's name.
const DatapointLabel = "datapoint"

// NameSuffix marks the label that has a readable name for an id: room_name for room.
const NameSuffix = "_name"

// LabelNames returns the keys of labels in the order in which they sort and show.
func LabelNames[V any](labels map[string]V) []string {
	names := slices.Sorted(maps.Keys(labels))
	if i := slices.Index(names, DatapointLabel); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, DatapointLabel)
	}
	return names
}

// Key is equal for equal labels alone, and sorts them.
func Key(labels Labels) string {
	var key strings.Builder
	for _, name := range LabelNames(labels) {
		for _, text := range []string{name, labels[name]} {
			key.WriteString(strings.ReplaceAll(text, "\x00", "\x00\x01"))
			key.WriteString("\x00\x00")
		}
	}
	return key.String()
}

// Name joins the values of labels, for a series that has no name of its own.
func Name(labels Labels) string {
	var values []string
	for _, name := range LabelNames(labels) {
		if _, named := labels[name+NameSuffix]; !named {
			values = append(values, labels[name])
		}
	}
	return strings.Join(values, " ")
}
