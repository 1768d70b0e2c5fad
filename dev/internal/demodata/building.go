package demodata

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"
)

type sensor struct {
	name, kind, unit, description string
	value                         func(time.Time) float64
	outages                       uint64        // the seed of its gaps; 0 for none
	silentFor                     time.Duration // it has sent nothing this recent
	onChange                      bool          // it reports only when its value changes
}

var sensors = []sensor{
	{name: "floor1/lobby/temp", kind: "temperature", unit: "°C", value: room(10, 19.5, 0.16), outages: 1},
	{name: "floor1/office/temp", kind: "temperature", unit: "°C", value: room(11, 21, 0.08)},
	{name: "floor1/cellar/temp", kind: "temperature", unit: "°C", value: cellar, silentFor: 26 * time.Hour, description: "Its battery is flat"},
	{name: "floor2/office/temp", kind: "temperature", unit: "°C", value: office},
	{name: "floor2/lab/temp", kind: "temperature", unit: "°C", value: room(13, 20.5, 0.03), outages: 2},
	{name: "floor2/server/temp", kind: "temperature", unit: "°C", value: serverRoom},
	{name: "floor2/office/humidity", kind: "humidity", unit: "%", value: humidity, outages: 3},
	{name: "floor2/office/co2", kind: "co2", unit: "ppm", value: carbonDioxide},
	{name: "floor2/office/window", kind: "contact", value: window, onChange: true, description: "1 while open"},
	{name: "floor2/office/radiator", kind: "radiator", unit: "°C", value: radiator},
	{name: "floor2/office/power", kind: "power", unit: "W", value: load(20, 180, 1400)},
	{name: "floor2/lab/power", kind: "power", unit: "W", value: load(21, 650, 2100)},
	{name: "floor2/server/power", kind: "power", unit: "W", value: load(22, 2800, 600)},
	{name: meterName, kind: "energy", unit: "kWh", value: meter, description: "The building's main meter"},
	{name: "outdoor/temp", kind: "outdoor", unit: "°C", value: outdoors, outages: 4},
}

const meterName = "meter/electricity"

var formulas = []object{
	{
		"name": "floor2/power", "description": "The whole floor", "unit": "kW", "zone": "campus/a/floor2",
		"formula": "sum(rooms) / 1000", "inputs": object{"rooms": object{"zone": "campus/a/floor2", "datapointType": "power"}},
	},
	{
		"name": "floor2/office/heating", "description": "The heat from a radiator rated at 1,200 W", "unit": "W", "zone": "campus/a/floor2",
		"formula": "0.0062 * max(radiator - room, 0) ^ 1.2998 * 1200",
		"inputs":  object{"radiator": "floor2/office/radiator", "room": "floor2/office/temp"},
	},
}

var zones = []object{
	{"name": "campus/a", "description": "Building A"},
	{"name": "campus/a/floor1", "description": "Lobby, office and cellar"},
	{"name": "campus/a/floor2", "description": "Office, lab and server room"},
}

// room is the temperature of one that follows the weather by the share leak.
func room(seed uint64, setpoint, leak float64) func(time.Time) float64 {
	return func(t time.Time) float64 {
		return setpoint + leak*(outdoors(t)-8) + 1.3*occupancy(t) + 0.4*drift(seed, t, 5*time.Hour) + 0.05*drift(seed, t, time.Minute)
	}
}

func office(t time.Time) float64 {
	indoors := room(12, 21.5, 0.1)(t)
	return indoors + 0.12*window(t)*(outdoors(t)-indoors)
}

func cellar(t time.Time) float64 { return 13 + 2*summer(t.Add(-30*day)) + 0.3*drift(14, t, day) }

func serverRoom(t time.Time) float64 {
	coolingFault := 40 * max(0, drift(15, t, 9*time.Hour)-0.85)
	return 24 + 0.5*drift(16, t, 20*time.Minute) + 0.6*occupancy(t) + coolingFault
}

