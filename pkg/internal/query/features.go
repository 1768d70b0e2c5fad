package query

import (
	"cmp"
	"slices"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
)

// Features asks for map features, or for numbers about them. Its format series also has a Query.Series.
type Features struct {
	Layer, BBox, Filter string
	Format              string
	Track               string
	Current             bool
	Precision           int

	Aggregates []series.Aggregate
	Property   string // empty to count features
	By         []string
}

type featuresFields struct {
	seriesFields
	Layer     loose.String `json:"layer"`
	BBox      loose.String `json:"bbox"`
	Filter    loose.String `json:"filter"`
	Format    string       `json:"format"`
	Track     loose.String `json:"track"`
	Current   loose.Bool   `json:"current"`
	Property  loose.String `json:"property"`
	Precision loose.Int    `json:"precision"`
}

func (f *featuresFields) parse(q *Query) (err error) {
	if len(f.Aggregate) == 0 {
		f.Aggregate, f.Property = loose.Strings{"count"}, ""
	}
	p := &Features{
		Layer: string(f.Layer), BBox: string(f.BBox), Filter: string(f.Filter), Track: string(f.Track),
		Current: bool(f.Current), Precision: int(f.Precision), Property: string(f.Property), By: f.By,
	}
	q.Features, q.Alias = p, string(f.Alias)
	if p.Format, err = oneOf("format", f.Format, AsTable, "tracks", "latest", "bins", "number", AsSeries); err != nil {
		return err
	}
	if p.Aggregates, err = parseAggregates(f.Aggregate); err != nil {
		return err
	}
	if err := p.check(); err != nil {
		return err
	}
	if p.Format != AsSeries {
		return f.refuseSeriesFields(p.Format)
	}
	f.By = nil // it has made the series, so combine joins them all
	return f.parseSeries(q, AsSeries)
}

func (p *Features) check() error {
	err := cmp.Or(CheckExpanded("bbox", p.BBox), CheckExpanded("filter", p.Filter), CheckExpanded("track", p.Track),
		CheckExpanded("property", p.Property), CheckExpanded("by", strings.Join(p.By, " ")))
	if err != nil {
		return err
	}
	if p.Track == "" && (p.Format == "tracks" || p.Format == "latest" || p.Current) {
		return fault.Invalid.Errorf("tracks, latest and current need track: the property that tells one vehicle from another")
	}
	if !slices.Contains([]string{"bins", "number", AsSeries}, p.Format) {
		return nil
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
