package query

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

var (
	// grafanaFields are those that Grafana and its libraries add to any query.
	grafanaFields = strings.Fields(`refId queryType datasource datasourceId hide key interval intervalMs maxDataPoints
		timeRange resultAssertions queryCachingTTL utcOffsetSec requestId scopes scopedVars filters groupByKeys`)

	// keptFields stay in dashboards whose query has changed its type in the editor of 1.0.
	keptFields = strings.Fields("datapoints zone datapointType tags alias cql variables of layer bbox filter")

	// typesUsing maps each of our fields to the query types that use it.
	typesUsing = sync.OnceValue(func() map[string][]string {
		types := map[string][]string{}
		for _, kind := range queryTypes {
			for name := range loose.Fields(kind.fields) {
				types[name] = append(types[name], kind.name)
			}
		}
		return types
	})
)

// ownFields returns the JSON of the fields that this type of query uses. Any
// other that looks meant for us is an error, since ignoring it would give a
// plausible wrong answer.
func (q *Query) ownFields(kind queryType, given map[string]json.RawMessage) ([]byte, error) {
	used := slices.Sorted(maps.Keys(loose.Fields(kind.fields)))
	own := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := string(given[name])
		switch {
		case slices.Contains(used, name):
			own[name] = given[name]
		case slices.Contains(grafanaFields, name), value == "null", value == `""`:
		case slices.Contains(keptFields, name):
			q.Notes = append(q.Notes, fmt.Sprintf("A %s query does not use the field %s.", kind.name, name))
		default:
			if err := misplaced(name, kind.name, used); err != nil {
				return nil, err
			}
			q.Warnings = append(q.Warnings, fmt.Sprintf("The field %.40q is unknown, and is ignored.", name))
		}
	}
	return json.Marshal(own)
}

// misplaced explains a field that is ours but for its spelling or the query's type. It returns nil for any other.
func misplaced(name, kind string, used []string) error {
	meant := loose.Nearest(name, append(slices.Clone(used), "queryType"))
	switch types := typesUsing()[name]; {
	case types != nil && meant != "":
		return fault.Invalid.Errorf("%s is a field of queryType %s, not of %s: did you mean %s?", name, either(types), kind, meant)
	case types != nil:
		return fault.Invalid.Errorf("%s is a field of queryType %s, not of %s", name, either(types), kind)
	case meant != "":
		return fault.Invalid.Errorf("unknown field %q: did you mean %s?", name, meant)
	}
	if meant = loose.Nearest(name, slices.Sorted(maps.Keys(typesUsing()))); meant != "" {
		return fault.Invalid.Errorf("unknown field %q: did you mean %s, a field of queryType %s?", name, meant, either(typesUsing()[meant]))
	}
	return nil
}
