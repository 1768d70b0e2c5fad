package ingest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"mime"
	"net/url"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/visibility"
)

const (
	maxFeatures     = 250_000
	maxProperties   = 1000
	maxPropertySize = 1 << 20 // bytes, of one feature's
	// maxFeatureBytes bounds a body's properties, in which each row of CSV repeats the header.
	maxFeatureBytes = 128 << 20

	formatGeoJSON = "geojson"
)

// FeatureBody is a checked request to store features.
type FeatureBody struct {
	Features []feature.Feature `json:"-"` // their ids differ
	// Empty counts the features that have no geometry, and Replaced those whose id came again.
	Empty    int `json:"empty,omitempty"`
	Replaced int `json:"replaced,omitempty"`
	// Unfinished, Skipped and FirstSkipped are as in Report.
	Unfinished   int            `json:"unfinished,omitempty"`
	Skipped      map[string]int `json:"skipped,omitempty"`
	FirstSkipped string         `json:"firstSkipped,omitempty"`
	// From and To are the earliest and the latest of the features' times.
	From   time.Time `json:"from,omitzero"`
	To     time.Time `json:"to,omitzero"`
	Read   Read      `json:"read"`
	DryRun bool      `json:"dryRun,omitempty"`
	*FeaturePreview
}

// featureParams is the query string of POST features. Its texts name properties or columns.
type featureParams struct {
	params
	id, visibility, track    string
	latitude, longitude, wkt string
	skipInvalid              bool
	statedOrder              string // of dates, by their column's header
	zoneDoubt                error  // why the file's titles or headers rule out taking local times for UTC
}

// draft is a feature whose time is still text, since a spelling is settled from all of them.
type draft struct {
	feature.Feature
	time     string
	position int // from 1: among the features, or its line in CSV
}

// drafts gathers the features of one body, whatever its format.
type drafts struct {
	featureParams
	all                      []draft
	empty, unfinished, bytes int
	met                      map[string]bool // the properties that parameters name, if a feature had them
	headers                  []string        // of a table
	skipped                  int
	firstSkipped             string
}

// count returns how many features have been met, whatever became of them.
func (ds *drafts) count() int { return len(ds.all) + ds.empty + ds.skipped }

// invalid refuses the body over one feature's geometry, or skips that feature. Place names it if err does not.
func (ds *drafts) invalid(err error, place string) error {
	if !ds.skipInvalid {
		return fmt.Errorf("%w; to store the other features, add skipInvalid=true", err)
	}
	if ds.skipped++; ds.firstSkipped == "" {
		ds.firstSkipped = place + err.Error()
	}
	return nil
}

// Features reads an unpacked body of POST features.
func Features(body []byte, contentType string, query url.Values, now time.Time) (*FeatureBody, error) {
	ds := &drafts{met: map[string]bool{}}
	if err := ds.parse(query, contentType); err != nil {
		return nil, err
	}
	text, err := Text(body, contentType, ds.Charset)
	if err != nil {
		return nil, err
	}
	if ds.otherEvent() { // only an uplink has a position
		return ds.finish(), nil
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fault.Invalid.Errorf("the body is empty")
	}
	switch ds.Format {
	case formatCSV:
		err = ds.readCSV(text)
	case formatGeoJSON:
		err = ds.readGeoJSON(text)
	default:
		err = ds.readByPaths(text)
	}
	if err == nil {
		err = ds.readTimes(now)
	}
	switch {
	case err == nil && ds.skipped > 0 && len(ds.all) == 0:
		return nil, fault.Invalid.Errorf("no feature is valid: %s", ds.firstSkipped)
	case err == nil:
		return ds.finish(), nil
	case fault.KindOf(err) == fault.TooLarge:
		return nil, err
	}
	return nil, fault.Invalid.Errorf("%w", err)
}

