package store

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Zone describes a place. A datapoint may name a zone that has no description.
type Zone struct {
	Name        string                     `json:"name"` // a path such as campus/a/floor2
	Description loose.String               `json:"description,omitempty"`
	Attributes  map[string]json.RawMessage `json:"attributes,omitempty"`
	Visibility  loose.String               `json:"visibility,omitempty"`
}

func checkZonePath(path string) error {
	// One spelling for each zone, or a datapoint could slip out from under its visibility.
	untidy := func(part string) bool { return part == "" || part != strings.TrimSpace(part) }
	if slices.ContainsFunc(strings.Split(path, "/"), untidy) {
		return fault.Invalid.Errorf("zone %.60q is not a path such as campus/a: it has an empty part, or a space beside a slash", path)
	}
	return checkName(path)
}

// inZone reports whether path is zone or lies below it.
func inZone(path, zone string) bool {
	rest, found := strings.CutPrefix(path, zone)
	return found && zone != "" && (rest == "" || rest[0] == '/')
}

// Lineage yields path and every zone above it.
func Lineage(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := path; path != "" && yield(path); {
			path = path[:max(0, strings.LastIndexByte(path, '/'))]
		}
	}
}
