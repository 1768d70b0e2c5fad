package demodata

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/gocql/gocql"
)

// The two ts_kv tables have the layout of ThingsBoard's. It keeps its devices' names in
// PostgreSQL; here they have a small table, beside one of their log lines.
var deviceSchema = []string{
	`CREATE TABLE IF NOT EXISTS thingsboard.ts_kv_cf (
		entity_type text, entity_id timeuuid, key text, partition bigint, ts bigint,
		bool_v boolean, str_v text, long_v bigint, dbl_v double, json_v text,
		PRIMARY KEY ((entity_type, entity_id, key, partition), ts))`,
	`CREATE TABLE IF NOT EXISTS thingsboard.ts_kv_latest_cf (
		entity_type text, entity_id timeuuid, key text, ts bigint,
		bool_v boolean, str_v text, long_v bigint, dbl_v double, json_v text,
		PRIMARY KEY ((entity_type, entity_id), key))`,
	`CREATE TABLE IF NOT EXISTS thingsboard.devices (id timeuuid PRIMARY KEY, name text)`,
	`CREATE TABLE IF NOT EXISTS thingsboard.device_log (
		entity_id timeuuid, day date, ts timestamp, level text, message text,
		PRIMARY KEY ((entity_id, day), ts)
	) WITH CLUSTERING ORDER BY (ts DESC)`,
}

var pumps = []struct {
	name      string
	silentFor time.Duration
}{{"Intake pump", 0}, {"Booster pump", 0}, {"Sludge pump", 0}, {"Storm pump", 3 * time.Hour}}

func pumpID(i int) string { return fmt.Sprintf("5f0c1a1%d-8b2e-11ef-9a41-0242ac120002", i+1) }

// devices stands for the telemetry that an IoT platform writes.
type devices struct{ cluster *gocql.Session }

func (d devices) prepare(ctx context.Context) (newest time.Time, err error) {
	if err := createTables(ctx, d.cluster, "thingsboard", deviceSchema); err != nil {
		return newest, err
	}
	for i, pump := range pumps {
		if err := d.cluster.Query(`INSERT INTO thingsboard.devices (id, name) VALUES (?, ?)`, pumpID(i), pump.name).WithContext(ctx).Exec(); err != nil {
			return newest, err
		}
	}
	var millis int64
	err = d.cluster.Query(`SELECT max(ts) FROM thingsboard.ts_kv_latest_cf`).WithContext(ctx).Scan(&millis)
	return time.UnixMilli(millis), err
}

func pumpStatus(seed uint64, t time.Time) string {
	switch {
	case dice(seed, t, 40*time.Minute) < 0.06:
		return "fault"
	case drift(seed+10, t, 2*time.Hour) < -0.2:
		return "idle"
	}
	return "running"
}

// telemetry has each key's column, and its value.
var telemetry = []struct {
	key, column string
	value       func(seed uint64, t time.Time) any
}{
	{"status", "str_v", func(seed uint64, t time.Time) any { return pumpStatus(seed, t) }},
	{"temperature", "dbl_v", func(seed uint64, t time.Time) any { return round(48+14*drift(seed+10, t, 2*time.Hour), 1) }},
	{"rpm", "long_v", func(seed uint64, t time.Time) any {
		if pumpStatus(seed, t) != "running" {
			return 0
		}
		return int(1450 + 40*drift(seed+20, t, time.Hour))
	}},
	{"health", "json_v", func(seed uint64, t time.Time) any {
		return fmt.Sprintf(`{"battery": %.0f, "rssi": %.0f}`, 70+25*drift(seed+30, t, day), -72+9*drift(seed+40, t, time.Hour))
	}},
}

func logLine(seed uint64, t time.Time) (level, message string) {
	switch roll := dice(seed+50, t, time.Minute); {
	case pumpStatus(seed, t) == "fault":
		return "ERROR", "Timeout while waiting for the motor controller"
	case roll < 0.08:
		return "WARN", fmt.Sprintf("Uplink timeout after %.0f ms, sending again", 2000+20_000*roll)
	}
	return "INFO", "Sent telemetry, status " + pumpStatus(seed, t)
}

func (d devices) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	for i, pump := range pumps {
		seed, id := uint64(200+i), pumpID(i)
		var reported []time.Time
		for t := range times {
			if pump.silentFor == 0 || time.Since(t) > pump.silentFor {
				reported = append(reported, t)
			}
		}
		if len(reported) == 0 {
			continue
		}
		// Cassandra limits the size of a batch that spans partitions, so each has its own.
		batches := map[string]*gocql.Batch{}
		add := func(partition, statement string, values ...any) {
			if batches[partition] == nil {
				batches[partition] = d.cluster.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
			}
			batches[partition].Query(statement, values...)
		}
		for _, t := range reported {
			month := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC).UnixMilli()
			for _, k := range telemetry {
				// The write time is that of a live platform, which the proposed settledAfter goes by.
				add(fmt.Sprint(k.key, month), `INSERT INTO thingsboard.ts_kv_cf (entity_type, entity_id, key, partition, ts, `+k.column+`)
					VALUES ('DEVICE', ?, ?, ?, ?, ?) USING TIMESTAMP ?`, id, k.key, month, t.UnixMilli(), k.value(seed, t), t.Add(2*time.Second).UnixMicro())
			}
			level, message := logLine(seed, t)
			add(t.Format(time.DateOnly), `INSERT INTO thingsboard.device_log (entity_id, day, ts, level, message) VALUES (?, ?, ?, ?, ?)`, id, t, t, level, message)
		}
		for _, k := range telemetry {
			t := reported[len(reported)-1]
			add("latest", `INSERT INTO thingsboard.ts_kv_latest_cf (entity_type, entity_id, key, ts, `+k.column+`)
				VALUES ('DEVICE', ?, ?, ?, ?) USING TIMESTAMP ?`, id, k.key, t.UnixMilli(), k.value(seed, t), t.UnixMicro())
		}
		for _, batch := range batches {
			if err := d.cluster.ExecuteBatch(batch); err != nil {
				return err
			}
		}
	}
	return nil
}
