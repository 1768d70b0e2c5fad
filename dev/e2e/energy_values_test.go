package e2e

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"testing"
	"time"
)

type sample struct {
	time  time.Time
	value float64
}

// readingsOf returns the bare readings of the chosen series, by their legends.
func readingsOf(t *testing.T, viewer visitor, from, to time.Time, model object) map[string][]sample {
	if model["alias"] == nil {
		model["alias"] = "{{datapoint}}"
	}
	all := map[string][]sample{}
	for _, frame := range viewer.query(t, millis(from), millis(to), model) {
		name := frame.Fields[1].Config.DisplayNameFromDS
		for row := range frame.Rows() {
			at, _ := frame.ConcreteAt(0, row)
			value, err := frame.FloatAt(1, row)
			must(t, err)
			if at.(time.Time).Before(to) {
				all[name] = append(all[name], sample{at.(time.Time), value})
			}
		}
	}
	return all
}

// usage returns what a meter counted in each step of this length, by the step's start.
// It knows the demo's faults: a zero is false, and any other fall is an exchange.
func usage(readings []sample, step time.Duration, from, to time.Time) (used []sample) {
	readings = slices.DeleteFunc(slices.Clone(readings), func(r sample) bool { return r.value == 0 })
	for i := 1; i < len(readings); i++ {
		a, b := readings[i-1], readings[i]
		for at := a.time; at.Before(b.time); at = at.Add(step) {
			if !at.Before(from) && at.Before(to) {
				used = append(used, sample{at, max(0, b.value-a.value) / float64(b.time.Sub(a.time)/step)})
			}
		}
	}
	return used
}

// expected is a query's values over a range.
type expected struct {
	from, to time.Time
	cells    cells
}

// workbook works out the reports for the last ten whole months, by adding up hours.
type workbook struct {
	t        *testing.T
	viewer   visitor
	zone     *time.Location
	from, to time.Time
	reports  map[string]expected
}

func workOutReports(t *testing.T, viewer visitor) map[string]expected {
	zone, err := time.LoadLocation("Europe/Vienna")
	must(t, err)
	w := &workbook{t: t, viewer: viewer, zone: zone, reports: map[string]expected{}}
	// Some days back, so that no outage is still going on at the end.
	w.to = w.month(time.Now().AddDate(0, 0, -7))
	w.from = w.to.AddDate(0, -10, 0)
	w.electricity()
	w.peaks()
	w.gas()
	w.degreeDays()
	w.rooms()
	w.pump()
	w.feeders()
	return w.reports
}

func (w *workbook) month(t time.Time) time.Time {
	year, month, _ := t.In(w.zone).Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, w.zone)
}

func (w *workbook) report(name string) cells {
	if _, found := w.reports[name]; !found {
		w.reports[name] = expected{w.from, w.to, cells{}}
	}
	return w.reports[name].cells
}

func (w *workbook) read(model object) map[string][]sample {
	return readingsOf(w.t, w.viewer, w.from, w.to, model)
}

// readAround reads a week more on either side.
func (w *workbook) readAround(model object) map[string][]sample {
	return readingsOf(w.t, w.viewer, w.from.AddDate(0, 0, -7), w.to.AddDate(0, 0, 7), model)
}

func (w *workbook) electricity() {
	areas := map[string]float64{"estate/library": 1800, "estate/school": 4200, "estate/workshop": 950}
	prices := map[int64]float64{}
	for _, r := range w.read(object{"datapoints": "estate/tariff"})["estate/tariff"] {
		prices[r.time.Unix()] = r.value
	}
	totals, hoursOfWeek := map[string]float64{}, cells{}
	profile := w.report("Load profile A")
	meters := w.readAround(object{"datapointType": "electricity"})
	for name, readings := range meters {
		building := path.Dir(name)
		for _, hour := range usage(readings, time.Hour, w.from, w.to) {
			month, clock := w.month(hour.time), hour.time.In(w.zone)
			weekday := (int(clock.Weekday())+6)%7 + 1
			totals[name] += hour.value
			w.report("Electricity by building A")[cell(month, building)] += hour.value
			w.report("Electricity per m² A")[cell(month, building)] += hour.value / areas[building]
			w.report("Cost A")[cell(month, building)] += hour.value * prices[hour.time.Unix()]
			profile[cell(weekday, clock.Hour(), "value")] += hour.value
			hoursOfWeek[cell(weekday, clock.Hour(), "value")]++
			switch {
			case weekday > 5:
				w.report("Day, night and weekend C")[cell(month, "Weekend")] += hour.value
			case clock.Hour() >= 6 && clock.Hour() < 22:
				w.report("Day, night and weekend A")[cell(month, "Day")] += hour.value
			default:
				w.report("Day, night and weekend B")[cell(month, "Night")] += hour.value
			}
		}
		for _, r := range readings {
			if month := w.month(r.time); !month.Before(w.from) && month.Before(w.to) {
				w.report("Completeness A")[cell(month, name)] += 100 / month.AddDate(0, 1, 0).Sub(month).Hours()
			}
		}
	}
	for key := range profile {
		profile[key] /= hoursOfWeek[key] / float64(len(meters))
	}
	for _, name := range slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Compare(totals[b], totals[a]) })[:10] {
		w.report("Top ten A")[cell(w.from, name)] = totals[name]
	}
}

