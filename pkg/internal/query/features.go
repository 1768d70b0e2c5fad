package query

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/selection"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/tablespec"
)

// The formats of an answer about features, beside AsTable and AsSeries.
const (
	AsTracks = "tracks"
	AsLatest = "latest"
	AsBins   = "bins"
	AsNumber = "number"
	AsVisits = "visits"
	AsStops  = "stops"
)

const (
	defaultMaxGap     = 15 * time.Minute
	defaultStopMetres = 50
	defaultStopLength = 5 * time.Minute
)

// Features asks for the features of a layer or of Query.Table, or for numbers about them.
type Features struct {
	Layer, Within string
	// Format is that of the answer: stops and visits with an aggregate are AsNumber or AsSeries.
	// AsSeries has a Query.Series, and so has AsNumber if it takes the evaluator.
	Format    string
	Precision int
	// ByTrack groups by the track, which may be known only once the source is open.
	ByTrack bool
	selection.Choice
	selection.Measure
}

type featuresFields struct {
	seriesFields
	Layer         loose.String    `json:"layer"`
	Table         *tablespec.Spec `json:"table"`
	Filters       []filterFields  `json:"adhocFilters"` // for a table's labels
	IgnoreUnknown loose.Bool      `json:"ignoreUnknown"`
	BBox          loose.String    `json:"bbox"`
	Filter        loose.String    `json:"filter"`
	Format        string          `json:"format"`
	Track         loose.String    `json:"track"`
	Current       loose.Bool      `json:"current"`
	Within        loose.String    `json:"within"`
	MaxGap        loose.Duration  `json:"maxGap"`
	Radius        loose.Float     `json:"radius"`
	LongerThan    loose.Duration  `json:"longerThan"`
	Property      loose.String    `json:"property"`
	Precision     loose.Int       `json:"precision"`
}

func (f *featuresFields) parse(q *Query) (err error) {
	p := &Features{Layer: string(f.Layer), Within: string(f.Within), Precision: int(f.Precision)}
	q.Features, q.Alias = p, string(f.Alias)
	chosen := selectionFields{Table: f.Table, Filters: f.Filters, IgnoreUnknown: f.IgnoreUnknown}
	if f.Format == "" && q.Alert { // a rule refuses a time beside columns of text
		f.Format = AsNumber
	}
	if p.Format, err = oneOf("format", f.Format, AsTable, AsTracks, AsLatest, AsBins, AsNumber, AsSeries, AsVisits, AsStops); err != nil {
		return err
	}
	if err := cmp.Or(f.check(p.Format), chosen.parse(q), f.parseChoice(q), f.parseMeasure(q)); err != nil {
		return err
	}
	if unused := f.refuseSeriesFields(p.Format); p.Format == AsNumber && unused != nil {
		f.Window = "range" // the evaluator of series gives the numbers
	} else if p.Format != AsSeries {
		return unused
	}
	f.By = nil // it has made the series, so combine joins them all
	return f.parseSeries(q, AsSeries)
}

func (f *featuresFields) check(format string) error {
	switch {
	case f.Table != nil && f.Layer != "":
		return fault.Invalid.Errorf("give either layer or table")
	case f.Table != nil && (f.Table.Latitude == "" || f.Table.Longitude == ""):
		return fault.Invalid.Errorf("table: name the columns of the position with latitude and longitude")
	case format == AsVisits && f.Within == "":
		return fault.Invalid.Errorf("visits need within: a layer of polygons")
	case f.Radius < 0:
		return fault.Invalid.Errorf("radius is in metres, and cannot be negative")
	}
	return cmp.Or(CheckExpanded("bbox", string(f.BBox)), CheckExpanded("filter", string(f.Filter)), CheckExpanded("track", string(f.Track)),
		CheckExpanded("property", string(f.Property)), CheckExpanded("by", strings.Join(f.By, " ")))
}

func (f *featuresFields) parseChoice(q *Query) (err error) {
	p := q.Features
	p.Choice = selection.Choice{
		Kind:  map[string]selection.Kind{AsLatest: selection.Latest, AsVisits: selection.Visits, AsStops: selection.Stops}[p.Format],
		Track: string(f.Track), Current: bool(f.Current), Steps: p.Format == AsTable && f.Track != "" && !bool(f.Current),
		MaxGap: cmp.Or(time.Duration(f.MaxGap), defaultMaxGap),
		Radius: cmp.Or(float64(f.Radius), defaultStopMetres), LongerThan: cmp.Or(time.Duration(f.LongerThan), defaultStopLength),
	}
	p.Query, err = selection.ParseQuery(string(f.BBox), string(f.Filter))
	p.Times = q.Closed()
	if p.Kind == selection.Stops && series.Shift(q.Range.From, p.LongerThan) > q.Range.To {
		short := fault.Invalid.Errorf("longerThan (%s) is longer than the time range, so no stop can be found", loose.Duration(p.LongerThan))
		if q.Alert {
			return short
		}
		q.Warnings = append(q.Warnings, "The field "+short.Error()+".")
	}
	return err
}

func (f *featuresFields) parseMeasure(q *Query) (err error) {
	p := q.Features
	if p.Kind == selection.Visits || p.Kind == selection.Stops {
		if q.Alert && len(f.Aggregate) == 0 {
			f.Aggregate, p.ByTrack = loose.Strings{"max"}, len(f.By) == 0
		}
		if f.Property = cmp.Or(f.Property, selection.Seconds); len(f.Aggregate) == 0 {
			return nil
		}
		if p.Format = AsNumber; f.Window != "" {
			p.Format = AsSeries
		}
	}
	if len(f.Aggregate) == 0 {
		f.Aggregate, f.Property = loose.Strings{"count"}, ""
	}
	p.Property, p.By = string(f.Property), f.By
	if p.Aggregates, err = parseAggregates(f.Aggregate); err != nil || !slices.Contains([]string{AsBins, AsNumber, AsSeries}, p.Format) {
		return err
	}
	for _, a := range p.Aggregates {
		switch {
		case a.NeedsOrder() && p.Format != AsSeries:
			return fault.Invalid.Errorf("aggregate %s follows one series from reading to reading, so it needs format series", a.Name)
		case a.Name != "count" && p.Property == "":
			return fault.Invalid.Errorf("aggregate %s needs property", a.Name)
		}
	}
	return nil
}
