package store

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/loose"
)

// Selector chooses datapoints: any within a list, all across its fields. A nil
// list is absent, and an empty one matches nothing.
type Selector struct {
	Datapoints loose.Strings            `json:"datapoints,omitzero"`
	Zone       loose.Strings            `json:"zone,omitzero"`
	Type       loose.Strings            `json:"datapointType,omitzero"`
	Tags       map[string]loose.Strings `json:"tags,omitempty"`
}

// Given reports whether s has any selector.
func (s *Selector) Given() bool {
	return s.Datapoints != nil || s.Zone != nil || s.Type != nil || len(s.Tags) > 0
}

// takesAll reports whether a list is absent, or holds the All value of a dashboard variable.
func takesAll(values loose.Strings) bool { return values == nil || slices.Contains(values, "*") }

// admits tests everything but the name.
func (s *Selector) admits(d *Datapoint) bool {
	if !takesAll(s.Type) && !slices.Contains(s.Type, string(d.Type)) {
		return false
	}
	for key, values := range s.Tags {
		if value, has := d.Tags[key]; !slices.Contains(values, "*") && (!has || !slices.Contains(values, string(value))) {
			return false
		}
	}
	return s.AdmitsZone(string(d.Zone))
}

// AdmitsZone reports whether path lies in one of the zones that s asks for, if any.
func (s *Selector) AdmitsZone(path string) bool {
	return takesAll(s.Zone) || slices.ContainsFunc(s.Zone, func(zone string) bool { return inZone(path, strings.Trim(zone, "/")) })
}

// pattern is the literal text around a name's wildcards. With one part it is exact.
type pattern []string

// parsePattern reads * as any text, \* as a star and \\ as a backslash.
func parsePattern(text string) pattern {
	var parts pattern
	var part []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '*':
			parts, part = append(parts, string(part)), nil
			continue
		case strings.HasPrefix(text[i:], `\*`), strings.HasPrefix(text[i:], `\\`):
			i++
		}
		part = append(part, text[i])
	}
	return append(parts, string(part))
}

// exactly spells the pattern that matches only name.
func exactly(name string) string { return strings.NewReplacer(`\`, `\\`, `*`, `\*`).Replace(name) }

func (p pattern) matches(name string) bool {
	if len(p) == 1 {
		return name == p[0]
	}
	rest, found := strings.CutPrefix(name, p[0])
	for _, part := range p[1 : len(p)-1] {
		if !found {
			break
		}
		_, rest, found = strings.Cut(rest, part)
	}
	return found && strings.HasSuffix(rest, p[len(p)-1])
}
