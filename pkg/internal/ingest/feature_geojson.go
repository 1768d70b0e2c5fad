package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
)

// geoJSON reads collections, features and bare geometries: one, a list, or one after
// another. It takes a collection a feature at a time, so a fault is known by its position.
type geoJSON struct {
	*json.Decoder
	into *drafts
}

func (ds *drafts) readGeoJSON(body []byte) error {
	const recordSeparator = "\x1e" // of RFC 8142
	text := strings.TrimRightFunc(strings.ReplaceAll(string(body), recordSeparator, " "), unicode.IsSpace)
	r := geoJSON{json.NewDecoder(strings.NewReader(text)), ds}
	var err error
	for err == nil && int(r.InputOffset()) < len(text) {
		if strings.HasPrefix(strings.TrimSpace(text[r.InputOffset():]), "[") {
			err = r.list(true)
		} else {
			err = r.object(true)
		}
	}
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("near line %d, the JSON is malformed or cut short: %w", 1+strings.Count(text[:r.InputOffset()], "\n"), err)
	}
	if err != nil {
		return err
	}
	// A slip in the name would otherwise make secret features public, or give each a new id.
	for parameter, name := range map[string]string{"id": ds.id, "visibility": ds.visibility} {
		if name != "" && !ds.met[name] && len(ds.all) > 0 {
			return fmt.Errorf("%s=%.60s names a property that no feature has; null counts as having it", parameter, name)
		}
	}
	return nil
}

func (r geoJSON) list(outermost bool) error {
	if opening, err := r.Token(); err != nil {
		return err
	} else if opening != json.Delim('[') {
		return errors.New("features must be a list")
	}
	for r.More() {
		if err := r.object(outermost); err != nil {
			return err
		}
	}
	_, err := r.Token()
	return err
}

// object reads a feature, a geometry or, if it is outermost, a collection.
func (r geoJSON) object(outermost bool) error {
	position, members, collection := r.into.count()+1, map[string]json.RawMessage{}, false
	err := eachMember(r.Decoder, func(name string) error {
		if name == "features" && outermost {
			collection = true
			return r.list(false)
		}
		var value json.RawMessage
		err := r.Decode(&value)
		members[name] = value
		return err
	})
	if err == nil {
		err = checkCRS(members["crs"])
	}
	if err == nil && !collection {
		err = r.add(position, members)
	}
	if err != nil && !collection {
		return fmt.Errorf("feature %d: %w", position, err)
	}
	return err
}

func (r geoJSON) add(position int, members map[string]json.RawMessage) (err error) {
	geometry := members["geometry"]
	switch kind, _ := jsonProperty(members["type"]); {
	case kind == "Feature" && geometry != nil:
	case members["coordinates"] != nil, members["geometries"] != nil:
		if geometry, err = json.Marshal(members); err != nil {
			return err
		}
	default:
		return errors.New(`expected GeoJSON: a "FeatureCollection" with "features", a "Feature" with "geometry", or a geometry; ` +
			"for other JSON, give the paths of latitude and longitude")
	}
	if string(geometry) == "null" {
		r.into.empty++
		return nil
	}
	if bytes.Contains(geometry, []byte(`"crs"`)) { // as PostGIS writes it
		var own struct{ CRS json.RawMessage }
		if err := errors.Join(json.Unmarshal(geometry, &own), checkCRS(own.CRS)); err != nil {
			return err
		}
	}
	d := draft{position: position}
	if d.Geometry, err = shape.ParseGeoJSON(geometry); err != nil {
		return r.into.invalid(err, fmt.Sprintf("feature %d: ", position))
	}
	if d.Properties, err = jsonProperties(members["properties"]); err != nil {
		return fmt.Errorf("properties: %w", err)
	}
	for name, text := range map[string]*string{"id": &d.ID, "time": &d.time, "visibility": &d.Visibility} {
		value, err := jsonProperty(members[name])
		if err == nil {
			*text, err = scalarText(value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := r.into.takeNamed(&d); err != nil {
		return err
	}
	return r.into.add(d)
}

// takeNamed lets the properties that the parameters name stand in for the feature's own members.
func (ds *drafts) takeNamed(d *draft) error {
	var times []string
	for name, value := range d.Properties.All() {
		if name == "" || name != ds.id && name != ds.visibility && !slices.Contains(ds.Time, name) {
			continue
		}
		if _, err := scalarText(value); err != nil {
			return fmt.Errorf("%.80s: %w", name, err)
		}
		ds.met[name] = true
	}
	for _, name := range ds.Time {
		part := feature.Text(d.Properties.Get(name))
		if strings.TrimSpace(part) == "" {
			return fmt.Errorf("the time is missing: it has no value for the property %.80q", name)
		}
		times = append(times, part)
	}
	d.time = cmp.Or(strings.Join(times, " "), d.time)
	if ds.id != "" {
		d.ID = cmp.Or(feature.Text(d.Properties.Get(ds.id)), d.ID)
	}
	if ds.visibility != "" {
		d.Visibility = cmp.Or(feature.Text(d.Properties.Get(ds.visibility)), d.Visibility)
	}
	return nil
}

func scalarText(value any) (string, error) {
	if compound, ok := value.(json.RawMessage); ok {
		return "", fmt.Errorf("expected a text or a number, not %.40s", compound)
	}
	return feature.Text(value), nil
}

// degrees matches the names of the systems whose coordinates are WGS 84's longitude and latitude.
var degrees = regexp.MustCompile(`(?i)\b(CRS:?84h?|4326|4979)\b`)

// checkCRS refuses what the 2008 edition of GeoJSON allowed: coordinates in another system.
func checkCRS(crs json.RawMessage) error {
	if crs == nil || string(crs) == "null" || degrees.Match(crs) {
		return nil
	}
	return otherCRS(strings.Join(strings.Fields(string(crs)), ""))
}

func otherCRS(name string) error {
	return fmt.Errorf("the CRS is %.120s: convert the coordinates to longitude and latitude (EPSG:4326)", name)
}