func (w *workbook) peaks() {
	const name = "meter/electricity"
	peaks := w.report("Peak demand A")
	readings := readingsOf(w.t, w.viewer, w.from, w.to.Add(time.Hour), object{"datapoints": name})[name]
	for _, quarter := range usage(readings, 15*time.Minute, w.from, w.to) {
		if month := w.month(quarter.time); 4*quarter.value > peaks[cell(month, name, "max")] {
			peaks[cell(month, name, "max")], peaks[cell(month, name, "timeOfMax")] = 4*quarter.value, float64(quarter.time.UnixMilli())
		}
	}
}

func (w *workbook) gas() {
	const name = "estate/school/gas"
	readings := readingsOf(w.t, w.viewer, w.from.AddDate(-1, 0, 0), w.to.AddDate(0, 0, 1), object{"datapoints": name})[name]
	for _, hour := range usage(readings, time.Hour, w.from, w.to) {
		w.report("Gas, this year over last A")[cell(w.month(hour.time), "Shifted by 0")] += hour.value
	}
	for _, hour := range usage(readings, time.Hour, w.from.AddDate(-1, 0, 0), w.to.AddDate(-1, 0, 0)) {
		w.report("Gas, this year over last A")[cell(w.month(hour.time).AddDate(1, 0, 0), "Shifted by 1y")] += hour.value
	}
	sixOClock := func(t time.Time, days int) time.Time {
		year, month, day := t.In(w.zone).Date()
		return time.Date(year, month, day+days, 6, 0, 0, 0, w.zone)
	}
	for _, hour := range usage(readings, time.Hour, sixOClock(w.from, -1), sixOClock(w.to, 0)) {
		start := sixOClock(hour.time, 0)
		if hour.time.Before(start) {
			start = sixOClock(hour.time, -1)
		}
		w.report("Gas days A")[cell(start, "Gas")] += hour.value
	}
}

func (w *workbook) degreeDays() {
	days := map[string][]sample{}
	for _, r := range w.read(object{"datapoints": "outdoor/temp"})["outdoor/temp"] {
		date := r.time.In(w.zone).Format(time.DateOnly)
		days[date] = append(days[date], r)
	}
	for _, readings := range days {
		mean := 0.0
		for _, r := range readings {
			mean += r.value / float64(len(readings))
		}
		w.report("Heating degree days A")[cell(w.month(readings[0].time), "Degree days")] += max(0, 15.5-mean)
	}
}

func (w *workbook) rooms() {
	hours, episodes := w.report("Hours above 26 °C A"), w.report("Above 26 °C")
	for name, readings := range w.read(object{"datapointType": "air"}) {
		var start time.Time
		for _, r := range readings {
			w.report("Room temperatures A")[cell(r.time, name)] = r.value
			if r.value <= 26 {
				hours[cell(w.month(r.time), name)] += 0 // a month without any has a value too
				start = time.Time{}
				continue
			}
			start = cmp.Or(start, r.time)
			hours[cell(w.month(r.time), name)]++
			episodes[cell(start, name, "seconds")] += 3600
			episodes[cell(start, name, "timeEnd")] = float64(r.time.Add(time.Hour).UnixMilli())
			episodes[cell(start, name, "max")] = max(episodes[cell(start, name, "max")], r.value)
		}
	}
}

func (w *workbook) pump() {
	const name = "estate/school/pump"
	report := w.report("Pump run time and starts A")
	readings := readingsOf(w.t, w.viewer, w.from.Add(-time.Hour), w.to, object{"datapoints": name})[name]
	for i, r := range readings[1:] {
		report[cell(w.month(r.time), name, "duration")] += 3600 * r.value
		report[cell(w.month(r.time), name, "starts")] += max(0, r.value-readings[i].value)
	}
}

func (w *workbook) feeders() {
	to := time.Now().Truncate(time.Hour).Add(-time.Hour)
	power := expected{to.Add(-48 * time.Hour), to, cells{}}
	for _, feeder := range []string{"east", "west"} {
		frame := w.viewer.query(w.t, millis(power.from), millis(to), object{
			"queryType": "cql", "format": "table",
			"cql": "SELECT time, volts, amps FROM demo.feeders WHERE feeder = '" + feeder + "' AND time >= $__timeFrom AND time < $__timeTo",
		})[0]
		for row := range frame.Rows() {
			at, _ := frame.ConcreteAt(0, row)
			volts, _ := frame.FloatAt(1, row)
			amps, _ := frame.FloatAt(2, row)
			power.cells[cell(at, feeder)] = volts * amps
		}
	}
	w.reports["Volts times amps A"] = power
}
