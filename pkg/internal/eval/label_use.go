package eval

import (
	"cmp"
	"maps"
	"slices"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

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
