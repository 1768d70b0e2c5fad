package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

const (
	maxAggregates = 50
	maxShifts     = 12
)

// The formats of an answer about series.
const (
	AsSeries  = "series"
	AsTable   = "table"
	AsPeriods = "periods"
)

// Series says what to make of readings, wherever they come from.
type Series struct {
	Format  string
	Pivot   string // in a table, the label whose values become columns
	While   []Condition
	MaxHold time.Duration   // 0 leaves it to each series' watchdog
	Shifts  []calendar.Size // at least one, which may be zero

	Thin, Carry bool // without aggregates

	Aggregates []series.Aggregate
	Windows    calendar.Windows
	Auto       bool // the windows' size may be lengthened to fit the limits
	Fill       series.Fill
	Counter    series.Counter
	Stepwise   bool
	Steps      []Step
}

type seriesQueryFields struct {
	selectionFields
	seriesFields
	Format string `json:"format"`
}

func (f *seriesQueryFields) parse(q *Query) error {
	format, err := oneOf("format", f.Format, AsSeries, AsTable, AsPeriods)
	if err != nil {
		return err
	}
	return cmp.Or(f.selectionFields.parse(q), f.parseSeries(q, format))
}

// seriesFields are shared by every query type that can give series.
type seriesFields struct {
	Alias   loose.String                `json:"alias"`
	Pivot   loose.String                `json:"pivot"`
	Thin    loose.Bool                  `json:"thin"`
	Carry   loose.Bool                  `json:"carry"`
	MaxHold loose.Duration              `json:"maxHold"`
	While   loose.List[conditionFields] `json:"while"`
	Shift   loose.Strings               `json:"shift"`

	Aggregate loose.Strings  `json:"aggregate"`
	Window    loose.String   `json:"window"`
	Timezone  loose.String   `json:"timezone"`
	Origin    loose.String   `json:"origin"`
	Edges     string         `json:"edges"`
	Fill      loose.String   `json:"fill"`
	Spread    *loose.Bool    `json:"spread"`
	Counter   series.Counter `json:"counter"`

	combineFields
	Then loose.List[json.RawMessage] `json:"then"` // each is decoded on its own, so that an error has its number
}

// parseSeries sets q.Series and q.Alias.
func (f *seriesFields) parseSeries(q *Query, format string) error {
	s := &Series{
		Format: format, Pivot: string(f.Pivot), MaxHold: time.Duration(f.MaxHold),
		Thin: bool(f.Thin) && !q.Alert, Carry: bool(f.Carry),
		Counter: f.Counter, Stepwise: f.Spread != nil && !bool(*f.Spread),
	}
	q.Series, q.Alias = s, string(f.Alias)
	defaultFill := "null"
	if q.Alert {
		defaultFill = "none"
	}
	var errs [5]error
	s.Aggregates, errs[0] = parseAggregates(f.Aggregate)
	s.Fill, errs[1] = series.ParseFill(cmp.Or(string(f.Fill), defaultFill))
	s.While, errs[2] = parseConditions(f.While)
	s.Shifts, errs[3] = parseShifts(f.Shift)
	errs[4] = f.parseWindows(q)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if err := cmp.Or(f.checkFormat(q), f.parseSteps(s)); err != nil {
		return err
	}
	if q.Alert {
		s.Format = AsSeries
	}
	f.warnOfIgnored(q)
	return nil
}

// warnOfIgnored names the fields that do nothing, since the one that they qualify is missing.
func (f *seriesFields) warnOfIgnored(q *Query) {
	warn := func(given bool, field, needed string) {
		if given {
			q.Warnings = append(q.Warnings, fmt.Sprintf("The field %s is ignored without %s.", field, needed))
		}
	}
	if f.Combine == "" {
		warn(len(f.By) > 0, "by", "combine")
		warn(bool(f.Partial), "partial", "combine")
	}
	if len(f.Aggregate) == 0 {
		warn(f.Window != "", "window", "aggregate")
		warn(f.Origin != "", "origin", "aggregate")
		warn(f.Edges != "", "edges", "aggregate")
		warn(f.Fill != "", "fill", "aggregate")
	}
}