func humidity(t time.Time) float64 {
	return 44 + 9*summer(t) + 4*occupancy(t) + 5*drift(17, t, day)
}

func carbonDioxide(t time.Time) float64 {
	return math.Round(430 + 750*occupancy(t)*(1-0.7*window(t)) + 15*drift(18, t, 10*time.Minute))
}

// window is open for half an hour each morning, and now and then while people are in.
func window(t time.Time) float64 {
	const airing = 30 * time.Minute
	t = t.Truncate(airing)
	if t.Hour() == 7 && t.Minute() == 0 || occupancy(t) > 0.5 && dice(19, t, airing) < 0.2+0.15*summer(t) {
		return 1
	}
	return 0
}

func radiator(t time.Time) float64 {
	return office(t) + max(0, 16-outdoors(t))*(1.2+0.6*occupancy(t))*(1-0.8*window(t))
}

func load(seed uint64, idle, busy float64) func(time.Time) float64 {
	return func(t time.Time) float64 {
		return math.Round((idle + busy*occupancy(t)) * (1 + 0.08*drift(seed, t, 10*time.Minute)))
	}
}

// installed is when the meters stood at about zero.
var installed = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// integral is that over hours of a wave of this height.
func integral(t time.Time, height float64, period, peak time.Duration) float64 {
	return height * period.Hours() / (2 * math.Pi) * wave(t, period, peak+period/4)
}

// meter is the integral of 12 kW and of waves that together never outweigh it, so it never runs backwards.
func meter(t time.Time) float64 {
	const wednesdayNoon = 6*day + 12*time.Hour // 1970 began on a Thursday
	return 12*t.Sub(installed).Hours() + integral(t, 4, day, 12*time.Hour) + integral(t, 3, 7*day, wednesdayNoon) +
		integral(t, 2, solarYear, 15*day) + 12*drift(23, t, day)
}

// reports tells whether s sends a reading at t, having been asked one step earlier.
func (s sensor) reports(t time.Time, step, age time.Duration) bool {
	const outage = 8 * time.Hour
	switch {
	case s.onChange:
		return s.value(t) != s.value(t.Add(-step))
	case s.silentFor > 0:
		return age > s.silentFor
	default:
		// No recent outages, so that one sensor alone is silent now.
		return s.outages == 0 || age < day || dice(s.outages, t, outage) > 0.02
	}
}

func (s sensor) datapoint() object {
	d := object{"name": s.name, "type": s.kind, "unit": s.unit, "description": s.description, "zone": "campus/a", "watchdog": "30m"}
	if s.onChange {
		d["watchdog"] = "2d"
	}
	if path := strings.Split(s.name, "/"); len(path) == 3 {
		d["zone"], d["tags"] = "campus/a/"+path[0], object{"floor": strings.TrimPrefix(path[0], "floor"), "room": path[1]}
	}
	return d
}

type building struct{ grafana }

func (b building) prepare(ctx context.Context) (time.Time, error) {
	newest, err := b.newest(ctx, object{"queryType": "latest", "datapoints": meterName})
	if err != nil || !newest.IsZero() {
		return newest, err // and whatever the user has edited stays
	}
	var datapoints []object
	for _, s := range sensors {
		datapoints = append(datapoints, s.datapoint())
	}
	if err := b.put(ctx, "zones", zones); err != nil {
		return newest, err
	}
	return newest, b.put(ctx, "datapoints", append(datapoints, formulas...))
}

func (b building) write(ctx context.Context, times iter.Seq[time.Time], step time.Duration) error {
	csv := []byte("datapoint,time,value\n")
	for t := range times {
		age := time.Since(t)
		for _, s := range sensors {
			if s.reports(t, step, age) {
				csv = fmt.Appendf(csv, "%s,%d,%.2f\n", s.name, t.Unix(), s.value(t))
			}
		}
	}
	return b.postCSV(ctx, "readings", csv)
}
