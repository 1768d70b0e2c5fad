package query

import (
	"cmp"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// The formats that only a statement has.
const (
	AsList        = "list"            // a variable's values
	ByFirstColumn = "by first column" // as the other Cassandra plugin shapes a result
)

// CQL is a statement of the user's. With Query.Series, its result is read as series.
type CQL struct {
	Text      string
	Format    string
	Labels    []string
	Variables map[string]loose.Strings
	LookBack  calendar.Size
}

type cqlFields struct {
	seriesFields
	CQL       string                   `json:"cql"`
	Format    string                   `json:"format"`
	Labels    loose.Strings            `json:"labels"`
	Variables map[string]loose.Strings `json:"variables"`
	LookBack  loose.String             `json:"lookBack"`
}

func (f *cqlFields) parse(q *Query) error {
	format, badFormat := oneOf("format", f.Format, AsTable, AsSeries, AsPeriods, AsList)
	lookBack, badLookBack := parseLookBack(string(f.LookBack))
	if err := cmp.Or(badFormat, badLookBack); err != nil {
		return err
	}
	q.CQL, q.Alias = &CQL{f.CQL, format, f.Labels, f.Variables, lookBack}, string(f.Alias)
	switch aggregated := len(f.Aggregate) > 0; {
	case q.translated && f.Format == "":
		q.CQL.Format = ByFirstColumn
		return f.parseSeries(q, AsSeries)
	case format == AsSeries, format == AsPeriods, aggregated && f.Format == AsTable:
		return f.parseSeries(q, format)
	case aggregated:
		return fault.Invalid.Errorf("aggregate needs format series")
	}
	f.warnOfIgnored(q)
	return f.refuseSeriesFields(format)
}

func parseLookBack(text string) (calendar.Size, error) {
	size, ok := calendar.ParseSize(text)
	if !ok && text != "" {
		return size, fault.Invalid.Errorf("lookBack %.40q is not a size such as 1h or 30d", text)
	}
	return size, nil
}
