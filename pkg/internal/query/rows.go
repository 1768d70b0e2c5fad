package query

import (
	"cmp"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

const (
	asLogs          = "logs"
	defaultRowLimit = 1000
)

// Rows asks for the newest rows of Query.Table.
type Rows struct {
	Columns  []string // none for all
	Search   string
	Limit    int
	LookBack calendar.Size

	AsLogs      bool
	Body, Level string // the columns of a log line, if the user names them
}

type rowsFields struct {
	selectionFields
	Columns  loose.Strings `json:"columns"`
	Search   loose.String  `json:"search"`
	Limit    loose.Int     `json:"limit"`
	Format   string        `json:"format"`
	LookBack loose.String  `json:"lookBack"`
	Body     loose.String  `json:"body"`
	Level    loose.String  `json:"level"`
}

func (f *rowsFields) parse(q *Query) error {
	format, badFormat := oneOf("format", f.Format, AsTable, asLogs)
	lookBack, badLookBack := parseLookBack(string(f.LookBack))
	switch err := cmp.Or(badFormat, badLookBack); {
	case err != nil:
		return err
	case f.Table == nil:
		return fault.Invalid.Errorf("a rows query needs table")
	case q.Alert:
		return fault.Invalid.Errorf("an alert rule cannot judge rows: count them with a series query, with text set and the wanted values in where")
	case f.Limit < 0 || int(f.Limit) > q.MaxRows:
		return fault.Invalid.Errorf("limit: give a number of rows from 1 to maxRows (%d)", q.MaxRows)
	}
	q.Rows = &Rows{
		Columns: f.Columns, Search: string(f.Search), Limit: cmp.Or(int(f.Limit), min(defaultRowLimit, q.MaxRows)), LookBack: lookBack,
		AsLogs: format == asLogs, Body: string(f.Body), Level: string(f.Level),
	}
	return f.selectionFields.parse(q)
}