func (f *seriesFields) checkFormat(q *Query) error {
	switch s := q.Series; {
	case s.Counter.Rollover < 0 || s.Counter.MaxRate < 0:
		return fault.Invalid.Errorf("counter: rollover and maxRate cannot be negative")
	case s.Pivot != "" && s.Format != AsTable:
		return fault.Invalid.Errorf("pivot needs format table; to compute with a label's values, use a step of then")
	case s.Format != AsPeriods:
		return nil
	case q.Alert:
		return fault.Invalid.Errorf("an alert rule cannot judge a list of periods: use the aggregate duration or starts")
	case len(s.While) == 0:
		return fault.Invalid.Errorf("format periods lists the stretches in which while passes, so it needs while")
	case f.Combine != "" || len(f.Then) > 0 || len(s.Shifts) > 1:
		return fault.Invalid.Errorf("format periods has no windows, so it takes neither combine, then nor several shifts")
	}
	return nil
}

// refuseSeriesFields is for a format that is no series. These fields would change its numbers if they applied.
func (f *seriesFields) refuseSeriesFields(format string) error {
	for _, field := range []struct {
		name  string
		given bool
	}{{"while", len(f.While) > 0}, {"combine", f.Combine != ""}, {"then", len(f.Then) > 0}, {"shift", len(f.Shift) > 0}, {"pivot", f.Pivot != ""}} {
		if field.given {
			return fault.Invalid.Errorf("%s needs format series, not %s", field.name, format)
		}
	}
	return nil
}

// parseAggregates returns each of those named, once.
func parseAggregates(names []string) (aggregates []series.Aggregate, err error) {
	if len(names) > maxAggregates {
		return nil, fault.Invalid.Errorf("a list of aggregates has at most %d", maxAggregates)
	}
	for i, name := range names {
		aggregate, err := series.ParseAggregate(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names[:i], name) {
			aggregates = append(aggregates, aggregate)
		}
	}
	return aggregates, nil
}

func parseShifts(texts []string) (shifts []calendar.Size, err error) {
	if len(texts) > maxShifts {
		return nil, fault.Invalid.Errorf("a list of shifts has at most %d", maxShifts)
	}
	if len(texts) == 0 {
		texts = []string{"0"}
	}
	for _, text := range texts {
		shift, ok := calendar.ParseSize(text)
		if !ok && strings.TrimSpace(text) != "0" {
			return nil, fault.Invalid.Errorf("shift %.40q is not 0 or a size such as 1d, 52w or 1y", text)
		}
		if !slices.Contains(shifts, shift) {
			shifts = append(shifts, shift)
		}
	}
	return shifts, nil
}

func (f *seriesFields) parseWindows(q *Query) (err error) {
	s := q.Series
	if unexpanded := CheckExpanded("timezone", string(f.Timezone)); unexpanded != nil {
		return fault.Invalid.Errorf("%w, so choose a zone by its name", unexpanded)
	}
	if s.Windows.Zone, err = loose.ParseTimezone(string(f.Timezone)); err != nil {
		return err
	}
	edges, err := oneOf("edges", f.Edges, string(calendar.Clip), string(calendar.Whole), string(calendar.Drop))
	if s.Windows.Edges = calendar.Edges(edges); err != nil {
		return err
	}
	if f.Origin != "" {
		origin, err := calendar.ParseOrigin(strings.TrimSpace(string(f.Origin)))
		if s.Windows.Origin = &origin; err != nil {
			return err
		}
	}
	size := string(f.Window)
	if s.Auto = size == "auto" || size == "$__interval" || size == "" && !q.Alert; s.Auto {
		s.Windows.Size = calendar.Fixed(q.Interval)
		return nil
	}
	s.Windows.Size, err = parseWindow(size, "auto, range")
	return err
}

// parseWindow returns the zero Size for one window over the whole range. Words are those that the caller takes.
func parseWindow(text, words string) (calendar.Size, error) {
	size, ok := calendar.ParseSize(text)
	if !ok && text != "" && text != "range" {
		return size, fault.Invalid.Errorf("window %.40q is not %s or a size such as 30s, 15m, 6h, 1d, 1w, 1mo or 1y", text, words)
	}
	return size, nil
}
