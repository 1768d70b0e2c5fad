package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/dev/internal/host"
)

func init() { register("features", measureFeatures) }

const (
	layerPoints   = 1_000_000
	pointsPerBody = 100_000
	cities        = 200
	// A box of about 11 by 11 km in the middle of the first city.
	homeLon, homeLat = 16.37, 48.21
	cityBox          = `"bbox": "16.295,48.16,16.445,48.26"`
)

var mapDay = time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)

// mapLayer is a layer of points, and a plugin to ask about it.
type mapLayer struct {
	*bench
	caller      host.Caller
	store, name string
}

func measureFeatures(b *bench) {
	store := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": store, "allowWrites": true})
	small, large := mapLayer{b, caller, store, "small"}, mapLayer{b, caller, store, "large"}

	// The two have the same first city, and the large one ten times as many points elsewhere.
	const home = layerPoints / cities
	b.progress("writing %d points, and a layer with a tenth of them", layerPoints)
	small.write(`{"name": "small"}`, home+(layerPoints-home)/10, inCities(home))
	large.write(`{"name": "large"}`, layerPoints, inCities(home))
	b.settle(store)

	box := large.frames(cityBox)[0]
	returned, read := box.Rows(), statOf(box, "Rows read")
	b.atMost("Map: rows read per row returned, city box", fmt.Sprintf("%.0f for %d", read, returned), read/float64(returned), 3)

	fresh := mapLayer{b, b.plugin(map[string]any{"storeKeyspace": store}), store, large.name}
	b.progress("timing")
	took := b.medians(large.ask(returned, cityBox), small.ask(returned, cityBox), fresh.ask(layerPoints, `"format": "bins"`), large.bareScan(layerPoints))
	b.faster("Map: a city box of a million points, against a scan", took[0], took[3], 100)
	b.within("Map: that box, against a tenth of the data elsewhere", took[0], took[1], 1.5)
	b.within("Map: world-wide bins, against a scan", took[2], took[3], 1.2)
	b.memory("Map: world-wide bins of a million points", fresh.caller, 150)
}

// inCities places the first points in the home city, and the others in cities all over the world.
func inCities(home int) func(int, *rand.Rand) (lon, lat float64) {
	places := rand.New(rand.NewPCG(1, 1))
	var centres [][2]float64
	for len(centres) < cities-1 {
		if lon, lat := places.Float64()*350-175, places.Float64()*110-45; math.Hypot(lon-homeLon, lat-homeLat) > 3 {
			centres = append(centres, [2]float64{lon, lat})
		}
	}
	return func(i int, random *rand.Rand) (lon, lat float64) {
		centre := [2]float64{homeLon, homeLat}
		if i >= home {
			centre = centres[i%len(centres)]
		}
		return centre[0] + random.NormFloat64()*0.15, centre[1] + random.NormFloat64()*0.1
	}
}

func (l mapLayer) write(settings string, points int, place func(int, *rand.Rand) (lon, lat float64)) {
	_, err := l.caller.Send(l.ctx, http.MethodPut, "layers", "application/json", []byte(settings))
	l.must(err)
	random := rand.New(rand.NewPCG(2, 2))
	for first := 0; first < points; first += pointsPerBody {
		body := bytes.NewBufferString("n,at,lon,lat,speed\n")
		for i := first; i < min(first+pointsPerBody, points); i++ {
			lon, lat := place(i, random)
			fmt.Fprintf(body, "%d,%d,%.6f,%.6f,%d\n", i, mapDay.Unix()+random.Int64N(86_400), lon, lat, random.IntN(120))
		}
		_, err := l.caller.Send(l.ctx, http.MethodPost, "features?id=n&time=at&layer="+l.name, "text/csv", body.Bytes())
		l.must(err)
	}
}

func (l mapLayer) query(fields string) (data.Frames, error) {
	return l.caller.Query(l.ctx, mapDay, mapDay.AddDate(0, 0, 1), fmt.Sprintf(`{"queryType": "features", "layer": %q, %s}`, l.name, fields))
}

func (l mapLayer) frames(fields string) data.Frames {
	frames, err := l.query(fields)
	l.must(err)
	return frames
}

// ask returns a query that fails unless it finds so many features.
func (l mapLayer) ask(features int, fields string) func() error {
	return func() error {
		frames, err := l.query(fields)
		if err == nil && featuresIn(frames[0]) != features {
			err = fmt.Errorf("%s found %d features, want %d", fields, featuresIn(frames[0]), features)
		}
		return err
	}
}

// featuresIn counts a table's rows, or adds up bins or a number.
func featuresIn(frame *data.Frame) int {
	for _, field := range frame.Fields {
		if field.Name == "count" || field.Name == "value" {
			total := 0
			for row := range field.Len() {
				count, _ := field.FloatAt(row)
				total += int(count)
			}
			return total
		}
	}
	return frame.Rows()
}

// bareScan pages through the layer's table with one statement, and decodes no feature.
func (l mapLayer) bareScan(rows int) func() error {
	var definition string
	var layer struct{ Table string }
	l.must(l.session.Query("SELECT definition FROM "+l.store+".layers WHERE name = ?", l.name).Scan(&definition))
	l.must(json.Unmarshal([]byte(definition), &layer))
	return func() error {
		var id, label string
		var blob []byte
		found, iter := 0, l.session.Query("SELECT id, visibility, data FROM "+l.store+"."+layer.Table).WithContext(l.ctx).Iter()
		for iter.Scan(&id, &label, &blob) {
			found++
		}
		if err := iter.Close(); err != nil || found == rows {
			return err
		}
		return fmt.Errorf("the scan read %d rows, want %d", found, rows)
	}
}
