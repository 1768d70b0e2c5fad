package ingest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/peterstace/simplefeatures/geom"

	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

// The headers of a position's columns, the surest first.
var (
	latitudeHeaders  = headers(`lat|latitude`, `breite|breitengrad|latitud|latitudine|breedtegraad|(.*[ _.-]|decimal|gps)(lat|latitude)|(lat|latitude)[ _.].*`, `y`)
	longitudeHeaders = headers(`lon|lng|long|longitude`, `länge|längengrad|longitud|longitudine|lengtegraad|(.*[ _.-]|decimal|gps)(lon|lng|long|longitude)|(lon|lng|longitude)[ _.].*`, `x`)
	wktHeaders       = headers(`wkt|geom|geometry|the_geom|wkt_geom`)
)

// headers match a name, with or without a unit in brackets.
func headers(names ...string) (patterns []*regexp.Regexp) {
	for _, name := range names {
		patterns = append(patterns, regexp.MustCompile(`(?i)^\s*(`+name+`)\s*([\[(].*[\])])?\s*$`))
	}
	return patterns
}

// positionColumns hold each row's geometry: either wkt, or the other two.
type positionColumns struct {
	wkt, latitude, longitude *sheet.Column
	mark                     column.Mark // of the coordinates, if they show one
}

func (p positionColumns) holdsPosition(c *sheet.Column) bool {
	return c == p.wkt || c == p.latitude || c == p.longitude
}

// namesPosition reports whether a row has the headers that findPosition looks for.
func (p *featureParams) namesPosition(row sheet.Row) bool {
	has := func(given string, patterns []*regexp.Regexp) bool {
		return slices.ContainsFunc(row.Cells, func(cell string) bool {
			return given != "" && strings.EqualFold(strings.TrimSpace(cell), given) && !column.KindOf(cell).IsNumber() ||
				slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(cell) })
		})
	}
	return has(p.wkt, wktHeaders) || len(row.Cells) > 1 && has(p.latitude, latitudeHeaders) && has(p.longitude, longitudeHeaders)
}

// findPosition prefers WKT, beside which coordinates are usually just a shape's middle.
func findPosition(t *sheet.Table, p *featureParams) (found positionColumns, err error) {
	if p.latitude+p.longitude == "" {
		if found.wkt, err = findHeaded(t, "wkt", p.wkt, wktHeaders); found.wkt != nil || err != nil {
			return found, err
		}
	} else if p.wkt != "" {
		return found, errors.New("give either wkt, or latitude and longitude")
	}
	if found.latitude, err = findHeaded(t, "latitude", p.latitude, latitudeHeaders); err != nil {
		return found, err
	}
	if found.longitude, err = findHeaded(t, "longitude", p.longitude, longitudeHeaders); err != nil {
		return found, err
	}
	if found.latitude == nil || found.longitude == nil || found.latitude == found.longitude {
		return found, errNoPosition
	}
	if doubt := found.latitude.Numbers().Doubt; doubt != "" {
		found.mark = markIn(doubt)
	}
	return found, nil
}

// findHeaded returns the column that a parameter names, or else the one whose header fits, or nil.
func findHeaded(t *sheet.Table, parameter, given string, patterns []*regexp.Regexp) (*sheet.Column, error) {
	found, err := findGiven(t, parameter, given)
	for i := 0; given == "" && found == nil && i < len(patterns); i++ {
		for j := range t.Columns {
			if c := &t.Columns[j]; patterns[i].MatchString(c.Header) {
				if found != nil {
					return nil, fmt.Errorf("both %s and %s may hold the %s; choose with %[3]s=%s", found, c, parameter, t.Name(found))
				}
				found = c
			}
		}
	}
	return found, err
}

// markIn returns a coordinate's decimal mark. Degrees have no thousands to group.
func markIn(cell string) column.Mark {
	if strings.Contains(cell, ",") {
		return column.Comma
	}
	return column.Point
}

// parseDegrees returns NaN for a cell without a value.
func parseDegrees(cell string) (float64, error) {
	degrees, err := column.NumberFormat{Decimal: markIn(cell)}.Parse(strings.TrimSuffix(cell, "°"))
	if err != nil || column.KindOf(cell) != column.Empty && !strings.ContainsAny(cell, "0123456789") { // such as true
		return 0, fmt.Errorf("%.40q is not in decimal degrees, such as -2.925 for 2.925° west", cell)
	}
	return degrees, nil
}

// parseWKT also takes PostGIS's extended form. A cell without a value gives an empty geometry.
func parseWKT(cell string) (geom.Geometry, error) {
	if column.KindOf(cell) == column.Empty {
		return geom.Geometry{}, nil
	}
	if system, wkt, extended := strings.Cut(cell, ";"); extended && strings.HasPrefix(strings.ToUpper(system), "SRID=") {
		if !degrees.MatchString(system) {
			return geom.Geometry{}, otherCRS(system)
		}
		cell = wkt
	}
	return shape.ParseWKT(cell)
}
