package plugin

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"zerorow/internal/publicdata"
)

// The test data and predicates of OGC 21-065, copyright Open Geospatial Consortium, made with Natural Earth.
func TestTheCQL2StandardsPredicates(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(publicdata.Read(t, "cql2/predicates.tsv"))), "\n")[1:]
	if len(rows) != 351 {
		t.Fatalf("there are %d predicates, want 351", len(rows))
	}
	c, loaded := open(t), map[string]bool{}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		layer, predicate, count := cells[2], cells[3], cells[5]
		if !loaded[layer] {
			c.send("POST features?layer="+layer, string(publicdata.Read(t, "cql2/"+layer+".geojson"))).ok()
			loaded[layer] = true
		}
		answer := c.try(t.Context(), mapFrom, mapTo, onMap(layer, `"format": "number", "filter": `+toJSON(t, predicate)))
		if got := render(answer.Frames); got != "{} "+count {
			t.Errorf("%s in %s: got %s, %v, want %s", predicate, layer, got, answer.Error, count)
		}
	}
}

// A week of earthquakes from the U.S. Geological Survey.
func TestEarthquakes(t *testing.T) {
	file := publicdata.Read(t, "geo/usgs-earthquakes-2018-week.geojson")
	var week struct {
		Features []struct {
			Properties struct{ Mag, Time float64 }
			Geometry   struct{ Coordinates []float64 }
		}
	}
	if err := json.Unmarshal(file, &week); err != nil {
		t.Fatal(err)
	}
	var pacific, strong, firstOfFebruary int
	strongest := math.Inf(-1)
	for _, quake := range week.Features {
		if lon := quake.Geometry.Coordinates[0]; lon >= 160 || lon <= -160 {
			pacific, strongest = pacific+1, max(strongest, quake.Properties.Mag)
		}
		if quake.Properties.Mag >= 4.5 {
			strong++
		}
		if since := int64(quake.Properties.Time) - at("2018-02-01").UnixMilli(); since >= 0 && since < 86_400_000 {
			firstOfFebruary++
		}
	}

	c := open(t)
	wantPhrases(t, c.send("POST features?layer=quakes&time=time", string(file)).ok().body, `"stored":1707`)
	const from, to = "2018-01-30", "2018-02-08"
	want(t, c.query(from, to, onMap("quakes", `"format": "number", "bbox": "160,-90,-160,90", "aggregate": ["count", "max"], "property": "mag"`)),
		fmt.Sprint("{aggregate=count} ", pacific), fmt.Sprint("{aggregate=max} ", strongest))
	wantPhrases(t, render(c.query(from, to, onMap("quakes", `"format": "series", "window": "1d"`))), fmt.Sprintf(" 2018-02-01=%d ", firstOfFebruary))
	if rows := c.query(from, to, onMap("quakes", `"filter": "mag >= 4.5"`))[0].Rows(); rows != strong {
		t.Errorf("the table has %d strong ones, want %d", rows, strong)
	}
	counts, _ := c.query(from, to, onMap("quakes", `"format": "bins"`))[0].FieldByName("count")
	total := 0.0
	for row := range counts.Len() {
		total += counts.At(row).(float64)
	}
	if total != 1707 {
		t.Errorf("the bins hold %v", total)
	}
}

// Liverpool's route 14, from the Bus Open Data Service: Crown copyright, Open Government Licence.
func TestBuses(t *testing.T) {
	file := string(publicdata.Read(t, "geo/liverpool-bus-route14.csv"))
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	const id, vehicle, timestamp = 0, 1, 3
	rows = rows[1:]
	slices.SortFunc(rows, func(a, b []string) int { return strings.Compare(a[timestamp]+a[id], b[timestamp]+b[id]) })
	fixes := map[string][]string{}
	for _, row := range rows {
		fixes[row[vehicle]] = append(fixes[row[vehicle]], row[id])
	}

	c := open(t)
	wantPhrases(t, c.postCSV("layer=buses&id=id&time=timestamp", file).ok().body, `"stored":1533`)
	const from, to = "2026-01-26", "2026-01-28"
	tracks := c.query(from, to, onMap("buses", `"format": "tracks", "track": "vehicle_id", "bbox": "-3.1,53.3,-2.8,53.5"`))
	latest := c.query(from, to, onMap("buses", `"format": "latest", "track": "vehicle_id"`))[0]
	if len(tracks) != 8 || latest.Rows() != 8 {
		t.Fatalf("got %d tracks and %d last positions, want 8", len(tracks), latest.Rows())
	}
	for i, track := range tracks {
		var ids []string
		for row := range track.Rows() {
			ids = append(ids, cells(track, row)[0])
		}
		if wanted := fixes[track.Name]; !slices.Equal(ids, wanted) || cells(latest, i)[0] != wanted[len(wanted)-1] {
			t.Errorf("bus %s has the fixes %v and is last at %s, want %v", track.Name, ids, cells(latest, i)[0], wanted)
		}
	}
}
