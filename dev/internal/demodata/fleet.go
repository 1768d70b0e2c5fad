package demodata

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"
)

const (
	// Each of the vans that drive has a loop of its own. They set out from the depot in turn.
	drivingVans = 6
	// A tour is a wait at the depot, the way out, a delivery, and the way back.
	loading, leg, delivery = 9 * time.Minute, 20 * time.Minute, 11 * time.Minute
	tour                   = loading + leg + delivery + leg

	depotLon, depotLat = 16.37, 48.2
	kmPerDegree        = 111.2
)

// place is kilometres east and north of the main depot.
type place struct{ east, north float64 }

// brokenDown is where one more van stands, for the alert rule to find.
var brokenDown = place{-3.2, 1.1}

func (p place) degrees() (lon, lat float64) {
	return depotLon + p.east/kmPerDegree/math.Cos(depotLat*math.Pi/180), depotLat + p.north/kmPerDegree
}

// onLoop returns the place at a share of a van's loop, from 0 to 1.
func onLoop(van int, share float64) place {
	reach := (4 + 0.7*float64(van)) * math.Sin(math.Pi*share)
	sin, cos := math.Sincos(2*math.Pi*float64(van)/drivingVans + 1.1*share)
	return place{reach * cos, reach * sin}
}

func vanAt(van int, t time.Time) place {
	if van == drivingVans {
		return brokenDown
	}
	since := phase(t.Add(time.Duration(van)*tour/drivingVans), tour) * float64(tour)
	driven := func(start time.Duration) float64 { // of one leg; slowly at both ends
		share := min(max((since-float64(start))/float64(leg), 0), 1)
		return share - 0.6*math.Sin(2*math.Pi*share)/(2*math.Pi)
	}
	return onLoop(van, (driven(loading)+driven(loading+leg+delivery))/2)
}

func vanName(van int) string { return fmt.Sprint("van-", van+1) }

// wktRow returns a row of CSV with a name and a shape, whose format takes the vertices.
func wktRow(name, format string, vertices ...place) string {
	pairs := make([]string, len(vertices))
	for i, p := range vertices {
		lon, lat := p.degrees()
		pairs[i] = fmt.Sprintf("%.5f %.5f", lon, lat)
	}
	return fmt.Sprintf("%s,\""+format+"\"\n", name, strings.Join(pairs, ", "))
}

func polygonRow(name string, corners ...place) string {
	return wktRow(name, "POLYGON((%s))", append(corners, corners[0])...)
}

func square(centre place, half float64) []place {
	e, n := centre.east, centre.north
	return []place{{e - half, n - half}, {e + half, n - half}, {e + half, n + half}, {e - half, n + half}}
}

// fleetShapes returns the rows of the layers that never change.
func fleetShapes() map[string]string {
	inner, outer := square(place{}, 2), square(place{}, 9)
	rows := map[string]string{
		"depots":    polygonRow("Main depot", square(place{}, 0.3)...) + polygonRow("Harbour depot", square(onLoop(0, 0.5), 0.3)...),
		"districts": polygonRow("Centre", inner...),
	}
	for i, name := range []string{"South", "East", "North", "West"} {
		rows["districts"] += polygonRow(name, outer[i], outer[(i+1)%4], inner[(i+1)%4], inner[i])
	}
	for van := range drivingVans {
		route := make([]place, 61)
		for i := range route {
			route[i] = onLoop(van, float64(i)/float64(len(route)-1))
		}
		rows["routes"] += wktRow(vanName(van), "LINESTRING(%s)", route...)
	}
	return rows
}

type fleet struct{ grafana }

func (f fleet) prepare(ctx context.Context) (time.Time, error) {
	for layer, rows := range fleetShapes() {
		if err := f.postCSV(ctx, "features?id=name&layer="+layer, []byte("name,wkt\n"+rows)); err != nil {
			return time.Time{}, err
		}
	}
	if err := f.put(ctx, "layers", object{"name": "fleet", "track": "vehicle"}); err != nil {
		return time.Time{}, err
	}
	return f.newest(ctx, object{"queryType": "features", "layer": "fleet", "format": "latest"})
}

func (f fleet) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	csv := []byte("id,time,longitude,latitude,vehicle,speed\n")
	for t := range times {
		for van := range drivingVans + 1 {
			here, next := vanAt(van, t), vanAt(van, t.Add(time.Second))
			lon, lat := here.degrees()
			speed := 3600 * math.Hypot(next.east-here.east, next.north-here.north)
			csv = fmt.Appendf(csv, "%[1]s-%[2]d,%[3]s,%.5[4]f,%.5[5]f,%[1]s,%.1[6]f\n", vanName(van), t.Unix(), t.Format(time.RFC3339), lon, lat, speed)
		}
	}
	return f.postCSV(ctx, "features?layer=fleet&id=id&time=time", csv)
}
