// Package legacy translates the saved queries and settings of the plugin
// hadesarchitect-cassandra-datasource into this plugin's own, so that no other
// package needs to know them.
package legacy

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// saved is a query of the other plugin, with what our front end adds to it.
type saved struct {
	Type     string     `json:"queryType"`
	RawQuery loose.Bool `json:"rawQuery"`
	Target   string     `json:"target"`
	Query    string     `json:"query"` // of a variable

	Keyspace    string       `json:"keyspace"`
	Table       string       `json:"table"`
	ColumnTime  string       `json:"columnTime"`
	ColumnValue string       `json:"columnValue"`
	ColumnID    string       `json:"columnId"`
	ValueID     loose.String `json:"valueId"`
	Filtering   loose.Bool   `json:"filtering"`
	Instant     loose.Bool   `json:"instant"`

	Alias     loose.String             `json:"alias"`
	Format    string                   `json:"format"`
	Timezone  string                   `json:"timezone"`
	Variables map[string]loose.Strings `json:"variables"`
}

// Origin says what a query was saved for. The other plugin shaped its answers by that.
type Origin int

// The origins.
const (
	Own   Origin = iota // this plugin
	Panel               // a panel, variable or annotation of the other plugin
	Rule                // one of its alert rules
)

// Query returns a query's JSON in this plugin's terms. From and to are its time range.
func Query(raw []byte, from, to time.Time) ([]byte, Origin, error) {
	if !isSaved(raw) {
		return raw, Own, nil
	}
	var q saved
	if err := loose.Decode(raw, &q); err != nil {
		return nil, Own, err
	}
	origin := Panel
	if q.Type == "alert" {
		origin = Rule
	}
	translated, err := q.translate(&pasting{variables: q.Variables, timezone: q.Timezone, from: from, to: to})
	return translated, origin, err
}

func (q *saved) translate(p *pasting) ([]byte, error) {
	var statement, format string
	var err error
	// Our front end asks for that in annotations. Any other format is left from the panel's earlier data sources.
	if q.Format == "table" {
		format = q.Format
	}
	switch {
	case q.Query != "" && q.Target == "" && q.Table == "":
		format = "list"
		statement, err = p.statement(q.Query)
	case bool(q.RawQuery) || q.Target != "" && q.Table == "":
		statement, err = p.statement(q.Target)
	default:
		statement, err = q.built(p)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"queryType": "cql", "cql": statement, "format": format, "alias": q.Alias, "variables": p.variables,
	})
}

// isSaved tells the other plugin's queries from ours. Its early versions saved no queryType.
func isSaved(raw []byte) bool {
	var q struct{ QueryType, Target, Query, Table any }
	if json.Unmarshal(raw, &q) != nil {
		return false
	}
	if q.QueryType != nil && q.QueryType != "" {
		return q.QueryType == "query" || q.QueryType == "alert"
	}
	return isText(q.Target) || isText(q.Query) || isText(q.Table)
}

func isText(value any) bool {
	text, _ := value.(string)
	return text != ""
}

// built returns the statement of a query from the other plugin's configurator.
// The names go in unquoted, as they did there.
func (q *saved) built(p *pasting) (string, error) {
	for _, field := range [][2]string{{"table", q.Table}, {"columnTime", q.ColumnTime}, {"columnValue", q.ColumnValue}, {"columnId", q.ColumnID}} {
		if strings.TrimSpace(field[1]) == "" {
			return "", fault.Invalid.Errorf("%s is empty: fill it in, or set rawQuery and write CQL in target", field[0])
		}
	}
	statement := fmt.Sprintf("SELECT %[1]s, %[2]s, %[3]s FROM %[4]s WHERE %[1]s IN ($valueId) AND %[3]s >= $__timeFrom AND %[3]s <= $__timeTo",
		q.ColumnID, q.ColumnValue, q.ColumnTime, strings.TrimPrefix(q.Keyspace+"."+q.Table, "."))
	if q.Instant {
		statement += " PER PARTITION LIMIT 1"
	}
	if q.Filtering {
		statement += " ALLOW FILTERING"
	}
	ids, err := p.ids(string(q.ValueID))
	if err != nil {
		return "", err
	}
	delete(p.variables, "valueId")
	if statement, err = p.statement(statement); err != nil {
		return "", err
	}
	p.variables = map[string]loose.Strings{"valueId": ids}
	return statement, nil
}
