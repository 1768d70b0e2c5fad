package query

import (
	"cmp"
	"slices"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// What a latest query can show.
const (
	ShowValue   = "value"
	ShowAge     = "age"
	ShowOverdue = "overdue"
)

// defaultSilence is how long a series without a watchdog may be silent.
const defaultSilence = 24 * time.Hour

// Latest asks for the newest reading of each series.
type Latest struct {
	Show       []string // one, unless AsTable
	AsTable    bool
	Pivot      string
	MaxAge     time.Duration // 0 for any
	MaxHold    time.Duration
	LongerThan time.Duration // for a series without a watchdog
}

type latestFields struct {
	selectionFields
	Alias      loose.String   `json:"alias"`
	Show       loose.Strings  `json:"show"`
	Format     string         `json:"format"`
	Pivot      loose.String   `json:"pivot"`
	MaxAge     loose.Duration `json:"maxAge"`
	MaxHold    loose.Duration `json:"maxHold"`
	LongerThan loose.Duration `json:"longerThan"`
}

func (f *latestFields) parse(q *Query) error {
	format, err := oneOf("format", f.Format, AsSeries, AsTable)
	if err != nil {
		return err
	}
	l := &Latest{
		AsTable: format == AsTable && !q.Alert, Pivot: string(f.Pivot), MaxAge: time.Duration(f.MaxAge),
		MaxHold: time.Duration(f.MaxHold), LongerThan: cmp.Or(time.Duration(f.LongerThan), defaultSilence),
	}
	if len(f.Show) == 0 {
		f.Show = loose.Strings{ShowValue}
	}
	for _, given := range f.Show {
		show, err := oneOf("show", given, ShowValue, ShowAge, ShowOverdue)
		if err != nil {
			return err
		}
		if !slices.Contains(l.Show, show) {
			l.Show = append(l.Show, show)
		}
	}
	switch {
	case len(l.Show) > 1 && q.Alert:
		return fault.Invalid.Errorf("an alert rule judges one number for each series: choose one show")
	case format != AsTable && (len(l.Show) > 1 || l.Pivot != ""):
		return fault.Invalid.Errorf("pivot, and a list in show, need format table")
	}
	q.Latest, q.Alias = l, string(f.Alias)
	return f.selectionFields.parse(q)
}

// Silences asks for the gaps between readings.
type Silences struct {
	// LongerThan counts for a series without a watchdog and, if it was Given, for the others too.
	LongerThan time.Duration
	Given      bool
}

type silencesFields struct {
	selectionFields
	LongerThan loose.Duration `json:"longerThan"`
}

func (f *silencesFields) parse(q *Query) error {
	q.Silences = &Silences{cmp.Or(time.Duration(f.LongerThan), defaultSilence), f.LongerThan != 0}
	return f.selectionFields.parse(q)
}
