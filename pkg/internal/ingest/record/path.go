package record

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Path leads into JSON: keys or list indexes parted by dots, and * for every
// member. A backslash makes the next character part of a key. gjson's own paths
// can do more, such as double their input at each step, so they are not offered.
type Path struct {
	text  string
	steps []step
}

type step struct {
	key      string
	wildcard bool
}

// ParsePath reads a path. Any text is one.
func ParsePath(text string) Path {
	p := Path{text: text}
	var key []byte
	for i, start := 0, 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == '.':
			p.steps = append(p.steps, step{string(key), text[start:i] == "*"})
			key, start = key[:0], i+1
		case text[i] == '\\' && i+1 < len(text):
			i++
			fallthrough
		default:
			key = append(key, text[i])
		}
	}
	return p
}

func (p Path) String() string { return p.text }

// Match is one value that a path leads to.
type Match struct {
	// Name is the path's last key, or the keys from its first wildcard on, joined by dots.
	Name string
	// Path leads to this value alone.
	Path  string
	Value gjson.Result
	// Wildcard says that the path did not name this value in full.
	Wildcard bool
}

// longestKey is more than a name may have. Keys are cut to it, since each is copied for every member below it.
const longestKey = 1025

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, "*", `\*`)

// walk yields what the steps lead to from m, and reports whether to go on.
func walk(m Match, steps []step, yield func(Match) bool) (more bool) {
	if len(steps) == 0 {
		m.Path = m.Path[1:]
		return yield(m)
	}
	if m.Value.Type != gjson.JSON {
		return true
	}
	more = true
	m.Value.ForEach(func(index, value gjson.Result) bool {
		key := index.Str
		if index.Type == gjson.Number {
			key = strconv.Itoa(int(index.Num))
		}
		if !steps[0].wildcard && key != steps[0].key {
			return true
		}
		key = key[:min(len(key), longestKey)]
		member := Match{key, m.Path + "." + keyEscaper.Replace(key), value, m.Wildcard || steps[0].wildcard}
		if m.Wildcard {
			member.Name = m.Name + "." + key
		}
		more = walk(member, steps[1:], yield)
		return more
	})
	return more
}
