package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"zerorow/dev/internal/host"
)

type zeroRow struct {
	ctx    context.Context
	caller host.Caller
}

func (z zeroRow) write(lines []byte) error {
	_, err := z.caller.Send(z.ctx, http.MethodPost, "readings", "text/plain", lines)
	return err
}

func (z zeroRow) means(measurement string, window time.Duration) (answer, error) {
	size := fmt.Sprintf("%.0fh", window.Hours())
	if window == week {
		size = "1w"
	}
	frames, err := z.caller.Query(z.ctx, othersFrom, othersTo, fmt.Sprintf(`{"datapoints": "%s.*", "aggregate": "mean", "window": %q}`, measurement, size))
	found := answer{}
	for _, frame := range frames {
		for row := range frame.Rows() {
			value, _ := frame.FloatAt(1, row)
			sensor := frame.Fields[1].Labels["sensor"]
			found[sensor] = append(found[sensor], value)
		}
	}
	return found, err
}

func (z zeroRow) latest(measurement string) (answer, error) {
	frames, err := z.caller.Query(z.ctx, othersFrom, time.Now(), fmt.Sprintf(`{"queryType": "latest", "datapoints": "%s.*", "format": "table"}`, measurement))
	if err != nil {
		return nil, err
	}
	sensors, _ := frames[0].FieldByName("sensor")
	values, _ := frames[0].FieldByName("value")
	if sensors == nil || values == nil {
		return nil, errors.New("the latest values lack the column sensor or value")
	}
	found := answer{}
	for row := range sensors.Len() {
		sensor, _ := sensors.ConcreteAt(row)
		value, _ := values.FloatAt(row)
		found[fmt.Sprint(sensor)] = []float64{value}
	}
	return found, nil
}

const influxProgram = "influxd"

type influxDB struct{ server }

// The cache is written out and compacted soon after a load, as Cassandra's memtables are before reading.
const influxConfig = `reporting-enabled = false
reporting-disabled = true
bind-address = %[2]q
[meta]
dir = '%[1]s/meta'
[data]
dir = '%[1]s/data'
wal-dir = '%[1]s/wal'
query-log-enabled = false
cache-snapshot-write-cold-duration = "3s"
compact-full-write-cold-duration = "6s"
[monitor]
store-enabled = false
[http]
bind-address = %[3]q
log-enabled = false
`

func (b *bench) startInfluxDB() influxDB {
	dir, addresses := b.directory(), b.freeAddresses(2)
	config := filepath.Join(dir, "influxdb.conf")
	b.must(os.WriteFile(config, fmt.Appendf(nil, influxConfig, dir, addresses[0], addresses[1]), 0o600))
	db := influxDB{b.serve(exec.Command(influxProgram, "run", "-config", config), addresses[1], "/ping")}
	_, err := db.query("CREATE DATABASE bench")
	b.must(err)
	return db
}

func (db influxDB) write(lines []byte) error {
	_, err := db.post("/write?db=bench", lines)
	return err
}

func (db influxDB) means(measurement string, window time.Duration) (answer, error) {
	// Its windows count from a Thursday, so the offset starts weeks on Monday.
	return db.query(fmt.Sprintf("SELECT mean(value) FROM %s WHERE time >= %d AND time < %d GROUP BY time(%.0fh, 4d), sensor",
		measurement, othersFrom.UnixNano(), othersTo.UnixNano(), window.Hours()))
}

func (db influxDB) latest(measurement string) (answer, error) {
	return db.query("SELECT last(value) FROM " + measurement + " WHERE time > now() - 1h GROUP BY sensor")
}

func (db influxDB) query(statement string) (answer, error) {
	var reply struct {
		Results [1]struct {
			Error  string
			Series []struct {
				Tags   struct{ Sensor string }
				Values [][2]float64
			}
		}
	}
	if err := db.ask("/query", url.Values{"db": {"bench"}, "epoch": {"ms"}, "q": {statement}}, &reply); err != nil {
		return nil, err
	}
	if failure := reply.Results[0].Error; failure != "" {
		return nil, fmt.Errorf("%s: %s", statement, failure)
	}
	found := answer{}
	for _, s := range reply.Results[0].Series {
		for _, point := range s.Values {
			found[s.Tags.Sensor] = append(found[s.Tags.Sensor], point[1])
		}
	}
	return found, nil
}

const victoriaProgram = "victoria-metrics"

type victoriaMetrics struct{ server }

// Its cache of answers is off, or it would do the work only once.
func (b *bench) startVictoriaMetrics() victoriaMetrics {
	address := b.freeAddresses(1)[0]
	return victoriaMetrics{b.serve(exec.Command(victoriaProgram, "-httpListenAddr="+address, "-storageDataPath="+b.directory(),
		"-retentionPeriod=100y", "-search.disableCache", "-search.latencyOffset=1ms"), address, "/health")}
}

func (db victoriaMetrics) write(lines []byte) error {
	_, err := db.post("/write", lines)
	return err
}

// settle makes what it has acknowledged searchable, and merges its files.
func (db victoriaMetrics) settle() error {
	_, flushErr := db.post("/internal/force_flush", nil)
	_, mergeErr := db.post("/internal/force_merge", nil)
	return errors.Join(flushErr, mergeErr)
}

func (db victoriaMetrics) means(measurement string, window time.Duration) (answer, error) {
	// A window includes its end and not its start, so each ends a millisecond early.
	end := func(t time.Time) []string { return []string{t.Add(-time.Millisecond).Format(time.RFC3339Nano)} }
	size := fmt.Sprintf("%.0fh", window.Hours())
	return db.query("query_range", url.Values{
		"query": {fmt.Sprintf("avg_over_time(%s_value[%s])", measurement, size)},
		"start": end(othersFrom.Add(window)), "end": end(othersTo), "step": {size}, "nocache": {"1"},
	})
}

func (db victoriaMetrics) latest(measurement string) (answer, error) {
	return db.query("query", url.Values{"query": {"last_over_time(" + measurement + "_value[1h])"}, "nocache": {"1"}})
}

func (db victoriaMetrics) query(route string, form url.Values) (answer, error) {
	type point = [2]json.Number
	var reply struct {
		Data struct {
			Result []struct {
				Metric struct{ Sensor string }
				Value  *point
				Values []point
			}
		}
	}
	if err := db.ask("/api/v1/"+route, form, &reply); err != nil {
		return nil, err
	}
	found := answer{}
	for _, s := range reply.Data.Result {
		if s.Value != nil {
			s.Values = []point{*s.Value}
		}
		for _, p := range s.Values {
			value, err := strconv.ParseFloat(p[1].String(), 64)
			if err != nil {
				return nil, err
			}
			found[s.Metric.Sensor] = append(found[s.Metric.Sensor], value)
		}
	}
	return found, nil
}