func (p *featureParams) parse(query url.Values, contentType string) error {
	known := p.spellingSetters()
	maps.Copy(known, setters{
		"layer": ignore, "dryRun": setFlag(&p.dryRun), "format": setChoice(&p.Format, []string{formatGeoJSON, formatJSON, formatCSV}),
		"id": setText(&p.id), "visibility": setText(&p.visibility), "track": setText(&p.track),
		"latitude": setText(&p.latitude), "longitude": setText(&p.longitude), "wkt": setText(&p.wkt), "skipInvalid": setFlag(&p.skipInvalid),
		"each": setText(&p.Each), "series": addText(&p.Series), "value": addText(&p.Value), "event": setText(&p.event),
	})
	if err := known.apply(query); err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	p.Format = cmp.Or(p.Format, formatsByType[mediaType])
	choosesPaths := p.Each != "" || len(p.Series)+len(p.Value) > 0
	switch {
	case p.Format == formatCSV && choosesPaths:
		return fault.Invalid.Errorf("each, series and value are for JSON, but the body's format is csv")
	case p.Format == formatCSV:
	case p.Format != formatGeoJSON && p.Format != formatJSON && !strings.Contains(mediaType, "geo+json"):
		return fault.Unsupported.Errorf("Content-Type %.60q is not application/geo+json, application/json or text/csv; "+
			"send one of these, or add format=geojson or csv", contentType)
	case p.wkt+p.Delimiter+p.Decimal != "" || p.Header != nil:
		return fault.Invalid.Errorf("wkt, header, delimiter and decimal are for CSV, but the body is JSON")
	case p.latitude != "" && p.longitude != "":
		p.Format = formatJSON
	case p.latitude+p.longitude != "" || choosesPaths:
		return fault.Invalid.Errorf("JSON other than GeoJSON needs the paths of both latitude and longitude")
	default:
		p.Format = formatGeoJSON
	}
	return nil
}

func (ds *drafts) add(d draft) error {
	ds.bytes += len(d.Properties)
	switch {
	case len(ds.all) == maxFeatures:
		return fault.TooLarge.Errorf("the body has over %d features; send it in parts", maxFeatures)
	case ds.bytes > maxFeatureBytes:
		return fault.TooLarge.Errorf("the body's properties, with their names, are over %d MiB; send it in parts", maxFeatureBytes>>20)
	case len(d.Properties) > maxPropertySize:
		return fault.TooLarge.Errorf("its properties are over %d MiB", maxPropertySize>>20)
	case len(d.ID) > maxName:
		return fmt.Errorf("its id is over %d bytes", maxName)
	}
	if err := visibility.Check(d.Visibility); err != nil {
		return err
	}
	ds.all = append(ds.all, d)
	return nil
}

// finish gives each feature an id, and keeps the last of those that share one. Where the id is the track, it keeps the newest.
func (ds *drafts) finish() *FeatureBody {
	body := &FeatureBody{Empty: ds.empty, Unfinished: ds.unfinished, FirstSkipped: ds.firstSkipped, Read: ds.Read, DryRun: ds.dryRun}
	if ds.skipped > 0 {
		body.Skipped = map[string]int{"invalid": ds.skipped}
	}
	body.Features = make([]feature.Feature, 0, len(ds.all))
	places := make(map[string]int, len(ds.all))
	for _, d := range slices.Backward(ds.all) {
		if d.ID == "" {
			// The label is part of it, or a hidden twin would stand in the way.
			digest := sha256.Sum256(append(d.Blob(), d.Visibility...))
			d.ID = hex.EncodeToString(digest[:12])
		}
		place, taken := places[d.ID]
		if !taken {
			places[d.ID], body.Features = len(body.Features), append(body.Features, d.Feature)
			continue
		}
		if body.Replaced++; ds.track != "" && d.ID == feature.Text(d.Value(ds.track)) && d.Time > body.Features[place].Time {
			body.Features[place] = d.Feature
		}
	}
	slices.Reverse(body.Features)
	for i := range body.Features {
		if t := timeOf(&body.Features[i]); !t.IsZero() {
			if body.From.IsZero() || t.Before(body.From) {
				body.From = t
			}
			if t.After(body.To) {
				body.To = t
			}
		}
	}
	if ds.dryRun {
		body.FeaturePreview = newPreview(body.Features, ds.headers)
	}
	return body
}

// losesDigits reports whether text is a whole number too long for a float64, as a serial number may be.
func losesDigits(text string, number float64) bool {
	return math.Abs(number) >= 1<<53 && strings.Trim(text, " +-0123456789") == ""
}
