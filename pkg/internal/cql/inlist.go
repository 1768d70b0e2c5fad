package cql

import (
	"slices"
	"strings"

	"zerorow/pkg/internal/cassandra"
)

// An inList is the `column IN (...)` of an expanded statement, with the rest of
// that statement on either side.
type inList struct {
	column        string
	before, after cassandra.Statement
	// items are without repeats, which Cassandra drops from a list but not from two.
	items []cassandra.Statement
}

// inLists finds the lists of a statement that Prepare has written.
func inLists(s cassandra.Statement) []inList {
	ts, _ := lex(s.CQL)
	ts = append(ts, token{offset: len(s.CQL)})
	markers := make([]int, len(ts)) // how many come before each token
	for i := 1; i < len(ts); i++ {
		if markers[i] = markers[i-1]; ts[i-1].is("?") {
			markers[i]++
		}
	}
	part := func(from, to int) cassandra.Statement {
		return cassandra.Bind(s.CQL[ts[from].offset:ts[to].offset], s.Args[markers[from]:markers[to]]...)
	}

	var lists []inList
	for i := 1; i < len(ts); i++ {
		if !ts[i].is("IN") || !ts.at(i+1).is("(") {
			continue
		}
		list := inList{column: ts[i-1].content(), before: part(0, i+2)}
		seen := map[string]bool{}
		i += 2
		for start, depth := i, 0; i < len(ts)-1; i++ {
			depth += nesting(ts[i])
			if depth > 0 || depth == 0 && !ts[i].is(",") {
				continue
			}
			item := part(start, i)
			if spelled := strings.TrimSpace(item.String()); spelled != "" && !seen[spelled] {
				list.items, seen[spelled] = append(list.items, item), true
			}
			if start = i + 1; depth < 0 {
				list.after = part(i, len(ts)-1)
				lists = append(lists, list)
				break
			}
		}
	}
	return lists
}

func nesting(t token) int {
	switch {
	case t.is("("), t.is("["), t.is("{"):
		return 1
	case t.is(")"), t.is("]"), t.is("}"):
		return -1
	}
	return 0
}

// with returns the statement with only these items in the list.
func (l inList) with(items []cassandra.Statement) cassandra.Statement {
	texts, args := make([]string, len(items)), slices.Clone(l.before.Args)
	for i, item := range items {
		texts[i], args = strings.TrimSpace(item.CQL), append(args, item.Args...)
	}
	return cassandra.Bind(l.before.CQL+strings.Join(texts, ", ")+l.after.CQL, append(args, l.after.Args...)...)
}
