package ingest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/geo/shape"
	"zerorow/pkg/internal/ingest/record"
)

// maxNesting is how deep a record's objects are opened into properties. Deeper ones stay JSON.
const maxNesting = 8

// featurePaths makes a point of each record in JSON of any shape.
type featurePaths struct {
	*drafts
	latitudePath, longitudePath record.Path
	timePaths, propertyPaths    []record.Path
	located                     bool   // whether any record had the paths of a position
	members                     string // of a record that had not
}

func (ds *drafts) readByPaths(text []byte) error {
	r := featurePaths{
		drafts: ds, latitudePath: record.ParsePath(ds.latitude), longitudePath: record.ParsePath(ds.longitude),
		timePaths: parsePaths(ds.Time), propertyPaths: parsePaths(slices.Concat(ds.Series, ds.Value)),
	}
	err := record.Each(text, ds.Each, r.read)
	if err == nil && !r.located && ds.empty > 0 {
		return fmt.Errorf("latitude=%.60s and longitude=%.60s match nothing; %s", ds.latitude, ds.longitude, r.members)
	}
	return err
}

func (r *featurePaths) read(one *record.Record) (err error) {
	d := draft{position: r.count() + 1}
	latitude, longitude := one.Find(r.latitudePath), one.Find(r.longitudePath)
	if r.located = r.located || latitude.Exists() || longitude.Exists(); !r.located && r.members == "" {
		r.members = one.Describe()
	}
	y, errY := parseDegrees(latitude.String())
	x, errX := parseDegrees(longitude.String())
	switch err = errors.Join(errY, errX); {
	case err != nil:
	case math.IsNaN(x) && math.IsNaN(y):
		r.empty++
		return nil
	case math.IsNaN(x) || math.IsNaN(y):
		err = errHalfPosition
	default:
		d.Geometry, err = shape.Point(x, y)
	}
	if err != nil {
		return r.invalid(err, fmt.Sprintf("record %d: ", d.position))
	}
	if err := r.readNamed(one, &d); err != nil {
		return err
	}
	if d.Properties, err = r.properties(one); err != nil {
		return err
	}
	return r.add(d)
}

func (r *featurePaths) readNamed(one *record.Record, d *draft) (err error) {
	for _, path := range r.timePaths {
		part, err := one.Text(path)
		if err != nil {
			return fmt.Errorf("the time is missing: %w", err)
		}
		d.time = strings.TrimSpace(d.time + " " + part)
	}
	if r.id != "" {
		if d.ID, err = one.Text(record.ParsePath(r.id)); err != nil {
			return fmt.Errorf("id: %w", err)
		}
	}
	// A label may be empty, but a slip in its path must not make a secret public.
	if path := record.ParsePath(r.visibility); r.visibility != "" {
		if label := one.Find(path); !label.Exists() || label.String() != "" {
			if d.Visibility, err = one.Text(path); err != nil {
				return fmt.Errorf("visibility: %w", err)
			}
		}
	}
	return nil
}

// properties returns what series and value choose, each named by its last part, or else all of the
// record's values under their paths. The track is among them in any case.
func (r *featurePaths) properties(one *record.Record) (feature.Properties, error) {
	all := flattener{names: map[string]bool{}}
	for _, path := range r.propertyPaths {
		if first := one.First(path); first.Path == "" && first.Value.Exists() { // in the document round the record
			all.add(first.Name, first.Value, 0)
		}
		for m := range one.All(path) {
			all.add(m.Name, m.Value, 0)
		}
	}
	if len(r.Value) == 0 {
		all.skip = []string{r.latitude, r.longitude}
		for m := range one.All(record.ParsePath("*")) {
			if !all.names[m.Name] {
				all.add(m.Name, m.Value, 0)
			}
		}
	}
	if track := one.Find(record.ParsePath(r.track)); r.track != "" && track.Exists() && !all.names[r.track] {
		all.add(r.track, track, 0)
	}
	return all.properties, all.err
}

// flattener turns the members of objects into properties named by their paths.
type flattener struct {
	properties feature.Properties
	names      map[string]bool
	skip       []string
	err        error
}

func (f *flattener) add(name string, member gjson.Result, depth int) {
	switch {
	case f.err != nil, slices.Contains(f.skip, name):
	case member.IsObject() && depth < maxNesting:
		member.ForEach(func(key, value gjson.Result) bool {
			f.add(name+"."+key.Str, value, depth+1)
			return f.err == nil
		})
	case f.names[name]:
		f.err = fmt.Errorf("two values would both be the property %.80q; choose one with value", name)
	case len(f.names) == maxProperties, len(f.properties) > maxPropertySize:
		f.err = fmt.Errorf("it has over %d values or %d MiB of them; choose some with value", maxProperties, maxPropertySize>>20)
	default:
		var value any
		value, f.err = jsonProperty([]byte(member.Raw))
		f.names[name], f.properties = true, f.properties.Append(name, value)
	}
}
