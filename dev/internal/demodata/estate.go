package demodata

import (
	"context"
	"fmt"
	"iter"
	"math"
	"path"
	"time"
)

// estateHistory lets a panel of the last year show whole months, and the year before them.
const estateHistory = 2*year + 35*day

// instrument is a datapoint of the estate, which reports every hour.
type instrument struct {
	name, kind, unit, description string
	value                         func(time.Time) float64 // NaN while it is silent
	twoYears                      bool                    // the others have one
}

var buildings = []object{
	{"name": "estate/library", "attributes": object{"area": 1800}},
	{"name": "estate/school", "attributes": object{"area": 4200}},
	{"name": "estate/workshop", "attributes": object{"area": 950}},
}

var instruments = append([]instrument{
	{name: "estate/school/gas", kind: "gas", unit: "m³", value: gasMeter, twoYears: true},
	{name: "estate/school/pump", kind: "pump", value: pump, description: "1 while it runs"},
	{name: "estate/school/kitchen-air", kind: "air", unit: "celsius", value: kitchen},
	{name: "estate/library/attic-air", kind: "air", unit: "celsius", value: room(51, 21, 0.33)},
	{name: "estate/workshop/hall-air", kind: "air", unit: "celsius", value: room(52, 19, 0.4)},
	{name: "estate/tariff", kind: "tariff", unit: "€/kWh", value: tariff},

	{name: "estate/library/lights", value: withGlitch(submeter(60, 3.1)), description: "Reports a false zero on the 12th of each month"},
	{name: "estate/school/kitchen", value: withExchange(submeter(61, 6.4)), description: "Is exchanged for another each March"},
	{name: "estate/workshop/machines", value: withOutage(submeter(62, 11)), description: "Is silent from 29 January to 2 February"},
}, soundMeters()...)

func soundMeters() (meters []instrument) {
	for i, name := range []string{
		"library/lift", "library/sockets", "workshop/lights", "library/ventilation", "workshop/sockets",
		"school/sockets", "workshop/compressor", "school/lights", "school/ventilation",
	} {
		meters = append(meters, instrument{name: "estate/" + name, value: submeter(uint64(70+i), 0.6+0.9*float64(i))})
	}
	return meters
}

// submeter counts like the main meter, at a mean of so many kilowatts. Its own
// waves are too slow to run it backwards.
func submeter(seed uint64, kilowatts float64) func(time.Time) float64 {
	return func(t time.Time) float64 { return kilowatts * (meter(t)/12 + 6*drift(seed, t, 9*day)) }
}

func withGlitch(register func(time.Time) float64) func(time.Time) float64 {
	return func(t time.Time) float64 {
		if t.Day() == 12 && t.Hour() == 3 {
			return 0
		}
		return register(t)
	}
}

func withExchange(register func(time.Time) float64) func(time.Time) float64 {
	return func(t time.Time) float64 {
		fitted := time.Date(t.Year(), time.March, 14, 9, 30, 0, 0, time.UTC)
		if t.Before(fitted) {
			fitted = fitted.AddDate(-1, 0, 0)
		}
		return 1200 + register(t) - register(fitted)
	}
}

func withOutage(register func(time.Time) float64) func(time.Time) float64 {
	return func(t time.Time) float64 {
		if t.YearDay() >= 29 && t.YearDay() <= 33 {
			return math.NaN()
		}
		return register(t)
	}
}

// gasMeter counts 5 m³ an hour on average, and most in winter.
func gasMeter(t time.Time) float64 {
	return 5*t.Sub(installed).Hours() + integral(t, 3.6, solarYear, 17*day) + integral(t, 0.5, day, 6*time.Hour) + 60*drift(53, t, 20*day)
}

func pump(t time.Time) float64 {
	if dice(54, t, time.Hour) < 0.25+0.5*occupancy(t) {
		return 1
	}
	return 0
}

// kitchen is too warm around every noon.
func kitchen(t time.Time) float64 {
	return 22 + 1.5*summer(t) + 7*max(0, wave(t, day, 11*time.Hour)) + 0.8*drift(55, t, 5*time.Hour)
}

// tariff changes each hour, as a spot price does.
func tariff(t time.Time) float64 {
	return 0.22 - 0.03*summer(t) + 0.05*wave(t, day/2, 6*time.Hour) + 0.04*drift(56, t, 2*day)
}

// estate is three buildings' meters, for the Energy dashboard.
type estate struct{ grafana }

func (e estate) prepare(ctx context.Context) (time.Time, error) {
	newest, err := e.newest(ctx, object{"queryType": "latest", "datapoints": instruments[0].name})
	if err != nil || !newest.IsZero() {
		return newest, err // and whatever the user has edited stays
	}
	var datapoints []object
	for _, i := range instruments {
		if i.kind == "" {
			i.kind, i.unit = "electricity", "kwatth"
		}
		datapoints = append(datapoints, object{
			"name": i.name, "type": i.kind, "unit": i.unit, "description": i.description, "zone": path.Dir(i.name), "watchdog": "3h",
		})
	}
	if err := e.put(ctx, "zones", buildings); err != nil {
		return newest, err
	}
	return newest, e.put(ctx, "datapoints", datapoints)
}

func (e estate) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	csv := []byte("datapoint,time,value\n")
	for t := range times {
		recent := time.Since(t) < estateHistory-year
		for _, i := range instruments {
			if value := i.value(t); (recent || i.twoYears) && !math.IsNaN(value) {
				csv = fmt.Appendf(csv, "%s,%d,%.3f\n", i.name, t.Unix(), value)
			}
		}
	}
	return e.postCSV(ctx, "readings", csv)
}
