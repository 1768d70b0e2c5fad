package demodata

import (
	"context"
	"fmt"
	"iter"
	"math"
	"time"
)

const (
	vehicles = 6
	// Each drives a loop of its own from the depot. They set out in turn, so one passes it every few minutes.
	tour               = 42 * time.Minute
	depotLon, depotLat = 16.37, 48.2
	kmPerDegree        = 111.2
)

// offset returns how many kilometres east and north of the depot a vehicle is.
func offset(vehicle int, t time.Time) (east, north float64) {
	done := phase(t.Add(time.Duration(vehicle)*tour/vehicles), tour)
	reach := (5 + float64(vehicle%3)) * math.Sin(math.Pi*done) * (1 + 0.06*drift(uint64(30+vehicle), t, 3*time.Minute))
	sin, cos := math.Sincos(2*math.Pi*float64(vehicle)/vehicles + 1.1*done)
	return reach * cos, reach * sin
}

type fleet struct{ grafana }

func (f fleet) prepare(ctx context.Context) (time.Time, error) {
	if err := f.put(ctx, "layers", object{"name": "fleet"}); err != nil {
		return time.Time{}, err
	}
	return f.newest(ctx, object{"queryType": "features", "layer": "fleet", "format": "latest", "track": "vehicle"})
}

func (f fleet) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	csv := []byte("id,time,longitude,latitude,vehicle,speed\n")
	for t := range times {
		for vehicle := range vehicles {
			east, north := offset(vehicle, t)
			nextEast, nextNorth := offset(vehicle, t.Add(time.Second))
			lon, lat := depotLon+east/kmPerDegree/math.Cos(depotLat*math.Pi/180), depotLat+north/kmPerDegree
			name, speed := fmt.Sprint("van-", vehicle+1), 3600*math.Hypot(nextEast-east, nextNorth-north)
			csv = fmt.Appendf(csv, "%s-%d,%s,%.5f,%.5f,%s,%.1f\n", name, t.Unix(), t.Format(time.RFC3339), lon, lat, name, speed)
		}
	}
	return f.postCSV(ctx, "features?layer=fleet&id=id&time=time", csv)
}
