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
	// Unfinished is as in Report.
	Unfinished int  `json:"unfinished,omitempty"`
	Read       Read `json:"read"`
	DryRun     bool `json:"dryRun,omitempty"`
}

// featureParams is the query string of POST features. Its texts name properties or columns.
type featureParams struct {
	params
	id, visibility, track    string
	latitude, longitude, wkt string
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
	read := ds.readGeoJSON
	if ds.Format == formatCSV {
		read = ds.readCSV
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fault.Invalid.Errorf("the body is empty")
	}
	if err = read(text); err == nil {
		err = ds.readTimes(now)
	}
	switch {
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
		"layer": setText(new("")), "dryRun": setFlag(&p.dryRun), "format": setChoice(&p.Format, []string{formatGeoJSON, formatJSON, formatCSV}),
		"id": setText(&p.id), "visibility": setText(&p.visibility), "track": setText(&p.track),
		"latitude": setText(&p.latitude), "longitude": setText(&p.longitude), "wkt": setText(&p.wkt),
	})
	if err := known.apply(query); err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	p.Format = cmp.Or(p.Format, formatsByType[mediaType])
	switch {
	case p.Format == formatCSV:
		return nil
	case p.Format != formatGeoJSON && p.Format != formatJSON && !strings.Contains(mediaType, "geo+json"):
		return fault.Unsupported.Errorf("Content-Type %.60q is not application/geo+json, application/json or text/csv; "+
			"send one of these, or add format=geojson or csv", contentType)
	case p.latitude+p.longitude+p.wkt+p.Delimiter+p.Decimal != "" || p.Header != nil:
		return fault.Invalid.Errorf("latitude, longitude, wkt, header, delimiter and decimal are for CSV, but the body's format is geojson")
	}
	p.Format = formatGeoJSON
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

// finish gives each feature an id, and keeps the last of those that share one.
func (ds *drafts) finish() *FeatureBody {
	body := &FeatureBody{Empty: ds.empty, Unfinished: ds.unfinished, Read: ds.Read, DryRun: ds.dryRun, Features: make([]feature.Feature, 0, len(ds.all))}
	taken := make(map[string]bool, len(ds.all))
	for _, d := range slices.Backward(ds.all) {
		if d.ID == "" {
			// The label is part of it, or a hidden twin would stand in the way.
			digest := sha256.Sum256(append(d.Blob(), d.Visibility...))
			d.ID = hex.EncodeToString(digest[:12])
		}
		if taken[d.ID] {
			body.Replaced++
		} else {
			taken[d.ID], body.Features = true, append(body.Features, d.Feature)
		}
	}
	slices.Reverse(body.Features)
	return body
}

// losesDigits reports whether text is a whole number too long for a float64, as a serial number may be.
func losesDigits(text string, number float64) bool {
	return math.Abs(number) >= 1<<53 && strings.Trim(text, " +-0123456789") == ""
}
