// Package query turns a query's JSON into a typed, checked Query, with the
// defaults of a panel or an alert rule applied. It does no I/O, so a query that
// is wrong in itself is refused before anything is read.
//
// Each query type has a file, with a struct of its JSON fields and their parser.
package query

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Request is a query as Grafana sends it.
type Request struct {
	JSON          []byte
	Type          string // used if the JSON names none
	Translated    bool   // from the other Cassandra plugin's form
	From, To, Now time.Time
	Interval      time.Duration
	MaxDataPoints int64
	// Alert only shapes the answer. Any client can claim it, so it must never authorise.
	Alert bool
	Limits
}

// Query is one checked query. Of its pointers, those that its type uses are set.
type Query struct {
	Type string
	Panel
	Selection
	Alias string

	Series   *Series // also for CQL and features that are drawn as series
	Latest   *Latest
	Silences *Silences
	List     *List
	CQL      *CQL
	Features *Features
	Rows     *Rows

	Warnings, Notes []string // about fields that were ignored

	translated bool
}

// MaxHold returns the query's limit on how long a reading holds, or 0.
func (q *Query) MaxHold() time.Duration {
	switch {
	case q.Series != nil:
		return q.Series.MaxHold
	case q.Latest != nil:
		return q.Latest.MaxHold
	}
	return 0
}

// fields are the JSON fields of one query type.
type fields interface {
	parse(*Query) error
}

type queryType struct {
	name   string
	fields reflect.Type
}

var queryTypes = []queryType{
	{"series", reflect.TypeFor[seriesQueryFields]()},
	{"latest", reflect.TypeFor[latestFields]()},
	{"silences", reflect.TypeFor[silencesFields]()},
	{"list", reflect.TypeFor[listFields]()},
	{"cql", reflect.TypeFor[cqlFields]()},
	{"features", reflect.TypeFor[featuresFields]()},
	{"rows", reflect.TypeFor[rowsFields]()},
}

// Parse checks a request whole. After a failure, the Query has its Type if that is a known one.
func Parse(request Request) (*Query, error) {
	q := &Query{translated: request.Translated}
	var given map[string]json.RawMessage
	if err := loose.Decode(request.JSON, &given); err != nil {
		return q, err
	}
	kind, err := typeOf(given, request.Type)
	if err != nil {
		return q, err
	}
	q.Type = kind.name
	if q.Panel, err = panelOf(request); err != nil {
		return q, err
	}
	own, err := q.ownFields(kind, given)
	if err != nil {
		return q, err
	}
	decoded := reflect.New(kind.fields).Interface().(fields)
	if err := loose.DecodeStrictly(own, decoded); err != nil {
		return q, err
	}
	return q, decoded.parse(q)
}

func typeOf(given map[string]json.RawMessage, byDefault string) (queryType, error) {
	var name loose.String
	if text := given["queryType"]; text != nil && loose.Decode(text, &name) != nil {
		return queryType{}, fault.Invalid.Errorf("queryType: expected text")
	}
	names := make([]string, len(queryTypes))
	for i, kind := range queryTypes {
		names[i] = kind.name
	}
	chosen, err := oneOf("queryType", cmp.Or(string(name), byDefault), names...)
	if err != nil {
		return queryType{}, err
	}
	return queryTypes[slices.Index(names, chosen)], nil
}

// oneOf checks a field against its choices, of which the first is the default.
func oneOf(field, value string, choices ...string) (string, error) {
	if value == "" || slices.Contains(choices, value) {
		return cmp.Or(value, choices[0]), nil
	}
	return "", fault.Invalid.Errorf("unknown %s %.60q: use %s", field, value, either(choices))
}

func either(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

var variableReference = regexp.MustCompile(`\$[A-Za-z_]\w*|\$\{[^}]+\}|\[\[\w[^\]]*\]\]`)

// CheckExpanded refuses a value that still holds a dashboard variable. Check a
// name only once it has matched nothing, since $SYS/load is a name too.
func CheckExpanded(field, value string) error {
	if reference := variableReference.FindString(value); reference != "" {
		return fault.Invalid.Errorf("%s holds the variable %s, which was not expanded: alert rules and shared dashboards have no variables", field, reference)
	}
	return nil
}
