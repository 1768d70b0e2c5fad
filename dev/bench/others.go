package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func init() { register("others", measureOthers) }

const (
	week          = 7 * 24 * time.Hour
	linesPerWrite = 100_000
	manySensors   = 5000
)

// The year is 52 whole weeks from a Monday, so that no database has to cut a window.
var (
	othersFrom = time.Date(2024, time.December, 30, 0, 0, 0, 0, time.UTC)
	othersTo   = othersFrom.Add(52 * week)
)

// A database stores line protocol with the tag sensor and the field value, and answers in its own query language.
type database interface {
	write(lines []byte) error
	means(measurement string, window time.Duration) (answer, error)
	latest(measurement string) (answer, error)
}

// answer is each sensor's values, oldest first.
type answer map[string][]float64

// comparison runs the same work on Zero Row, InfluxDB and VictoriaMetrics.
type comparison struct {
	*bench
	ours     zeroRow
	influx   influxDB
	victoria victoriaMetrics
}

func (c comparison) all() []database { return []database{c.ours, c.influx, c.victoria} }

func measureOthers(b *bench) {
	if !b.has(influxProgram, "influxdb") || !b.has(victoriaProgram, "victoria-metrics") {
		return
	}
	keyspace := b.keyspace()
	caller := b.plugin(map[string]any{"storeKeyspace": keyspace, "allowWrites": true, "packAfter": "off", "maxSeries": manySensors})
	c := comparison{b, zeroRow{b.ctx, caller}, b.startInfluxDB(), b.startVictoriaMetrics()}

	c.loadYear("hourly", 100, time.Hour)
	c.loadYear("dense", 1, 30*time.Second)
	b.must(c.victoria.settle())
	b.settle(keyspace)
	c.compareMeans("100 hourly sensors' year, weekly means", "hourly", 100, week, 1, noTarget)
	c.compareMeans("One 30-second sensor's year, 12-hour means", "dense", 1, 12*time.Hour, noTarget, 1)

	c.compareWrites("5,000 sensors with a reading each, written", oneReadingEach(), func() string {
		return strconv.FormatInt(time.Now().UnixNano(), 10)
	})
	c.compareLatest()
	c.compareWrites("100,000 readings of one sensor, written", bulkLines(), func() string { return fmt.Sprint("s", rand.Int64()) })
}

// loadYear gives all three the same wandering temperatures, with two decimals, and packs ours.
func (c comparison) loadYear(measurement string, sensors int, spacing time.Duration) {
	c.progress("writing a year of %s readings of %d sensors", spacing, sensors)
	random, value := rand.New(rand.NewPCG(1, 1)), 21.0
	var lines []byte
	flush := func() {
		for _, db := range c.all() {
			c.must(db.write(lines))
		}
		lines = lines[:0]
	}
	for sensor := range sensors {
		count := 0
		for t := othersFrom; t.Before(othersTo); t = t.Add(spacing) {
			if count++; count%linesPerWrite == 0 {
				flush()
			}
			value += (21-value)/500 + random.NormFloat64()/20
			lines = fmt.Appendf(lines, "%s,sensor=s%d value=%.2f %d\n", measurement, sensor, value, t.UnixNano())
		}
		flush()
		_, err := c.ours.caller.Send(c.ctx, http.MethodPost, fmt.Sprintf("pack?datapoint=%s.value,sensor%%3Ds%d", measurement, sensor), "", nil)
		c.must(err)
	}
}

func (c comparison) compareMeans(work, measurement string, sensors int, window time.Duration, influxTarget, victoriaTarget float64) {
	read := func(db database) (answer, error) { return db.means(measurement, window) }
	c.wantSameAnswers(work, read, sensors, int(othersTo.Sub(othersFrom)/window))
	c.compare(work, func(db database) error { _, err := read(db); return err }, influxTarget, victoriaTarget)
}

func (c comparison) compareLatest() {
	const work = "The latest values of 5,000 sensors"
	newest := bytes.ReplaceAll(oneReadingEach(), []byte(" @"), fmt.Appendf(nil, "5 %d", time.Now().UnixNano())) // one more digit
	for _, db := range c.all() {
		c.must(db.write(newest))
	}
	time.Sleep(3 * time.Second) // VictoriaMetrics may leave the newest readings out of an answer
	c.must(c.victoria.settle())
	read := func(db database) (answer, error) { return db.latest("fleet") }
	c.wantSameAnswers(work, read, manySensors, 1)
	c.compare(work, func(db database) error { _, err := read(db); return err }, noTarget, noTarget)
}

// compareWrites sends lines again and again, each time with a fresh text in place of every @.
func (c comparison) compareWrites(work string, lines []byte, fresh func() string) {
	c.compare(work, func(db database) error {
		return db.write(bytes.ReplaceAll(lines, []byte("@"), []byte(fresh())))
	}, noTarget, noTarget)
}

// oneReadingEach has an @ for the time.
func oneReadingEach() (lines []byte) {
	for sensor := range manySensors {
		lines = fmt.Appendf(lines, "fleet,sensor=s%d value=%.2f @\n", sensor, float64(sensor)/100)
	}
	return lines
}

// bulkLines has an @ for the sensor.
func bulkLines() (lines []byte) {
	for i := range linesPerWrite {
		t := othersFrom.Add(time.Duration(i) * 10 * time.Second)
		lines = fmt.Appendf(lines, "bulk,sensor=@ value=%.2f %d\n", 21+3*math.Sin(float64(i)/1500), t.UnixNano())
	}
	return lines
}

func (c comparison) wantSameAnswers(work string, read func(database) (answer, error), sensors, values int) {
	ours, err := read(c.ours)
	c.must(err)
	if len(ours) != sensors || len(ours["s0"]) != values {
		c.must(fmt.Errorf("%s: %d sensors with %d values, want %d with %d", work, len(ours), len(ours["s0"]), sensors, values))
	}
	for _, other := range c.all()[1:] {
		theirs, err := read(other)
		c.must(err)
		if diff := cmp.Diff(ours, theirs, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			c.must(fmt.Errorf("%s: %T answers otherwise (-ours +theirs):\n%.2000s", work, other, diff))
		}
	}
}

// compare records our time as a multiple of each other's.
func (c comparison) compare(work string, do func(database) error, influxTarget, victoriaTarget float64) {
	var works []func() error
	for _, db := range c.all() {
		works = append(works, func() error { return do(db) })
	}
	took := c.medians(works...)
	c.within(work+", against InfluxDB", took[0], took[1], influxTarget)
	c.within("  against VictoriaMetrics", took[0], took[2], victoriaTarget)
}
