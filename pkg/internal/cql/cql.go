// Package cql runs the CQL that users write. It expands macros, binds dashboard
// variables, and lets through nothing but one SELECT on a keyspace in scope.
//
// What is sent is written anew from the statement's tokens, without comments
// and with the table's full name, so Cassandra reads what was checked.
package cql

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const (
	maxLength = 1 << 20 // in bytes, variables included
	maxValues = 20_000  // of variables and buckets together
	// Repeated keys are no values, yet take time to work out.
	maxBucketLists = 20
)

// Input is what a statement's macros and variables stand for.
type Input struct {
	Range     series.Range
	Interval  time.Duration
	Variables map[string]loose.Strings
}

// Select is a statement that has passed the checks.
type Select struct {
	statement       cassandra.Statement
	scope           cassandra.Scope
	keyspace, table string
	selectors, rest tokens // up to FROM, and after the table's name
	// divisible is set if reading an IN list in parts gives the same rows.
	divisible  bool
	aggregated bool     // or it may be
	limited    bool     // it has a LIMIT on all its rows
	ranged     []string // the columns that are compared with the time range
	notes      []string
}

// Prepare checks a statement and binds its values. It sends nothing.
func Prepare(source string, in Input, scope cassandra.Scope) (*Select, error) {
	all, err := lexWithRaw(source, in.Variables)
	if err != nil {
		return nil, err
	}
	if all, err = oneSelect(all); err != nil {
		return nil, err
	}
	e := &expansion{Input: in}
	from := slices.IndexFunc(all, func(t token) bool { return t.is("FROM") })
	if from < 0 {
		return nil, fault.Invalid.Errorf("the SELECT has no FROM")
	}
	keyspace, table, rest, err := e.tableName(all[from+1:])
	if err != nil {
		return nil, err
	}
	if keyspace, err = scope.ResolveFor(keyspace, table); err != nil {
		return nil, err
	}
	e.bounds = boundsOf(rest)

	// The driver binds values only if the text starts with this word and a blank.
	e.cql.WriteString(all[0].space + "SELECT ")
	selectors := all[1 : from+1]
	selectors[0].space = strings.TrimPrefix(selectors[0].space, " ")
	if err := e.write(selectors); err != nil {
		return nil, err
	}
	e.cql.WriteString(all[from+1].space + spaceIfNone(all[from+1]) + cassandra.Quote(keyspace, table) + spaceIfNone(rest.at(0)))
	if err := e.write(rest); err != nil {
		return nil, err
	}
	aggregated, limited := mayAggregate(selectors, rest), hasLimit(rest)
	return &Select{
		statement: cassandra.Bind(e.cql.String(), e.args...), scope: scope, keyspace: keyspace, table: table, selectors: selectors, rest: rest,
		divisible: !aggregated && !limited && !rest.has("ORDER"), aggregated: aggregated, limited: limited,
		ranged: e.ranged, notes: e.notes,
	}, nil
}

// spaceIfNone keeps a token from running into the text before it.
func spaceIfNone(t token) string {
	if t.space == "" && t.kind != end {
		return " "
	}
	return ""
}

// lexWithRaw pastes each ${name:raw} first, so that the checks see the statement that it makes.
func lexWithRaw(source string, variables map[string]loose.Strings) (tokens, error) {
	if len(source) > maxLength {
		return nil, errTooLong
	}
	all, err := lex(source)
	if err != nil {
		return nil, err
	}
	var pasted strings.Builder
	copied := 0
	for _, t := range all {
		if t.kind != reference {
			continue
		}
		name, format := parseReference(t.source)
		if values, known := variables[name]; known && format == "raw" {
			pasted.WriteString(source[copied:t.offset] + strings.Join(values, ","))
			copied = t.offset + len(t.source)
		}
		if pasted.Len() > maxLength {
			return nil, errTooLong
		}
	}
	if copied == 0 {
		return all, nil
	}
	return lex(pasted.String() + source[copied:])
}

var errTooLong = fault.Invalid.Errorf("a statement may be %d bytes long, variables included", maxLength)

// oneSelect returns the statement without its closing semicolons.
func oneSelect(all tokens) (tokens, error) {
	for all.at(len(all) - 1).is(";") {
		all = all[:len(all)-1]
	}
	switch {
	case len(all) == 0:
		return nil, fault.Invalid.Errorf("cql: write a SELECT")
	case !all[0].is("SELECT"):
		return nil, fault.Invalid.Errorf("only a SELECT can be run, and this statement starts with %.40s", all[0].source)
	case all.has(";"):
		return nil, fault.Invalid.Errorf("only one SELECT can be run: put what follows the semicolon in a query of its own")
	case slices.ContainsFunc(all.places(), place.marker):
		return nil, fault.Invalid.Errorf("a marker such as ? or :name has no value here: write the value, or a variable such as $site")
	}
	return all, nil
}

// tableName reads [keyspace.]table, and returns the tokens after it.
func (e *expansion) tableName(ts tokens) (keyspace, table string, rest tokens, err error) {
	if table, err = e.namePart(ts); err != nil || !ts.at(1).is(".") {
		return "", table, ts[min(1, len(ts)):], err
	}
	keyspace = table
	table, err = e.namePart(ts[2:])
	return keyspace, table, ts[min(3, len(ts)):], err
}

func (e *expansion) namePart(ts tokens) (string, error) {
	t := ts.at(0)
	if next := ts.at(1); next.kind == reference && next.space == "" {
		t = next
	}
	switch t.kind {
	case word:
		return t.content(), nil
	case quoted:
		return e.quotedName(t)
	case reference:
		name, _ := parseReference(t.source)
		if _, known := e.Variables[name]; !known {
			return "", errUnknown(t.source, name)
		}
		return "", fault.Invalid.Errorf("%s cannot be bound as a table's name: %s", t.source, rawHint(name))
	}
	return "", fault.Invalid.Errorf("expected a table's name after FROM")
}

func rawHint(name string) string { return fmt.Sprintf("write ${%s:raw} to paste its text", name) }

// Functions of one row. Any other may be an aggregate.
var rowFunctions = []string{"cast", "ttl", "writetime", "totimestamp", "to_timestamp", "todate", "to_date", "tounixtimestamp", "to_unix_timestamp"}

func mayAggregate(selectors, rest tokens) bool {
	for i, t := range selectors {
		if t.is("(") && (!slices.ContainsFunc(rowFunctions, selectors.at(i-1).is) || selectors.at(i-2).is(".")) {
			return true
		}
	}
	return rest.has("GROUP")
}

func hasLimit(rest tokens) bool {
	for i, t := range rest {
		if t.is("LIMIT") && !rest.at(i-1).is("PARTITION") {
			return true
		}
	}
	return false
}
