package main

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"time"
)

func init() { register("tracks", measureTracks) }

const (
	fleetSize  = 1000
	fixSpacing = 5 * time.Minute
	// Each vehicle drives north along a meridian of its own, by so many degrees from fix to fix.
	fleetWest, fleetSouth, laneWidth, fixDegrees = 16.0, 48.0, 0.001, 0.001
	metresPerDegree                              = 111_195.08
)

func measureTracks(b *bench) {
	store := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": store, "allowWrites": true})
	young, old := mapLayer{b, caller, store, "young"}, mapLayer{b, caller, store, "old"}
	const fixes = layerPoints / fleetSize
	end := time.Now().Truncate(time.Second)
	b.progress("writing %d fixes of %d vehicles, and a layer with a tenth of the history", layerPoints, fleetSize)
	young.writeFleet(fixes/10, end)
	old.writeFleet(fixes, end)
	mapLayer{b, caller, store, "few"}.writeZones(5, 2)
	mapLayer{b, caller, store, "many"}.writeZones(40, 25)
	b.settle(store)

	// ask returns a query up to the present that fails unless its values, or else its rows, add up to want.
	ask := func(l mapLayer, fields string, want float64) func() error {
		return func() error {
			query := fmt.Sprintf(`{"queryType": "features", "layer": %q, "track": "van", %s}`, l.name, fields)
			frames, err := l.caller.Query(b.ctx, end.Add(-fixes*fixSpacing), time.Now(), query)
			if got := totalOf(frames); err == nil && math.Abs(got-want) > 1e-6*want {
				err = fmt.Errorf("%s gave %v, want %v", fields, got, want)
			}
			return err
		}
	}
	b.progress("timing")
	took := b.medians(ask(old, `"format": "latest"`, fleetSize), ask(young, `"format": "latest"`, fleetSize))
	b.within("Tracks: where 1,000 vehicles are, against a tenth of the history", took[0], took[1], 1.5)

	fresh := mapLayer{b, b.plugin(map[string]any{"storeKeyspace": store}), store, old.name}
	const daily = `"format": "series", "aggregate": "sum", "property": "step.metres", "by": "van", "window": "1d"`
	took = b.medians(ask(fresh, daily, fleetSize*(fixes-1)*fixDegrees*metresPerDegree), old.bareScan(layerPoints))
	b.within("Tracks: daily distance over a million fixes, against a scan", took[0], took[1], 1.5)
	b.memory("Tracks: daily distance over a million fixes", fresh.caller, 150)

	const byZone = `"format": "number", "by": "within.id", "within": `
	took = b.medians(ask(young, byZone+`"many"`, layerPoints/10), ask(young, byZone+`"few"`, layerPoints/10))
	b.within("Tracks: 100,000 fixes within 1,000 polygons, against 10", took[0], took[1], 3)
}

// writeFleet posts so many fixes of each vehicle, the last at end. All fleets cover the same area.
func (l mapLayer) writeFleet(fixes int, end time.Time) {
	_, err := l.caller.Send(l.ctx, http.MethodPut, "layers", "application/json", fmt.Appendf(nil, `{"name": %q, "track": "van", "timeBin": "day", "level": 8}`, l.name))
	l.must(err)
	stride := fixDegrees * float64(layerPoints/fleetSize/fixes)
	for first := 0; first < fixes; first += pointsPerBody / fleetSize {
		body := bytes.NewBufferString("van,at,lon,lat,speed\n")
		for i := first; i < min(first+pointsPerBody/fleetSize, fixes); i++ {
			at := end.Add(time.Duration(i+1-fixes) * fixSpacing).Unix()
			for van := range fleetSize {
				fmt.Fprintf(body, "van-%d,%d,%.4f,%.4f,%d\n", van, at, fleetWest+(float64(van)+0.5)*laneWidth, fleetSouth+float64(i)*stride+fixDegrees/2, (van+i)%120)
			}
		}
		_, err := l.caller.Send(l.ctx, http.MethodPost, "features?time=at&layer="+l.name, "text/csv", body.Bytes())
		l.must(err)
	}
}

// writeZones tiles the fleet's square degree with polygons of 100 vertices each.
func (l mapLayer) writeZones(columns, rows int) {
	const perSide = 25
	body := bytes.NewBufferString("wkt\n")
	for zone := range columns * rows {
		x, y := zone%columns*perSide, zone/columns*perSide
		vertex := func() string {
			return fmt.Sprint(fleetWest+float64(x)/float64(columns*perSide), fleetSouth+float64(y)/float64(rows*perSide))
		}
		body.WriteString(`"POLYGON((` + vertex())
		for _, direction := range [][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			for range perSide {
				x, y = x+direction[0], y+direction[1]
				body.WriteString("," + vertex())
			}
		}
		body.WriteString("))\"\n")
	}
	_, err := l.caller.Send(l.ctx, http.MethodPost, "features?layer="+l.name, "text/csv", body.Bytes())
	l.must(err)
}
